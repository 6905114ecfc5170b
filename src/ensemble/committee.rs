//! Copies of one learner on the same rows, which differ only in their random start.

use super::shape::{Ensemble, Parts, Slot, Start, Structure, parts};
use super::{Blend, MEMBERS};
use crate::model::{Context, Learner, Lineup, Member, Model, Work};
use crate::refusal::Result;
use crate::sample::Train;
use crate::setting::{Kind, field};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Committee<L> {
    #[serde(default = "usual_members")]
    pub members: usize,
    pub model: Box<L>,
}

fn usual_members() -> usize {
    10
}

impl<L> Committee<L> {
    pub const KIND: Kind = Kind {
        name: "committee",
        label: "Committee",
        help: "Averages copies that start from different random weights. A model with no \
               randomness gains nothing.",
        choices: &[],
        settings: &[field!(Self, members, MEMBERS.usually_up_to(40.0))],
    };
}

impl<L: Learner> Learner for Committee<L> {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        Blend::fit(self, train, context)
    }

    fn lineup<'a>(&'a self, train: &Train<'a>, context: Context<'a>) -> Result<Option<Lineup<'a>>> {
        let train = train.clone();
        let member = move |index| Member {
            learner: &*self.model,
            train: train.clone(),
            context: context.child(index),
            path: Slot::Model.pointer(),
        };
        Ok(Some(Lineup { count: self.members, member: Box::new(member) }))
    }

    fn size(&self, work: Work) -> f64 {
        self.members as f64 * self.model.size(work)
    }

    fn cost(&self, work: Work) -> f64 {
        self.members as f64 * self.model.cost(work)
    }

    fn check(&self, largest: Work) -> Result<()> {
        self.model.check(largest).map_err(|refusal| refusal.at("/model"))
    }
}

impl<L> Ensemble<L> for Committee<L> {
    parts!(model);

    fn structure() -> Option<Structure> {
        Some(Structure::Copies)
    }

    fn around(start: Start<L>) -> Self {
        Self { members: usual_members(), model: Box::new(start.model) }
    }
}
