//! From the columns that an audit names to returns on the dates that they share.

use crate::data::nature::{self, names};
use crate::data::{Column, Frame, History};
use crate::refusal::{Refusal, Result};
use crate::stats::{Shape, autocorrelations};
use crate::time::{Calendar, Period};
use crate::words::{counted, fits_pattern, grouped, mentions, quoted, words};
use itertools::Itertools;

/// With fewer, nothing is computed.
const FEWEST_PERIODS: usize = 12;
pub const MOST_VALUES: usize = 50_000_000;

/// The columns that `patterns` name, each once. A star passes over the `reference`.
pub fn matching<'a>(
    history: &'a History,
    patterns: &[String],
    reference: Option<&String>,
) -> Result<Vec<&'a Column>> {
    let mut found = Vec::new();
    for pattern in patterns {
        let is_meant = |column: &&Column| {
            fits_pattern(&column.name, pattern)
                && Some(&column.name) != reference
                && !column.origin.is_lead
        };
        let before = found.len();
        if pattern.ends_with('*') {
            found.extend(history.columns.iter().filter(is_meant));
        }
        if found.len() == before {
            found.push(history.column(pattern)?);
        }
    }
    Ok(found.into_iter().unique_by(|column| &column.name).collect())
}

pub fn required<'a>(
    history: &'a History,
    name: Option<&String>,
    key: &str,
    what: &str,
) -> Result<&'a Column> {
    let name =
        name.ok_or_else(|| Refusal::new(format!("Choose the column of {what}, as “{key}”.")));
    name.and_then(|name| history.column(name)).map_err(|refusal| refusal.at(&format!("/{key}")))
}

/// How a column gives its returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Returns,
    /// 1.01 for a gain of 1%.
    Gross,
    /// A price or an equity curve.
    Curve,
    /// A running total that may be zero or less.
    Total,
    /// The return since the start, as a fraction.
    Compounded,
}

impl Form {
    /// `is_curve` is the user's word, if they have given it.
    pub fn of(name: &str, values: &[f64], is_curve: Option<bool>) -> Self {
        const STUDIED: usize = 500;
        let is_positive = !values.iter().any(|&value| value <= 0.0);
        let present = values.iter().copied().filter(|value| !value.is_nan());
        // A strategy may stand still for a long time at first.
        let studied = present.dedup().take(STUDIED).collect_vec();
        let memory = autocorrelations(&studied, 1).first().copied().unwrap_or(0.0);
        let Shape { mean, sd, .. } = Shape::of(&studied);
        // Interest is always positive and slow to change, and still a return.
        let is_interest = mentions(name, "rf riskfree cash tbill bill") && mean < 0.9;
        let is_small_gain = names::suggests_a_return(name) && mean < 0.9 && memory < 0.8;
        match is_curve {
            Some(false) => Self::Returns,
            Some(true) if is_positive => Self::Curve,
            Some(true) => Self::Total,
            None if words(name).ends_with(&["period".into(), "return".into()]) && memory > 0.8 => {
                Self::Compounded
            }
            None if is_interest || studied.iter().all_equal() => Self::Returns,
            None if is_positive && memory < 0.5 && (mean - 1.0).abs() < 0.05 && sd < 0.25 => {
                Self::Gross
            }
            None if is_positive && !is_small_gain && (sd < 0.25 * mean || memory > 0.5) => {
                Self::Curve
            }
            None if memory > 0.8 && nature::persists(&studied) => Self::Total,
            None => Self::Returns,
        }
    }

    /// The return into each period. `scale` is 100 for percent.
    pub fn returns(self, values: &[f64], scale: f64) -> Vec<f64> {
        let steps = |step: &dyn Fn(f64, f64) -> f64| {
            [f64::NAN]
                .into_iter()
                .chain(values.windows(2).map(|pair| step(pair[0], pair[1])))
                .take(values.len())
                .collect()
        };
        match self {
            Self::Returns => values.to_vec(),
            Self::Gross => values.iter().map(|value| scale * (value - 1.0)).collect(),
            Self::Curve => steps(&|before, after| scale * (after / before - 1.0)),
            Self::Compounded => steps(&|before, after| scale * (after - before) / (1.0 + before)),
            Self::Total => steps(&|before, after| after - before),
        }
    }

