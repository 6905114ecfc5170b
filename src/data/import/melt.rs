//! Tables with periods, vintages or entities across the top, rewritten with those down the side.

use super::date::{self, LATEST_SHORT_YEAR, Order};
use super::date_code::Code;
use super::grid::Grid;
use super::number::{is_missing, is_number, is_text};
use super::table::Table;
use super::{header, hints};
use crate::data::reading::Reading;
use crate::data::{Column, Frame, History};
use crate::refusal::Result;
use crate::time::{DAY, Frequency, Moment};
use crate::words::counted;
use itertools::Itertools;
use std::ops::Range;

/// Each row gives one for each of `melted`: its `kept` cells, that column's labels, and the value.
fn melt(
    grid: &Grid,
    rows: &[u32],
    kept: &[usize],
    melted: &[(usize, Vec<String>)],
    names: Vec<String>,
) -> Result<Table> {
    let mut long = Grid::new(grid.separator);
    for (&row, (column, labels)) in rows.iter().cartesian_product(melted) {
        let cell = |&column: &usize| grid.cell(row as usize, column);
        long.push(
            grid.line(row as usize),
            kept.iter().map(cell).chain(labels.iter().map(String::as_str)).chain([cell(column)]),
        )?;
    }
    Ok(Table {
        rows: (0..long.len() as u32).collect(),
        grid: long,
        names: header::distinct(names),
        pairs: None,
    })
}

/// The columns of `row` that are headed by periods, if all from there on are.
fn period_labels(grid: &Grid, row: usize) -> Option<Range<usize>> {
    let label = |column: usize| {
        date::parse(grid.cell(row, column)).or_else(|| {
            [Code::Year, Code::YearMonth].iter().find_map(|code| code.parse(grid.cell(row, column)))
        })
    };
    let first = (0..grid.width(row)).find(|&column| label(column).is_some())?;
    let labels = first
        ..(first..grid.width(row))
            .find(|&column| label(column).is_none())
            .unwrap_or(grid.width(row));
    let only_names = (0..first)
        .chain(labels.end..grid.width(row))
        .all(|column| !is_number(grid.cell(row, column)));
    let numbers: Option<Vec<f64>> =
        labels.clone().map(|column| grid.cell(row, column).parse().ok()).collect();
    // Bare numbers could be data, unless they step like years or months.
    let steps_evenly = |numbers: Vec<f64>| {
        numbers.len() > 2
            && numbers
                .windows(2)
                .all(|pair| [1.0, 3.0, 5.0, 10.0, 89.0, 91.0].contains(&(pair[1] - pair[0]).abs()))
    };
    let distinct = labels.clone().map(|column| grid.cell(row, column)).all_unique();
    (only_names
        && distinct
        && labels.len() > (grid.filled_width(row) - labels.end).max(1)
        && numbers.is_none_or(steps_evenly))
    .then_some(labels)
}

/// A table with a column for each period, as the World Bank gives it.
#[inline(never)]
pub fn period_columns(
    grid: &Grid,
    named: Option<usize>,
    reading: &mut Reading,
) -> Result<Option<Table>> {
    let mut top = named.map_or(0..grid.len().min(40), |row| row..row + 1);
    let Some((header, labels)) = top.find_map(|row| Some((row, period_labels(grid, row)?))) else {
        return Ok(None);
    };
    let has_values =
        |&row: &usize| labels.clone().map(|column| grid.cell(row, column)).any(is_number);
    let rows = (header + 1..grid.len())
        .take_while(|&row| period_labels(grid, row).is_none())
        .filter(has_values)
        .map(|row| row as u32)
        .collect_vec();
    // Dates down the side as well make the top row vintages, and numbers above make it a row of
    // data.
    let is_dated = |&row: &u32| {
        (0..labels.start)
            .map(|column| grid.cell(row as usize, column))
            .any(|cell| date::parse(cell).or(Code::Year.parse(cell)).is_some())
    };
    let is_data =
        header > 0 && has_values(&(header - 1)) && grid.filled_width(header - 1) >= labels.end;
    if rows.is_empty() || is_data || rows.iter().take(20).all(is_dated) {
        return Ok(None);
    }
    reading.header = Some(grid.line(header));
    reading.note(format!(
        "The {} run across the columns of line {}.",
        counted(labels.len(), "period"),
        grid.line(header)
    ));
    let side_name = |column| {
        Some(grid.cell(header, column))
            .filter(|name| !name.is_empty() && !hints::is_date(name))
            .unwrap_or("series")
            .to_owned()
    };
    let names = (0..labels.start).map(side_name).chain(["date".into(), "value".into()]).collect();
    let melted = labels
        .clone()
        .map(|column| (column, vec![grid.cell(header, column).to_owned()]))
        .collect_vec();
    melt(grid, &rows, &(0..labels.start).collect_vec(), &melted, names).map(Some)
}

