//! Learners, and the models that they fit. One file per family.

mod factor;
mod knn;
mod linear;
mod naive;
pub mod report;
mod robust;

pub use knn::Knn;
pub use linear::{Linear, Ols, Ridge};
pub use naive::{Last, Mean};

use crate::random::Seed;
use crate::refusal::Result;
use crate::sample::{Rows, Train};

/// Settings that can be fitted. Whatever a model learns comes from its `Train`, which is never empty.
pub trait Learner {
    fn fit(&self, train: &Train, seed: Seed) -> Result<Box<dyn Model>>;

    /// Roughly how many nanoseconds a fit and its forecasts take. It sizes tasks and warns of long waits.
    fn cost(&self, work: Work) -> f64;

    /// Refuses settings that even the largest training window cannot meet.
    fn check(&self, _largest: Work) -> Result<()> {
        Ok(())
    }
}

/// The size of one fit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub rows: f64,
    pub periods: f64,
    /// Rows that the running sums have not seen in the fit before.
    pub new_rows: f64,
    pub features: f64,
    pub forecasts: f64,
}

pub trait Model {
    fn forecast(&self, rows: &Rows) -> Vec<f64>;

    /// The model as an intercept and slopes, if it is linear.
    fn line(&self) -> Option<Line> {
        None
    }

    /// The model itself, if it is plain least squares and so has standard errors.
    fn least_squares(&self) -> Option<&Linear> {
        None
    }

    /// Whether an iterative fit reached its tolerance.
    fn converged(&self) -> Option<bool> {
        None
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub intercept: f64,
    /// By column, in the features' own units. A column that was dropped has no slope.
    pub slopes: Vec<(usize, Option<f64>)>,
}
