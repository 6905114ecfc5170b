//! What the cells of the nested table open to.

use super::super::coefficients::FitTables;
use super::super::{Answer, ask_about, entity_heading};
use super::method::standings;
use super::{as_of, candidate_names};
use crate::app::controls::{DataTable, TableRows};
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::format::{self, number};
use crate::inspect::Layout;
use crate::sample::Forecasts;
use crate::words::grouped;
use crate::worker::tasks::{InspectFit, InspectValidation, ListKnown, Validate};
use itertools::Itertools;
use leptos::prelude::*;
use std::ops::Range;
use std::sync::Arc;

fn forecast_rows(layout: &Arc<Layout>, forecasts: Arc<Forecasts>, rows: Range<usize>) -> TableRows {
    let header = [
        "Date",
        entity_heading(layout),
        "Forecast",
        "Outcome",
        if layout.scoring.changes_sign { "Hit" } else { "" },
    ];
    let layout = layout.clone();
    TableRows::lazy(&header, rows.len(), move |offset| {
        let row = rows.start + offset;
        let predicted = forecasts.predicted[row];
        let actual = forecasts.actual[row];
        let hit = match crate::score::hit(predicted, actual) {
            None => format::BLANK,
            Some(1.0) => "yes",
            Some(0.0) => "no",
            Some(_) => "half",
        };
        vec![
            layout.calendar.spoken(forecasts.period[row] as usize),
            layout.entities[forecasts.entity[row] as usize].clone(),
            number(predicted),
            number(actual),
            hit.into(),
        ]
    })
}

#[component]
pub fn Snapshot() -> impl IntoView {
    const MOST_COLUMNS: usize = 12;
    let lab = Lab::get();
    let found = ask_about(lab, move |shown| {
        let revised = shown.run().uses_latest_figures();
        Some(ListKnown { as_of: as_of(shown, lab.split(shown))?, revised })
    });
    let rows = Signal::derive(move || {
        let found = found.get()?;
        let names = found.value.names.clone();
        let header = ["Date", entity_heading(found.shown.layout())]
            .into_iter()
            .chain(names.iter().take(MOST_COLUMNS).map(String::as_str))
            .collect_vec();
        Some(TableRows::lazy(&header, found.value.periods.len(), move |row| {
            let layout = found.shown.layout();
            let known = &found.value;
            let values =
                known.values.row(row).into_iter().take(MOST_COLUMNS).map(|&value| number(value));
            [
                layout.calendar.spoken(known.periods[row] as usize),
                layout.entities[known.entities[row] as usize].clone(),
            ]
            .into_iter()
            .chain(values)
            .collect()
        }))
    });
    view! {
        <ResultView of=found.standing>
            <DataTable label="Snapshot" rows page_size=10 />
        </ResultView>
    }
}

#[component]
pub fn TestRows() -> impl IntoView {
    let lab = Lab::get();
    let rows = Signal::derive(move || {
        let shown = lab.shown()?;
        let forecasts = shown.result().scored.forecasts.clone();
        Some(forecast_rows(shown.layout(), forecasts.clone(), forecasts.rows_of(lab.split(&shown))))
    });
    view! { <DataTable label="Test rows" rows /> }
}

#[component]
pub fn Refit() -> impl IntoView {
    let lab = Lab::get();
    let report =
        ask_about(lab, move |shown| Some(InspectFit { run: shown.index, split: lab.split(shown) }));
    view! {
        <ResultView of=report.standing>
            <DataTable
                label="The choice"
                rows=Signal::derive(move || {
                    lab.shown().and_then(|shown| standings(&shown, lab.split(&shown)))
                })
            />
            <FitTables fit=Signal::derive(move || {
                report
                    .get()
                    .and_then(|found| Some((found.shown.layout().clone(), found.value.clone()?)))
            }) />
        </ResultView>
    }
}

