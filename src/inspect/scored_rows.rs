//! Rows with their outcomes, on which the parts of an ensemble are tried.

use crate::model::Model;
use crate::run::{Futures, Window};
use crate::sample::{Forecasts, Holdout, Sample};
use crate::stats::dot;
use itertools::izip;

/// More members than a picture can tell apart.
pub const MOST_DRAWN: usize = 30;

/// Rows with their outcomes, on which any model can be tried.
pub(crate) struct ScoredRows<'a> {
    pub(crate) holdouts: Vec<Holdout<'a>>,
    pub(crate) outcomes: Forecasts,
}

impl<'a> ScoredRows<'a> {
    pub(crate) fn new(holdouts: impl IntoIterator<Item = Holdout<'a>>, baseline: f64) -> Self {
        let holdouts = Vec::from_iter(holdouts);
        let mut outcomes = Forecasts::default();
        for holdout in &holdouts {
            holdout.record(vec![baseline; holdout.rows().len()], baseline, 0, &mut outcomes);
        }
        Self { holdouts, outcomes }
    }

    pub(crate) fn on_test_dates(sample: &'a Sample, window: &Window) -> Self {
        Self::new([Holdout::new(sample, &window.split.test)], window.train().mean_label())
    }

    /// Empty for real data.
    pub(crate) fn on_futures(futures: &'a Option<Futures>, window: &Window) -> Self {
        Self::new(futures.as_ref().map(Futures::holdout), window.train().mean_label())
    }

    pub(crate) fn forecasts(&self, model: &dyn Model) -> Vec<f64> {
        self.holdouts.iter().flat_map(|holdout| model.forecast(holdout.rows())).collect()
    }

    pub(crate) fn errors(&self, forecasts: &[f64]) -> Vec<f64> {
        izip!(forecasts, &self.outcomes.actual)
            .map(|(forecast, actual)| forecast - actual)
            .collect()
    }

    pub(crate) fn mean_squared_error(&self, forecasts: &[f64]) -> f64 {
        let errors = self.errors(forecasts);
        dot(&errors, &errors) / errors.len() as f64
    }
}
