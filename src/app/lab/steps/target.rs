//! Step 2, first half: what is forecast.

use crate::app::controls::column_choices;
use crate::app::controls::{Problem, Select, SettingSlider, choices_of};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::experiment::propose;
use crate::sample::{Actual, Form, Target};
use leptos::prelude::*;
use serde_json::{Value, json};

#[component]
pub fn TargetControls() -> impl IntoView {
    let lab = Lab::get();
    let (draft, summary) = (lab.draft, lab.results.summary);
    let retarget = move |name: String| {
        let summary = summary.get_untracked();
        let changed =
            summary.and_then(|summary| Some(propose::retargeted(&draft.peek(), &summary, summary.column(&name)?)));
        changed.into_iter().for_each(|changed| draft.replace(changed));
    };
    let reform = move |form: String| {
        let proposed = summary
            .get_untracked()
            .and_then(|summary| Some(propose::target(summary.column(&draft.peek().target.column)?)));
        let horizon = proposed.filter(|_| form == "as-is").map(|target| ("/target/horizon", json!(target.horizon)));
        draft.edit([("/target/form", json!(form))].into_iter().chain(horizon));
    };
    let rows = move || lab.results.rows.get().map(|(_, layout)| layout);
    let has_vintages = memo(move || rows().is_some_and(|layout| layout.has_vintages));
    let actual_label = |actual| if actual == Actual::First { "First release" } else { "Latest figure" };
    view! {
        <Select label="Forecast" choices=column_choices() value=Signal::derive(move || draft.text_at("/target/column")) on_change=retarget />
        <Select label="Target form" bare=true choices=choices_of(Form::ALL, Form::label) value=Signal::derive(move || draft.text_at("/target/form")) on_change=reform />
        <Problem at="/target" />
        <SettingSlider of="/target" setting=Target::HORIZON automatic=Signal::stored(Some(1.0)) />
        <details>
            <summary>"More"</summary>
            <SettingSlider of="/target" setting=Target::DELAY automatic=Signal::derive(move || Some(rows()?.reach.delay as f64)) reset="Follow the data" />
            <AcrossSelect path="/target/across".into() />
            <Show when=move || has_vintages.get()>
                <Select
                    label="Score against"
                    choices=choices_of([Actual::Latest, Actual::First], actual_label)
                    value=Signal::derive(move || crate::words::key_of(&draft.get().target.actual))
                    on_change=move |actual: String| draft.set("/target/actual", actual)
                />
            </Show>
        </details>
    }
}

/// Only for a panel.
#[component]
pub fn AcrossSelect(path: String) -> impl IntoView {
    let (lab, path) = (Lab::get(), StoredValue::new(path));
    let choices = [("", "As it is"), ("demean", "Less the date's mean"), ("rank", "Rank on the date")]
        .map(|(key, label)| (key.to_owned(), label.to_owned()));
    view! {
        <Show when=move || lab.results.summary.read().as_ref().is_some_and(|summary| summary.entities > 1)>
            <Select
                label="Across entities"
                choices=choices.to_vec()
                value=Signal::derive(move || lab.draft.text_at(&path.read_value()))
                on_change=move |how: String| lab.draft.set(&path.get_value(), if how.is_empty() { Value::Null } else { how.into() })
            />
        </Show>
    }
}
