//! The saved experiment, its limits, running it, and its result tables.

pub mod anatomy;
mod backtest;
pub mod bootstrap;
pub mod compose;
pub mod decomposition;
pub mod describe;
pub mod formula;
mod futures;
mod layout;
mod leak;
mod learner;
pub mod link;
mod opening;
mod plan;
mod prepared;
pub mod propose;
pub mod question;
pub mod results;
pub mod selection;
pub mod settings;
mod spec;
pub mod starts;
pub mod study;
mod suspect;
pub mod tables;
pub mod verdict;
pub mod vintages;

pub use backtest::{Backtest, Fit, Tested, Window};
pub use layout::Layout;
pub use leak::{Leak, Mark};
pub use learner::{Family, ModelSpec};
pub use opening::Opening;
pub use plan::{Part, Plan};
pub use prepared::Session;
pub use spec::{Experiment, Run};
pub use tables::values_csv;
