//! What a bootstrap draws: for the members of a bagged model, or for a statistic on its own.

use super::bootstrap::{self, BootstrapLab};
use super::{ask_about, edges};
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot};
use crate::app::controls::{Segmented, Stepper};
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::experiment::Study;
use crate::format;
use crate::inspect::Resample;
use crate::resample::{Block, counts, positions};
use crate::time::Periods;
use crate::words::counted;
use crate::worker::tasks::DrawResample;
use itertools::Itertools;
use leptos::prelude::*;

/// The training periods with how often each was drawn.
fn drawn(shown: &Shown, resample: &Resample, split: usize) -> Option<Plot> {
    let train = shown.splits()?.get(split).train;
    let times = train
        .iter()
        .zip(counts(resample.blocks.iter().copied(), resample.labels.len()))
        .collect_vec();
    let left_out: Periods =
        times.iter().filter(|(_, count)| *count == 0.0).map(|&(period, _)| period).collect();
    let most = times.iter().map(|&(_, count)| count).fold(0.0, f64::max);
    let bars =
        Layer::bars(Ink::Train, 1.0, times.iter().map(|&(period, count)| [period as f64, count]))
            .named("Times drawn");
    let gaps = Layer::boxes(
        Ink::Test,
        edges(&left_out).take(5000).map(|[from, to]| [[from, -0.12 * most], [to, -0.02 * most]]),
    )
    .named("Left out");
    let summary = format!(
        "Of the {} of split {}, {} were left out ({}), and one was drawn {}.",
        counted(train.len(), "training period"),
        split + 1,
        crate::words::grouped(left_out.len()),
        format::percent(left_out.len() as f64 / train.len() as f64, 0),
        counted(most as usize, "time")
    );
    let hull = train.hull();
    let x = Axis::dates_in(shown.layout(), hull);
    Some(
        Plot::new(
            "Which periods were drawn, and how often",
            summary,
            x,
            Axis::counts("Times drawn"),
            vec![bars, gaps],
        )
        .tall(150.0),
    )
}

/// A resample as a series. `origin` says where a position came from.
pub fn end_to_end(
    series: &[f64],
    blocks: &[Block],
    name: &str,
    origin: impl Fn(usize) -> String,
) -> Plot {
    const MOST_MARKED: usize = 300;
    let resampled =
        positions(blocks.iter().copied(), series.len()).map(|position| series[position]);
    let starts = blocks
        .iter()
        .scan(0, |end, block| Some(std::mem::replace(end, *end + block.length) as f64))
        .collect_vec();
    let mut layers = Vec::new();
    if blocks.len() <= MOST_MARKED && blocks.len() < series.len() {
        let every_other = starts
            .iter()
            .zip(blocks)
            .step_by(2)
            .map(|(start, block)| [start + 0.5, start + block.length as f64 + 0.5]);
        layers.push(Layer::columns(Ink::Train, every_other).named("Every other block"));
        let notes = blocks.iter().map(|block| {
            format!("{} from {}", counted(block.length, "period"), origin(block.start))
        });
        layers.push(
            Layer::dots(
                Ink::Train,
                starts.iter().zip(blocks).map(|(start, block)| [start + 1.0, series[block.start]]),
            )
            .sized(2.5)
            .noted(notes),
        );
    }
    layers.insert(
        0,
        Layer::line(
            Ink::Muted,
            series.iter().zip(1..).map(|(&value, place)| [f64::from(place), value]),
        )
        .sized(1.0)
        .faded(0.45)
        .named("In its true order"),
    );
    layers.push(
        Layer::line(Ink::Train, resampled.zip(1..).map(|(value, place)| [f64::from(place), value]))
            .named("Resampled"),
    );
    let summary = if blocks.len() < series.len() {
        "Order survives inside a block and breaks at each seam."
    } else {
        "Drawn one period at a time, nothing of the order survives."
    };
    let title = format!("Its {}, laid end to end", counted(blocks.len(), "block"));
    Plot::new(
        title,
        summary,
        Axis::counts("Position").between(0.5, series.len() as f64 + 0.5),
        Axis::numbers(name),
        layers,
    )
}

