//! Controls and tables that know nothing of any one view.

mod choice;
mod later;
mod lists;
mod menu;
mod slider;
mod stepper;
mod table;

pub use choice::{Choices, EnumSelect, Segmented, Select, Switch, choices_of};
pub use later::Later;
pub use lists::Chips;
pub use menu::{Menu, menu_item};
pub use slider::{NumberField, Slider};
pub use stepper::{DateSlider, Stepper};
pub use table::{DataTable, Sorting, TableRows};
