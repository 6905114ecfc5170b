//! An experiment on paper: its settings, marks, charts and scores.

use super::Stage;
use super::views::{Headline, warnings};
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::experiment::describe;
use leptos::prelude::*;

fn settings(shown: &Shown) -> Vec<(String, String)> {
    let experiment = shown.outcome.experiment();
    let run = |(index, result): (usize, &crate::app::state::RunResult)| {
        let metric = shown.metric();
        let score = crate::app::format::score(metric, result.scored.card.model.get(metric));
        let (name, words) = (&experiment.runs[index].name, describe::in_full(experiment, index));
        (format!("Run {name}"), format!("{words}. {} {score}{}", metric.label(), warnings(&result.plan.marks)))
    };
    describe::shared(experiment).into_iter().chain(shown.outcome.runs.iter().enumerate().map(run)).collect()
}

#[component]
pub fn Report(tour: Signal<Vec<View>>, link: Signal<String>, close: Callback<()>) -> impl IntoView {
    let lab = Lab::get();
    let entry = |(name, words): (String, String)| view! { <dt>{crate::app::format::upper_first(&name)}</dt><dd>{crate::app::format::upper_first(&words)}</dd> };
    view! {
        <div class="actions screen">
            <button class="primary" on:click=|_| drop(window().print())>"Print"</button>
            <button on:click=move |_| close.run(())>"Back to the lab"</button>
        </div>
        <article class="report" aria-label="Report">
            <Headline />
            <dl class="card">{move || lab.shown().map(|shown| settings(&shown).into_iter().map(entry).collect_view())}</dl>
            <Stage views=tour />
            <a class="note" href=link>"Open this experiment in Hindsight"</a>
        </article>
    }
}
