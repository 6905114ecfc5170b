//! The sealed test and the truth behind a handed-in file. Only the count of tries is taken on
//! trust.

use super::homework::{self, HandIn, SEALED};
use super::own_data;
use crate::data::simulate::World;
use crate::experiment::Experiment;
use crate::judge::{self, Finding};
use crate::refusal::{Refusal, Result};
use crate::run::Session;
use crate::sample::Forecasts;
use crate::score::deflated::Search;
use crate::score::{Forecaster, Metric, Trade};
use crate::split::{Holdout, Splitter};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// Sharpe ratios are per year, and before costs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    /// Of the backtest, which takes no account of the other tries.
    pub finding: Finding,
    /// What the class is compared by, with the backtest's score and the sealed test's.
    pub metric: Metric,
    pub claimed: Option<f64>,
    pub sealed: Option<f64>,
    pub claimed_sharpe: Option<f64>,
    pub deflated_sharpe: Option<f64>,
    pub sealed_sharpe: Option<f64>,
    pub sealed_hit_ratio: Option<f64>,
    /// Of the model of the sealed test, on fresh data.
    pub true_sharpe: Option<f64>,
    /// The feature that predicts, if one does.
    pub signal: Option<String>,
    /// The backtest's leaks, and what is not as the homework was set.
    pub flags: Vec<String>,
}

/// The chance that `forecasts` have any skill, if they are the best of so many tries. Like every
/// Sharpe ratio in homework, it is before costs.
pub fn deflated(session: &Session, forecasts: &Forecasts, tried: usize) -> Option<f64> {
    let free = Trade { cost: 0.0, ..session.experiment.trade };
    let account = free.account(forecasts, 0..forecasts.len(), Forecaster::Model, session.scoring());
    Search::by_luck(&account, tried, session.scoring().horizon)?.deflated()
}

pub const DIFFERS: &str = "differs from the assignment";

/// What the student saw, and the same with the sealed periods after it.
struct Sitting {
    seen: Session,
    whole: Experiment,
    sealed: usize,
}

impl HandIn {
    /// `whole` is the session of [`Self::to_mark`].
    fn sitting(&self, whole: &Session) -> Result<Sitting> {
        let mut longer = Experiment::clone(&whole.experiment);
        if let Some(withheld) = self.withheld() {
            let sealed = own_data::sealed_periods(whole, &withheld.after)?;
            let history = Rc::new(own_data::until(whole, &withheld.after));
            return Ok(Sitting {
                seen: Session::open(whole.experiment.clone(), Some(history), None)?,
                whole: longer,
                sealed,
            });
        }
        let seen = whole.varied(longer.clone())?;
        let Some(World::Mystery(world)) = &mut longer.data.generate else {
            return Err(Refusal::new(
                "This homework is neither on a mystery series nor on withheld data.",
            ));
        };
        world.periods += SEALED;
        // No label of the sealed test holds a return that the student has seen.
        Ok(Sitting {
            sealed: SEALED.saturating_sub(seen.recipe().reach.overlap()),
            seen,
            whole: longer,
        })
    }

    /// Marks it on `session`, which is that of [`Self::to_mark`].
    pub fn mark(&self, session: &Session) -> Result<Marks> {
        if self.experiment.runs.len() != 1 {
            return Err(Refusal::new("Homework holds one run, and this file does not."));
        }
        let Sitting { seen, mut whole, sealed } = self.sitting(session)?;
        let backtest = seen.backtest(0)?;
        let marks = backtest.plan()?.marks;
        let claimed = backtest.test_all(false)?.claimed;
        whole.runs[0].split = Splitter::Holdout(Holdout { test: sealed, purge: None });
        whole.runs[0].leaks.clear();
        let whole = session.varied(whole)?;
        let tested = whole.backtest(0)?.test_all(true)?;
        let claim = seen.scorecard(&claimed).model;
        let [outcome, truth] =
            [&tested.claimed, &tested.fresh].map(|all| whole.scorecard(all).model);
        let metric = self.withheld().map_or(Metric::Sharpe, |withheld| withheld.metric);
        let mut flags = marks
            .into_iter()
            .filter(|mark| mark.leaks)
            .map(|mark| mark.label)
            .unique()
            .collect_vec();
        let mut signal = None;
        if let Some(World::Mystery(world)) = &seen.experiment.data.generate {
            signal = world.secret(seen.seed());
            if self.experiment.seed != homework::seed(&self.brief(), &self.student) {
                flags.push("not this student's series".into());
            }
        }
        if self.brief().is_broken_by(&self.experiment) {
            flags.push(DIFFERS.into());
        }
        Ok(Marks {
            finding: judge::verdict(&backtest, &claimed, self.withheld().map(|_| metric))?.finding,
            metric,
            claimed: claim.get(metric),
            sealed: outcome.get(metric),
            claimed_sharpe: claim.get(Metric::Sharpe),
            deflated_sharpe: deflated(&seen, &claimed, self.tried),
            sealed_sharpe: outcome.get(Metric::Sharpe),
            sealed_hit_ratio: outcome.get(Metric::HitRatio),
            true_sharpe: truth.get(Metric::Sharpe),
            signal,
            flags,
        })
    }
}
