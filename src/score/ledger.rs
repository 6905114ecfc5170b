use super::tally::{Outcome, TERMS, Tally};
use super::{Metric, Position, Scores};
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
    pub position: Position,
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

impl Forecaster {
    pub(super) fn outcome(self, forecasts: &Forecasts, row: usize) -> Outcome {
        let (baseline, predicted) = (forecasts.baseline[row], forecasts.predicted[row]);
        let predicted = [predicted, baseline, 1.0][self as usize];
        Outcome { predicted, actual: forecasts.actual[row], baseline, unchanged: forecasts.unchanged[row] }
    }
}

/// Scores that grow a split at a time, as a validation's do.
#[derive(Clone, Copy, Default)]
pub struct Total(Tally);

impl Total {
    /// Adds `rows`, which are in order of time. `origin` is some label, and the same each time.
    pub fn add(&mut self, forecasts: &Forecasts, rows: impl Iterator<Item = usize>, origin: f64, scoring: Scoring) {
        for (_, date) in &rows.chunk_by(|&row| forecasts.period[row]) {
            let tally = Tally::of_date(
                date.map(|row| Forecaster::Model.outcome(forecasts, row)),
                [origin; 2],
                scoring.position,
            );
            self.0 = [self.0, tally].iter().sum();
        }
    }

    /// Whether the target ever changes sign is known only in hindsight, so that blanks nothing here.
    pub fn score(&self, metric: Metric, scoring: Scoring) -> Option<f64> {
        self.0.score(metric, Scoring { changes_sign: true, is_level: true, ..scoring })
    }

    pub fn terms(self) -> [f64; TERMS] {
        self.0.terms()
    }

    pub fn from_terms(terms: &[f64]) -> Self {
        Self(terms.try_into().map(Tally::from_terms).unwrap_or_default())
    }
}

/// Test rows tallied by date, in order of time.
pub struct Ledger {
    /// Each holds `dates_per_entry` dates, so that a million dates stay light.
    pub(super) entries: Vec<Tally>,
    pub(super) dates_per_entry: usize,
    pub(super) scoring: Scoring,
    forecaster: Forecaster,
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
        let outcome = |row: usize| forecaster.outcome(forecasts, row);
        let rows = rows.sorted_by_key(|&row| forecasts.period[row]).collect_vec();
        let origin = rows.first().map(|&row| outcome(row)).map_or([0.0; 2], |first| [first.predicted, first.actual]);
        let dates = || rows.chunk_by(|&a, &b| forecasts.period[a] == forecasts.period[b]);
        let dates_per_entry = dates().count().div_ceil(MOST_ENTRIES).max(1);
        let mut entries = Vec::<Tally>::new();
        for (index, date) in dates().enumerate() {
            let tally = Tally::of_date(date.iter().map(|&row| outcome(row)), origin, scoring.position);
            match entries.last_mut().filter(|_| index % dates_per_entry > 0) {
                Some(entry) => *entry = [*entry, tally].iter().sum(),
                None => entries.push(tally),
            }
        }
        Self { entries, dates_per_entry, scoring, forecaster }
    }

    pub fn scores(&self) -> Scores {
        let total: Tally = self.entries.iter().sum();
        // Being always long says nothing about size.
        let applies =
            |metric: Metric| self.forecaster != Forecaster::AlwaysLong || metric.is_share() || metric == Metric::Sharpe;
        Scores::from_fn(|metric| total.score(metric, self.scoring).filter(|_| applies(metric)))
    }
}
