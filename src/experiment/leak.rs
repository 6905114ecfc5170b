//! The wrong things that a run can do on purpose, and the marks that they earn it.

use super::prepared::Flaws;
use super::{Family, ModelSpec, Run, Session, propose, settings};
use crate::data::nature::Overlap;
use crate::data::{BarPart, History, Placing};
use crate::model::Learner;
use crate::random::Seed;
use crate::refusal::{Fix, Refusal, Result};
use crate::sample::{Form, Recipe, Train};
use crate::split::{Splits, Splitter};
use crate::words::{counted, key_of, quoted};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Leak {
    ScreenOnAll,
    ScaleOnAll,
    CentredMean,
    PurgeOneSide,
    RevisedData,
    SelectOnTest,
    StackInSample,
}

impl Leak {
    pub const ALL: [Self; 7] = [
        Self::ScreenOnAll,
        Self::ScaleOnAll,
        Self::CentredMean,
        Self::PurgeOneSide,
        Self::RevisedData,
        Self::SelectOnTest,
        Self::StackInSample,
    ];

    pub fn label(self) -> &'static str {
        self.words().0
    }

    pub fn help(self) -> &'static str {
        self.words().1
    }

    /// What an experiment must have for this leak to change anything.
    pub fn needs(self) -> &'static str {
        match self {
            Self::ScreenOnAll => "It takes a model with feature screening, and more features than it keeps.",
            Self::ScaleOnAll => "It takes a model that depends on scale, such as ridge or nearest neighbours.",
            Self::CentredMean => "It takes a feature that is a mean, sum or gap over a window.",
            Self::PurgeOneSide => "It takes a k-fold or combinatorial split, and labels that overlap.",
            Self::SelectOnTest => "It takes a model that chooses among candidates, and a test that changes the winner.",
            Self::StackInSample => "It takes a stack.",
            Self::RevisedData => "It takes data with vintages, and a split that walks forward.",
        }
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::ScreenOnAll => ("Screen on all rows", "Features are chosen with the test rows in view."),
            Self::ScaleOnAll => ("Scale on all rows", "Features are standardised with the test rows in view."),
            Self::CentredMean => {
                ("Centred windows", "Rolling means and sums are centred, so half of each window lies in the future.")
            }
            Self::PurgeOneSide => ("Purge one side only", "The training rows just after a test block are kept."),
            Self::SelectOnTest => ("Select on the test", "The period that is tested also helps to choose the model."),
            Self::StackInSample => {
                ("Stack in sample", "A stack weighs its models by how well they fit the rows that they trained on.")
            }
            Self::RevisedData => ("Revised data", "Today's figures stand in for those that were known at the time."),
        }
    }
}

impl Run {
    pub fn has(&self, leak: Leak) -> bool {
        self.leaks.contains(&leak)
    }

    /// Whether today's vintage stands in for the ones that were known at the time.
    pub fn uses_latest_figures(&self) -> bool {
        self.has(Leak::RevisedData) || self.split.trains_on_later_periods()
    }

    /// The same run without `leak`.
    #[must_use]
    pub fn twin(&self, leak: Leak) -> Self {
        Self { leaks: self.leaks.iter().copied().filter(|&other| other != leak).collect(), ..self.clone() }
    }

    /// The run's splits over the usable `span`.
    pub(super) fn splits(&self, span: std::ops::Range<usize>, overlap: usize, seed: Seed) -> Result<Splits> {
        let splits = Splits::new(&self.split, span.into(), overlap, seed).map_err(|refusal| refusal.at("/split"))?;
        Ok(if self.has(Leak::PurgeOneSide) { splits.purged_on_one_side() } else { splits })
    }

    pub(super) fn flaws(&self) -> Flaws {
        Flaws { centred_windows: self.has(Leak::CentredMean), scaled_on_all: self.has(Leak::ScaleOnAll) }
    }

    /// The model to fit, with the leaks that lie inside it.
    pub(super) fn learner(&self, everything: &Train) -> Result<ModelSpec> {
        let mut model = self.model.clone();
        self.spoil(&mut model, self.has(Leak::ScreenOnAll).then_some(everything))?;
        Ok(model)
    }

    /// Screens that are given `everything` choose on it, before any split is made.
    fn spoil(&self, model: &mut ModelSpec, everything: Option<&Train>) -> Result<()> {
        let mut passed = everything.map(|everything| model.view(everything)).transpose()?;
        match (&mut model.family, &mut passed) {
            (Family::Screen(screen), Some(passed)) => {
                *passed = passed.keeping(&screen.passing(passed));
                model.features = Some(passed.columns().iter().map(|&column| passed.name(column).into()).collect());
            }
            (Family::Stack(stack), _) => stack.in_sample = self.has(Leak::StackInSample),
            _ => {}
        }
        model.members_mut().iter_mut().try_for_each(|member| self.spoil(member, passed.as_ref()))
    }
}

