//! Validates each candidate inside the training window, and refits the best.

use super::check_listed;
use super::inner::{InnerWork, Sides, inner_work, sides, splits_of};
use super::shape::{Ensemble, Parts, Slot, Start, parts};
use crate::model::{Context, Learner, Model, Work};
use crate::refusal::{Refusal, Result};
use crate::sample::{Fingerprint, Forecasts, Train};
use crate::score::{Metric, RunningScore};
use crate::setting::{Kind, is_default};
use crate::split::{Split, Splits, Splitter};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Select<L> {
    pub models: Vec<L>,
    pub metric: Metric,
    #[serde(default)]
    pub rule: Rule,
    #[serde(default, skip_serializing_if = "is_default")]
    pub split: Option<Splitter>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    #[default]
    Revalidate,
    /// By the forecasts that each candidate made in earlier outer splits. The experiment applies
    /// it, since a learner sees only its own window.
    Record,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub scores: Vec<Option<f64>>,
    pub chosen: usize,
    /// How many validations the scores rest on.
    pub validations: usize,
}

impl Choice {
    /// The winners' average validation score.
    pub fn validated(choices: &[(usize, Self)]) -> Option<f64> {
        crate::stats::mean(
            &choices
                .iter()
                .filter_map(|(_, choice)| choice.scores[choice.chosen])
                .collect::<Vec<_>>(),
        )
    }

    /// Ties, and no score at all, go to the first.
    pub fn of(scores: Vec<Option<f64>>, metric: Metric, validations: usize) -> Self {
        const TIE: f64 = 1e-12;
        let best = scores
            .iter()
            .flatten()
            .map(|&score| metric.merit(score))
            .fold(f64::NEG_INFINITY, f64::max);
        let chosen = scores
            .iter()
            .position(|score| score.is_some_and(|score| metric.merit(score) >= best - TIE));
        Self { chosen: chosen.unwrap_or(0), scores, validations }
    }
}

impl<L> Select<L> {
    pub const KIND: Kind = Kind {
        name: "select",
        label: "Choose the best at each date",
        help: "Validates every candidate on what was known, then refits the winner and tests it \
               on what came next.",
        choices: &[],
        settings: &[],
    };
}

/// Its seed follows from its dates alone, so a validation comes out the same in every window that
/// holds it.
pub fn validation_context<'a>(context: Context<'a>, split: &Split) -> Context<'a> {
    Context { seed: context.root.named("validation").child(split.test.hull().start), ..context }
}

impl<L: Learner + Serialize> Select<L> {
    pub fn splits(&self, train: &Train, context: Context) -> Result<Splits> {
        match (&self.split, self.rule) {
            (Some(splitter), Rule::Revalidate) => splits_of(splitter, train, context),
            (None, Rule::Revalidate) => {
                Err(Refusal::new("“select” needs an inner “split” to validate on.").at("/split"))
            }
            (_, Rule::Record) => {
                let message = "The rule “record” needs earlier outer splits, so it works only \
                               directly under a walk-forward.";
                Err(Refusal::new(message)
                    .or_fix("Revalidate instead", "", "revalidate")
                    .at("/rule"))
            }
        }
    }

    /// Each candidate's validations, added up.
    pub fn validate(&self, train: &Train, context: Context) -> Result<Vec<RunningScore>> {
        let splits = self.splits(train, context)?;
        let validate = |(index, model): (usize, &L)| {
            self.total(model, &splits, train, context)
                .map_err(|refusal| refusal.at(&Slot::Listed(index).pointer()))
        };
        self.models.iter().enumerate().map(validate).collect()
    }

