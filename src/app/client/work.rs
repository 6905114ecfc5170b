//! Work that follows the state: a newer request supersedes an older one.

use crate::app::host::busy::spawn_boxed;
use crate::app::host::failure;
use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture};
use leptos::prelude::*;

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
