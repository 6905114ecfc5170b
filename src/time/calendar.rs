use super::{DAY, Frequency, Moment, Period};
use serde::{Deserialize, Serialize};

/// The date of each period.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calendar {
    frequency: Frequency,
    #[serde(with = "crate::bulk")]
    moments: Vec<Moment>,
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
                    periods.extend(starts.map(|at| if dated_at_end { frequency.end(at).midnight() } else { at }));
                }
                _ => {}
            }
            periods.push(moment);
        }
        Self { frequency, moments: periods }
    }

    #[must_use]
    pub fn keeping(&self, periods: impl Iterator<Item = Period>) -> Self {
        Self { frequency: self.frequency, moments: periods.map(|period| self.moments[period]).collect() }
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

    /// Counted from the dates. Undated data has no years.
    pub fn periods_per_year(&self) -> Option<f64> {
        if let Some(months) = self.frequency.months() {
            return Some(12.0 / months as f64);
        }
        let years = (self.moments.last()?.0 - self.moments[0].0) as f64 / DAY as f64 / 365.25;
        (self.frequency != Frequency::Undated && years > 0.0).then(|| (self.len() - 1) as f64 / years)
    }
}
