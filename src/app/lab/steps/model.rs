//! Step 4: a model, and the ensembles around it. It reads from the inside out, as it is built.

use super::candidates::Listed;
use super::validation::SplitControls;
use super::{KindSettings, kind_at, kind_choices, single_models};
use crate::app::controls::{Problem, Segmented, Select, SettingSlider, Switch, choices_of};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::experiment::{Family, compose};
use crate::resample::{BLOCK, Scheme};
use crate::score::Metric;
use crate::setting::Kind;
use itertools::Itertools;
use leptos::prelude::*;
use serde_json::{Value, json};

#[component]
pub fn ModelControls(path: String) -> AnyView {
    let (lab, own) = (Lab::get(), path.clone());
    let choices = kind_choices(Family::KINDS.iter().filter(|kind| Family::is_ensemble(kind.name)));
    view! {
        <Layers path />
        <Select label="Wrap it in an ensemble" bare=true choices value="+ Wrap it in an ensemble…".to_owned() on_change=move |kind: String| lab.wrap(&own, &kind) />
    }
    .into_any()
}

#[component]
fn Layers(path: String) -> AnyView {
    let (draft, kind, path) = (Lab::get().draft, kind_at(&path, Family::KINDS), StoredValue::new(path));
    let has = move |key: &str| !draft.at(&format!("{}/{key}", path.read_value())).is_null();
    let shape = memo(move || Some((kind.get()?, has("model"), has("models"))));
    let layer = move |(kind, wraps, lists): (&'static Kind, bool, bool)| {
        let path = path.get_value();
        if wraps || lists {
            view! { <Ensemble path kind lists /> }.into_any()
        } else {
            view! { <Single path kind /> }.into_any()
        }
    };
    (move || shape.get().map(layer)).into_any()
}

#[component]
fn Single(path: String, kind: &'static Kind) -> impl IntoView {
    let (draft, own) = (Lab::get().draft, path.clone());
    let change = move |name: String| {
        draft.set(&own, json!({ "kind": name, "features": untrack(|| draft.at(&format!("{own}/features"))) }))
    };
    let choices = kind_choices(single_models());
    view! {
        <Select label="Model" bare=true choices value=kind.name.to_owned() on_change=change />
        <p class="note">{kind.help}</p>
        {(kind.name == "network").then(|| view! { <HiddenLayers path=format!("{path}/layers") /> })}
        <KindSettings path=path.clone() kind><FeatureSubset path=format!("{path}/features") /></KindSettings>
    }
}

#[component]
fn Ensemble(path: String, kind: &'static Kind, lists: bool) -> impl IntoView {
    let (draft, own) = (Lab::get().draft, path.clone());
    let inner = format!("{path}/{}", if lists { "models/0" } else { "model" });
    let layers = (!lists).then(|| view! { <Layers path=inner.clone() /> });
    let unwrap = move |_| draft.set(&own, untrack(|| draft.at(&inner)));
    let extra = match kind.name {
        "bagging" => Some(view! { <BootstrapControls path=format!("{path}/bootstrap") /> }.into_any()),
        "stack" => Some(view! { <StackControls path=path.clone() /> }.into_any()),
        "select" => Some(view! { <SelectControls path=path.clone() /> }.into_any()),
        _ => None,
    };
    view! {
        {layers}
        <div class="nested" role="group" aria-label=kind.label>
            <h3>{kind.label}<button class="remove" aria-label=format!("Remove {}", kind.label.to_lowercase()) on:click=unwrap>"×"</button></h3>
            <p class="note">{kind.help}</p>
            {lists.then(|| view! { <Listed path=format!("{path}/models") are_candidates=kind.name == "select" /> })}
            <KindSettings path=path.clone() kind without=&["depth", "min_leaf"] />
            {extra}
        </div>
    }
}

