//! A regression whose penalty can set slopes to exactly zero.

use super::{Context, Learner, Linear, Model, Ols, Work};
use crate::refusal::Result;
use crate::sample::Train;
use crate::setting::{Kind, Scale, Setting, field};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Minimises ‖y − Xb‖² / 2n + `alpha`·(`l1_ratio`·‖b‖₁ + (1 − `l1_ratio`)·‖b‖² / 2) on standardised
/// features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ElasticNet {
    alpha: f64,
    l1_ratio: f64,
}

impl Default for ElasticNet {
    fn default() -> Self {
        Self { alpha: 0.1, l1_ratio: 0.5 }
    }
}

impl ElasticNet {
    pub const KIND: Kind = Kind {
        name: "elastic-net",
        label: "Lasso and elastic net",
        help: "A regression that sets weak slopes to exactly zero.",
        choices: &[],
        settings: &[
            field!(
                Self,
                alpha,
                Setting::new("Penalty", 0.0, 1e12, Scale::Ratio(1e-5))
                    .usually_up_to(10.0)
                    .help("How hard the slopes are pulled, in the label's units.")
            ),
            field!(
                Self,
                l1_ratio,
                Setting::new("Lasso share", 0.0, 1.0, Scale::Step(0.05))
                    .help("1 is the lasso, and 0 is like ridge.")
            ),
        ],
    };
}

impl Learner for ElasticNet {
    /// By coordinate descent on the cross-products, so a sweep does not depend on the number of
    /// rows.
    fn fit(&self, train: &Train, _: Context) -> Result<Box<dyn Model>> {
        const MOST_SWEEPS: usize = 10_000;
        const TOLERANCE: f64 = 1e-10;
        let moments = train.moments();
        let count = train.columns().len();
        let sds = (0..count)
            .map(|position| train.scale(position, moments.spread(position)).sd)
            .chain([1.0])
            .collect_vec();
        let covariance =
            |a: usize, b: usize| moments.product(a, b) / (moments.weight() * sds[a] * sds[b]);
        let matrix = (0..count)
            .map(|row| (0..count).map(|column| covariance(row, column)).collect_vec())
            .collect_vec();
        let mut slopes = vec![0.0; count];
        let mut with_residual =
            (0..count).map(|position| covariance(position, count)).collect_vec();
        let sweep = |_: &usize| {
            let mut largest: f64 = 0.0;
            for (position, row) in
                matrix.iter().enumerate().filter(|(position, row)| row[*position] > 0.0)
            {
                let pull: f64 = with_residual[position] + row[position] * slopes[position];
                let slope = (pull.abs() - self.alpha * self.l1_ratio).max(0.0).copysign(pull)
                    / (row[position] + self.alpha * (1.0 - self.l1_ratio));
                let step = slope - std::mem::replace(&mut slopes[position], slope + 0.0);
                if step != 0.0 {
                    with_residual
                        .iter_mut()
                        .zip(row)
                        .for_each(|(left, entry)| *left -= step * entry);
                    largest = largest.max(step.abs());
                }
            }
            largest <= TOLERANCE * covariance(count, count).sqrt()
        };
        let converged = (0..MOST_SWEEPS).find(sweep).is_some();
        let slopes = slopes.iter().zip(&sds).map(|(slope, sd)| slope / sd).enumerate();
        Ok(Box::new(Linear { converged: Some(converged), ..Linear::new(train, &moments, slopes) }))
    }

    fn cost(&self, work: Work) -> f64 {
        Ols::default().cost(work) + 40.0 * work.features * work.features
    }
}
