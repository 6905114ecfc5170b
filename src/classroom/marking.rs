//! The sealed test and the truth behind a handed-in file. Only the count of tries is taken on
//! trust.

use super::homework::{self, HandIn, SEALED};
use crate::data::simulate::World;
use crate::experiment::Checked;
use crate::export::{Row, Sheet, row};
use crate::judge::{self, Finding};
use crate::refusal::{Refusal, Result};
use crate::run::Session;
use crate::sample::Forecasts;
use crate::score::deflated::Search;
use crate::score::{Forecaster, Metric, Trade};
use crate::split::{Holdout, Splitter};
use crate::words::key_of;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Sharpe ratios are per year, and before costs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    /// Of the backtest, which takes no account of the other tries.
    pub finding: Finding,
    pub claimed_sharpe: Option<f64>,
    pub deflated_sharpe: Option<f64>,
    pub sealed_sharpe: Option<f64>,
    pub sealed_hit_ratio: Option<f64>,
    /// Of the model of the sealed test, on fresh data.
    pub true_sharpe: Option<f64>,
    /// The feature that predicts, if one does.
    pub signal: Option<String>,
    /// The backtest's leaks, and a seed that is not the student's.
    pub flags: Vec<String>,
}

/// The chance that `forecasts` have any skill, if they are the best of so many tries. Like every
/// Sharpe ratio in homework, it is before costs.
pub fn deflated(session: &Session, forecasts: &Forecasts, tried: usize) -> Option<f64> {
    let free = Trade { cost: 0.0, ..session.experiment.trade };
    let account = free.account(forecasts, 0..forecasts.len(), Forecaster::Model, session.scoring());
    Search::by_luck(&account, tried, session.scoring().horizon)?.deflated()
}

impl HandIn {
    pub fn mark(&self) -> Result<Marks> {
        let (Some(World::Mystery(world)), [_]) =
            (&self.experiment.data.generate, &self.experiment.runs[..])
        else {
            return Err(Refusal::new(
                "Homework holds one run on a mystery series, and this file does not.",
            ));
        };
        let session = Session::open(Checked::new(self.experiment.clone())?, None, None)?;
        let backtest = session.backtest(0)?;
        let marks = backtest.plan()?.marks;
        let claimed = backtest.test_all(false)?.claimed;
        // No label of the sealed test holds a return that the student has seen.
        let unseen = SEALED.saturating_sub(session.recipe().reach.overlap());
        let sealed = session.varied(self.experiment.changed(|new| {
            let mut longer = world.clone();
            longer.periods += SEALED;
            new.data.generate = Some(World::Mystery(longer));
            new.runs[0].split = Splitter::Holdout(Holdout { test: unseen, purge: None });
            new.runs[0].leaks.clear();
        })?)?;
        let tested = sealed.backtest(0)?.test_all(true)?;
        let [claim, outcome, truth] =
            [&claimed, &tested.claimed, &tested.fresh].map(|all| sealed.scorecard(all).model);
        let foreign = self.experiment.seed != homework::seed(&self.homework, &self.student);
        let leaks = marks.into_iter().filter(|mark| mark.leaks).map(|mark| mark.label);
        Ok(Marks {
            finding: judge::verdict(&backtest, &claimed, None)?.finding,
            claimed_sharpe: claim.get(Metric::Sharpe),
            deflated_sharpe: deflated(&session, &claimed, self.tried),
            sealed_sharpe: outcome.get(Metric::Sharpe),
            sealed_hit_ratio: outcome.get(Metric::HitRatio),
            true_sharpe: truth.get(Metric::Sharpe),
            signal: world.secret(session.seed()),
            flags: leaks
                .chain(foreign.then(|| "not this student's series".into()))
                .unique()
                .collect(),
        })
    }
}

/// A file by its name, and what came of it. One that cannot be marked costs only its own row.
pub type Marked = (String, Result<(HandIn, Marks)>);

row! {
    #[derive(Default)]
    struct MarkRow {
        file: String,
        homework: String,
        student: String,
        tried: Option<usize>,
        sees_signal: Option<bool>,
        has_signal: Option<bool>,
        right: Option<bool>,
        signal: Option<String>,
        claimed_sharpe: Option<f64>,
        deflated_sharpe: Option<f64>,
        sealed_sharpe: Option<f64>,
        sealed_hit_ratio: Option<f64>,
        true_sharpe: Option<f64>,
        flags: String,
        finding: String,
    }
}

pub fn csv(files: &[Marked]) -> Vec<u8> {
    let mut sheet = Sheet::new(MarkRow::COLUMNS);
    for (file, outcome) in files.iter().cloned() {
        sheet.push(&match outcome {
            Ok((handed_in, marks)) => MarkRow {
                file,
                homework: handed_in.homework,
                student: handed_in.student,
                tried: Some(handed_in.tried),
                sees_signal: Some(handed_in.sees_signal),
                has_signal: Some(marks.signal.is_some()),
                right: Some(handed_in.sees_signal == marks.signal.is_some()),
                signal: marks.signal,
                claimed_sharpe: marks.claimed_sharpe,
                deflated_sharpe: marks.deflated_sharpe,
                sealed_sharpe: marks.sealed_sharpe,
                sealed_hit_ratio: marks.sealed_hit_ratio,
                true_sharpe: marks.true_sharpe,
                flags: marks.flags.join("; "),
                finding: key_of(&marks.finding),
            },
            Err(refusal) => MarkRow { file, flags: refusal.message, ..MarkRow::default() },
        });
    }
    sheet.finish()
}
