//! The run against a baseline over time: as a running gain, and by subperiod.

use super::ask_about;
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot};
use crate::app::controls::{DataTable, EnumSelect, TableRows, choices_of};
use crate::app::lab::views::panel::Panel;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::format;
use crate::inspect::{Gain, Subperiod};
use crate::score::{Forecaster, Metric};
use crate::words::grouped;
use crate::worker::tasks::MeasureGain;
use leptos::prelude::*;

fn curve(shown: &Shown, gain: &Gain) -> Option<Plot> {
    let [_, total] = *gain.curve.last()?;
    let summary = format!(
        "It rises while the run has smaller errors than {}, and ends at {}. A gain made in one \
         leap rests on one episode.",
        gain.against.name(),
        format::number(total)
    );
    let line = Layer::line(Ink::Test, gain.curve.iter().copied())
        .sized(2.0)
        .named("Gain so far")
        .picking_x();
    let layers = vec![Layer::horizontal(Ink::Muted, 0.0), line];
    Some(Plot::new(
        "Cumulative gain in squared error",
        summary,
        Axis::dates(shown.layout()),
        Axis::numbers("Squared error saved"),
        layers,
    ))
}

fn subperiods(shown: &Shown, gain: &Gain) -> TableRows {
    let (metric, calendar) = (shown.metric(), &shown.layout().calendar);
    let row = |own: &Subperiod| {
        let errors = own.scores.get(Metric::Rmse).zip(own.baseline.get(Metric::Rmse));
        vec![
            format!(
                "{} to {}",
                calendar.spoken(own.periods.start),
                calendar.spoken(own.periods.end - 1)
            ),
            grouped(own.rows),
            format::score(metric, own.scores.get(metric)),
            format::score(metric, own.baseline.get(metric)),
            format::score(Metric::R2, errors.map(|(own, theirs)| 1.0 - (own / theirs).powi(2))),
        ]
    };
    let header = ["Subperiod", "Rows", metric.label(), gain.against.label(), "R² against it"];
    TableRows::new(&header, gain.subperiods.iter().map(row))
}

#[component]
pub fn CumulativeGain() -> impl IntoView {
    let lab = Lab::get();
    let chosen = RwSignal::new(None);
    let baselines = memo(move || {
        lab.shown()
            .iter()
            .flat_map(|shown| shown.layout().scoring.baselines(Metric::Rmse))
            .collect::<Vec<_>>()
    });
    let gain = ask_about(lab, move |shown| {
        let against = chosen.get().filter(|who| baselines.read().contains(who));
        Some(MeasureGain { forecasts: shown.result().scored.forecasts.clone(), against })
    });
    let against = Signal::derive(move || {
        gain.get().map_or(Forecaster::TrainingMean, |found| found.value.against)
    });
    view! {
        <ResultView of=gain.standing>
            <Panel of=&[View::CumulativeGain]>
                <div class="actions">
                    <EnumSelect
                        label="Gain over"
                        choices=Signal::derive(move || choices_of(
                            baselines.get(),
                            Forecaster::label,
                        ))
                        value=against
                        on_change=move |who| chosen.set(Some(who))
                    />
                </div>
                <Chart
                    plot=Signal::derive(move || {
                        gain.get().and_then(|found| curve(&found.shown, &found.value))
                    })
                    on_pick=Callback::new(move |period| lab.choose_period(period))
                />
            </Panel>
            <Panel>
                <DataTable
                    label="Scores by subperiod"
                    rows=Signal::derive(move || {
                        gain.get().map(|found| subperiods(&found.shown, &found.value))
                    })
                />
            </Panel>
        </ResultView>
    }
}
