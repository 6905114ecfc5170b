//! A target and features, checked against the data and ready to be computed on any snapshot.

use super::checks::{check_feature, check_size, check_target, chosen_dates, reveals_target};
use super::grid::{Grid, counted_periods};
use super::past::OwnPast;
use super::{Across, Feature, Form, Outlook, Sample, Target, Transform, seasons, series};
use crate::data::source::Data;
use crate::data::{Column, History, Snapshot, nature};
use crate::refusal::{Refusal, Result};
use crate::split::overlap::Reach;
use crate::time::{Calendar, Moment, Period};
use crate::words::{counted, grouped, quoted};
use itertools::Itertools;
use std::collections::HashSet;
use std::ops::Range;

pub struct Recipe {
    pub target: Target,
    /// One for each column of a sample, with patterns spelled out and publication lags applied.
    pub features: Vec<Feature>,
    pub reach: Reach,
    /// The dates on which a column in use had a new vintage.
    pub releases: Vec<Moment>,
    carry_forward: usize,
    /// Whether the labels are 0 and 1, which stand for down and up.
    is_two_valued: bool,
    /// The periods that follow a long stretch with no dates.
    holes: Vec<Period>,
    /// The first period with a decision.
    from: Period,
    /// See [`OwnPast::lap`].
    lap: usize,
    grid: Grid,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Windows {
    Trailing,
    /// A deliberate leak.
    Centred,
}

/// The label and features of every cell, before any row is dropped.
#[derive(Clone)]
pub struct Cells {
    pub labels: Vec<f64>,
    /// The last label that was known in each cell: the forecast of no change.
    pub unchanged: Vec<f64>,
    /// The last value of the target's column that was known in each cell.
    pub known: Vec<f64>,
    pub features: Vec<Vec<f64>>,
}

impl Recipe {
    pub const MOST_FEATURES: usize = 2000;
    pub(super) const MOST_VALUES: u64 = 60_000_000;

    pub fn new(
        history: &History,
        data: &Data,
        target: &Target,
        features: &[Feature],
    ) -> Result<Self> {
        Self::counting(None, history, data, target, features)
    }

    /// For histories of `lap` periods each, laid end to end. Every period counts.
    pub fn of_futures(
        lap: usize,
        history: &History,
        data: &Data,
        target: &Target,
        features: &[Feature],
    ) -> Result<Self> {
        let data = Data { from: None, to: None, ..data.clone() };
        Self::counting(Some(lap), history, &data, target, features)
    }

    #[inline(never)]
    fn counting(
        lap: Option<usize>,
        history: &History,
        data: &Data,
        target: &Target,
        features: &[Feature],
    ) -> Result<Self> {
        let lateness = |column: &Column| data.lateness(&column.name, &column.origin);
        let outcome =
            history.column(&target.column).map_err(|refusal| refusal.at("/target/column"))?;
        check_target(history, outcome, target).map_err(|refusal| refusal.at("/target"))?;
        let horizon = target.horizon.unwrap_or(1);
        let delay = target.delay.unwrap_or(lateness(outcome));

        let mut columns = vec![outcome];
        let mut spelled_out = Vec::new();
        let mut names = HashSet::new();
        for (index, pattern) in features.iter().enumerate() {
            let here = |refusal: Refusal| refusal.at(&format!("/features/{index}"));
            for (column, mut feature) in matching(history, pattern, target).map_err(here)? {
                feature.lag = feature.lag.max(lateness(column));
                check_feature(history, column, &feature).map_err(here)?;
                if target.form == Form::AsIs
                    && column.name == target.column
                    && feature.lag < horizon + delay
                {
                    return Err(here(reveals_target(&feature, horizon + delay)));
                }
                columns.push(column);
                for feature in seasons::spelled_out(feature, target).map_err(here)? {
                    if !names.insert(feature.name().to_owned()) {
                        let message = format!(
                            "Two features are called {}. Remove one, or give it another name.",
                            quoted(feature.name())
                        );
                        return Err(here(Refusal::new(message)));
                    }
                    spelled_out.push(feature);
                }
            }
        }
        let columns = columns.into_iter().unique_by(|column| &column.name).collect_vec();
        let longest_lag = spelled_out.iter().map(|feature| feature.lag).max().unwrap_or(0);
        let whole = &history.frame.calendar;
        let mut periods = lap
            .map_or_else(|| counted_periods(&history.frame, &columns), |_| vec![true; whole.len()]);
        let dates = chosen_dates(whole, data)?;
        periods[dates.end..].fill(false);
        let grid = Grid::new(&history.frame, &periods, horizon, longest_lag + data.carry_forward);
        check_size(spelled_out.len(), grid.cell_count)?;
        let releases = columns
            .iter()
            .filter_map(|column| column.vintages())
            .flat_map(|vintages| vintages.releases.iter().dedup());
        Ok(Self {
            target: target.clone(),
            reach: Reach { horizon, delay, memory: spelled_out.iter().map(Feature::memory).max() },
            features: spelled_out,
            releases: releases.copied().sorted().dedup().collect(),
            carry_forward: data.carry_forward,
            from: periods[..dates.start].iter().filter(|&&counted| counted).count(),
            lap: lap.unwrap_or(usize::MAX),
            is_two_valued: !target.is_quantity()
                && matches!(target.form, Form::AsIs | Form::Level)
                && nature::is_two_valued(&outcome.values),
            holes: if target.form == Form::AsIs { Vec::new() } else { grid.calendar.holes() },
            grid,
        })
    }

