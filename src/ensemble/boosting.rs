//! Round after round of a weak learner, each fitted to what the rounds before it left.

use super::shape::{Ensemble, Parts, Start, Structure, parts};
use crate::model::{Combination, Context, Fitted, Learner, Model, Tree, Work};
use crate::refusal::{Refusal, Result};
use crate::sample::{EARLY_STOPPING, EarlyStopping, FeatureRows, Train};
use crate::setting::{Kind, Scale, Setting, field};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default = "Boosting::usual", deny_unknown_fields)]
pub struct Boosting<L> {
    rounds: usize,
    rate: f64,
    depth: usize,
    min_leaf: usize,
    pub early_stopping: f64,
    /// Left out, it is a tree with `depth` and `min_leaf`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Box<L>>,
}

impl<L> Boosting<L> {
    pub const KIND: Kind = Kind {
        name: "boosting",
        label: "Boosting",
        help: "Starts from the mean, and adds small models that each fit what is still left.",
        choices: &[],
        settings: &[
            field!(
                Self,
                rounds,
                Setting::whole("Rounds", 1, 5000)
                    .usually_up_to(500.0)
                    .help("How many small models are added.")
            ),
            field!(
                Self,
                rate,
                Setting::new("Rate", 1e-4, 1.0, Scale::Ratio(0.01))
                    .help("The share of each that is added.")
            ),
            field!(Self, depth, Tree::DEPTH.usually_up_to(8.0)),
            field!(Self, min_leaf, Tree::MIN_LEAF),
            field!(Self, early_stopping, EARLY_STOPPING),
        ],
    };

    fn usual() -> Self {
        Self { rounds: 100, rate: 0.1, depth: 3, min_leaf: 5, early_stopping: 0.0, model: None }
    }

    fn tree(&self) -> Tree {
        Tree { depth: self.depth, min_leaf: self.min_leaf, ..Tree::default() }
    }
}

impl<L: Learner> Learner for Boosting<L> {
    /// With early stopping the later rounds are still fitted, so that the page can show what was
    /// avoided.
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        let EarlyStopping { train, validation } = train.stopping_early(self.early_stopping)?;
        let tree = self.tree();
        let start = train.mean_label();
        let learner = self.model.as_deref().map_or(&tree as &dyn Learner, |own| own);
        let starts = |train: &Train| vec![start; train.each_once().rows().len()];
        let mut residuals = train.residuals(&starts(&train), 1.0);
        let mut unseen = validation.map(|later| later.residuals(&starts(&later), 1.0));
        let error = |unseen: &Option<Train>| {
            unseen
                .as_ref()
                .map(|left| left.labels().iter().map(|residual| residual * residual).sum::<f64>())
        };
        let mut rounds = Vec::with_capacity(self.rounds);
        let mut least_error = error(&unseen);
        let mut kept = 0;
        for round in 1..=self.rounds {
            let Fitted { model, values } = learner
                .fit_with_fitted_values(&residuals, context.child(round))
                .map_err(|refusal| refusal.at("/model"))?;
            residuals = residuals.residuals(&values, self.rate);
            unseen = unseen
                .map(|left| left.residuals(&model.forecast(left.each_once().rows()), self.rate));
            if unseen.is_none() || error(&unseen) < least_error {
                least_error = error(&unseen);
                kept = round;
            }
            rounds.push(model);
        }
        let stopped = unseen.map(|_| kept < self.rounds);
        Ok(Box::new(Boosted { start, rate: self.rate, kept, stopped, rounds }))
    }

    fn size(&self, work: Work) -> f64 {
        self.rounds as f64
            * self.model.as_ref().map_or(self.tree().size(work), |own| own.size(work))
    }

    fn cost(&self, work: Work) -> f64 {
        let each = Work { forecasts: work.forecasts + work.rows, ..work.afresh(1.0) };
        self.rounds as f64
            * self.model.as_ref().map_or(self.tree().cost(each), |own| own.cost(each))
    }

    fn check(&self, largest: Work) -> Result<()> {
        let Some(model) = &self.model else { return Ok(()) };
        if self.tree() != Self::usual().tree() {
            return Err(Refusal::new(
                "“depth” and “min_leaf” describe boosting's own tree, which “model” replaces. \
                 Remove them, or it.",
            ));
        }
        model.check(largest).map_err(|refusal| refusal.at("/model"))
    }
}

struct Boosted {
    start: f64,
    rate: f64,
    rounds: Vec<Box<dyn Model>>,
    kept: usize,
    stopped: Option<bool>,
}

impl Model for Boosted {
    fn forecast(&self, rows: &FeatureRows) -> Vec<f64> {
        let mut sums = vec![self.start; rows.len()];
        for round in &self.rounds[..self.kept] {
            sums.iter_mut()
                .zip(round.forecast(rows))
                .for_each(|(sum, step)| *sum += self.rate * step);
        }
        sums
    }

    fn converged(&self) -> Option<bool> {
        self.stopped
    }

    fn members(&self) -> &[Box<dyn Model>] {
        &self.rounds
    }

    fn combination(&self) -> Combination<'_> {
        Combination::Rounds { start: self.start, rate: self.rate, kept: self.kept }
    }
}

impl<L> Ensemble<L> for Boosting<L> {
    parts!(model);

    fn structure() -> Option<Structure> {
        Some(Structure::Rounds)
    }

    fn around(start: Start<L>) -> Self {
        Self { model: Some(Box::new(start.model)), ..Self::usual() }
    }

    /// Boosting wants a weak learner, which its own shallow tree is.
    fn to_compare(start: Start<L>) -> Self {
        if start.is_tree { Self::usual() } else { Self { rounds: 25, ..Self::around(start) } }
    }
}
