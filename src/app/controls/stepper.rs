use leptos::prelude::*;
use std::time::Duration;

/// Steps or plays through `count` things, each called a `noun`.
#[component]
pub fn Stepper(
    noun: &'static str,
    #[prop(into)] index: Signal<usize>,
    #[prop(into)] count: Signal<usize>,
    #[prop(into)] on_change: Callback<(usize,)>,
) -> impl IntoView {
    const MOST_FRAMES: usize = 60;
    let playing = RwSignal::new(false);
    let go = move |to: usize| on_change.run((to % count.get_untracked().max(1),));
    Effect::new(move || {
        if !playing.get() {
            return;
        }
        let total = count.get_untracked();
        let advance = move || {
            let next = index.get_untracked() + total.div_ceil(MOST_FRAMES);
            let last = count.get_untracked().saturating_sub(1);
            go(next.min(last));
            if next >= last {
                playing.set(false);
            }
        };
        let timer = set_interval_with_handle(
            advance,
            Duration::from_millis(if total > 20 { 200 } else { 700 }),
        );
        on_cleanup(move || timer.into_iter().for_each(|timer| timer.clear()));
    });
    let toggle = move |_| {
        if !playing.get() {
            go(0);
        }
        playing.set(!playing.get());
    };
    let alone = move || count.get() < 2;
    view! {
        <div class="stepper" role="group" aria-label=format!("Step through each {noun}")>
            <span class="note">
                {move || {
                    format!(
                        "{} {} of {}",
                        crate::format::upper_first(noun),
                        index.get() + 1,
                        count.get(),
                    )
                }}
            </span>
            <button
                aria-label=format!("Previous {noun}")
                disabled=alone
                on:click=move |_| go(index.get() + count.get() - 1)
            >
                "‹"
            </button>
            <button class="play" disabled=alone on:click=toggle>
                {move || if playing.get() { "Pause" } else { "Play" }}
            </button>
            <button
                aria-label=format!("Next {noun}")
                disabled=alone
                on:click=move |_| go(index.get() + 1)
            >
                "›"
            </button>
        </div>
    }
}

/// Drags through `count` dated things.
#[component]
pub fn DateSlider(
    label: &'static str,
    #[prop(into)] index: Signal<usize>,
    #[prop(into)] count: Signal<usize>,
    date: Signal<Option<String>>,
    #[prop(into)] on_change: Callback<(usize,)>,
) -> impl IntoView {
    let last = move || count.get().saturating_sub(1);
    view! {
        <div class="slider test dated">
            <span class="name">{label}</span>
            <input
                type="range"
                aria-label=label
                aria-valuetext=date
                min="0"
                max=last
                style=move || {
                    format!("--filled:{}%", 100.0 * index.get() as f64 / last().max(1) as f64)
                }
                prop:value=move || index.get().min(last())
                on:input=move |event| {
                    on_change.run((event_target_value(&event).parse().unwrap_or(0),))
                }
            />
            <span class="note">{date}</span>
        </div>
    }
}
