use crate::app::client::work::Job;
use crate::app::host;
use leptos::prelude::*;

/// Builds its children in a task of their own, so that the first result need not wait for them.
#[component]
pub fn Later(children: ChildrenFn) -> impl IntoView {
    let is_due = RwSignal::new(false);
    Job::following(move || {
        Some(async move {
            host::sleep(0).await;
            is_due.set(true);
        })
    });
    move || is_due.get().then(|| children())
}
