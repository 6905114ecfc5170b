//! Cached values that never miss a change.
//!
//! A view that reads two bare memos, the first derived from the second, does not hear of a change
//! to the second that leaves the first as it was: checking the first recomputes the second, which
//! then counts as unchanged. So each reader listens through a small memo of its own, which stays
//! marked until that reader has looked.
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

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    #[test]
    fn a_reader_of_two_memos_hears_of_a_change_that_only_the_second_shows() {
        Owner::new().with(|| {
            let source = RwSignal::new(1);
            let second = memo(move || source.get());
            let first = memo(move || second.get() > 100);
            let runs = Arc::new(AtomicUsize::new(0));
            let counted = runs.clone();
            let reader = Memo::new(move |_| {
                counted.fetch_add(1, Ordering::Relaxed);
                (first.get(), second.get())
            });
            assert_eq!(reader.get_untracked(), (false, 1));
            source.set(2);
            assert_eq!(reader.get_untracked(), (false, 2));
            // The same value again is no news.
            source.set(2);
            reader.get_untracked();
            assert_eq!(runs.load(Ordering::Relaxed), 2);
        });
    }
}
