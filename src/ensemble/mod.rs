//! Learners made of learners. They can only narrow or reweight their own `Train`, so no nesting reaches a test row.

pub mod bagging;
mod blend;
mod screen;

pub use bagging::Bagging;
pub use screen::Screen;
