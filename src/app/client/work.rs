//! Work that follows the state: a newer request supersedes an older one.

use crate::app::host::busy::spawn_boxed;
use crate::app::host::failure;
use crate::refusal::{Refusal, Result};
use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture};
use leptos::prelude::*;
use std::sync::Arc;

/// Work that can be cancelled and started again.
#[derive(Clone, Copy)]
pub struct Job {
    handle: StoredValue<Option<AbortHandle>>,
    again: Trigger,
}

impl Job {
    /// Calls `start` whenever a signal that it reads changes, and aborts what it started before.
    pub fn following<F: Future<Output = ()> + 'static>(
        start: impl Fn() -> Option<F> + 'static,
    ) -> Self {
        Self::boxed(Box::new(move || start().map(FutureExt::boxed_local)))
    }

    fn boxed(start: Box<dyn Fn() -> Option<LocalBoxFuture<'static, ()>>>) -> Self {
        let job = Self { handle: StoredValue::new(None), again: Trigger::new() };
        Effect::new(move || {
            job.again.track();
            failure::follow();
            if let Some(handle) = start().map(spawn_boxed) {
                job.handle.set_value(Some(handle.clone()));
                on_cleanup(move || handle.abort());
            }
        });
        job
    }

    pub fn cancel(self) {
        self.handle.read_value().iter().for_each(AbortHandle::abort);
    }

    pub fn restart(self) {
        self.again.notify();
    }
}

/// The result of a [`Job`]. The old one stays, to be drawn dimmed, until the new one is ready.
pub struct Followed<T> {
    value: RwSignal<Option<Arc<T>>>,
    pub stale: RwSignal<bool>,
    pub refusal: RwSignal<Option<Refusal>>,
    job: Job,
}

impl<T> Clone for Followed<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Followed<T> {}

impl<T: Send + Sync + 'static> Followed<T> {
    pub fn new<F: Future<Output = Result<T>> + 'static>(
        start: impl Fn() -> Option<F> + 'static,
    ) -> Self {
        let value = RwSignal::new(None);
        let stale = RwSignal::new(false);
        let refusal = RwSignal::new(None);
        let finish = move |outcome: Option<Result<T>>| {
            refusal.set(outcome.as_ref().and_then(|outcome| outcome.as_ref().err()).cloned());
            value.set(outcome.and_then(Result::ok).map(Arc::new));
            stale.set(false);
        };
        let job = Job::following(move || {
            let work = start();
            if work.is_some() {
                stale.set(true)
            } else {
                finish(None)
            }
            work.map(|work| work.map(Some).map(finish))
        });
        Self { value, stale, refusal, job }
    }

    /// What is there is dropped too, since it no longer matches anything.
    pub fn cancel(self) {
        self.job.cancel();
        if self.stale.get_untracked() {
            self.value.set(None);
            self.stale.set(false);
        }
    }

    pub fn peek(self) -> Option<Arc<T>> {
        self.value.get_untracked()
    }

    pub fn get(self) -> Option<Arc<T>> {
        self.value.get()
    }
}