    pub fn calendar(&self) -> &Calendar {
        &self.grid.calendar
    }

    pub fn outlook(&self) -> Outlook {
        let Reach { horizon, delay, .. } = self.reach;
        let target = &self.target;
        Outlook {
            form: target.form,
            wait: delay,
            horizon,
            season: target.season(),
            is_quantity: target.is_quantity(),
        }
    }

    /// How many periods before its own a row draws on, for its features and its no-change forecast.
    pub fn look_back(&self) -> usize {
        let Reach { horizon, delay, memory } = self.reach;
        memory.map_or(0, |memory| memory + 1).max(horizon + delay) + self.carry_forward
    }

    /// The moment by which so many releases had come out.
    pub fn release(&self, count: usize) -> Moment {
        count.checked_sub(1).map_or(Moment(i64::MIN), |last| self.releases[last])
    }

    /// Where a row's values lie in [`Cells`].
    pub fn cell(&self, period: Period, entity: usize) -> usize {
        self.grid.cell(period, entity)
    }

    /// A column that is added up holds flows, such as returns. Repeating one would invent money.
    fn carry_limit(&self, column: &str) -> usize {
        let as_target =
            column == self.target.column && matches!(self.target.form, Form::Sum | Form::AsIs);
        let as_feature = || {
            self.features
                .iter()
                .any(|feature| feature.column == column && feature.transform == Transform::Sum)
        };
        if self.carry_forward == 0 || as_target || as_feature() { 0 } else { self.carry_forward }
    }

    pub fn labels(&self, snapshot: Snapshot) -> Result<Vec<f64>> {
        let Target { column, form, across, .. } = &self.target;
        let limit = self.carry_limit(column);
        let mut labels =
            self.grid.map(snapshot.frame(), &snapshot.values(column)?, |mut values| {
                // Not past the last real value, where it would finish a label that is still open.
                let end = values.iter().rposition(|value| !value.is_nan()).unwrap_or(0);
                series::carry_forward(&mut values[..end], limit);
                let wait = if self.outlook().converts() { self.reach.delay } else { 0 };
                series::lagged(series::label(&values, *form, self.reach.horizon + wait), wait)
            });
        if self.is_two_valued {
            labels.iter_mut().for_each(|label| *label = 2.0 * *label - 1.0);
        }
        for (period, _, cell) in self.grid.cells().take_while(|_| !self.holes.is_empty()) {
            let next_hole = self.holes.get(self.holes.partition_point(|&hole| hole <= period));
            if next_hole.is_some_and(|&hole| hole <= period + self.reach.horizon) {
                labels[cell] = f64::NAN;
            }
        }
        Ok(self.across(labels, *across))
    }

