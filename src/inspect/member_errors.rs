use super::scored_rows::{MOST_DRAWN, ScoredRows};
use crate::model::Combination;
use crate::refusal::Result;
use crate::run::{Backtest, Fit};
use crate::stats::dot;
use itertools::Itertools;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

/// The listed members of an average or a stack, over several splits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MemberErrors {
    pub rows: usize,
    /// The sum of each member's errors, and last the ensemble's.
    pub sums: Vec<f64>,
    /// The sum of the products of each two of those errors.
    #[serde(with = "crate::bulk::matrix")]
    pub products: Array2<f64>,
    /// By split, where a linear combiner gives each member a weight.
    pub weights: Vec<(usize, Vec<f64>)>,
}

impl MemberErrors {
    pub fn merge(&mut self, more: Self) {
        if self.rows == 0 {
            *self = more;
            return;
        }
        if more.rows > 0 {
            for (sum, more) in self.sums.iter_mut().zip(more.sums) {
                *sum += more;
            }
            self.products += &more.products;
        }
        self.rows += more.rows;
        self.weights.extend(more.weights);
    }

    pub fn mean_squared_error(&self, member: usize) -> f64 {
        self.products[(member, member)] / self.rows as f64
    }

    pub fn correlation(&self, a: usize, b: usize) -> Option<f64> {
        let centred = |a: usize, b: usize| {
            self.products[(a, b)] - self.sums[a] * self.sums[b] / self.rows as f64
        };
        crate::stats::defined(centred(a, b) / (centred(a, a) * centred(b, b)).sqrt())
    }
}

pub fn member_errors(backtest: &Backtest, splits: &[usize]) -> Result<MemberErrors> {
    let mut all = MemberErrors::default();
    for fit in backtest.fits(splits.iter().copied()) {
        let fit = fit?;
        let Fit { window, model } = &fit;
        let tested = ScoredRows::on_test_dates(&backtest.tests, window);
        let errors = model
            .members()
            .iter()
            .take(MOST_DRAWN)
            .chain([model])
            .map(|model| tested.errors(&tested.forecasts(&**model)))
            .collect_vec();
        all.merge(MemberErrors {
            rows: tested.outcomes.len(),
            sums: errors.iter().map(|own| own.iter().sum()).collect(),
            products: Array2::from_shape_fn((errors.len(), errors.len()), |(a, b)| {
                dot(&errors[a], &errors[b])
            }),
            weights: Vec::from_iter(weights(&fit).map(|weights| (window.index, weights))),
        });
    }
    Ok(all)
}

/// Each member's weight, if `fit` combines them by a line.
pub fn weights(fit: &Fit) -> Option<Vec<f64>> {
    let Combination::Learned(combiner) = fit.model.combination() else { return None };
    Some(combiner.line()?.slopes.iter().map(|(_, slope)| slope.unwrap_or(0.0)).collect())
}
