//! Controls that edit the experiment, and show why a change was refused.

mod problem;
mod setting;

pub use problem::{FixButton, Locked, MarkCause, Problem, Problems};
pub use setting::{NumberList, SettingSlider, column_choices};