    pub fn cells(&self, snapshot: Snapshot, windows: Windows) -> Result<Cells> {
        let feature = |feature: &Feature| {
            if feature.transform == Transform::Calendar {
                let part = |period| {
                    seasons::part_of(self.calendar(), period % self.lap, self.target.season())
                };
                return Ok(self
                    .grid
                    .cells()
                    .map(|(period, ..)| f64::from(part(period) == feature.window))
                    .collect());
            }
            let lead = if windows == Windows::Centred { feature.window / 2 } else { 0 };
            let limit = self.carry_limit(&feature.column);
            let cells = self.grid.map(
                snapshot.frame(),
                &snapshot.values(&feature.column)?,
                |mut values| {
                    series::carry_forward(&mut values, limit);
                    series::lagged(
                        series::transformed(&values, feature.transform, feature.window, lead),
                        feature.lag,
                    )
                },
            );
            Ok(self.across(cells, feature.across))
        };
        let labels = self.labels(snapshot)?;
        let wait = self.reach.horizon + self.reach.delay;
        let mut unchanged = Vec::with_capacity(labels.len());
        for (_, cells) in &self.grid.cells().chunk_by(|&(_, entity, _)| entity) {
            unchanged
                .extend(series::lagged(cells.map(|(_, _, cell)| labels[cell]).collect(), wait));
        }
        Ok(Cells {
            labels,
            unchanged,
            known: self.known(snapshot)?,
            features: self.features.iter().map(feature).try_collect::<_, _, Refusal>()?,
        })
    }

    fn known(&self, snapshot: Snapshot) -> Result<Vec<f64>> {
        let Target { column, form, .. } = &self.target;
        let wait = self.reach.delay + if *form == Form::AsIs { self.reach.horizon } else { 0 };
        Ok(self.grid.map(snapshot.frame(), &snapshot.values(column)?, |mut values| {
            series::carry_forward(&mut values, self.carry_limit(column));
            series::lagged(values, wait)
        }))
    }

    fn across(&self, mut cells: Vec<f64>, how: Option<Across>) -> Vec<f64> {
        let Some(how) = how else { return cells };
        for date in
            self.grid.in_time_order(|cell| cells[cell].is_finite()).chunk_by(|a, b| a.0 == b.0)
        {
            let values = date.iter().map(|&(_, _, cell)| cells[cell]).collect_vec();
            date.iter()
                .zip(series::across(&values, how))
                .for_each(|(&(_, _, cell), value)| cells[cell] = value);
        }
        cells
    }

    /// Gives `period` in `into` what `from` knew in that period. Labels stay as they are.
    pub fn copy_known(&self, period: Period, from: &Cells, into: &mut Cells) {
        for cell in self.grid.cells_of(period) {
            into.unchanged[cell] = from.unchanged[cell];
            into.known[cell] = from.known[cell];
            into.features
                .iter_mut()
                .zip(&from.features)
                .for_each(|(into, from)| into[cell] = from[cell]);
        }
    }

    /// The usable rows.
    pub fn sample(&self, cells: &Cells) -> Sample {
        let rows = self.grid.in_time_order(|cell| self.is_usable(cells, cell));
        self.gather(cells, &rows[rows.partition_point(|&(period, ..)| period < self.from)..])
    }

    /// Those of them in the periods that are `wanted`.
    pub fn sample_of(&self, cells: &Cells, wanted: impl Fn(Period) -> bool) -> Sample {
        self.gather(
            cells,
            &self.usable_cells(cells).filter(|&(period, ..)| wanted(period)).sorted().collect_vec(),
        )
    }

