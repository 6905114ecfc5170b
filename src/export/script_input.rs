//! What an exported script needs of a run: its settings, rows and splits.

use super::sheet::{Field, Sheet};
use crate::refusal::{Refusal, Result};
use crate::run::Session;
use crate::split::Role;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Kit {
    /// JSON, for the template.
    pub context: String,
    #[serde(with = "crate::bulk")]
    pub rows: Vec<u8>,
    #[serde(with = "crate::bulk")]
    pub splits: Vec<u8>,
}

pub fn script_input(session: &Session, run: usize) -> Result<Kit> {
    let (backtest, recipe) = (session.backtest(run)?, session.recipe());
    if !recipe.releases.is_empty() {
        return Err(Refusal::new(
            "With vintages every date has rows of its own, so a script on one table would use revised figures. Download the snapshots instead.",
        ));
    }
    if !backtest.run.leaks.is_empty() {
        return Err(Refusal::new("A script has no counterpart of a deliberate leak. Switch it off first."));
    }
    let (plan, entities) = (backtest.plan()?, &session.history().frame.entities);
    // A script does not repeat the refusals of a fit, such as an inner split that is too large.
    backtest.fits(0..plan.splits).take(1).try_for_each(|fit| fit.map(drop))?;
    let columns = (1..=recipe.features.len()).map(|index| format!(",x{index}")).join("");
    let mut rows = Sheet::new(&format!("period,date,entity,label,unchanged{columns}"));
    session.latest().each_row(|period, entity, numbers| {
        let start: [&dyn Field; 3] = [&period, &recipe.calendar().iso(period), &entities[entity]];
        rows.row(&start.into_iter().chain(numbers.iter().map(|number| number as _)).collect_vec());
    });
    let mut splits = Sheet::new("split,role,first,last");
    for (index, split) in backtest.splits.iter().enumerate().filter(|&(index, _)| !plan.skips(index)) {
        for (role, stretch) in
            split.stretches().into_iter().filter(|(role, _)| matches!(role, Role::Train | Role::Test))
        {
            splits.row(&[&(index + 1), &role.name(), &stretch.start, &(stretch.end - 1)]);
        }
    }
    let context = serde_json::json!({
        "run": backtest.run,
        "features": recipe.features.iter().map(|feature| feature.name()).collect_vec(),
        "horizon": session.scoring().horizon,
        "overlap": recipe.reach.overlap(),
        "position": session.experiment.trade.position,
        "is_panel": entities.len() > 1,
        "marks": plan.marks.iter().map(|mark| mark.cause.replace(char::is_control, " ")).collect_vec(),
    });
    Ok(Kit { context: context.to_string(), rows: rows.finish(), splits: splits.finish() })
}
