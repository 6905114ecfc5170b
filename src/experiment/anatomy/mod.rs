//! An ensemble taken apart, for the pictures that explain why it works.

mod company;
mod members;
mod rounds;

pub use company::Company;
pub use members::{Members, Unseen, Vote};
pub use rounds::Rounds;

use super::Window;
use super::futures::Futures;
use crate::model::Model;
use crate::sample::{Forecasts, Holdout, Sample};
use crate::stats::dot;
use itertools::izip;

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

    fn on_test_dates(sample: &'a Sample, window: &Window) -> Self {
        Self::new([Holdout::new(sample, &window.split.test)], window.train().mean_label())
    }

    /// Empty for real data.
    fn on_futures(futures: &'a Option<Futures>, window: &Window) -> Self {
        Self::new(futures.as_ref().map(Futures::holdout), window.train().mean_label())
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
