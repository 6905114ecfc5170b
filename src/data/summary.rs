//! What a history looks like, small enough for the page to hold and to propose an experiment from.

use super::{Column, Frame, History};
use crate::stats::{autocorrelations, defined, median};
use crate::time::{Frequency, Period};
use crate::words::{mentions, words};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub frequency: Frequency,
    pub periods: usize,
    pub entities: usize,
    /// Such as `Jan 2001 to Oct 2026`.
    pub range: String,
    pub columns: Vec<Profile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    pub unit: String,
    /// As the column came, before any conversion.
    pub frequency: Frequency,
    pub on_sundays: bool,
    pub values: usize,
    /// From the first period with a value to the last.
    pub span: Range<Period>,
    pub range: String,
    /// Periods without a value between an entity's first and last.
    pub gaps: usize,
    pub positive: bool,
    /// Whether it wanders like a price or a rate, rather than scattering like a return.
    pub persistent: bool,
    /// The number of periods over which its values overlap, judged from its autocorrelation.
    pub overlap: usize,
    pub vintages: Option<Vintages>,
    /// A few evenly spaced values of the longest series, for a small plot.
    pub sketch: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vintages {
    pub count: usize,
    /// The period in which the first vintage came out.
    pub first: Period,
    /// How many periods usually pass before a value is first released.
    pub usual_delay: usize,
}

impl Summary {
    pub fn of(history: &History) -> Self {
        let calendar = &history.frame.calendar;
        Self {
            frequency: calendar.frequency(),
            periods: calendar.len(),
            entities: history.frame.entities.len(),
            range: spoken_range(&history.frame, &(0..calendar.len())),
            columns: history.columns.iter().map(|column| Profile::of(&history.frame, column)).collect(),
        }
    }

    pub fn column(&self, name: &str) -> Option<&Profile> {
        self.columns.iter().find(|column| column.name == name)
    }
}

fn spoken_range(frame: &Frame, span: &Range<Period>) -> String {
    format!("{} to {}", frame.calendar.spoken(span.start), frame.calendar.spoken(span.end.saturating_sub(1)))
}

impl Profile {
    fn of(frame: &Frame, column: &Column) -> Self {
        const STUDIED: usize = 5000;
        const SKETCHED: usize = 120;
        let present = |entity| frame.rows(entity).filter(|&row| !column.values[row].is_nan());
        let (mut values, mut gaps, mut first, mut end, mut longest) = (0, 0, Period::MAX, 0, (0, 0));
        for entity in 0..frame.entities.len() {
            let Some((from, to)) = present(entity).next().zip(present(entity).next_back()) else { continue };
            let (count, own) = (present(entity).count(), frame.period(from)..frame.period(to) + 1);
            (values, gaps) = (values + count, gaps + own.len() - count);
            (first, end, longest) = (first.min(own.start), end.max(own.end), longest.max((count, entity)));
        }
        let series = || present(longest.1).map(|row| column.values[row]);
        // A slower column repeats each value, which says nothing about how it moves.
        let repeats = column.frequency > frame.calendar.frequency();
        let studied = series().dedup_by(|a, b| repeats && a == b).take(STUDIED).collect_vec();
        let memory = autocorrelations(&studied, (studied.len() / 4).clamp(1, 260));
        let lag_one = memory.first().copied().unwrap_or(1.0);
        let span = first.min(end)..end;
        let positive = !column.values.iter().any(|&value| value <= 0.0);
        let relative_steps = studied.windows(2).map(|pair| (pair[1] / pair[0] - 1.0).abs()).collect_vec();
        let creeps = positive && median(&relative_steps).is_some_and(|step| step < 0.12);
        Self {
            name: column.name.clone(),
            unit: column.unit.clone(),
            frequency: column.frequency,
            on_sundays: column.on_sundays,
            values,
            range: spoken_range(frame, &span),
            span,
            gaps,
            positive,
            // A random walk's sample autocorrelation falls short of 1 by about 5/n, and often by more.
            persistent: creeps || lag_one > (0.95 - 15.0 / studied.len() as f64).max(0.5),
            overlap: overlap(&memory),
            vintages: Vintages::of(frame, column),
            sketch: series().step_by(longest.0.div_ceil(SKETCHED).max(1)).filter_map(defined).collect(),
        }
    }

    pub fn is_return(&self) -> bool {
        let named = mentions(&self.name, "ret rets return returns xr pnl change chg mkt smb hml rmw cma rf");
        named && !(self.persistent && self.positive)
    }

    pub fn is_rate(&self) -> bool {
        self.unit == "%" || self.is_yield() || mentions(&self.name, "rate unrate unemployment inflation")
    }

    fn is_yield(&self) -> bool {
        mentions(&self.name, "yield yields spread carry dgs gs tb tbl lty fedfunds aaa baa libor sofr euribor")
    }

    pub fn is_price(&self) -> bool {
        let alone = |word: &String| ["open", "high", "low", "last", "nav", "bid", "ask"].contains(&word.as_str());
        let market =
            mentions(&self.name, "close price px kurs schlusskurs spot") || words(&self.name).iter().any(alone);
        market && !mentions(&self.name, "consumer producer house home cpi ppi index deflator")
    }

    /// Plainly a market price, yield or return, and so known as its period ends.
    pub fn is_market(&self) -> bool {
        self.is_return() || self.is_yield() || self.is_price() || mentions(&self.name, "mom momentum vol volume")
    }

    /// Named as if it already held a later outcome.
    pub fn looks_ahead(&self) -> bool {
        let outcome = !self.persistent || self.is_return();
        mentions(&self.name, "next ahead tomorrow")
            || (outcome && mentions(&self.name, "fwd forward future lead target label"))
    }
}

/// A sum over h periods has autocorrelation 1 − k/h at lag k, so it falls to a half at h/2.
fn overlap(autocorrelations: &[f64]) -> usize {
    let below_half = autocorrelations.iter().zip(1..).find(|(value, _)| **value < 0.55);
    below_half.map_or(autocorrelations.len(), |(value, lag)| (f64::from(lag) / (1.0 - value)).round() as usize).max(1)
}

impl Vintages {
    pub fn of(frame: &Frame, column: &Column) -> Option<Self> {
        let revisions = column.vintages()?;
        let frequency = frame.calendar.frequency();
        let mut seen = vec![false; frame.row_count()];
        let changes = revisions.releases.iter().zip(&revisions.rows);
        let first_releases = changes.filter(|(_, row)| !std::mem::replace(&mut seen[**row as usize], true));
        // Each vintage's newest value shows the delay. Older ones may only be history added later.
        let delays = first_releases
            .map(|(&release, &row)| (release, frequency.bucket(release) - frequency.bucket(frame.moment(row as usize))))
            .coalesce(|a, b| if a.0 == b.0 { Ok(a.min(b)) } else { Err((a, b)) })
            .map(|(_, delay)| delay as f64)
            .collect_vec();
        Some(Self {
            count: revisions.releases.iter().dedup().count(),
            first: frame.calendar.period_of(revisions.releases[0]),
            usual_delay: median(&delays).unwrap_or(0.0).ceil() as usize,
        })
    }
}