    /// Walking forward, the total up to each split is filed under the rows that it has seen by
    /// then. The next date starts from the last total that still holds, and a revision voids
    /// only those that saw it.
    fn total(
        &self,
        model: &L,
        splits: &Splits,
        train: &Train,
        context: Context,
    ) -> Result<RunningScore> {
        let (train, origin) = (model.view(train)?, train.first_label());
        let own = Fingerprint::of(&(model, context.scoring.position)).and(context.root.bits());
        let running = own.and(Fingerprint::of(&self.split).0);
        let walks = matches!(self.split, Some(Splitter::WalkForward(_)));
        let key = |index: usize| {
            let seen = if walks {
                train.within(&(0..splits.get(index).test.hull().end).into())
            } else {
                train.clone()
            };
            Some(running.and(index as u64).and(seen.fingerprint()?.0))
        };
        let known = (0..splits.count())
            .rev()
            .find_map(|index| Some((index + 1, context.memo.recall(key(index), index + 1)?)));
        let (done, mut total) = known.map_or((0, RunningScore::default()), |(done, terms)| {
            (done, RunningScore::from_terms(&terms))
        });
        for index in done..splits.count() {
            let split = splits.get(index);
            if let Some(Sides { training, validation }) = sides(&train, &split) {
                let holdout = validation.holdout();
                let mut forecasts = Forecasts::default();
                let key = training
                    .fingerprint()
                    .zip(validation.fingerprint())
                    .map(|(training, validation)| own.and(training.0).and(validation.0));
                let predicted = context.memo.remember(key, || {
                    Ok(model
                        .fit(&training, validation_context(context, &split))?
                        .forecast(holdout.rows()))
                })?;
                holdout.record_test(predicted, &training, index, &mut forecasts);
                total.add(&forecasts, origin, context.scoring);
            }
            // The totals of the last few splits are those that a later date or a revision falls
            // back on.
            if index + 24 >= splits.count() {
                context.memo.keep(key(index), &total.terms());
            }
        }
        Ok(total)
    }

    pub fn choice(&self, totals: &[RunningScore], context: Context) -> Choice {
        let scores = totals.iter().map(|total| total.score(self.metric, context.scoring)).collect();
        Choice::of(scores, self.metric, totals.first().map_or(0, |total| total.splits))
    }
}

impl<L: Learner + Serialize> Learner for Select<L> {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        let chosen = self.choice(&self.validate(train, context)?, context).chosen;
        self.models[chosen]
            .fit(train, context)
            .map_err(|refusal| refusal.at(&Slot::Listed(chosen).pointer()))
    }

    fn size(&self, work: Work) -> f64 {
        self.models.iter().map(|model| model.size(work)).fold(0.0, f64::max)
    }

    fn cost(&self, work: Work) -> f64 {
        let validations = |splitter: &Splitter| {
            let InnerWork { count, each } = inner_work(splitter, work);
            // Anchored windows repeat from one date to the next.
            let is_reused = matches!(splitter, Splitter::WalkForward(_));
            (if is_reused { (count * work.new_rows / work.rows).max(1.0) } else { count }, each)
        };
        let (count, each) = self
            .split
            .as_ref()
            .filter(|_| self.rule == Rule::Revalidate)
            .map_or((1.0, work), validations);
        self.models
            .iter()
            .map(|model| {
                count * (2000.0 + model.cost(each)) + model.cost(work) / self.models.len() as f64
            })
            .sum()
    }

    fn check(&self, largest: Work) -> Result<()> {
        check_listed(&self.models, largest)
    }
}

impl<L> Ensemble<L> for Select<L> {
    parts!(models, split);

    fn around(start: Start<L>) -> Self {
        let Start { model, mean, room, .. } = start;
        let (metric, test) = if room.is_signed_panel {
            (Metric::HitRatioByDate, 1)
        } else {
            (Metric::Rmse, room.periods / 8)
        };
        Self {
            models: vec![model, mean],
            metric,
            rule: Rule::Revalidate,
            split: Some(room.inner_walk(test)),
        }
    }

    fn inner_splitter(&self) -> Option<Splitter> {
        self.split.clone().filter(|_| self.rule == Rule::Revalidate)
    }
}
