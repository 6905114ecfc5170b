//! The target's own past, for the forecasts that read no feature.

use super::{Form, seasons};
use crate::stats::defined;
use crate::time::{Period, Periods};
use serde::{Deserialize, Serialize};
use std::cell::OnceCell;
use std::ops::Range;

/// How a label lies beyond the last value of its series that is known when it is forecast.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    pub form: Form,
    /// The steps from that value to the label's start, and from there to its end.
    pub wait: usize,
    pub horizon: usize,
    pub season: usize,
    /// A quantity's change counts from that value, so that it can be turned back into a level.
    pub is_quantity: bool,
}

/// The last value that was known in each cell.
pub struct OwnPast {
    pub(super) known: Vec<f64>,
    /// Each entity's periods and first cell.
    pub(super) spans: Vec<(Range<Period>, usize)>,
    /// After so many periods another history begins, as among a world's futures.
    pub(super) lap: usize,
    pub(super) outlook: Outlook,
    /// By entity, and before each of its periods: the sum and the count of absolute changes over a
    /// season.
    pub(super) changes: OnceCell<Vec<Vec<[f64; 2]>>>,
}

/// One entity's series as it was known at a decision. It holds nothing later.
#[derive(Clone, Copy)]
pub struct Past<'a> {
    /// The period of the first value.
    pub first: Period,
    values: &'a [f64],
    pub outlook: Outlook,
}

impl Outlook {
    /// Whether its labels are in other units than the quantity itself.
    pub fn converts(self) -> bool {
        self.is_quantity && matches!(self.form, Form::Change | Form::LogChange)
    }

    /// A `label`, or a forecast of one, in the series' own units. `last` was known at the time.
    pub fn in_own_units(self, label: f64, last: f64) -> f64 {
        match self.form {
            Form::Change if self.is_quantity => last + label,
            Form::LogChange if self.is_quantity => last * libm::exp(label),
            _ => label,
        }
    }
}

impl OwnPast {
    pub(super) fn at(&self, period: Period, entity: usize) -> Past<'_> {
        let (span, cell) = &self.spans[entity];
        let first = span.start.max(period - period % self.lap);
        let values = &self.known[cell + first - span.start..=cell + period - span.start];
        Past { first: first % self.lap, values, outlook: self.outlook }
    }

    /// The entity's mean absolute change over a season, in these `periods`.
    pub(super) fn scale(&self, periods: &Periods, entity: usize) -> f64 {
        let running = |(span, cell): &(Range<Period>, usize)| {
            let own = &self.known[*cell..cell + span.len()];
            let mut sums = vec![[0.0; 2]];
            for (place, value) in own.iter().enumerate() {
                let earlier = place.checked_sub(self.outlook.season);
                let [sum, count] = sums[place];
                let change = earlier.and_then(|earlier| defined(value - own[earlier]));
                sums.push(change.map_or([sum, count], |change| [sum + change.abs(), count + 1.0]));
            }
            sums
        };
        let changes =
            &self.changes.get_or_init(|| self.spans.iter().map(running).collect())[entity];
        let span = &self.spans[entity].0;
        let before = |period: Period| changes[period.clamp(span.start, span.end) - span.start];
        let total = |term: usize| -> f64 {
            periods
                .stretches()
                .iter()
                .map(|own| before(own.end)[term] - before(own.start)[term])
                .sum()
        };
        total(0) / total(1)
    }
}

impl<'a> Past<'a> {
    /// The period of the decision.
    pub fn now(self) -> Period {
        self.first + self.values.len() - 1
    }

    /// The values from `period` on, with NaN for a gap.
    pub fn since(self, period: Period) -> &'a [f64] {
        self.values.get(period.saturating_sub(self.first)..).unwrap_or_default()
    }

    /// The latest value that is not missing.
    pub fn last(self) -> f64 {
        self.latest(0, 1)
    }

    /// The size of the last value's change from a season earlier.
    pub fn change_over_season(self) -> f64 {
        let earlier = self.values.iter().rev().nth(self.outlook.season);
        earlier.map_or(f64::NAN, |earlier| (self.last() - earlier).abs())
    }

    /// The value so many periods `back`. A gap is filled from `stride` periods further back.
    fn latest(self, back: usize, stride: usize) -> f64 {
        const MOST_TRIED: usize = 60;
        let earlier = self.values.iter().rev().skip(back).step_by(stride);
        earlier.take(MOST_TRIED).copied().find_map(defined).unwrap_or(f64::NAN)
    }

    /// The label that comes about if the series takes this `path`, by steps from its last value.
    pub fn label_along(self, path: impl Fn(usize) -> f64) -> f64 {
        let Outlook { form, wait, horizon, is_quantity, .. } = self.outlook;
        let start = || if is_quantity || wait == 0 { self.last() } else { path(wait) };
        match form {
            Form::Level | Form::AsIs => path(wait + horizon),
            Form::Change => path(wait + horizon) - start(),
            Form::LogChange => libm::log(path(wait + horizon) / start()),
            Form::Sum => (wait + 1..=wait + horizon).map(path).sum(),
        }
    }

    pub fn no_change(self) -> f64 {
        let last = self.last();
        self.label_along(|_| last)
    }

    /// With under a season known, it forecasts no change.
    pub fn seasonal_naive(self) -> f64 {
        let season = self.outlook.season;
        self.label_along(|steps| {
            defined(self.latest(seasons::same_point(steps, season), season))
                .unwrap_or_else(|| self.last())
        })
    }

    /// Along the line through the first value from `start` on, and the last.
    pub fn drift(self, start: Period) -> f64 {
        let last = self.last();
        let values = self.since(start);
        let first = values.iter().position(|value| !value.is_nan());
        let slope = first
            .and_then(|first| defined((last - values[first]) / (values.len() - 1 - first) as f64));
        self.label_along(|steps| last + steps as f64 * slope.unwrap_or(0.0))
    }
}
