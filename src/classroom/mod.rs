//! What an instructor hands out, and what comes back.

mod brief;
pub mod homework;
pub mod marking;

pub use brief::{Access, Brief, STEPS};
