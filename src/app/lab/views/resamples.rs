//! What a bootstrap draws: for the members of a bagged model, or for a statistic on its own.

use super::blocks::{BlockFlight, Drawn};
use super::bootstrap::{self, BootstrapLab};
use super::panel::Panel;
use super::{ask_about, edges};
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot};
use crate::app::controls::{Segmented, Stepper};
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::experiment::Study;
use crate::format;
use crate::inspect::Resample;
use crate::resample::counts;
use crate::time::Periods;
use crate::words::counted;
use crate::worker::tasks::{DrawAll, DrawResample};
use itertools::Itertools;
use leptos::prelude::*;
use std::ops::Range;
use std::sync::Arc;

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

/// A row for each member, with the training periods that it drew. The gaps are out of its bag.
fn all_draws(
    shown: &Shown,
    split: usize,
    draws: &[Vec<Range<usize>>],
    members: usize,
    chosen: usize,
) -> Option<Plot> {
    // More periods than this could not be told apart.
    const MOST_PERIODS: usize = 1500;
    let whole = shown.splits()?.get(split).train;
    let train = whole.at(&(0..whole.len().min(MOST_PERIODS)).into());
    let sets = draws.iter().map(|own| own.iter().cloned().collect::<Periods>()).collect_vec();
    let bars = |member: usize, periods: Periods| {
        let y = -(member as f64);
        edges(&periods).map(|[from, to]| [[from, y - 0.4], [to, y + 0.4]]).collect_vec()
    };
    let drawn = |member: usize| bars(member, train.shared_with(&sets[member]));
    let left_out = |member: usize| whole.without(&sets[member]).len() as f64 / whole.len() as f64;
    let note =
        |member| format!("Member {} left out {}", member + 1, format::percent(left_out(member), 0));
    let middle = train.hull().start.midpoint(train.hull().end) as f64;
    let chosen = chosen.min(sets.len().checked_sub(1)?);
    let layers = vec![
        Layer::boxes(Ink::Train, (0..sets.len()).flat_map(drawn)).faded(0.4).named("Drawn"),
        Layer::boxes(
            Ink::Test,
            (0..sets.len()).flat_map(|member| bars(member, train.without(&sets[member]))),
        )
        .named("Out of bag"),
        Layer::boxes(Ink::Series(0), drawn(chosen)).named(format!("Member {}", chosen + 1)),
        Layer::dots(Ink::Text, (0..sets.len()).map(|member| [middle, -(member as f64)]))
            .faded(0.0)
            .noted((0..sets.len()).map(note))
            .picking(0..sets.len()),
    ];
    let typical = crate::stats::mean(&(0..sets.len()).map(left_out).collect_vec())?;
    let some = if sets.len() < members {
        format!(" The first {} of {members} are drawn.", sets.len())
    } else {
        String::new()
    };
    let summary = format!(
        "On average a member leaves out {} of the training periods.{some}",
        format::percent(typical, 0)
    );
    let y = Axis::names("Member", (1..=sets.len()).map(|member| member.to_string()).collect());
    let plot = Plot::new(
        "Every member's draw",
        summary,
        Axis::dates_in(shown.layout(), train.hull()),
        y,
        layers,
    );
    Some(plot.tall((50.0 + 7.0 * sets.len() as f64).clamp(150.0, 450.0)))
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
    const MOST_ROWS: usize = 200;
    const SHOWN_WITHOUT_BAGGING: usize = 25;
    let lab = Lab::get();
    let count =
        memo(move || lab.shown().and_then(|shown| Some(shown.run().model.any_bagging()?.members)));
    let member =
        memo(move || lab.focus.member.get().min(count.get().unwrap_or(SHOWN_WITHOUT_BAGGING) - 1));
    let resample = ask_about(lab, move |shown| {
        Some(DrawResample { run: shown.index, split: lab.split(shown), member: member.get() })
    });
    let members = memo(move || count.get().unwrap_or(SHOWN_WITHOUT_BAGGING));
    let times = Signal::derive(move || {
        let found = resample.get()?;
        drawn(&found.shown, found.value.as_ref()?, found.value.as_ref()?.split)
    });
    let laid_out = memo(move || {
        let found = resample.get()?;
        let Resample { split, blocks, labels, .. } = found.value.clone()?;
        let train = found.shown.splits()?.get(split).train.iter().collect_vec();
        let noun = if blocks.len() < labels.len() { "block" } else { "single draw" };
        let title = format!("Its {}, laid end to end", counted(blocks.len(), noun));
        Some(Arc::new(Drawn::new(title, labels, blocks, |position| {
            found.shown.layout().calendar.spoken(train[position])
        })))
    });
    let draws = ask_about(lab, move |shown| {
        Some(DrawAll {
            run: shown.index,
            split: lab.split(shown),
            members: members.get().min(MOST_ROWS),
        })
    });
    let rows = Signal::derive(move || {
        let found = draws.get()?;
        all_draws(&found.shown, lab.split(&found.shown), &found.value, members.get(), member.get())
    });
    let choose = move |member| lab.focus.member.set(member);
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
        <ResultView of=Signal::derive(move || resample.standing.get().and(draws.standing.get()))>
            <Panel of=&[View::MemberBlocks]>
                <div class="actions spread">
                    <Panel>
                        <p class="note">{about}</p>
                    </Panel>
                    <Stepper noun="member" index=member count=members on_change=choose />
                </div>
            </Panel>
            {nested}
            <p class="note" hidden=move || count.read().is_some()>
                "This model is not bagged. Here is what bagging would draw. "
                <button class="link" on:click=bag>
                    "Bag it"
                </button>
            </p>
            <Panel of=&[View::MemberBlocks]>
                <BlockFlight drawn=laid_out />
            </Panel>
            <Panel>
                <Chart plot=times />
            </Panel>
            <Panel of=&[View::MemberDraws]>
                <Chart plot=rows on_pick=Callback::new(choose) />
            </Panel>
        </ResultView>
    }
}
