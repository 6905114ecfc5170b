//! Learners, and the models that they fit. One file per family.

mod baselines;
mod elastic_net;
mod factor;
mod knn;
mod linear;
pub mod memo;
mod naive;
mod network;
mod non_negative;
pub mod report;
mod robust;
mod smoothing;
mod tree;

pub use baselines::{Drift, NoChange, SeasonalNaive};
pub use elastic_net::ElasticNet;
pub use knn::Knn;
pub use linear::{Linear, Ols, Ridge};
pub use naive::{Last, Mean};
pub use network::Network;
pub use non_negative::NonNegative;
pub use smoothing::Smoothing;
pub use tree::Tree;

use crate::random::Seed;
use crate::refusal::Result;
use crate::sample::{FeatureRows, Train};
use crate::score::Scoring;
use memo::Memo;

/// Settings that can be fitted. Whatever a model learns comes from its `Train`, which is never
/// empty.
pub trait Learner {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>>;

    /// Fits, and also forecasts the training rows, which some learners can do at no cost.
    fn fit_with_fitted_values(&self, train: &Train, context: Context) -> Result<Fitted> {
        let model = self.fit(train, context)?;
        let values = model.forecast(train.each_once().rows());
        Ok(Fitted { model, values })
    }

    /// Estimates how many nanoseconds a fit and its forecasts take. It sizes tasks and warns of
    /// long waits.
    fn cost(&self, work: Work) -> f64;

    /// Estimates how many bytes the fitted model holds.
    fn size(&self, work: Work) -> f64 {
        200.0 + 8.0 * (work.features + 4.0).powi(2)
    }

    /// Refuses settings that even the largest training window cannot meet.
    fn check(&self, _largest: Work) -> Result<()> {
        Ok(())
    }

    /// Narrows `train` to the features that this learner uses.
    fn view<'a>(&self, train: &Train<'a>) -> Result<Train<'a>> {
        Ok(train.clone())
    }

    /// Lists its members, if it is their plain average. They can then be fitted apart, on any
    /// worker.
    fn lineup<'a>(&'a self, _: &Train<'a>, _: Context<'a>) -> Result<Option<Lineup<'a>>> {
        Ok(None)
    }
}

/// A model with its fitted values.
pub struct Fitted {
    pub model: Box<dyn Model>,
    /// For the rows of [`Train::each_once`]. Those of rows with no weight may be anything.
    pub values: Vec<f64>,
}

/// All that a fit gets apart from its data.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub seed: Seed,
    /// The experiment's own seed, for draws that must be the same in every split.
    pub root: Seed,
    pub scoring: Scoring,
    pub memo: &'a Memo,
    /// Told a network's loss after each epoch.
    pub on_loss: &'a dyn Fn(f64),
}

impl Context<'_> {
    /// For the `index`th member.
    #[must_use]
    pub fn child(self, index: usize) -> Self {
        Self { seed: self.seed.child(index), ..self }
    }
}

/// The members of an average, each made on demand.
pub struct Lineup<'a> {
    pub count: usize,
    pub member: Box<dyn Fn(usize) -> Member<'a> + 'a>,
}

pub struct Member<'a> {
    pub learner: &'a dyn Learner,
    pub train: Train<'a>,
    pub context: Context<'a>,
    /// Where its settings lie inside the ensemble's.
    pub path: String,
}

impl Member<'_> {
    pub fn fit(&self) -> Result<Box<dyn Model>> {
        self.learner.fit(&self.train, self.context).map_err(|refusal| refusal.at(&self.path))
    }
}

/// The size of one fit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub rows: f64,
    pub periods: f64,
    /// Rows that the fit before did not have.
    pub new_rows: f64,
    pub features: f64,
    pub forecasts: f64,
}

impl Work {
    /// On this share of the rows, with nothing to reuse.
    #[must_use]
    pub fn afresh(self, share: f64) -> Self {
        Self {
            rows: self.rows * share,
            periods: self.periods * share,
            new_rows: self.rows * share,
            ..self
        }
    }
}

pub trait Model {
    fn forecast(&self, rows: &FeatureRows) -> Vec<f64>;

    /// The model as an intercept and slopes, if it is linear.
    fn line(&self) -> Option<Line> {
        None
    }

    /// The model itself, if it is plain least squares and so has standard errors.
    fn least_squares(&self) -> Option<&Linear> {
        None
    }

    /// Whether an iterative fit came to rest.
    fn converged(&self) -> Option<bool> {
        None
    }

    /// The models that it is made of.
    fn members(&self) -> &[Box<dyn Model>] {
        &[]
    }

    /// How their forecasts become its own.
    fn combination(&self) -> Combination<'_> {
        Combination::Mean
    }
}

pub enum Combination<'a> {
    Mean,
    /// By a model whose features are the members' forecasts.
    Learned(&'a dyn Model),
    /// `start` plus `rate` times each of the first `kept`.
    Rounds {
        start: f64,
        rate: f64,
        kept: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub intercept: f64,
    /// By column, in the features' own units. A column that was dropped has no slope.
    pub slopes: Vec<(usize, Option<f64>)>,
}