/// A vintage that is named after a month or quarter came out in the middle of it.
pub fn release_in(precision: Frequency, start: Moment) -> Moment {
    precision
        .months()
        .map_or(start, |months| Moment(Moment::of_month(start.month() + months / 2).0 + 14 * DAY))
}

/// The series and release date in a name such as `GDP_20220107` or `ROUTPUT65Q4`.
fn vintage_in(name: &str) -> Option<(&str, Moment)> {
    let release = |start: usize| {
        let label = &name[start..];
        let written = date::parse(label)
            .or_else(|| Code::YearMonthDay.parse(label))
            .filter(|written| written.precision != Frequency::Yearly && !written.may_swap)?;
        let first_day = written.local(Order::Month, LATEST_SHORT_YEAR)?;
        Some((
            name[..start].trim_end_matches(['_', ' ', '-', '.']),
            release_in(written.precision, first_day),
        ))
    };
    let starts = name
        .char_indices()
        .filter(|&(start, letter)| start == 0 || letter.is_ascii_digit())
        .map(|(start, _)| start);
    starts.filter(|&start| name.len() - start < 24).find_map(release)
}

/// A table with a column for each vintage, as the Philadelphia Fed and ALFRED give it. Any other is
/// returned as it is.
#[inline(never)]
pub fn vintage_columns(table: Table, reading: &mut Reading) -> Result<Table> {
    let (melted, kept): (Vec<_>, Vec<_>) =
        table.names.iter().enumerate().partition_map(|(column, name)| match vintage_in(name) {
            Some((series, release)) => itertools::Either::Left((
                column,
                vec![
                    if series.is_empty() { "value" } else { series }.to_owned(),
                    Frequency::Daily.iso(release),
                ],
            )),
            None => itertools::Either::Right(column),
        });
    let holds_values = |&column: &usize| {
        column > 0
            && !hints::is_date(&table.names[column])
            && table.column(column).any(|cell| !is_missing(cell) && !is_text(cell))
    };
    if melted.len() < 2 || kept.is_empty() || kept.iter().any(holds_values) {
        return Ok(table);
    }
    reading.note(format!(
        "Each of the {} is a vintage, dated by its name.",
        counted(melted.len(), "column")
    ));
    let names = kept
        .iter()
        .map(|&column| table.names[column].clone())
        .chain(["series", "vintage", "value"].map(String::from))
        .collect();
    melt(&table.grid, &table.rows, &kept, &melted, names)
}

/// Each column of a single series becomes an entity. `pairs` splits their names into `(entity,
/// field)`.
pub fn into_panel(
    History { frame, columns }: History,
    pairs: Option<Vec<(String, String)>>,
) -> History {
    let pairs = pairs.unwrap_or_else(|| {
        columns.iter().map(|column| (column.name.clone(), "value".into())).collect()
    });
    let entities = pairs.iter().map(|(entity, _)| entity.clone()).sorted().dedup().collect_vec();
    let frequency = frame.calendar.frequency();
    let length = frame.row_count();
    let stacked = |field: &String| {
        let mut stacked = Column::plain(field, frequency, vec![f64::NAN; length * entities.len()]);
        for (column, (entity, _)) in columns.iter().zip(&pairs).filter(|(_, pair)| pair.1 == *field)
        {
            stacked.values[entities.partition_point(|other| other < entity) * length..][..length]
                .copy_from_slice(&column.values);
            stacked.unit.clone_from(&column.unit);
        }
        stacked
    };
    let columns = pairs.iter().map(|(_, field)| field).unique().map(stacked).collect();
    let moments = vec![(0..length).map(|row| frame.moment(row)).collect(); entities.len()];
    History { frame: Frame::new(frequency, entities, &moments), columns }
}