/// The latest few, and earlier ones on request. Each score opens to the model and forecasts behind
/// it.
#[component]
pub fn Validations() -> impl IntoView {
    const AT_ONCE: usize = 8;
    const LEADING: usize = 3;
    let lab = Lab::get();
    let back = RwSignal::new(0_usize);
    let open = RwSignal::new(None::<(usize, usize)>);
    let count = memo(move || {
        lab.shown()
            .and_then(|shown| Some(shown.choice(lab.split(&shown))?.validations))
            .unwrap_or(0)
    });
    let end = memo(move || {
        count.get() - back.get().min(count.get().saturating_sub(1) / AT_ONCE) * AT_ONCE
    });
    let found = ask_about(lab, move |shown| {
        Some(Validate {
            run: shown.index,
            split: lab.split(shown),
            wanted: end.get().saturating_sub(AT_ONCE)..end.get(),
        })
    });
    let rows = Signal::derive(move || {
        let Answer { shown, value: validations } = &*found.get()?;
        let names = candidate_names(shown);
        let metric = shown.run().model.select()?.metric;
        let calendar = &shown.layout().calendar;
        let dates = |periods: &Range<usize>| {
            [periods.start, periods.end - 1]
                .map(|period| calendar.spoken(period))
                .iter()
                .dedup()
                .join(" to ")
        };
        let row = |own: &crate::inspect::Validation| {
            let leading = [
                format!("Split {}", own.index + 1),
                format!("{}\n{} rows", dates(&own.train), grouped(own.train_rows)),
                dates(&own.test),
            ];
            leading
                .into_iter()
                .chain(own.scores.iter().map(|&score| format::score(metric, score)))
                .collect()
        };
        let header = ["Validation", "Trained on", "Validated on"]
            .into_iter()
            .chain(names.iter().map(String::as_str))
            .collect_vec();
        let marked = validations
            .iter()
            .position(|own| Some(own.index) == open.get().map(|(index, _)| index));
        Some(
            TableRows::new(&header, validations.iter().map(row))
                .marking(marked)
                .opening(&(LEADING..header.len()).collect_vec()),
        )
    });
    let opened = move || {
        let (index, candidate) = open.get()?;
        let found = found.get()?;
        let forecasts =
            found.value.iter().find(|own| own.index == index)?.forecasts.get(candidate)?.clone();
        Some((
            format!(
                "“{}” in validation {}",
                candidate_names(&found.shown).get(candidate)?,
                index + 1
            ),
            forecast_rows(found.shown.layout(), forecasts.clone().into(), 0..forecasts.len()),
        ))
    };
    let report = ask_about(lab, move |shown| {
        let (index, candidate) =
            open.get().filter(|&(_, candidate)| candidate < candidate_names(shown).len())?;
        Some(InspectValidation { run: shown.index, split: lab.split(shown), index, candidate })
    });
    let choose = move |(row, column): (usize, usize)| {
        open.set(
            found.peek().and_then(|found| Some((found.value.get(row)?.index, column - LEADING))),
        )
    };
    view! {
        <ResultView of=Signal::derive(move || found.standing.get().and(report.standing.get()))>
            <DataTable label="Validation splits" rows on_open=Callback::new(choose) />
            <div class="stepper" hidden=move || { count.get() <= AT_ONCE }>
                <button
                    disabled=move || { end.get() <= AT_ONCE }
                    on:click=move |_| *back.write() += 1
                >
                    "Earlier"
                </button>
                <button
                    disabled=move || end.get() == count.get()
                    on:click=move |_| back.set((count.get() - end.get()) / AT_ONCE - 1)
                >
                    "Later"
                </button>
            </div>
            <Show when=move || opened().is_some()>
                <div class="nested">
                    <h3>{move || opened().map(|(title, _)| title)}</h3>
                    <FitTables fit=Signal::derive(move || {
                        report
                            .get()
                            .and_then(|found| Some((
                                found.shown.layout().clone(),
                                found.value.clone()?,
                            )))
                    }) />
                    <DataTable
                        label="Validation rows"
                        rows=Signal::derive(move || opened().map(|(_, rows)| rows))
                    />
                </div>
            </Show>
        </ResultView>
    }
}
