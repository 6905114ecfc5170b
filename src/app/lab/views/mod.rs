//! Views of the result. They compute nothing but what goes where.

mod bootstrap;
mod claims;
mod coefficients;
mod data;
mod forecasts;
mod headline;
mod inspector;
mod resamples;
mod scores;
mod tabs;
mod timeline;

pub use claims::Claims;
pub use data::Review;
pub use headline::Headline;
pub use inspector::Inspector;
pub use tabs::Tabs;
pub use timeline::Timeline;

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
