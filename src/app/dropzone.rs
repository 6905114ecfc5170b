//! The three ways in for a file: chosen, dropped anywhere on the page, or pasted.

use crate::app::host;
use crate::app::state::route::{self, Place, Route};
use crate::data::checksum;
use leptos::ev;
use leptos::prelude::*;
use web_sys::{Blob, DragEvent, FileList, HtmlInputElement};

/// The ID of the page's one file input.
const FILE_INPUT: &str = "files";

/// Opens the browser's file picker.
pub fn choose_files() {
    if let Some(input) = document().get_element_by_id(FILE_INPUT) {
        wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(input).click();
    }
}

/// Each text gets a name of its own, so that a second paste is not taken for a new version of the
/// first.
pub fn pasted_file(text: &str) -> Vec<(String, Blob)> {
    let ending = if text.trim_start().starts_with('{') { "json" } else { "txt" };
    let name = format!("pasted-{}.{ending}", &checksum::fingerprint(text.as_bytes())[..6]);
    vec![(name, host::blob(text.as_bytes()))]
}

fn named(files: Option<FileList>) -> Vec<(String, Blob)> {
    let Some(files) = files else { return Vec::new() };
    (0..files.length())
        .filter_map(|index| files.get(index))
        .map(|file| (file.name(), file.into()))
        .collect()
}

/// Files that were dropped on any page, and wait for one that opens them.
#[derive(Clone, Copy)]
pub struct Dropped(RwSignal<Vec<(String, Blob)>>);

impl Dropped {
    pub fn provide() {
        provide_context(Self(RwSignal::default()));
    }
}

/// Takes files that are dropped on a page that opens none to the lab.
#[component]
pub fn Dropzone() -> impl IntoView {
    let Dropped(dropped) = expect_context();
    let route = Route::get();
    let hovering = RwSignal::new(false);
    let has_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
    };
    window_event_listener(ev::dragover, move |event| {
        if has_files(&event) {
            event.prevent_default();
            hovering.set(true);
        }
    });
    window_event_listener(ev::dragleave, move |event| {
        hovering.set(hovering.get_untracked() && event.related_target().is_some());
    });
    window_event_listener(ev::drop, move |event| {
        hovering.set(false);
        if has_files(&event) {
            event.prevent_default();
            dropped.set(named(event.data_transfer().and_then(|transfer| transfer.files())));
            if !matches!(route.place.get_untracked(), Place::Lab { .. } | Place::Check) {
                route::go_to(&route::own_work());
            }
        }
    });
    view! {
        <div class="dropzone" hidden=move || !hovering.get()>
            "Drop a CSV, workbook, zip or experiment. It stays in this browser."
        </div>
    }
}

/// Hands over the files that are chosen, dropped or pasted.
#[component]
pub fn FileInput(
    on_open: Callback<Vec<(String, Blob)>>,
    #[prop(optional)] on_cancel: Option<Callback<()>>,
) -> impl IntoView {
    let Dropped(dropped) = expect_context();
    let open = move |files: Vec<_>| {
        if !files.is_empty() {
            on_open.run(files);
        }
    };
    Effect::new(move || {
        dropped.track();
        let files = std::mem::take(&mut *dropped.write_untracked());
        untrack(|| open(files));
    });
    let pasting = window_event_listener(ev::paste, move |event| {
        if let Some(text) = host::pasted(&event).filter(|text| text.trim().contains('\n')) {
            open(pasted_file(&text));
        }
    });
    on_cleanup(move || pasting.remove());
    let chosen = move |event| {
        let input: HtmlInputElement = event_target(&event);
        open(named(input.files()));
        // Or choosing the same file again would be no change.
        input.set_value("");
    };
    view! {
        <input
            id=FILE_INPUT
            type="file"
            multiple
            hidden
            aria-label="Data files or an experiment"
            on:change=chosen
            on:cancel=move |_: ev::Event| on_cancel.iter().for_each(|on_cancel| on_cancel.run(()))
        />
    }
}
