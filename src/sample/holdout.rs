use super::{Forecasts, Sample};
use crate::time::Periods;
use ndarray::ArrayView2;
use std::ops::Range;

/// Rows to forecast. A model is handed only their [`Rows`], which have no labels.
pub struct Holdout<'a> {
    sample: &'a Sample,
    rows: Rows<'a>,
}

/// Features without outcomes.
pub struct Rows<'a> {
    features: ArrayView2<'a, f64>,
    entities: &'a [u32],
    ranges: Vec<Range<usize>>,
}

impl<'a> Holdout<'a> {
    pub fn new(sample: &'a Sample, periods: &Periods) -> Self {
        let ranges = periods.stretches().iter().map(|stretch| sample.rows(stretch)).collect();
        Self { sample, rows: Rows { features: sample.features.view(), entities: &sample.entities, ranges } }
    }

    pub fn rows(&self) -> &Rows<'a> {
        &self.rows
    }

    /// Sets `predicted` beside what happened. `baseline` is the split's mean training label.
    pub fn settle(&self, predicted: Vec<f64>, baseline: f64, split: usize, into: &mut Forecasts) {
        into.predicted.extend(predicted);
        into.split.resize(into.predicted.len(), split as u32);
        into.baseline.resize(into.predicted.len(), baseline);
        for range in &self.rows.ranges {
            into.period.extend(&self.sample.periods[range.clone()]);
            into.entity.extend(&self.sample.entities[range.clone()]);
            into.actual.extend(&self.sample.labels[range.clone()]);
            into.unchanged.extend(&self.sample.unchanged[range.clone()]);
        }
    }
}

impl<'a> Rows<'a> {
    pub fn len(&self) -> usize {
        self.ranges.iter().map(Range::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each row's values of all the experiment's features.
    pub fn features(&self) -> impl Iterator<Item = &'a [f64]> + '_ {
        let (all, width) = (self.features.to_slice().unwrap_or_default(), self.features.ncols());
        self.ranges.iter().flat_map(Range::clone).map(move |row| &all[row * width..][..width])
    }

    pub fn entities(&self) -> impl Iterator<Item = u32> + '_ {
        self.ranges.iter().flat_map(|range| &self.entities[range.clone()]).copied()
    }
}
