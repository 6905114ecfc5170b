//! The three ways in for a file: chosen, dropped anywhere on the page, or pasted.

use crate::app::host;
use crate::app::intake::Intake;
use leptos::ev;
use leptos::prelude::*;
use std::hash::{DefaultHasher, Hash, Hasher};
use wasm_bindgen::JsCast;
use web_sys::{DragEvent, FileList, HtmlElement, HtmlInputElement};

const INPUT: &str = "files";

/// Opens the browser's file picker.
pub fn choose_files(intake: Intake, to_join: bool) {
    intake.joining.set_value(to_join);
    if let Some(input) = document().get_element_by_id(INPUT) {
        input.unchecked_into::<HtmlElement>().click();
    }
}

/// Each text gets a name of its own, so that a second paste does not replace the first.
pub fn open_text(intake: Intake, text: &str) {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let ending = if text.trim_start().starts_with('{') { "json" } else { "txt" };
    intake.open(vec![(
        format!("pasted-{:06x}.{ending}", hasher.finish() >> 40),
        host::blob(text.as_bytes()),
    )]);
}

fn open(intake: Intake, files: Option<FileList>) {
    let files: Vec<_> = files
        .iter()
        .flat_map(|files| (0..files.length()).filter_map(|index| files.get(index)))
        .map(|file| (file.name(), file.into()))
        .collect();
    if !files.is_empty() {
        intake.open(files);
    }
}

#[component]
pub fn Dropzone() -> impl IntoView {
    let intake = Intake::get();
    let hovering = RwSignal::new(false);
    let has_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
    };
    let listeners = [
        window_event_listener(ev::dragover, move |event| {
            if has_files(&event) {
                event.prevent_default();
                hovering.set(true);
            }
        }),
        window_event_listener(ev::dragleave, move |event| {
            hovering.set(hovering.get_untracked() && event.related_target().is_some())
        }),
        window_event_listener(ev::drop, move |event| {
            hovering.set(false);
            if has_files(&event) {
                event.prevent_default();
                open(intake, event.data_transfer().and_then(|transfer| transfer.files()));
            }
        }),
        window_event_listener(ev::paste, move |event| {
            if let Some(text) = host::pasted(&event).filter(|text| text.trim().contains('\n')) {
                open_text(intake, &text);
            }
        }),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    let chosen = move |event| {
        let input: HtmlInputElement = event_target(&event);
        open(intake, input.files());
        // Or choosing the same file again would be no change.
        input.set_value("");
    };
    view! {
        <input
            id=INPUT
            type="file"
            multiple
            hidden
            aria-label="Data files or an experiment"
            on:change=chosen
            on:cancel=move |_: ev::Event| intake.joining.set_value(false)
        />
        <div class="dropzone" hidden=move || !hovering.get()>
            "Drop a CSV, workbook, zip or experiment. It stays in this browser."
        </div>
    }
}
