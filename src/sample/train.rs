use super::past::Typical;
use super::{
    Bins, Cells, Design, Fingerprint, Forecasts, Holdout, LANES, Moments, Past, Sample, Scale,
};
use crate::refusal::{Refusal, Result};
use crate::setting::{self, Setting};
use crate::split::overlap::Reach;
use crate::stats::Spread;
use crate::time::{Period, Periods};
use crate::words::{listed, quoted};
use itertools::Itertools;
use ndarray::Array2;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

/// All that a learner may see. It is a cheap view, and can only be narrowed or reweighted.
#[derive(Clone)]
pub struct Train<'a> {
    sample: &'a Sample,
    periods: Periods,
    /// How often a resample drew each period, from the period given onwards.
    weights: Option<(Period, Rc<[f64]>)>,
    columns: Rc<[usize]>,
    labels: Labels<'a>,
    /// Shared by every view of the same periods.
    bins: Rc<RefCell<Option<Binned>>>,
}

/// A training window, cut for early stopping.
pub struct EarlyStopping<'a> {
    pub train: Train<'a>,
    /// `None` if nothing is kept back.
    pub validation: Option<Train<'a>>,
}

/// Bins, with what they were made for.
struct Binned {
    most: usize,
    columns: Rc<[usize]>,
    bins: Rc<Bins>,
}

pub const EARLY_STOPPING: Setting =
    Setting::new("Stop early", 0.0, 0.9, setting::Scale::Step(0.05)).usually_up_to(0.5).help(
        "The share of the window, at its end, that is kept back to say when to stop. 0 never \
         stops.",
    );

/// A sample's labels, or what is left of them from the row given onwards.
#[derive(Clone)]
pub(super) struct Labels<'a> {
    pub sample: &'a Sample,
    residuals: Option<(usize, Rc<[f64]>)>,
}

impl<'a> Labels<'a> {
    pub fn of(sample: &'a Sample) -> Self {
        Self { sample, residuals: None }
    }

    pub fn at(&self, rows: Range<usize>) -> &[f64] {
        self.residuals.as_ref().map_or_else(
            || &self.sample.labels[rows.clone()],
            |(first, left)| &left[rows.start - first..rows.end - first],
        )
    }

    fn get(&self, row: usize) -> f64 {
        self.at(row..row + 1)[0]
    }
}

impl<'a> Train<'a> {
    pub fn new(sample: &'a Sample, periods: Periods) -> Self {
        Self {
            sample,
            periods,
            weights: None,
            columns: sample.all_columns.clone(),
            labels: Labels::of(sample),
            bins: Rc::default(),
        }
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

    /// Whether its rows are the sample's own, neither resampled nor relabelled.
    fn is_plain(&self) -> bool {
        self.weights.is_none() && self.labels.residuals.is_none()
    }

    pub fn fingerprint(&self) -> Option<Fingerprint> {
        self.sample.fingerprint(&self.columns, &self.periods, true).filter(|_| self.is_plain())
    }

    /// The periods that a resample did not leave out.
    pub fn drawn_periods(&self) -> Periods {
        self.periods.iter().filter(|&period| self.weight(period) > 0.0).collect()
    }

    fn weight(&self, period: Period) -> f64 {
        self.weights.as_ref().map_or(1.0, |(first, weights)| weights[period - first])
    }

    fn rows(&self) -> impl DoubleEndedIterator<Item = (usize, f64)> + '_ {
        let rows = self.periods.stretches().iter().flat_map(|stretch| self.sample.rows(stretch));
        rows.map(|row| (row, self.weight(self.sample.periods[row] as Period)))
            .filter(|&(_, weight)| weight > 0.0)
    }

    /// Keeps only those of its periods that are among `periods`.
    #[must_use]
    pub fn within(&self, periods: &Periods) -> Self {
        Self { periods: periods.shared_with(&self.periods), bins: Rc::default(), ..self.clone() }
    }

