//! The fitted models: their slopes over time, and one of them as three tables.

use super::{ask_about, entity_heading, split_axis};
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot};
use crate::app::controls::{DataTable, Segmented, Select, TableRows};
use crate::app::lab::views::panel::Panel;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::format::{self, number, p_value};
use crate::inspect::Layout;
use crate::model::report::{FitSummary, Inference, Report, Term};
use crate::words::{counted, grouped};
use crate::worker::tasks::{EstimateSlopes, InspectFit};
use itertools::Itertools;
use leptos::prelude::*;
use std::sync::Arc;

const MOST_LINES: usize = 6;

fn over_time(
    shown: &Shown,
    estimates: &[(usize, Vec<Term>)],
    only: &str,
    chosen: usize,
) -> Option<Plot> {
    let (axis, x) = split_axis(shown)?;
    let all =
        estimates.iter().flat_map(|(_, terms)| terms).map(|term| &term.name).unique().collect_vec();
    let names = if all.iter().any(|name| *name == only) {
        vec![only]
    } else {
        all.iter()
            .skip(usize::from(all.len() > 1))
            .take(MOST_LINES)
            .map(|name| name.as_str())
            .collect()
    };
    let mut layers = vec![
        Layer::horizontal(Ink::Muted, 0.0),
        Layer::vertical(Ink::Test, x(chosen)).sized(2.0).faded(0.6).named("Chosen split"),
    ];
    let world = shown.outcome.experiment().data.generate.as_ref();
    let breaks =
        world.filter(|_| !shown.run().split.trains_on_later_periods()).map(|world| world.breaks());
    for (index, period) in breaks.into_iter().flatten().enumerate() {
        let line = Layer::vertical(Ink::Text, period as f64).dashed();
        layers.push(if index == 0 { line.named("The rule changes") } else { line });
    }
    for (index, name) in names.iter().enumerate() {
        let estimate = |terms: &[Term]| {
            terms
                .iter()
                .find(|term| term.name == *name)
                .and_then(|term| term.estimate)
                .unwrap_or(f64::NAN)
        };
        layers.extend(Layer::series(
            index,
            name,
            estimates.iter().map(|(split, terms)| (*split, [x(*split), estimate(terms)])).collect(),
        ));
    }
    let summary = "Each split's estimates, in the features' own units. A slope that keeps \
                   changing sign is fitting noise.";
    (!names.is_empty()).then(|| {
        Plot::new("Coefficients over time", summary, axis, Axis::numbers("Estimate"), layers)
    })
}

fn terms(terms: &[Term]) -> TableRows {
    let parts = |inference: Option<Inference>| {
        [
            number(inference.map(|all| all.std_error)),
            inference.map_or(format::BLANK.into(), |all| format::fixed(all.statistic, 2)),
            p_value(inference.map(|all| all.p_value)),
        ]
    };
    let row = |term: &Term| {
        let estimate = term
            .estimate
            .map_or("dropped\nconstant, or explained by earlier features".into(), number);
        [term.name.clone(), estimate]
            .into_iter()
            .chain(parts(term.robust))
            .chain(parts(term.classical))
            .collect()
    };
    let header = [
        "Term",
        "Estimate",
        "Robust error",
        "Robust t",
        "Robust p",
        "Classical error",
        "Classical t",
        "Classical p",
    ];
    TableRows::new(
        if terms.iter().any(|term| term.classical.is_some()) { &header } else { &header[..2] },
        terms.iter().map(row),
    )
}

fn summary(fit: &FitSummary) -> TableRows {
    let tested = |statistic: Option<f64>, p: Option<f64>| {
        statistic.map(|statistic| format!("{}\np {}", number(statistic), p_value(p)))
    };
    let cells = [
        ("n", Some(grouped(fit.n))),
        ("Independent labels", Some(number(fit.independent_labels))),
        ("R²", fit.r2.map(|value| format::fixed(value, 3))),
        ("Adjusted R²", fit.adjusted_r2.map(|value| format::fixed(value, 3))),
        ("σ", fit.sigma.map(number)),
        ("F", tested(fit.f_statistic, fit.f_p_value)),
        ("AIC", fit.aic.map(|value| format::fixed(value, 1))),
        ("BIC", fit.bic.map(|value| format::fixed(value, 1))),
        ("Ljung–Box", tested(fit.ljung_box, fit.ljung_box_p_value)),
        ("Converged", fit.converged.map(|converged| if converged { "yes" } else { "no" }.into())),
    ];
    let (header, row): (Vec<_>, Vec<_>) =
        cells.into_iter().filter_map(|(name, cell)| Some((name, cell?))).unzip();
    TableRows::new(&header, [row])
}

