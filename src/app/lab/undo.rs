//! Saying what an action did, and taking it back.

use crate::app::host;
use crate::app::intake::Intake;
use crate::app::state::Lab;
use leptos::prelude::*;

/// Work that is still under way would change the experiment again, so it ends first.
fn undo(lab: Lab, intake: Intake) {
    intake.dismiss();
    lab.draft.undo();
}

#[component]
pub fn UndoButton() -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let keys = window_event_listener(leptos::ev::keydown, move |event| {
        let is_undo =
            (event.ctrl_key() || event.meta_key()) && !event.shift_key() && event.key() == "z";
        if is_undo && !host::is_typing() {
            event.prevent_default();
            undo(lab, intake);
        }
    });
    on_cleanup(move || keys.remove());
    // While the notice offers Undo, this one only keeps its place.
    let class = move || if lab.draft.notice.read().is_some() { "undo unseen" } else { "undo" };
    view! {
        <button
            class=class
            disabled=move || !lab.draft.can_undo()
            on:click=move |_| undo(lab, intake)
        >
            "Undo"
        </button>
    }
}

#[component]
pub fn ChangeNotice() -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let notice = move || {
        let text = lab.draft.notice.get()?;
        Some(view! {
            <section class="changed" aria-label="What changed">
                <span>{text}</span>
                <button on:click=move |_| undo(lab, intake)>"Undo"</button>
                <button
                    class="remove"
                    aria-label="Dismiss"
                    on:click=move |_| lab.draft.notice.set(None)
                >
                    "×"
                </button>
            </section>
        })
    };
    view! {
        <div aria-live="polite" class="announcer">
            {notice}
        </div>
    }
}
