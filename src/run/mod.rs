//! Runs an experiment on its data: samples, splits, fits, forecasts and scores.

mod backtest;
mod futures;
mod marks;
mod plan;
mod scoring;
mod selection;
mod session;
mod testing;

pub(crate) use backtest::Fitting;
pub use backtest::{Backtest, Fit, Window};
pub(crate) use futures::Futures;
pub use marks::Mark;
pub use plan::{Part, Plan};
pub use scoring::Scorecard;
pub use session::Session;
pub(crate) use session::{SampleLeaks, Source};
pub use testing::{OpenForecasts, Tested};
