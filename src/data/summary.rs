//! What a history looks like, small enough for the page to hold and to propose an experiment from.

use super::nature::{self, Derivation, Kind, Overlap, names};
use super::{BarPart, Column, Frame, History, Origin, Placing};
use crate::stats::{defined, median};
use crate::time::{Frequency, Period};
use crate::words::mentions;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub frequency: Frequency,
    /// Those of the first file, since a joined one adds none.
    pub periods: usize,
    pub entities: usize,
    /// Such as `Jan 2001 to Oct 2026`.
    pub range: String,
    pub columns: Vec<Profile>,
    /// The place of the column that the others are set against, to see whether they were computed
    /// from it.
    pub main: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    pub unit: String,
    /// As the column came, before any conversion.
    pub frequency: Frequency,
    pub origin: Origin,
    pub values: usize,
    /// From the first period with a value to the last.
    pub span: Range<Period>,
    pub range: String,
    /// Periods without a value between an entity's first and last.
    pub gaps: usize,
    pub positive: bool,
    /// Whether it is often below zero and often above.
    pub swings: bool,
    pub kind: Kind,
    pub overlap: Option<Overlap>,
    /// Whether its moves, or its values if it is no level, behave like returns.
    pub like_a_return: bool,
    pub season: Option<usize>,
    /// For how many rows each value is repeated, where a slower figure was filled down.
    pub repeats_for: Option<usize>,
    /// How it was computed from the main column, if it was.
    pub derivation: Option<Derivation>,
    /// The dates of a level's latest bad values.
    pub spikes: Vec<String>,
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
        let frame = &history.frame;
        let counts = periods_before(history);
        let mut columns =
            history.columns.iter().map(|column| Profile::of(frame, column, &counts)).collect_vec();
        let fullest = columns
            .iter()
            .filter(|column| column.origin.file == 0)
            .map(|column| column.values)
            .max();
        let rank = |column: &Profile| {
            let is_derived = column.overlap.is_some()
                || column.is_named_an_outcome()
                || column.origin.longest_label.is_some();
            (column.unfitness(fullest.unwrap_or(0)), is_derived, column.preferences())
        };
        let mut main = columns.iter().map(rank).position_min().unwrap_or(0);
        if columns[main].is_level()
            && columns[main].origin.bar.is_none()
            && !names::suggests_a_price(&columns[main].name)
        {
            main = latest_quote(history, &columns, main);
        }
        let source = &history.columns[main];
        for (index, (profile, column)) in columns.iter_mut().zip(&history.columns).enumerate() {
            let is_one_bar = column.origin.bar.is_some()
                && source.origin.bar.is_some()
                && column.origin.file == source.origin.file;
            if index != main && !is_one_bar && !matches!(profile.kind, Kind::Constant | Kind::Clock)
            {
                let [own, source] = nature::side_by_side(frame, column, source);
                profile.derivation = Derivation::of(&own, &source);
            }
        }
        let periods = counts[frame.calendar.len()];
        let counted = counts.partition_point(|&count| count == 0).saturating_sub(1)
            ..counts.partition_point(|&count| count < periods);
        Self {
            frequency: frame.calendar.frequency(),
            periods,
            entities: frame.entities.len(),
            range: spoken_range(frame, &counted),
            columns,
            main,
        }
    }

    /// The columns whose delays and conversions are applied as the files are read.
    pub fn converted(&self) -> impl Iterator<Item = &Profile> {
        self.columns.iter().filter(|column| column.origin.placing != Placing::OwnDate)
    }

    pub fn column(&self, name: &str) -> Option<&Profile> {
        self.columns.iter().find(|column| column.name == name)
    }
}

