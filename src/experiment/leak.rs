//! The wrong things that a run can do on purpose, and the marks that they earn it.

use super::prepared::Flaws;
use super::{Family, ModelSpec, Run, Session, propose, settings};
use crate::random::Seed;
use crate::refusal::{Fix, Refusal, Result};
use crate::sample::Train;
use crate::split::{Splits, Splitter};
use crate::words::{counted, key_of};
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
}

impl Leak {
    pub const ALL: [Self; 5] =
        [Self::ScreenOnAll, Self::ScaleOnAll, Self::CentredMean, Self::PurgeOneSide, Self::RevisedData];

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
            Self::RevisedData => ("Revised data", "Today's figures stand in for those that were known at the time."),
        }
    }
}

impl Run {
    pub fn has(&self, leak: Leak) -> bool {
        self.leaks.contains(&leak)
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

    /// The model to fit. Under `screen-on-all`, its screens have already chosen, on every row.
    pub(super) fn learner(&self, everything: &Train) -> Result<ModelSpec> {
        if self.has(Leak::ScreenOnAll) { screened_on(everything, &self.model) } else { Ok(self.model.clone()) }
    }
}

fn screened_on(everything: &Train, model: &ModelSpec) -> Result<ModelSpec> {
    let (mut model, everything) = (model.clone(), model.narrowed(everything)?);
    let mut passed = everything.clone();
    if let Family::Screen(screen) = &model.family {
        passed = everything.keeping(&screen.passing(&everything));
        model.features = Some(passed.columns().iter().map(|&column| passed.name(column).into()).collect());
    }
    for member in model.members_mut() {
        *member = screened_on(&passed, member)?;
    }
    Ok(model)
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
    pub fix: Fix,
}

impl Mark {
    fn leak(code: &str, label: &str, cause: impl Into<String>, fix: Fix) -> Self {
        Self { code: code.into(), label: label.into(), cause: cause.into(), leaks: true, fix }
    }
}

impl Session {
    pub fn marks(&self, index: usize) -> Result<Vec<Mark>> {
        let (run, value) = (&self.experiment.runs[index], self.experiment.to_value());
        let (periods, overlap) = (self.prepared.span.len(), self.recipe().reach.overlap());
        let named = |(position, leak): (usize, &Leak)| {
            let fix = Fix::new("Turn it off", format!("/runs/{index}/leaks/{position}"), Value::Null);
            Mark::leak(&key_of(leak), &leak.label().to_lowercase(), leak.help(), fix)
        };
        let mut marks: Vec<Mark> = run.leaks.iter().enumerate().map(named).collect();
        let walk_forward = |path: &str, periods| {
            Fix::new("Walk forward instead", path, propose::splitter("walk-forward", periods, overlap))
        };
        for (depth, node) in settings::run_nodes(&value, index)?.iter().filter(|node| node.is_split()).enumerate() {
            let splitter = Splitter::deserialize(value.pointer(&node.path).unwrap_or(&Value::Null))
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
