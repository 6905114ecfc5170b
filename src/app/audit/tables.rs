//! The tables of an audit, which sort by any column.

use crate::app::controls::{DataTable, Sorting, TableRows};
use crate::audit::{Findings, Forecasters, Strategy};
use crate::format;
use crate::score::Metric;
use crate::score::accuracy::Comparison;
use itertools::Itertools;
use leptos::prelude::*;

/// A name, and under each further heading a number with how it is written.
type Line = (String, Vec<(Option<f64>, String)>);

/// What is missing comes last, either way.
fn sorted(header: &[&str], mut lines: Vec<Line>, sorting: Sorting) -> TableRows {
    lines.sort_by(|a, b| {
        let [own, other] = if sorting.is_descending { [b, a] } else { [a, b] };
        let Some(column) = sorting.column.checked_sub(1) else { return own.0.cmp(&other.0) };
        let number = |line: &Line| line.1.get(column).and_then(|cell| cell.0);
        match number(own).zip(number(other)) {
            Some((own, other)) => own.total_cmp(&other),
            None => number(a).is_none().cmp(&number(b).is_none()),
        }
    });
    TableRows::new(
        header,
        lines.into_iter().map(|(name, cells)| {
            [name].into_iter().chain(cells.into_iter().map(|cell| cell.1)).collect()
        }),
    )
}

fn strategies(all: &[Strategy], sorting: Sorting) -> TableRows {
    let cell = |value: Option<f64>, write: fn(f64) -> String| {
        (value, value.map_or(format::BLANK.into(), write))
    };
    let sharpe = |value| cell(value, |value| format::fixed(value, 2));
    let line = |own: &Strategy| {
        let cells = vec![
            sharpe(own.edge_sharpe),
            cell(own.probabilistic_sharpe, format::chance),
            sharpe(own.sharpe),
            cell(Some(own.worst_drawdown), format::number),
            cell(own.turnover, format::number),
        ];
        (own.name.clone(), cells)
    };
    let turnover = if all.iter().any(|own| own.turnover.is_some()) { "Turnover" } else { "" };
    let header = [
        "Strategy",
        "Sharpe ratio of its edge",
        "Confidence if it were the only try",
        "Its own Sharpe ratio",
        "Worst drawdown",
        turnover,
    ];
    sorted(&header, all.iter().map(line).collect(), sorting)
}

fn forecasts(forecasters: &Forecasters, sorting: Sorting) -> TableRows {
    let metrics = [forecasters.metric, Metric::Rmse, Metric::Mae, Metric::Correlation, Metric::R2]
        .into_iter()
        .unique_by(|&metric| metric as usize)
        .collect_vec();
    let line = |own: &crate::audit::Scored| {
        let cell = |&metric: &Metric| {
            (own.card.model.get(metric), format::score(metric, own.card.model.get(metric)))
        };
        (own.name.clone(), metrics.iter().map(cell).collect())
    };
    let header =
        ["Forecast"].into_iter().chain(metrics.iter().map(|metric| metric.label())).collect_vec();
    sorted(&header, forecasters.all.iter().map(line).collect(), sorting)
}

/// Tests of accuracy, here and in the lab.
pub fn tests_table(tests: Vec<Comparison>) -> TableRows {
    TableRows::lazy(
        &["Forecast", "Against", "Test", "Statistic", "p-value"],
        tests.len(),
        move |index| {
            let Comparison { run, against, test, statistic, p_value } = &tests[index];
            let statistic = statistic.map_or(format::BLANK.into(), |value| format::fixed(value, 2));
            vec![
                run.clone(),
                if against.is_empty() { "the best".into() } else { against.clone() },
                test.label().into(),
                statistic,
                format::p_value(*p_value),
            ]
        },
    )
}

#[component]
pub fn Tables(
    findings: Signal<Option<std::sync::Arc<crate::app::client::Audited>>>,
) -> impl IntoView {
    let sorting = RwSignal::new(Sorting { column: 1, is_descending: true });
    let rows = move |own: &Findings| {
        own.strategies()
            .map(|own| strategies(&own.all, sorting.get()))
            .or_else(|| Some(forecasts(own.forecasters()?, sorting.get())))
    };
    let tests = move || {
        Some(findings.get()?.findings.forecasters()?.tests.clone())
            .filter(|tests| !tests.is_empty())
    };
    view! {
        <div class="card">
            <h3>"Every try"</h3>
            <DataTable
                label="Every try"
                page_size=10
                sorting
                rows=Signal::derive(move || rows(&findings.get()?.findings))
            />
        </div>
        <div class="card" hidden=move || tests().is_none()>
            <h3>"One forecast against another"</h3>
            <p class="note">
                "A positive statistic favours the first. A p-value above 0.05 means that they cannot be told apart."
            </p>
            <DataTable
                label="Tests"
                page_size=10
                rows=Signal::derive(move || tests().map(tests_table))
            />
        </div>
    }
}