    /// Says what was done to these columns.
    pub fn note(self, names: &[&str]) -> Option<String> {
        let what = match self {
            Self::Returns => return None,
            Self::Gross => "one plus the return",
            Self::Curve => "a price or an equity curve",
            Self::Total => "a running total",
            Self::Compounded => "the return since the start",
        };
        let more = if names.len() > 1 {
            format!(" and {}", counted(names.len() - 1, "other"))
        } else {
            String::new()
        };
        Some(format!(
            "Read {}{more} as {what}, and turned that into returns.",
            quoted(names.first()?)
        ))
    }
}

/// One entity's values in each period of the frame.
pub fn by_period(frame: &Frame, entity: usize, values: &[f64]) -> Vec<f64> {
    let rows = frame.rows(entity);
    if rows.len() == frame.calendar.len() {
        return values[rows].to_vec();
    }
    let mut all = vec![f64::NAN; frame.calendar.len()];
    rows.for_each(|row| all[frame.period(row)] = values[row]);
    all
}

/// Finds the places at which every column has a value.
pub struct Shared {
    pub places: Vec<bool>,
    most: usize,
    /// The column that took away the most, and how many.
    costliest: (String, usize),
}

impl Shared {
    pub fn new(places: usize) -> Self {
        Self { places: vec![true; places], most: 0, costliest: (String::new(), 0) }
    }

    #[inline(never)]
    pub fn with(&mut self, name: &str, values: &[f64]) {
        let present = values.iter().filter(|value| value.is_finite()).count();
        self.most = self.most.max(present);
        let mut lost = 0;
        for (place, value) in self.places.iter_mut().zip(values).filter(|_| present < values.len())
        {
            lost += usize::from(*place && !value.is_finite());
            *place &= value.is_finite();
        }
        if (lost > 0 && lost >= self.costliest.1) || self.costliest.0.is_empty() {
            self.costliest = (name.into(), lost);
        }
    }

    /// The calendar of the shared `periods`, and a note if many are dropped. `slack` places are
    /// lost to the arithmetic alone.
    pub fn settle(
        &self,
        whole: &Calendar,
        periods: &[Period],
        slack: usize,
    ) -> Result<(Calendar, Option<String>)> {
        let name = quoted(&self.costliest.0);
        let dropped = self.most.saturating_sub(self.places.iter().filter(|&&place| place).count());
        if periods.len() < FEWEST_PERIODS {
            return Err(Refusal::new(match (periods.len(), dropped > slack) {
                (0, true) => format!(
                    "{name} shares no date with the other columns. Leave it out, or line the \
                     dates up."
                ),
                (count, true) => format!(
                    "With {name}, the columns share only {}, and a check needs {FEWEST_PERIODS}. \
                     Leave it out.",
                    counted(count, "date")
                ),
                (count, false) => format!(
                    "{name} has only {}, and a check needs at least {FEWEST_PERIODS}.",
                    counted(count, "usable period")
                ),
            }));
        }
        let calendar = whole.keeping(periods.iter().copied());
        let note = (dropped > slack).then(|| {
            format!(
                "The columns are compared on the {} that they share, {} to {}. That drops {} of \
                 {}, most of them for {name}.",
                counted(calendar.len(), "date"),
                calendar.spoken(0),
                calendar.spoken(calendar.len() - 1),
                grouped(dropped),
                counted(self.most, "row"),
            )
        });
        Ok((calendar, note))
    }
}

pub fn check_size(columns: usize, values_each: usize) -> Result<()> {
    let values = columns.saturating_mul(values_each);
    if values <= MOST_VALUES {
        return Ok(());
    }
    Err(Refusal::new(format!(
        "That is {} values, and the limit is {}. Check fewer columns or dates.",
        grouped(values),
        grouped(MOST_VALUES)
    )))
}
