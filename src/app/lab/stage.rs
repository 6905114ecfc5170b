//! Views by name: all at once, or in present mode one at a time.

use super::views::named;
use crate::app::host;
use crate::app::memo::memo;
use crate::app::presentation::Presentation;
use crate::course::View;
use leptos::prelude::*;

#[component]
pub fn Stage(
    #[prop(into)] views: Signal<Vec<View>>,
    /// Told whether it was forwards, when a presentation moves past the first view or the last.
    #[prop(optional)]
    on_leave: Option<Callback<bool>>,
) -> impl IntoView {
    let presentation = Presentation::get();
    let wanted = RwSignal::new(0_usize);
    // These go with another view, and would make an empty slide.
    let is_slide = |view: &View| !matches!(view, View::Headline | View::TimeMachine);
    let slides = memo(move || views.get().into_iter().filter(is_slide).collect::<Vec<_>>());
    let slide = memo(move || wanted.get().min(slides.read().len().saturating_sub(1)));
    let turn = move |forwards: bool| {
        let next = slide.get_untracked().checked_add_signed(if forwards { 1 } else { -1 });
        match next.filter(|&next| next < slides.get_untracked().len()) {
            Some(next) => wanted.set(next),
            None => on_leave.into_iter().for_each(|leave| leave.run(forwards)),
        }
    };
    let reveal = move || presentation.revealed.update(|revealed| *revealed = !*revealed);
    let keys = window_event_listener(leptos::ev::keydown, move |event| {
        let is_taken = event.ctrl_key() || event.meta_key() || event.alt_key();
        if presentation.on.get_untracked() && !is_taken {
            match event.key().as_str() {
                "Escape" => presentation.toggle(),
                "t" | "T" => reveal(),
                "PageDown" => turn(true),
                "PageUp" => turn(false),
                _ if host::focus_is_on("input, select, textarea, [role=slider]") => {}
                "ArrowRight" => turn(true),
                "ArrowLeft" => turn(false),
                _ => {}
            }
        }
    });
    on_cleanup(move || keys.remove());
    let shown = move || {
        let alone = slides.read().get(slide.get()).copied().filter(|_| presentation.on.get());
        views
            .get()
            .into_iter()
            .filter(|view| !is_slide(view) || alone.is_none_or(|alone| alone == *view))
            .collect::<Vec<_>>()
    };
    view! {
        <Show when=move || presentation.on.get()>
            <div class="actions" role="group" aria-label="Talk">
                <button aria-label="Previous view" on:click=move |_| turn(false)>
                    "‹"
                </button>
                <button aria-label="Next view" on:click=move |_| turn(true)>
                    "›"
                </button>
                <span class="note">
                    {move || format!("View {} of {}", slide.get() + 1, slides.read().len().max(1))}
                </span>
                <button title="Or press T" on:click=move |_| reveal()>
                    {move || {
                        if presentation.revealed.get() {
                            "Hide the truth"
                        } else {
                            "Reveal the truth"
                        }
                    }}
                </button>
            </div>
        </Show>
        <For each=shown key=|view| *view children=named />
    }
}