/// Something that must be said wherever a run's figures appear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// As exports print it.
    pub code: String,
    pub label: String,
    pub cause: String,
    /// `false` for training on later periods, which is the scheme's design but still worth knowing.
    pub leaks: bool,
    pub fix: Option<Fix>,
}

impl Mark {
    fn leak(code: &str, label: &str, cause: impl Into<String>, fix: impl Into<Option<Fix>>) -> Self {
        Self { code: code.into(), label: label.into(), cause: cause.into(), leaks: true, fix: fix.into() }
    }
}

/// The mark of a target whose labels are known, or shared, for longer than the purge allows for.
pub(super) fn target_mark(history: &History, recipe: &Recipe) -> Option<Mark> {
    const STUDIED: usize = 3000;
    let column = history.column(&recipe.target.column).ok()?;
    let (name, horizon) = (quoted(&column.name), recipe.reach.horizon);
    if column.origin.placing == Placing::Carried {
        let cause = format!(
            "{name} has dates of its own. Here each value arrives late and is repeated, so it is known before it is forecast. \
             To forecast it, work at its frequency or open its file first."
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
            "{name} is a bar's extreme, which the price has already left. Its next change can be called, but not traded."
        );
        return Some(Mark { leaks: false, ..Mark::leak("stale-price", "cannot be traded", cause, None) });
    }
    (recipe.target.form == Form::AsIs).then_some(())?;
    let rows = history.frame.fullest_series(&column.values);
    let values: Vec<f64> = rows[rows.len().saturating_sub(STUDIED)..].iter().map(|&row| column.values[row]).collect();
    let by_end_dates = column.origin.longest_label.map(|longest| Overlap { least: longest, ample: longest });
    let Overlap { least, ample } = by_end_dates.or_else(|| Overlap::of(&values))?;
    let cause =
        format!("The labels of {name} cover {} or more, and the horizon is {horizon}.", counted(least, "period"));
    let fix = Fix::new(format!("Use a horizon of {ample}"), "/target/horizon", ample);
    (horizon + recipe.reach.delay < least).then(|| Mark::leak("short-horizon", "horizon too short", cause, fix))
}

impl Session {
    #[inline(never)]
    pub fn marks(&self, index: usize) -> Result<Vec<Mark>> {
        let (run, value) = (&self.experiment.runs[index], self.experiment.to_value());
        let (periods, overlap) = (self.prepared.span.len(), self.recipe().reach.overlap());
        let named = |(position, leak): (usize, &Leak)| {
            let fix = Fix::new("Turn it off", format!("/runs/{index}/leaks/{position}"), Value::Null);
            Mark::leak(&key_of(leak), &leak.label().to_lowercase(), leak.help(), fix)
        };
        let mut marks: Vec<Mark> = run.leaks.iter().enumerate().map(named).collect();
        marks.extend(self.prepared.target_mark.clone());
        let walk_forward = |path: &str, periods| {
            Fix::new("Walk forward instead", path, propose::splitter("walk-forward", periods, overlap))
        };
        for (depth, node) in settings::run_nodes(&value, index)?.iter().filter(|node| node.is_split()).enumerate() {
            let splitter: Splitter = serde_json::from_value(value.pointer(&node.path).cloned().unwrap_or_default())
                .map_err(|error| Refusal::new(error.to_string()))?;
            let (inner, room) = if depth == 0 { ("", periods) } else { ("inner ", run.split.least_training(periods)) };
            if matches!(splitter, Splitter::Shuffled(_)) {
                let cause = "Shuffling puts a test row's neighbours, earlier and later, into the training set.";
                marks.push(Mark::leak(
                    "shuffled",
                    &format!("{inner}folds shuffled"),
                    cause,
                    walk_forward(&node.path, room),
                ));
            } else if let Some(purge) = splitter.purge().filter(|&purge| purge < overlap) {
                let cause =
                    format!("Labels overlap for {}, and the {inner}purge is {purge}.", counted(overlap, "period"));
                let fix = Fix::new(format!("Purge {overlap}"), format!("{}/purge", node.path), Value::Null);
                marks.push(Mark::leak("short-purge", &format!("{inner}purge too short"), cause, fix));
            }
        }
        if run.split.trains_on_later_periods() {
            let fix = walk_forward(&format!("/runs/{index}/split"), periods);
            if !self.recipe().releases.is_empty() && !run.has(Leak::RevisedData) {
                marks.push(Mark::leak(
                    "revised-data",
                    "revised data",
                    "This split has no single date to stand on, so it uses today's figures.",
                    fix.clone(),
                ));
            }
            let cause =
                "Some training rows come after the test rows, and their features can hold the test period's returns.";
            marks.push(Mark {
                leaks: false,
                ..Mark::leak("trains-on-later-periods", "trains on later periods", cause, fix)
            });
        }
        Ok(marks)
    }
}
