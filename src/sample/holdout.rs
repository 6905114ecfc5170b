use super::train::Labels;
use super::{Fingerprint, Forecasts, Naive, Past, Sample, Train};
use crate::stats::defined;
use crate::time::Periods;
use ndarray::ArrayView2;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::Range;

/// Rows to forecast. A model is handed only their [`FeatureRows`], which have no labels.
pub struct Holdout<'a> {
    labels: Labels<'a>,
    rows: FeatureRows<'a>,
}

/// Features without outcomes.
pub struct FeatureRows<'a> {
    features: &'a [f64],
    width: usize,
    entities: &'a [u32],
    ranges: Ranges,
    /// Only for [`Self::pasts`].
    sample: Option<&'a Sample>,
}

type Ranges = SmallVec<[Range<usize>; 2]>;

impl<'a> Holdout<'a> {
    pub fn new(sample: &'a Sample, periods: &Periods) -> Self {
        Self::of(
            Labels::of(sample),
            periods.stretches().iter().map(|stretch| sample.rows(stretch)).collect(),
        )
    }

    pub(super) fn of(labels: Labels<'a>, ranges: Ranges) -> Self {
        Self {
            rows: FeatureRows {
                ranges,
                sample: Some(labels.sample),
                ..FeatureRows::new(labels.sample.features.view(), &labels.sample.entities)
            },
            labels,
        }
    }

    /// Of what a model that uses `columns` sees in these `periods`.
    pub fn fingerprint(
        sample: &Sample,
        columns: &[usize],
        periods: &Periods,
    ) -> Option<Fingerprint> {
        sample.fingerprint(columns, periods, false)
    }

    pub fn rows(&self) -> &FeatureRows<'a> {
        &self.rows
    }

    pub(super) fn labels(&self) -> Vec<f64> {
        let mut labels = Vec::with_capacity(self.rows.len());
        self.rows.ranges.iter().for_each(|range| labels.extend(self.labels.at(range.clone())));
        labels
    }

    /// Sets `predicted` beside what happened. `baseline` is the split's mean training label.
    pub fn record(&self, predicted: Vec<f64>, baseline: f64, split: usize, into: &mut Forecasts) {
        let sample = self.labels.sample;
        into.predicted.extend(predicted);
        into.split.resize(into.predicted.len(), split as u32);
        into.baseline.resize(into.predicted.len(), baseline);
        for range in &self.rows.ranges {
            into.period.extend(&sample.periods[range.clone()]);
            into.entity.extend(&sample.entities[range.clone()]);
            into.actual.extend(self.labels.at(range.clone()));
            into.unchanged.extend(&sample.unchanged[range.clone()]);
        }
    }

    /// The same for forecasts that will be scored, with the baselines that `train` gives. A
    /// quantity's are in its own units, whatever form it was fitted in.
    pub fn record_test(
        &self,
        predicted: Vec<f64>,
        train: &Train,
        split: usize,
        into: &mut Forecasts,
    ) {
        let first = into.len();
        self.record(predicted, train.mean_label(), split, into);
        let past = self.labels.sample.past.as_ref().filter(|_| train.has_own_labels());
        let Some(outlook) = past.map(|past| past.outlook).filter(|own| own.is_quantity) else {
            return;
        };
        let start = train.periods().hull().start;
        let mut by_entity = BTreeMap::new();
        for ((row, past), entity) in (first..).zip(self.rows.pasts()).zip(self.rows.entities()) {
            let in_units = |label| outlook.in_own_units(label, past.last());
            for column in [&mut into.predicted, &mut into.actual, &mut into.baseline] {
                column[row] = in_units(column[row]);
            }
            into.unchanged[row] = in_units(past.no_change());
            let typical =
                *by_entity.entry(entity).or_insert_with(|| train.typical(entity as usize));
            // An entity that is new since training has only its last value to go by.
            let staying_at = |level: Option<f64>| {
                in_units(past.label_along(|_| level.and_then(defined).unwrap_or(past.last())))
            };
            into.naive.push(Naive {
                mean: staying_at(typical.map(|own| own.mean)),
                median: staying_at(typical.map(|own| own.median)),
                seasonal: in_units(past.seasonal_naive()),
                drift: in_units(past.drift(start)),
                scale: typical.map_or(f64::NAN, |own| own.change),
            });
        }
    }
}

impl<'a> FeatureRows<'a> {
    /// `features` has a row for each of `entities`.
    pub fn new(features: ArrayView2<'a, f64>, entities: &'a [u32]) -> Self {
        Self {
            width: features.ncols(),
            features: features.to_slice().unwrap_or_default(),
            entities,
            sample: None,
            ranges: std::iter::once(0..entities.len()).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.ranges.iter().map(Range::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each row's values of all the experiment's features.
    pub fn features(&self) -> impl Iterator<Item = &'a [f64]> + '_ {
        self.ranges
            .iter()
            .flat_map(Range::clone)
            .map(|row| &self.features[row * self.width..][..self.width])
    }

    /// A forecast of each row from its features.
    pub fn map(&self, mut forecast: impl FnMut(&[f64]) -> f64) -> Vec<f64> {
        let mut forecasts = Vec::with_capacity(self.len());
        for range in &self.ranges {
            forecasts.extend(
                range.clone().map(|row| forecast(&self.features[row * self.width..][..self.width])),
            );
        }
        forecasts
    }

    /// What was known of the target in each row. There is none where [`Train::pasts`] refuses.
    pub fn pasts(&self) -> impl Iterator<Item = Past<'a>> + '_ {
        self.ranges.iter().flat_map(Range::clone).filter_map(|row| self.sample?.past_of(row))
    }

    pub fn entities(&self) -> impl Iterator<Item = u32> + '_ {
        self.ranges.iter().flat_map(|range| &self.entities[range.clone()]).copied()
    }
}
