//! Editing a list.

use crate::app::state::Lab;
use crate::refusal::Refusal;
use crate::words::quoted;
use itertools::Itertools;
use leptos::prelude::*;

/// Named things, of which one may be `open` for editing. `on_add` is told the new one's index.
#[component]
pub fn Chips(
    label: &'static str,
    add: &'static str,
    names: Signal<Vec<String>>,
    open: RwSignal<Option<usize>>,
    #[prop(into)] on_add: Callback<(usize,)>,
    #[prop(into)] on_remove: Callback<(usize,)>,
) -> impl IntoView {
    let chip = move |(index, name): (usize, String)| {
        let remove = move |_| {
            open.set(None);
            on_remove.run((index,));
        };
        view! {
            <li class="chip">
                <button aria-expanded=move || (open.get() == Some(index)).to_string() on:click=move |_| open.update(|open| *open = Some(index).filter(|_| *open != Some(index)))>{name.clone()}</button>
                <button class="remove" aria-label=format!("Remove {name}") on:click=remove>"×"</button>
            </li>
        }
    };
    let append = move |_| {
        let index = names.read().len();
        on_add.run((index,));
        open.set(Some(index));
    };
    view! {
        <ul class="chips" aria-label=label>
            {move || names.get().into_iter().enumerate().map(chip).collect_view()}
            <li class="chip"><button on:click=append>{add}</button></li>
        </ul>
    }
}

/// Numbers typed one after another. A slip is refused `at` that path.
#[component]
pub fn NumberList(
    label: &'static str,
    #[prop(into)] at: String,
    #[prop(into)] values: Signal<Vec<f64>>,
    #[prop(into)] on_change: Callback<(Vec<f64>,)>,
) -> impl IntoView {
    let draft = Lab::get().draft;
    let enter = move |event| {
        let text = event_target_value(&event);
        let words = text.split([',', ';', ' ']).filter(|word| !word.is_empty());
        match words.map(|word| word.parse().ok().and_then(crate::stats::defined).ok_or(word)).collect() {
            Ok(values) => on_change.run((values,)),
            Err(word) => draft.refusal.set(Some(
                Refusal::new(format!("{} is not a number. List the values like this: 1, 5, 10.", quoted(word))).at(&at),
            )),
        }
    };
    view! { <label class="field"><span>{label}</span><input type="text" placeholder="1, 5, 10" prop:value=move || values.get().iter().join(", ") on:change=enter /></label> }
}
