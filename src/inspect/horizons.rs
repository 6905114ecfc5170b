//! The same run, looking fewer or more steps ahead.

use crate::experiment::Experiment;
use crate::refusal::Result;
use crate::run::{Scorecard, Session};
use crate::sample::{Forecasts, Form};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub forecasts: Forecasts,
    pub card: Scorecard,
}

/// The run's forecasts of the value so many `steps` ahead, each from a model that is fitted for
/// that.
pub fn step(session: &Session, run: usize, steps: usize) -> Result<Step> {
    let mut experiment = Experiment::clone(&session.experiment);
    let own = experiment.runs.swap_remove(run);
    // A purge that suits the run's own horizon would leak at a longer one.
    let split = own.split.clone().purged_enough(session.recipe().reach.delay + steps - 1);
    experiment.runs = vec![crate::experiment::Run { split, ..own }];
    experiment.study = None;
    experiment.target.horizon = Some(steps);
    if experiment.target.form == Form::Sum {
        experiment.target.form = Form::Level;
    }
    let other = session.varied(experiment)?;
    let forecasts = other.backtest(0)?.test_all(false)?.claimed;
    Ok(Step { card: other.scorecard(&forecasts), forecasts })
}
