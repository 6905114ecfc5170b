//! The tables of an audit.

use super::Table;
use super::forecasts::{self, ScoreRow};
use super::sheet::{Field, Row, Sheet, row};
use crate::audit::{Check, Findings, Forecasters, Strategies, Strategy};
use crate::judge::Finding;
use crate::refusal::{Refusal, Result};
use crate::score::{Metric, Scores};
use crate::words::{key_of, listed};

row! {
    struct VerdictRow<'a> {
        run: &'a str,
        finding: String,
        metric: Metric,
        sentence: String,
        marks: &'a str,
    }
}

row! {
    struct CheckRow<'a> {
        check: &'a str,
        passed: Option<bool>,
        title: &'a str,
        value: &'a str,
        note: &'a str,
    }
}

row! {
    struct StrategyRow<'a> {
        strategy: &'a str,
        sharpe: Option<f64>,
        worst_drawdown: f64,
        turnover: Option<f64>,
        edge_sharpe: Option<f64>,
        probabilistic_sharpe: Option<f64>,
        marks: &'a str,
    }
}

fn sheet<R: Row>(rows: impl IntoIterator<Item = R>) -> Sheet {
    let mut sheet = Sheet::new(R::COLUMNS);
    rows.into_iter().for_each(|row| sheet.push(&row));
    sheet
}

fn figures(best: &String, strategies: &Strategies, marks: &str) -> Sheet {
    let mut sheet = Sheet::new(&["figure", "value", "marks"]);
    sheet.push_fields([&"best" as &dyn Field, best, &marks]);
    for (figure, value) in &strategies.figures {
        sheet.push_fields([&key_of(figure) as &dyn Field, value, &marks]);
    }
    sheet
}

fn scores(forecasters: &Forecasters, marks: &str) -> Sheet {
    let mut sheet = Sheet::new(&[&["run"], ScoreRow::COLUMNS, &["marks"]].concat());
    for own in &forecasters.all {
        for row in forecasts::score_rows(&own.card, &own.uncertainty, &Scores::default()) {
            sheet.push_fields(
                [&own.name as &dyn Field].into_iter().chain(row.fields()).chain([&marks as _]),
            );
        }
    }
    sheet
}

impl Table {
    /// The tables that an audit with these `findings` has, its usual one first.
    pub fn of_audit(findings: &Findings) -> [Self; 4] {
        match findings.strategies() {
            Some(_) => [Self::Audit, Self::Strategies, Self::Verdict, Self::Checks],
            None => [Self::Scores, Self::Tests, Self::Verdict, Self::Checks],
        }
    }
}

pub fn audit_table(findings: &Findings, table: Table) -> Result<Vec<u8>> {
    let marks = if findings.finding == Finding::Leak { "leak" } else { "" };
    let sheet = match (table, findings.strategies(), findings.forecasters()) {
        (Table::Verdict, _, forecasters) => sheet([VerdictRow {
            run: &findings.best,
            finding: key_of(&findings.finding),
            metric: forecasters.map_or(Metric::Sharpe, |own| own.metric),
            sentence: format!("{} {}", findings.headline, findings.detail),
            marks,
        }]),
        (Table::Checks, ..) => sheet(findings.checks.iter().map(
            |Check { key, title, passed, value, note, .. }| CheckRow {
                check: key,
                passed: *passed,
                title,
                value,
                note,
            },
        )),
        (Table::Audit, Some(strategies), _) => figures(&findings.best, strategies, marks),
        (Table::Strategies, Some(strategies), _) => sheet(strategies.all.iter().map(|own| {
            let &Strategy {
                sharpe,
                worst_drawdown,
                turnover,
                edge_sharpe,
                probabilistic_sharpe,
                ..
            } = own;
            StrategyRow {
                strategy: &own.name,
                sharpe,
                worst_drawdown,
                turnover,
                edge_sharpe,
                probabilistic_sharpe,
                marks,
            }
        })),
        (Table::Scores, _, Some(forecasters)) => scores(forecasters, marks),
        (Table::Tests, _, Some(forecasters)) => forecasts::tests(&forecasters.tests, |_| marks),
        _ => {
            let offered = listed(Table::of_audit(findings).iter().map(key_of));
            return Err(Refusal::new(format!(
                "This audit has no table “{}”. It has: {offered}.",
                key_of(&table)
            )));
        }
    };
    Ok(sheet.finish())
}