/// Of the columns that quote the same price as the one at `start`, the one that is taken last in
/// each period.
fn latest_quote(history: &History, profiles: &[Profile], start: usize) -> usize {
    const MOST_TRIED: usize = 12;
    let may_be = |&other: &usize| {
        profiles[other].origin.file == 0
            && profiles[other].is_level()
            && profiles[other].like_a_return
            && !profiles[other].is_named_an_outcome()
    };
    (start + 1..profiles.len()).take(MOST_TRIED).filter(may_be).fold(start, |latest, other| {
        let [own, earlier] =
            nature::side_by_side(&history.frame, &history.columns[other], &history.columns[latest]);
        if nature::is_later_quote(&own, &earlier) { other } else { latest }
    })
}

/// For each of the frame's periods and for its end: how many of the first file's periods lie before
/// it.
fn periods_before(History { frame, columns }: &History) -> Vec<usize> {
    let is_joined = columns.iter().any(|column| column.origin.file > 0);
    let mut counted = vec![!is_joined; frame.calendar.len()];
    for column in columns.iter().filter(|column| is_joined && column.origin.file == 0) {
        column
            .values
            .iter()
            .positions(|value| !value.is_nan())
            .for_each(|row| counted[frame.period(row)] = true);
    }
    let mut counts = vec![0];
    counted
        .into_iter()
        .for_each(|counted| counts.push(counts[counts.len() - 1] + usize::from(counted)));
    counts
}

fn spoken_range(frame: &Frame, span: &Range<Period>) -> String {
    format!(
        "{} to {}",
        frame.calendar.spoken(span.start),
        frame.calendar.spoken(span.end.saturating_sub(1))
    )
}

impl Profile {
    /// Of one `column` on the frame of `history`.
    pub fn alone(history: &History, column: &Column) -> Self {
        Self::of(&history.frame, column, &periods_before(history))
    }

    /// `counts` are those of [`periods_before`].
    fn of(frame: &Frame, column: &Column, counts: &[usize]) -> Self {
        const STUDIED: usize = 3000;
        const SKETCHED: usize = 120;
        let is_counted = |row: usize| counts[frame.period(row) + 1] > counts[frame.period(row)];
        let mut values = 0;
        let mut gaps = 0;
        let mut first = Period::MAX;
        let mut end = 0;
        for entity in 0..frame.entities.len() {
            let present = || {
                frame.rows(entity).filter(|&row| !column.values[row].is_nan() && is_counted(row))
            };
            let Some((from, to)) = present().next().zip(present().next_back()) else { continue };
            let count = present().count();
            let own = frame.period(from)..frame.period(to) + 1;
            values += count;
            gaps += counts[own.end] - counts[own.start] - count;
            (first, end) = (first.min(own.start), end.max(own.end));
        }
        let dates = first.min(end)..end;
        let rows = frame.fullest_series(&column.values);
        // A slower column repeats each value, which says nothing about how it moves.
        let is_carried = column.origin.placing == Placing::Carried;
        let fresh = rows
            .iter()
            .rev()
            .dedup_by(|&&a, &&b| is_carried && column.values[a] == column.values[b]);
        let (mut studied, mut moments): (Vec<_>, Vec<_>) =
            fresh.take(STUDIED).map(|&row| (column.values[row], frame.moment(row))).unzip();
        studied.reverse();
        moments.reverse();
        let kind =
            if column.origin.bar.is_some() { Kind::Level } else { Kind::of(&studied, &moments) };
        let is_measured = matches!(kind, Kind::Level | Kind::Flow);
        let is_label = names::suggests_a_label(&column.name) && kind != Kind::Level;
        let overlap = match kind {
            Kind::Constant | Kind::Clock => None,
            _ => {
                Overlap::of(&studied).or_else(|| Overlap::by_memory(&studied).filter(|_| is_label))
            }
        };
        // Monthly averages of a price remember a quarter of their last change, and must not pass
        // for its returns.
        let little = 0.6 * nature::LITTLE_MEMORY;
        let like_a_return = match (kind, overlap) {
            (Kind::Sign, _) => true,
            (_, Some(overlap)) => nature::behaves_like_a_return(&studied, overlap.ample, little),
            (Kind::Level, _) => {
                nature::behaves_like_a_return(&nature::changes(&studied), 1, little)
            }
            _ => nature::behaves_like_a_return(&studied, 1, little),
        };
        let spikes = if kind == Kind::Level { nature::spikes(&studied) } else { Vec::new() };
        let is_common =
            |test: fn(&&f64) -> bool| studied.iter().filter(test).count() * 20 > studied.len();
        Self {
            name: column.name.clone(),
            unit: column.unit.clone(),
            frequency: column.frequency,
            origin: column.origin.clone(),
            values,
            range: spoken_range(frame, &dates),
            span: counts[dates.start]..counts[dates.end],
            gaps,
            positive: !column.values.iter().any(|&value| value <= 0.0),
            swings: is_common(|value| **value < 0.0) && is_common(|value| **value > 0.0),
            kind,
            overlap,
            like_a_return,
            season: (is_measured && !is_carried)
                .then(|| nature::season(&studied, &moments, frame.calendar.frequency()))
                .flatten(),
            repeats_for: nature::repeats_for(&studied)
                .filter(|_| is_measured && frame.calendar.frequency() != Frequency::Undated),
            derivation: None,
            spikes: spikes
                .into_iter()
                .map(|at| frame.calendar.frequency().spoken(moments[at]))
                .collect(),
            vintages: Vintages::of(frame, column),
            sketch: rows
                .iter()
                .step_by(rows.len().div_ceil(SKETCHED).max(1))
                .filter_map(|&row| defined(column.values[row]))
                .collect(),
        }
    }

