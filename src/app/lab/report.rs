//! An experiment on paper: its settings, marks, charts and scores.

use super::Stage;
use super::views::{Headline, Question, warnings};
use crate::app::client::RunResult;
use crate::app::client::work::Followed;
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::experiment::describe;
use crate::format::{self, upper_first};
use crate::inspect::Breakdown;
use crate::score::Metric;
use crate::worker::tasks::BreakDown;
use futures::future::try_join_all;
use leptos::prelude::*;

/// Each run has its account.
fn settings(shown: &Shown, breakdowns: &[Breakdown]) -> Vec<(String, String)> {
    let experiment = shown.outcome.experiment();
    let metric = shown.metric();
    let run = |(index, (result, Breakdown { account, .. })): (usize, (&RunResult, &Breakdown))| {
        let score = format::score(metric, result.scored.card.model.get(metric));
        let words = describe::in_full(experiment, index);
        let traded =
            account.sharpe(shown.layout().scoring).zip(account.profit()).map(|(sharpe, profit)| {
                format!(
                    ". After any costs: profit {}, Sharpe ratio {}",
                    format::number(profit),
                    format::score(Metric::Sharpe, sharpe)
                )
            });
        let marks = warnings(&result.plan.marks);
        (
            format!("Run {}", experiment.runs[index].name),
            format!("{words}. {} {score}{}{marks}", metric.label(), traded.unwrap_or_default()),
        )
    };
    let source = experiment.data.example_at(0).map(|example| {
        ("Source".into(), [example.source, example.legend, example.caveat].join(" "))
    });
    source
        .into_iter()
        .chain(describe::shared(experiment))
        .chain(shown.outcome.runs.iter().zip(breakdowns).enumerate().map(run))
        .collect()
}

#[component]
pub fn Report(tour: Signal<Vec<View>>, link: Signal<String>, close: Callback<()>) -> impl IntoView {
    let lab = Lab::get();
    let listed = Followed::new(move || {
        let shown = lab.shown()?;
        let ask = |(run, result): (usize, &RunResult)| {
            shown.engine().detail(&BreakDown { run, forecasts: result.scored.forecasts.clone() })
        };
        let breakdowns = try_join_all(shown.outcome.runs.iter().enumerate().map(ask));
        Some(async move { Ok(settings(&shown, &breakdowns.await?)) })
    });
    let entry = |(name, words): (String, String)| {
        view! {
            <dt>{upper_first(&name)}</dt>
            <dd>{upper_first(&words)}</dd>
        }
    };
    view! {
        <div class="actions screen">
            <button class="primary" on:click=|_| drop(window().print())>
                "Print"
            </button>
            <button on:click=move |_| close.run(())>"Back to the lab"</button>
        </div>
        <article class="report" aria-label="Report">
            <Question />
            <Headline />
            <dl class="card">
                {move || {
                    listed.get().map(|listed| listed.iter().cloned().map(entry).collect_view())
                }}
            </dl>
            <Stage views=tour />
            <a class="note" href=link>
                "Open this experiment in Hindsight"
            </a>
        </article>
    }
}
