//! Bailey and López de Prado's deflated Sharpe ratio: the chance that the best of several trials
//! has any skill.

use super::Account;
use crate::stats::{centred, defined, dot};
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

impl Search {
    /// With the index of the best of `accounts`.
    pub fn among(accounts: &[&Account], horizon: usize) -> Option<(usize, Self)> {
        let sharpes = accounts
            .iter()
            .enumerate()
            .filter_map(|(index, account)| Some((index, account.sharpe_per_label?)))
            .collect_vec();
        let &(index, best) = sharpes.iter().min_by(|a, b| b.1.total_cmp(&a.1))?;
        let deviations = centred(&sharpes.iter().map(|&(_, sharpe)| sharpe).collect_vec());
        let winner = accounts[index];
        let variance = dot(&deviations, &deviations) / (sharpes.len() - 1).max(1) as f64;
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

    pub fn deflated(self) -> Option<f64> {
        let spread =
            1.0 - self.skewness * self.best + (self.kurtosis - 1.0) / 4.0 * self.best * self.best;
        defined((self.best - self.hurdle()) * ((self.independent_labels - 1.0) / spread).sqrt())
            .map(|z| Normal::standard().cdf(z))
    }
}
