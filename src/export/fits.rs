//! The tables of a run's splits, and of the model fitted in each.

use super::sheet::row;
use super::source::{RunRows, Source};
use crate::model::report::{Report, Term};
use crate::refusal::Result;

/// Each fit's report, with its split's number.
fn reports(run: &Source) -> impl Iterator<Item = Result<(usize, Report)>> {
    run.backtest
        .fits(0..run.plan.splits)
        .map(|fit| fit.map(|fit| (fit.window.index + 1, fit.report())))
}

row! {
    struct SplitRow {
        split: usize,
        role: &'static str,
        first: String,
        last: String,
    }
}

pub fn splits(run: &Source, rows: &mut RunRows<SplitRow>) -> Result<()> {
    for (number, split) in run.splits() {
        for (role, stretch) in split.stretches() {
            rows.push(SplitRow {
                split: number,
                role: role.name(),
                first: run.date(stretch.start),
                last: run.date(stretch.end - 1),
            });
        }
    }
    Ok(())
}

row! {
    struct CoefficientRow {
        split: usize,
        term: String,
        estimate: Option<f64>,
        std_error: Option<f64>,
        statistic: Option<f64>,
        p_value: Option<f64>,
        robust_std_error: Option<f64>,
        robust_statistic: Option<f64>,
        robust_p_value: Option<f64>,
    }
}

pub fn coefficients(run: &Source, rows: &mut RunRows<CoefficientRow>) -> Result<()> {
    for report in reports(run) {
        let (split, report) = report?;
        for Term { name, estimate, classical, robust } in report.terms {
            rows.push(CoefficientRow {
                split,
                term: name,
                estimate,
                std_error: classical.map(|test| test.std_error),
                statistic: classical.map(|test| test.statistic),
                p_value: classical.map(|test| test.p_value),
                robust_std_error: robust.map(|test| test.std_error),
                robust_statistic: robust.map(|test| test.statistic),
                robust_p_value: robust.map(|test| test.p_value),
            });
        }
    }
    Ok(())
}

row! {
    struct FitRow {
        split: usize,
        n: usize,
        independent_labels: f64,
        r2: Option<f64>,
        adjusted_r2: Option<f64>,
        sigma: Option<f64>,
        f_statistic: Option<f64>,
        f_p_value: Option<f64>,
        aic: Option<f64>,
        bic: Option<f64>,
        ljung_box: Option<f64>,
        ljung_box_p_value: Option<f64>,
        converged: Option<bool>,
    }
}

pub fn fits(run: &Source, rows: &mut RunRows<FitRow>) -> Result<()> {
    for report in reports(run) {
        let (split, Report { summary: fit, .. }) = report?;
        rows.push(FitRow {
            split,
            n: fit.n,
            independent_labels: fit.independent_labels,
            r2: fit.r2,
            adjusted_r2: fit.adjusted_r2,
            sigma: fit.sigma,
            f_statistic: fit.f_statistic,
            f_p_value: fit.f_p_value,
            aic: fit.aic,
            bic: fit.bic,
            ljung_box: fit.ljung_box,
            ljung_box_p_value: fit.ljung_box_p_value,
            converged: fit.converged,
        });
    }
    Ok(())
}

row! {
    struct ResidualRow {
        split: usize,
        date: String,
        entity: String,
        actual: f64,
        fitted: f64,
        residual: f64,
    }
}

pub fn residuals(run: &Source, rows: &mut RunRows<ResidualRow>) -> Result<()> {
    let latest = run.session().latest();
    rows.sheet.make_room(run.backtest.splits.iter().map(|split| latest.row_count(&split.train)))?;
    for report in reports(run) {
        let (split, Report { rows: trained, .. }) = report?;
        for row in 0..trained.len() {
            let (date, entity) = run.date_and_entity(&trained, row);
            let actual = trained.actual[row];
            let fitted = trained.predicted[row];
            rows.push(ResidualRow {
                split,
                date,
                entity,
                actual,
                fitted,
                residual: actual - fitted,
            });
        }
    }
    Ok(())
}
