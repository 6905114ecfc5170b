//! The models of an average or a stack, and the candidates of a choice.

use super::kinds::standalone_kinds;
use super::model::ModelControls;
use crate::app::controls::{Chips, Select};
use crate::app::fields::{NumberList, Problem};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::ensemble::Slot;
use crate::experiment::{Family, ModelPath, ModelSpec, compose};
use crate::model::Ridge;
use crate::propose::Formula;
use crate::refusal::{Refusal, Result};
use itertools::Itertools;
use leptos::prelude::*;

#[component]
pub fn Listed(path: ModelPath) -> impl IntoView {
    let draft = Lab::get().draft;
    let are_candidates = draft.peek().model(&path).is_some_and(|model| model.select().is_some());
    let path = StoredValue::new(path);
    let open = RwSignal::new(None::<usize>);
    let names = memo(move || {
        let experiment = draft.get();
        let listed = experiment.model(&path.read_value()).and_then(|model| model.parts().models);
        listed.map(|listed| compose::names(listed)).unwrap_or_default()
    });
    let editing = memo(move || open.get().filter(|&index| index < names.read().len()));
    let update = move |change: &dyn Fn(&mut Vec<ModelSpec>)| {
        draft.update_model(&path.get_value(), |model| {
            model.parts_mut().models.into_iter().for_each(change)
        });
    };
    let add = move |_: usize| update(&|listed| listed.push(Family::Ridge(Ridge::default()).into()));
    let remove = move |index: usize| update(&|listed| drop(listed.remove(index)));
    view! {
        <Chips label="Models" add="+ Add model" names open on_add=add on_remove=remove />
        {move || {
            editing
                .get()
                .map(|index| {
                    view! {
                        <div class="nested" role="group" aria-label="Listed model">
                            <ModelControls path=path.read_value().child(Slot::Listed(index)) />
                        </div>
                    }
                })
        }}
        {are_candidates.then(|| view! { <ManyAtOnce path=path.get_value() /> })}
        <Problem at=path.read_value().pointer() + Slot::LIST />
    }
}

/// Adds candidates by a formula, all subsets, or a grid.
#[component]
fn ManyAtOnce(path: ModelPath) -> impl IntoView {
    let lab = Lab::get();
    let draft = lab.draft;
    let pointer = StoredValue::new(path.pointer() + Slot::LIST);
    let path = StoredValue::new(path);
    let features = move || {
        lab.results.layout.get_untracked().map(|layout| layout.features.clone()).unwrap_or_default()
    };
    let refuse = move |refusal: Refusal| draft.refusal.set(Some(refusal.at(&pointer.read_value())));
    let add = move |new: Result<Vec<ModelSpec>>| match new {
        Ok(models) => {
            draft.update_model(&path.get_value(), |select| compose::add_listed(select, models))
        }
        Err(refusal) => refuse(refusal),
    };
    let formula = move |event| {
        let Some(summary) = lab.results.summary.get_untracked() else { return };
        match Formula::parse(&event_target_value(&event), &draft.peek(), &features(), &summary) {
            Ok(formula) => draft
                .update(|experiment| formula.add_to(experiment, &path.get_value(), &features())),
            Err(refusal) => refuse(refusal),
        }
    };
    let subsets = move |_| {
        let first = path.read_value().child(Slot::Listed(0));
        if let Some(first) = draft.peek().model(&first) {
            add(compose::subsets(first, &features()));
        }
    };
    let settings = || {
        standalone_kinds().flat_map(|kind| {
            kind.settings
                .iter()
                .map(move |setting| (format!("{} {}", kind.name, setting.key), kind, setting))
        })
    };
    let over = RwSignal::new("ridge alpha".to_owned());
    let grid = move |values: Vec<f64>| {
        if let Some((_, kind, setting)) = settings().find(|(key, ..)| *key == over.get_untracked())
        {
            add(compose::grid(kind, setting, &values));
        }
    };
    let first_two = features().iter().take(2).map(|feature| feature.name()).join(" + ");
    let example = format!("{} ~ {first_two}", draft.peek().target.column);
    let choices = settings()
        .map(|(key, kind, setting)| {
            (key, format!("{}: {}", kind.label, setting.label.to_lowercase()))
        })
        .collect_vec();
    view! {
        <details>
            <summary>"Add many, or by formula"</summary>
            <div class="stacked">
                <label class="field">
                    <span>"Formula"</span>
                    <input type="text" placeholder=example on:change=formula />
                </label>
                <button on:click=subsets>"Add all subsets of features"</button>
                <Select label="Grid over" choices value=over on_change=move |key| over.set(key) />
                <NumberList label="Grid" at=pointer.get_value() values=Vec::new() on_change=grid />
            </div>
        </details>
    }
}
