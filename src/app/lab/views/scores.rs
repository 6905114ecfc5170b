//! Every score with its doubts, the scores of each split and path, and the differences between
//! runs.

use super::ask_about;
use super::checking::AccuracyTests;
use super::gain::CumulativeGain;
use super::versus::Differences;
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot};
use crate::app::client::Evidence;
use crate::app::controls::{DataTable, TableRows};
use crate::app::lab::views::panel::Panel;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::format;
use crate::inspect::Breakdown;
use crate::score::Metric;
use crate::words::{counted, grouped};
use crate::worker::tasks::BreakDown;
use itertools::Itertools;
use leptos::prelude::*;

fn table(shown: &Shown, evidence: &Evidence) -> TableRows {
    let layout = shown.layout();
    let card = &shown.result().scored.card;
    let applies = |metric: &Metric| {
        (*metric != Metric::HitRatioByDate || layout.entities.len() > 1)
            && (layout.scoring.defines(*metric)
                || (metric.needs_signs() && !layout.scoring.is_quantity))
    };
    let metrics = Metric::ALL.into_iter().filter(applies).collect_vec();
    let row = |&metric: &Metric| {
        let [score, mean, long, truth] =
            [card.model, card.training_mean, card.always_long, evidence.truth]
                .map(|scores| format::score(metric, scores.get(metric)));
        let [interval, luck] = [evidence.uncertainty.interval, evidence.uncertainty.luck]
            .map(|all| format::interval(all.get(metric), |end| format::score(metric, end)));
        let naive = card.naive.iter().map(|(_, scores)| format::score(metric, scores.get(metric)));
        let name = format!("{}\n{}", metric.label(), metric.help());
        [name, score, truth, interval, luck, mean, long].into_iter().chain(naive).collect()
    };
    let truth = if shown.tells_truth() { "Truth" } else { "" };
    let of_returns = |heading| if layout.scoring.is_quantity { "" } else { heading };
    let header = [
        "Score",
        "This run",
        truth,
        "95% interval",
        of_returns("What luck gives"),
        "Training mean",
        of_returns("Always long"),
    ];
    let header =
        header.into_iter().chain(card.naive.iter().map(|(who, _)| who.label())).collect_vec();
    TableRows::new(&header, metrics.iter().map(row))
        .marking(metrics.iter().position(|&metric| metric == shown.metric()))
}

fn method(shown: &Shown, evidence: &Evidence) -> String {
    let forecasts = &shown.result().scored.forecasts;
    let layout = shown.layout();
    let mut tested = vec![false; layout.calendar.len()];
    for &period in &forecasts.period {
        tested[period as usize] = true;
    }
    let dates = tested.iter().filter(|&&tested| tested).count();
    let blocks =
        evidence.uncertainty.block.map_or("That is too few for an interval.".into(), |block| {
            format!("Intervals and luck take the dates in blocks of {block}.")
        });
    format!(
        "{} on {} hold about {}. {blocks}",
        counted(forecasts.len(), "test row"),
        counted(dates, "date"),
        counted(dates / layout.reach.horizon, "independent label")
    )
}

fn by_split(shown: &Shown, breakdown: &Breakdown, chosen: usize) -> Plot {
    let metric = shown.metric();
    let pooled = breakdown.splits_per_group;
    let points = breakdown
        .by_split
        .iter()
        .filter_map(|(split, scores)| Some([*split as f64 + 1.0, scores.get(metric)?]))
        .collect_vec();
    let is_chosen = |point: &[f64; 2]| (point[0] as usize - 1) / pooled == chosen / pooled;
    let mut layers = Vec::from_iter(
        shown
            .result()
            .scored
            .card
            .model
            .get(metric)
            .map(|all| Layer::horizontal(Ink::Text, all).dashed().named("All splits pooled")),
    );
    layers.push(Layer::rings(Ink::Text, points.iter().copied().filter(is_chosen)).sized(7.0));
    layers.push(Layer::dots(Ink::Test, points).sized(4.0).named(metric.label()).picking_x());
    let summary = if pooled > 1 {
        format!("Each dot pools {} splits.", grouped(pooled))
    } else if breakdown.by_split.len() == 1 {
        "There is one split, so its score is the whole run's.".into()
    } else {
        "One split is a small sample, so these scatter far more than the pooled score.".into()
    };
    Plot::new(
        format!("{} by split", metric.label()),
        summary,
        Axis::counts("Split"),
        Axis::score(metric),
        layers,
    )
}

fn by_path(shown: &Shown, breakdown: &Breakdown) -> Option<Plot> {
    let metric = shown.metric();
    let scores = breakdown
        .paths
        .iter()
        .zip(1..)
        .filter_map(|(path, number)| Some([path.scores.get(metric)?, f64::from(number)]))
        .collect_vec();
    let (low, high) = scores.iter().map(|point| point[0]).minmax().into_option()?;
    let notes = scores
        .iter()
        .map(|point| format!("Path {}: {}", point[1], format::score(metric, point[0])))
        .collect_vec();
    let summary = format!(
        "{} score from {} to {}. They share their dates, so they are not independent.",
        counted(scores.len(), "whole backtest"),
        format::score(metric, low),
        format::score(metric, high)
    );
    Some(Plot::new(
        "The spread of the paths",
        summary,
        Axis::score(metric),
        Axis::counts("Path"),
        vec![Layer::dots(Ink::Train, scores).sized(4.5).noted(notes)],
    ))
}

#[component]
pub fn ScoresView() -> impl IntoView {
    let lab = Lab::get();
    let breakdown = ask_about(lab, |shown| {
        Some(BreakDown { run: shown.index, forecasts: shown.result().scored.forecasts.clone() })
    });
    view! {
        <Panel>
            <Differences />
        </Panel>
        <Panel of=&[View::ScoreTable]>
            <ResultView of=lab.results.evidence.standing>
                <DataTable
                    label="All scores"
                    rows=Signal::derive(move || {
                        lab.with_evidence().map(|(shown, evidence)| table(&shown, &evidence))
                    })
                />
                <p class="note">
                    {move || lab.with_evidence().map(|(shown, evidence)| method(&shown, &evidence))}
                </p>
            </ResultView>
        </Panel>
        <Panel>
            <AccuracyTests />
            <CumulativeGain />
            <ResultView of=breakdown.standing>
                <Chart
                    plot=Signal::derive(move || {
                        breakdown
                            .get()
                            .map(|found| by_split(
                                &found.shown,
                                &found.value,
                                lab.split(&found.shown),
                            ))
                    })
                    on_pick=Callback::new(move |number: usize| lab.focus.choose_split(number - 1))
                />
            </ResultView>
        </Panel>
        <Panel of=&[View::Paths]>
            <ResultView of=breakdown.standing>
                <Chart plot=Signal::derive(move || {
                    breakdown.get().and_then(|found| by_path(&found.shown, &found.value))
                }) />
            </ResultView>
        </Panel>
    }
}
