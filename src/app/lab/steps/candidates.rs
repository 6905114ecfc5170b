//! The models of an average or a stack, and the candidates of a choice.

use super::model::ModelControls;
use super::single_models;
use crate::app::controls::{Chips, NumberList, Problem, Select};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::experiment::compose;
use crate::experiment::formula::Formula;
use crate::refusal::Result;
use itertools::Itertools;
use leptos::prelude::*;
use serde_json::{Value, json};

#[component]
pub fn Listed(path: String, are_candidates: bool) -> impl IntoView {
    let (draft, path, open) = (Lab::get().draft, StoredValue::new(path), RwSignal::new(None::<usize>));
    let names = memo(move || {
        compose::names(&serde_json::from_value::<Vec<_>>(draft.at(&path.read_value())).unwrap_or_default())
    });
    let editing = memo(move || open.get().filter(|&index| index < names.read().len()));
    let own = move |index: usize| format!("{}/{index}", path.read_value());
    view! {
        <Chips label="Models" add="+ Add model" names open on_add=move |index: usize| draft.set(&own(index), json!({ "kind": "ridge" })) on_remove=move |index: usize| draft.set(&own(index), Value::Null) />
        {move || editing.get().map(|index| view! { <div class="nested" role="group" aria-label="Listed model"><ModelControls path=own(index) /></div> })}
        {are_candidates.then(|| view! { <ManyAtOnce path=path.get_value() /> })}
        <Problem at=path.get_value() />
    }
}

/// A formula, all subsets, or a grid.
#[component]
fn ManyAtOnce(path: String) -> impl IntoView {
    let (lab, path) = (Lab::get(), StoredValue::new(path));
    let draft = lab.draft;
    let features =
        move || lab.results.rows.get_untracked().map(|(_, layout)| layout.features.clone()).unwrap_or_default();
    let add = move |new: Result<Vec<Value>>| match new {
        Ok(models) => {
            let listed = untrack(|| draft.at(&path.read_value())).as_array().cloned().unwrap_or_default();
            draft.set(&path.get_value(), compose::distinct([listed, models].concat()));
        }
        Err(refusal) => draft.refusal.set(Some(refusal.at(&path.read_value()))),
    };
    let formula = move |event| {
        let (experiment, features, path) = (draft.peek(), features(), path.get_value());
        let Some(summary) = lab.results.summary.get_untracked() else { return };
        let formula = Formula::parse(&event_target_value(&event), &experiment, &features, &summary);
        draft.replace(
            formula
                .map_err(|refusal| refusal.at(&path))
                .and_then(|formula| formula.listed_in(&experiment, &path, &features)),
        );
    };
    let subsets = move |_| add(compose::subsets(&untrack(|| draft.at(&path.read_value()))[0], &features()));
    let settings = move || {
        single_models().flat_map(|kind| {
            kind.settings.iter().map(move |setting| (format!("{} {}", kind.name, setting.key), kind, setting))
        })
    };
    let over = RwSignal::new("ridge alpha".to_owned());
    let grid = move |values: Vec<f64>| {
        for (_, kind, setting) in settings().filter(|(key, ..)| *key == over.get_untracked()) {
            let values = values.iter().map(|&value| setting.json(value));
            add(Ok(compose::grid(&json!({ "kind": kind.name }), setting.key, values)));
        }
    };
    let example = format!(
        "{} ~ {}",
        draft.peek().target.column,
        features().iter().take(2).map(|feature| feature.name()).join(" + ")
    );
    let choices = settings()
        .map(|(key, kind, setting)| (key, format!("{}: {}", kind.label, setting.label.to_lowercase())))
        .collect_vec();
    view! {
        <details>
            <summary>"Add many, or by formula"</summary>
            <div class="stacked">
                <label class="field"><span>"Formula"</span><input type="text" placeholder=example on:change=formula /></label>
                <button on:click=subsets>"Add all subsets of features"</button>
                <Select label="Grid over" choices value=over on_change=move |key| over.set(key) />
                <NumberList label="Grid" at=path.get_value() values=Vec::new() on_change=grid />
            </div>
        </details>
    }
}
