//! Finds price bars by their values, in any language or with no header.

use crate::data::{BarPart, History};
use crate::stats::mean;
use itertools::Itertools;

const STUDIED_ROWS: usize = 300;
const FEWEST_ROWS: usize = 10;
/// In order of size, a bar's columns lie this near each other, with room for averages and bands
/// between them.
const NEAR: usize = 12;
/// The close is clearly nearer the next open than the open is to the next close.
const CLEARLY_NEARER: f64 = 0.7;

struct Series {
    column: usize,
    values: Vec<f64>,
}

/// Gives each column of a bar its part.
#[inline(never)]
pub fn mark(History { frame, columns }: &mut History) {
    if columns.len() < 4 {
        return;
    }
    let rows = frame.fullest_series(&columns[0].values);
    let rows = &rows[rows.len().saturating_sub(STUDIED_ROWS)..];
    let sized = |(column, values): (usize, &Vec<f64>)| {
        let values = rows.iter().map(|&row| values[row]).collect_vec();
        let present = values.iter().copied().filter(|value| !value.is_nan()).collect_vec();
        Some((mean(&present).filter(|_| present.len() >= FEWEST_ROWS)?, Series { column, values }))
    };
    let all = columns.iter().map(|column| &column.values).enumerate().filter_map(sized);
    let all = all.sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, series)| series).collect_vec();
    let spans = (3..NEAR)
        .cartesian_product(0..all.len())
        .filter_map(|(width, low)| all.get(low..=low + width));
    // The plainest open and close come first, within their tightest bounds, since a band around the
    // prices holds them too.
    for (_, bar) in spans.filter_map(bar_in).sorted_by(|a, b| a.0.total_cmp(&b.0)) {
        if bar.iter().all(|series| columns[series.column].origin.bar.is_none()) {
            for (series, part) in
                bar.iter().zip([BarPart::Open, BarPart::High, BarPart::Low, BarPart::Close])
            {
                columns[series.column].origin.bar = Some(part);
            }
        }
    }
}

/// If the first of `span` is a low and the last a high: the ratio of distances, and the open, high,
/// low and close.
fn bar_in(span: &[Series]) -> Option<(f64, [&Series; 4])> {
    let [low, inner @ .., high] = span else { return None };
    let between =
        inner.iter().filter(|series| is_mostly_under(low, series) && is_mostly_under(series, high));
    let pairs =
        between.collect_vec().into_iter().tuple_combinations().flat_map(|(a, b)| [(a, b), (b, a)]);
    let judged = pairs
        .filter(|(a, b)| !is_mostly_under(a, b) && !is_mostly_under(b, a))
        .filter_map(|(open, close)| {
            let ratio = distance_to_next(close, open)? / distance_to_next(open, close)?;
            (ratio < CLEARLY_NEARER).then_some((ratio, [open, high, low, close]))
        });
    judged.min_by(|a, b| a.0.total_cmp(&b.0))
}

/// On about nine rows in ten.
fn is_mostly_under(lower: &Series, upper: &Series) -> bool {
    let mut above = lower.values.iter().zip(&upper.values).filter(|(lower, upper)| lower > upper);
    above.nth(lower.values.len() / 10).is_none()
}

fn distance_to_next(from: &Series, to: &Series) -> Option<f64> {
    let distances = from.values.iter().zip(&to.values[1..]).map(|(from, to)| (to - from).abs());
    mean(&distances.filter(|distance| !distance.is_nan()).collect_vec())
}
