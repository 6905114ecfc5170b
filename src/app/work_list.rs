//! Links to the experiments that were last worked on.

use crate::app::state::recent::Work;
use leptos::prelude::*;

#[component]
pub fn WorkList(all: Vec<Work>) -> impl IntoView {
    let entry = |Work { title, fragment, time, .. }| {
        let time = js_sys::Date::new(&time.into());
        let day = String::from(time.to_date_string());
        let when = format!("{day}, {:02}:{:02}", time.get_hours(), time.get_minutes());
        view! {
            <li>
                <a href=fragment>{title}</a>
                <small>{when}</small>
            </li>
        }
    };
    if all.is_empty() {
        return view! { <p class="note">"Other experiments that you work on will be listed here."</p> }.into_any();
    }
    view! {
        <ul class="recent" aria-label="Recent work">
            {all.into_iter().map(entry).collect_view()}
        </ul>
    }
    .into_any()
}
