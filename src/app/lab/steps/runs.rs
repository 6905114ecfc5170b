//! The runs that are pinned side by side. Steps 3 and 4 edit the one that is chosen.

use crate::app::controls::Problem;
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::experiment::{Run, describe};
use leptos::prelude::*;
use serde_json::{Value, json};

/// Adds `run` under a free letter, and turns the controls to it.
pub fn add_run(lab: Lab, run: Run) {
    let runs = lab.draft.peek().runs.clone();
    let name = ('A'..='Z').map(String::from).find(|name| runs.iter().all(|run| run.name != *name)).unwrap_or_default();
    lab.draft.set(&format!("/runs/{}", runs.len()), json!(Run { name, ..run }));
    lab.focus.run.set(runs.len());
}

/// Keeps the chosen run as it is, and goes on with a copy.
pub fn pin(lab: Lab) {
    add_run(lab, lab.draft.peek().runs[untrack(|| lab.run())].clone());
}

#[component]
pub fn Runs() -> impl IntoView {
    let lab = Lab::get();
    let runs = memo(move || {
        let experiment = lab.draft.get();
        experiment.runs.iter().map(|run| run.name.clone()).zip(describe::differences(&experiment)).collect::<Vec<_>>()
    });
    let entry = move |(index, (name, description)): (usize, (String, String))| {
        let remove = move |_| {
            lab.focus.run.update(|run| *run -= usize::from(*run > index));
            lab.draft.set(&format!("/runs/{index}"), Value::Null);
        };
        view! {
            <li>
                <button class="run" aria-pressed=move || (lab.run() == index).to_string() on:click=move |_| lab.focus.run.set(index)><b>{name.clone()}</b>" "{description}</button>
                <button class="remove" aria-label=format!("Remove run {name}") on:click=remove>"×"</button>
            </li>
        }
    };
    view! {
        <Show when=move || { runs.read().len() > 1 }>
            <section class="step" aria-label="Runs">
                <h2>"Runs"</h2>
                <ul class="runs">{move || runs.get().into_iter().enumerate().map(entry).collect_view()}</ul>
                <p class="help">"They share the data, target and features. The steps below change the chosen run."</p>
                <Problem at="/runs" />
            </section>
        </Show>
    }
}
