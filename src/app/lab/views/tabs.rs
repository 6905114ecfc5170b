use super::{
    RunInFocus, coefficients, data, ensemble, forecasts, point_in_time, resamples, scores,
};
use crate::app::client::Standing;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Tab};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

const TABS: &[(Tab, &str)] = &[
    (Tab::Forecasts, "Forecasts"),
    (Tab::Scores, "Scores"),
    (Tab::Resamples, "Resamples"),
    (Tab::Ensemble, "Ensemble"),
    (Tab::Coefficients, "Coefficients"),
    (Tab::PointInTime, "Point in time"),
    (Tab::Data, "Data"),
];

#[component]
pub fn Tabs() -> impl IntoView {
    let lab = Lab::get();
    let current = memo(move || lab.focus.tab.get());
    let studied = memo(move || Tab::of_study(&lab.draft.get()));
    let button = move |(index, &(tab, name)): (usize, &(Tab, &'static str))| {
        let step = move |event: leptos::ev::KeyboardEvent| {
            let offset = [("ArrowRight", 1), ("ArrowLeft", TABS.len() - 1)]
                .into_iter()
                .find(|(key, _)| *key == event.key())?
                .1;
            let (next, name) = TABS[(index + offset) % TABS.len()];
            lab.focus.tab.set(next);
            document()
                .get_element_by_id(&format!("tab-{}", name.replace(' ', "-")))?
                .unchecked_into::<web_sys::HtmlElement>()
                .focus()
                .ok()
        };
        view! {
            <button
                role="tab"
                id=format!("tab-{}", name.replace(' ', "-"))
                aria-selected=move || (current.get() == tab).to_string()
                tabindex=move || if current.get() == tab { 0 } else { -1 }
                on:click=move |_| lab.focus.tab.set(tab)
                on:keydown=move |event| step(event).unwrap_or(())
            >
                {name}
            </button>
        }
    };
    // The reading of the data holds whatever becomes of the runs.
    let standing = memo(move || {
        if current.get() == Tab::Data { Standing::Current } else { lab.results.standing.get() }
    });
    let is_about_a_run = move || match current.get() {
        Tab::Data => false,
        Tab::Resamples => studied.get() != Some(Tab::Resamples),
        _ => true,
    };
    view! {
        <section class="card tabs" aria-label="Details">
            <header>
                <div role="tablist" aria-label="Details">
                    {TABS.iter().enumerate().map(button).collect_view()}
                </div>
                <Show when=is_about_a_run>
                    <RunInFocus />
                </Show>
            </header>
            <div
                role="tabpanel"
                aria-label=move || {
                    TABS.iter().find(|(tab, _)| *tab == current.get()).map(|(_, name)| *name)
                }
            >
                <ResultView of=standing>
                    {move || match current.get() {
                        Tab::Forecasts => view! { <forecasts::Forecasts /> }.into_any(),
                        Tab::Scores => view! { <scores::ScoresView /> }.into_any(),
                        Tab::Resamples => view! { <resamples::Resamples /> }.into_any(),
                        Tab::Coefficients => view! { <coefficients::Coefficients /> }.into_any(),
                        Tab::Ensemble => view! { <ensemble::Ensemble /> }.into_any(),
                        Tab::PointInTime => view! { <point_in_time::PointInTime /> }.into_any(),
                        Tab::Data => view! { <data::DataTab /> }.into_any(),
                    }}
                </ResultView>
            </div>
        </section>
    }
}
