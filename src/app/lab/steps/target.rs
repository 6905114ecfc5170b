//! Step 2, first half: what is forecast.

use super::dates::Dates;
use super::formulas::Formulas;
use crate::app::controls::{EnumSelect, Segmented, Select, choices_of};
use crate::app::fields::{Problem, SettingSlider, column_choices};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::classroom::Access;
use crate::experiment::Experiment;
use crate::experiment::changes::Part;
use crate::propose;
use crate::sample::{Across, Actual, Form, Target};
use crate::score::coverage::COVERAGE;
use crate::words::{from_key, key_of};
use leptos::prelude::*;

#[component]
pub fn TargetControls() -> impl IntoView {
    let lab = Lab::get();
    let draft = lab.draft;
    let summary = lab.results.summary;
    let retarget = move |name: String| {
        let summary = summary.get_untracked();
        let changed = summary.and_then(|summary| {
            Some(propose::retargeted(&draft.peek(), &summary, summary.column(&name)?))
        });
        if let Some(changed) = changed {
            draft.act("", &[Part::Target], changed);
        }
    };
    let target = memo(move || draft.get().target.clone());
    let reform = move |form: Form| {
        let summary = summary.get_untracked();
        draft.update(|Experiment { target, .. }| {
            target.form = form;
            if let Some(column) = summary
                .as_ref()
                .and_then(|summary| summary.column(&target.column))
                .filter(|_| form == Form::AsIs)
            {
                target.horizon = propose::target(column).horizon;
            }
        });
    };
    let rows = move || lab.results.layout.get();
    let has_vintages = memo(move || rows().is_some_and(|layout| layout.has_vintages));
    // A generated world comes with the form that suits it.
    let is_generated = memo(move || draft.get().data.generate.is_some());
    let form = move || {
        view! {
            <EnumSelect
                label="Target form"
                bare=true
                choices=choices_of(Form::ALL, Form::label)
                value=Signal::derive(move || target.get().form)
                on_change=reform
            />
        }
    };
    let is_quantity = memo(move || target.get().is_quantity());
    let recast = move |choice: usize| {
        let Some(summary) =
            summary.get_untracked().filter(|_| (choice == 1) != is_quantity.get_untracked())
        else {
            return;
        };
        let Some(column) = summary.column(&target.get_untracked().column) else { return };
        let fresh = [propose::as_return, propose::as_quantity][choice](column);
        draft.act(
            "",
            &[Part::Target],
            propose::with_target(&draft.peek(), &summary, column, fresh),
        );
    };
    let kind = move || {
        view! {
            <Segmented
                label="The target is"
                choices=&["A return", "A quantity"]
                value=Signal::derive(move || usize::from(is_quantity.get()))
                on_change=recast
            />
        }
    };
    // Dates and formulas change the data, which an instructor may have fixed.
    let may_edit_data = !draft.brief().homework && draft.brief().access(0) == Access::Open;
    let actual_label =
        |actual| if actual == Actual::First { "First release" } else { "Latest figure" };
    view! {
        <Select
            label="Forecast"
            choices=column_choices()
            value=Signal::derive(move || target.get().column)
            on_change=retarget
        />
        <Show when=move || !is_generated.get() || is_quantity.get()>{kind}</Show>
        <Show when=move || !is_generated.get()>{form}</Show>
        <Problem at="/target" />
        <SettingSlider of="/target" setting=Target::HORIZON automatic=Signal::stored(Some(1.0)) />
        <Show when=move || is_quantity.get()>
            <SettingSlider
                of="/target"
                setting=Target::SEASON
                automatic=Signal::stored(Some(1.0))
            />
        </Show>
        <details>
            <summary>{if may_edit_data { "More, dates and formulas" } else { "More" }}</summary>
            <Show when=move || is_generated.get()>{form}</Show>
            <SettingSlider
                of="/target"
                setting=Target::DELAY
                automatic=Signal::derive(move || Some(rows()?.reach.delay as f64))
                reset="Follow the data"
            />
            <Show when=move || is_generated.get() && !is_quantity.get()>{kind}</Show>
            <Show when=move || is_quantity.get()>
                <SettingSlider
                    of=""
                    setting=COVERAGE
                    automatic=Signal::derive(move || draft.get().coverage())
                />
            </Show>
            {may_edit_data.then(Dates)}
            <AcrossSelect
                value=Signal::derive(move || target.get().across)
                on_change=move |across| draft.update(|experiment| experiment.target.across = across)
            />
            <Show when=move || has_vintages.get()>
                <EnumSelect
                    label="Score against"
                    choices=choices_of([Actual::Latest, Actual::First], actual_label)
                    value=Signal::derive(move || target.get().actual)
                    on_change=move |actual| {
                        draft.update(|experiment| experiment.target.actual = actual)
                    }
                />
            </Show>
            {may_edit_data.then(Formulas)}
        </details>
    }
}

/// Only for a panel.
#[component]
pub fn AcrossSelect(
    value: Signal<Option<Across>>,
    #[prop(into)] on_change: Callback<(Option<Across>,)>,
) -> impl IntoView {
    let lab = Lab::get();
    let label = |across| match across {
        None => "As it is",
        Some(Across::Demean) => "Less the date's mean",
        Some(Across::Rank) => "Rank on the date",
    };
    view! {
        <Show when=move || {
            lab.results.summary.read().as_ref().is_some_and(|summary| summary.entities > 1)
        }>
            <Select
                label="Across entities"
                choices=choices_of([None, Some(Across::Demean), Some(Across::Rank)], label)
                value=Signal::derive(move || key_of(&value.get()))
                on_change=move |key: String| on_change.run((from_key(&key),))
            />
        </Show>
    }
}
