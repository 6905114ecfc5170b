//! Controls and tables that know nothing of any one view.

mod choice;
mod later;
mod lists;
mod problem;
mod slider;
mod stepper;
mod table;

pub use choice::{Choices, EnumSelect, Segmented, Select, Switch, choices_of, column_choices};
pub use later::Later;
pub use lists::{Chips, NumberList};
pub use problem::{FixButton, Problem, Problems};
pub use slider::{SettingSlider, Slider};
pub use stepper::{DateSlider, Stepper};
pub use table::{DataTable, Rows};
