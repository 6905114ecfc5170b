//! Forecast against outcome, the profit of trading it, and the forecast that is still open.

use super::horizons::Horizons;
use super::intervals::Intervals;
use super::trade::{Hits, Profit};
use super::{EntitySelect, ask_about, edges, entity_heading};
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot, thin};
use crate::app::controls::{DataTable, TableRows};
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::experiment::compose;
use crate::format;
use crate::sample::{self, Form};
use crate::split::Splitter;
use crate::words::{counted, grouped, isolated};
use crate::worker::tasks::Today;
use leptos::prelude::*;

/// What the label is, in a few words.
pub fn label_name(shown: &Shown) -> String {
    let column = &shown.outcome.experiment().target.column;
    let layout = shown.layout();
    let noun = layout.calendar.frequency().noun();
    let ahead = if layout.reach.horizon == 1 {
        noun.to_owned()
    } else {
        counted(layout.reach.horizon, noun)
    };
    let target = &shown.outcome.experiment().target;
    match target.scored_form() {
        Form::Sum => format!("{column} over the next {ahead}"),
        Form::LogChange => format!("the log change of {column} over the next {ahead}"),
        Form::Change => format!("the change of {column} over the next {ahead}"),
        Form::Level => format!("{column} in {}", counted(layout.reach.horizon, noun)),
        Form::AsIs => column.clone(),
    }
}

/// One entity's `values`. A date that several splits test gets their mean, or among very many dates
/// their range.
fn by_date(
    forecasts: &sample::Forecasts,
    values: &[f64],
    entity: u32,
    periods: usize,
) -> Vec<[f64; 2]> {
    let rows = (0..values.len())
        .filter(|&row| forecasts.entity[row] == entity)
        .map(|row| (forecasts.period[row] as usize, values[row]));
    if periods > thin::MOST_POINTS {
        let run = (2 * periods).div_ceil(thin::MOST_POINTS);
        let mut extremes = vec![[[f64::NAN; 2]; 2]; periods.div_ceil(run)];
        for (period, value) in rows {
            thin::stretch(&mut extremes[period / run], [period as f64, value]);
        }
        return thin::in_order(extremes);
    }
    let mut sums = vec![(0.0, 0.0); periods];
    for (period, value) in rows {
        sums[period] = (sums[period].0 + value, sums[period].1 + 1.0);
    }
    sums.iter().enumerate().map(|(period, (sum, count))| [period as f64, sum / count]).collect()
}

/// The ends of one entity's intervals, unless there are too many to tell apart.
fn intervals(shown: &Shown, entity: u32) -> Vec<[[f64; 2]; 2]> {
    const MOST_ROWS: usize = 3000;
    let forecasts = &shown.result().scored.forecasts;
    let reaches = (forecasts.len() <= MOST_ROWS)
        .then(|| shown.outcome.experiment().reaches(forecasts, shown.layout().reach));
    let rows = reaches
        .into_iter()
        .flatten()
        .enumerate()
        .filter(|&(row, reach)| forecasts.entity[row] == entity && !reach.is_nan());
    rows.map(|(row, reach)| {
        [-reach, reach].map(|side| [forecasts.period[row].into(), forecasts.predicted[row] + side])
    })
    .collect()
}

fn over_time(shown: &Shown, entity: usize, split: usize) -> Plot {
    let forecasts = &shown.result().scored.forecasts;
    let layout = shown.layout();
    let entity = entity.min(layout.entities.len() - 1);
    let line = |ink, values| {
        Layer::line(ink, by_date(forecasts, values, entity as u32, layout.calendar.len()))
            .picking_x()
    };
    let tested = shown
        .splits()
        .map(|splits| splits.get(split).test)
        .filter(|test| test.stretches().len() < 100)
        .unwrap_or_default();
    let layers = vec![
        Layer::columns(Ink::Test, edges(&tested)).named(format!("Split {}", split + 1)),
        Layer::segments(Ink::Test, intervals(shown, entity as u32))
            .faded(0.2)
            .sized(3.0)
            .named("Interval"),
        line(Ink::Muted, &forecasts.actual).sized(1.0).named("Outcome"),
        line(Ink::Test, &forecasts.predicted).sized(2.0).named("Forecast"),
    ];
    let whose = if layout.entities.len() > 1 {
        format!(", for {}", layout.entities[entity])
    } else {
        String::new()
    };
    let summary = format!(
        "Each forecast of {} comes from a model that was not trained on that date{whose}.",
        label_name(shown)
    );
    Plot::new(
        "Forecast and outcome",
        summary,
        Axis::dates(layout),
        Axis::numbers(shown.outcome.experiment().target.column.clone()),
        layers,
    )
}

