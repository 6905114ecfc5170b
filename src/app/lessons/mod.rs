//! The course. A lesson has no computation or chart of its own.

mod blocks;
mod figures;
mod lesson;
mod pages;
mod progress;

pub use lesson::Lesson;
pub use pages::{Contents, FrontPage, Guide};
