//! What must be said of a run wherever its figures appear.

use crate::data::nature::Overlap;
use crate::data::{BarPart, History, Placing};
use crate::experiment::{Leak, ModelPath, Run, SplitPath};
use crate::refusal::Fix;
use crate::sample::{Form, Recipe};
use crate::split::{Splitter, suggest};
use crate::words::{counted, key_of, quoted};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Something that must be said wherever a run's figures appear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// As exports print it.
    pub code: String,
    pub label: String,
    pub cause: String,
    /// `false` for training on later periods, which is the scheme's design but still worth
    /// knowing.
    pub leaks: bool,
    pub fix: Option<Fix>,
}

impl Mark {
    fn leak(
        code: &str,
        label: &str,
        cause: impl Into<String>,
        fix: impl Into<Option<Fix>>,
    ) -> Self {
        Self {
            code: code.into(),
            label: label.into(),
            cause: cause.into(),
            leaks: true,
            fix: fix.into(),
        }
    }
}

/// The mark of a target whose labels are known, or shared, for longer than the purge allows for.
pub(crate) fn target_mark(history: &History, recipe: &Recipe) -> Option<Mark> {
    const STUDIED: usize = 3000;
    let column = history.column(&recipe.target.column).ok()?;
    let name = quoted(&column.name);
    let horizon = recipe.reach.horizon;
    if column.origin.placing == Placing::Carried {
        let cause = format!(
            "{name} has dates of its own. Here each value arrives late and is repeated, so it is \
             known before it is forecast. To forecast it, work at its frequency or open its file \
             first."
        );
        let own = key_of(&column.frequency);
        let fix = (column.frequency > recipe.calendar().frequency())
            .then(|| Fix::new(format!("Work at {own}"), "/data/frequency", own));
        return Some(Mark::leak("repeated-target", "target repeated", cause, fix));
    }
    if matches!(column.origin.bar, Some(BarPart::High | BarPart::Low))
        && matches!(recipe.target.form, Form::Change | Form::LogChange)
    {
        let cause = format!(
            "{name} is a bar's extreme, which the price has already left. Its next change can be \
             called, but not traded."
        );
        return Some(Mark {
            leaks: false,
            ..Mark::leak("stale-price", "cannot be traded", cause, None)
        });
    }
    (recipe.target.form == Form::AsIs).then_some(())?;
    let rows = history.frame.fullest_series(&column.values);
    let values: Vec<f64> =
        rows[rows.len().saturating_sub(STUDIED)..].iter().map(|&row| column.values[row]).collect();
    let by_end_dates =
        column.origin.longest_label.map(|longest| Overlap { least: longest, ample: longest });
    let Overlap { least, ample } = by_end_dates.or_else(|| Overlap::of(&values))?;
    let cause = format!(
        "The labels of {name} cover {} or more, and the horizon is {horizon}.",
        counted(least, "period")
    );
    let fix = Fix::new(format!("Use a horizon of {ample}"), "/target/horizon", ample);
    (horizon + recipe.reach.delay < least)
        .then(|| Mark::leak("short-horizon", "horizon too short", cause, fix))
}

/// Lists the marks of `run`, the `index`th of its experiment, which splits so many `periods`.
#[inline(never)]
pub(super) fn of_run(
    run: &Run,
    index: usize,
    recipe: &Recipe,
    periods: usize,
    of_target: Option<Mark>,
) -> Vec<Mark> {
    let overlap = recipe.reach.overlap();
    let mut marks = Vec::new();
    for (position, leak) in run.leaks.iter().enumerate() {
        let fix = Fix::new("Turn it off", format!("/runs/{index}/leaks/{position}"), Value::Null);
        marks.push(Mark::leak(&key_of(leak), &leak.label().to_lowercase(), leak.help(), fix));
    }
    marks.extend(of_target);
    let outer = SplitPath::Outer(index).pointer();
    marks.extend(of_splitter(&run.split, &outer, "", periods, overlap));
    for (pointer, model) in run.model.walk() {
        let Some(splitter) = model.parts().split else { continue };
        let pointer = format!("{}{pointer}/split", ModelPath::of_run(index).pointer());
        marks.extend(of_splitter(
            splitter,
            &pointer,
            "inner ",
            run.split.least_training(periods),
            overlap,
        ));
    }
    if run.split.trains_on_later_periods() {
        let fix = walk_forward_instead(&outer, periods, overlap);
        if !recipe.releases.is_empty() && !run.has(Leak::RevisedData) {
            let cause = "This split has no single date to stand on, so it uses today's figures.";
            marks.push(Mark::leak("revised-data", "revised data", cause, fix.clone()));
        }
        let cause = "Some training rows come after the test rows, and their features can hold the \
                     test period's returns.";
        marks.push(Mark {
            leaks: false,
            ..Mark::leak("trains-on-later-periods", "trains on later periods", cause, fix)
        });
    }
    marks
}

/// Marks a splitter that shuffles, or purges too little. `inner` goes before its words.
fn of_splitter(
    splitter: &Splitter,
    pointer: &str,
    inner: &str,
    periods: usize,
    overlap: usize,
) -> Option<Mark> {
    if matches!(splitter, Splitter::Shuffled(_)) {
        let cause =
            "Shuffling puts a test row's neighbours, earlier and later, into the training set.";
        let fix = walk_forward_instead(pointer, periods, overlap);
        return Some(Mark::leak("shuffled", &format!("{inner}folds shuffled"), cause, fix));
    }
    let purge = splitter.short_purge(overlap)?;
    let cause = format!(
        "Labels overlap for {}, and the {inner}purge is {purge}.",
        counted(overlap, "period")
    );
    let fix = Fix::new(format!("Purge {overlap}"), format!("{pointer}/purge"), Value::Null);
    Some(Mark::leak("short-purge", &format!("{inner}purge too short"), cause, fix))
}

fn walk_forward_instead(pointer: &str, periods: usize, overlap: usize) -> Fix {
    Fix::new(
        "Walk forward instead",
        pointer,
        json!(Splitter::WalkForward(suggest::walk_forward(periods, overlap))),
    )
}