fn scatter(shown: &Shown) -> Plot {
    const MOST: usize = 1500;
    let forecasts = &shown.result().scored.forecasts;
    let signed = shown.layout().scoring.changes_sign;
    let rows = (0..forecasts.len()).step_by(forecasts.len().div_ceil(MOST).max(1));
    let (hits, misses): (Vec<_>, Vec<_>) = rows
        .map(|row| [forecasts.predicted[row], forecasts.actual[row]])
        .partition(|point| !signed || crate::score::hit(point[0], point[1]) == Some(1.0));
    let size = if forecasts.len() < 300 { 3.0 } else { 2.0 };
    let mut layers = vec![
        Layer::dots(Ink::Validate, hits).sized(size).faded(0.6).named(if signed {
            "Right sign"
        } else {
            "Test row"
        }),
        Layer::rings(Ink::Muted, misses).sized(size).faded(0.6).named("Wrong sign"),
    ];
    layers.extend(
        signed
            .then(|| [Layer::horizontal(Ink::Muted, 0.0), Layer::vertical(Ink::Muted, 0.0)])
            .into_iter()
            .flatten(),
    );
    let sampled = if forecasts.len() > MOST { "An even sample of the" } else { "All" };
    let reading = match shown.layout().scoring.is_quantity {
        true => "A baseline would line up too, so this alone shows no skill",
        false => "Skill would tilt the cloud upwards",
    };
    let summary = format!("{sampled} {} test rows. {reading}.", grouped(forecasts.len()));
    Plot::new(
        "Outcome against forecast",
        summary,
        Axis::numbers("Forecast"),
        Axis::numbers("Outcome"),
        layers,
    )
}

#[component]
pub fn OverTime() -> impl IntoView {
    let lab = Lab::get();
    let plot = Signal::derive(move || {
        lab.shown().map(|shown| over_time(&shown, lab.focus.entity.get(), lab.split(&shown)))
    });
    view! {
        <EntitySelect />
        <Chart plot on_pick=Callback::new(move |period| lab.choose_period(period)) />
    }
}

#[component]
pub fn Forecasts() -> impl IntoView {
    let lab = Lab::get();
    view! {
        <OverTime />
        <Profit />
        <Hits />
        <Horizons />
        <Intervals />
        <div class="pair">
            <Chart plot=Signal::derive(move || lab.shown().map(|shown| scatter(&shown))) />
            <TodaysForecast />
        </div>
    }
}

#[component]
pub fn TodaysForecast() -> impl IntoView {
    let today = ask_about(Lab::get(), |shown| {
        Some(Today {
            run: shown.index,
            tested: shown
                .outcome
                .experiment()
                .coverage()
                .map(|_| shown.result().scored.forecasts.clone())
                .unwrap_or_default(),
        })
    });
    let rows = Signal::derive(move || {
        let found = today.get().filter(|found| !found.value.forecasts.is_empty())?;
        let interval = found
            .shown
            .outcome
            .experiment()
            .coverage()
            .map(|share| format!("{} interval", format::percent(share, 0)));
        let header = [
            entity_heading(found.shown.layout()),
            "Decided at",
            "Forecast",
            interval.as_deref().unwrap_or_default(),
        ];
        Some(TableRows::lazy(&header, found.value.forecasts.len(), move |row| {
            let layout = found.shown.layout();
            let forecasts = &found.value.forecasts;
            vec![
                layout.entities[forecasts.entity[row] as usize].clone(),
                layout.calendar.spoken(forecasts.period[row] as usize),
                format::number(forecasts.predicted[row]),
                format::interval(found.value.interval(row), format::number),
            ]
        }))
    });
    let note = move || {
        let found = today.get()?;
        Some(match (&found.shown.run().split, found.value.forecasts.is_empty()) {
            (Splitter::WalkForward(walk), false) => {
                let noun = found.shown.layout().calendar.frequency().noun();
                let window = if walk.anchored {
                    "everything known".into()
                } else {
                    format!("the latest {}", counted(walk.train, noun))
                };
                let winner = found.shown.run().model.select().zip(found.value.choice.as_ref()).map(
                    |(select, choice)| compose::names(&select.models).swap_remove(choice.chosen),
                );
                let model = winner.map_or("The same model".into(), |name| {
                    format!("Today's choice is “{}”. That model", isolated(&name))
                });
                format!(
                    "{model}, fitted on {window}, forecasts {}. The outcome is still open.",
                    label_name(&found.shown)
                )
            }
            (Splitter::WalkForward(_), true) => "No row with all its features has an open \
                                                 outcome, so there is nothing left to forecast."
                .into(),
            _ => "Only a walk-forward run ends on a forecast for today.".into(),
        })
    };
    view! {
        <ResultView of=today.standing>
            <div>
                <h3>"Today's forecast"</h3>
                <p class="note">{note}</p>
                <DataTable label="Today's forecast" rows />
            </div>
        </ResultView>
    }
}