#[component]
fn HiddenLayers(path: String) -> impl IntoView {
    let (draft, path) = (Lab::get().draft, StoredValue::new(path));
    let text = move || draft.at(&path.read_value()).as_array().into_iter().flatten().join(", ");
    let enter = move |event| {
        let units = event_target_value(&event)
            .split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|word| word.parse::<u32>().ok())
            .collect_vec();
        draft.set(&path.get_value(), units);
    };
    view! {
        <label class="field"><span>"Layers"</span><input type="text" prop:value=text on:change=enter /></label>
        <p class="help">"The units in each hidden layer, such as 32, 16."</p>
        <Problem at=path.get_value() />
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

#[component]
fn InnerSplit(path: String) -> impl IntoView {
    view! { <details><summary>"Inner splits"</summary><div class="stacked"><SplitControls path run=untrack(|| Lab::get().run()) /></div></details> }
}

#[component]
fn StackControls(path: String) -> impl IntoView {
    let (draft, combiner) = (Lab::get().draft, StoredValue::new(format!("{path}/combiner")));
    let is_own = memo(move || !draft.at(&combiner.read_value()).is_null());
    view! {
        <InnerSplit path=format!("{path}/split") />
        <Switch label="Combine them with another model" on=is_own on_change=move |on: bool| draft.set(&combiner.get_value(), on.then(|| json!({ "kind": "ridge" }))) />
        <Show when=move || is_own.get()><Layers path=combiner.get_value() /></Show>
    }
}

#[component]
fn SelectControls(path: String) -> impl IntoView {
    let (lab, path) = (Lab::get(), StoredValue::new(path));
    let (draft, at) = (lab.draft, move |key: &str| format!("{}/{key}", path.read_value()));
    let rule = memo(move || usize::from(draft.at(&at("rule")) == "record"));
    let set_rule = move |rule: usize| {
        let split = untrack(|| {
            Some(draft.at(&at("split")))
                .filter(|split| !split.is_null() || rule == 1)
                .unwrap_or_else(|| compose::inner_walk(lab.room(&at("split")), 1))
        });
        draft.edit([(at("rule").as_str(), ["revalidate", "record"][rule].into()), (&at("split"), split)]);
    };
    let help = [
        "Validates afresh on the history as it is known at each date.",
        "Goes by the forecasts that each candidate really made, against first releases.",
    ];
    let metrics = Signal::derive(move || {
        let scoring = lab.results.rows.get().map(|(_, layout)| layout.scoring);
        let is_offered = |&metric: &Metric| {
            scoring.is_none_or(|scoring| scoring.defines(metric)) || draft.at(&at("metric")) == json!(metric)
        };
        choices_of(Metric::ALL.into_iter().filter(is_offered), Metric::label)
    });
    view! {
        <Select label="Best by" choices=metrics value=Signal::derive(move || draft.text_at(&at("metric"))) on_change=move |metric: String| draft.set(&at("metric"), metric) />
        <Segmented label="Rule" choices=&["Revalidate", "Track record"] value=rule on_change=set_rule />
        <p class="help">{move || help[rule.get()]}</p>
        <Show when=move || rule.get() == 0><InnerSplit path=at("split") /></Show>
    }
}

/// Which of the experiment's features this model may use.
#[component]
fn FeatureSubset(path: String) -> impl IntoView {
    const MOST_LISTED: usize = 40;
    let (lab, path) = (Lab::get(), StoredValue::new(path));
    let names = memo(move || {
        lab.results
            .rows
            .get()
            .iter()
            .flat_map(|(_, layout)| &layout.features)
            .map(|feature| feature.name().to_owned())
            .collect_vec()
    });
    let uses = move |name: &String| {
        lab.draft.at(&path.read_value()).as_array().is_none_or(|used| used.iter().any(|used| used == name))
    };
    let switch = move |name: String| {
        let name = StoredValue::new(name);
        let toggle = move |on: bool| {
            let all = names.get_untracked();
            let used = all
                .iter()
                .filter(|other| if **other == *name.read_value() { on } else { untrack(|| uses(other)) })
                .collect_vec();
            lab.draft.set(&path.get_value(), if used.len() == all.len() { Value::Null } else { json!(used) });
        };
        view! { <Switch label=name.get_value() on=Signal::derive(move || uses(&name.read_value())) on_change=toggle /> }
    };
    view! {
        <fieldset hidden=path.read_value().contains("/combiner")>
            <legend class="help">"Features that this model uses"</legend>
            {move || names.get().into_iter().take(MOST_LISTED).map(switch).collect_view()}
        </fieldset>
    }
}
