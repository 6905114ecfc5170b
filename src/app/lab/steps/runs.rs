//! The runs that are pinned side by side. Steps 3 and 4 edit the one that is chosen.

use crate::app::fields::Problem;
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::experiment::describe;
use itertools::Itertools;
use leptos::prelude::*;

#[component]
pub fn Runs() -> impl IntoView {
    let lab = Lab::get();
    let runs = memo(move || {
        let experiment = lab.draft.get();
        experiment
            .runs
            .iter()
            .map(|run| run.name.clone())
            .zip(describe::differences(&experiment))
            .collect::<Vec<_>>()
    });
    let entry = move |(index, (name, description)): (usize, (String, String))| {
        let remove = move |_| {
            lab.focus.run.update(|run| *run -= usize::from(*run > index));
            lab.draft.update(|experiment| drop(experiment.runs.remove(index)));
        };
        view! {
            <li>
                <button
                    class="run"
                    aria-pressed=move || (lab.run() == index).to_string()
                    on:click=move |_| lab.focus.run.set(index)
                >
                    <b>{name.clone()}</b>
                    " "
                    {description}
                </button>
                <button class="remove" aria-label=format!("Remove run {name}") on:click=remove>
                    "×"
                </button>
            </li>
        }
    };
    view! {
        <Show when=move || { runs.read().len() > 1 }>
            <section class="step" aria-label="Runs">
                <h2>"Runs"</h2>
                <ul class="runs">
                    {move || runs.get().into_iter().enumerate().map(entry).collect_view()}
                </ul>
                <p class="help">
                    "They share the data, target and features. The steps below change the chosen \
                     run."
                </p>
                <Problem at="/runs" />
            </section>
        </Show>
    }
}

/// Runs on different splits differ in more than their models.
#[component]
pub fn SameSplit(run: usize) -> impl IntoView {
    let draft = Lab::get().draft;
    let differ = move || !draft.get().runs.iter().map(|run| &run.split).all_equal();
    let share = move |_| {
        let mut experiment = (*draft.peek()).clone();
        let split = experiment.runs[run].split.clone();
        for other in &mut experiment.runs {
            other.split = split.clone();
        }
        draft.replace(Ok(experiment));
    };
    view! {
        <p class="note" hidden=move || !differ()>
            "The runs are validated differently. "
            <button class="link" on:click=share>
                "Use this for all"
            </button>
        </p>
    }
}
