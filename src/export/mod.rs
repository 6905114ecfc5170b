//! Result tables as CSV, and runs as scripts.

mod runs;
pub mod script;
mod script_input;
mod selection;
mod sheet;
mod source;
mod studies;
mod table;

pub use script_input::{Kit, script_input};
pub(crate) use sheet::Sheet;
pub use sheet::values_csv;
pub use table::{Table, table};