    /// Whether it is a level, and not a sum that only looks like one because its values overlap.
    pub fn is_level(&self) -> bool {
        self.kind == Kind::Level && !(self.overlap.is_some() && self.swings)
    }

    pub fn is_named_an_outcome(&self) -> bool {
        names::suggests_the_future(&self.name)
            || (names::suggests_a_label(&self.name) && !(self.is_level() && self.positive))
    }

    /// Whether it already holds a later value, by its contents or by its name.
    pub fn is_outcome(&self) -> bool {
        self.derivation.is_some_and(|made| made.last > 0)
            || self.is_named_an_outcome()
            || self.origin.longest_label.is_some()
    }

    /// What speaks against it as a target, the gravest first. `fullest` is the most values that a
    /// column has.
    pub fn unfitness(&self, fullest: usize) -> [bool; 5] {
        [
            self.origin.file > 0 || self.origin.is_formula(),
            self.kind == Kind::Constant,
            self.kind == Kind::Clock || self.origin.is_lead,
            self.origin.placing == Placing::Carried || self.repeats_for.is_some(),
            self.values * 10 < fullest,
        ]
    }

    /// Orders the columns that are fit to be a target, the likeliest first.
    pub fn preferences(&self) -> [bool; 9] {
        let name = &self.origin.heading;
        let is_price = self.is_level() && names::suggests_a_price(name);
        let likes = [
            matches!(self.kind, Kind::Level | Kind::Flow),
            !mentions(name, "lag lagged prev previous"),
            is_price && mentions(name, "adj adjusted"),
            self.origin.bar == Some(BarPart::Close),
            self.origin.bar.is_none() && !self.is_level() && names::suggests_a_return(name),
            self.origin.bar.is_none() && is_price,
            mentions(name, "y"),
            self.origin.bar.is_none() && !names::is_volume(name),
            self.gaps < self.values,
        ];
        likes.map(|liked| !liked)
    }
}

impl Vintages {
    pub fn of(frame: &Frame, column: &Column) -> Option<Self> {
        let revisions = column.vintages()?;
        let frequency = frame.calendar.frequency();
        let mut seen = vec![false; frame.row_count()];
        let changes = revisions.releases.iter().zip(&revisions.rows);
        let first_releases =
            changes.filter(|(_, row)| !std::mem::replace(&mut seen[**row as usize], true));
        // Each vintage's newest value shows the delay. Older ones may only be history added later.
        let delays = first_releases
            .map(|(&release, &row)| {
                (release, frequency.bucket(release) - frequency.bucket(frame.moment(row as usize)))
            })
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
