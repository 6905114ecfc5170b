//! A bootstrap study's results under each scheme, as they arrive.

use super::followed::Progress;
use super::work::Job;
use super::{Engine, Results, Standing};
use crate::app::host::pool::{self, Priority};
use crate::app::host::{self};
use crate::experiment::{BootstrapStudy, Study};
use crate::refusal::Result;
use crate::resample::Scheme;
use crate::study::Outline;
use crate::worker::tasks::{CountCoverage, DrawMany, OutlineScheme, TrueStatistic};
use futures::future::try_join_all;
use futures::{StreamExt, stream};
use leptos::prelude::*;

#[derive(Clone, Default)]
pub struct SchemeResult {
    pub draws: Vec<f64>,
    pub outline: Option<Outline>,
    pub coverage: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Resampling {
    pub study: RwSignal<Option<BootstrapStudy>>,
    /// In the order of [`Scheme::ALL`].
    pub schemes: RwSignal<[SchemeResult; 4]>,
    pub truth: RwSignal<Option<f64>>,
    /// Current once all the resamples are drawn. The coverage comes later.
    pub standing: Signal<Standing>,
}

impl Resampling {
    pub fn of(results: Results) -> Self {
        let progress = Progress::new(results.latest());
        let state = Self {
            study: RwSignal::default(),
            schemes: RwSignal::default(),
            truth: RwSignal::default(),
            standing: progress.standing,
        };
        let last = StoredValue::new(None::<Engine>);
        Job::following(move || {
            let outcome = results.outcome.get()?;
            let engine = outcome.engine.clone();
            let Some(Study::Bootstrap(study)) = engine.experiment.study.clone() else {
                progress.finish(outcome, None);
                return None;
            };
            // Asking for more resamples, or leading with another scheme, keeps what there is.
            let is_same = |old: BootstrapStudy| {
                study == BootstrapStudy { resamples: study.resamples, scheme: study.scheme, ..old }
            };
            if !(last.read_value().as_ref().is_some_and(|last| last.has_same_data(&engine))
                && state.study.get_untracked().is_some_and(is_same))
            {
                state.schemes.set(Default::default());
                state.truth.set(None);
            }
            for result in state.schemes.write().iter_mut() {
                result.draws.truncate(study.resamples);
            }
            if let Some(draws) = &outcome.draws {
                state.schemes.write()[study.scheme as usize].draws.clone_from(draws);
            }
            state.study.set(Some(study.clone()));
            last.set_value(Some(engine.clone()));
            Some(async move {
                let drawn = state.draw_all(&engine, &study, outcome.draws.is_some()).await;
                progress.finish(outcome.clone(), drawn.clone().err());
                if drawn.is_ok()
                    && let Err(refusal) = state.cover_all(&engine).await
                {
                    progress.finish(outcome, Some(refusal));
                }
            })
        });
        state
    }

    async fn draw_all(self, engine: &Engine, study: &BootstrapStudy, is_drawn: bool) -> Result<()> {
        if !is_drawn {
            self.draw(engine, study, study.scheme).await?;
            host::measure_experiment();
        }
        let others = Scheme::ALL.map(async |scheme| {
            if self.schemes.read_untracked()[scheme as usize].outline.is_none() {
                let outline = engine.detail(&OutlineScheme { scheme }).await?;
                self.schemes.write()[scheme as usize].outline = Some(outline);
            }
            self.draw(engine, study, scheme).await
        });
        try_join_all(others).await.map(drop)
    }

    async fn cover_all(self, engine: &Engine) -> Result<()> {
        if self.truth.get_untracked().is_none() {
            self.truth.set(engine.detail(&TrueStatistic {}).await?);
        }
        let Some(truth) = self.truth.get_untracked() else { return Ok(()) };
        try_join_all(Scheme::ALL.map(|scheme| self.cover(engine, scheme, truth))).await.map(drop)
    }

    async fn draw(self, engine: &Engine, study: &BootstrapStudy, scheme: Scheme) -> Result<()> {
        const PER_TASK: usize = 1000;
        let starts = (self.schemes.read_untracked()[scheme as usize].draws.len()..study.resamples)
            .step_by(PER_TASK);
        let task = |start: usize| {
            engine.ask(
                Priority::Forecasts,
                &DrawMany { scheme, resamples: start..study.resamples.min(start + PER_TASK) },
            )
        };
        let mut batches = stream::iter(starts).map(task).buffered(2 * pool::size());
        while let Some(batch) = batches.next().await {
            self.schemes.write()[scheme as usize].draws.extend(batch?.0);
        }
        Ok(())
    }

    async fn cover(self, engine: &Engine, scheme: Scheme, truth: f64) -> Result<()> {
        const PER_TASK: usize = 20;
        if self.schemes.read_untracked()[scheme as usize].coverage.is_none() {
            let task = |start: usize| {
                engine.ask(
                    Priority::Studies,
                    &CountCoverage { scheme, truth, worlds: start..start + PER_TASK },
                )
            };
            let covered: usize =
                try_join_all((0..BootstrapStudy::WORLDS).step_by(PER_TASK).map(task))
                    .await?
                    .into_iter()
                    .sum();
            self.schemes.write()[scheme as usize].coverage =
                Some(covered as f64 / BootstrapStudy::WORLDS as f64);
        }
        Ok(())
    }
}
