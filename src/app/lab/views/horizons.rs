//! A quantity's forecasts from one origin, and how the error grows with each step.

use super::Answer;
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot};
use crate::app::controls::DateSlider;
use crate::app::lab::views::panel::Panel;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::format;
use crate::inspect::Step;
use crate::score::{Forecaster, Metric};
use crate::words::counted;
use crate::worker::tasks::LookAhead;
use futures::future::join_all;
use itertools::Itertools;
use leptos::prelude::*;

/// A run that takes longer in all is not refitted for each step until that is asked for.
const MOST_SECONDS: f64 = 5.0;

/// A season ahead, within reason.
fn step_count(shown: &Shown) -> usize {
    let target = &shown.outcome.experiment().target;
    target.season().max(target.horizon.unwrap_or(1)).clamp(6, 24)
}

fn ink_of(who: Forecaster) -> Ink {
    match who {
        Forecaster::SeasonalNaive => Ink::Train,
        Forecaster::NoChange => Ink::Validate,
        Forecaster::Drift => Ink::Series(0),
        _ => Ink::Muted,
    }
}

/// The periods from which every step of `entity` was tested.
fn origins(steps: &[Step], entity: u32) -> Vec<u32> {
    let Some(Step { forecasts, .. }) = steps.last() else { return Vec::new() };
    let rows = forecasts.entity.iter().positions(|&own| own == entity);
    rows.map(|row| forecasts.period[row]).sorted().dedup().collect()
}

fn path_ahead(shown: &Shown, steps: &[Step], entity: u32, origin: u32) -> Plot {
    let layout = shown.layout();
    let now = origin as usize;
    let row_in = |step: &Step| {
        let mut rows = step.forecasts.period.iter().positions(|&own| own == origin);
        rows.find(|&row| step.forecasts.entity[row] == entity)
    };
    let rows = steps
        .iter()
        .zip(now + 1..)
        .filter_map(|(step, end)| Some((end as f64, &step.forecasts, row_in(step)?)))
        .collect_vec();
    let path =
        |who: Forecaster| rows.iter().map(move |&(end, all, row)| [end, who.forecast(all, row)]);
    let first = now.saturating_sub(2 * steps.len());
    let before = layout
        .paths()
        .nth(entity as usize)
        .into_iter()
        .flat_map(|path| (first..=now).map(|period| [period as f64, path[period]]));
    let outcomes = before.chain(rows.iter().map(|&(end, all, row)| [end, all.actual[row]]));
    let misses =
        rows.iter().map(|&(end, all, row)| [[end, all.predicted[row]], [end, all.actual[row]]]);
    let mut layers = vec![
        Layer::vertical(Ink::Muted, now as f64).dashed(),
        Layer::segments(Ink::Test, misses).faded(0.3).sized(3.0),
        Layer::line(Ink::Text, outcomes).sized(1.5).named("What happened"),
    ];
    let baselines = steps[0]
        .card
        .contenders()
        .into_iter()
        .map(|who| Layer::line(ink_of(who), path(who)).dashed().named(who.label()));
    layers.extend(baselines);
    layers.push(Layer::line(Ink::Test, path(Forecaster::Model)).sized(2.5).named("Forecast"));
    let summary = format!(
        "Everything right of the line was forecast from what was known by {}{}.",
        layout.calendar.spoken(now),
        if layout.entities.len() > 1 {
            format!(", for {}", layout.entities[entity as usize])
        } else {
            String::new()
        }
    );
    let x = Axis::dates_in(layout, first..now + steps.len() + 1);
    Plot::new(
        "The path ahead",
        summary,
        x,
        Axis::numbers(shown.outcome.experiment().target.column.clone()),
        layers,
    )
}

