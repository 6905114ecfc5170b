//! The course. A lesson has no computation or chart of its own.

mod beats;
mod blocks;
mod checked;
mod embedded;
mod figures;
mod lesson;
mod pages;
mod progress;

pub use embedded::Embedded;
pub use lesson::Lesson;
pub use pages::{Contents, FrontPage, Guide};
