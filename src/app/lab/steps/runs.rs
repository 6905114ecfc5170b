//! The runs that are pinned side by side. Steps 3 and 4 edit the one that is chosen.

use crate::app::controls::Select;
use crate::app::fields::Problem;
use crate::app::lab::views::CheckLink;
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::experiment::describe;
use itertools::Itertools;
use leptos::prelude::*;

/// Each run's name, with what sets it apart.
fn described(lab: Lab) -> Signal<Vec<(String, String)>> {
    memo(move || {
        let experiment = lab.draft.get();
        experiment
            .runs
            .iter()
            .map(|run| run.name.clone())
            .zip(describe::differences(&experiment))
            .collect()
    })
}

/// Chooses a run beside the headline, on a screen where the steps lie far below it.
#[component]
pub fn RunMenu() -> impl IntoView {
    let lab = Lab::get();
    let runs = described(lab);
    let label =
        |(name, description): (String, String)| (name.clone(), format!("{name}: {description}"));
    let choices = Signal::derive(move || runs.get().into_iter().map(label).collect_vec());
    view! {
        <div class="run-menu" hidden=move || runs.read().len() < 2>
            <Select
                label="Run shown"
                bare=true
                choices
                value=lab.draft.chosen
                on_change=move |name| lab.choose_run(name)
            />
        </div>
    }
}

#[component]
pub fn Runs() -> impl IntoView {
    let lab = Lab::get();
    let runs = described(lab);
    let entry = move |(name, description): (String, String)| {
        let name = StoredValue::new(name);
        let is_chosen = move || (*lab.draft.chosen.read() == name.get_value()).to_string();
        view! {
            <li>
                <button
                    class="run"
                    aria-pressed=is_chosen
                    on:click=move |_| lab.choose_run(name.get_value())
                >
                    <b>{name.get_value()}</b>
                    " "
                    {description}
                </button>
                <button
                    class="remove"
                    aria-label=format!("Remove run {}", name.get_value())
                    disabled=move || !lab.may_remove_run(&name.read_value())
                    on:click=move |_| lab.remove_run(&name.get_value())
                >
                    "×"
                </button>
            </li>
        }
    };
    view! {
        <Show when=move || { runs.read().len() > 1 }>
            <section class="step" aria-label="Runs">
                <h2>"Runs"</h2>
                <ul class="runs">{move || runs.get().into_iter().map(entry).collect_view()}</ul>
                <p class="help">
                    "They share the data, target and features. The steps below change the chosen \
                     run."
                </p>
                <CheckLink />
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
