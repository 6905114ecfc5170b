//! Cached values that never miss a change.
//!
//! A view that reads two bare memos, the first derived from the second, does not hear of a change to the second
//! that leaves the first as it was: checking the first uses the news up. So each reader listens through a relay of
//! its own, which keeps the news until the reader asks.
#![expect(clippy::disallowed_types, reason = "this is the one place that wraps Memo")]

use leptos::prelude::*;
use leptos::reactive::graph::Observer;

/// Computes again when what it reads changes, and tells its readers only if the value differs.
pub fn memo<T: Clone + PartialEq + Send + Sync + 'static>(
    compute: impl Fn() -> T + Send + Sync + 'static,
) -> Signal<T> {
    memo_unless(Box::new(compute), |old, new| old == new)
}

/// Like [`memo`], with `same` in place of equality.
pub fn memo_unless<T: Clone + Send + Sync + 'static>(
    compute: Box<dyn Fn() -> T + Send + Sync>,
    same: fn(&T, &T) -> bool,
) -> Signal<T> {
    let cached = Memo::new_owning(move |old: Option<T>| {
        let new = compute();
        let changed = !old.is_some_and(|old| same(&old, &new));
        (new, changed)
    });
    Signal::derive(move || {
        relay(Box::new(move || cached.with(|_| ())));
        cached.get_untracked()
    })
}

fn relay(listen: Box<dyn Fn() + Send + Sync>) {
    if Observer::get().is_some() {
        Memo::new_with_compare(move |_| listen(), |_, _| true).get();
    }
}
