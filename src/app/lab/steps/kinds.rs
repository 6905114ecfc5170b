//! The menus and sliders that follow from a kind's description.

use crate::app::controls::{Choices, Select};
use crate::app::fields::{Problem, SettingSlider};
use crate::app::state::Lab;
use crate::experiment::Family;
use crate::setting::{Choice, Kind, Setting};
use leptos::prelude::*;

pub fn kind_choices(kinds: impl Iterator<Item = &'static Kind>) -> Choices {
    kinds.map(|kind| (kind.name.into(), kind.label.into())).collect()
}

pub fn standalone_kinds() -> impl Iterator<Item = &'static Kind> {
    Family::standalone().map(|family| family.kind())
}

/// A kind's sliders, with the rarer ones and any `children` folded away.
#[component]
pub fn KindSettings(
    path: String,
    kind: &'static Kind,
    #[prop(optional)] without: &'static [&'static str],
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let choices = kind
        .choices
        .iter()
        .map(|choice| view! { <ChoiceSelect path=format!("{path}/{}", choice.key) choice /> })
        .collect_view();
    let slider = |&setting: &Setting| view! { <SettingSlider of=path.clone() setting /> };
    let sliders = |rare: bool| {
        kind.settings
            .iter()
            .filter(move |setting| setting.rare == rare && !without.contains(&setting.key))
            .map(slider)
            .collect_view()
    };
    let has_more = children.is_some() || kind.settings.iter().any(|setting| setting.rare);
    view! {
        {sliders(false)}
        {choices}
        {has_more
            .then(|| {
                view! {
                    <details>
                        <summary>"More"</summary>
                        {sliders(true)}
                        {children.map(|children| children())}
                    </details>
                }
            })}
        <Problem at=path.clone() />
    }
}

#[component]
fn ChoiceSelect(path: String, choice: &'static Choice) -> impl IntoView {
    let draft = Lab::get().draft;
    let path = StoredValue::new(path);
    let value = Signal::derive(move || {
        Some(draft.setting(&path.read_value()))
            .filter(|value| !value.is_null())
            .map_or(choice.options[0].0.into(), |value| value.to_string())
    });
    let choices: Choices =
        choice.options.iter().map(|&(json, label)| (json.into(), label.into())).collect();
    view! {
        <Select
            label=choice.label
            choices
            value
            on_change=move |json: String| {
                draft.set_setting(&path.get_value(), json.parse::<serde_json::Value>().ok())
            }
        />
    }
}
