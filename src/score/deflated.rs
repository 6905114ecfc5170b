//! Bailey and López de Prado's deflated Sharpe ratio: the chance that the best of several trials
//! has any skill.

use super::Account;
use crate::stats::{Shape, centred, defined, dot};
use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, Normal};

/// All Sharpe ratios here are per label, not per year.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    pub best: f64,
    pub trials: usize,
    /// Of the trials' Sharpe ratios.
    pub variance: f64,
    pub independent_labels: f64,
    pub skewness: f64,
    /// 3 for a normal distribution.
    pub kurtosis: f64,
}

/// The expected maximum of so many standard normal draws.
pub fn expected_maximum(trials: usize) -> f64 {
    const EULER: f64 = 0.577_215_664_901_532_9;
    let quantile = |count: f64| Normal::standard().inverse_cdf(1.0 - 1.0 / count);
    if trials < 2 {
        0.0
    } else {
        (1.0 - EULER) * quantile(trials as f64)
            + EULER * quantile(trials as f64 * std::f64::consts::E)
    }
}

/// The sample variance of the trials' Sharpe ratios. One trial has none.
pub fn spread_of(sharpes: &[f64]) -> f64 {
    let deviations = centred(sharpes);
    dot(&deviations, &deviations) / (sharpes.len() - 1).max(1) as f64
}

impl Search {
    /// One strategy by itself, over so many `periods`. Its hurdle is zero.
    pub fn alone(shape: Shape, periods: usize) -> Self {
        let Shape { skewness, kurtosis, .. } = shape;
        Self {
            best: shape.sharpe(),
            trials: 1,
            variance: 0.0,
            independent_labels: periods as f64,
            skewness,
            kurtosis,
        }
    }

    /// With the index of the best of `accounts`.
    pub fn among(accounts: &[&Account], horizon: usize) -> Option<(usize, Self)> {
        let sharpes = accounts
            .iter()
            .enumerate()
            .filter_map(|(index, account)| Some((index, account.sharpe_per_label?)))
            .collect_vec();
        let &(index, best) = sharpes.iter().min_by(|a, b| b.1.total_cmp(&a.1))?;
        let winner = accounts[index];
        let variance = spread_of(&sharpes.iter().map(|&(_, sharpe)| sharpe).collect_vec());
        let independent_labels = winner.dates as f64 / horizon as f64;
        Some((
            index,
            Self {
                best,
                trials: accounts.len(),
                variance,
                independent_labels,
                skewness: winner.skewness,
                kurtosis: winner.kurtosis,
            },
        ))
    }

    /// With only their number known, the trials are taken to differ by luck alone.
    pub fn by_luck(best: &Account, trials: usize, horizon: usize) -> Option<Self> {
        let (_, alone) = Self::among(&[best], horizon)?;
        Some(Self { trials, variance: 1.0 / alone.independent_labels, ..alone })
    }

    /// What the best of these trials would reach with no skill.
    pub fn hurdle(self) -> f64 {
        self.variance.sqrt() * expected_maximum(self.trials)
    }

    /// The variance of the best's Sharpe ratio, times its number of labels.
    fn spread(self) -> f64 {
        1.0 - self.skewness * self.best + (self.kurtosis - 1.0) / 4.0 * self.best * self.best
    }

    pub fn deflated(self) -> Option<f64> {
        defined(
            (self.best - self.hurdle()) * ((self.independent_labels - 1.0) / self.spread()).sqrt(),
        )
        .map(|z| Normal::standard().cdf(z))
    }

    /// How many labels the best needs, at its present Sharpe ratio, to pass at `level` as the best
    /// of these trials.
    pub fn labels_needed(self, level: f64) -> Option<f64> {
        let z = Normal::standard().inverse_cdf(libm::pow(1.0 - level, 1.0 / self.trials as f64));
        defined(1.0 + self.spread() * (z / self.best).powi(2)).filter(|_| self.best > 0.0)
    }
}
