//! A lesson's figures, read off the live result.

use super::checked::Checked;
use crate::app::client::Auditor;
use crate::app::state::{Lab, Shown};
use crate::course::{Figure, Quantity, Statistic};
use crate::ensemble::select::Choice;
use crate::score::Metric;
use crate::stats::{Spread, median};
use crate::study::Claim;
use crate::{audit, format};
use leptos::prelude::*;

/// How a number is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Score(Metric),
    /// A gap between scores.
    Gap(Metric),
    Share,
    Audit(audit::Figure),
    Plain,
}

impl Unit {
    pub fn of(quantity: &Quantity, lead: Metric) -> Self {
        match quantity {
            Quantity::Score(Statistic::Spread, _, metric) => Self::Gap(metric.unwrap_or(lead)),
            Quantity::Score(_, _, metric) => Self::Score(metric.unwrap_or(lead)),
            Quantity::Coverage(_) | Quantity::Held(_) => Self::Share,
            Quantity::Audit(figure) => Self::Audit(*figure),
            _ => Self::Plain,
        }
    }

    pub fn write(self, value: f64) -> String {
        match self {
            Self::Score(metric) => format::score(metric, value),
            Self::Gap(metric) => format::gap(metric, value).trim_start_matches('+').into(),
            Self::Share => format::percent(value, 0),
            Self::Audit(figure) => figure.write(value),
            Self::Plain => value.to_string(),
        }
    }
}

fn over_worlds(lab: Lab, run: usize, read: impl Fn(&Claim) -> Option<f64>) -> Vec<f64> {
    lab.trials.tried.read().claims(run).filter_map(|(_, _, claim)| read(claim)).collect()
}

fn score(lab: Lab, shown: &Shown, statistic: Statistic, run: usize, metric: Metric) -> Option<f64> {
    let scored = &shown.outcome.runs[run].scored;
    let claims = || over_worlds(lab, run, |claim| claim.claimed.get(metric));
    match statistic {
        Statistic::Claim => scored.card.model.get(metric),
        Statistic::Truth => lab.results.evidence.get()?.runs.get(run)?.truth.get(metric),
        Statistic::Long => scored.card.always_long.get(metric),
        Statistic::Validated => Choice::validated(&scored.choices),
        Statistic::Typical => median(&claims()),
        Statistic::TypicalTruth => median(&over_worlds(lab, run, |claim| claim.truth.get(metric))),
        Statistic::TypicalValidated => median(&over_worlds(lab, run, |claim| claim.validated)),
        Statistic::Spread => claims()
            .into_iter()
            .map(|claim| Spread::of(claim, 1.0))
            .reduce(Spread::merge)
            .map(Spread::sample_sd)
            .filter(|sd| sd.is_finite()),
    }
}

fn value(lab: Lab, auditor: Option<Auditor>, shown: &Shown, quantity: &Quantity) -> Option<f64> {
    let run = |name: &str| shown.outcome.experiment().run_named(name).ok();
    match quantity {
        Quantity::Score(statistic, name, metric) => {
            score(lab, shown, *statistic, run(name)?, metric.unwrap_or(shown.metric()))
        }
        Quantity::Held(name) => shown.outcome.runs[run(name)?].scored.card.coverage,
        Quantity::Ahead { runs: [first, second], by_truth, metric } => {
            let first = run(first)?;
            let second = run(second)?;
            let metric = metric.unwrap_or(shown.metric());
            let wins = |claims: &[Claim]| {
                let score = |run: usize| {
                    claims.get(run).and_then(|claim| {
                        if *by_truth { claim.truth } else { claim.claimed }.get(metric)
                    })
                };
                let own = score(first)?;
                let theirs = score(second)?;
                (own != theirs && (own < theirs) == metric.lower_is_better()).then_some(())
            };
            Some(
                lab.trials
                    .tried
                    .read()
                    .done
                    .iter()
                    .filter_map(|(_, claims)| wins(claims.as_ref().ok()?))
                    .count() as f64,
            )
        }
        Quantity::Worlds => Some(lab.trials.tried.read().done.len() as f64),
        Quantity::Coverage(scheme) => lab.resampling.schemes.read()[*scheme as usize].coverage,
        Quantity::Setting(path) => setting(lab, path),
        Quantity::Audit(figure) => auditor?.audited.get()?.findings.figure(*figure),
    }
}

/// A purge that is left out follows the horizon.
pub fn setting(lab: Lab, path: &str) -> Option<f64> {
    lab.draft
        .setting(path)
        .as_f64()
        .or_else(|| path.ends_with("/purge").then(|| lab.room().overlap as f64))
}

/// A dot stands in for a figure that is on its way, and a question mark for a truth that is held
/// back.
pub fn live(lab: Lab, figure: Figure) -> impl Fn() -> String + Send + Sync {
    const ALIKE: f64 = 0.02;
    let auditor = Checked::get().map(|checked| checked.auditor);
    let verdict = match figure.clone() {
        Figure::Luck(name, metric) => Some(lab.results.follow(move || {
            let outcome = lab.results.outcome.get()?;
            Some(outcome.verdict(outcome.experiment().run_named(&name).ok()?, metric))
        })),
        _ => None,
    };
    let written = move |shown: Shown| match &figure {
        Figure::Number(quantity) | Figure::Against(quantity, _) | Figure::Against(_, quantity)
            if shown.truth_hidden && quantity.is_truth() =>
        {
            Some("?".into())
        }
        Figure::Number(quantity) => {
            Some(Unit::of(quantity, shown.metric()).write(value(lab, auditor, &shown, quantity)?))
        }
        Figure::Against(first, second) => {
            let first = value(lab, auditor, &shown, first)?;
            let second = value(lab, auditor, &shown, second)?;
            let is_alike = (first - second).abs() < ALIKE * first.abs().max(second.abs()).max(0.5);
            Some(
                if is_alike {
                    "about the same as"
                } else if first > second {
                    "higher than"
                } else {
                    "lower than"
                }
                .into(),
            )
        }
        Figure::Luck(..) => Some(
            verdict.filter(|verdict| verdict.standing.read().is_current())?.get()?.phrase.clone(),
        ),
    };
    move || lab.shown().and_then(&written).unwrap_or_else(|| "…".into())
}
