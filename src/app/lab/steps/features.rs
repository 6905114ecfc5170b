//! Step 2, second half: what the model may look at.

use super::target::AcrossSelect;
use crate::app::controls::column_choices;
use crate::app::controls::{Chips, Problem, Select, SettingSlider, Switch, choices_of};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::experiment::propose;
use crate::sample::{Feature, Transform};
use crate::words::{counted, key_of};
use leptos::prelude::*;
use serde_json::{Value, json};

#[component]
pub fn Features() -> impl IntoView {
    let (lab, open) = (Lab::get(), RwSignal::new(None::<usize>));
    let draft = lab.draft;
    let names = memo(move || draft.get().features.iter().map(|feature| feature.name().to_owned()).collect::<Vec<_>>());
    let editing = memo(move || open.get().filter(|&index| index < names.read().len()));
    let add = move |index: usize| {
        let next =
            lab.results.summary.get_untracked().and_then(|summary| propose::next_feature(&draft.peek(), &summary));
        draft.set(&format!("/features/{index}"), json!(next));
    };
    view! {
        <Chips label="Features" add="+ Add feature" names open on_add=add on_remove=move |index: usize| draft.set(&format!("/features/{index}"), Value::Null) />
        {move || editing.get().map(|index| view! { <FeatureEditor index /> })}
        <Problem at="/features" />
    }
}

#[component]
fn FeatureEditor(index: usize) -> impl IntoView {
    let lab = Lab::get();
    let (draft, path) = (lab.draft, move |key: &str| format!("/features/{index}{key}"));
    let feature = memo(move || draft.get().features.get(index).cloned());
    let transform = memo(move || feature.get().map(|feature| feature.transform).unwrap_or_default());
    let set_column = move |name: String| {
        let Some(summary) = lab.results.summary.get_untracked() else { return };
        let Some(column) = summary.column(&name) else { return };
        // The new column brings its own publication lag, and may have no logarithm.
        let mut changes = vec![
            ("/column", json!(name)),
            ("/lag", json!(propose::least_lag(column, &draft.peek().data))),
            ("/known", Value::Null),
        ];
        if transform.get_untracked() == Transform::LogChange && !column.positive {
            changes.push(("/transform", json!(propose::feature(&summary, column, &draft.peek().data).transform)));
        }
        draft.replace(draft.peek().edited(changes.into_iter().map(|(key, value)| (path(key), value))));
    };
    let set_transform = move |name: String| {
        let window = feature.get_untracked().map(|feature| {
            if feature.window == 1 && !name.contains("change") && name != "level" { 12 } else { feature.window }
        });
        draft.edit([(path("/transform").as_str(), json!(name)), (&path("/window"), json!(window))]);
    };
    let waits = move || {
        let (feature, layout) = (feature.get()?, lab.results.rows.get()?.1);
        let lag = layout
            .features
            .iter()
            .find(|used| used.name() == feature.name())
            .map(|used| used.lag)
            .filter(|&lag| lag > feature.lag)?;
        Some(
            view! { <p class="note">{format!("This column is published {} late, so its lag is {lag}.", counted(lag, layout.calendar.frequency().noun()))}</p> },
        )
    };
    view! {
        <div class="nested" role="group" aria-label="Feature">
            <Select label="Column" choices=column_choices() value=Signal::derive(move || draft.text_at(&path("/column"))) on_change=set_column />
            <Select label="Transform" choices=choices_of(Transform::ALL, Transform::label) value=Signal::derive(move || key_of(&transform.get())) on_change=set_transform />
            <Show when=move || transform.get() != Transform::Level><SettingSlider of=path("") setting=Feature::WINDOW /></Show>
            <SettingSlider of=path("") setting=Feature::LAG />
            {waits}
            <Show when=move || feature.get().is_some_and(|feature| feature.known)>
                <Switch label="It is known by then" on=true on_change=move |_: bool| draft.set(&path("/known"), Value::Null) />
            </Show>
            <AcrossSelect path=path("/across") />
            <Problem at=path("") />
        </div>
    }
}
