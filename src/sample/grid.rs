//! The periods that an experiment counts, and a cell for each entity in each of them.

use crate::data::{Column, Frame, Placing};
use crate::time::{Calendar, Frequency, Period};
use itertools::Itertools;
use std::ops::Range;

/// Cells go by entity, then by period, so that an entity's series is one slice.
pub struct Grid {
    pub calendar: Calendar,
    /// The grid's period for each of the frame's, if it is counted.
    of_frame: Vec<Option<u32>>,
    /// Each entity's periods and first cell.
    pub spans: Vec<(Range<Period>, usize)>,
    pub cell_count: usize,
}

/// For each of the frame's periods, whether it is counted. The first of `columns` is the target.
///
/// Monthly and slower data count them all. Other data count the dates on which a column of the
/// target's own file has a value, but never a weekend day on which the target does not trade.
pub fn counted_periods(frame: &Frame, columns: &[&Column]) -> Vec<bool> {
    const SATURDAY: i64 = 5;
    let frequency = frame.calendar.frequency();
    let target = columns[0];
    let mut counted = vec![frequency.months().is_some(); frame.calendar.len()];
    // A slower column has been carried onto every date, so it only decides where nothing else does.
    let decides = |column: &&&Column| {
        column.origin.placing != Placing::Carried
            && (column.origin.file == target.origin.file
                || target.origin.placing == Placing::Carried)
    };
    let mut deciding = columns.iter().filter(decides).collect_vec();
    if deciding.is_empty() {
        deciding.push(&target);
    }
    let is_weekend =
        |row: usize| frequency == Frequency::Daily && frame.moment(row).weekday() >= SATURDAY;
    let has_weekends = target.values.iter().positions(|value| !value.is_nan()).any(is_weekend);
    for column in deciding {
        for row in column.values.iter().positions(|value| !value.is_nan()) {
            let period = frame.period(row);
            counted[period] = counted[period] || has_weekends || !is_weekend(row);
        }
    }
    counted
}

impl Grid {
    /// Each entity gets `before` and `after` more periods than it has data for, which labels and
    /// lags reach from.
    #[inline(never)]
    pub fn new(frame: &Frame, counted: &[bool], before: usize, after: usize) -> Self {
        let calendar = frame.calendar.keeping(counted.iter().positions(|&counted| counted));
        let mut numbers = 0..;
        let of_frame = counted
            .iter()
            .map(|&counted| if counted { numbers.next() } else { None })
            .collect_vec();
        let mut cell_count = 0;
        let mut span = |entity| {
            let periods = || {
                frame
                    .rows(entity)
                    .filter_map(|row| of_frame[frame.period(row)])
                    .map(|period| period as Period)
            };
            let ends = periods().next().zip(periods().next_back());
            let span = ends.map_or(0..0, |(first, last)| {
                first.saturating_sub(before)..(last + 1 + after).min(calendar.len())
            });
            let first_cell = cell_count;
            cell_count = span.len().saturating_add(cell_count);
            (span, first_cell)
        };
        let spans = (0..frame.entities.len()).map(&mut span).collect();
        Self { calendar, of_frame, spans, cell_count }
    }

    /// A value for each cell: `along` turns one entity's series into another of the same length.
    #[inline(never)]
    pub fn map(
        &self,
        frame: &Frame,
        values: &[f64],
        along: impl Fn(Vec<f64>) -> Vec<f64>,
    ) -> Vec<f64> {
        let mut cells = Vec::with_capacity(self.cell_count);
        for (entity, (span, _)) in self.spans.iter().enumerate() {
            let mut series = vec![f64::NAN; span.len()];
            for row in frame.rows(entity) {
                if let Some(period) = self.of_frame[frame.period(row)] {
                    series[period as Period - span.start] = values[row];
                }
            }
            cells.extend(along(series));
        }
        cells
    }

    /// Every `(period, entity, cell)`, by entity.
    pub fn cells(&self) -> impl Iterator<Item = (Period, usize, usize)> + '_ {
        let spans = self.spans.iter().enumerate();
        spans.flat_map(|(entity, (span, first))| {
            span.clone().zip(*first..).map(move |(period, cell)| (period, entity, cell))
        })
    }

    /// The `(period, entity, cell)` of the cells to `keep`, by period and then by entity.
    pub fn in_time_order(&self, keep: impl Fn(usize) -> bool) -> Vec<(Period, usize, usize)> {
        let mut kept = self.cells().filter(|&(_, _, cell)| keep(cell)).collect_vec();
        kept.sort_by_key(|&(period, _, _)| period);
        kept
    }

    /// The values of `cells` on the rows of `frame`.
    pub fn rows(&self, frame: &Frame, cells: &[f64]) -> Vec<f64> {
        let rows = (0..frame.entities.len())
            .flat_map(|entity| frame.rows(entity).map(move |row| (entity, row)));
        let value = |(entity, row)| {
            Some(cells[self.cell(self.of_frame[frame.period(row)]? as Period, entity)])
        };
        rows.map(|place| value(place).unwrap_or(f64::NAN)).collect()
    }

    pub fn cell(&self, period: Period, entity: usize) -> usize {
        let (span, first) = &self.spans[entity];
        first + period - span.start
    }

    pub fn cells_of(&self, period: Period) -> impl Iterator<Item = usize> + '_ {
        self.spans
            .iter()
            .filter(move |(span, _)| span.contains(&period))
            .map(move |(span, first)| first + period - span.start)
    }
}
