//! Controls and tables that know nothing of any one view.

mod choice;
mod later;
mod lists;
mod slider;
mod stepper;
mod table;

pub use choice::{Choices, EnumSelect, Segmented, Select, Switch, choices_of};
pub use later::Later;
pub use lists::Chips;
pub use slider::Slider;
pub use stepper::{DateSlider, Stepper};
pub use table::{DataTable, TableRows};
