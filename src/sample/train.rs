use super::{Holdout, Moments, Sample};
use crate::refusal::{Refusal, Result};
use crate::split::overlap::Reach;
use crate::stats::Spread;
use crate::time::{Period, Periods};
use crate::words::{listed, quoted};
use itertools::Itertools;
use ndarray::Array2;
use std::collections::BTreeMap;
use std::rc::Rc;

/// All that a learner may see. It is a cheap view, and can only be narrowed or reweighted.
#[derive(Clone)]
pub struct Train<'a> {
    sample: &'a Sample,
    periods: Periods,
    /// How often a resample drew each period, from the period given onwards.
    weights: Option<(Period, Rc<[f64]>)>,
    columns: Rc<[usize]>,
}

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

impl<'a> Train<'a> {
    pub fn new(sample: &'a Sample, periods: Periods) -> Self {
        Self { sample, periods, weights: None, columns: (0..sample.names.len()).collect() }
    }

    pub fn periods(&self) -> &Periods {
        &self.periods
    }

    pub fn reach(&self) -> Reach {
        self.sample.reach
    }

    /// Where the features in view lie in a row that is to be forecast.
    pub fn columns(&self) -> &Rc<[usize]> {
        &self.columns
    }

    pub fn name(&self, column: usize) -> &'a str {
        &self.sample.names[column]
    }

    pub fn is_empty(&self) -> bool {
        self.rows().next().is_none()
    }

    pub fn is_weighted(&self) -> bool {
        self.weights.is_some()
    }

    fn weight(&self, period: Period) -> f64 {
        self.weights.as_ref().map_or(1.0, |(first, weights)| weights[period - first])
    }

    fn rows(&self) -> impl DoubleEndedIterator<Item = (usize, f64)> + '_ {
        let rows = self.periods.stretches().iter().flat_map(|stretch| self.sample.rows(stretch));
        rows.map(|row| (row, self.weight(self.sample.periods[row] as Period))).filter(|&(_, weight)| weight > 0.0)
    }

    /// Only those of its periods that are among `periods`.
    #[must_use]
    pub fn within(&self, periods: &Periods) -> Self {
        Self { periods: periods.without(&periods.without(&self.periods)), ..self.clone() }
    }

    /// Its own rows, to be forecast.
    pub fn holdout(&self) -> Holdout<'a> {
        Holdout::new(self.sample, &self.periods)
    }

    /// With each period, in order, counted `counts` times.
    #[must_use]
    pub fn reweighted(&self, counts: &[f64]) -> Self {
        let hull = self.periods.hull();
        let mut weights = vec![0.0; hull.len()];
        self.periods
            .iter()
            .zip(counts)
            .for_each(|(period, count)| weights[period - hull.start] = count * self.weight(period));
        Self { weights: Some((hull.start, weights.into())), ..self.clone() }
    }

    /// Only the features at these `positions` among those in view.
    #[must_use]
    pub fn keeping(&self, positions: &[usize]) -> Self {
        Self { columns: positions.iter().map(|&position| self.columns[position]).collect(), ..self.clone() }
    }

    pub fn with_features(&self, names: &[String]) -> Result<Self> {
        let in_view = || self.columns.iter().map(|&column| self.name(column));
        let position = |name: &String| {
            in_view().position(|own| own == name).ok_or_else(|| {
                let message = format!(
                    "The model asks for the feature {}, but its features are: {}.",
                    quoted(name),
                    listed(in_view())
                );
                Refusal::new(message).or_fix("Use all features", "", ()).at("/features")
            })
        };
        Ok(self.keeping(&names.iter().unique().map(position).collect::<Result<Vec<_>>>()?))
    }

    /// Of the features in view, and last the label.
    pub fn moments(&self) -> Moments {
        let mut moments = Moments::empty(self.columns.len() + 1);
        if self.is_weighted() {
            let mut point = vec![0.0; self.columns.len() + 1];
            self.rows()
                .for_each(|(row, weight)| self.sample.add_row(&mut moments, &self.columns, row, weight, &mut point));
            return moments;
        }
        let stretches = self.periods.stretches().iter();
        stretches
            .map(|stretch| self.sample.sums.over(self.sample, &self.columns, stretch))
            .fold(moments, Moments::merged)
    }

    pub fn mean_label(&self) -> f64 {
        self.keeping(&[]).moments().means()[0]
    }

    /// The mean label of each period. Missing where it has no row.
    pub fn label_series(&self) -> Vec<f64> {
        let labels = |period| &self.sample.labels[self.sample.rows(&(period..period + 1))];
        self.periods.iter().map(|period| crate::stats::mean(labels(period)).unwrap_or(f64::NAN)).collect()
    }

    /// Each entity's last label.
    pub fn last_labels(&self) -> BTreeMap<u32, f64> {
        let mut last = BTreeMap::new();
        for (row, _) in self.rows().rev() {
            last.entry(self.sample.entities[row]).or_insert(self.sample.labels[row]);
            if last.len() == self.sample.entity_count {
                break;
            }
        }
        last
    }

    /// The scale of the feature at `position`, given its `spread` in these rows.
    pub fn scale(&self, position: usize, spread: Spread) -> Scale {
        self.sample.fixed_scales.as_ref().map_or(Scale::of(spread), |scales| scales[self.columns[position]])
    }

    pub fn scales(&self) -> Vec<Scale> {
        let mut spreads = vec![Spread::default(); self.columns.len()];
        for (row, weight) in self.rows() {
            let features = self.sample.features.row(row);
            for (spread, &column) in spreads.iter_mut().zip(&*self.columns) {
                *spread = spread.merge(Spread::of(features[column], weight));
            }
        }
        spreads.into_iter().enumerate().map(|(position, spread)| self.scale(position, spread)).collect()
    }

    pub fn design(&self) -> Design {
        let (rows, weights): (Vec<usize>, Vec<f64>) = self.rows().unzip();
        let value = |(position, index): (usize, usize)| self.sample.features[[rows[index], self.columns[position]]];
        Design {
            features: Array2::from_shape_fn((self.columns.len(), rows.len()), value),
            labels: rows.iter().map(|&row| self.sample.labels[row]).collect(),
            entities: rows.iter().map(|&row| self.sample.entities[row]).collect(),
            periods: rows.iter().map(|&row| self.sample.periods[row]).collect(),
            weights,
        }
    }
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
