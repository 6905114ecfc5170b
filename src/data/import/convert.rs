//! One series at another frequency. Nothing is used before it was known.

use crate::data::source::Conversion;
use crate::time::{DAY, Frequency, Moment};
use itertools::Itertools;

/// A value, when it became known, and when the next was due.
#[derive(Clone, Copy)]
pub struct Known {
    at: Moment,
    until: Moment,
    value: f64,
}

/// `series` has no missing values. `delay` counts its own periods.
pub fn publish(series: &[(Moment, f64)], frequency: Frequency, delay: usize) -> Vec<Known> {
    let close = |moment: Moment, later: usize| {
        let start = frequency.start(frequency.bucket(moment) + later as i64);
        match frequency {
            // A week may be dated by its Monday, but it is not over before Friday.
            Frequency::Weekly => Frequency::Daily.end(Moment(start.0 + moment.weekday().max(4) * DAY)),
            _ => frequency.end(start),
        }
    };
    let known = |(index, &(moment, value)): (usize, &(Moment, f64))| {
        if frequency >= Frequency::Weekly {
            return Some(Known { at: close(moment, delay), until: close(moment, delay + 1), value });
        }
        let at = series.get(index + delay)?.0;
        Some(Known {
            at: close(at, 0),
            until: series.get(index + delay + 1).map_or(close(at, 1), |next| close(next.0, 0)),
            value,
        })
    };
    series.iter().enumerate().map_while(known).collect()
}

/// The value that stood at the instant `end`.
pub fn standing(known: &[Known], end: Moment) -> f64 {
    known[..known.partition_point(|value| value.at <= end)]
        .last()
        .filter(|last| end < last.until)
        .map_or(f64::NAN, |last| last.value)
}

/// A value for each period of `slower`. A period that the data covers only in part has none.
pub fn summarise(known: &[Known], own: Frequency, slower: Frequency, how: Conversion) -> Vec<(Moment, f64)> {
    // How far from a period's edge its first or last value may lie: a weekend, and for months a holiday too.
    let slack = match (own, slower) {
        (_, Frequency::Daily) => DAY,
        (Frequency::Weekly, _) => 7 * DAY - 1,
        (_, Frequency::Weekly) => 3 * DAY - 1,
        _ => 5 * DAY - 1,
    };
    let periods = known.chunk_by(|a, b| slower.bucket(a.at) == slower.bucket(b.at)).collect_vec();
    let summary = |(index, values): (usize, &&[Known])| {
        let (first, last) = (values[0], values[values.len() - 1]);
        let (start, end) = (slower.start(slower.bucket(last.at)), slower.end(last.at));
        let (finished, whole) = match own.months().zip(slower.months()) {
            Some((own, slower)) => (last.at == end, values.len() as i64 == slower / own),
            None => {
                (index + 1 < periods.len() || end.0 - last.at.0 <= slack, index > 0 || first.at.0 - start.0 <= slack)
            }
        };
        let sum = || values.iter().map(|known| known.value).sum::<f64>();
        let value = match how {
            Conversion::Last => Some(last.value),
            Conversion::Sum => whole.then(sum),
            Conversion::Mean => whole.then(|| sum() / values.len() as f64),
        };
        Some((if slower == Frequency::Weekly { last.at.midnight() } else { start }, value.filter(|_| finished)?))
    };
    periods.iter().enumerate().filter_map(summary).collect()
}
