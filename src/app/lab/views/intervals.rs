//! What the forecasts' intervals claim, against how often they held.

use super::ask_about;
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot};
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::format::{number, percent};
use crate::inspect::{self, Record};
use crate::score::Metric;
use crate::worker::tasks::CheckIntervals;
use leptos::prelude::*;

fn coverage(shown: &Shown, intervals: &inspect::Intervals) -> Plot {
    let inspect::Intervals { claimed, honest, from_residuals } = intervals;
    let whose = if shown.layout().entities.len() > 1 { ", over all entities" } else { "" };
    let claim = percent(*claimed, 0);
    let result = |record: &Record| {
        Some(format!(
            "±{} on average, and held {}",
            number(record.mean_reach?),
            percent(record.held?, 0)
        ))
    };
    let leak = result(from_residuals).map(|leak| {
        format!(" Those from training residuals, which the model has seen, reach {leak}.")
    });
    let summary = match result(honest) {
        Some(honest) => format!(
            "The {claim} intervals come from earlier test errors. They reach {honest}{whose}.{}",
            leak.unwrap_or_default()
        ),
        None => format!("There are too few test errors yet for an interval that holds {claim}."),
    };
    let line = |ink, record: &Record| {
        Layer::line(ink, record.curve.iter().copied()).sized(2.0).picking_x()
    };
    let layers = vec![
        Layer::horizontal(Ink::Text, *claimed).dashed().named(format!("Claimed: {claim}")),
        line(Ink::Leak, from_residuals).named("⚠ Leak: training residuals"),
        line(Ink::Train, honest).named("Past test errors"),
    ];
    let y = Axis::score(Metric::HitRatio).titled("Held so far");
    Plot::new("Did the intervals hold?", summary, Axis::dates(shown.layout()), y, layers)
}

#[component]
pub fn Intervals() -> impl IntoView {
    let lab = Lab::get();
    let found = ask_about(lab, |shown| {
        shown.outcome.experiment().coverage()?;
        Some(CheckIntervals {
            run: shown.index,
            forecasts: shown.result().scored.forecasts.clone(),
        })
    });
    let plot = Signal::derive(move || {
        let found = found.get()?;
        Some(coverage(&found.shown, found.value.as_ref()?))
    });
    view! {
        <ResultView of=found.standing>
            <Chart plot on_pick=Callback::new(move |period| lab.choose_period(period)) />
        </ResultView>
    }
}
