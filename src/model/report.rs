//! Any fitted model as three tidy tables: its terms, a one-row summary, and its rows.

use super::Model;
use super::robust::Errors;
use crate::sample::{Forecasts, Train};
use crate::stats::{autocorrelations, defined, dot, mean};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor, StudentsT};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// Empty for a model that is not linear.
    pub terms: Vec<Term>,
    pub summary: FitSummary,
    /// The training rows with their fitted values.
    pub rows: Forecasts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub name: String,
    /// `None` for a column that was dropped because earlier ones explain it.
    pub estimate: Option<f64>,
    pub classical: Option<Inference>,
    pub robust: Option<Inference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inference {
    pub std_error: f64,
    pub statistic: f64,
    pub p_value: f64,
}

/// Figures that count parameters are given for plain least squares only.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FitSummary {
    pub n: usize,
    /// Dates over the horizon.
    pub independent_labels: f64,
    pub r2: Option<f64>,
    pub adjusted_r2: Option<f64>,
    pub sigma: Option<f64>,
    pub f_statistic: Option<f64>,
    pub f_p_value: Option<f64>,
    pub aic: Option<f64>,
    pub bic: Option<f64>,
    /// On each date's mean residual.
    pub ljung_box: Option<f64>,
    pub ljung_box_p_value: Option<f64>,
    pub converged: Option<bool>,
}

impl Report {
    pub fn of(model: &dyn Model, train: &Train, split: usize) -> Self {
        let own = train.holdout();
        let mut rows = Forecasts::default();
        own.record(model.forecast(own.rows()), train.mean_label(), split, &mut rows);
        let summary = FitSummary::of(model, &rows, train.reach().horizon);
        let mut terms = estimates(model, train);
        if let Some((linear, factor)) =
            model.least_squares().and_then(|linear| Some((linear, linear.factor.as_ref()?)))
        {
            let errors = Errors::of(linear, factor, own.rows(), &rows, train.reach().horizon);
            let freedom = rows.len() as f64 - errors.classical.len() as f64;
            let robust_freedom = freedom.min(rows.period.iter().dedup().count() as f64 - 1.0);
            for (term, classical, robust) in izip!(
                terms.iter_mut().filter(|term| term.estimate.is_some()),
                errors.classical,
                errors.robust
            ) {
                term.classical = Inference::new(term.estimate, classical, freedom);
                term.robust = Inference::new(term.estimate, robust, robust_freedom);
            }
        }
        Self { terms, summary, rows }
    }
}

/// The terms without their errors, which cost a pass over the rows.
pub fn estimates(model: &dyn Model, train: &Train) -> Vec<Term> {
    let term =
        |name: &str, estimate| Term { name: name.into(), estimate, classical: None, robust: None };
    let Some(line) = model.line() else { return Vec::new() };
    let slopes = line.slopes.iter().map(|&(column, slope)| term(train.name(column), slope));
    [term("intercept", Some(line.intercept))].into_iter().chain(slopes).collect()
}

impl Inference {
    fn new(estimate: Option<f64>, std_error: f64, freedom: f64) -> Option<Self> {
        let statistic = defined(estimate? / defined(std_error)?)?;
        Some(Self {
            std_error,
            statistic,
            p_value: 2.0 * StudentsT::new(0.0, 1.0, freedom).ok()?.sf(statistic.abs()),
        })
    }
}

impl FitSummary {
    fn of(model: &dyn Model, rows: &Forecasts, horizon: usize) -> Self {
        let less = |forecasts: &[f64]| {
            izip!(&rows.actual, forecasts).map(|(actual, forecast)| actual - forecast).collect_vec()
        };
        let residuals = less(&rows.predicted);
        let deviations = less(&rows.baseline);
        let n = rows.len() as f64;
        let error = dot(&residuals, &residuals);
        let total = dot(&deviations, &deviations);
        let dates = izip!(&rows.period, &residuals).chunk_by(|&(period, _)| period);
        let by_date = dates
            .into_iter()
            .filter_map(|(_, date)| mean(&date.map(|(_, &residual)| residual).collect_vec()))
            .collect_vec();
        let (ljung_box, ljung_box_p_value) = ljung_box(&by_date).unzip();
        let general = Self {
            n: rows.len(),
            independent_labels: by_date.len() as f64 / horizon as f64,
            r2: defined(1.0 - error / total),
            sigma: defined((error / n).sqrt()),
            ljung_box,
            ljung_box_p_value,
            converged: model.converged(),
            ..Self::default()
        };
        let Some(slopes) = model.least_squares().map(|linear| linear.slopes.len() as f64) else {
            return general;
        };
        let freedom = n - slopes - 1.0;
        let f_statistic = defined((total - error).max(0.0) / slopes / (error / freedom))
            .filter(|_| freedom > 0.0);
        // As in R, σ counts as a parameter.
        let criterion = |price: f64| {
            defined(
                n * (libm::log(std::f64::consts::TAU * error / n) + 1.0) + price * (slopes + 2.0),
            )
            .filter(|_| freedom > 0.0)
        };
        Self {
            adjusted_r2: defined(1.0 - error / freedom / (total / (n - 1.0))),
            sigma: defined((error / freedom).sqrt()),
            f_statistic,
            f_p_value: f_statistic.and_then(|statistic| {
                Some(FisherSnedecor::new(slopes, freedom).ok()?.sf(statistic))
            }),
            aic: criterion(2.0),
            bic: criterion(libm::log(n)),
            ..general
        }
    }
}

/// The statistic and its p-value, over 10 lags or a fifth of the series.
fn ljung_box(series: &[f64]) -> Option<(f64, f64)> {
    let n = series.len() as f64;
    let correlations = autocorrelations(series, (series.len() / 5).min(10));
    let statistic = n
        * (n + 2.0)
        * correlations
            .iter()
            .zip(1..)
            .map(|(value, lag)| value * value / (n - f64::from(lag)))
            .sum::<f64>();
    Some((statistic, ChiSquared::new(correlations.len() as f64).ok()?.sf(statistic)))
}
