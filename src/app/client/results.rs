//! Turns the draft into results: read, plan, forecast and score.

use crate::app::host::pool::Priority;
use crate::app::host::{self, now};
use crate::app::memo::memo;

use super::Engine;
use super::followed::{Followed, Latest};
use super::outcome::{Evidence, Outcome, RunResult, Scored, parts};
use super::standing::Standing;
use super::work::Job;
use crate::app::uploads::{Files, Library};
use crate::data::summary::Summary;
use crate::experiment::{Experiment, Study, describe};
use crate::inspect::{Layout, Opening};
use crate::judge::Verdict;
use crate::refusal::{Refusal, Result};
use crate::run::{Plan, Tested};
use crate::score::Metric;
use crate::worker::tasks::{Open, Opened, Score};
use futures::future::try_join_all;
use futures::stream::StreamExt;
use leptos::prelude::*;
use std::sync::Arc;

#[derive(Clone, PartialEq)]
pub enum Status {
    Idle,
    Running {
        done: f64,
        seconds: f64,
        so_far: Option<(Metric, f64)>,
    },
    /// Waits for a go-ahead: it is estimated at so many seconds, or was cancelled.
    Held {
        seconds: Option<f64>,
    },
}

/// Something for each run of an outcome.
pub struct ByRun<T> {
    pub outcome: Arc<Outcome>,
    pub runs: Vec<T>,
}

#[derive(Clone, Copy)]
pub struct Results {
    pub outcome: RwSignal<Option<Arc<Outcome>>>,
    /// Whether that is of the experiment in the controls.
    pub standing: Signal<Standing>,
    /// Of the newest rows, which may be ahead of the outcome.
    pub layout: RwSignal<Option<Arc<Layout>>>,
    /// The experiment that has those rows.
    laid_out: RwSignal<Option<Engine>>,
    pub files: RwSignal<Option<Arc<Files>>>,
    pub summary: RwSignal<Option<Arc<Summary>>>,
    pub refusal: RwSignal<Option<Refusal>>,
    pub status: RwSignal<Status>,
    pub verdicts: Followed<ByRun<Verdict>>,
    pub evidence: Followed<ByRun<Evidence>>,
    approved: StoredValue<Option<Arc<Experiment>>>,
    job: StoredValue<Option<Job>>,
}

impl Results {
    /// Follows the `experiment` as it is edited.
    pub fn of(experiment: Signal<Arc<Experiment>>) -> Self {
        let library = Library::get();
        let outcome = RwSignal::new(None::<Arc<Outcome>>);
        let status = RwSignal::new(Status::Idle);
        let refusal = RwSignal::new(None);
        let standing = memo(move || {
            let is_of =
                |outcome: &Arc<Outcome>| Arc::ptr_eq(&outcome.engine.experiment, &experiment.get());
            match *status.read() {
                Status::Running { .. } => Standing::InProgress,
                Status::Held { .. } => Standing::OutOfDate,
                Status::Idle if refusal.read().is_some() => Standing::OutOfDate,
                Status::Idle if outcome.read().as_ref().is_some_and(is_of) => Standing::Current,
                Status::Idle => Standing::InProgress,
            }
        });
        let latest = Latest { outcome, standing };
        let verdicts = Followed::new(latest, move || {
            let outcome = outcome.get()?;
            let verdicts =
                try_join_all((0..outcome.runs.len()).map(|run| outcome.verdict(run, None)));
            Some(async move { Ok(ByRun { outcome, runs: verdicts.await? }) })
        });
        let evidence = Followed::new(latest, move || {
            let outcome = outcome.get()?;
            Some(async move {
                let runs =
                    try_join_all((0..outcome.runs.len()).map(|run| outcome.evidence(run))).await?;
                Ok(ByRun { outcome, runs })
            })
        });
        let results = Self {
            outcome,
            layout: RwSignal::default(),
            laid_out: RwSignal::default(),
            files: RwSignal::default(),
            summary: RwSignal::default(),
            refusal,
            status,
            standing,
            verdicts,
            evidence,
            approved: StoredValue::default(),
            job: StoredValue::default(),
        };
        let uploads = memo(move || library.candidates(&experiment.get().data));
        results.job.set_value(Some(Job::following(move || {
            uploads.with(|_| ());
            let experiment = experiment.get();
            results.status.set(Status::Running { done: 0.0, seconds: 0.0, so_far: None });
            Some(async move {
                let outcome = results.compute(library, experiment).await;
                results.status.set(outcome.clone().unwrap_or(Status::Idle));
                results.refusal.set(outcome.err());
            })
        })));
        results
    }

