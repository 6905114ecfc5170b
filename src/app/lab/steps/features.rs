//! Step 2, second half: what the model may look at.

use super::target::AcrossSelect;
use crate::app::controls::{Chips, EnumSelect, Select, Switch, choices_of};
use crate::app::fields::{Problem, SettingSlider, column_choices};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::propose;
use crate::sample::{Feature, Transform};
use crate::words::{counted, quoted};
use leptos::prelude::*;

#[component]
pub fn Features() -> impl IntoView {
    let lab = Lab::get();
    let open = RwSignal::new(None::<usize>);
    let draft = lab.draft;
    let names = memo(move || {
        let noun =
            lab.results.layout.get().map_or("day", |layout| layout.calendar.frequency().noun());
        draft.get().features.iter().map(|feature| feature.spoken(noun)).collect::<Vec<_>>()
    });
    let unused = memo(move || {
        let summary = lab.results.summary.get();
        summary.map(|summary| propose::unused_features(&draft.get(), &summary)).unwrap_or_default()
    });
    let add_all =
        move |_| draft.update(|experiment| experiment.features.extend(unused.get_untracked()));
    let editing = memo(move || open.get().filter(|&index| index < names.read().len()));
    let add = move |_: usize| {
        let next = lab
            .results
            .summary
            .get_untracked()
            .and_then(|summary| propose::next_feature(&draft.peek(), &summary));
        draft.update(|experiment| experiment.features.extend(next));
    };
    view! {
        <Chips
            label="Features"
            add="+ Add feature"
            names
            open
            on_add=add
            on_remove=move |index: usize| {
                draft.update(|experiment| drop(experiment.features.remove(index)))
            }
        >
            <li class="chip" hidden=move || unused.read().is_empty()>
                <button on:click=add_all>"Add all"</button>
            </li>
        </Chips>
        {move || editing.get().map(|index| view! { <FeatureEditor index /> })}
        <Problem at="/features" />
    }
}

#[component]
fn FeatureEditor(index: usize) -> impl IntoView {
    let lab = Lab::get();
    let draft = lab.draft;
    let pointer = move || format!("/features/{index}");
    let update = move |change: &dyn Fn(&mut Feature)| {
        draft.update(|experiment| experiment.features.get_mut(index).into_iter().for_each(change))
    };
    let feature = memo(move || draft.get().features.get(index).cloned());
    let transform =
        memo(move || feature.get().map(|feature| feature.transform).unwrap_or_default());
    let set_column = move |name: String| {
        let Some(summary) = lab.results.summary.get_untracked() else { return };
        let Some(column) = summary.column(&name) else { return };
        let usual = propose::feature(&summary, column, &draft.peek().data);
        // The new column brings its own publication lag, and may have no logarithm.
        update(&|feature| {
            *feature =
                Feature { column: name.clone(), lag: usual.lag, known: false, ..feature.clone() };
            if feature.transform == Transform::LogChange && !column.positive {
                feature.transform = usual.transform;
            }
        });
    };
    let set_transform = move |transform: Transform| {
        update(&|feature| {
            feature.transform = transform;
            if feature.window == 1
                && transform.has_window()
                && !matches!(transform, Transform::Change | Transform::LogChange)
            {
                feature.window = 12;
            }
        });
    };
    let transforms = memo(move || {
        let has_season = draft.get().target.season() > 1;
        let is_offered =
            |own: &Transform| has_season || !own.is_seasonal() || *own == transform.get();
        choices_of(Transform::ALL.into_iter().filter(is_offered), Transform::label)
    });
    let waits = move || {
        let feature = feature.get()?;
        let layout = lab.results.layout.get()?;
        let lag = layout
            .features
            .iter()
            .find(|used| used.name() == feature.name())
            .map(|used| used.lag)
            .filter(|&lag| lag > feature.lag)?;
        Some(view! {
            <p class="note">
                {format!(
                    "This column is published {} late, so its lag is {lag}.",
                    counted(lag, layout.calendar.frequency().noun()),
                )}
            </p>
        })
    };
    view! {
        <div class="nested" role="group" aria-label="Feature">
            <Select
                label="Column"
                choices=column_choices()
                value=Signal::derive(move || {
                    feature.get().map(|feature| feature.column).unwrap_or_default()
                })
                on_change=set_column
            />
            <EnumSelect
                label="Transform"
                choices=transforms
                value=transform
                on_change=set_transform
            />
            <Show when=move || transform.get().has_window()>
                <SettingSlider of=pointer() setting=Feature::WINDOW />
            </Show>
            <SettingSlider of=pointer() setting=Feature::LAG />
            {waits}
            <Show when=move || feature.get().is_some_and(|feature| feature.known)>
                <Switch
                    label="It is known by then"
                    on=true
                    on_change=move |_: bool| update(&|feature| feature.known = false)
                />
            </Show>
            <AcrossSelect
                value=Signal::derive(move || feature.get()?.across)
                on_change=move |across| update(&|feature| feature.across = across)
            />
            <p class="help">
                "In tables and formulas it is called "
                {move || feature.get().map(|feature| quoted(feature.name()))}"."
            </p>
            <Problem at=pointer() />
        </div>
    }
}