fn by_horizon(shown: &Shown, steps: &[Step]) -> Option<Plot> {
    let error = |step: &Step, who| match who {
        Forecaster::Model => step.card.model.get(Metric::Mae),
        _ => step.card.baseline(who).get(Metric::Mae),
    };
    let points = |who| {
        steps
            .iter()
            .zip(1..)
            .filter_map(move |(step, ahead)| Some([f64::from(ahead), error(step, who)?]))
    };
    let baselines = steps
        .first()?
        .card
        .contenders()
        .into_iter()
        .map(|who| Layer::line(ink_of(who), points(who)).dashed().named(who.label()));
    let own = Layer::line(Ink::Test, points(Forecaster::Model)).sized(2.5).named("Forecast");
    let noun = shown.layout().calendar.frequency().noun();
    let [near, far] =
        [steps.first()?, steps.last()?].map(|step| format::number(error(step, Forecaster::Model)));
    let summary = format!(
        "Over all origins{}, it misses by {near} one {noun} ahead, and by {far} when it looks {} \
         ahead. Each step has its own fit.",
        if shown.layout().entities.len() > 1 { " and entities" } else { "" },
        counted(steps.len(), noun)
    );
    let layers = baselines.chain([own, Layer::horizontal(Ink::Muted, 0.0)]).collect();
    Some(Plot::new(
        "Error by horizon",
        summary,
        Axis::counts(format::upper_first(&format!("{noun}s ahead"))),
        Axis::score(Metric::Mae),
        layers,
    ))
}

#[component]
pub fn Horizons() -> impl IntoView {
    let lab = Lab::get();
    let suited = move || {
        lab.shown().filter(|shown| View::Horizons.suits(shown.outcome.experiment(), shown.run()))
    };
    let asked = RwSignal::new(false);
    let wait = memo(move || {
        let seconds = suited().map(|shown| shown.result().plan.seconds * step_count(&shown) as f64);
        seconds.filter(|&seconds| seconds > MOST_SECONDS && !asked.get())
    });
    let found = lab.results.follow(move || {
        let shown = suited().filter(|_| wait.read().is_none())?;
        let steps = join_all(
            (1..=step_count(&shown))
                .map(|steps| shown.engine().detail(&LookAhead { run: shown.index, steps })),
        );
        // Short data has no room for the longer steps.
        Some(async move {
            let steps = steps.await;
            steps[0].as_ref().map_err(Clone::clone)?;
            Ok(Answer { shown, value: steps.into_iter().map_while(Result::ok).collect_vec() })
        })
    });
    let entity =
        move |shown: &Shown| lab.focus.entity.get().min(shown.layout().entities.len() - 1) as u32;
    let all = memo(move || {
        found.get().map(|found| origins(&found.value, entity(&found.shown))).unwrap_or_default()
    });
    let wanted = RwSignal::new(usize::MAX);
    let index = memo(move || wanted.get().min(all.read().len().saturating_sub(1)));
    let origin = move || all.read().get(index.get()).copied();
    let date = Signal::derive(move || {
        Some(found.get()?.shown.layout().calendar.spoken(origin()? as usize))
    });
    let path = Signal::derive(move || {
        let found = found.get()?;
        Some(path_ahead(&found.shown, &found.value, entity(&found.shown), origin()?))
    });
    let offer = move || {
        let text = format!("Show the error by horizon (about {})", format::duration(wait.get()?));
        Some(view! { <button on:click=move |_| asked.set(true)>{text}</button> })
    };
    view! {
        {offer}
        <ResultView of=found.standing>
            <Show when=move || found.get().is_some()>
                <Panel of=&[View::PathAhead]>
                    <DateSlider
                        label="Origin"
                        index
                        count=Signal::derive(move || all.read().len())
                        date
                        on_change=move |index| wanted.set(index)
                    />
                    <Chart plot=path />
                </Panel>
                <Panel of=&[View::HorizonErrors]>
                    <Chart plot=Signal::derive(move || {
                        found.get().and_then(|found| by_horizon(&found.shown, &found.value))
                    }) />
                </Panel>
            </Show>
        </ResultView>
    }
}
