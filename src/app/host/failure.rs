//! Failures that no setting caused, such as a worker that died. The same work may well succeed the
//! next time.

use crate::refusal::Refusal;
use leptos::prelude::*;

thread_local! {
    static LATEST: ArcRwSignal<Option<Refusal>> = ArcRwSignal::new(None);
    static AGAIN: ArcTrigger = ArcTrigger::new();
}

/// Shows `message` over the page, and gives it back for the work that failed.
pub fn report(message: impl Into<String>) -> Refusal {
    let refusal = Refusal::new(message);
    LATEST.with(|latest| latest.set(Some(refusal.clone())));
    refusal
}

pub fn latest() -> Option<Refusal> {
    LATEST.with(|latest| latest.get())
}

pub fn dismiss() {
    LATEST.with(|latest| latest.set(None));
}

/// Starts again all the work that has called [`follow`].
pub fn try_again() {
    dismiss();
    AGAIN.with(|again| again.notify());
}

pub fn follow() {
    AGAIN.with(|again| again.track());
}
