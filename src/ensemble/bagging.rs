//! The average of one learner fitted on bootstrap resamples of the training window.

use super::blend::Blend;
use crate::model::{Learner, Model, Work};
use crate::random::Seed;
use crate::refusal::Result;
use crate::resample::{Block, Bootstrap, Sampler, counts};
use crate::sample::Train;
use crate::setting::{Kind, Setting};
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

fn usual_members() -> usize {
    25
}

impl<L> Bagging<L> {
    pub const KIND: Kind = Kind {
        name: "bagging",
        label: "Bagging",
        help: "Fits the model on many resamples of the training window and averages them.",
        settings: &[Setting::whole("members", "Members", 1, 2000)
            .usually_up_to(200.0)
            .help("How many fitted copies are averaged.")],
    };
}

pub fn sampler(bootstrap: Bootstrap, train: &Train) -> Sampler {
    bootstrap.sampler(train.periods().len(), || train.label_series().into_iter().filter_map(defined).collect())
}

/// What a member drew, as positions among the training periods. A draw that met only empty periods is repeated.
pub fn resample<'a>(train: &Train<'a>, sampler: Sampler, seed: Seed, member: usize) -> (Vec<Block>, Train<'a>) {
    let attempt = |attempt| {
        let blocks: Vec<Block> = sampler.draw(seed.child(member).child(attempt).stream()).collect();
        let drawn = train.reweighted(&counts(blocks.iter().copied(), train.periods().len()));
        (!drawn.is_empty()).then_some((blocks, drawn))
    };
    (0..).find_map(attempt).expect("a Train has a row, which some draw meets")
}

impl<L: Learner> Learner for Bagging<L> {
    fn fit(&self, train: &Train, seed: Seed) -> Result<Box<dyn Model>> {
        let sampler = sampler(self.bootstrap, train);
        let fit = |member| self.model.fit(&resample(train, sampler, seed, member).1, seed.child(member).named("fit"));
        let members = (0..self.members).map(fit).collect::<Result<_>>().map_err(|refusal| refusal.at("/model"))?;
        Ok(Box::new(Blend(members)))
    }

    fn cost(&self, work: Work) -> f64 {
        const SHARE_DRAWN: f64 = 0.64;
        let rows = work.rows * SHARE_DRAWN;
        self.members as f64 * (10.0 * work.rows + self.model.cost(Work { rows, new_rows: rows, ..work }))
    }

    fn check(&self, largest: Work) -> Result<()> {
        self.bootstrap.check(largest.periods as usize).map_err(|refusal| refusal.at("/bootstrap"))?;
        self.model.check(largest).map_err(|refusal| refusal.at("/model"))
    }
}
