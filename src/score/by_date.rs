use super::sums::{ScoreSums, ScoredRow, TERMS};
use super::{Metric, Position, Scores};
use crate::sample::Forecasts;
use crate::time::Calendar;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// What scoring needs to know about the target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scoring {
    pub changes_sign: bool,
    /// A price or another level, for which "no change" is the forecast to beat.
    pub is_level: bool,
    /// Whether "no change" is the natural forecast, rather than the mean.
    pub persists: bool,
    pub is_quantity: bool,
    pub has_season: bool,
    /// Whether the test blocks train each other's models, as the folds of a k-fold do.
    pub trains_on_later_periods: bool,
    /// Periods per year over the horizon. 1 for undated data.
    pub labels_per_year: f64,
    /// The number of neighbouring dates whose labels share a period.
    pub horizon: usize,
    pub position: Position,
}

impl Scoring {
    /// For these `labels`, each beside the last one that was known at the time.
    #[inline(never)]
    pub fn of(labels: &[f64], unchanged: &[f64], calendar: &Calendar, horizon: usize) -> Self {
        let changes_sign =
            labels.iter().any(|&label| label > 0.0) && labels.iter().any(|&label| label < 0.0);
        let mean = crate::stats::mean(labels).unwrap_or(0.0);
        let known = || labels.iter().zip(unchanged).filter(|(_, last)| !last.is_nan());
        let from_last: f64 = known().map(|(label, last)| (label - last).powi(2)).sum();
        let from_mean: f64 = known().map(|(label, _)| (label - mean).powi(2)).sum();
        // Signs tell more than errors do, unless "no change" is far better than the mean.
        let persists = from_last / from_mean < if changes_sign { 0.5 } else { 1.5 };
        Self {
            changes_sign,
            is_level: !changes_sign || persists,
            persists,
            is_quantity: false,
            has_season: false,
            trains_on_later_periods: false,
            labels_per_year: calendar
                .periods_per_year()
                .map_or(1.0, |periods| periods / horizon as f64),
            horizon,
            position: Position::default(),
        }
    }

    /// The same for a quantity, whose signs mean nothing. A `season` of 1 is none.
    #[must_use]
    pub fn of_quantity(self, season: usize) -> Self {
        Self {
            is_quantity: true,
            has_season: season > 1,
            is_level: true,
            changes_sign: false,
            ..self
        }
    }

    pub fn defines(self, metric: Metric) -> bool {
        match metric {
            Metric::R2NoChange => self.is_level,
            Metric::Mase | Metric::Mape => self.is_quantity,
            Metric::UncentredCorrelation => !self.is_quantity,
            _ => self.changes_sign || !metric.needs_signs(),
        }
    }

    /// Turns the Sharpe ratio of one label into that of a year.
    pub fn annualised(self, sharpe: f64) -> f64 {
        sharpe * self.labels_per_year.sqrt()
    }

    /// The score that the page leads with.
    pub fn lead(self) -> Metric {
        match (self.persists, self.changes_sign) {
            _ if self.is_quantity => Metric::Mae,
            (true, _) => Metric::R2NoChange,
            (false, true) => Metric::HitRatio,
            (false, false) => Metric::R2,
        }
    }

    /// The `wanted` score if the target has it, and else the lead.
    pub fn or_lead(self, wanted: Option<Metric>) -> Metric {
        wanted.filter(|&metric| self.defines(metric)).unwrap_or(self.lead())
    }

    /// The baseline with the least squared error on the rows of `forecasts`.
    pub fn strongest_baseline(self, forecasts: &Forecasts) -> Forecaster {
        let loss = |who: Forecaster| -> f64 {
            (0..forecasts.len())
                .map(|row| (forecasts.actual[row] - who.forecast(forecasts, row)).powi(2))
                .sum()
        };
        let all = self.baselines(Metric::Rmse).map(|who| (who, loss(who)));
        all.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Forecaster::TrainingMean, |(who, _)| who)
    }

    /// The forecasts that need no model, and that a model has to beat on `metric`.
    pub fn baselines(self, metric: Metric) -> impl Iterator<Item = Forecaster> {
        let all = [
            (Forecaster::AlwaysLong, metric.needs_signs()),
            (Forecaster::TrainingMean, true),
            (Forecaster::NoChange, self.is_level),
            (Forecaster::SeasonalNaive, self.has_season),
            (Forecaster::Drift, self.is_quantity),
            (Forecaster::MeanLevel, self.is_quantity),
            (Forecaster::MedianLevel, self.is_quantity),
            (Forecaster::Zero, self.changes_sign && !metric.needs_signs()),
        ];
        all.into_iter().filter_map(|(baseline, applies)| applies.then_some(baseline))
    }
}

/// Whose forecasts are scored on a run's test rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Forecaster {
    Model,
    TrainingMean,
    AlwaysLong,
    /// The last label known, or the training mean where there is none.
    NoChange,
    Zero,
    SeasonalNaive,
    Drift,
    /// The entity's own, in the training window. Noise around a level beats the other baselines.
    MeanLevel,
    MedianLevel,
}

