//! An ensemble taken apart, for the pictures that explain why it works.

mod company;
mod members;
mod rounds;

pub use company::Company;
pub use members::{Members, Unseen, Vote};
pub use rounds::Rounds;

use super::{Backtest, Window};
use crate::model::Model;
use crate::refusal::Result;
use crate::sample::{Forecasts, Holdout, Sample};
use crate::stats::dot;
use itertools::izip;
use std::rc::Rc;

/// More members than a picture can tell apart.
pub const MOST_DRAWN: usize = 30;

/// Rows with their outcomes, on which any model can be tried.
struct Trial<'a> {
    holdouts: Vec<Holdout<'a>>,
    outcomes: Forecasts,
}

impl<'a> Trial<'a> {
    fn new(holdouts: impl IntoIterator<Item = Holdout<'a>>, baseline: f64) -> Self {
        let (holdouts, mut outcomes) = (Vec::from_iter(holdouts), Forecasts::default());
        holdouts
            .iter()
            .for_each(|holdout| holdout.settle(vec![baseline; holdout.rows().len()], baseline, 0, &mut outcomes));
        Self { holdouts, outcomes }
    }

    fn on_test_dates(samples: &'a [Rc<Sample>], window: &Window) -> Self {
        Self::new(samples.iter().map(|sample| Holdout::new(sample, &window.split.test)), window.train().mean_label())
    }

    fn forecasts(&self, model: &dyn Model) -> Vec<f64> {
        self.holdouts.iter().flat_map(|holdout| model.forecast(holdout.rows())).collect()
    }

    fn errors(&self, forecasts: &[f64]) -> Vec<f64> {
        izip!(forecasts, &self.outcomes.actual).map(|(forecast, actual)| forecast - actual).collect()
    }

    fn mean_squared_error(&self, forecasts: &[f64]) -> f64 {
        let errors = self.errors(forecasts);
        dot(&errors, &errors) / errors.len() as f64
    }
}

impl Backtest<'_> {
    /// Enough fresh draws to judge one split's model.
    fn fresh_for(&self, window: &Window) -> Result<Vec<Rc<Sample>>> {
        // Or one model would have two truths.
        if self.splits.count() == 1 {
            return self.fresh_samples();
        }
        self.session.fresh_samples(4000_usize.div_ceil(self.tests.row_count(&window.split.test)))
    }
}
