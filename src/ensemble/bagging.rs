//! The average of one learner fitted on bootstrap resamples of the training window.

use super::shape::{Ensemble, Parts, Slot, Start, Structure, parts};
use super::{Blend, MEMBERS};
use crate::model::{Context, Learner, Lineup, Member, Model, Work};
use crate::random::Seed;
use crate::refusal::Result;
use crate::resample::{Block, Bootstrap, Sampler, counts};
use crate::sample::Train;
use crate::setting::{Kind, field};
use crate::stats::defined;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bagging<L> {
    #[serde(default = "usual_members")]
    pub members: usize,
    #[serde(default)]
    pub bootstrap: Bootstrap,
    pub model: Box<L>,
}

/// Of the periods, by one resample.
const SHARE_DRAWN: f64 = 0.64;

fn usual_members() -> usize {
    25
}

impl<L> Bagging<L> {
    pub const KIND: Kind = Kind {
        name: "bagging",
        label: "Bagging",
        help: "Fits the model on many resamples of the training window and averages them.",
        choices: &[],
        settings: &[field!(Self, members, MEMBERS)],
    };
}

pub fn sampler(bootstrap: Bootstrap, train: &Train) -> Sampler {
    bootstrap.sampler(train.periods().len(), || {
        train.label_series().into_iter().filter_map(defined).collect()
    })
}

/// What one member drew.
pub struct Draw<'a> {
    /// As positions among the training periods.
    pub blocks: Vec<Block>,
    pub train: Train<'a>,
}

/// Draws one member's resample. A draw that met only empty periods is repeated.
pub fn resample<'a>(train: &Train<'a>, sampler: &Sampler, seed: Seed, member: usize) -> Draw<'a> {
    let mut attempt = 0;
    loop {
        let blocks: Vec<Block> = sampler.draw(seed.child(member).child(attempt).stream()).collect();
        let drawn = train.reweighted(&counts(blocks.iter().copied(), train.periods().len()));
        if !drawn.is_empty() {
            return Draw { blocks, train: drawn };
        }
        attempt += 1;
    }
}

impl<L: Learner> Learner for Bagging<L> {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        Blend::fit(self, train, context)
    }

    fn lineup<'a>(&'a self, train: &Train<'a>, context: Context<'a>) -> Result<Option<Lineup<'a>>> {
        let sampler = sampler(self.bootstrap, train);
        let train = train.clone();
        let member = move |index| {
            let drawn = resample(&train, &sampler, context.seed, index).train;
            Member {
                learner: &*self.model,
                train: drawn,
                context: Context { seed: context.seed.child(index).named("fit"), ..context },
                path: Slot::Model.pointer(),
            }
        };
        Ok(Some(Lineup { count: self.members, member: Box::new(member) }))
    }

    fn size(&self, work: Work) -> f64 {
        self.members as f64 * self.model.size(work.afresh(SHARE_DRAWN))
    }

    fn cost(&self, work: Work) -> f64 {
        self.members as f64 * (10.0 * work.rows + self.model.cost(work.afresh(SHARE_DRAWN)))
    }

    fn check(&self, largest: Work) -> Result<()> {
        self.bootstrap
            .check(largest.periods as usize)
            .map_err(|refusal| refusal.at("/bootstrap"))?;
        self.model.check(largest).map_err(|refusal| refusal.at("/model"))
    }
}

impl<L> Ensemble<L> for Bagging<L> {
    parts!(model);

    fn structure() -> Option<Structure> {
        Some(Structure::Copies)
    }

    fn around(start: Start<L>) -> Self {
        Self {
            members: usual_members(),
            bootstrap: Bootstrap::default(),
            model: Box::new(start.model),
        }
    }
}