    pub(super) fn latest(self) -> Latest {
        Latest { outcome: self.outcome, standing: self.standing }
    }

    /// Computes something from each outcome. See [`Followed::new`].
    pub fn follow<T: Send + Sync + 'static, F: Future<Output = Result<T>> + 'static>(
        self,
        start: impl Fn() -> Option<F> + 'static,
    ) -> Followed<T> {
        Followed::new(self.latest(), start)
    }

    /// The standing of what is drawn from `experiment` and the layout alone, which needs no fit.
    pub fn layout_standing(self, experiment: &Experiment) -> Standing {
        let is_same = |engine: &Engine| {
            let old = &engine.experiment;
            (&old.data, old.seed, &old.target, &old.features)
                == (&experiment.data, experiment.seed, &experiment.target, &experiment.features)
        };
        if self.laid_out.read().as_ref().is_some_and(is_same) {
            Standing::Current
        } else {
            self.standing.get()
        }
    }

    /// Waits for the outcome of the experiment in the controls, and never gives an older one.
    pub async fn current(self) -> Result<Arc<Outcome>> {
        leptos::task::tick().await;
        let mut changes = self.status.to_stream();
        while matches!(self.status.get_untracked(), Status::Running { .. }) {
            changes.next().await;
        }
        let outcome =
            self.outcome.get_untracked().filter(|_| self.standing.get_untracked().is_current());
        outcome.ok_or_else(|| {
            let cause = self
                .refusal
                .get_untracked()
                .map_or("Choose Run first.".into(), |refusal| refusal.message);
            Refusal::new(format!("These settings have no result to download. {cause}"))
        })
    }

    pub fn cancel(self) {
        self.job.get_value().into_iter().for_each(Job::cancel);
        self.verdicts.cancel();
        self.evidence.cancel();
        self.status.set(Status::Held { seconds: None });
    }

    pub fn go_ahead(self, experiment: Arc<Experiment>) {
        self.approved.set_value(Some(experiment));
        self.job.get_value().into_iter().for_each(Job::restart);
    }

    async fn compute(self, library: Library, experiment: Arc<Experiment>) -> Result<Status> {
        const ASK_FIRST_SECONDS: f64 = 30.0;
        let files = library.read(&experiment.data).await?;
        if self.files.read_untracked().as_ref().map(|files| files.id)
            != files.as_ref().map(|files| files.id)
        {
            self.summary.set(
                files
                    .as_ref()
                    .and_then(|files| files.loaded.outcome.as_ref().ok())
                    .map(|(summary, _)| Arc::new(summary.clone())),
            );
            self.files.set(files.clone());
        }
        host::mark("request");
        let engine = Engine::new(experiment, files)?;
        let previous = self.outcome.get_untracked().filter(|old| {
            old.engine.has_same_rows(&engine)
                && old.experiment().trade.position == engine.experiment.trade.position
                && old.experiment().coverage() == engine.experiment.coverage()
        });
        let mut known: Vec<_> =
            engine.experiment.runs.iter().map(|run| previous.as_ref()?.scored(run)).collect();
        let (layout, Opening { plans, finished, draws }) =
            self.open(&engine, known.iter().map(Option::is_none).collect()).await?;
        self.refusal.set(None);
        for (known, finished) in known.iter_mut().zip(finished) {
            *known = known.take().or(finished.map(|(card, tested)| {
                Scored::new(tested.claimed.into(), card, tested.choices, tested.reuse)
            }));
        }
        let to_do =
            || plans.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(plan, _)| plan);
        let tasks = to_do().map(|plan| plan.parts.len()).sum::<usize>();
        let work = to_do().map(|plan| plan.seconds).sum::<f64>();
        let seconds = work / engine.workers.min(tasks.max(1)) as f64;
        if seconds > ASK_FIRST_SECONDS
            && self.approved.read_value().as_ref() != Some(&engine.experiment)
        {
            return Ok(Status::Held { seconds: Some(seconds) });
        }
        self.status.set(Status::Running { done: 0.0, seconds, so_far: None });
        let metric = layout.scoring.or_lead(engine.experiment.metric);
        let scored = plans.iter().zip(known).enumerate().map(|(run, (plan, known))| {
            let engine = &engine;
            async move {
                if let Some(known) = known {
                    Ok(known)
                } else {
                    self.score(engine, run, plan, 1.0 / tasks as f64, metric).await
                }
            }
        });
        let scored = try_join_all(scored).await?;
        // A bootstrap study is timed until its interval.
        if draws.is_some() || !matches!(engine.experiment.study, Some(Study::Bootstrap(_))) {
            host::measure_experiment();
        }

