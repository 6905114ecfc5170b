//! The model chosen at each date, and the method beside each fixed candidate.

use super::super::panel::Panel;
use super::super::{Answer, CheckLink, split_axis};
use super::{as_of, candidate_names};
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot};
use crate::app::controls::{DataTable, TableRows};
use crate::app::presentation::Fitted;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::format::{self, lower_first};
use crate::inspect::Track;
use crate::words::{counted, isolated};
use crate::worker::tasks::TrackCandidate;
use futures::future::try_join_all;
use itertools::Itertools;
use leptos::prelude::*;

/// Every candidate's score on one date.
pub(super) fn standings(shown: &Shown, split: usize) -> Option<TableRows> {
    let choice = shown.choice(split)?;
    let metric = shown.run().model.select()?.metric;
    let row = |(index, (name, score)): (usize, (String, &Option<f64>))| {
        vec![
            format!("{}. {name}", index + 1),
            format::score(metric, *score),
            if index == choice.chosen { "chosen" } else { "" }.into(),
        ]
    };
    Some(
        TableRows::new(
            &["Candidate", "Validation", "Result"],
            candidate_names(shown).into_iter().zip(&choice.scores).enumerate().map(row),
        )
        .marking(Some(choice.chosen)),
    )
}

fn verdict(shown: &Shown, split: usize) -> Option<String> {
    let choice = shown.choice(split)?;
    let metric = shown.run().model.select()?.metric;
    let date = shown.layout().calendar.spoken(as_of(shown, split)?);
    let name = &candidate_names(shown)[choice.chosen];
    let tested = format::score(metric, shown.scores_of(split).get(metric));
    Some(match choice.scores[choice.chosen] {
        Some(score) => format!(
            "In {date} the best {} was {}, by “{}”. Refitted, it scored {tested} on its test.",
            lower_first(metric.label()),
            format::score(metric, score),
            isolated(name)
        ),
        None => {
            format!(
                "In {date} no candidate had a score yet, so the first was used. It scored \
                 {tested} on its test."
            )
        }
    })
}

fn winners(shown: &Shown, split: usize) -> Option<Plot> {
    let names = candidate_names(shown);
    let choices = &shown.result().scored.choices;
    let (axis, x) = split_axis(shown)?;
    let ever = choices.iter().map(|(_, choice)| choice.chosen).sorted().dedup().collect_vec();
    let level = |candidate| -(ever.partition_point(|&other| other < candidate) as f64);
    let width = if choices.len() > 1 { (x(1) - x(0)).max(1.0) } else { 1.0 };
    let spots =
        choices.iter().map(|(split, choice)| [x(*split), level(choice.chosen)]).collect_vec();
    let notes = choices
        .iter()
        .map(|(split, choice)| format!("{}: {}", axis.spoken(x(*split)), names[choice.chosen]))
        .collect_vec();
    let layers = vec![
        Layer::boxes(
            Ink::Train,
            spots.iter().map(|&[x, y]| [[x - 0.5, y - 0.35], [x - 0.5 + width, y + 0.35]]),
        ),
        Layer::vertical(Ink::Test, x(split)).sized(2.0),
        Layer::dots(Ink::Train, spots)
            .faded(0.0)
            .noted(notes)
            .picking(choices.iter().map(|(split, _)| *split)),
    ];
    let changes = choices.iter().tuple_windows().filter(|(a, b)| a.1.chosen != b.1.chosen).count();
    let summary = format!(
        "The choice changed {} in {}.",
        counted(changes, "time"),
        counted(choices.len(), "date")
    );
    let y = Axis::names(
        "Candidate",
        ever.iter().map(|candidate| (candidate + 1).to_string()).collect(),
    );
    (!ever.is_empty()).then(|| {
        Plot::new("The model chosen at each date", summary, axis, y, layers)
            .tall(50.0 + 18.0 * ever.len().clamp(3, 14) as f64)
    })
}

