//! The controls, as four steps.

mod candidates;
mod data;
mod features;
mod leaks;
mod model;
mod runs;
mod target;
mod validation;

use crate::app::controls::{Choices, Problem, Select, SettingSlider};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::classroom::{Access, STEPS};
use crate::experiment::Family;
use crate::setting::{Choice, Kind, Setting};
use leptos::prelude::*;

#[component]
pub fn Steps() -> impl IntoView {
    let lab = Lab::get();
    let run = memo(move || lab.run());
    view! {
        <Step index=0><data::DataStep /></Step>
        <Step index=1><target::TargetControls /><features::Features /></Step>
        <runs::Runs />
        {move || {
            let run = run.get();
            view! {
                <Step index=2><validation::SplitControls path=format!("/runs/{run}/split") run /><runs::SameSplit run /></Step>
                <Step index=3><model::ModelControls path=format!("/runs/{run}/model") /></Step>
                {(lab.draft.brief().access(3) == Access::Open).then(|| view! { <leaks::Leaks run /> })}
            }
        }}
    }
}

#[component]
fn Step(index: usize, children: Children) -> impl IntoView {
    let access = Lab::get().draft.brief().access(index);
    (access != Access::Hidden).then(|| {
        view! {
            <section class="step" aria-label=STEPS[index]>
                <h2><span class="number">{index + 1}</span>{STEPS[index]}{(access == Access::Locked).then(|| view! { <span class="badge">"Locked"</span> })}</h2>
                <fieldset class="stacked" disabled=access == Access::Locked>{children()}</fieldset>
            </section>
        }
    })
}

fn kind_choices<'a>(kinds: impl IntoIterator<Item = &'a &'static Kind>) -> Choices {
    kinds.into_iter().map(|kind| (kind.name.into(), kind.label.into())).collect()
}

/// Boosting stands alone too, with trees of its own.
fn single_models() -> impl Iterator<Item = &'static &'static Kind> {
    Family::KINDS.iter().filter(|kind| !Family::is_ensemble(kind.name) || kind.name == "boosting")
}

/// The kind at `path`. It changes only when the kind does, so a slider survives its own drag.
fn kind_at(path: &str, kinds: &'static [&'static Kind]) -> Signal<Option<&'static Kind>> {
    let (draft, path) = (Lab::get().draft, format!("{path}/kind"));
    memo(move || {
        let name = draft.text_at(&path);
        kinds.iter().copied().find(|kind| kind.name == name)
    })
}

/// A kind's sliders, with the rarer ones and any `children` folded away.
#[component]
fn KindSettings(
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
        {has_more.then(|| view! { <details><summary>"More"</summary>{sliders(true)}{children.map(|children| children())}</details> })}
        <Problem at=path.clone() />
    }
}

#[component]
fn ChoiceSelect(path: String, choice: &'static Choice) -> impl IntoView {
    let (draft, path) = (Lab::get().draft, StoredValue::new(path));
    let value = Signal::derive(move || {
        Some(draft.at(&path.read_value()))
            .filter(|value| !value.is_null())
            .map_or(choice.options[0].0.into(), |value| value.to_string())
    });
    let choices: Choices = choice.options.iter().map(|&(json, label)| (json.into(), label.into())).collect();
    view! { <Select label=choice.label choices value on_change=move |json: String| draft.set(&path.get_value(), json.parse::<serde_json::Value>().ok()) /> }
}