        let runs = itertools::izip!(plans, describe::differences(&engine.experiment), scored)
            .map(|(plan, description, scored)| RunResult { plan, description, scored });
        self.outcome.set(Some(Arc::new(Outcome {
            runs: runs.collect(),
            engine,
            layout,
            draws: draws.map(|draws| draws.0),
        })));
        Ok(Status::Idle)
    }

    /// New rows are shown even if the runs are refused.
    async fn open(self, engine: &Engine, wanted: Vec<bool>) -> Result<(Arc<Layout>, Opening)> {
        let is_known =
            self.laid_out.read_untracked().as_ref().is_some_and(|old| old.has_same_rows(engine));
        let known = self.layout.get_untracked().filter(|_| is_known);
        let Opened { layout: new, opening } =
            engine.ask(Priority::First, &Open { with_layout: known.is_none(), wanted }).await?;
        let new = new.map(Arc::new).inspect(|layout| {
            if let Some(summary) = &layout.summary {
                self.summary.set(Some(Arc::new(summary.clone())));
            }
            self.laid_out.set(Some(engine.clone()));
            self.layout.set(Some(layout.clone()));
        });
        Ok((new.or(known).expect("a layout that is not known is asked for"), opening?))
    }

    /// Each part adds `share` to the progress, and now and then the score so far is shown.
    async fn score(
        self,
        engine: &Engine,
        run: usize,
        plan: &Plan,
        share: f64,
        metric: Metric,
    ) -> Result<Arc<Scored>> {
        const GLIMPSE_MS: f64 = 1000.0;
        let mut tested = Tested::default();
        let mut glimpsed = now();
        let mut parts = parts(engine, run, plan, false);
        while let Some((part, more)) = parts.next().await {
            tested.absorb(part, more?);
            let mut glimpse = None;
            let is_whole =
                part.members.as_ref().is_none_or(|(members, count)| members.end == *count);
            if run == 0
                && is_whole
                && plan.parts.last() != Some(part)
                && now() - glimpsed > GLIMPSE_MS
            {
                glimpse = engine
                    .ask(Priority::First, &Score { forecasts: tested.claimed.clone().into() })
                    .await?
                    .model
                    .get(metric);
                glimpsed = now();
            }
            if let Status::Running { done, so_far, .. } = &mut *self.status.write() {
                (*done, *so_far) =
                    (*done + share, glimpse.map(|score| (metric, score)).or(*so_far));
            }
        }
        let forecasts = Arc::new(tested.claimed);
        let card = engine.ask(Priority::First, &Score { forecasts: forecasts.clone() }).await?;
        Ok(Scored::new(forecasts, card, tested.choices, tested.reuse))
    }
}
