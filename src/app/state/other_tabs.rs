//! Uploads are stored by name, for all tabs. If another tab replaces or removes one that this tab's experiment
//! uses, this tab stores its own again, so that a reload finds the same data.

use super::library::{CHANGED_UPLOAD, Library};
use super::{Draft, work};
use crate::app::host::{self, storage};
use futures::future::AbortHandle;
use leptos::prelude::*;

pub fn guard_uploads(draft: Draft) {
    let (library, following) = (Library::get(), StoredValue::new(Vec::<AbortHandle>::new()));
    let listener = window_event_listener(leptos::ev::storage, move |event| {
        if let Some((name, _)) = storage::noted::<(String, f64)>(CHANGED_UPLOAD, &event) {
            following.write_value().push(work::spawn(follow(library, draft, name)));
        }
    });
    on_cleanup(move || {
        listener.remove();
        following.read_value().iter().for_each(AbortHandle::abort);
    });
}

async fn follow(library: Library, draft: Draft, name: String) {
    let experiment = draft.peek();
    let used = experiment.data.files().into_iter().find(|(_, choices)| choices.file == name);
    let (stored, own) = (library.stored(&name).await, library.find(&name));
    let Some(((path, _), own)) = used.zip(own) else { return library.adopt(name, stored) };
    let Some(stored) = stored else { return library.add(name, own.contents) };
    if host::same_bytes(&own.contents, &stored).await {
        return;
    }
    let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let mut names = (1..).map(|number| format!("{stem} (earlier {number}){ending}"));
    let earlier = names.find(|name| library.find(name).is_none()).unwrap_or_default();
    library.add(earlier.clone(), own.contents);
    draft.set(&format!("{path}/file"), earlier);
    library.adopt(name, Some(stored));
}
