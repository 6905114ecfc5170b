//! The first task of an experiment. A quick one is finished in it, which spares the page any further round trip.

use super::results::Scorecard;
use super::study::Study;
use super::{Plan, Session, Tested};
use crate::bulk::Numbers;
use crate::refusal::Result;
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

impl Session {
    pub fn opening(&self, wanted: &[bool]) -> Result<Opening> {
        let plans = self.plans()?;
        let seconds: f64 = plans.iter().zip(wanted).filter(|(_, wanted)| **wanted).map(|(plan, _)| plan.seconds).sum();
        let mut finished = Vec::new();
        for (run, &wanted) in wanted.iter().enumerate() {
            let tested =
                (wanted && seconds < QUICK_SECONDS).then(|| self.backtest(run)?.test_all(false)).transpose()?;
            finished.push(tested.map(|tested| (self.scorecard(&tested.claimed), tested)));
        }
        Ok(Opening { plans, finished, draws: self.quick_draws() })
    }

    /// A study's refusal is left to its own tasks, since it does not stop the runs.
    fn quick_draws(&self) -> Option<Numbers> {
        let Some(Study::Bootstrap(study)) = &self.experiment.study else { return None };
        let resampling = self.resampling(study, study.scheme).ok()?;
        (resampling.seconds(study.resamples) < QUICK_SECONDS).then(|| Numbers(resampling.draws(0..study.resamples)))
    }
}
