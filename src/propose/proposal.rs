//! An experiment that fits whatever data was just opened.
//!
//! [`draft`] chooses from a summary of the columns. [`Session::proposal`] then looks at the draft's
//! own rows.

use super::delays::{self, assumed, with_data};
use super::features;
use super::target::{self, target};
use crate::data::source::Data;
use crate::data::summary::{Profile, Summary};
use crate::experiment::{Experiment, Family, ModelSpec, Run};
use crate::judge;
use crate::model::Ols;
use crate::refusal::Result;
use crate::run::Session;
use crate::sample::{Form, Target};
use crate::split::{Splitter, WalkForward, suggest};
use crate::time::Frequency;
use crate::words::{counted, listed, quoted};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposal {
    #[serde(with = "crate::json")]
    pub experiment: Experiment,
    /// What was left out and why, and what looks wrong.
    pub notes: Vec<String>,
}

/// The target, features and delays for `data`. Its windows are only roughly sized.
pub fn draft(data: Data, summary: &Summary, seed: u32) -> Proposal {
    let column = target::likeliest(summary);
    let mut data = assumed(data, summary, column, None);
    let several_series = summary.entities > 1 || summary.columns.len() > 1;
    if summary.frequency == Frequency::Daily
        && several_series
        && summary.columns.iter().any(|column| column.gaps > 0)
    {
        data.carry_forward = 5;
    }
    let target = target(column);
    let features = features::proposed(summary, column, &target, &data);
    let split = Splitter::WalkForward(suggest::walk_forward(column.span.len(), 0));
    let model = ModelSpec::from(Family::Ols(Ols::default()));
    let experiment = Experiment {
        version: Experiment::VERSION,
        seed,
        data,
        target,
        features,
        runs: vec![Run { name: "A".into(), split, model, leaks: Vec::new() }],
        trade: Default::default(),
        metric: None,
        coverage: None,
        study: None,
    };
    Proposal { notes: notes(&experiment, summary, column), experiment }
}

fn notes(experiment: &Experiment, summary: &Summary, target: &Profile) -> Vec<String> {
    let mut notes = Vec::new();
    let (outcomes, others): (Vec<_>, Vec<_>) = summary
        .columns
        .iter()
        .filter(|column| !experiment.uses(&column.name))
        .partition(|column| column.is_outcome());
    if !outcomes.is_empty() {
        let names = listed(outcomes.iter().map(|column| quoted(&column.name)));
        notes.push(format!("Left out {names}, for holding values that come later."));
    }
    let spare = others
        .iter()
        .filter(|column| features::can_inform(column) && column.origin.bar.is_none())
        .count();
    if spare > 1 {
        notes.push(format!(
            "{} are not used, and can be added as features.",
            counted(spare, "more column")
        ));
    }
    if !target.spikes.is_empty() && experiment.target.season.is_none() {
        notes.push(format!(
            "The target leaps and comes straight back on {}. Check those values.",
            listed(&target.spikes)
        ));
    }
    notes
}

/// This session's draft without the features that are too good to be true, and with windows that
/// fit its rows.
pub fn vetted(session: &Session) -> Result<Proposal> {
    let mut experiment = Experiment::clone(&session.experiment);
    let mut notes = Vec::new();
    for suspect in judge::suspects(session, |_| true)? {
        experiment.features.retain(|feature| feature.column != suspect.column);
        notes.push(format!(
            "Left out {} as too good to be true: it {}.",
            quoted(&suspect.column),
            suspect.reason
        ));
    }
    experiment.runs[0].split =
        Splitter::WalkForward(fitting_walk(&session.varied(experiment.clone())?));
    Ok(Proposal { experiment, notes })
}

/// `experiment` forecasting `column` instead. The old target's own history gives way to the new
/// one's, and delays that were only assumed are assumed again.
pub fn retargeted(
    experiment: &Experiment,
    summary: &Summary,
    column: &Profile,
) -> Result<Experiment> {
    with_target(experiment, summary, column, target(column))
}

/// The same with a `fresh` target that is given.
pub fn with_target(
    experiment: &Experiment,
    summary: &Summary,
    column: &Profile,
    fresh: Target,
) -> Result<Experiment> {
    let data = delays::reassumed(experiment, summary, column);
    let changed = with_data(experiment, data, summary)?;
    let keeps_horizon = fresh.form != Form::AsIs
        && fresh.horizon == Some(1)
        && experiment.target.form != Form::AsIs;
    let target = Target {
        horizon: if keeps_horizon { experiment.target.horizon } else { fresh.horizon },
        ..fresh
    };
    let own = features::proposed(summary, column, &target, &changed.data)
        .into_iter()
        .filter(|own| own.column == column.name);
    let others = changed
        .features
        .iter()
        .filter(|other| other.column != experiment.target.column && other.column != column.name)
        .filter(|other| target.season() > 1 || !other.transform.is_seasonal());
    let features = own.chain(others.cloned()).collect_vec();
    changed.changed(|new| {
        new.target = target;
        new.features = features;
    })
}

/// With vintages, it stands on every date from the first release on.
pub(super) fn fitting_walk(session: &Session) -> WalkForward {
    let recipe = session.recipe();
    let span = &session.prepared.span;
    let walk = suggest::walk_forward(span.len(), recipe.reach.overlap());
    let target = session.history().column(&recipe.target.column).ok();
    // A quantity's series is mostly short, so all of its past is used.
    let walk = WalkForward { anchored: recipe.target.is_quantity(), ..walk };
    let Some(vintages) = target.and_then(|column| column.vintages()) else { return walk };
    let before_first = recipe.calendar().period_of(vintages.releases[0]).saturating_sub(span.start);
    WalkForward {
        train: walk.train.max(before_first.min(span.len() * 4 / 5)),
        test: 1,
        anchored: true,
        ..walk
    }
}
