//! The saved experiment, its limits, running it, and its result tables.

mod backtest;
pub mod bootstrap;
pub mod describe;
mod layout;
mod leak;
mod learner;
pub mod link;
mod plan;
mod prepared;
pub mod propose;
pub mod results;
pub mod settings;
mod sheet;
mod spec;
pub mod starts;
pub mod study;
pub mod tables;

pub use backtest::{Backtest, Fit, Tested};
pub use layout::Layout;
pub use leak::{Leak, Mark};
pub use learner::{Family, ModelSpec};
pub use plan::{Part, Plan};
pub use prepared::Session;
pub use sheet::values_csv;
pub use spec::{Experiment, Run};
