//! Metrics, their intervals, and the band that luck gives.

pub mod accuracy;
mod by_date;
pub mod coverage;
pub mod deflated;
mod interval;
mod luck;
mod metric;
mod sums;
mod trade;

pub use by_date::{DateSums, Forecaster, RunningScore, Scoring};
pub use interval::{Paired, Uncertainty};
pub use metric::{Metric, PerMetric, Scores};
pub use sums::hit;
pub use trade::{Account, Balance, Bet, Position, Trade, running};
