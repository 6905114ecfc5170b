//! Result tables as CSV, and runs as scripts.

mod audit;
mod ensembles;
mod fits;
mod forecasts;
pub mod script;
mod script_input;
mod selection;
mod sheet;
mod source;
mod studies;
mod table;

pub use audit::audit_table;
pub use script_input::{ScriptInput, script_input};
pub(crate) use sheet::{Field, Row, Sheet, row};
pub use sheet::{values_csv, wide_csv};
pub use table::{Table, table};
