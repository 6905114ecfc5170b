//! The user's files, and what they were read as.

mod names;
mod opened;
mod reading;
mod store;

pub use names::are_namesakes;
pub use opened::{Opened, counterpart, stamp};
pub use reading::{Files, Library};
pub use store::Upload;
