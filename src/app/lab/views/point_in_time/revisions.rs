//! A series as it was known then, and every revision of it.

use super::super::{Answer, EntitySelect, ask_about};
use super::as_of;
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot, heat};
use crate::app::controls::Select;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::format::number;
use crate::inspect::Releases;
use crate::propose;
use crate::sample::Transform;
use crate::time::Period;
use crate::words::counted;
use crate::worker::tasks::ListReleases;
use itertools::{Itertools, izip};
use leptos::prelude::*;

/// Changes are shown in percent where `relative`, since levels are rebased from one vintage to the
/// next.
fn series(releases: &Releases, as_of: Period, periods: usize, relative: bool) -> Vec<f64> {
    let levels = releases.known_in(as_of, periods);
    if relative {
        [f64::NAN]
            .into_iter()
            .chain(levels.windows(2).map(|pair| 100.0 * (pair[1] / pair[0] - 1.0)))
            .collect()
    } else {
        levels
    }
}

fn then_and_now(
    shown: &Shown,
    releases: &Releases,
    column: &str,
    as_of: Period,
    relative: bool,
) -> Plot {
    const BEFORE: usize = 36;
    let calendar = &shown.layout().calendar;
    let periods = shown.layout().calendar.len();
    let window = as_of.saturating_sub(BEFORE)..periods.min(as_of + BEFORE / 4);
    let date = calendar.spoken(as_of);
    let [then, now] = [as_of, usize::MAX].map(|moment| series(releases, moment, periods, relative));
    let line = |ink, values: &[f64]| {
        Layer::line(ink, window.clone().map(|period| [period as f64, values[period]]))
    };
    let layers = vec![
        Layer::vertical(Ink::Text, as_of as f64).dashed(),
        line(Ink::Muted, &now).dashed().named("As known today"),
        line(Ink::Train, &then).sized(2.5).named(format!("As known in {date}")),
    ];
    let revised = izip!(&then, &now)
        .filter(|(then, now)| then.is_finite() && (**then - **now).abs() > 1e-9)
        .count();
    let summary = match then.iter().rposition(|value| value.is_finite()) {
        Some(last) => format!(
            "The latest figure was {} for {}, which now reads {}. Since then, {} changed.",
            number(then[last]),
            calendar.spoken(last),
            number(now[last]),
            counted(revised, "figure")
        ),
        None => "Nothing had been published yet.".into(),
    };
    let x = Axis::dates_in(shown.layout(), window);
    Plot::new(
        format!("{column} as known in {date}"),
        summary,
        x,
        Axis::numbers(if relative { "Change in %" } else { column }),
        layers,
    )
    .tall(220.0)
}

fn triangle(shown: &Shown, releases: &Releases, as_of: Period, relative: bool) -> Plot {
    const SIDE: usize = 36;
    let calendar = &shown.layout().calendar;
    let periods = shown.layout().calendar.len();
    let last = (as_of + SIDE / 3).min(periods - 1);
    let window = last.saturating_sub(SIDE)..=last;
    let today = series(releases, usize::MAX, periods, relative);
    let vintage = |published: Period| {
        let known = series(releases, published, periods, relative);
        let today = &today;
        window
            .clone()
            .map(move |about| (about, published, known[about], known[about] - today[about]))
            .filter(|cell| cell.3.is_finite())
    };
    let cells = window.clone().flat_map(vintage).collect_vec();
    let largest = cells.iter().map(|cell| cell.3.abs()).fold(f64::MIN_POSITIVE, f64::max);
    let cell = |&(about, published, value, gap): &(Period, Period, f64, f64)| {
        let note = format!(
            "In {}, {} read {}. Today it reads {}.",
            calendar.spoken(published),
            calendar.spoken(about),
            number(value),
            number(value - gap)
        );
        ([about as f64, published as f64], (gap.abs() / largest).sqrt().copysign(gap), note)
    };
    let mut layers = heat(
        cells.iter().map(cell).collect(),
        [1.0; 2],
        [(Ink::Series(1), "Lower than today"), (Ink::Series(2), "Higher than today")],
    );
    layers.push(Layer::horizontal(Ink::Text, as_of as f64).dashed().named("The as-of date"));
    let axis =
        |label: &str| Axis::dates_in(shown.layout(), *window.start()..last + 1).titled(label);
    let summary = "Each row is a vintage, and each column the period that a figure is about. The \
                   paler a figure, the less it has been revised since.";
    Plot::new(
        "The triangle of revisions",
        summary,
        axis("The period it is about"),
        axis("Vintage"),
        layers,
    )
    .tall(236.0)
}

#[component]
pub fn Revisions() -> impl IntoView {
    let lab = Lab::get();
    let wanted = RwSignal::new(String::new());
    let columns = memo(move || {
        let summary = lab.results.summary.get();
        let experiment = lab.results.outcome.get().map(|outcome| outcome.engine.experiment.clone());
        let revised = summary.iter().flat_map(|summary| &summary.columns).filter(|column| {
            column.vintages.is_some()
                && experiment.as_ref().is_some_and(|all| all.uses(&column.name))
        });
        revised
            .map(|column| {
                (column.name.clone(), propose::movement(column) == Some(Transform::LogChange))
            })
            .collect_vec()
    });
    let column = memo(move || {
        columns.with(|all| {
            all.iter().find(|(name, _)| *name == *wanted.read()).or(all.first()).cloned()
        })
    });
    let found = ask_about(lab, move |_| {
        Some(ListReleases { column: column.get()?.0, entity: lab.focus.entity.get() })
    });
    let plot = move |is_triangle: bool| {
        let Answer { shown, value: releases } = &*found.get()?;
        let (name, relative) = column.get()?;
        let date = as_of(shown, lab.split(shown))?;
        Some(if is_triangle {
            triangle(shown, releases, date, relative)
        } else {
            then_and_now(shown, releases, &name, date, relative)
        })
    };
    view! {
        <ResultView of=found.standing>
            <Show when=move || column.read().is_some()>
                <div class="actions">
                    <Select
                        label="Series"
                        choices=Signal::derive(move || {
                            columns
                                .get()
                                .into_iter()
                                .map(|(name, _)| (name.clone(), name))
                                .collect_vec()
                        })
                        value=Signal::derive(move || {
                            column.get().map(|(name, _)| name).unwrap_or_default()
                        })
                        on_change=move |name| wanted.set(name)
                    />
                    <EntitySelect />
                </div>
                <div class="pair">
                    <Chart plot=Signal::derive(move || plot(false)) />
                    <Chart plot=Signal::derive(move || plot(true)) />
                </div>
            </Show>
        </ResultView>
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_is_shown_as_it_was_known() {
        // Period 1 comes out as 150, and is revised to 125 in period 3.
        let releases = Releases {
            about: vec![0, 1, 1],
            published: vec![0, 1, 3],
            values: vec![100.0, 150.0, 125.0],
        };
        assert_eq!(series(&releases, 2, 2, false), [100.0, 150.0]);
        assert_eq!(series(&releases, 3, 2, true)[1], 25.0);
    }
}
