//! The user's files, and what they were read as.

mod names;
mod reading;
mod store;

pub use names::are_namesakes;
pub use reading::{Files, Library};
pub use store::Upload;
