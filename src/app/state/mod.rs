//! The address, the experiment that is being edited, and what is in focus.

pub mod address;
mod draft;
mod edits;
mod focus;
mod lab;
pub mod recent;
pub mod route;

pub use draft::Draft;
pub use focus::{Focus, Tab};
pub use lab::{Lab, Shown};
