//! What an exported script needs of a run: its settings, rows and splits.

use super::sheet::{Field, Row, Sheet, row};
use crate::refusal::{Refusal, Result};
use crate::run::Session;
use crate::score::Metric;
use crate::split::Role;
use crate::words::sets_direction;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct ScriptInput {
    /// JSON, for the template.
    pub context: String,
    #[serde(with = "crate::bulk")]
    pub rows: Vec<u8>,
    #[serde(with = "crate::bulk")]
    pub splits: Vec<u8>,
}

row! {
    struct StretchRow {
        split: usize,
        role: &'static str,
        first: usize,
        last: usize,
    }
}

/// The columns that follow the features where the target's own past is needed.
const OWN_PAST: [&str; 4] = ["last", "no_change", "seasonal", "change"];

pub fn script_input(session: &Session, run: usize) -> Result<ScriptInput> {
    let backtest = session.backtest(run)?;
    let recipe = session.recipe();
    if !recipe.releases.is_empty() {
        return Err(Refusal::new(
            "With vintages every date has rows of its own, so a script on one table would use \
             revised figures. Download the snapshots instead.",
        ));
    }
    if !backtest.run.leaks.is_empty() {
        return Err(Refusal::new(
            "A script has no counterpart of a deliberate leak. Switch it off first.",
        ));
    }
    let plan = backtest.plan()?;
    let entities = &session.history().frame.entities;
    // A script does not repeat the refusals of a fit, such as an inner split that is too large.
    backtest.fits(0..plan.splits).take(1).try_for_each(|fit| fit.map(drop))?;
    let has_past = recipe.target.is_quantity() || backtest.run.model.reads_the_past();
    let features = (1..=recipe.features.len()).map(|index| format!("x{index}")).collect_vec();
    let columns = ["period", "date", "entity", "label", "unchanged"]
        .into_iter()
        .chain(features.iter().map(String::as_str))
        .chain(OWN_PAST.into_iter().filter(|_| has_past));
    let mut rows = Sheet::new(&columns.collect_vec());
    session.latest().each_row(|period, entity, numbers, past| {
        let of_past = past.filter(|_| has_past).map(|past| {
            [past.last(), past.no_change(), past.seasonal_naive(), past.change_over_season()]
        });
        let numbers = numbers.iter().chain(of_past.iter().flatten());
        let start: [&dyn Field; 3] = [&period, &recipe.calendar().iso(period), &entities[entity]];
        rows.push_fields(start.into_iter().chain(numbers.map(|number| number as _)));
    });
    let mut splits = Sheet::new(StretchRow::COLUMNS);
    for (index, split) in
        backtest.splits.iter().enumerate().filter(|&(index, _)| !plan.skips(index))
    {
        for (role, stretch) in split.stretches() {
            if matches!(role, Role::Train | Role::Test) {
                splits.push(&StretchRow {
                    split: index + 1,
                    role: role.name(),
                    first: stretch.start,
                    last: stretch.end - 1,
                });
            }
        }
    }
    let errors = Metric::ALL.into_iter().filter(|metric| metric.lower_is_better()).collect_vec();
    let breaks_comment = |letter: char| letter.is_control() || sets_direction(letter);
    let context = serde_json::json!({
        "run": backtest.run,
        "features": recipe.features.iter().map(|feature| feature.name()).collect_vec(),
        "horizon": session.scoring().horizon,
        "overlap": recipe.reach.overlap(),
        "position": session.experiment.trade.position,
        "lower_is_better": errors,
        "outlook": recipe.outlook(),
        "converts": recipe.outlook().converts(),
        "coverage": session.experiment.coverage(),
        "is_panel": entities.len() > 1,
        "marks": plan.marks.iter().map(|mark| mark.cause.replace(breaks_comment, " ")).collect_vec(),
    });
    Ok(ScriptInput { context: context.to_string(), rows: rows.finish(), splits: splits.finish() })
}
