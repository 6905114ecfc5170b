//! Step 4: a model, and the ensembles around it. It reads from the inside out, as it is built.

use super::{KindSettings, kind_at, kind_choices};
use crate::app::controls::{Problem, Select, SettingSlider, Switch};
use crate::app::state::Lab;
use crate::experiment::{Family, propose};
use crate::resample::{BLOCK, Scheme};
use crate::setting::Kind;
use leptos::prelude::*;
use serde_json::{Value, json};

fn kinds(ensembles: bool) -> impl Iterator<Item = &'static &'static Kind> {
    Family::KINDS.iter().filter(move |kind| Family::is_ensemble(kind.name) == ensembles)
}

#[component]
pub fn ModelControls(path: String) -> impl IntoView {
    let (draft, own) = (Lab::get().draft, path.clone());
    let wrap = move |kind: String| draft.set(&own, propose::wrapped(&kind, untrack(|| draft.at(&own))));
    view! {
        <Layers path />
        <Select label="Wrap it in an ensemble" bare=true choices=kind_choices(kinds(true)) value="+ Wrap it in an ensemble…".to_owned() on_change=wrap />
    }
}

#[component]
fn Layers(path: String) -> AnyView {
    let kind = kind_at(&path, Family::KINDS);
    let layer = move |kind: &'static Kind| {
        let path = path.clone();
        if Family::is_ensemble(kind.name) {
            view! { <Ensemble path kind /> }.into_any()
        } else {
            view! { <Single path kind /> }.into_any()
        }
    };
    let layer = StoredValue::new(layer);
    (move || kind.get().map(|kind| layer.read_value()(kind))).into_any()
}

#[component]
fn Single(path: String, kind: &'static Kind) -> impl IntoView {
    let (draft, own) = (Lab::get().draft, path.clone());
    let change = move |name: String| {
        draft.set(&own, json!({ "kind": name, "features": untrack(|| draft.at(&format!("{own}/features"))) }))
    };
    view! {
        <Select label="Model" bare=true choices=kind_choices(kinds(false)) value=kind.name.to_owned() on_change=change />
        <p class="note">{kind.help}</p>
        <KindSettings path=path.clone() kind><FeatureSubset path=format!("{path}/features") /></KindSettings>
    }
}

#[component]
fn Ensemble(path: String, kind: &'static Kind) -> impl IntoView {
    let (draft, own) = (Lab::get().draft, path.clone());
    let unwrap = move |_| draft.set(&own, untrack(|| draft.at(&format!("{own}/model"))));
    view! {
        <Layers path=format!("{path}/model") />
        <div class="nested" role="group" aria-label=kind.label>
            <h3>{kind.label}<button class="remove" aria-label=format!("Remove {}", kind.label.to_lowercase()) on:click=unwrap>"×"</button></h3>
            <p class="note">{kind.help}</p>
            <KindSettings path=path.clone() kind />
            {(kind.name == "bagging").then(|| view! { <BootstrapControls path=format!("{path}/bootstrap") /> })}
        </div>
    }
}

#[component]
fn BootstrapControls(path: String) -> impl IntoView {
    let (draft, kind, path) = (Lab::get().draft, kind_at(&path, Scheme::KINDS), StoredValue::new(path));
    let change = move |name: String| {
        let block = if name == "iid" { Value::Null } else { untrack(|| draft.at(&path.read_value()))["block"].clone() };
        draft.set(&path.get_value(), json!({ "kind": name, "block": block }));
    };
    view! {
        <Select label="Bootstrap" bare=true choices=kind_choices(Scheme::KINDS) value=Signal::derive(move || kind.get().map_or("", |kind| kind.name).to_owned()) on_change=change />
        <Show when=move || kind.get().is_some_and(|kind| !kind.settings.is_empty())>
            <SettingSlider of=path.get_value() setting=BLOCK reset="Estimate it" />
        </Show>
        <Problem at=path.get_value() />
    }
}

/// Which of the experiment's features this model may use.
#[component]
fn FeatureSubset(path: String) -> impl IntoView {
    const MOST_LISTED: usize = 40;
    let (lab, path) = (Lab::get(), StoredValue::new(path));
    let names = Memo::new(move |_| {
        lab.results
            .rows
            .get()
            .iter()
            .flat_map(|(_, layout)| &layout.features)
            .map(|feature| feature.name().to_owned())
            .collect::<Vec<_>>()
    });
    let uses = move |name: &String| {
        lab.draft.at(&path.read_value()).as_array().is_none_or(|used| used.iter().any(|used| used == name))
    };
    let switch = move |name: String| {
        let name = StoredValue::new(name);
        let toggle = move |on: bool| {
            let all = names.get_untracked();
            let used: Vec<_> = all
                .iter()
                .filter(|other| if **other == *name.read_value() { on } else { untrack(|| uses(other)) })
                .collect();
            lab.draft.set(&path.get_value(), if used.len() == all.len() { Value::Null } else { json!(used) });
        };
        view! { <Switch label=name.get_value() on=Signal::derive(move || uses(&name.read_value())) on_change=toggle /> }
    };
    view! {
        <fieldset>
            <legend class="help">"Features that this model uses"</legend>
            {move || names.get().into_iter().take(MOST_LISTED).map(switch).collect_view()}
        </fieldset>
    }
}
