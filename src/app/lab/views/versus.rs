//! The run in focus against the others, on the test dates that they share.

use super::{Answer, warnings};
use crate::app::client::Followed;
use crate::app::controls::{DataTable, TableRows};
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::format::{self, lower_first};
use crate::score::{Metric, Paired};
use crate::words::{counted, grouped};
use crate::worker::tasks::CompareRuns;
use futures::future::try_join_all;
use itertools::Itertools;
use leptos::prelude::*;

/// Against the first so many others, each with its index.
fn pairs(lab: Lab, most: usize) -> Followed<Answer<Vec<(usize, Paired)>>> {
    lab.results.follow(move || {
        let shown = lab.shown().filter(|shown| shown.outcome.runs.len() > 1)?;
        let others = (0..shown.outcome.runs.len())
            .filter(|&other| other != shown.index)
            .take(most)
            .collect_vec();
        let forecasts = |run: usize| shown.outcome.runs[run].scored.forecasts.clone();
        let pair = |&other| {
            shown
                .engine()
                .detail(&CompareRuns { first: forecasts(shown.index), second: forecasts(other) })
        };
        let paired = try_join_all(others.iter().map(pair));
        Some(
            async move { Ok(Answer { shown, value: others.into_iter().zip(paired.await?).collect() }) },
        )
    })
}

/// Says which way the run in focus differs, since for an error a plus is bad news.
fn verdict(metric: Metric, paired: &Paired) -> &'static str {
    match paired.interval.get(metric) {
        None => "Too few dates to tell",
        Some(interval) if interval.contains(0.0) => "Could be luck",
        Some(interval) if metric.merit(interval.lower) > 0.0 => "Better, by more than luck",
        Some(_) => "Worse, by more than luck",
    }
}

fn table(shown: &Shown, others: &[(usize, Paired)]) -> TableRows {
    let row = |(other, paired): &(usize, Paired)| {
        let name = shown.outcome.experiment().runs[*other].label();
        let result = &shown.outcome.runs[*other];
        let start = [
            format!("{name}\n{}{}", result.description, warnings(&result.plan.marks)),
            grouped(paired.shared_periods),
        ];
        start
            .into_iter()
            .chain(format::paired(shown.metric(), paired))
            .chain([verdict(shown.metric(), paired).into()])
            .collect()
    };
    TableRows::new(
        &[
            "Against",
            "Shared dates",
            "This run",
            "That run",
            "Difference",
            "95% interval",
            "Verdict",
        ],
        others.iter().map(row),
    )
}

#[component]
pub fn Differences() -> impl IntoView {
    let found = pairs(Lab::get(), usize::MAX);
    view! {
        <ResultView of=found.standing>
            <Show when=move || found.get().is_some()>
                <h3>
                    {move || {
                        found
                            .get()
                            .map(|found| {
                                format!(
                                    "{} against the other runs, on the test dates that each pair \
                                     shares",
                                    found.shown.metric().label(),
                                )
                            })
                    }}
                </h3>
                <DataTable
                    label="Differences between runs"
                    rows=Signal::derive(move || {
                        found.get().map(|found| table(&found.shown, &found.value))
                    })
                />
                <p class="note">
                    "Each interval is for one comparison that was planned. Try twenty variants, and \
                     one will seem more than luck."
                </p>
            </Show>
        </ResultView>
    }
}

fn sentence(shown: &Shown, other: usize, paired: &Paired) -> String {
    let metric = shown.metric();
    let name = shown.outcome.experiment().runs[other].label();
    let marks = warnings(&shown.outcome.runs[other].plan.marks);
    let [own, theirs, gap, interval] = format::paired(metric, paired);
    if paired.shared_periods == 0 {
        return format!(
            "It shares no test date with run {name}{marks}, so they cannot be compared."
        );
    }
    format!(
        "Against run {name}{marks}, its {} differs by {gap} ({interval}): {own} against {theirs} \
         on their {}. {}.",
        lower_first(metric.label()),
        counted(paired.shared_periods, "shared test date"),
        verdict(metric, paired)
    )
}

/// In a sentence, against the first other run.
#[component]
pub fn Versus() -> impl IntoView {
    let found = pairs(Lab::get(), 1);
    let text = move || {
        let Answer { shown, value: others } = &*found.get()?;
        let (other, paired) = others.first()?;
        Some(view! { <p class="note versus">{sentence(shown, *other, paired)}</p> })
    };
    view! { <ResultView of=found.standing>{text}</ResultView> }
}