impl Forecaster {
    /// As a sentence says it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "the model",
            Self::TrainingMean => "the training mean",
            Self::AlwaysLong => "always being long",
            Self::NoChange => "a no-change forecast",
            Self::Zero => "a forecast of zero",
            Self::SeasonalNaive => "repeating last season",
            Self::Drift => "a drift forecast",
            Self::MeanLevel => "its average level",
            Self::MedianLevel => "its median level",
        }
    }

    /// As a legend or a table says it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Model => "This run",
            Self::TrainingMean => "Training mean",
            Self::AlwaysLong => "Always long",
            Self::NoChange => "No change",
            Self::Zero => "Zero",
            Self::SeasonalNaive => "Seasonal naive",
            Self::Drift => "Drift",
            Self::MeanLevel => "Average level",
            Self::MedianLevel => "Median level",
        }
    }

    pub fn forecast(self, forecasts: &Forecasts, row: usize) -> f64 {
        self.outcome(forecasts, row).predicted
    }

    pub fn forecasts(self, forecasts: &Forecasts) -> Vec<f64> {
        (0..forecasts.len()).map(|row| self.forecast(forecasts, row)).collect()
    }

    pub(super) fn outcome(self, forecasts: &Forecasts, row: usize) -> ScoredRow {
        let baseline = forecasts.baseline[row];
        let unchanged = forecasts.unchanged[row];
        let naive = forecasts.naive.get(row);
        let predicted = match self {
            Self::Model => forecasts.predicted[row],
            Self::NoChange if !unchanged.is_nan() => unchanged,
            Self::TrainingMean | Self::NoChange => baseline,
            Self::AlwaysLong => 1.0,
            Self::Zero => 0.0,
            Self::SeasonalNaive => naive.map_or(baseline, |naive| naive.seasonal),
            Self::Drift => naive.map_or(baseline, |naive| naive.drift),
            Self::MeanLevel => naive.map_or(baseline, |naive| naive.mean),
            Self::MedianLevel => naive.map_or(baseline, |naive| naive.median),
        };
        ScoredRow {
            predicted,
            actual: forecasts.actual[row],
            baseline,
            unchanged,
            scale: naive.map_or(f64::NAN, |naive| naive.scale),
        }
    }
}

/// Scores that grow a split at a time, as a validation's do.
#[derive(Clone, Copy, Default)]
pub struct RunningScore {
    sums: ScoreSums,
    /// How many splits had a row.
    pub splits: usize,
}

impl RunningScore {
    /// Adds `forecasts`, which are in order of time. `origin` is some label, and the same each
    /// time.
    pub fn add(&mut self, forecasts: &Forecasts, origin: f64, scoring: Scoring) {
        self.splits += forecasts.split.iter().dedup().count();
        for (_, date) in &(0..forecasts.len()).chunk_by(|&row| forecasts.period[row]) {
            let sums = ScoreSums::of_date(
                date.map(|row| Forecaster::Model.outcome(forecasts, row)),
                [origin; 2],
                scoring.position,
            );
            self.sums = [self.sums, sums].iter().sum();
        }
    }

    /// Gives any metric, since whether the target ever changes sign is known only in hindsight.
    pub fn score(&self, metric: Metric, scoring: Scoring) -> Option<f64> {
        self.sums.score(metric, Scoring { changes_sign: true, is_level: true, ..scoring })
    }

    pub fn terms(self) -> Vec<f64> {
        self.sums.terms().into_iter().chain([self.splits as f64]).collect()
    }

    pub fn from_terms(terms: &[f64]) -> Self {
        match terms.split_first_chunk::<TERMS>() {
            Some((&sums, &[splits])) => {
                Self { sums: ScoreSums::from_terms(sums), splits: splits as usize }
            }
            _ => Self::default(),
        }
    }
}

/// Test rows summed by date, in order of time.
pub struct DateSums {
    /// Each holds `dates_per_entry` dates, so that a million dates stay light.
    pub(super) entries: Vec<ScoreSums>,
    pub(super) dates_per_entry: usize,
    pub(super) scoring: Scoring,
    forecaster: Forecaster,
    /// Of how many forecasts these are the best.
    pub(super) tries: usize,
}

impl DateSums {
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
        let origin = rows
            .first()
            .map(|&row| outcome(row))
            .map_or([0.0; 2], |first| [first.predicted, first.actual]);
        let dates = || rows.chunk_by(|&a, &b| forecasts.period[a] == forecasts.period[b]);
        let dates_per_entry = dates().count().div_ceil(MOST_ENTRIES).max(1);
        let mut entries = Vec::<ScoreSums>::new();
        for (index, date) in dates().enumerate() {
            let sums =
                ScoreSums::of_date(date.iter().map(|&row| outcome(row)), origin, scoring.position);
            match entries.last_mut().filter(|_| index % dates_per_entry > 0) {
                Some(entry) => *entry = [*entry, sums].iter().sum(),
                None => entries.push(sums),
            }
        }
        Self { entries, dates_per_entry, scoring, forecaster, tries: 1 }
    }

    /// With its bands and intervals at 5% ÷ `tries`.
    #[must_use]
    pub fn best_of(self, tries: usize) -> Self {
        Self { tries, ..self }
    }

    pub fn scoring(&self) -> Scoring {
        self.scoring
    }

    pub fn scores(&self) -> Scores {
        let total: ScoreSums = self.entries.iter().sum();
        // Being always long says nothing about size.
        let applies =
            |metric: Metric| self.forecaster != Forecaster::AlwaysLong || metric.needs_signs();
        Scores::from_fn(|metric| total.score(metric, self.scoring).filter(|_| applies(metric)))
    }
}
