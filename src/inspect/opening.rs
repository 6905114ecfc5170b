//! The first task of an experiment. A quick one is finished in it, which spares the page any
//! further round trip.

use crate::bulk::Numbers;
use crate::experiment::Study;
use crate::refusal::Result;
use crate::run::{Plan, Scorecard, Session, Tested};
use crate::study;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Opening {
    pub plans: Vec<Plan>,
    /// For each run, if it was wanted and all the wanted ones were quick.
    pub finished: Vec<Option<(Scorecard, Tested)>>,
    /// Of a quick bootstrap study, under its leading scheme.
    pub draws: Option<Numbers>,
}

const QUICK_SECONDS: f64 = 0.03;

pub fn opening(session: &Session, wanted: &[bool]) -> Result<Opening> {
    let plans = session.plans()?;
    let seconds: f64 =
        plans.iter().zip(wanted).filter(|(_, wanted)| **wanted).map(|(plan, _)| plan.seconds).sum();
    let mut finished = Vec::new();
    for (run, &wanted) in wanted.iter().enumerate() {
        let tested = (wanted && seconds < QUICK_SECONDS)
            .then(|| session.backtest(run)?.test_all(false))
            .transpose()?;
        finished.push(tested.map(|tested| (session.scorecard(&tested.claimed), tested)));
    }
    Ok(Opening { plans, finished, draws: quick_draws(session) })
}

/// A study's refusal is left to its own tasks, since it does not stop the runs.
fn quick_draws(session: &Session) -> Option<Numbers> {
    let Some(Study::Bootstrap(study)) = &session.experiment.study else { return None };
    let resampling = study::resampling(session, study, study.scheme).ok()?;
    (resampling.seconds(study.resamples) < QUICK_SECONDS)
        .then(|| Numbers(resampling.draws(0..study.resamples)))
}