    /// Keeps back a `share` of the window, at its end and behind a purge, to say when to stop.
    pub fn stopping_early(&self, share: f64) -> Result<EarlyStopping<'a>> {
        let whole = || EarlyStopping { train: self.clone(), validation: None };
        if share == 0.0 {
            return Ok(whole());
        }
        let count = self.periods.len();
        let purge = self.reach().overlap();
        let kept_back = ((share * count as f64 - 1e-9).ceil() as usize).max(1);
        let [earlier, later] =
            [0..count.saturating_sub(kept_back + purge), count - kept_back..count]
                .map(|part| self.within(&self.periods.at(&part.into())));
        if earlier.is_empty() {
            let message = format!(
                "Keeping back {kept_back} of {count} periods, with a purge of {purge}, leaves \
                 nothing to fit on. Keep back less."
            );
            return Err(Refusal::new(message).at("/early_stopping"));
        }
        // A resample may have drawn nothing from the end.
        Ok(if later.is_empty() {
            whole()
        } else {
            EarlyStopping { train: earlier, validation: Some(later) }
        })
    }

    /// Gives its own rows, to be forecast. A period that was drawn twice is there twice.
    pub fn holdout(&self) -> Holdout<'a> {
        let copies = |period: Period| {
            std::iter::repeat_n(
                self.sample.rows(&(period..period + 1)),
                self.weight(period) as usize,
            )
        };
        if self.weights.is_some() {
            Holdout::of(self.labels.clone(), self.periods.iter().flat_map(copies).collect())
        } else {
            self.each_once()
        }
    }

    /// Gives every row in its periods once, drawn or not.
    pub fn each_once(&self) -> Holdout<'a> {
        Holdout::of(
            self.labels.clone(),
            self.periods.stretches().iter().map(|stretch| self.sample.rows(stretch)).collect(),
        )
    }

    /// The labels of the rows of [`Self::holdout`].
    pub fn labels(&self) -> Vec<f64> {
        self.holdout().labels()
    }

    pub fn first_label(&self) -> f64 {
        self.rows().next().map_or(0.0, |(row, _)| self.labels.get(row))
    }

    /// Sums the squared errors of `forecasts` for the rows of [`Self::holdout`].
    pub fn squared_error(&self, forecasts: &[f64]) -> f64 {
        self.labels()
            .iter()
            .zip(forecasts)
            .map(|(label, forecast)| (label - forecast).powi(2))
            .sum()
    }

    /// The label and weight of every row in its periods, in the order of [`Self::bins`].
    pub fn labels_and_weights(&self) -> (Vec<f64>, Vec<f64>) {
        let labels = self.each_once().labels();
        let periods = self
            .periods
            .stretches()
            .iter()
            .flat_map(|stretch| &self.sample.periods[self.sample.rows(stretch)]);
        let weights = if self.weights.is_some() {
            periods.map(|&period| self.weight(period as Period)).collect()
        } else {
            vec![1.0; labels.len()]
        };
        (labels, weights)
    }

    /// Cuts each feature into up to `most` bins, from the window as it was before any resampling.
    #[inline(never)]
    pub fn bins(&self, most: usize) -> Rc<Bins> {
        let mut shared = self.bins.borrow_mut();
        shared.take_if(|old| old.most != most || old.columns != self.columns);
        let build = || Binned {
            most,
            columns: self.columns.clone(),
            bins: Rc::new(Bins::new(&Self { weights: None, ..self.clone() }.design(), most)),
        };
        shared.get_or_insert_with(build).bins.clone()
    }

    /// Subtracts `rate` times the `forecasts` from the labels. The forecasts are for the rows of
    /// [`Self::each_once`].
    #[must_use]
    pub fn residuals(&self, mut forecasts: &[f64], rate: f64) -> Self {
        let all = self.sample.rows(&self.periods.hull());
        let mut left: Rc<[f64]> = self.labels.at(all.clone()).into();
        for rows in self.periods.stretches().iter().map(|stretch| self.sample.rows(stretch)) {
            let labels = &mut Rc::make_mut(&mut left)[rows.start - all.start..rows.end - all.start];
            labels
                .iter_mut()
                .zip(forecasts)
                .for_each(|(label, forecast)| *label -= rate * forecast);
            forecasts = &forecasts[rows.len()..];
        }
        Self {
            labels: Labels { sample: self.sample, residuals: Some((all.start, left)) },
            ..self.clone()
        }
    }

    /// Makes the sample that a stack's combiner trains on: its features are several models'
    /// `forecasts` of the same rows.
    pub fn stacked_sample(&self, forecasts: &[Forecasts]) -> Sample {
        let first = &forecasts[0];
        let cells = Cells {
            labels: first.actual.clone(),
            unchanged: first.unchanged.clone(),
            known: Vec::new(),
            features: forecasts.iter().map(|own| own.predicted.clone()).collect(),
        };
        let rows = (0..first.len())
            .map(|row| (first.period[row] as Period, first.entity[row] as usize, row))
            .sorted()
            .collect_vec();
        let names = (1..=forecasts.len()).map(|number| format!("model {number}")).collect();
        Sample::gather(&cells, &rows, names, self.periods.hull().end, self.reach())
    }

    /// Counts each period, in order, `counts` times.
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

    /// Keeps only the features at these `positions` among those in view.
    #[must_use]
    pub fn keeping(&self, positions: &[usize]) -> Self {
        Self {
            columns: positions.iter().map(|&position| self.columns[position]).collect(),
            ..self.clone()
        }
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

    /// The moments of the features in view, and last of the label.
    pub fn moments(&self) -> Moments {
        self.moments_of(&self.columns)
    }

    fn moments_of(&self, columns: &[usize]) -> Moments {
        let stretches = self.periods.stretches().iter().filter(|_| self.is_plain());
        let running = stretches.map(|stretch| self.sample.sums.over(self.sample, columns, stretch));
        running.reduce(|so_far, more| so_far.merged(&more)).unwrap_or_else(|| {
            let mut moments = Moments::empty(columns.len() + 1);
            let mut point = vec![[0.0; LANES]; moments.vectors()];
            self.rows().for_each(|(row, weight)| {
                self.sample.add_row(
                    &mut moments,
                    columns,
                    row,
                    (self.labels.get(row), weight),
                    &mut point,
                )
            });
            moments
        })
    }

    pub fn label_spread(&self) -> Spread {
        self.moments_of(&[]).spread(0)
    }

    pub fn mean_label(&self) -> f64 {
        self.label_spread().mean
    }

    /// The mean label of each period. Missing where it has no row.
    pub fn label_series(&self) -> Vec<f64> {
        let labels = |period| self.labels.at(self.sample.rows(&(period..period + 1)));
        self.periods
            .iter()
            .map(|period| crate::stats::mean(labels(period)).unwrap_or(f64::NAN))
            .collect()
    }

    /// Whether its labels are the target's own, and not what other models have left of them.
    pub fn has_own_labels(&self) -> bool {
        self.labels.residuals.is_none()
    }

    /// Each row's entity, past and weight, or why the target has no past to read.
    pub fn pasts(&self) -> Result<impl DoubleEndedIterator<Item = (u32, Past<'a>, f64)> + '_> {
        let sample = self.sample;
        if sample.past.is_none() {
            return Err(Refusal::new(
                "This model carries a series forward, and here it would be given ranks, classes, \
                 demeaned values or other models' forecasts. Choose another model.",
            ));
        }
        Ok(self.rows().filter_map(move |(row, weight)| {
            Some((sample.entities[row], sample.past_of(row)?, weight))
        }))
    }

    pub(super) fn typical(&self, entity: usize) -> Option<Typical> {
        Some(self.sample.past.as_ref()?.typical(&self.periods, entity))
    }

    /// Each entity's last label.
    pub fn last_labels(&self) -> BTreeMap<u32, f64> {
        let mut last = BTreeMap::new();
        for (row, _) in self.rows().rev() {
            last.entry(self.sample.entities[row]).or_insert(self.labels.get(row));
            if last.len() == self.sample.entity_count {
                break;
            }
        }
        last
    }

    /// The scale of the feature at `position`, given its `spread` in these rows.
    pub fn scale(&self, position: usize, spread: Spread) -> Scale {
        self.sample
            .fixed_scales
            .as_ref()
            .map_or(Scale::of(spread), |scales| scales[self.columns[position]])
    }

    pub fn scales(&self) -> Vec<Scale> {
        let mut spreads = vec![Spread::default(); self.columns.len()];
        for (row, weight) in self.rows() {
            let features = self.sample.features_of(row);
            for (spread, &column) in spreads.iter_mut().zip(&*self.columns) {
                *spread = spread.merge(Spread::of(features[column], weight));
            }
        }
        spreads
            .into_iter()
            .enumerate()
            .map(|(position, spread)| self.scale(position, spread))
            .collect()
    }

    pub fn design(&self) -> Design {
        let (rows, weights): (Vec<usize>, Vec<f64>) = self.rows().unzip();
        let value = |(position, index): (usize, usize)| {
            self.sample.features[[rows[index], self.columns[position]]]
        };
        Design {
            features: Array2::from_shape_fn((self.columns.len(), rows.len()), value),
            labels: rows.iter().map(|&row| self.labels.get(row)).collect(),
            entities: rows.iter().map(|&row| self.sample.entities[row]).collect(),
            periods: rows.iter().map(|&row| self.sample.periods[row]).collect(),
            weights,
        }
    }
}
