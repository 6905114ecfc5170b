//! Uploads are stored by name, for all tabs. If another tab replaces or removes one that this tab's
//! experiment uses, this tab stores its own again, so that a reload finds the same data.

use crate::app::host::{self, busy, storage};
use crate::app::state::Draft;
use crate::app::uploads::{CHANGED_UPLOAD, Library};
use futures::future::AbortHandle;
use leptos::prelude::*;

pub fn guard_uploads(draft: Draft) {
    let library = Library::get();
    let following = StoredValue::new(Vec::<AbortHandle>::new());
    let listener = window_event_listener(leptos::ev::storage, move |event| {
        if let Some((name, _)) = storage::noted::<(String, f64)>(CHANGED_UPLOAD, &event) {
            following.write_value().push(busy::spawn(follow(library, draft, name)));
        }
    });
    on_cleanup(move || {
        listener.remove();
        following.read_value().iter().for_each(AbortHandle::abort);
    });
}

async fn follow(library: Library, draft: Draft, name: String) {
    let experiment = draft.peek();
    let used = experiment.data.files().iter().position(|(_, choices)| choices.file == name);
    let stored = library.stored(&name).await;
    let own = library.find(&name);
    let Some((index, own)) = used.zip(own) else { return library.adopt(name, stored) };
    let Some(stored) = stored else { return library.add(name, own.contents) };
    if host::same_bytes(&own.contents, &stored).await {
        return;
    }
    let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let mut names = (1..).map(|number| format!("{stem} (earlier {number}){ending}"));
    let earlier = names.find(|name| library.find(name).is_none()).unwrap_or_default();
    library.add(earlier.clone(), own.contents);
    draft.update(|experiment| {
        if let Some(choices) = experiment.data.file_mut(index) {
            choices.file.clone_from(&earlier);
        }
    });
    library.adopt(name, Some(stored));
}
