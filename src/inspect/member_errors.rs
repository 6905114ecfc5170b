use super::scored_rows::{MOST_DRAWN, ScoredRows};
use crate::model::Combination;
use crate::refusal::Result;
use crate::run::{Backtest, Fit};
use crate::stats::dot;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The listed members of an average or a stack, over several splits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Company {
    pub rows: usize,
    /// Sums of the errors of each member and last the ensemble, and of their products row by row.
    pub sums: Vec<f64>,
    pub products: Vec<f64>,
    /// By split, where a linear combiner gives each member a weight.
    pub weights: Vec<(usize, Vec<f64>)>,
}

impl Company {
    pub fn merge(&mut self, more: Self) {
        for (own, more) in [(&mut self.sums, more.sums), (&mut self.products, more.products)] {
            own.resize(own.len().max(more.len()), 0.0);
            own.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
        self.rows += more.rows;
        self.weights.extend(more.weights);
    }

    pub fn mean_squared_error(&self, member: usize) -> f64 {
        self.products[member * (self.sums.len() + 1)] / self.rows as f64
    }

    pub fn correlation(&self, a: usize, b: usize) -> Option<f64> {
        let centred = |a: usize, b: usize| {
            self.products[a * self.sums.len() + b] - self.sums[a] * self.sums[b] / self.rows as f64
        };
        crate::stats::defined(centred(a, b) / (centred(a, a) * centred(b, b)).sqrt())
    }
}

pub fn member_errors(backtest: &Backtest, splits: &[usize]) -> Result<Company> {
    let mut company = Company::default();
    for fit in backtest.fits(splits.iter().copied()) {
        let Fit { window, model } = fit?;
        let tested = ScoredRows::on_test_dates(&backtest.tests, &window);
        let errors = model
            .members()
            .iter()
            .take(MOST_DRAWN)
            .chain([&model])
            .map(|model| tested.errors(&tested.forecasts(&**model)))
            .collect_vec();
        let line = if let Combination::Learned(combiner) = model.combination() { combiner.line() } else { None };
        company.merge(Company {
            rows: tested.outcomes.len(),
            sums: errors.iter().map(|own| own.iter().sum()).collect(),
            products: errors.iter().cartesian_product(&errors).map(|(a, b)| dot(a, b)).collect(),
            weights: Vec::from_iter(
                line.map(|line| (window.index, line.slopes.iter().map(|(_, slope)| slope.unwrap_or(0.0)).collect())),
            ),
        });
    }
    Ok(company)
}