#[component]
pub fn Resamples() -> impl IntoView {
    let lab = Lab::get();
    let alone = memo(move || matches!(lab.draft.get().study, Some(Study::Bootstrap(_))));
    let switch = move |choice: usize| {
        if choice == 1 {
            bootstrap::start(lab)
        } else if alone.get() {
            lab.set_study(None)
        }
    };
    view! {
        <div class="actions">
            <Segmented
                label="What is resampled"
                choices=&["A model's training window", "A statistic on its own"]
                value=Signal::derive(move || usize::from(alone.get()))
                on_change=switch
            />
        </div>
        {move || {
            if alone.get() {
                view! { <BootstrapLab /> }.into_any()
            } else {
                view! { <Members /> }.into_any()
            }
        }}
    }
}

#[component]
pub fn Members() -> impl IntoView {
    const SHOWN_WITHOUT_BAGGING: usize = 25;
    let lab = Lab::get();
    let count =
        memo(move || lab.shown().and_then(|shown| Some(shown.run().model.any_bagging()?.members)));
    let member =
        memo(move || lab.focus.member.get().min(count.get().unwrap_or(SHOWN_WITHOUT_BAGGING) - 1));
    let resample = ask_about(lab, move |shown| {
        Some(DrawResample { run: shown.index, split: lab.split(shown), member: member.get() })
    });
    let plot = move |draw: fn(&Shown, &Resample) -> Option<Plot>| {
        Signal::derive(move || {
            resample.get().and_then(|found| draw(&found.shown, found.value.as_ref()?))
        })
    };
    let laid_out = |shown: &Shown, resample: &Resample| {
        let train = shown.splits()?.get(resample.split).train;
        let origin = |position| {
            train
                .at(&(position..position + 1).into())
                .iter()
                .map(|period| shown.layout().calendar.spoken(period))
                .collect()
        };
        Some(end_to_end(
            &resample.labels,
            &resample.blocks,
            if shown.layout().entities.len() > 1 { "Mean label" } else { "Label" },
            origin,
        ))
    };
    let about = move || {
        let Some(Resample { bootstrap, block, .. }) = resample.get()?.value.clone() else {
            return Some("This split was skipped, so nothing was drawn.".to_owned());
        };
        let length = if bootstrap.block.is_none() {
            "The length, estimated from the labels, is"
        } else {
            "The length is"
        };
        Some(format!(
            "{}{}",
            bootstrap.kind.kind().help,
            if bootstrap.kind.kind().settings.is_empty() {
                String::new()
            } else {
                format!(" {length} {block}.")
            }
        ))
    };
    let nested = move || {
        let model = lab.shown()?.run().model.clone();
        let ensemble = model
            .any_bagging()
            .filter(|_| model.bagging().is_none())
            .map(|_| model.outermost().kind().label)?;
        let text = format!(
            "The bagging lies inside “{ensemble}”, where each fit draws its own resamples. These \
             are drawn in the same way from the whole training window."
        );
        Some(view! { <p class="note">{text}</p> })
    };
    let bag = move |_| lab.wrap(&lab.model_path(), "bagging");
    view! {
        <ResultView of=resample.standing>
            <div class="actions spread">
                <p class="note">{about}</p>
                <Stepper
                    noun="member"
                    index=member
                    count=Signal::derive(move || count.get().unwrap_or(SHOWN_WITHOUT_BAGGING))
                    on_change=move |index| lab.focus.member.set(index)
                />
            </div>
            {nested}
            <p class="note" hidden=move || count.read().is_some()>
                "This model is not bagged. Here is what bagging would draw. "
                <button class="link" on:click=bag>
                    "Bag it"
                </button>
            </p>
            <Chart plot=plot(|shown, resample| drawn(shown, resample, resample.split)) />
            <Chart plot=plot(laid_out) />
        </ResultView>
    }
}