fn fitted_rows(layout: Arc<Layout>, report: Arc<Report>) -> TableRows {
    let header = ["Date", entity_heading(&layout), "Label", "Fitted", "Residual"];
    TableRows::lazy(&header, report.rows.len(), move |row| {
        let rows = &report.rows;
        let actual = report.rows.actual[row];
        let fitted = report.rows.predicted[row];
        vec![
            layout.calendar.spoken(rows.period[row] as usize),
            layout.entities[rows.entity[row] as usize].clone(),
            number(actual),
            number(fitted),
            number(actual - fitted),
        ]
    })
}

/// Any fitted model's terms, summary and rows.
#[component]
pub fn FitTables(#[prop(into)] fit: Signal<Option<(Arc<Layout>, Arc<Report>)>>) -> impl IntoView {
    let chosen = RwSignal::new(None);
    let part = memo(move || {
        chosen
            .get()
            .unwrap_or(usize::from(fit.get().is_some_and(|(_, report)| report.terms.is_empty())))
    });
    let rows = Signal::derive(move || {
        let (layout, report) = fit.get()?;
        match part.get() {
            0 => (!report.terms.is_empty()).then(|| terms(&report.terms)),
            1 => Some(summary(&report.summary)),
            _ => Some(fitted_rows(layout, report)),
        }
    });
    let note = move || {
        let report = fit.get()?.1;
        Some(match part.get() {
            0 if report.terms.is_empty() => {
                "This model is not a line, so it has no coefficients.".into()
            }
            0 if report.terms.iter().all(|term| term.classical.is_none()) => {
                "Standard errors are given only for a plain regression. A penalty or an average \
                 changes their meaning."
                    .into()
            }
            0 => format!(
                "Robust (Driscoll–Kraay) errors allow for overlapping labels and shared shocks. \
                 Classical ones do not. With few independent labels even robust ones are too \
                 small, and this fit has about {}.",
                format::fixed(report.summary.independent_labels, 0)
            ),
            1 => "All in sample. A small Ljung–Box p says that the residuals are autocorrelated, \
                  as they must be where labels overlap."
                .into(),
            _ => "The training rows, with what the model makes of them.".to_owned(),
        })
    };
    view! {
        <div class="actions">
            <Segmented
                label="Table"
                choices=&["Terms", "Fit", "Rows"]
                value=part
                on_change=move |part| chosen.set(Some(part))
            />
        </div>
        <DataTable label="Fitted model" rows />
        <p class="note">{note}</p>
    }
}

#[component]
pub fn Coefficients() -> impl IntoView {
    const MOST_SPLITS: usize = 200;
    let lab = Lab::get();
    let only = RwSignal::new(String::new());
    let report =
        ask_about(lab, move |shown| Some(InspectFit { run: shown.index, split: lab.split(shown) }));
    let has_terms = memo(move || {
        report
            .get()
            .is_some_and(|found| found.value.as_ref().is_none_or(|report| !report.terms.is_empty()))
    });
    let estimates = ask_about(lab, move |shown| {
        let count = shown.result().plan.splits;
        has_terms.get().then(|| EstimateSlopes {
            run: shown.index,
            splits: (0..count).step_by(count.div_ceil(MOST_SPLITS)).collect(),
        })
    });
    let choices = memo(move || {
        let names = estimates
            .get()
            .iter()
            .flat_map(|found| &found.value)
            .flat_map(|(_, terms)| terms)
            .map(|term| (term.name.clone(), term.name.clone()))
            .unique()
            .collect_vec();
        let all = if names.len() > MOST_LINES + 1 { "The first slopes" } else { "All slopes" };
        [(String::new(), all.to_owned())].into_iter().chain(names).collect_vec()
    });
    let title = move || {
        let found = report.get()?;
        let split = lab.split(&found.shown) + 1;
        Some(found.value.as_ref().map_or(
            format!("Split {split} was skipped, so it has no model"),
            |report| {
                format!(
                    "The model of split {split}, fitted on {}",
                    counted(report.summary.n, "row")
                )
            },
        ))
    };
    view! {
        <ResultView of=Signal::derive(move || report.standing.get().and(estimates.standing.get()))>
            <Panel>
                <Show when=move || has_terms.get()>
                    <div class="actions">
                        <Select
                            label="Show"
                            choices
                            value=only
                            on_change=move |name| only.set(name)
                        />
                    </div>
                </Show>
            </Panel>
            <Chart
                plot=Signal::derive(move || {
                    estimates
                        .get()
                        .and_then(|found| over_time(
                            &found.shown,
                            &found.value,
                            &only.read(),
                            lab.split(&found.shown),
                        ))
                })
                on_pick=Callback::new(move |split| lab.focus.choose_split(split))
            />
            <Panel>
                <h3>{title}</h3>
                <FitTables fit=Signal::derive(move || {
                    report
                        .get()
                        .and_then(|found| Some((
                            found.shown.layout().clone(),
                            found.value.clone()?,
                        )))
                }) />
            </Panel>
        </ResultView>
    }
}
