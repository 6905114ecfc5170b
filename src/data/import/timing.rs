//! When a value is known: at the end of the time that it covers, plus its publication delay.
//!
//! A date may start or end that time. Unless it is plain which, a value is taken to be known as
//! late as it could be, and a decision to be made as early as it could be.

use crate::data::source::Stamps;
use crate::data::{Column, Frame};
use crate::stats::median;
use crate::time::{DAY, Frequency, Moment, usual_gap};
use itertools::Itertools;
use std::collections::BTreeMap;

/// How the dates of a file, or of one column, are spaced and what they mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    pub frequency: Frequency,
    /// Milliseconds that a row covers, where the frequency leaves that open: intraday, or every so
    /// many days.
    step: i64,
    /// How far into its period a date usually lies, in milliseconds.
    phase: i64,
    /// Whether the rows are calendar months, quarters or years, dated by their first days or their
    /// last.
    on_calendar: bool,
    stamps: Option<Stamps>,
}

/// A value, when it became known, and when the next was due.
#[derive(Clone, Copy)]
pub struct Known {
    pub at: Moment,
    pub until: Moment,
    pub value: f64,
}

impl Timing {
    /// `moments` are in order.
    pub fn new(frequency: Frequency, moments: &[Moment], stamps: Option<Stamps>) -> Self {
        const STUDIED: usize = 2000;
        let moments = &moments[moments.len().saturating_sub(STUDIED)..];
        let step = match (frequency, usual_gap(moments)) {
            (Frequency::Intraday, gap) => gap.max(1),
            (Frequency::Daily, gap) if gap > 4 * DAY && is_regular(moments) => gap,
            _ => 0,
        };
        let typical = |of: &dyn Fn(Moment) -> i64| {
            median(&moments.iter().map(|&moment| of(moment) as f64).collect_vec()).unwrap_or(0.0)
                as i64
        };
        let phase = typical(&|moment| match step {
            0 => moment.0 - frequency.start(frequency.bucket(moment)).0,
            step => moment.0.rem_euclid(step),
        });
        let ends_months =
            || typical(&|moment| Frequency::Monthly.end(moment).day() - moment.day()) < 3;
        let on_calendar = frequency.months().is_some()
            && (phase < 2 * DAY || (stamps != Some(Stamps::Start) && ends_months()));
        Self { frequency, step, phase, on_calendar, stamps }
    }

    /// A column's own timing, which is its file's unless it is filled only at longer, regular gaps.
    pub fn of_column(self, frame: &Frame, column: &Column) -> Self {
        const FEWEST_VALUES: usize = 6;
        let is_pair = |pair: &&[f64]| !pair[0].is_nan() && !pair[1].is_nan();
        let present = column.values.iter().filter(|value| !value.is_nan()).count();
        let is_dense = present == column.values.len()
            || column.values.windows(2).filter(is_pair).count() * 4 > present;
        if is_dense || column.revisions.is_some() || self.frequency == Frequency::Undated {
            return self;
        }
        let moments = frame
            .fullest_series(&column.values)
            .into_iter()
            .map(|row| frame.moment(row))
            .collect_vec();
        let own = Self::new(Frequency::of(std::slice::from_ref(&moments)), &moments, self.stamps);
        let is_slower = own.frequency > self.frequency
            || (own.frequency == self.frequency
                && own.step >= 2 * self.step.max(1)
                && is_regular(&moments));
        if is_slower && moments.len() >= FEWEST_VALUES { own } else { self }
    }

    /// Whether that was only assumed, for want of a sign either way.
    pub fn may_start_its_period(self) -> bool {
        self.stamps.is_none()
            && !self.on_calendar
            && (self.step > 0 || self.frequency >= Frequency::Weekly)
    }

    /// The last instant that the row dated `stamp` may cover. `next` is the date of the row after
    /// it.
    fn covers_until(self, stamp: Moment, next: Option<Moment>) -> Moment {
        let frequency = self.frequency;
        let is_end = self.stamps == Some(Stamps::End);
        if self.on_calendar || (is_end && frequency != Frequency::Weekly) {
            return frequency.end(stamp);
        }
        if frequency < Frequency::Weekly && self.step > 0 {
            let due = Moment(stamp.0 + self.step);
            return Moment(
                next.map_or(
                    due,
                    |next| if frequency == Frequency::Daily { next } else { next.min(due) },
                )
                .0 - 1,
            );
        }
        if is_end || frequency < Frequency::Weekly {
            return frequency.min(Frequency::Daily).end(stamp);
        }
        let follows = |next: &Moment| frequency.bucket(*next) == frequency.bucket(stamp) + 1;
        Moment(next.filter(follows).unwrap_or(self.later(stamp, 1)).0 - 1)
    }

