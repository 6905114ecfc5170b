//! Standard errors of a least-squares fit: the classical ones, and Driscoll and Kraay's.

use super::Linear;
use super::factor::Factor;
use crate::sample::{FeatureRows, Forecasts};
use crate::stats::{dot, lagged_product};
use itertools::{Itertools, izip};

/// For the intercept and then each kept column.
pub struct Errors {
    pub classical: Vec<f64>,
    pub robust: Vec<f64>,
}

impl Errors {
    /// `fitted` holds the model's forecasts of its own training `rows`.
    pub fn of(
        model: &Linear,
        factor: &Factor,
        rows: &FeatureRows,
        fitted: &Forecasts,
        horizon: usize,
    ) -> Self {
        let count = fitted.len() as f64;
        let width = model.slopes.len();
        let residuals = izip!(&fitted.actual, &fitted.predicted)
            .map(|(actual, fitted)| actual - fitted)
            .collect_vec();
        let variance = dot(&residuals, &residuals) / (count - width as f64 - 1.0);
        let means = model.slopes.iter().map(|term| term.mean).collect_vec();
        let length = |vector: Vec<f64>| dot(&vector, &vector);
        let of_intercept = 1.0 / count + length(factor.forward(means.iter().copied()));
        let of_slope =
            |index| length(factor.forward((0..width).map(|other| f64::from(other == index))));
        let classical = [of_intercept]
            .into_iter()
            .chain((0..width).map(of_slope))
            .map(|share| (variance * share).sqrt())
            .collect();

        // How far each date pulls each estimate. Summing a date's rows first allows for shocks that
        // they share.
        let first = fitted.period[0];
        let last = fitted.period[fitted.len() - 1];
        let mut pulls = vec![vec![0.0; (last - first) as usize + 1]; width + 1];
        let mut dates = 0.0;
        for (&period, date) in
            &izip!(&fitted.period, rows.features(), &residuals).chunk_by(|&(period, _, _)| period)
        {
            let mut level = 0.0;
            let mut products = vec![0.0; width];
            for (_, row, residual) in date {
                level += residual / count;
                izip!(&mut products, &model.slopes)
                    .for_each(|(sum, term)| *sum += (row[term.column] - term.mean) * residual);
            }
            let on_slopes = factor.backward(factor.forward(products.into_iter()));
            let on_intercept = level - dot(&means, &on_slopes);
            izip!(&mut pulls, [on_intercept].into_iter().chain(on_slopes))
                .for_each(|(series, pull)| series[(period - first) as usize] = pull);
            dates += 1.0;
        }
        let lags = (2 * horizon).max((4.0 * libm::pow(dates / 100.0, 2.0 / 9.0)) as usize);
        Self {
            classical,
            robust: pulls.iter().map(|series| bartlett_sum(series, lags).sqrt()).collect(),
        }
    }
}

/// The variance of the series' sum, with autocovariances tapered over `lags`.
fn bartlett_sum(series: &[f64], lags: usize) -> f64 {
    let tapered = |lag: usize| (1.0 - lag as f64 / (lags + 1) as f64) * lagged_product(series, lag);
    tapered(0) + 2.0 * (1..=lags.min(series.len())).map(tapered).sum::<f64>()
}
