//! Whether one column was computed from another's moves, earlier or later.

use super::{LONGEST_WINDOW, changes, differences, distinct, persists};
use crate::data::{Column, Frame};
use crate::stats::{correlation, dot, mean};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Rounding, and simple returns beside log returns, keep an exact copy a little short of 1.
const SAME: f64 = 0.98;
const FEWEST_ROWS: usize = 24;

/// The periods of its source whose moves a column holds, counted from its own row. Tomorrow's
/// return has 1 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Derivation {
    pub first: isize,
    pub last: isize,
    /// Whether it is the source's level in the `last` period, and not its change.
    pub is_level: bool,
}

/// The values of `column` and `source` on the latest rows in which the source has one.
pub fn side_by_side(frame: &Frame, column: &Column, source: &Column) -> [Vec<f64>; 2] {
    const STUDIED: usize = 1200;
    let rows = frame.fullest_series(&source.values);
    let end = rows.iter().rposition(|&row| !column.values[row].is_nan()).map_or(0, |last| last + 1);
    [column, source].map(|own| {
        rows[end.saturating_sub(STUDIED)..end].iter().map(|&row| own.values[row]).collect()
    })
}

impl Derivation {
    pub fn periods(self) -> usize {
        (self.last - self.first + 1) as usize
    }

    /// `None` unless `column` is a copy of `source`, or its change or sum over some periods, or the
    /// sign of that.
    pub fn of(column: &[f64], source: &[f64]) -> Option<Self> {
        let present =
            |values: &[f64]| values.iter().copied().filter(|value| !value.is_nan()).collect_vec();
        if present(column).len().min(present(source).len()) < FEWEST_ROWS {
            return None;
        }
        let source = Source::new(source, persists(&present(source)));
        let reach = (column.len() / 3).min(LONGEST_WINDOW) as isize;
        if let Some(&[_, up]) = distinct(column, 2).as_deref() {
            return source.signed_by(column, up, reach);
        }
        // A step of the column gains the window's last move, and loses the one before its first.
        let steps = filled(&with_first_missing(differences(column)));
        let moves = filled(&source.moves);
        let products = (-reach..=reach)
            .map(|lead| (lead, shifted_product(&steps, &moves, lead)))
            .collect_vec();
        let peak = |products: &[(isize, f64)]| {
            products.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|peak| peak.0)
        };
        let last = peak(&products)?;
        let dip = products.iter().min_by(|a, b| a.1.total_cmp(&b.1))?.0;
        let back = last - peak(&products[..=reach as usize])?;
        let readings = [
            Self { first: last, last, is_level: true },
            Self { first: dip + 1, last, is_level: false },
        ];
        readings.into_iter().filter(|made| made.first <= made.last).find(|&made| {
            let misfit = |made| 1.0 - source.fit(column, made);
            // Two smooth or seasonal series are alike at many distances, so the future must fit far
            // better than the past.
            let earlier = Self { first: made.first - back, last: made.last - back, ..made };
            misfit(made) < 1.0 - SAME && (back == 0 || 10.0 * misfit(made) < misfit(earlier))
        })
    }
}

struct Source<'a> {
    values: &'a [f64],
    is_level: bool,
    moves: Vec<f64>,
    /// The moves so far, added up.
    totals: Vec<f64>,
}

impl<'a> Source<'a> {
    fn new(values: &'a [f64], is_level: bool) -> Self {
        let moves = if is_level { with_first_missing(changes(values)) } else { values.to_vec() };
        let add = |total: &mut f64, step: &f64| {
            *total += if step.is_nan() { 0.0 } else { *step };
            Some(*total)
        };
        Self { values, is_level, totals: moves.iter().scan(0.0, add).collect(), moves }
    }

    /// For each row, `series` at the end of the window against `series` just before it.
    fn across(
        series: &[f64],
        made: Derivation,
        compare: fn(f64, f64) -> f64,
    ) -> impl Iterator<Item = f64> {
        let at = move |row: usize, lead: isize| {
            row.checked_add_signed(lead).and_then(|row| series.get(row).copied())
        };
        (0..series.len()).map(move |row| {
            at(row, made.last)
                .zip(at(row, made.first - 1))
                .map_or(f64::NAN, |(end, start)| compare(end, start))
        })
    }

    /// The correlation of `column` with what it would be if it were `made` so.
    fn fit(&self, column: &[f64], made: Derivation) -> f64 {
        let less: fn(f64, f64) -> f64 = |end, start| end - start;
        let against = |column: &[f64], series: &[f64], compare| {
            correlation(column, &Self::across(series, made, compare).collect_vec()).unwrap_or(0.0)
        };
        match (made.is_level, self.is_level) {
            (true, true) => against(&with_first_missing(differences(column)), self.values, less),
            (true, false) => 0.0,
            (false, false) => against(column, &self.totals, less),
            (false, true) => against(column, &self.totals, less)
                .max(against(column, self.values, less))
                .max(against(column, self.values, |end, start| end / start)),
        }
    }

    /// The window on whose rises `column` is `up`, among those that start or end beside its own
    /// row.
    fn signed_by(&self, column: &[f64], up: f64, reach: isize) -> Option<Derivation> {
        let windows =
            (1..=reach).flat_map(|length| [(1, length), (0, length - 1), (1 - length, 0)]);
        let agreement = |made: &Derivation| {
            let moves = Self::across(&self.totals, *made, |end, start| end - start);
            let pairs = column
                .iter()
                .zip(moves)
                .filter(|(sign, total)| !sign.is_nan() && total.abs() > 0.0);
            let (alike, all) = pairs.fold((0, 0), |(alike, all), (&sign, total)| {
                (alike + u32::from((sign == up) == (total > 0.0)), all + 1)
            });
            // Either of the two values may stand for a rise.
            (2.0 * f64::from(alike) / f64::from(all) - 1.0).abs()
        };
        let judged = windows
            .map(|(first, last)| Derivation { first, last, is_level: false })
            .map(|made| (agreement(&made), made));
        let is_mixed = |share: f64| (0.1..0.9).contains(&share);
        let share_up =
            column.iter().filter(|&&sign| sign == up).count() as f64 / column.len() as f64;
        judged
            .filter(|(agreement, _)| *agreement > 0.96 && is_mixed(share_up))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, made)| made)
    }
}

fn with_first_missing(mut values: Vec<f64>) -> Vec<f64> {
    values.insert(0, f64::NAN);
    values
}

/// Centred, with zero for what is missing.
fn filled(values: &[f64]) -> Vec<f64> {
    let centre = mean(&values.iter().copied().filter(|value| value.is_finite()).collect_vec())
        .unwrap_or(0.0);
    values.iter().map(|value| if value.is_finite() { value - centre } else { 0.0 }).collect()
}

/// Σ left[t]·right[t + lead].
fn shifted_product(left: &[f64], right: &[f64], lead: isize) -> f64 {
    if lead < 0 {
        dot(&left[lead.unsigned_abs()..], right)
    } else {
        dot(left, &right[lead as usize..])
    }
}