fn validation_scores(shown: &Shown, split: usize) -> Option<Plot> {
    const MOST: usize = 6;
    let names = candidate_names(shown);
    let choices = &shown.result().scored.choices;
    let (axis, x) = split_axis(shown)?;
    let metric = shown.run().model.select()?.metric;
    let wins = |candidate: &usize| {
        std::cmp::Reverse(choices.iter().filter(|(_, choice)| choice.chosen == *candidate).count())
    };
    let series = |(place, candidate): (usize, usize)| {
        let points = choices.iter().map(|(split, choice)| {
            (*split, [x(*split), choice.scores[candidate].unwrap_or(f64::NAN)])
        });
        Layer::series(place, &format!("{}. {}", candidate + 1, names[candidate]), points.collect())
    };
    let lines = (0..names.len())
        .sorted_by_cached_key(wins)
        .take(MOST)
        .sorted()
        .enumerate()
        .flat_map(series);
    let layers =
        [Layer::vertical(Ink::Test, x(split)).sized(2.0)].into_iter().chain(lines).collect();
    let summary = if names.len() > MOST {
        format!("The {MOST} candidates that won most often.")
    } else {
        "Each is the average over all the validations known by then.".into()
    };
    Some(Plot::new("Validation scores over time", summary, axis, Axis::score(metric), layers))
}

#[component]
pub fn Choices() -> impl IntoView {
    let lab = Lab::get();
    let at_date = move || lab.shown().map(|shown| (lab.split(&shown), shown));
    let choose = Callback::new(move |split| lab.focus.choose_split(split));
    view! {
        <Panel of=&[View::Winners]>
            <p hidden=move || {
                at_date().is_none_or(|(split, shown)| shown.choice(split).is_none())
            }>{move || at_date().and_then(|(split, shown)| verdict(&shown, split))}</p>
            <Chart
                plot=Signal::derive(move || {
                    at_date().and_then(|(split, shown)| winners(&shown, split))
                })
                on_pick=choose
            />
        </Panel>
        <Panel of=&[View::ValidationScores]>
            <Chart
                plot=Signal::derive(move || {
                    at_date().and_then(|(split, shown)| validation_scores(&shown, split))
                })
                on_pick=choose
            />
        </Panel>
        <Panel>
            <DataTable
                label="Candidates on this date"
                rows=Signal::derive(move || {
                    at_date().and_then(|(split, shown)| standings(&shown, split))
                })
            />
        </Panel>
    }
}

fn beside(shown: &Shown, tracks: &[Track]) -> Option<TableRows> {
    let metric = shown.run().model.select()?.metric;
    let scored = &shown.result().scored;
    let sharpe = |scores: &crate::score::Scores| {
        format::score(crate::score::Metric::Sharpe, scores.get(crate::score::Metric::Sharpe))
    };
    let method = vec![
        "The method: choose at each date".into(),
        format::score(metric, shown.validated()),
        format::score(metric, scored.card.model.get(metric)),
        sharpe(&scored.card.model),
        String::new(),
    ];
    let fixed = |(index, (name, track)): (usize, (String, &Track))| {
        let validated = crate::stats::mean(
            &scored.choices.iter().filter_map(|(_, choice)| choice.scores[index]).collect_vec(),
        );
        let wins = scored.choices.iter().filter(|(_, choice)| choice.chosen == index).count();
        vec![
            format!("{}. Always {name}", index + 1),
            format::score(metric, validated),
            format::score(metric, track.scores.get(metric)),
            sharpe(&track.scores),
            counted(wins, "time"),
        ]
    };
    let rows = [method]
        .into_iter()
        .chain(candidate_names(shown).into_iter().zip(tracks).enumerate().map(fixed));
    Some(
        TableRows::new(&[metric.label(), "Validation", "Test", "Sharpe ratio", "Chosen"], rows)
            .marking(Some(0)),
    )
}

#[component]
pub fn Method() -> impl IntoView {
    let lab = Lab::get();
    let found = lab.results.follow(move || {
        let shown = lab.shown()?;
        let count = shown.run().model.select()?.models.len();
        let tracks = try_join_all((0..count).map(|candidate| {
            shown.engine().detail(&TrackCandidate { run: shown.index, candidate })
        }));
        Some(async move { Ok(Answer { shown, value: tracks.await? }) })
    });
    view! {
        <ResultView of=found.standing>
            <Show when=move || found.get().is_some()>
                <h3>"The method beside each fixed candidate"</h3>
                <DataTable
                    label="Method and candidates"
                    page_size=if Fitted::here() { 11 } else { 20 }
                    rows=Signal::derive(move || {
                        found.get().and_then(|found| beside(&found.shown, &found.value))
                    })
                />
                <CheckLink candidates=true />
            </Show>
        </ResultView>
    }
}
