//! All the state of one lab, which views reach through [`Lab`].

use super::{Draft, Focus};
use crate::app::client::resampling::Resampling;
use crate::app::client::trials::Trials;
use crate::app::client::{ByRun, Engine, Evidence, Followed, Outcome, Results, RunResult};
use crate::app::presentation::Presentation;
use crate::classroom::Brief;
use crate::ensemble::select::Choice;
use crate::experiment::{Experiment, Run};
use crate::inspect::Layout;
use crate::judge::Verdict;
use crate::score::{DateSums, Forecaster, Metric, Scores, Scoring};
use crate::split::Splits;
use crate::split::suggest::Room;
use crate::time::Period;
use leptos::prelude::*;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Lab {
    pub draft: Draft,
    pub results: Results,
    pub trials: Trials,
    pub resampling: Resampling,
    pub focus: Focus,
    /// In homework, and in a presentation until it is revealed.
    pub truth_hidden: Signal<bool>,
}

/// The last finished experiment, and the run of it that is in focus.
#[derive(Clone)]
pub struct Shown {
    pub outcome: Arc<Outcome>,
    pub index: usize,
    pub truth_hidden: bool,
}

impl Lab {
    /// Starts computing `experiment`, for the components below this one.
    pub fn provide(experiment: Experiment, brief: Brief) -> Self {
        let presentation = Presentation::get();
        let is_homework = brief.homework;
        let draft = Draft::new(experiment, brief);
        let results = Results::of(Signal::derive(move || draft.get()));
        let lab = Self {
            draft,
            results,
            trials: Trials::of(results),
            resampling: Resampling::of(results),
            focus: Focus::default(),
            truth_hidden: crate::app::memo::memo(move || is_homework || presentation.hides_truth()),
        };
        provide_context(lab);
        lab
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn shown(self) -> Option<Shown> {
        Some(self.showing(self.results.outcome.get()?))
    }

    /// An outcome that is too old to have the chosen run shows its last.
    fn showing(self, outcome: Arc<Outcome>) -> Shown {
        let index = outcome
            .experiment()
            .run_named(&self.draft.chosen.read())
            .unwrap_or(outcome.runs.len() - 1);
        Shown { outcome, index, truth_hidden: self.truth_hidden.get() }
    }

    /// The same for the last experiment that has been judged, which may be an older one.
    pub fn with_verdict(self) -> Option<(Shown, Verdict)> {
        self.in_focus(self.results.verdicts)
    }

    /// The same for the last experiment whose intervals and truth are in.
    pub fn with_evidence(self) -> Option<(Shown, Evidence)> {
        self.in_focus(self.results.evidence)
    }

    fn in_focus<T: Clone + Send + Sync + 'static>(
        self,
        by_run: Followed<ByRun<T>>,
    ) -> Option<(Shown, T)> {
        let ByRun { outcome, runs } = &*by_run.get()?;
        let shown = self.showing(outcome.clone());
        let own = runs[shown.index].clone();
        Some((shown, own))
    }

    /// Chooses a date, and a split that tests it.
    pub fn choose_period(self, period: Period) {
        let split = untrack(|| {
            self.shown().and_then(|shown| Some(shown.splits()?.testing(period, self.split(&shown))))
        });
        self.focus.split.set(split);
        self.focus.period.set(Some(period));
    }

    /// The run that the controls edit.
    pub fn run(self) -> usize {
        self.draft.get().run_named(&self.draft.chosen.read()).unwrap_or(0)
    }

    /// The periods that a run's own splitter cuts.
    pub fn room(self) -> Room {
        match self.results.layout.get() {
            Some(layout) => Room {
                periods: layout.span.len(),
                overlap: layout.reach.overlap(),
                is_signed_panel: layout.entities.len() > 1 && layout.scoring.changes_sign,
            },
            None => Room { periods: 100, overlap: 0, is_signed_panel: false },
        }
    }

    /// The training window that the chosen run's models and inner splitters work in.
    pub fn training_room(self) -> Room {
        let room = self.room();
        Room {
            periods: self.draft.get().runs[self.run()].split.least_training(room.periods),
            ..room
        }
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

    pub fn choice(&self, split: usize) -> Option<&Choice> {
        let choices = &self.result().scored.choices;
        choices.binary_search_by_key(&split, |(own, _)| *own).ok().map(|index| &choices[index].1)
    }

    pub fn validated(&self) -> Option<f64> {
        Choice::validated(&self.result().scored.choices)
    }

    /// Whether the data has a truth, and it may be shown.
    pub fn tells_truth(&self) -> bool {
        self.outcome.experiment().data.generate.is_some() && !self.truth_hidden
    }

    /// The lead score among the `truth`, if that may be shown.
    pub fn truth(&self, truth: &Scores) -> Option<f64> {
        truth.get(self.metric()).filter(|_| self.tells_truth())
    }

    /// Of one split's few rows.
    pub fn scores_of(&self, split: usize) -> Scores {
        let forecasts = &self.result().scored.forecasts;
        let position = self.outcome.experiment().trade.position;
        DateSums::of_rows(
            forecasts,
            forecasts.rows_of(split),
            Forecaster::Model,
            Scoring { position, ..self.layout().scoring },
        )
        .scores()
    }

    pub fn engine(&self) -> &Engine {
        &self.outcome.engine
    }

    pub fn metric(&self) -> Metric {
        self.outcome.metric()
    }
}
