use super::{DAY, Frequency, Moment, Period};
use crate::stats::median;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The date of each period.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calendar {
    frequency: Frequency,
    #[serde(with = "crate::bulk")]
    moments: Vec<Moment>,
}

/// The median gap between `moments`, which are in order, in milliseconds. Of very many, a sample is
/// taken.
pub fn usual_gap(moments: &[Moment]) -> i64 {
    // A prime stride does not fall in step with the days of a week or the bars of a day.
    let stride = if moments.len() > 100_000 { 101 } else { 1 };
    let gaps =
        moments.windows(2).step_by(stride).map(|pair| (pair[1].0 - pair[0].0) as f64).collect_vec();
    median(&gaps).unwrap_or(0.0) as i64
}

impl Calendar {
    /// The periods that hold `moments`, each dated by the latest moment in it.
    /// Monthly and slower calendars also get the periods in between.
    #[inline(never)]
    pub fn new(frequency: Frequency, mut moments: Vec<Moment>) -> Self {
        moments.sort_unstable();
        moments.dedup();
        let mut periods: Vec<Moment> = Vec::with_capacity(moments.len());
        for moment in moments {
            let bucket = frequency.bucket(moment);
            match periods.last().map(|&last| (last, frequency.bucket(last))) {
                Some((_, previous)) if previous == bucket => drop(periods.pop()),
                Some((last, previous)) if frequency.months().is_some() => {
                    let dated_at_end = frequency.end(last).day() - last.day() < 7;
                    let starts = (previous + 1..bucket).map(|missing| frequency.start(missing));
                    periods.extend(
                        starts.map(
                            |at| {
                                if dated_at_end { frequency.end(at).midnight() } else { at }
                            },
                        ),
                    );
                }
                _ => {}
            }
            periods.push(moment);
        }
        Self { frequency, moments: periods }
    }

    #[must_use]
    pub fn keeping(&self, periods: impl Iterator<Item = Period>) -> Self {
        Self {
            frequency: self.frequency,
            moments: periods.map(|period| self.moments[period]).collect(),
        }
    }

    pub fn frequency(&self) -> Frequency {
        self.frequency
    }

    pub fn moments(&self) -> &[Moment] {
        &self.moments
    }

    pub fn len(&self) -> usize {
        self.moments.len()
    }

    pub fn is_empty(&self) -> bool {
        self.moments.is_empty()
    }

    /// The period that holds `moment`, or else the next one.
    pub fn period_of(&self, moment: Moment) -> Period {
        let start = self.frequency.start(self.frequency.bucket(moment));
        self.moments.partition_point(|&other| other < start)
    }

    pub fn end(&self, period: Period) -> Moment {
        self.frequency.end(self.moments[period])
    }

    pub fn iso(&self, period: Period) -> String {
        self.frequency.iso(self.moments[period])
    }

    /// Blank past the end, where an open label may reach.
    pub fn spoken(&self, period: Period) -> String {
        self.moments.get(period).map(|&moment| self.frequency.spoken(moment)).unwrap_or_default()
    }

    /// With every date so many milliseconds later.
    pub fn shift(&mut self, by: i64) {
        self.moments.iter_mut().for_each(|moment| moment.0 += by);
    }

    /// The periods that follow a long stretch with no dates. Monthly and slower calendars have
    /// none.
    pub fn holes(&self) -> Vec<Period> {
        const SHORTEST: i64 = 14 * DAY;
        const USUAL_GAPS: i64 = 10;
        if self.frequency == Frequency::Undated || self.frequency.months().is_some() {
            return Vec::new();
        }
        let longest_gap = SHORTEST.max(USUAL_GAPS * usual_gap(&self.moments));
        (1..self.len()).filter(|&period| self.gap_before(period) > longest_gap).collect()
    }

    /// In milliseconds.
    pub fn gap_before(&self, period: Period) -> i64 {
        self.moments[period].0 - self.moments[period - 1].0
    }

    /// Counted from the dates, less any holes. Undated data has no years.
    pub fn periods_per_year(&self) -> Option<f64> {
        const DAYS_A_YEAR: f64 = 365.25;
        const FEW_WEEKS: f64 = 56.0;
        if let Some(months) = self.frequency.months() {
            return Some(12.0 / months as f64);
        }
        let holes = self.holes();
        let lost: i64 = holes.iter().map(|&period| self.gap_before(period)).sum();
        let span = (self.moments.last()?.0 - self.moments[0].0 - lost) as f64 / DAY as f64;
        if self.frequency == Frequency::Undated || span <= 0.0 {
            return None;
        }
        if self.frequency == Frequency::Intraday && span < FEW_WEEKS {
            // So short a span lacks its share of nights and weekends.
            let days = self.moments.iter().map(|moment| moment.day()).dedup().count() as f64;
            let days_a_week =
                self.moments.iter().map(|moment| moment.weekday()).dedup().unique().count().max(5)
                    as f64;
            return Some(self.len() as f64 / days * days_a_week / 7.0 * DAYS_A_YEAR);
        }
        Some((self.len() - 1 - holes.len()) as f64 / (span / DAYS_A_YEAR))
    }
}
