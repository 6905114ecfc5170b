//! The target's own past, for the forecasts that read no feature.

use super::{Form, seasons};
use crate::stats::{defined, median};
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
    /// By entity, and before each of its periods: the sum and the count of the absolute changes
    /// over a season, and of the values.
    pub(super) sums: OnceCell<Vec<Vec<[f64; 4]>>>,
}

/// What is typical of one entity's series in a training window.
#[derive(Clone, Copy)]
pub(super) struct Typical {
    /// The mean absolute change over a season.
    pub change: f64,
    pub mean: f64,
    pub median: f64,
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

    pub(super) fn typical(&self, periods: &Periods, entity: usize) -> Typical {
        // The median of a longer window is taken from an even sample of it.
        const MOST_SORTED: usize = 500;
        let series = |(span, cell): &(Range<Period>, usize)| &self.known[*cell..cell + span.len()];
        let running = |own: &[f64]| {
            let mut sums = vec![[0.0; 4]];
            for (place, &value) in own.iter().enumerate() {
                let change = place
                    .checked_sub(self.outlook.season)
                    .map_or(f64::NAN, |earlier| (value - own[earlier]).abs());
                let add = |sum: f64, count: f64, term: f64| {
                    defined(term).map_or([sum, count], |term| [sum + term, count + 1.0])
                };
                let [changes, change_count, values, count] = sums[place];
                let ([a, b], [c, d]) =
                    (add(changes, change_count, change), add(values, count, value));
                sums.push([a, b, c, d]);
            }
            sums
        };
        let sums =
            &self.sums.get_or_init(|| self.spans.iter().map(series).map(running).collect())[entity];
        let span = &self.spans[entity].0;
        let place = |period: Period| period.clamp(span.start, span.end) - span.start;
        let stretches = || periods.stretches().iter().map(|own| place(own.start)..place(own.end));
        let total = |term: usize| -> f64 {
            stretches().map(|own| sums[own.end][term] - sums[own.start][term]).sum()
        };
        let stride = (total(3) as usize).div_ceil(MOST_SORTED).max(1);
        let own = series(&self.spans[entity]);
        let sampled: Vec<f64> = stretches()
            .flat_map(|part| part.step_by(stride))
            .filter_map(|place| defined(own[place]))
            .collect();
        Typical {
            change: total(0) / total(1),
            mean: total(2) / total(3),
            median: median(&sampled).unwrap_or(f64::NAN),
        }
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
