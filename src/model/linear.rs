//! Least squares, plain and with a ridge penalty.

use super::factor::Factor;
use super::{Learner, Line, Model, Work};
use crate::random::Seed;
use crate::refusal::Result;
use crate::sample::{Rows, Train};
use crate::setting::{Kind, Scale, Setting};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ols {}

impl Ols {
    pub const KIND: Kind = Kind {
        name: "ols",
        label: "Linear regression",
        help: "The straight line with the least squared error.",
        settings: &[],
    };
}

impl Learner for Ols {
    fn fit(&self, train: &Train, seed: Seed) -> Result<Box<dyn Model>> {
        Ridge { alpha: 0.0 }.fit(train, seed)
    }

    fn cost(&self, work: Work) -> f64 {
        let width = work.features + 4.0;
        1000.0 + width * width * (0.5 * work.new_rows + 0.1 * width) + width * work.forecasts
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ridge {
    pub alpha: f64,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { alpha: 1.0 }
    }
}

impl Ridge {
    pub const KIND: Kind = Kind {
        name: "ridge",
        label: "Ridge regression",
        help: "A regression whose slopes are pulled towards zero.",
        settings: &[Setting::new("alpha", "Penalty", 0.0, 1e12, Scale::Ratio(0.01))
            .usually_up_to(1e5)
            .help("How hard the slopes are pulled.")],
    };
}

impl Learner for Ridge {
    fn fit(&self, train: &Train, _: Seed) -> Result<Box<dyn Model>> {
        let moments = train.moments();
        // Penalising standardised slopes is the same as weighing each penalty by its feature's variance.
        let penalty = |position| self.alpha * train.scale(position, moments.spread(position)).sd.powi(2);
        let penalties = (0..train.columns().len()).map(penalty).collect_vec();
        let factor = Factor::from_moments(&moments, &penalties)
            .unwrap_or_else(|| Factor::from_rows(&train.design(), &moments, &penalties));
        let term = |(&position, slope): (&usize, f64)| Slope {
            column: train.columns()[position],
            mean: moments.means()[position],
            slope,
        };
        Ok(Box::new(Linear {
            mean_label: moments.means()[penalties.len()],
            slopes: factor.kept.iter().zip(factor.slopes()).map(term).collect(),
            columns: train.columns().clone(),
            factor: (self.alpha == 0.0).then_some(factor),
        }))
    }

    fn cost(&self, work: Work) -> f64 {
        Ols {}.cost(work)
    }
}

/// A fitted line, kept in centred form so that large levels lose no digits.
pub struct Linear {
    pub(super) mean_label: f64,
    pub(super) slopes: Vec<Slope>,
    /// All that were offered, dropped ones included.
    pub(super) columns: Rc<[usize]>,
    /// Only without a penalty, where standard errors follow from it.
    pub(super) factor: Option<Factor>,
}

pub(super) struct Slope {
    pub column: usize,
    pub mean: f64,
    pub slope: f64,
}

impl Model for Linear {
    fn forecast(&self, rows: &Rows) -> Vec<f64> {
        let forecast = |row: &[f64]| {
            self.slopes.iter().fold(self.mean_label, |sum, term| sum + term.slope * (row[term.column] - term.mean))
        };
        rows.features().map(forecast).collect()
    }

    fn line(&self) -> Option<Line> {
        let mut kept = self.slopes.iter().peekable();
        let slope = |&column: &usize| (column, kept.next_if(|term| term.column == column).map(|term| term.slope));
        Some(Line {
            intercept: self.slopes.iter().fold(self.mean_label, |sum, term| sum - term.slope * term.mean),
            slopes: self.columns.iter().map(slope).collect(),
        })
    }

    fn least_squares(&self) -> Option<&Linear> {
        self.factor.is_some().then_some(self)
    }
}
