//! Each series: its range, gaps and shape, and when its values count as known.

use crate::app::charts::sketch;
use crate::app::controls::{Select, choices_of};
use crate::app::intake::Intake;
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::data::source::{Conversion, Data};
use crate::data::summary::{Profile, Summary};
use crate::words::{counted, from_key, grouped, key_of};
use itertools::Itertools;
use leptos::prelude::*;
use std::sync::Arc;

fn delay_choices(noun: &str, current: usize) -> Vec<(String, String)> {
    let label = |late| {
        if late == 0 {
            format!("At the end of its {noun}")
        } else {
            format!("{} later", counted(late, noun))
        }
    };
    (0..=12).chain([current]).unique().map(|late| (late.to_string(), label(late))).collect()
}

/// Sets the delay of all the columns of the `index`th file at once.
#[component]
pub fn FileDelay(index: usize, file: String) -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let delays = memo(move || {
        let summary = lab.results.summary.get().filter(|_| intake.refused.read().is_none());
        let data = lab.draft.get().data.clone();
        let own = summary
            .iter()
            .flat_map(|summary| &summary.columns)
            .filter(|column| column.origin.file == index && column.vintages.is_none());
        own.map(|column| {
            (column.name.clone(), column.frequency.noun(), data.delay_of(&column.name))
        })
        .collect_vec()
    });
    let change = move |late: String| {
        let Ok(late) = late.parse::<usize>() else { return };
        intake.update(|data| {
            data.published_after
                .extend(delays.get_untracked().into_iter().map(|(name, ..)| (name, late)))
        });
    };
    move || {
        let delays = Some(delays.get()).filter(|delays| delays.len() > 1)?;
        let noun = delays.iter().map(|&(_, noun, _)| noun).all_equal_value().unwrap_or("period");
        let shared = delays.iter().map(|&(.., late)| late).all_equal_value().ok();
        let value = shared.map_or("Each as set below".into(), |late| late.to_string());
        Some(view! {
            <span class="note">"All its columns are known"</span>
            <Select
                label=format!("When the columns of {file} are known")
                bare=true
                choices=delay_choices(noun, shared.unwrap_or(0))
                value
                on_change=change
            />
        })
    }
}

fn timing(column: &Profile, summary: &Summary, data: &Data) -> AnyView {
    let noun = column.frequency.noun();
    if let Some(vintages) = &column.vintages {
        let text = format!(
            "{}, usually {} late",
            counted(vintages.count, "vintage"),
            counted(vintages.usual_delay, noun)
        );
        return view! {
            <span tabindex="-1" role="note" aria-label=format!("When {} is known", column.name)>
                {text}
            </span>
        }
        .into_any();
    }
    if column.origin.is_formula() {
        let late = data.lateness(&column.name, &column.origin);
        return format!(
            "With its inputs{}",
            if late > 0 { format!(", {} later", counted(late, noun)) } else { String::new() }
        )
        .into_any();
    }
    if data.generate.is_some() {
        return format!("At the end of its {noun}").into_any();
    }
    let intake = Intake::get();
    let name = StoredValue::new(column.name.clone());
    let set_conversion = move |key: String| {
        intake.update(|data| data.convert.extend(from_key(&key).map(|how| (name.get_value(), how))))
    };
    let set_delay = move |late: String| {
        intake.update(|data| {
            data.published_after.extend(late.parse().map(|late: usize| (name.get_value(), late)))
        })
    };
    let delay = data.delay_of(&column.name);
    let choices = delay_choices(noun, delay);
    let convert = (column.frequency < summary.frequency).then(|| {
        let choices = choices_of([Conversion::Last, Conversion::Mean, Conversion::Sum], |how| {
            ["Last value", "Mean", "Sum"][how as usize]
        });
        let value = key_of(&data.convert.get(&column.name).copied().unwrap_or_default());
        view! {
            <Select
                label=format!("Conversion of {}", column.name)
                bare=true
                choices
                value
                on_change=set_conversion
            />
        }
    });

    view! {
        <div class="actions">
            <Select
                label=format!("When {} is known", column.name)
                bare=true
                choices
                value=delay.to_string()
                on_change=set_delay
            />
            {convert}
        </div>
    }
    .into_any()
}

#[component]
pub fn Columns(summary: Arc<Summary>) -> impl IntoView {
    const AT_FIRST: usize = 8;
    let draft = Lab::get().draft;
    let shown = RwSignal::new(AT_FIRST);
    let count = summary.columns.len();
    let setup = memo(move || {
        let experiment = draft.get();
        (experiment.data.clone(), experiment.columns().cloned().collect_vec())
    });
    let rows = move || {
        let data = setup.get().0;
        let experiment = draft.peek();
        let row = |column: &Profile| {
            let part = if column.name == experiment.target.column {
                Some("target")
            } else {
                experiment.uses(&column.name).then_some("feature")
            };
            let unit = (!column.unit.is_empty()).then(|| format!("in {}", column.unit));
            let own = (column.frequency != summary.frequency).then(|| key_of(&column.frequency));
            view! {
                <tr>
                    <th scope="row">
                        {column.name.clone()}
                        <small>
                            {[part.map(String::from), unit, own].into_iter().flatten().join(", ")}
                        </small>
                    </th>
                    <td data-heading="Shape">{sketch(&column.sketch)}</td>
                    <td data-heading="Range">{column.range.clone()}</td>
                    <td data-heading="Values">{grouped(column.values)}</td>
                    <td data-heading="Gaps">{grouped(column.gaps)}</td>
                    <td data-heading="Known">{timing(column, &summary, &data)}</td>
                </tr>
            }
        };
        summary
            .columns
            .iter()
            .sorted_by_key(|column| !experiment.uses(&column.name))
            .take(shown.get())
            .map(row)
            .collect_view()
    };
    view! {
        <div class="scroll" tabindex="0" role="region" aria-label="Columns">
            <table class="broad">
                <thead>
                    <tr>
                        {["Column", "Shape", "Range", "Values", "Gaps", "Known"]
                            .map(|name| view! { <th scope="col">{name}</th> })}
                    </tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
        <button
            class="link"
            hidden=move || { shown.get() >= count }
            on:click=move |_| *shown.write() += 50
        >
            {move || format!("Show more of the {} columns", grouped(count))}
        </button>
    }
}
