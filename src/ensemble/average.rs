//! Different learners with equal weights.

use super::shape::{Ensemble, Parts, Slot, Start, Structure, parts};
use super::{Blend, check_listed};
use crate::model::{Context, Learner, Lineup, Member, Model, Work};
use crate::refusal::Result;
use crate::sample::Train;
use crate::setting::Kind;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Average<L> {
    pub models: Vec<L>,
}

impl<L> Average<L> {
    pub const KIND: Kind = Kind {
        name: "average",
        label: "Average",
        help: "Gives different models equal weight. It gains most where their errors differ.",
        choices: &[],
        settings: &[],
    };
}

impl<L: Learner> Learner for Average<L> {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        Blend::fit(self, train, context)
    }

    fn lineup<'a>(&'a self, train: &Train<'a>, context: Context<'a>) -> Result<Option<Lineup<'a>>> {
        let train = train.clone();
        let member = move |index: usize| Member {
            learner: &self.models[index],
            train: train.clone(),
            context: context.child(index),
            path: Slot::Listed(index).pointer(),
        };
        Ok(Some(Lineup { count: self.models.len(), member: Box::new(member) }))
    }

    fn size(&self, work: Work) -> f64 {
        self.models.iter().map(|model| model.size(work)).sum()
    }

    fn cost(&self, work: Work) -> f64 {
        self.models.iter().map(|model| model.cost(work)).sum()
    }

    fn check(&self, largest: Work) -> Result<()> {
        check_listed(&self.models, largest)
    }
}

impl<L> Ensemble<L> for Average<L> {
    parts!(models);

    fn structure() -> Option<Structure> {
        Some(Structure::Listed)
    }

    fn around(start: Start<L>) -> Self {
        Self { models: start.with_others() }
    }
}
