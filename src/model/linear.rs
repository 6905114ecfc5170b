//! Least squares, plain and with a ridge penalty.

use super::factor::Factor;
use super::{Context, Learner, Line, Model, Work};
use crate::refusal::Result;
use crate::sample::{FeatureRows, Moments, Train};
use crate::setting::{Choice, Kind, Scale, Setting, field};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ols {
    #[serde(skip_serializing_if = "Clone::clone")]
    pub intercept: bool,
}

impl Default for Ols {
    fn default() -> Self {
        Self { intercept: true }
    }
}

impl Ols {
    pub const KIND: Kind = Kind {
        name: "ols",
        label: "Linear regression",
        help: "The straight line with the least squared error.",
        choices: &[Choice {
            key: "intercept",
            label: "Intercept",
            options: &[("true", "Fitted"), ("false", "None")],
        }],
        settings: &[],
    };
}

impl Learner for Ols {
    fn fit(&self, train: &Train, _: Context) -> Result<Box<dyn Model>> {
        let moments = train.moments();
        let (model, factor) =
            Linear::solve(train, &if self.intercept { moments } else { moments.about_zero() }, 0.0);
        Ok(Box::new(Linear { factor: self.intercept.then_some(factor), ..model }))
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
        choices: &[],
        settings: &[field!(
            Self,
            alpha,
            Setting::new("Penalty", 0.0, 1e12, Scale::Ratio(0.01))
                .usually_up_to(1e5)
                .help("How hard the slopes are pulled.")
        )],
    };
}

impl Learner for Ridge {
    fn fit(&self, train: &Train, _: Context) -> Result<Box<dyn Model>> {
        Ok(Box::new(Linear::solve(train, &train.moments(), self.alpha).0))
    }

    fn cost(&self, work: Work) -> f64 {
        Ols::default().cost(work)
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
    pub(super) converged: Option<bool>,
}

impl Linear {
    /// `slopes` are by position among the features in view.
    pub(super) fn new(
        train: &Train,
        moments: &Moments,
        slopes: impl Iterator<Item = (usize, f64)>,
    ) -> Self {
        let columns = train.columns().clone();
        let means = moments.means();
        let slopes = slopes
            .map(|(position, slope)| Slope {
                column: columns[position],
                mean: means[position],
                slope,
            })
            .collect();
        Self { mean_label: means[columns.len()], slopes, columns, factor: None, converged: None }
    }

    fn solve(train: &Train, moments: &Moments, alpha: f64) -> (Self, Factor) {
        // Penalising standardised slopes is the same as weighing each penalty by its feature's
        // variance.
        let penalty = |position| {
            if alpha > 0.0 {
                alpha * train.scale(position, moments.spread(position)).sd.powi(2)
            } else {
                0.0
            }
        };
        let penalties = (0..train.columns().len()).map(penalty).collect_vec();
        let factor = Factor::from_moments(moments, &penalties)
            .unwrap_or_else(|| Factor::from_rows(&train.design(), moments, &penalties));
        (Self::new(train, moments, factor.kept.iter().copied().zip(factor.slopes())), factor)
    }
}

pub(super) struct Slope {
    pub column: usize,
    pub mean: f64,
    pub slope: f64,
}

impl Model for Linear {
    fn forecast(&self, rows: &FeatureRows) -> Vec<f64> {
        let forecast = |row: &[f64]| {
            self.slopes.iter().fold(self.mean_label, |sum, term| {
                sum + term.slope * (row[term.column] - term.mean)
            })
        };
        rows.map(forecast)
    }

    fn line(&self) -> Option<Line> {
        let mut kept = self.slopes.iter().peekable();
        let slope = |&column: &usize| {
            (column, kept.next_if(|term| term.column == column).map(|term| term.slope))
        };
        Some(Line {
            intercept: self
                .slopes
                .iter()
                .fold(self.mean_label, |sum, term| sum - term.slope * term.mean),
            slopes: self.columns.iter().map(slope).collect(),
        })
    }

    fn converged(&self) -> Option<bool> {
        self.converged
    }

    fn least_squares(&self) -> Option<&Linear> {
        self.factor.is_some().then_some(self)
    }
}
