//! Arithmetic along one entity's periods. NaN is missing, and so is anything computed from it.

use super::{Across, Form, Transform};
use crate::stats::{Spread, mean};
use itertools::Itertools;

pub fn label(values: &[f64], form: Form, horizon: usize) -> Vec<f64> {
    let trailing = match form {
        Form::AsIs => return values.to_vec(),
        Form::Level => Transform::Level,
        Form::Sum => Transform::Sum,
        Form::Change => Transform::Change,
        Form::LogChange => Transform::LogChange,
    };
    led(transformed(values, trailing, horizon, 0), horizon)
}

/// `lead` moves a rolling window into the future, which only a deliberate leak does.
pub fn transformed(values: &[f64], transform: Transform, window: usize, lead: usize) -> Vec<f64> {
    let against_earlier = |compare: fn(f64, f64) -> f64| {
        lagged(values.to_vec(), window)
            .iter()
            .zip(values)
            .map(|(&then, &now)| compare(now, then))
            .collect()
    };
    let summarised = |summary: fn(Spread) -> f64| {
        led(rolling(values, window, |value| Spread::of(value, 1.0), Spread::merge, summary), lead)
    };
    let gaps =
        || values.iter().zip(summarised(|spread| spread.mean)).map(|(value, mean)| value - mean);
    match transform {
        Transform::Level | Transform::Calendar => values.to_vec(),
        Transform::Season => lagged(values.to_vec(), window - 1),
        Transform::Change => against_earlier(|now, then| now - then),
        Transform::LogChange => against_earlier(|now, then| libm::log(now / then)),
        Transform::Sum => {
            led(rolling(values, window, |value| value, |a, b| a + b, |sum| sum), lead)
        }
        Transform::Mean => summarised(|spread| spread.mean),
        Transform::Sd => summarised(Spread::sample_sd),
        Transform::Gap => gaps().collect(),
        Transform::ZScore => {
            gaps().zip(summarised(Spread::sample_sd)).map(|(gap, sd)| gap / sd).collect()
        }
    }
}

/// A summary of each trailing window, in time that does not depend on the window's length: a window
/// is the tail of one fixed block merged with the head of the next, so nothing is ever subtracted.
fn rolling<T: Copy>(
    values: &[f64],
    window: usize,
    single: fn(f64) -> T,
    merge: fn(T, T) -> T,
    finish: fn(T) -> f64,
) -> Vec<f64> {
    let mut summaries = Vec::with_capacity(values.len());
    let mut tails: Vec<T> = Vec::new();
    for block in values.chunks(window) {
        let mut head: Option<T> = None;
        for (taken, &value) in (1..).zip(block) {
            let so_far = head.map_or(single(value), |head| merge(head, single(value)));
            head = Some(so_far);
            summaries.push(match window - taken {
                0 => finish(so_far),
                wanted => {
                    tails.get(wanted - 1).map_or(f64::NAN, |&tail| finish(merge(tail, so_far)))
                }
            });
        }
        tails.clear();
        for &value in block.iter().rev() {
            tails.push(tails.last().map_or(single(value), |&tail| merge(single(value), tail)));
        }
    }
    summaries
}

pub fn lagged(mut values: Vec<f64>, periods: usize) -> Vec<f64> {
    let periods = periods.min(values.len());
    values.rotate_right(periods);
    values[..periods].fill(f64::NAN);
    values
}

fn led(mut values: Vec<f64>, periods: usize) -> Vec<f64> {
    let periods = periods.min(values.len());
    values[..periods].fill(f64::NAN);
    values.rotate_left(periods);
    values
}

/// Lets each value stand for up to `limit` missing periods after it.
pub fn carry_forward(values: &mut [f64], limit: usize) {
    let mut last = f64::NAN;
    let mut age = 0;
    for value in values {
        (last, age) = if value.is_nan() { (last, age + 1) } else { (*value, 0) };
        if age <= limit {
            *value = last;
        }
    }
}

/// One date's values, none of them missing, relative to each other.
pub fn across(values: &[f64], how: Across) -> Vec<f64> {
    match how {
        Across::Demean => {
            let mean = mean(values).unwrap_or(0.0);
            values.iter().map(|value| value - mean).collect()
        }
        Across::Rank => {
            let sorted = values.iter().copied().sorted_by(f64::total_cmp).collect_vec();
            let rank = |&value: &f64| {
                let below = sorted.partition_point(|&other| other < value);
                let above = sorted.len() - sorted.partition_point(|&other| other <= value);
                (below as f64 - above as f64) / (2 * (sorted.len() - 1).max(1)) as f64
            };
            values.iter().map(rank).collect()
        }
    }
}
