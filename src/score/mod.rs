//! Metrics, their intervals, and the band that luck gives.

pub mod deflated;
mod interval;
mod ledger;
mod luck;
mod metric;
mod tally;
mod trade;

pub use interval::{Paired, Uncertainty};
pub use ledger::{Forecaster, Ledger, Scoring, Total};
pub use metric::{Metric, PerMetric, Scores};
pub use trade::{Account, Position, Trade};
