//! Metrics, their intervals, and the band that luck gives.

pub mod deflated;
mod ledger;
mod luck;
mod metric;
mod tally;
mod trade;

pub use ledger::{Forecaster, Ledger, Scoring, Total};
pub use luck::{Paired, Uncertainty};
pub use metric::{Metric, PerMetric, Scores};
pub use trade::{Account, Position, Trade};
