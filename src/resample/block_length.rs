//! Politis and White's automatic block length (2004), as corrected with Patton (2009).

use crate::stats::{centred, defined, lagged_product};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlockLengths {
    pub stationary: f64,
    /// Also right for moving blocks.
    pub circular: f64,
}

impl BlockLengths {
    pub fn of(series: &[f64]) -> Self {
        let n = series.len() as f64;
        let deviations = centred(series);
        let bandwidth = bandwidth(&deviations);
        // Flat-top estimates of the long-run variance, and of how far out in lags it lies.
        let mut variance = lagged_product(&deviations, 0);
        let mut spread = 0.0;
        for lag in 1..=bandwidth {
            let weight = (2.0 * (1.0 - lag as f64 / bandwidth as f64)).min(1.0);
            let term = 2.0 * weight * lagged_product(&deviations, lag);
            variance += term;
            spread += lag as f64 * term;
        }
        let longest = (3.0 * n.sqrt()).min(n / 3.0).ceil();
        let length = |constant: f64| {
            let cubed = 2.0 * spread * spread / (constant * variance * variance) * n;
            defined(libm::cbrt(cubed)).map_or(1.0, |length| length.min(longest))
        };
        Self { stationary: length(2.0), circular: length(4.0 / 3.0) }
    }
}

/// Twice the first lag that starts a run of autocorrelations too small to tell from zero.
fn bandwidth(deviations: &[f64]) -> usize {
    let n = deviations.len() as f64;
    let run = (libm::log10(n) as usize).max(5);
    let widest = n.sqrt().ceil() as usize + run;
    let threshold = 2.0 * (libm::log10(n) / n).sqrt();
    let is_small = |lag: usize| {
        let kept = deviations.len().saturating_sub(lag + 1);
        let early = &deviations[..kept];
        let late = &deviations[deviations.len() - kept..];
        lagged_product(deviations, lag).abs()
            < threshold * (lagged_product(early, 0) * lagged_product(late, 0)).sqrt()
    };
    let mut quiet = 0;
    let run_ends = (0..widest).find(|&lag| {
        quiet = if is_small(lag) { quiet + 1 } else { 0 };
        quiet == run
    });
    run_ends.map_or(widest, |last| (2 * (last + 1 - run).max(1)).min(widest))
}