    /// The same point, so many weeks, months, quarters or years on.
    fn later(self, moment: Moment, periods: usize) -> Moment {
        let bucket = self.frequency.bucket(moment);
        Moment(
            self.frequency.start(bucket + periods as i64).0 + moment.0
                - self.frequency.start(bucket).0,
        )
    }

    /// `series` has no missing values. `delay` counts its own periods.
    pub fn publish(self, series: &[(Moment, f64)], delay: usize) -> Vec<Known> {
        let stamp = |index: usize| series.get(index).map(|&(moment, _)| moment);
        let end = |index: usize| Some(self.covers_until(stamp(index)?, stamp(index + 1)));
        let after =
            |end: Moment, periods: usize| Moment(self.later(Moment(end.0 + 1), periods).0 - 1);
        let known = |(index, &(moment, value)): (usize, &(Moment, f64))| {
            if self.frequency < Frequency::Weekly {
                let at = end(index + delay)?;
                let until = end(index + delay + 1)
                    .unwrap_or(Moment(at.0 + if self.step > 0 { self.step } else { DAY }));
                return Some(Known { at, until, value });
            }
            let follows = stamp(index + 1).is_some_and(|next| {
                self.frequency.bucket(next) == self.frequency.bucket(moment) + 1
            });
            let until =
                if follows { after(end(index + 1)?, delay) } else { after(end(index)?, delay + 1) };
            Some(Known { at: after(end(index)?, delay), until, value })
        };
        series.iter().enumerate().map_while(known).collect()
    }

    /// Whether rows of the same date in both cover the same time.
    fn keeps_step_with(self, other: Self) -> bool {
        let slack = match self.frequency {
            Frequency::Intraday => 0,
            Frequency::Weekly => DAY / 2,
            _ => 3 * DAY,
        };
        let disagree = self.stamps.zip(other.stamps).is_some_and(|(own, theirs)| own != theirs);
        self.frequency == other.frequency
            && self.step == other.step
            && (self.phase - other.phase).abs() <= slack
            && !disagree
    }
}

/// Whether most gaps are about the usual one.
fn is_regular(moments: &[Moment]) -> bool {
    let usual = usual_gap(moments);
    moments.windows(2).filter(|pair| (pair[1].0 - pair[0].0 - usual).abs() * 5 <= usual).count() * 5
        >= moments.len() * 3
}

/// The moment at which each period's decision is made, and so what a joined value must be known by.
pub struct Clock {
    pub frequency: Frequency,
    /// Of the file that sets the calendar, unless that is converted too.
    timing: Option<Timing>,
    /// By bucket, where the decision is not at the bucket's own end.
    decisions: BTreeMap<i64, Moment>,
}

impl Clock {
    /// `timing` and `moments` are those of the first file.
    pub fn new(frequency: Frequency, timing: Timing, moments: &[Moment]) -> Self {
        let timing = Some(timing).filter(|timing| timing.frequency == frequency);
        let decision = |(index, &stamp): (usize, &Moment)| {
            let timing = timing?;
            let moment = match timing.stamps {
                Some(Stamps::Start) => timing.covers_until(stamp, moments.get(index + 1).copied()),
                _ if timing.on_calendar
                    || !matches!(frequency, Frequency::Weekly | Frequency::Monthly) =>
                {
                    return None;
                }
                _ => Frequency::Daily.end(stamp),
            };
            Some((frequency.bucket(stamp), moment))
        };
        Self {
            frequency,
            timing,
            decisions: moments.iter().enumerate().filter_map(decision).collect(),
        }
    }

    pub fn decision(&self, bucket: i64) -> Moment {
        self.decisions
            .get(&bucket)
            .copied()
            .unwrap_or_else(|| self.frequency.end(self.frequency.start(bucket)))
    }

    /// The first bucket whose decision can use what is known at `moment`.
    pub fn bucket(&self, moment: Moment) -> i64 {
        let own = self.frequency.bucket(moment);
        if self.decisions.is_empty() {
            return own;
        }
        (own - 1..=own).find(|&bucket| moment <= self.decision(bucket)).unwrap_or(own + 1)
    }

    /// Whether a series with this `timing` and these dates can stand on its own dates.
    pub fn admits(&self, timing: Timing, moments: &[Moment]) -> bool {
        let Some(own) = self.timing else {
            return timing.frequency == self.frequency && self.is_in_time(timing, moments);
        };
        match timing.frequency {
            frequency if frequency != self.frequency => false,
            Frequency::Undated => true,
            Frequency::Daily => timing.step == 0 || timing.keeps_step_with(own),
            Frequency::Intraday => timing.keeps_step_with(own),
            _ => timing.keeps_step_with(own) || self.is_in_time(timing, moments),
        }
    }

    fn is_in_time(&self, timing: Timing, moments: &[Moment]) -> bool {
        moments.iter().all(|&stamp| {
            timing.covers_until(stamp, None) <= self.decision(self.frequency.bucket(stamp))
        })
    }
}
