//! Controls for single settings of the experiment.

use super::problem::Problem;
use crate::app::controls::{Choices, Slider};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::data::summary::Profile;
use crate::refusal::Refusal;
use crate::setting::Setting;
use crate::words::quoted;
use itertools::Itertools;
use leptos::prelude::*;
use serde_json::Value;

/// A slider for one setting of the experiment, under the path `of`.
#[component]
pub fn SettingSlider(
    #[prop(into)] of: String,
    setting: Setting,
    /// What the setting is while the user leaves it out.
    #[prop(into, optional)]
    automatic: Option<Signal<Option<f64>>>,
    /// The words on the button that goes back to that.
    #[prop(optional)]
    reset: Option<&'static str>,
    #[prop(into, default = f64::INFINITY.into())] most: Signal<f64>,
) -> impl IntoView {
    let draft = Lab::get().draft;
    let path = StoredValue::new(format!("{of}/{}", setting.key));
    let own = memo(move || draft.setting(&path.read_value()).as_f64());
    let value = memo(move || own.get().or_else(|| automatic?.get()));
    let set = move |value: Value| draft.set_setting(&path.get_value(), value);
    view! {
        <Slider setting value most on_change=set>
            {reset
                .map(|words| {
                    view! {
                        " "
                        <button
                            class="link"
                            hidden=move || own.read().is_none()
                            on:click=move |_| set(Value::Null)
                        >
                            {words}
                        </button>
                    }
                })}
        </Slider>
        <Problem at=path.get_value() />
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
        match words
            .map(|word| word.parse().ok().and_then(crate::stats::defined).ok_or(word))
            .collect()
        {
            Ok(values) => on_change.run((values,)),
            Err(word) => draft.refusal.set(Some(
                Refusal::new(format!(
                    "{} is not a number. List the values like this: 1, 5, 10.",
                    quoted(word)
                ))
                .at(&at),
            )),
        }
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <input
                type="text"
                placeholder="1, 5, 10"
                prop:value=move || values.get().iter().join(", ")
                on:change=enter
            />
        </label>
    }
}

/// The names of the data's columns.
pub fn column_choices() -> Signal<Choices> {
    let summary = Lab::get().results.summary;
    let choice = |column: &Profile| (column.name.clone(), column.name.clone());
    Signal::derive(move || {
        summary.read().iter().flat_map(|summary| &summary.columns).map(choice).collect()
    })
}
