//! One table that holds everything, a row for each point in time. A cell is computed when it is
//! opened.

use super::cells::{Refit, Snapshot, TestRows, Validations};
use super::{as_of, candidate_names};
use crate::app::controls::{DataTable, TableRows};
use crate::app::host;
use crate::app::memo::memo;
use crate::app::state::{Lab, Shown};
use crate::format;
use crate::words::counted;
use itertools::Itertools;
use leptos::prelude::*;

const DATA: usize = 1;
const VALIDATIONS: usize = 2;
const MODEL: usize = 3;
const TEST: usize = 5;

fn table(shown: Shown, chosen: usize) -> TableRows {
    let names = candidate_names(&shown);
    let metric = shown.run().model.select().map_or(shown.metric(), |select| select.metric);
    let if_selects = |name| if names.is_empty() { "" } else { name };
    let header = ["Date", "Data", if_selects("Splits"), "Model", if_selects("Validation"), "Test"];
    let count = shown.result().plan.splits;
    let row = move |split: usize| {
        let layout = shown.layout();
        let date = as_of(&shown, split).unwrap_or(0);
        let choice = shown.choice(split);
        if shown.result().plan.skips(split) {
            return [layout.calendar.spoken(date)]
                .into_iter()
                .pad_using(TEST + 1, |_| String::new())
                .collect();
        }
        vec![
            layout.calendar.spoken(date),
            format!("{} × {}", layout.entities.len(), date + 1),
            counted(choice.map_or(0, |choice| choice.validations), "split"),
            choice.map_or(shown.run().model.family.kind().label.into(), |choice| {
                names[choice.chosen].clone()
            }),
            format::score(metric, choice.and_then(|choice| choice.scores[choice.chosen])),
            format::score(metric, shown.scores_of(split).get(metric)),
        ]
    };
    TableRows::lazy(&header, count, row).marking(Some(chosen)).opening(&[
        DATA,
        VALIDATIONS,
        MODEL,
        TEST,
    ])
}

#[component]
pub fn NestedTable() -> impl IntoView {
    let lab = Lab::get();
    let open = RwSignal::new(None::<usize>);
    let rows =
        Signal::derive(move || lab.shown().map(|shown| table(shown.clone(), lab.split(&shown))));
    let choose = move |(split, column): (usize, usize)| {
        lab.focus.choose_split(split);
        open.set(Some(column));
    };
    let is_revised = memo(move || {
        lab.shown()
            .is_some_and(|shown| shown.layout().has_vintages && shown.run().uses_latest_figures())
    });
    let cell = move |column: usize| {
        let (title, contents) = match column {
            DATA if is_revised.get() => (
                "Today's revised figures, as this run uses them",
                view! { <Snapshot /> }.into_any(),
            ),
            DATA => ("The data as known", view! { <Snapshot /> }.into_any()),
            VALIDATIONS => ("The validation splits", view! { <Validations /> }.into_any()),
            MODEL => ("The model fitted", view! { <Refit /> }.into_any()),
            _ => ("The test", view! { <TestRows /> }.into_any()),
        };
        let date = move || {
            lab.shown().and_then(|shown| {
                Some(shown.layout().calendar.spoken(as_of(&shown, lab.split(&shown))?))
            })
        };
        view! {
            <section class="nested opened" aria-label="Opened cell" node_ref=host::shown_section()>
                <h3>
                    <span>{title}" in "{date}</span>
                    <button
                        class="remove"
                        aria-label="Close the cell"
                        on:click=move |_| open.set(None)
                    >
                        "×"
                    </button>
                </h3>
                {contents}
            </section>
        }
    };
    view! {
        <h3>"Every point in time"</h3>
        <p class="note">"Open a cell to see what is inside. Export has each level as CSV."</p>
        <DataTable label="Every point in time" rows page_size=8 on_open=Callback::new(choose) />
        {move || open.get().map(cell)}
    }
}
