//! Results that are computed from an outcome, and follow it.

use super::outcome::Outcome;
use super::standing::Standing;
use super::work::Job;
use crate::app::memo::memo;
use crate::refusal::{Refusal, Result};
use leptos::prelude::*;
use std::sync::Arc;

/// The last outcome, and whether it is of the experiment in the controls.
#[derive(Clone, Copy)]
pub struct Latest {
    pub outcome: RwSignal<Option<Arc<Outcome>>>,
    pub standing: Signal<Standing>,
}

/// How far the work on one outcome has got. The result is current only while that outcome is.
#[derive(Clone, Copy)]
pub struct Progress {
    finished: RwSignal<Option<Finished>>,
    pub standing: Signal<Standing>,
}

struct Finished {
    outcome: Arc<Outcome>,
    refusal: Option<Refusal>,
}

impl Progress {
    pub fn new(latest: Latest) -> Self {
        let finished = RwSignal::new(None::<Finished>);
        let standing = memo(move || {
            let standing = latest.standing.get();
            let outcome = latest.outcome.get().filter(|_| standing.is_current());
            match (&*finished.read(), outcome) {
                (_, None) => standing,
                (Some(finished), Some(outcome)) if Arc::ptr_eq(&finished.outcome, &outcome) => {
                    finished.refusal.clone().map_or(Standing::Current, Standing::Failed)
                }
                _ => Standing::InProgress,
            }
        });
        Self { finished, standing }
    }

    pub fn start(self) {
        self.finished.set(None);
    }

    pub fn finish(self, outcome: Arc<Outcome>, refusal: Option<Refusal>) {
        self.finished.set(Some(Finished { outcome, refusal }));
    }
}

/// A result of the latest outcome. The old one stays, to be drawn dimmed, until the new one is
/// ready.
pub struct Followed<T> {
    value: RwSignal<Option<Arc<T>>>,
    pub standing: Signal<Standing>,
    job: Job,
}

impl<T> Clone for Followed<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Followed<T> {}

impl<T: Send + Sync + 'static> Followed<T> {
    /// Calls `start` for each new outcome, and whenever a signal that it reads changes.
    pub fn new<F: Future<Output = Result<T>> + 'static>(
        latest: Latest,
        start: impl Fn() -> Option<F> + 'static,
    ) -> Self {
        let value = RwSignal::new(None);
        let progress = Progress::new(latest);
        let job = Job::following(move || {
            let outcome = latest.outcome.get()?;
            let Some(work) = start() else {
                value.set(None);
                progress.finish(outcome, None);
                return None;
            };
            progress.start();
            Some(async move {
                let answer = work.await;
                progress.finish(outcome, answer.as_ref().err().cloned());
                value.set(answer.ok().map(Arc::new));
            })
        });
        Self { value, standing: progress.standing, job }
    }

    pub fn cancel(self) {
        self.job.cancel();
    }

    pub fn peek(self) -> Option<Arc<T>> {
        self.value.get_untracked()
    }

    pub fn get(self) -> Option<Arc<T>> {
        self.value.get()
    }
}
