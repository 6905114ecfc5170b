use super::tally::{Outcome, Tally};
use super::{Metric, Scores};
use crate::sample::Forecasts;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// What scoring needs to know about the target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scoring {
    pub changes_sign: bool,
    /// A price or another level, for which "no change" is the forecast to beat.
    pub is_level: bool,
    /// Periods per year over the horizon. 1 for undated data.
    pub labels_per_year: f64,
    /// The number of neighbouring dates whose labels share a period.
    pub horizon: usize,
}

impl Scoring {
    pub fn defines(self, metric: Metric) -> bool {
        match metric {
            Metric::R2NoChange => self.is_level,
            _ => self.changes_sign || !(metric.is_share() || metric == Metric::Sharpe),
        }
    }

    /// The score that the page leads with.
    pub fn lead(self) -> Metric {
        if self.is_level { Metric::R2NoChange } else { Metric::HitRatio }
    }
}

/// Whose forecasts are scored on a run's test rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Forecaster {
    Model,
    TrainingMean,
    AlwaysLong,
}

/// Test rows tallied by date, in order of time.
pub struct Ledger {
    /// Each holds `dates_per_entry` dates, so that a million dates stay light.
    pub(super) entries: Vec<Tally>,
    pub(super) dates_per_entry: usize,
    pub(super) scoring: Scoring,
    forecaster: Forecaster,
    /// The last period of each entry.
    ends: Vec<u32>,
}

impl Ledger {
    pub fn new(forecasts: &Forecasts, scoring: Scoring) -> Self {
        Self::of_rows(forecasts, 0..forecasts.len(), Forecaster::Model, scoring)
    }

    pub fn of_rows(
        forecasts: &Forecasts,
        rows: impl Iterator<Item = usize>,
        forecaster: Forecaster,
        scoring: Scoring,
    ) -> Self {
        const MOST_ENTRIES: usize = 4000;
        let outcome = |row: usize| Outcome {
            predicted: match forecaster {
                Forecaster::Model => forecasts.predicted[row],
                Forecaster::TrainingMean => forecasts.baseline[row],
                Forecaster::AlwaysLong => 1.0,
            },
            actual: forecasts.actual[row],
            baseline: forecasts.baseline[row],
            unchanged: forecasts.unchanged[row],
        };
        let rows = rows.sorted_by_key(|&row| forecasts.period[row]).collect_vec();
        let dates = || rows.chunk_by(|&a, &b| forecasts.period[a] == forecasts.period[b]);
        let dates_per_entry = dates().count().div_ceil(MOST_ENTRIES).max(1);
        let (mut entries, mut ends) = (Vec::<Tally>::new(), Vec::new());
        for (index, date) in dates().enumerate() {
            let mut tally = Tally::of_date(date.iter().map(|&row| outcome(row)), outcome(rows[0]));
            if index % dates_per_entry > 0 {
                tally = entries.pop().iter().chain([&tally]).sum();
                ends.pop();
            }
            entries.push(tally);
            ends.push(forecasts.period[date[0]]);
        }
        Self { entries, dates_per_entry, scoring, forecaster, ends }
    }

    pub fn scores(&self) -> Scores {
        let total: Tally = self.entries.iter().sum();
        // Being always long says nothing about size.
        let applies =
            |metric: Metric| self.forecaster != Forecaster::AlwaysLong || metric.is_share() || metric == Metric::Sharpe;
        Scores::from_fn(|metric| total.score(metric, self.scoring).filter(|_| applies(metric)))
    }

    /// `(period, profit so far)` from holding the forecast's sign. Each date stakes one horizon's
    /// share of the capital, because its position overlaps the next ones.
    pub fn cumulative_profit(&self) -> Vec<(u32, f64)> {
        let add = |total: &mut f64, (&period, entry): (&u32, &Tally)| {
            *total += entry.profit / self.scoring.horizon as f64;
            Some((period, *total))
        };
        self.ends.iter().zip(&self.entries).scan(0.0, add).collect()
    }
}
