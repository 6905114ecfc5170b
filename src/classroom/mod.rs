//! What an instructor hands out, and what comes back.

mod brief;
pub mod gradebook;
pub mod homework;
pub mod marking;
pub mod own_data;

pub use brief::{Access, Brief, STEPS, Seal, Withheld};
