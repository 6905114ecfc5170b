use crate::bulk;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Forecasts beside their outcomes, by split, period and entity.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Forecasts {
    #[serde(with = "bulk")]
    pub split: Vec<u32>,
    #[serde(with = "bulk")]
    pub period: Vec<u32>,
    #[serde(with = "bulk")]
    pub entity: Vec<u32>,
    #[serde(with = "bulk")]
    pub predicted: Vec<f64>,
    #[serde(with = "bulk")]
    pub actual: Vec<f64>,
    /// The split's mean training label.
    #[serde(with = "bulk")]
    pub baseline: Vec<f64>,
    /// The last label known at the time.
    #[serde(with = "bulk")]
    pub unchanged: Vec<f64>,
    /// Empty unless the target is a quantity.
    #[serde(with = "bulk")]
    pub naive: Vec<Naive>,
}

/// What a quantity's own past says of one row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Naive {
    pub seasonal: f64,
    pub drift: f64,
    /// Of the entity's own values in the training window.
    pub mean: f64,
    pub median: f64,
    /// The mean absolute change over a season in the training window.
    pub scale: f64,
}

impl Forecasts {
    pub fn len(&self) -> usize {
        self.predicted.len()
    }

    pub fn is_empty(&self) -> bool {
        self.predicted.is_empty()
    }

    pub fn extend(&mut self, from: &Self, rows: Range<usize>) {
        self.split.extend(&from.split[rows.clone()]);
        self.period.extend(&from.period[rows.clone()]);
        self.entity.extend(&from.entity[rows.clone()]);
        self.predicted.extend(&from.predicted[rows.clone()]);
        self.actual.extend(&from.actual[rows.clone()]);
        self.baseline.extend(&from.baseline[rows.clone()]);
        self.unchanged.extend(&from.unchanged[rows.clone()]);
        self.naive.extend(from.naive.get(rows).unwrap_or_default());
    }

    /// The size of a row's error.
    pub fn miss(&self, row: usize) -> f64 {
        (self.actual[row] - self.predicted[row]).abs()
    }

    pub fn append(&mut self, more: &Self) {
        self.extend(more, 0..more.len());
    }

    pub fn rows_of(&self, split: usize) -> Range<usize> {
        self.split.partition_point(|&own| (own as usize) < split)
            ..self.split.partition_point(|&own| own as usize <= split)
    }
}
