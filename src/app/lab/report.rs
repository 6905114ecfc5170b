//! An experiment on paper: its settings, marks, charts and scores.

use super::stage::Views;
use super::views::{Headline, Question, warnings};
use crate::app::client::RunResult;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::experiment::describe;
use crate::experiment::describe::Entry;
use crate::format::{self, upper_first};
use crate::inspect::Breakdown;
use crate::score::Metric;
use crate::worker::tasks::BreakDown;
use futures::future::try_join_all;
use leptos::prelude::*;

/// Each run has its account.
fn settings(shown: &Shown, breakdowns: &[Breakdown]) -> Vec<Entry> {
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
        Entry {
            heading: format!("Run {}", experiment.runs[index].label()),
            text: format!(
                "{}. {} {score}{}{marks}",
                upper_first(&words),
                metric.label(),
                traded.unwrap_or_default()
            ),
        }
    };
    let source = experiment.data.example_at(0).map(|example| Entry {
        heading: "Source".into(),
        text: [example.source, example.legend, example.caveat].join(" "),
    });
    source
        .into_iter()
        .chain(describe::shared(experiment))
        .chain(shown.outcome.runs.iter().zip(breakdowns).enumerate().map(run))
        .collect()
}

#[component]
pub fn Report(link: Signal<String>, close: Callback<()>) -> impl IntoView {
    let lab = Lab::get();
    let tour = memo(move || View::tour(&lab.draft.get(), &lab.draft.get().runs[lab.run()]));
    let listed = lab.results.follow(move || {
        let shown = lab.shown()?;
        let ask = |(run, result): (usize, &RunResult)| {
            shown.engine().detail(&BreakDown { run, forecasts: result.scored.forecasts.clone() })
        };
        let breakdowns = try_join_all(shown.outcome.runs.iter().enumerate().map(ask));
        Some(async move { Ok(settings(&shown, &breakdowns.await?)) })
    });
    let entry = |Entry { heading, text }| {
        view! {
            <dt>{heading}</dt>
            <dd>{text}</dd>
        }
    };
    let is_ready =
        move || listed.standing.get().and(lab.results.evidence.standing.get()).is_current();
    view! {
        <div class="actions screen">
            <button
                class="primary"
                disabled=move || !is_ready()
                on:click=|_| drop(window().print())
            >
                "Print"
            </button>
            <button on:click=move |_| close.run(())>"Back to the lab"</button>
        </div>
        <article class="report" aria-label="Report">
            <Question />
            <Headline />
            <ResultView of=listed.standing>
                <dl class="card">
                    {move || {
                        listed.get().map(|listed| listed.iter().cloned().map(entry).collect_view())
                    }}
                </dl>
            </ResultView>
            <Views views=tour />
            <a class="note" href=link>
                "Open this experiment in Hindsight"
            </a>
        </article>
    }
}
