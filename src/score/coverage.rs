//! Intervals around forecasts, from the errors that were known when each was made.

use crate::sample::Forecasts;
use crate::setting::{Scale, Setting};
use crate::stats::mean;
use itertools::Itertools;

pub const COVERAGE: Setting = Setting {
    key: "coverage",
    ..Setting::new("Coverage", 0.05, 0.99, Scale::Step(0.01))
        .help("The share of outcomes that a forecast's interval should hold.")
};

/// How many of the latest errors an interval is made from.
const REMEMBERED: usize = 100;

/// The size that a new error stays within with a chance of `coverage`, if it is like these
/// `errors`. Missing while they are too few.
pub fn reach(mut errors: Vec<f64>, coverage: f64) -> f64 {
    let rank = ((errors.len() + 1) as f64 * coverage - 1e-9).ceil() as usize;
    if rank > errors.len() {
        f64::NAN
    } else {
        *errors.select_nth_unstable_by(rank - 1, f64::total_cmp).1
    }
}

/// For each row, how far its interval reaches to either side. A label is known `wait` periods after
/// its decision.
pub fn reaches(forecasts: &Forecasts, wait: usize, coverage: f64) -> Vec<f64> {
    let Forecasts { entity, period, .. } = forecasts;
    let mut all = vec![f64::NAN; forecasts.len()];
    let rows = (0..all.len()).sorted_by_key(|&row| (entity[row], period[row])).collect_vec();
    for rows in rows.chunk_by(|&a, &b| entity[a] == entity[b]) {
        let closed = rows.iter().filter(|&&row| !forecasts.actual[row].is_nan());
        let (dates, errors): (Vec<_>, Vec<_>) =
            closed.map(|&row| (period[row] as usize + wait, forecasts.miss(row))).unzip();
        for &row in rows {
            let known = dates.partition_point(|&date| date <= period[row] as usize);
            all[row] = reach(errors[known.saturating_sub(REMEMBERED)..known].to_vec(), coverage);
        }
    }
    all
}

/// For each row with an interval: its period, and 1 if that held or else 0.
pub fn held<'a>(
    forecasts: &'a Forecasts,
    reaches: &'a [f64],
) -> impl Iterator<Item = (u32, f64)> + 'a {
    let rows = reaches.iter().enumerate().filter(|(_, reach)| !reach.is_nan());
    rows.map(|(row, &reach)| (forecasts.period[row], f64::from(forecasts.miss(row) <= reach)))
}

/// The share of the intervals that held.
pub fn achieved(forecasts: &Forecasts, reaches: &[f64]) -> Option<f64> {
    mean(&held(forecasts, reaches).map(|(_, held)| held).collect_vec())
}
