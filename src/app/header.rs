//! The bar at the top of every page.

use crate::app::host::busy;
use crate::app::presentation::Presentation;
use crate::app::state::route::{Place, Route};
use leptos::prelude::*;
use std::time::Duration;
use wasm_bindgen_futures::JsFuture;

/// `children` are the page's own buttons.
#[component]
pub fn Header(title: String, #[prop(optional)] children: Option<Children>) -> impl IntoView {
    let route = Route::get();
    document().set_title(&format!("{title} · Hindsight"));
    let place = route.place.get_untracked();
    let current = |is_here: bool| is_here.then_some("page");
    view! {
        <header class="top">
            <a class="brand" href="#/">
                <span
                    class="logo"
                    aria-hidden="true"
                    inner_html=include_str!("../../public/logo.svg")
                ></span>
                "Hindsight"
            </a>
            <nav aria-label="Pages">
                <a
                    href="#/lessons"
                    aria-current=current(matches!(place, Place::Lessons | Place::Lesson(_)))
                >
                    "Lessons"
                </a>
                <a href=route.lab aria-current=current(matches!(place, Place::Lab { .. }))>
                    "Lab"
                </a>
                <a
                    href=route.check
                    aria-label="Check a backtest"
                    aria-current=current(place == Place::Check)
                >
                    "Check"
                    <span class="rest">" a backtest"</span>
                </a>
                <a href="#/teaching" aria-current=current(place == Place::Teaching)>
                    "Teaching"
                </a>
            </nav>
            <span class="note promise">"Your data never leaves this browser"</span>
            {children.map(|children| children())}
        </header>
    }
}

#[component]
pub fn PresentButton() -> impl IntoView {
    let presentation = Presentation::get();
    view! {
        <button class="present" on:click=move |_| presentation.toggle()>
            "Present"
        </button>
    }
}

#[component]
pub fn CopyLink(
    link: Signal<String>,
    #[prop(default = "Copy link")] label: &'static str,
) -> impl IntoView {
    let copied = RwSignal::new(false);
    // Over plain http there is no clipboard, so the link is shown whole, ready to copy.
    let shown = RwSignal::new(false);
    let field = NodeRef::<leptos::html::Textarea>::new();
    Effect::new(move || {
        if let Some(field) = field.get().filter(|_| shown.get()) {
            field.set_value(&link.get());
            let _ = field.focus();
            field.select();
        }
    });
    let copy = move |_| {
        let link = link.get_untracked();
        let clipboard = window().navigator().clipboard();
        busy::spawn(async move {
            if clipboard.is_undefined()
                || JsFuture::from(clipboard.write_text(&link)).await.is_err()
            {
                return shown.set(true);
            }
            copied.set(true);
            set_timeout(move || copied.set(false), Duration::from_millis(1500));
        });
    };
    view! {
        <button
            class="primary copy"
            aria-live="polite"
            disabled=move || link.read().is_empty()
            on:click=copy
        >
            {move || if copied.get() { "Copied" } else { label }}
        </button>
        <Show when=move || shown.get()>
            <div
                class="card by-hand"
                role="dialog"
                aria-label="Copy the link"
                on:keydown=move |event| {
                    if event.key() == "Escape" {
                        shown.set(false);
                    }
                }
            >
                <p>
                    "This browser does not let the page copy. The link is selected: press Ctrl+C or ⌘C."
                </p>
                <textarea node_ref=field readonly rows="4" aria-label="Link"></textarea>
                <button on:click=move |_| shown.set(false)>"Close"</button>
            </div>
        </Show>
    }
}