    /// The `(period, entity, cell)` of each usable row, by entity.
    pub fn usable_cells<'a>(
        &'a self,
        cells: &'a Cells,
    ) -> impl Iterator<Item = (Period, usize, usize)> + 'a {
        self.grid
            .cells()
            .filter(|&(period, _, cell)| period >= self.from && self.is_usable(cells, cell))
    }

    fn is_usable(&self, cells: &Cells, cell: usize) -> bool {
        cells.labels[cell].is_finite() && self.is_ready(cells, cell)
    }

    /// Whether all that its forecast needs is known.
    fn is_ready(&self, cells: &Cells, cell: usize) -> bool {
        cells.features.iter().all(|feature| feature[cell].is_finite())
            && (!self.target.is_quantity() || cells.known[cell].is_finite())
    }

    /// Each entity's latest row with all its features, if its outcome is still open.
    pub fn open_rows(&self, cells: &Cells) -> Sample {
        let ready = self.grid.cells().filter(|&(_, _, cell)| self.is_ready(cells, cell));
        let latest = ready.coalesce(|a, b| if a.1 == b.1 { Ok(b) } else { Err((a, b)) });
        let is_open = |&(period, _, cell): &(Period, usize, usize)| {
            cells.labels[cell].is_nan()
                && period + self.reach.horizon + self.reach.delay >= self.calendar().len()
        };
        self.gather(cells, &latest.filter(is_open).sorted().collect_vec())
    }

    fn gather(&self, cells: &Cells, rows: &[(Period, usize, usize)]) -> Sample {
        let names = self.features.iter().map(|feature| feature.name().to_owned()).collect();
        let mut sample = Sample::gather(cells, rows, names, self.calendar().len(), self.reach);
        sample.past = (self.target.across.is_none() && !self.is_two_valued).then(|| OwnPast {
            known: cells.known.clone(),
            spans: self.grid.spans.clone(),
            lap: self.lap,
            outlook: self.outlook(),
            sums: Default::default(),
        });
        sample
    }

    /// The target's column as a path to draw, for up to `most` entities. Returns are added up.
    pub fn paths(
        &self,
        snapshot: Snapshot,
        cumulative: bool,
        most: usize,
    ) -> Result<Vec<Vec<f64>>> {
        let add = |total: &mut f64, value: f64| {
            *total += if value.is_nan() { 0.0 } else { value };
            Some(if value.is_nan() { value } else { *total })
        };
        let along = |values: Vec<f64>| {
            if cumulative { values.into_iter().scan(0.0, add).collect() } else { values }
        };
        let cells = self.grid.map(snapshot.frame(), &snapshot.values(&self.target.column)?, along);
        let mut paths =
            vec![vec![f64::NAN; self.calendar().len()]; most.min(snapshot.frame().entities.len())];
        for (period, entity, cell) in self.grid.cells().take_while(|&(_, entity, _)| entity < most)
        {
            paths[entity][period] = cells[cell];
        }
        Ok(paths)
    }

    /// From the first period with a usable row to the last, or why there is none.
    #[inline(never)]
    pub fn usable_span(&self, cells: &Cells, sample: &Sample) -> Result<Range<Period>> {
        if let Some(span) = sample.span() {
            return Ok(span);
        }
        let available = counted(self.calendar().len(), "period");
        let is_empty = |values: &Vec<f64>| !values.iter().any(|value| value.is_finite());
        if is_empty(&cells.labels) {
            let column = quoted(&self.target.column);
            let horizon = grouped(self.reach.horizon);
            let message = format!(
                "No label of {column} can be finished with a horizon of {horizon} in {available}. \
                 Shorten the horizon."
            );
            return Err(Refusal::new(message).at("/target/horizon"));
        }
        if self.grid.cells().any(|(_, _, cell)| self.is_usable(cells, cell)) {
            let message = format!(
                "No usable row is left from {} on. Choose an earlier date.",
                self.calendar().spoken(self.from)
            );
            return Err(Refusal::new(message).or_fix("Remove the date", "", ()).at("/data/from"));
        }
        let message =
            match self.features.iter().zip(&cells.features).find(|(_, values)| is_empty(values)) {
                Some((feature, _)) => format!(
                    "The feature {} never has a value: it needs {} in a row, with no gap, and the \
                     data has {available}. Shorten its window or lag, or remove it.",
                    quoted(feature.name()),
                    counted(feature.memory() + 1, "period")
                ),
                None => format!(
                    "None of the {available} has the target and every feature at once. Shorten \
                     the windows, or remove the features with the fewest values."
                ),
            };
        Err(Refusal::new(message).at("/features"))
    }
}

/// The features that `pattern` stands for. A pattern never picks up the target.
fn matching<'a>(
    history: &'a History,
    pattern: &Feature,
    target: &Target,
) -> Result<Vec<(&'a Column, Feature)>> {
    let refusal = match history.column(&pattern.column) {
        Ok(column) => return Ok(vec![(column, pattern.clone())]),
        Err(refusal) => refusal.at("/column"),
    };
    let spell_out = |column: &'a Column| {
        let name = pattern.name.as_ref().map(|name| {
            if name.contains('*') {
                name.replace(&pattern.column, &column.name)
            } else {
                format!("{name} {}", column.name)
            }
        });
        (column, Feature { name, column: column.name.clone(), ..pattern.clone() })
    };
    let matches = |column: &&Column| column.name != target.column && pattern.reads(&column.name);
    Some(history.columns.iter().filter(matches).map(spell_out).collect_vec())
        .filter(|found| !found.is_empty())
        .ok_or(refusal)
}
