//! Choosing among a few things.

use crate::app::host;
use crate::app::memo::memo;
use crate::words::{from_key, key_of};
use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// `(key, label)`.
pub type Choices = Vec<(String, String)>;

/// Each value under the name that an experiment gives it.
pub fn choices_of<T: Serialize + Copy>(
    values: impl IntoIterator<Item = T>,
    label: impl Fn(T) -> &'static str,
) -> Choices {
    values.into_iter().map(|value| (key_of(&value), label(value).to_owned())).collect()
}

#[component]
pub fn Select(
    #[prop(into)] label: String,
    #[prop(into)] choices: Signal<Choices>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<(String,)>,
    /// Leaves the label to screen readers.
    #[prop(optional)]
    bare: bool,
    /// For a menu of actions. A key opens it, where it would otherwise choose the next one.
    #[prop(optional)]
    acts: bool,
) -> impl IntoView {
    let choices = memo(move || choices.get());
    // A choice that is refused, or that is an action, springs back.
    let chosen = Trigger::new();
    let option = move |(key, label): (String, String)| {
        let own = key.clone();
        let selected = move || {
            chosen.track();
            value.get() == own
        };
        view! {
            <option value=key prop:selected=selected>
                {label}
            </option>
        }
    };
    let unlisted = move || {
        let value = value.get();
        (!choices.read().iter().any(|(key, _)| *key == value))
            .then(|| option((value.clone(), value)))
    };
    let change = move |event| {
        on_change.run((event_target_value(&event),));
        chosen.notify();
    };
    let press = move |event: leptos::ev::KeyboardEvent| {
        let key = event.key();
        let steps =
            key.starts_with("Arrow") || key.starts_with("Page") || key == "Home" || key == "End";
        let types = key.trim().chars().count() == 1 && !event.ctrl_key() && !event.meta_key();
        if acts && (steps || types) && !event.alt_key() {
            event.prevent_default();
            host::open_menu(&event_target(&event));
        }
    };
    view! {
        <label class="field" class:bare=bare>
            <span>{label.clone()}</span>
            <select aria-label=label on:change=change on:keydown=press>
                {unlisted}
                {move || choices.get().into_iter().map(option).collect_view()}
            </select>
        </label>
    }
}

/// A [`Select`] among the values of a plain enum. `choices` come from [`choices_of`].
#[component]
pub fn EnumSelect<T, F>(
    #[prop(into)] label: String,
    #[prop(into)] choices: Signal<Choices>,
    value: Signal<T>,
    on_change: F,
    #[prop(optional)] bare: bool,
) -> impl IntoView
where
    T: Serialize + DeserializeOwned + Clone + Send + Sync + 'static,
    F: Fn(T) + Send + Sync + 'static,
{
    let change = move |key: String| from_key(&key).into_iter().for_each(&on_change);
    view! {
        <Select
            label
            choices
            value=Signal::derive(move || key_of(&value.get()))
            on_change=change
            bare
        />
    }
}

#[component]
pub fn Segmented(
    label: &'static str,
    choices: &'static [&'static str],
    #[prop(into)] value: Signal<usize>,
    #[prop(into)] on_change: Callback<(usize,)>,
) -> impl IntoView {
    let button = move |(index, &choice): (usize, &&'static str)| {
        view! {
            <button
                aria-pressed=move || (value.get() == index).to_string()
                on:click=move |_| on_change.run((index,))
            >
                {choice}
            </button>
        }
    };
    view! {
        <div class="segmented" role="group" aria-label=label>
            {choices.iter().enumerate().map(button).collect_view()}
        </div>
    }
}

#[component]
pub fn Switch(
    #[prop(into)] label: String,
    #[prop(into)] on: Signal<bool>,
    #[prop(into)] on_change: Callback<(bool,)>,
) -> impl IntoView {
    view! {
        <label class="switch">
            <input
                type="checkbox"
                prop:checked=on
                on:change=move |event| on_change.run((event_target_checked(&event),))
            />
            <span>{label}</span>
        </label>
    }
}
