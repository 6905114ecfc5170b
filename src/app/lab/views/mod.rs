//! Views of the result. They compute nothing but what goes where.

mod bootstrap;
mod claims;
mod coefficients;
mod data;
mod ensemble;
mod forecasts;
mod headline;
mod inspector;
mod point_in_time;
mod resamples;
mod scores;
mod tabs;
mod timeline;
mod trade;

pub use claims::Claims;
pub use data::Review;
pub use headline::Headline;
pub use inspector::Inspector;
pub use tabs::Tabs;
pub use timeline::Timeline;

use crate::app::charts::Axis;
use crate::app::controls::Select;
use crate::app::memo::memo;
use crate::app::state::work::Followed;
use crate::app::state::{Lab, Shown};
use crate::experiment::Mark;
use crate::time::Periods;
use crate::worker::tasks::Task;
use leptos::prelude::*;

/// Asks the engine about the run in focus, again whenever that or anything else that `task` reads changes.
fn ask_about<T: Task + 'static>(lab: Lab, task: impl Fn(&Shown) -> Option<T> + 'static) -> Followed<(Shown, T::Output)>
where
    T::Output: Send + Sync,
{
    Followed::new(move || {
        let shown = lab.shown()?;
        let answer = shown.engine().detail(&task(&shown)?);
        Some(async move { Ok((shown, answer.await?)) })
    })
}

/// Each stretch from the left edge of its first period to the right edge of its last.
fn edges(periods: &Periods) -> impl Iterator<Item = [f64; 2]> {
    periods.stretches().iter().map(|stretch| [stretch.start as f64 - 0.5, stretch.end as f64 - 0.5])
}

/// A run's marks, to go after its name.
fn warnings(marks: &[Mark]) -> String {
    marks.iter().map(|mark| format!(" {} {}", if mark.leaks { "⚠" } else { "·" }, mark.label)).collect()
}

#[component]
fn Badges(marks: Vec<Mark>) -> impl IntoView {
    let badge = |mark: Mark| view! { <span class="badge" class:leaks=mark.leaks title=mark.cause>{mark.leaks.then_some("⚠ ")}{mark.label}</span> };
    marks.into_iter().map(badge).collect_view()
}

/// Splits along the time axis by their first test date, or by number where they have no one date.
fn split_axis(shown: &Shown) -> Option<(Axis, impl Fn(usize) -> f64 + use<>)> {
    let (splits, is_timed) = (shown.splits()?, !shown.run().split.trains_on_later_periods());
    let x = move |split: usize| {
        if is_timed { splits.get(split.min(splits.count() - 1)).test.hull().start as f64 } else { split as f64 + 1.0 }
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
                <Select label="Entity" choices value=Signal::derive(move || lab.focus.entity.get().to_string()) on_change=move |index: String| lab.focus.entity.set(index.parse().unwrap_or(0)) />
            </div>
        </Show>
    }
}
