//! Tables with periods or entities across the top, rewritten with those down the side.

use super::date_code::Code;
use super::grid::Grid;
use super::number::{is_missing, is_number};
use super::table::Table;
use super::{date, dates, header, hints, parts};
use crate::data::reading::Reading;
use crate::data::{Column, Frame, History};
use crate::refusal::{Refusal, Result};
use crate::time::Frequency;
use crate::words::{counted, listed, quoted};
use itertools::Itertools;
use std::ops::Range;

pub const AS_IT_STANDS: &str = "Read each column as a series";

/// Each row gives one for each of `melted` whose value `counts`: its `kept` cells, that column's
/// labels, and the value.
pub fn melt(
    grid: &Grid,
    rows: &[u32],
    kept: &[usize],
    melted: &[(usize, Vec<String>)],
    names: Vec<String>,
    counts: fn(&str) -> bool,
) -> Result<Table> {
    let mut long = Grid::new(grid.separator);
    for (&row, (column, labels)) in rows.iter().cartesian_product(melted) {
        let cell = |&column: &usize| grid.copy(row as usize, column);
        if counts(cell(column).text) {
            let labels = labels.iter().map(|label| label.as_str().into());
            long.push(
                grid.line(row as usize),
                kept.iter().map(cell).chain(labels).chain([cell(column)]),
            )?;
        }
    }
    if long.len() == 0 {
        return Err(Refusal::new("There are no data: every value is missing."));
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
            || date::parse(grid.cell(row as usize, labels.start)).is_some()
    };
    let is_data =
        header > 0 && has_values(&(header - 1)) && grid.filled_width(header - 1) >= labels.end;
    if rows.is_empty() || is_data || rows.iter().take(20).all(is_dated) {
        return Ok(None);
    }
    reading.header = Some(grid.line(header));
    let count = counted(labels.len(), "period");
    let text = format!("The {count} run across the columns of line {}.", grid.line(header));
    reading.note_with_undo(text, AS_IT_STANDS, "/layout", "columns");
    let side_name = |column| {
        Some(grid.cell(header, column))
            .filter(|name| {
                !name.is_empty()
                    && (!hints::is_date(name) || hints::date_unit(name) > Some(hints::Unit::Year))
            })
            .unwrap_or("series")
            .to_owned()
    };
    let names = (0..labels.start).map(side_name).chain(["date".into(), "value".into()]).collect();
    let melted = labels
        .clone()
        .map(|column| (column, vec![grid.cell(header, column).to_owned()]))
        .collect_vec();
    melt(grid, &rows, &(0..labels.start).collect_vec(), &melted, names, |_| true).map(Some)
}

/// Whether the names count from 0 or 1 to so `many`, after one of the `prefixes`.
fn count_to(names: &[String], many: usize, prefixes: &[&str]) -> Option<Vec<String>> {
    let number = |name: &String| {
        let (prefix, digits) = name.split_at(name.find(|letter: char| letter.is_ascii_digit())?);
        let prefix = prefix.trim_end_matches([' ', '_']).to_lowercase();
        parts::whole(digits).filter(|_| prefixes.contains(&prefix.as_str()))
    };
    let numbers = names.iter().map_while(number).collect_vec();
    let counts = numbers.len() == many
        && numbers[0] <= 1
        && numbers.iter().tuple_windows().all(|(a, b)| b - a == 1);
    counts.then(|| numbers.iter().map(i64::to_string).collect())
}

/// The unit and the labels, if `names` start with the months or quarters of a year.
fn parts_of_year(names: &[String], has_header: bool) -> Option<(&'static str, Vec<String>)> {
    let spelled = |precision, many| {
        let is_part =
            |name: &&String| parts::label(name).is_some_and(|part| part.precision == precision);
        Some(names.iter().take_while(is_part).cloned().collect_vec())
            .filter(|all| all.len() == many)
    };
    let unnamed = || {
        (!has_header && names.len() == 12)
            .then(|| (1..=12).map(|month| month.to_string()).collect())
    };
    let months = spelled(Frequency::Monthly, 12)
        .or_else(|| count_to(names, 12, &["", "month"]))
        .or_else(unnamed);
    months
        .map(|labels| ("month", labels))
        .or_else(|| Some(("quarter", spelled(Frequency::Quarterly, 4)?)))
}

/// The same for the hours of a day.
fn parts_of_day(names: &[String]) -> Option<(&'static str, Vec<String>)> {
    let times = names.iter().take_while(|name| date::is_time(name)).cloned().collect_vec();
    let hours = count_to(names, 24, &["", "h", "he", "hr", "hour"]);
    Some(("hour", hours.or(Some(times).filter(|times| times.len() >= 8))?))
}

