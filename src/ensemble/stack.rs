//! A model that learns how far to trust each of several others, from forecasts that they made out
//! of sample.

use super::check_listed;
use super::inner::{InnerWork, Sides, inner_work, sides, splits_of};
use super::shape::{Ensemble, Parts, Slot, Start, Structure, parts};
use crate::model::{Combination, Context, Learner, Model, NonNegative, Work};
use crate::refusal::{Refusal, Result};
use crate::sample::{FeatureRows, Forecasts, Train};
use crate::setting::{Kind, is_default};
use crate::split::Splitter;
use itertools::Itertools;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stack<L> {
    pub split: Splitter,
    pub models: Vec<L>,
    /// Left out, it is non-negative least squares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub combiner: Option<Box<L>>,
    /// Set only by the deliberate leak `stack-in-sample`.
    #[serde(skip_deserializing, skip_serializing_if = "is_default")]
    pub in_sample: bool,
}

impl<L> Stack<L> {
    pub const KIND: Kind = Kind {
        name: "stack",
        label: "Stack",
        help: "Learns each model's weight from forecasts that it made on inner splits of the \
               training window.",
        choices: &[],
        settings: &[],
    };
}

impl<L: Learner> Stack<L> {
    fn fit_all(&self, train: &Train, context: Context) -> Result<Vec<Box<dyn Model>>> {
        let fit = |(index, model): (usize, &L)| {
            model
                .fit(train, context.child(index))
                .map_err(|refusal| refusal.at(&Slot::Listed(index).pointer()))
        };
        self.models.iter().enumerate().map(fit).collect()
    }
}

impl<L: Learner> Learner for Stack<L> {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        let members = self.fit_all(train, context)?;
        let mut forecasts = vec![Forecasts::default(); members.len()];
        let mut record = |models: &[Box<dyn Model>], rows: &Train| {
            let holdout = rows.holdout();
            models.iter().zip(&mut forecasts).for_each(|(model, into)| {
                holdout.record(model.forecast(holdout.rows()), 0.0, 0, into)
            });
        };
        if self.in_sample {
            record(&members, train);
        } else {
            for (index, Sides { training, validation }) in splits_of(&self.split, train, context)?
                .iter()
                .filter_map(|split| sides(train, &split))
                .enumerate()
            {
                record(
                    &self.fit_all(&training, context.child(members.len() + 1 + index))?,
                    &validation,
                );
            }
        }
        if forecasts[0].is_empty() {
            return Err(Refusal::new(
                "No inner split has both a training row and a row to forecast. Shorten the inner \
                 windows.",
            )
            .at("/split"));
        }
        let sample = train.stacked_sample(&forecasts);
        let combiner = self.combiner.as_deref().map_or(&NonNegative {} as &dyn Learner, |own| own);
        let combiner = combiner
            .fit(&Train::new(&sample, sample.everything()), context.child(members.len()))
            .map_err(|refusal| refusal.at("/combiner"))?;
        Ok(Box::new(Stacked { members, combiner }))
    }

    fn size(&self, work: Work) -> f64 {
        2.0 * self
            .models
            .iter()
            .chain(self.combiner.as_deref())
            .map(|model| model.size(work))
            .sum::<f64>()
    }

    fn cost(&self, work: Work) -> f64 {
        let InnerWork { count, each } = inner_work(&self.split, work);
        let combining = Work { features: self.models.len() as f64, ..work.afresh(1.0) };
        let combiner = self
            .combiner
            .as_ref()
            .map_or(NonNegative {}.cost(combining), |own| own.cost(combining));
        self.models.iter().map(|model| model.cost(work) + count * model.cost(each)).sum::<f64>()
            + combiner
    }

    fn check(&self, largest: Work) -> Result<()> {
        self.combiner.iter().try_for_each(|combiner| {
            combiner.check(largest).map_err(|refusal| refusal.at("/combiner"))
        })?;
        check_listed(&self.models, largest)
    }
}

struct Stacked {
    members: Vec<Box<dyn Model>>,
    combiner: Box<dyn Model>,
}

impl Model for Stacked {
    fn forecast(&self, rows: &FeatureRows) -> Vec<f64> {
        let forecasts = self.members.iter().map(|member| member.forecast(rows)).collect_vec();
        let features = Array2::from_shape_fn((rows.len(), forecasts.len()), |(row, member)| {
            forecasts[member][row]
        });
        self.combiner.forecast(&FeatureRows::new(features.view(), &rows.entities().collect_vec()))
    }

    fn converged(&self) -> Option<bool> {
        self.members.iter().chain([&self.combiner]).filter_map(|model| model.converged()).min()
    }

    fn members(&self) -> &[Box<dyn Model>] {
        &self.members
    }

    fn combination(&self) -> Combination<'_> {
        Combination::Learned(&*self.combiner)
    }
}

impl<L> Ensemble<L> for Stack<L> {
    parts!(models, combiner, split);

    fn structure() -> Option<Structure> {
        Some(Structure::Listed)
    }

    fn around(start: Start<L>) -> Self {
        let split = start.room.inner_walk(start.room.periods / 8);
        Self { split, models: start.with_others(), combiner: None, in_sample: false }
    }
}
