//! The trials of a sweep or of many worlds, as they arrive.

use super::followed::Progress;
use super::work::Job;
use super::{Outcome, Results, Standing};
use crate::app::host::now;
use crate::app::host::pool::{self, Priority};
use crate::experiment::Experiment;
use crate::refusal::Result;
use crate::study::{Claim, Variant};
use crate::worker::tasks::Trial;
use futures::{FutureExt, StreamExt, stream};
use leptos::prelude::*;
use std::sync::Arc;

#[derive(Default)]
pub struct Tried {
    pub done: Vec<(Variant, Result<Vec<Claim>>)>,
    pub wanted: usize,
    pub stopped: bool,
    /// What the trials are variants of, and the reading of its files.
    basis: Option<(Experiment, Option<u64>)>,
}

#[derive(Clone, Copy)]
pub struct Trials {
    pub tried: RwSignal<Tried>,
    pub standing: Signal<Standing>,
    job: Job,
}

impl Tried {
    pub fn is_complete(&self) -> bool {
        self.done.len() >= self.wanted
    }

    /// Each finished variant, with its place in `done` and its claim for `run`.
    pub fn claims(&self, run: usize) -> impl Iterator<Item = (usize, &Variant, &Claim)> {
        self.done.iter().enumerate().filter_map(move |(place, (variant, claims))| {
            Some((place, variant, claims.as_ref().ok()?.iter().find(|claim| claim.run == run)?))
        })
    }

    /// Keeps the trials that still hold, and returns those that are missing.
    fn turn_to(&mut self, outcome: &Outcome) -> Vec<Variant> {
        let experiment = outcome.experiment();
        let mut variants = crate::study::variants(experiment);
        let basis = Some((
            Experiment { seed: 0, study: None, metric: None, ..experiment.clone() },
            outcome.engine.files.as_ref().map(|files| files.id),
        ));
        self.done.retain(|(variant, claims)| {
            claims.is_ok() && basis == self.basis && variants.contains(variant)
        });
        (self.basis, self.wanted, self.stopped) = (basis, variants.len(), false);
        variants.retain(|variant| self.done.iter().all(|(known, _)| known != variant));
        variants
    }
}

impl Trials {
    pub fn of(results: Results) -> Self {
        let tried = RwSignal::<Tried>::default();
        let progress = Progress::new(results.latest());
        let job = Job::following(move || {
            let outcome = results.outcome.get()?;
            let missing = tried.write().turn_to(&outcome);
            // Those that are kept hold for this outcome, and the chart grows as the rest arrive.
            progress.finish(outcome.clone(), None);
            (!missing.is_empty()).then(|| gather(outcome, missing, tried))
        });
        Self { tried, standing: progress.standing, job }
    }

    pub fn stop(self) {
        self.job.cancel();
        self.tried.write().stopped = true;
    }

    pub fn resume(self) {
        self.job.restart();
    }
}

async fn gather(outcome: Arc<Outcome>, variants: Vec<Variant>, tried: RwSignal<Tried>) {
    const REDRAW_MS: f64 = 60.0;
    let trial = |variant: Variant| {
        outcome
            .engine
            .ask(Priority::Studies, &Trial { variant: variant.clone() })
            .map(|claims| (variant, claims))
    };
    let mut trials = stream::iter(variants).map(trial).buffer_unordered(2 * pool::size());
    let mut arrived = Vec::new();
    let mut drawn = 0.0;
    while let Some(trial) = trials.next().await {
        arrived.push(trial);
        if now() - drawn > REDRAW_MS {
            tried.write().done.append(&mut arrived);
            drawn = now();
        }
    }
    tried.write().done.append(&mut arrived);
}
