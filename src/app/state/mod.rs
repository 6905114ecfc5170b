//! The experiment, its results and what is in focus. Views reach them through [`Lab`].

pub mod address;
mod draft;
mod engine;
mod focus;
pub mod intake;
pub mod library;
pub mod resampling;
mod results;
pub mod trials;
pub mod work;

pub use draft::Draft;
pub use engine::Engine;
pub use focus::{Focus, Tab};
pub use results::{Outcome, Results, RunResult, Status, Verdict};

use crate::experiment::{Experiment, Layout, Run};
use crate::score::Metric;
use crate::split::Splits;
use crate::time::Period;
use leptos::prelude::*;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Lab {
    pub draft: Draft,
    pub results: Results,
    pub focus: Focus,
}

/// The last finished experiment, and the run of it that is in focus.
#[derive(Clone)]
pub struct Shown {
    pub outcome: Arc<Outcome>,
    pub index: usize,
}

impl Lab {
    /// Starts computing `experiment`, for the components below this one.
    pub fn provide(experiment: Experiment) -> Self {
        let draft = Draft::new(experiment);
        let lab = Self { draft, results: Results::of(draft), focus: Focus::default() };
        provide_context(lab);
        lab
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn shown(self) -> Option<Shown> {
        let outcome = self.results.outcome.get()?;
        Some(Shown { index: self.focus.run.get().min(outcome.runs.len() - 1), outcome })
    }

    /// The same for the last experiment whose slower judgements are in, which may be an older one.
    pub fn judged(self) -> Option<(Shown, Verdict)> {
        let (outcome, verdicts) = &*self.results.verdicts.get()?;
        let index = self.focus.run.get().min(verdicts.len() - 1);
        Some((Shown { outcome: outcome.clone(), index }, verdicts[index].clone()))
    }

    /// Chooses a date, and a split that tests it.
    pub fn choose_period(self, period: Period) {
        let split =
            untrack(|| self.shown().and_then(|shown| Some(shown.splits()?.testing(period, self.split(&shown)))));
        self.focus.split.set(split);
        self.focus.period.set(Some(period));
    }

    /// The run that the controls edit.
    pub fn run(self) -> usize {
        self.focus.run.get().min(self.draft.get().runs.len() - 1)
    }

    /// The split in focus, among `count`. Until one is chosen, it is one from the middle.
    pub fn split_among(self, count: usize) -> usize {
        self.focus.split.get().unwrap_or(count / 2).min(count.saturating_sub(1))
    }

    pub fn split(self, shown: &Shown) -> usize {
        self.split_among(shown.result().plan.splits)
    }
}

impl Shown {
    pub fn layout(&self) -> &Arc<Layout> {
        &self.outcome.layout
    }

    pub fn run(&self) -> &Run {
        &self.outcome.experiment().runs[self.index]
    }

    pub fn result(&self) -> &RunResult {
        &self.outcome.runs[self.index]
    }

    pub fn splits(&self) -> Option<Splits> {
        self.layout().splits(self.outcome.experiment(), self.index)
    }

    pub fn engine(&self) -> &Engine {
        &self.outcome.engine
    }

    pub fn metric(&self) -> Metric {
        self.outcome.metric()
    }
}
