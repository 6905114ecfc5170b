//! One series at another frequency. Nothing is used before it was known.

use super::timing::{Clock, Known};
use crate::data::source::Conversion;
use crate::time::{DAY, Frequency, Moment};
use itertools::Itertools;

/// The value that stood at the instant `end`.
pub fn standing(known: &[Known], end: Moment) -> f64 {
    known[..known.partition_point(|value| value.at <= end)]
        .last()
        .filter(|last| end < last.until)
        .map_or(f64::NAN, |last| last.value)
}

/// A value for each period of the slower `clock`. A period that the data covers only in part has
/// none.
pub fn summarise(
    known: &[Known],
    own: Frequency,
    clock: &Clock,
    how: Conversion,
) -> Vec<(Moment, f64)> {
    let slower = clock.frequency;
    // How far from a period's edge its first or last value may lie: a weekend, and for months a
    // holiday too.
    let slack = match (own, slower) {
        (_, Frequency::Daily) => DAY,
        (Frequency::Weekly, _) => 7 * DAY - 1,
        (_, Frequency::Weekly) => 3 * DAY - 1,
        _ => 5 * DAY - 1,
    };
    let periods = known.chunk_by(|a, b| clock.bucket(a.at) == clock.bucket(b.at)).collect_vec();
    let summary = |(index, values): (usize, &&[Known])| {
        let first = values[0];
        let last = values[values.len() - 1];
        let bucket = clock.bucket(last.at);
        let start = Moment(clock.decision(bucket - 1).0 + 1);
        let end = clock.decision(bucket);
        let (finished, whole) = match own.months().zip(slower.months()) {
            Some((own, slower)) => (last.until > end, values.len() as i64 == slower / own),
            None => (
                index + 1 < periods.len() || end.0 - last.at.0 <= slack,
                index > 0 || first.at.0 - start.0 <= slack,
            ),
        };
        let sum = || values.iter().map(|known| known.value).sum::<f64>();
        let value = match how {
            Conversion::Last => Some(last.value),
            Conversion::Sum => whole.then(sum),
            Conversion::Mean => whole.then(|| sum() / values.len() as f64),
        };
        let is_own_week = slower == Frequency::Weekly && slower.bucket(last.at) == bucket;
        Some((
            if is_own_week { last.at.midnight() } else { slower.start(bucket) },
            value.filter(|_| finished)?,
        ))
    };
    periods.iter().enumerate().filter_map(summary).collect()
}
