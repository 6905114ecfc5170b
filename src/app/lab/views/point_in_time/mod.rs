//! Standing on one date: what was known, what was chosen, and how the method fared.

mod cells;
mod hindsight;
mod method;
mod nested;
mod revisions;

pub use hindsight::Hindsight;
pub use method::{Choices, Method};
pub use nested::NestedTable;
pub use revisions::Revisions;

use crate::app::controls::{DateSlider, Stepper};
use crate::app::memo::memo;
use crate::app::state::{Lab, Shown};
use crate::ensemble::select::Select;
use crate::experiment::compose;
use crate::time::Period;
use leptos::prelude::*;

/// The period at whose end a split's model is fitted.
fn as_of(shown: &Shown, split: usize) -> Option<Period> {
    Some(shown.splits()?.get(split).test.hull().start)
}

fn candidate_names(shown: &Shown) -> Vec<String> {
    shown.run().model.select().map(|select| compose::names(&select.models)).unwrap_or_default()
}

#[component]
pub fn TimeMachine() -> impl IntoView {
    let lab = Lab::get();
    let count = memo(move || lab.shown().map_or(1, |shown| shown.result().plan.splits));
    let split = memo(move || lab.split_among(count.get()));
    let date = Signal::derive(move || {
        lab.shown()
            .and_then(|shown| Some(shown.layout().calendar.spoken(as_of(&shown, split.get())?)))
    });
    let choose = move |split| lab.focus.choose_split(split);
    view! {
        <div class="actions spread">
            <DateSlider label="As of" index=split count date on_change=choose />
            <Stepper noun="date" index=split count on_change=choose />
        </div>
    }
}

#[component]
pub fn PointInTime() -> impl IntoView {
    let lab = Lab::get();
    let has_dates =
        memo(move || lab.shown().is_some_and(|shown| !shown.run().split.trains_on_later_periods()));
    let selects =
        memo(move || lab.shown().is_some_and(|shown| shown.run().model.select().is_some()));
    let choose = move |_| lab.wrap(&lab.model_path(), Select::<()>::KIND.name);
    view! {
        <p class="note" hidden=has_dates>
            "This split trains on later periods, so it stands on no date and uses the latest \
             figures throughout."
        </p>
        <TimeMachine />
        <Revisions />
        <p class="note" hidden=selects>
            "This run fits one model throughout. "
            <button class="link" on:click=choose>
                "Choose among candidates at each date"
            </button>
        </p>
        <Choices />
        <Method />
        <Hindsight />
        <NestedTable />
    }
}
