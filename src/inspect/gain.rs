//! When a run gained on a baseline, and when it lost.

use crate::run::Session;
use crate::sample::Forecasts;
use crate::score::{DateSums, Forecaster, Scores};
use crate::time::{Calendar, Frequency, Period};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gain {
    pub against: Forecaster,
    /// At some of the test periods: the baseline's squared errors so far, less the run's.
    pub curve: Vec<[f64; 2]>,
    pub subperiods: Vec<Subperiod>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subperiod {
    pub periods: Range<Period>,
    pub rows: usize,
    pub scores: Scores,
    pub baseline: Scores,
}

/// `against` a baseline, or else the one that the target is naturally set against.
pub fn gain(session: &Session, forecasts: &Forecasts, against: Option<Forecaster>) -> Gain {
    let scoring = session.scoring();
    let against = against.unwrap_or_else(|| match scoring.is_level {
        true => scoring.strongest_baseline(forecasts),
        false => Forecaster::TrainingMean,
    });
    let rows = (0..forecasts.len()).sorted_by_key(|&row| forecasts.period[row]).collect_vec();
    let period = |row: usize| forecasts.period[row] as Period;
    let mut total = 0.0;
    let point = |rows: &[usize]| {
        for &row in rows {
            total += (forecasts.actual[row] - against.forecast(forecasts, row)).powi(2)
                - forecasts.miss(row).powi(2);
        }
        [period(rows[rows.len() - 1]) as f64, total]
    };
    let dates = rows.iter().map(|&row| period(row)).dedup().collect_vec();
    let stretch = stretches(&dates, MOST_POINTS);
    let curve =
        rows.chunk_by(|&a, &b| stretch(period(a)) == stretch(period(b))).map(point).collect();
    let part = subperiods(session.recipe().calendar(), &dates);
    let subperiod = |rows: &[usize]| {
        let [scores, baseline] = [Forecaster::Model, against]
            .map(|who| DateSums::of_rows(forecasts, rows.iter().copied(), who, scoring).scores());
        Subperiod {
            periods: period(rows[0])..period(rows[rows.len() - 1]) + 1,
            rows: rows.len(),
            scores,
            baseline,
        }
    };
    let subperiods =
        rows.chunk_by(|&a, &b| part(period(a)) == part(period(b))).map(subperiod).collect();
    Gain { against, curve, subperiods }
}

const MOST_POINTS: usize = 2000;

/// Numbers each of `dates` by which of at most `count` equal stretches it lies in.
fn stretches(dates: &[Period], count: usize) -> impl Fn(Period) -> i64 {
    let length = dates.len().div_ceil(count).max(1);
    move |period| (dates.partition_point(|&date| date < period) / length) as i64
}

/// The same by whole years, decades or the like. With under three years, by quarters of the dates.
fn subperiods(calendar: &Calendar, dates: &[Period]) -> impl Fn(Period) -> i64 {
    const MOST: i64 = 8;
    let year = |period: Period| Frequency::Yearly.bucket(calendar.moments()[period]);
    let ends = dates.first().zip(dates.last()).map(|(&first, &last)| [first, last].map(year));
    let length = ends.filter(|[first, last]| last - first >= 2).and_then(|[first, last]| {
        [1, 2, 5, 10, 20, 50, 100].into_iter().find(|length| last / length - first / length < MOST)
    });
    let quarter = stretches(dates, 4);
    move |period| length.map_or_else(|| quarter(period), |length| year(period) / length)
}
