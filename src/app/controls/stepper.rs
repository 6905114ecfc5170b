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
            let (next, last) =
                (index.get_untracked() + total.div_ceil(MOST_FRAMES), count.get_untracked().saturating_sub(1));
            go(next.min(last));
            if next >= last {
                playing.set(false);
            }
        };
        let timer = set_interval_with_handle(advance, Duration::from_millis(if total > 20 { 200 } else { 700 }));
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
            <span class="note">{move || format!("{} {} of {}", crate::app::format::upper_first(noun), index.get() + 1, count.get())}</span>
            <button aria-label=format!("Previous {noun}") disabled=alone on:click=move |_| go(index.get() + count.get() - 1)>"‹"</button>
            <button class="play" disabled=alone on:click=toggle>{move || if playing.get() { "Pause" } else { "Play" }}</button>
            <button aria-label=format!("Next {noun}") disabled=alone on:click=move |_| go(index.get() + 1)>"›"</button>
        </div>
    }
}
