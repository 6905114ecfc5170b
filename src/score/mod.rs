//! Metrics, their intervals, and the band that luck gives.

mod ledger;
mod luck;
mod metric;
mod tally;

pub use ledger::{Forecaster, Ledger, Scoring};
pub use luck::{Paired, Uncertainty};
pub use metric::{Metric, PerMetric, Scores};
