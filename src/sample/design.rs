//! Training rows copied out for a learner, and their scales.

use crate::stats::Spread;
use ndarray::Array2;

/// Standardises one feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub mean: f64,
    pub sd: f64,
}

impl Scale {
    pub fn of(spread: Spread) -> Self {
        let sd = (spread.squares / spread.weight).sqrt();
        Self { mean: spread.mean, sd: if sd > 0.0 { sd } else { 1.0 } }
    }

    pub fn apply(self, value: f64) -> f64 {
        (value - self.mean) / self.sd
    }
}

/// A copy of the training rows, in order of time.
pub struct Design {
    /// A row for each feature, so that a feature's values lie together.
    pub features: Array2<f64>,
    pub labels: Vec<f64>,
    pub weights: Vec<f64>,
    pub entities: Vec<u32>,
    pub periods: Vec<u32>,
}

impl Design {
    pub fn standardise(&mut self, scales: &[Scale]) {
        self.features
            .rows_mut()
            .into_iter()
            .zip(scales)
            .for_each(|(mut feature, scale)| feature.mapv_inplace(|value| scale.apply(value)));
    }

    pub fn feature(&self, position: usize) -> &[f64] {
        self.features.row(position).to_slice().unwrap_or_default()
    }
}
