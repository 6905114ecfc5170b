//! Repeats an experiment in other worlds, or with other values of a setting.

use crate::ensemble::select::Choice;
use crate::experiment::{Experiment, Study, run_of, settings};
use crate::refusal::Result;
use crate::run::{Mark, Session};
use crate::score::{PerMetric, Scores};
use crate::stats::Interval;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// One run's result in one variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub run: usize,
    pub claimed: Scores,
    /// Empty for real data.
    pub truth: Scores,
    pub luck: PerMetric<Interval>,
    /// For a `select`, the winners' average validation score.
    pub validated: Option<f64>,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub seed: u32,
    /// The swept setting's path and value.
    pub change: Option<(String, f64)>,
}

/// The variants that the experiment's study asks for. Only many worlds and sweeps have any.
pub fn variants(experiment: &Experiment) -> Vec<Variant> {
    let mut variants = Vec::new();
    match &experiment.study {
        Some(Study::Worlds(worlds)) => {
            for index in 0..worlds.count {
                variants
                    .push(Variant { seed: worlds.first_seed.wrapping_add(index), change: None });
            }
        }
        Some(Study::Sweep(sweep)) => {
            for (world, &value) in (0..sweep.worlds).cartesian_product(&sweep.values) {
                let change = Some((sweep.setting.clone(), value));
                variants.push(Variant { seed: experiment.seed.wrapping_add(world), change });
            }
        }
        _ => {}
    }
    variants
}

impl Variant {
    pub fn applied_to(&self, experiment: &Experiment) -> Result<Experiment> {
        let reseeded = Experiment { seed: self.seed, ..experiment.clone() };
        let Some((path, value)) = &self.change else { return Ok(reseeded) };
        reseeded
            .edited([(path, settings::find(&experiment.to_value(), path)?.setting.json(*value))])
    }

    /// A change to one run leaves the others out.
    fn concerns(&self, run: usize) -> bool {
        self.change.as_ref().and_then(|(path, _)| run_of(path)).is_none_or(|own| own == run)
    }
}

pub fn trial(session: &Session, variant: &Variant) -> Result<Vec<Claim>> {
    // Other worlds would only crowd out what is worth keeping.
    let mut session = session.varied(variant.applied_to(&session.experiment)?)?;
    session.memo = Default::default();
    let claim = |run| {
        let backtest = session.backtest(run)?;
        let marks = backtest.plan()?.marks;
        let tested = backtest.test_all(true)?;
        let [claimed, truth] =
            [&tested.claimed, &tested.fresh].map(|forecasts| backtest.date_sums(forecasts));
        Ok(Claim {
            run,
            claimed: claimed.scores(),
            truth: truth.scores(),
            luck: claimed.luck(),
            validated: Choice::validated(&tested.choices),
            marks,
        })
    };
    (0..session.experiment.runs.len()).filter(|&run| variant.concerns(run)).map(claim).collect()
}
