use crate::stats::Interval;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    HitRatio,
    HitRatioByDate,
    BalancedAccuracy,
    Sharpe,
    UncentredCorrelation,
    Correlation,
    R2,
    R2NoChange,
    Rmse,
    Mae,
    Mase,
    Mape,
}

impl Metric {
    pub const ALL: [Self; 12] = [
        Self::HitRatio,
        Self::HitRatioByDate,
        Self::BalancedAccuracy,
        Self::Sharpe,
        Self::UncentredCorrelation,
        Self::Correlation,
        Self::R2,
        Self::R2NoChange,
        Self::Rmse,
        Self::Mae,
        Self::Mase,
        Self::Mape,
    ];

    pub fn label(self) -> &'static str {
        self.words().0
    }

    pub fn help(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::HitRatio => ("Hit ratio", "How often the forecast has the right sign."),
            Self::HitRatioByDate => {
                ("Hit ratio by date", "Each date's hit ratio across the entities, averaged.")
            }
            Self::BalancedAccuracy => {
                ("Balanced accuracy", "The mean of the hit ratios on rises and on falls.")
            }
            Self::Sharpe => (
                "Sharpe ratio",
                "Profit per unit of risk from trading the forecast, per year and before costs.",
            ),
            Self::UncentredCorrelation => (
                "Uncentred correlation",
                "What positions in proportion to the forecast would earn.",
            ),
            Self::Correlation => (
                "Correlation",
                "Pearson's. Pooling splits biases it, so compare it with the training mean's.",
            ),
            Self::R2 => (
                "R² against the mean",
                "The share of the training mean's squared error that the model removes.",
            ),
            Self::R2NoChange => (
                "R² against no change",
                "The share of a no-change forecast's squared error that the model removes.",
            ),
            Self::Rmse => {
                ("Root mean squared error", "The typical error, with large ones counted more.")
            }
            Self::Mae => ("Mean absolute error", "The average size of an error."),
            Self::Mase => (
                "Scaled error (MASE)",
                "The mean error, divided by the usual change over a season in the training window.",
            ),
            Self::Mape => ("Percentage error (MAPE)", "The mean error, as a share of its outcome."),
        }
    }

    pub fn is_share(self) -> bool {
        matches!(self, Self::HitRatio | Self::HitRatioByDate | Self::BalancedAccuracy)
    }

    pub fn lower_is_better(self) -> bool {
        matches!(self, Self::Rmse | Self::Mae | Self::Mase | Self::Mape)
    }

    /// Whether only the forecast's direction counts, so that the target must take both signs.
    pub fn needs_signs(self) -> bool {
        self.is_share() || self == Self::Sharpe
    }

    /// The score turned so that more is better.
    pub fn merit(self, score: f64) -> f64 {
        if self.lower_is_better() { -score } else { score }
    }

    /// Whether `score` is better than all of `band`.
    pub fn is_beyond(self, score: f64, band: Interval) -> bool {
        self.beats(score, band.lower) && self.beats(score, band.upper)
    }

    /// Whether `score` is better than `other` by more than rounding.
    pub fn beats(self, score: f64, other: f64) -> bool {
        let scale = if self.lower_is_better() { other.abs() } else { 1.0 };
        self.merit(score) - self.merit(other) > 1e-9 * scale
    }
}

/// A value for each metric that is defined.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PerMetric<T>([Option<T>; Metric::ALL.len()]);

pub type Scores = PerMetric<f64>;

impl<T: Copy> PerMetric<T> {
    pub fn from_fn(value: impl FnMut(Metric) -> Option<T>) -> Self {
        Self(Metric::ALL.map(value))
    }

    pub fn get(&self, metric: Metric) -> Option<T> {
        self.0[metric as usize]
    }
}

impl<T: Copy> Default for PerMetric<T> {
    fn default() -> Self {
        Self::from_fn(|_| None)
    }
}
