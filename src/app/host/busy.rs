//! Whether the page has work under way.

use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use leptos::prelude::*;

thread_local! {
    static UNDER_WAY: ArcRwSignal<usize> = ArcRwSignal::new(0);
}

/// For `aria-busy`. A new page counts as busy until its first work has had a frame to start.
pub fn page_is_busy() -> impl Fn() -> String + Send {
    let started = RwSignal::new(false);
    Effect::new(move || request_animation_frame(move || started.set(true)));
    move || (UNDER_WAY.with(|count| count.get() > 0) || !started.get()).to_string()
}

/// Runs `work`, and counts the page as busy until it ends or is aborted.
pub fn spawn(work: impl Future<Output = ()> + 'static) -> AbortHandle {
    spawn_boxed(work.boxed_local())
}

pub fn spawn_boxed(work: LocalBoxFuture<'static, ()>) -> AbortHandle {
    let (work, handle) = abortable(work);
    UNDER_WAY.with(|count| *count.write() += 1);
    leptos::task::spawn_local(async move {
        let _ = work.await;
        // Work that this one's result sets off has started by the next tick, so the page never
        // looks idle in between.
        leptos::task::tick().await;
        UNDER_WAY.with(|count| *count.write() -= 1);
    });
    handle
}