/// A table of years by months or of days by hours. Any other is returned as it is.
#[inline(never)]
pub fn part_columns(table: Table, reading: &mut Reading) -> Result<Table> {
    const MOST_BESIDE: usize = 6;
    let precision =
        |column| dates::leads(&table, column).map(|date| date.precision).all_equal_value().ok();
    let found = (1..table.names.len().min(MOST_BESIDE)).find_map(|first| {
        let names = &table.names[first..];
        let has = |wanted| (0..first).any(|column| precision(column) == Some(wanted));
        let of_year = parts_of_year(names, reading.header != Some(0) || first > 1)
            .filter(|_| has(Frequency::Yearly));
        Some((first, of_year.or_else(|| parts_of_day(names).filter(|_| has(Frequency::Daily)))?))
    });
    let Some((first, (unit, labels))) = found else { return Ok(table) };
    let rest = listed(table.names[first + labels.len()..].iter().map(|name| quoted(name)));
    let left_out = if rest.is_empty() { rest } else { format!(" Left out {rest}.") };
    let text =
        format!("The {unit}s run across the columns, so they were read as one series.{left_out}");
    reading.note_with_undo(text, AS_IT_STANDS, "/layout", "columns");
    let mut names = table.names[..first].to_vec();
    if unit != "hour" && !names.iter().any(|name| hints::is_date(name)) {
        let years = (0..first).position(|column| precision(column) == Some(Frequency::Yearly));
        names[years.unwrap_or(0)] = "year".into();
    }
    names.extend([unit, "value"].map(String::from));
    let melted = (first..).zip(labels.into_iter().map(|label| vec![label])).collect_vec();
    // A first line of two years only says which years follow.
    let is_span = reading.header == Some(0) && table.grid.filled_width(table.rows[0] as usize) == 2;
    // The months still to come are blank, and are no periods yet.
    melt(
        &table.grid,
        &table.rows[usize::from(is_span)..],
        &(0..first).collect_vec(),
        &melted,
        names,
        |cell| !is_missing(cell),
    )
}

/// Series that stand side by side, each after dates of its own, go one under the other. Any other
/// table is returned as it is.
#[inline(never)]
pub fn side_by_side(table: Table, reading: &mut Reading) -> Result<Table> {
    let holds = |column, test: fn(&str) -> bool| {
        let cells = table.sample(column);
        cells.iter().filter(|cell| test(cell)).count() * 2 > cells.len()
    };
    let heading = |column: usize| {
        table.names[column].trim_end_matches(|letter: char| !letter.is_alphabetic())
    };
    let is_dates = |column| {
        table.column(column).take(20).any(|cell| !is_number(cell) && date::parse(cell).is_some())
            && holds(column, |cell| date::parse(cell).is_some())
    };
    let Some(first) = (0..table.names.len().min(2)).find(|&column| is_dates(column)) else {
        return Ok(table);
    };
    let starts_anew = |&column: &usize| {
        is_dates(column)
            && (heading(column) == heading(first)
                || heading(column) == "column"
                || table.sample(column - 1).is_empty() && hints::is_date(heading(column)))
    };
    let starts =
        [first].into_iter().chain((first + 2..table.names.len()).filter(starts_anew)).collect_vec();
    let ends = starts.iter().skip(1).copied().chain([table.names.len()]);
    let blocks = starts.iter().zip(ends).map(|(&date, end)| {
        (date, (date + 1..end).filter(|&column| holds(column, is_number)).collect_vec())
    });
    let blocks = blocks.collect_vec();
    let agree = starts.iter().all(|&date| table.column(date).eq(table.column(first)));
    if agree || blocks.iter().any(|(_, values)| values.is_empty()) {
        return Ok(table);
    }
    let text = format!(
        "There are {} side by side, each with its own dates.",
        counted(blocks.len(), "table")
    );
    reading.note_with_undo(text, "Use the first dates for all", "/layout", "columns");
    let mut long = Grid::new(table.separator());
    // A later table may be longer than the first.
    for (row, (date, values)) in
        (table.rows[0] as usize..table.grid.len()).cartesian_product(&blocks)
    {
        for &value in values.iter().filter(|_| date::parse(table.grid.cell(row, *date)).is_some()) {
            let cells = [
                table.grid.copy(row, *date),
                table.names[value].as_str().into(),
                table.grid.copy(row, value),
            ];
            long.push(table.grid.line(row), cells)?;
        }
    }
    let names = ["date", "series", "value"].map(String::from).into();
    Ok(Table { rows: (0..long.len() as u32).collect(), grid: long, names, pairs: None })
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
