//! Views of the result. They compute nothing but what goes where.

mod blocks;
mod bootstrap;
mod checking;
mod claims;
mod coefficients;
mod data;
mod ensemble;
mod first_moves;
mod forecasts;
mod gain;
mod headline;
mod horizons;
mod inspector;
mod intervals;
mod panel;
mod point_in_time;
mod question;
mod resamples;
mod scores;
mod tabs;
mod timeline;
mod trade;
mod versus;

pub use checking::{CheckLink, CheckOffer};
pub use claims::Claims;
pub use data::Review;
pub use first_moves::FirstMoves;
pub use headline::Headline;
pub use inspector::Inspector;
pub use panel::Taught;
pub use question::Question;
pub use tabs::Tabs;
pub use timeline::Timeline;
pub use versus::Versus;

use crate::app::charts::Axis;
use crate::app::client::Followed;
use crate::app::controls::Select;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::inspect::Layout;
use crate::run::Mark;
use crate::time::Periods;
use crate::worker::tasks::Task;
use leptos::context::Provider;
use leptos::prelude::*;

/// A view on its own.
pub fn named(name: View) -> AnyView {
    let inner: fn() -> AnyView = match name.whole() {
        View::Headline => return view! { <Headline /> }.into_any(),
        View::Timeline => return Timeline().into_any(),
        View::Inspector => return Inspector().into_any(),
        View::Claims => return Claims().into_any(),
        View::Tries | View::BestByLuck | View::Halves | View::Checks => {
            return crate::app::audit::named(name);
        }
        View::Forecasts => || forecasts::OverTime().into_any(),
        View::Profit => || trade::Profit().into_any(),
        View::Hits => || trade::Hits().into_any(),
        View::Horizons => || horizons::Horizons().into_any(),
        View::Intervals => || intervals::Intervals().into_any(),
        View::CumulativeGain => || gain::CumulativeGain().into_any(),
        View::Scores => || scores::ScoresView().into_any(),
        View::Coefficients => || coefficients::Coefficients().into_any(),
        View::Resamples => || resamples::Members().into_any(),
        View::Bootstrap => || bootstrap::BootstrapLab().into_any(),
        View::Members => || ensemble::Members().into_any(),
        View::Losses => || ensemble::Losses().into_any(),
        View::MemberErrors => || ensemble::MemberErrors().into_any(),
        View::Rounds => || ensemble::Rounds().into_any(),
        View::BiasVariance => || ensemble::BiasAndVariance().into_any(),
        View::TimeMachine => || point_in_time::TimeMachine().into_any(),
        View::Revisions => || point_in_time::Revisions().into_any(),
        View::Choices => || point_in_time::Choices().into_any(),
        View::Method => || point_in_time::Method().into_any(),
        View::Hindsight => || point_in_time::Hindsight().into_any(),
        View::Nested => || point_in_time::NestedTable().into_any(),
        part => unreachable!("{part:?} is a part of another view"),
    };
    let standing = Lab::get().results.standing;
    // The bootstrap of a column is about no run.
    let run = (name.whole() != View::Bootstrap).then(|| view! { <RunInFocus /> });
    view! {
        <div class="card">
            <ResultView of=standing>
                {run}<Provider value=panel::Asked(name)>{inner()}</Provider>
            </ResultView>
        </div>
    }
    .into_any()
}

/// Which of several runs a view is about, and the marks of that run.
#[component]
fn RunInFocus() -> impl IntoView {
    let lab = Lab::get();
    let about = memo(move || {
        lab.shown().map(|shown| {
            (
                (shown.outcome.runs.len() > 1).then(|| format!("Run {} ", shown.run().label())),
                shown.result().plan.marks.clone(),
            )
        })
    });
    move || {
        let (name, marks) =
            about.get().filter(|(name, marks)| name.is_some() || !marks.is_empty())?;
        Some(view! { <span class="note">{name}<Badges marks /></span> })
    }
}

/// What the engine said, with the run that it is about.
struct Answer<T> {
    shown: Shown,
    value: T,
}

/// Asks the engine about the run in focus, again whenever that or anything else that `task` reads
/// changes.
fn ask_about<T: Task + 'static>(
    lab: Lab,
    task: impl Fn(&Shown) -> Option<T> + 'static,
) -> Followed<Answer<T::Output>>
where
    T::Output: Send + Sync,
{
    lab.results.follow(move || {
        let shown = lab.shown()?;
        let answer = shown.engine().detail(&task(&shown)?);
        Some(async move { Ok(Answer { shown, value: answer.await? }) })
    })
}

/// Each stretch from the left edge of its first period to the right edge of its last.
fn edges(periods: &Periods) -> impl Iterator<Item = [f64; 2]> {
    periods.stretches().iter().map(|stretch| [stretch.start as f64 - 0.5, stretch.end as f64 - 0.5])
}

/// A run's marks, to go after its name.
pub fn warnings(marks: &[Mark]) -> String {
    marks
        .iter()
        .map(|mark| format!(" {} {}", if mark.leaks { "⚠" } else { "·" }, mark.label))
        .collect()
}

#[component]
fn Badges(marks: Vec<Mark>) -> impl IntoView {
    let badge = |mark: Mark| {
        view! {
            <span class="badge" class:leaks=mark.leaks title=mark.cause>
                {mark.leaks.then_some("⚠ ")}
                {mark.label}
            </span>
        }
    };
    marks.into_iter().map(badge).collect_view()
}

/// Splits along the time axis by their first test date, or by number where they have no one date.
fn split_axis(shown: &Shown) -> Option<(Axis, impl Fn(usize) -> f64 + use<>)> {
    let splits = shown.splits()?;
    let is_timed = !shown.run().split.trains_on_later_periods();
    let x = move |split: usize| {
        if is_timed {
            splits.get(split.min(splits.count() - 1)).test.hull().start as f64
        } else {
            split as f64 + 1.0
        }
    };
    Some((if is_timed { Axis::dates(shown.layout()) } else { Axis::counts("Split") }, x))
}

/// Only for a panel.
#[component]
fn EntitySelect() -> impl IntoView {
    const MOST: usize = 2000;
    let lab = Lab::get();
    let names = move || {
        lab.shown()
            .iter()
            .flat_map(|shown| &shown.layout().entities)
            .take(MOST)
            .enumerate()
            .map(|(index, name)| (index.to_string(), name.clone()))
            .collect::<Vec<_>>()
    };
    let choices = memo(names);
    view! {
        <Show when=move || { choices.read().len() > 1 }>
            <div class="actions">
                <Select
                    label="Entity"
                    choices
                    value=Signal::derive(move || lab.focus.entity.get().to_string())
                    on_change=move |index: String| lab.focus.entity.set(index.parse().unwrap_or(0))
                />
            </div>
        </Show>
    }
}

/// Blank for a single series, which leaves the column out.
fn entity_heading(layout: &Layout) -> &'static str {
    if layout.entities.len() > 1 { "Entity" } else { "" }
}
