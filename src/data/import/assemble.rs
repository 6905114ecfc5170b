//! A table with roles to a history: rows in order, each once.

use super::date::{LATEST_SHORT_YEAR, Order};
use super::labels::Labels;
use super::numbers::Numbers;
use super::table::Table;
use super::{Progress, date, dates, header, hints, melt, numbers};
use crate::data::reading::{Reading, check_shape};
use crate::data::source::{FileChoices, Keep, Role};
use crate::data::{Column, Frame, History, Revisions};
use crate::refusal::{Refusal, Result};
use crate::time::{DAY, Frequency, Moment};
use crate::words::{counted, quoted};
use itertools::Itertools;
use std::collections::BTreeMap;

/// What one row of the table is about. Entries sort into the order of a frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    entity: u32,
    moment: Moment,
    variable: u32,
    release: Moment,
    row: u32,
}

/// An entry with its row in the frame.
type Placed = (u32, Entry);

pub fn history(
    table: Table,
    roles: &[Role],
    choices: &FileChoices,
    reading: &mut Reading,
    progress: Progress,
) -> Result<History> {
    let with = |role: Role| roles.iter().positions(|&own| own == role).collect_vec();
    let [entities, variables] =
        [Role::Entity, Role::Variable].map(|role| Labels::of(&table, &with(role), choices, reading));
    let (mut entries, precision) = entries(&table, &with, &entities, &variables, choices, reading)?;
    let value_columns = with(Role::Value);
    let numbers = numbers::read(&table, &value_columns, choices, reading, progress)?;
    entries.sort_unstable();
    let moments_of = |entries: &[Entry]| {
        let mut moments = vec![Vec::new(); entities.names.len()];
        entries
            .iter()
            .dedup_by(|a, b| (a.entity, a.moment) == (b.entity, b.moment))
            .for_each(|entry| moments[entry.entity as usize].push(entry.moment));
        moments
    };
    let moments = moments_of(&entries);
    let frequency = match precision {
        Frequency::Undated => precision,
        _ => choices
            .spacing
            .filter(|&spacing| spacing != Frequency::Undated)
            .unwrap_or_else(|| Frequency::of(&moments).max(precision)),
    };
    let frame = Frame::new(frequency, entities.names, &moments);
    let mut placed = entries
        .into_iter()
        .map(|entry| (frame.row_of(entry.entity as usize, entry.moment) as u32, entry))
        .collect_vec();
    placed.sort_by_key(|(row, entry)| (*row, entry.variable, entry.release, entry.row));
    let placed = each_once(placed, &table, &frame, &numbers, choices, reading)?;

    let name = |variable: &String, column: usize| match (variable.as_str(), &table.names[column]) {
        ("", name) => name.clone(),
        (_, name) if value_columns.len() == 1 || hints::is_value(name) => variable.clone(),
        (_, name) => format!("{variable} {name}"),
    };
    let count = variables.names.len() * value_columns.len();
    check_shape(0, count, count as u64 * frame.row_count() as u64)?;
    let names = header::distinct(
        variables
            .names
            .iter()
            .cartesian_product(&value_columns)
            .map(|(variable, &column)| name(variable, column))
            .collect(),
    );
    let ends = with(Role::VintageEnd).first().map(|&column| table.column(column).map(day_after).collect_vec());
    let pairs =
        table.pairs.as_ref().map(|pairs| value_columns.iter().map(|&column| pairs[column].clone()).collect_vec());
    let has_vintages = roles.contains(&Role::Vintage);
    drop(table);

    let mut by_variable = vec![Vec::new(); variables.names.len()];
    placed.into_iter().for_each(|(row, entry)| by_variable[entry.variable as usize].push((row, entry)));
    let column = |((placed, numbers), name): ((&Vec<Placed>, &Numbers), String)| {
        let revisions = has_vintages.then(|| revisions(placed, &numbers.values, ends.as_deref(), frame.row_count()));
        let values =
            revisions.as_ref().map(|all| all.as_of(Moment(i64::MAX), frame.row_count())).unwrap_or_else(|| {
                let mut values = vec![f64::NAN; frame.row_count()];
                placed.iter().for_each(|(row, entry)| values[*row as usize] = numbers.values[entry.row as usize]);
                values
            });
        Column { name, unit: numbers.unit.into(), frequency, values, revisions }
    };
    let columns = by_variable.iter().cartesian_product(&numbers).zip(names).map(column).collect_vec();
    reading.is_wide = !frame.is_panel() && !has_vintages && columns.len() > 1;
    let mut history = History { frame, columns };
    if choices.panel && reading.is_wide {
        history = melt::into_panel(history, pairs.filter(|_| variables.names.len() == 1));
    }
    history.columns.retain(|column| column.values.iter().any(|value| !value.is_nan()));
    if history.columns.is_empty() {
        return Err(Refusal::new("There are no data: every value is missing."));
    }
    Ok(history)
}

/// An entry for each row that has a date, and the precision of those dates.
fn entries(
    table: &Table,
    with: &dyn Fn(Role) -> Vec<usize>,
    entities: &Labels,
    variables: &Labels,
    choices: &FileChoices,
    reading: &mut Reading,
) -> Result<(Vec<Entry>, Frequency)> {
    let dates = match with(Role::Date).first() {
        Some(&column) => dates::read(table, column, &with(Role::DatePart), choices, reading)?,
        None => {
            let mut counts = BTreeMap::new();
            let number = |series| Some((Moment(*counts.entry(series).and_modify(|count| *count += 1).or_insert(1)), 0));
            dates::Dates {
                stamps: entities.of_row.iter().zip(&variables.of_row).map(number).collect(),
                precision: Frequency::Undated,
            }
        }
    };
    // One file writes all its dates the same way round.
    let same_order = FileChoices { day_first: choices.day_first.or(reading.day_first), ..choices.clone() };
    let releases =
        with(Role::Vintage).first().map(|&column| dates::read(table, column, &[], &same_order, reading)).transpose()?;
    let entry = |row: usize| {
        let release = releases
            .as_ref()
            .map_or(Some(Moment(0)), |all| all.stamps[row].map(|(start, _)| melt::release_in(all.precision, start)))?;
        Some(Entry {
            entity: entities.of_row[row],
            moment: dates.stamps[row]?.0,
            variable: variables.of_row[row],
            release,
            row: row as u32,
        })
    };
    let mut entries = (0..table.len()).filter_map(entry).collect_vec();
    if entries.is_empty() {
        return Err(Refusal::new(
            "No row has a date that can be read. Write dates as 2021-03-31, or choose another column.",
        ));
    }
    if dates.precision == Frequency::Undated {
        return Ok((entries, dates.precision));
    }
    // A closing time on each day's one row is no reason to leave the local date. Several a day are put on one clock.
    entries.sort_unstable();
    let offset = |entry: &Entry| dates.stamps[entry.row as usize].map_or(0, |(_, offset)| i64::from(offset));
    let differ =
        |a: &Entry, b: &Entry| a.moment != b.moment || (offset(a) != offset(b) && a.moment != a.moment.midnight());
    let intraday = entries
        .iter()
        .tuple_windows()
        .any(|(a, b)| a.entity == b.entity && differ(a, b) && a.moment.day() == b.moment.day());
    let converts = intraday && !entries.iter().map(offset).all_equal();
    if converts {
        reading.note("The times have different offsets, so all were converted to UTC.");
    }
    for entry in &mut entries {
        entry.moment = if intraday {
            Moment(entry.moment.0 - if converts { offset(entry) } else { 0 })
        } else {
            entry.moment.midnight()
        };
    }
    Ok((entries, if dates.precision == Frequency::Daily { Frequency::Intraday } else { dates.precision }))
}

/// Merges rows that repeat each other, and refuses ones that disagree.
fn each_once(
    mut placed: Vec<Placed>,
    table: &Table,
    frame: &Frame,
    numbers: &[Numbers],
    choices: &FileChoices,
    reading: &mut Reading,
) -> Result<Vec<Placed>> {
    let (mut repeats, mut conflicts) = (0, Vec::new());
    placed.dedup_by(|(row, later), (kept_row, kept)| {
        if (*row, later.variable, later.release) != (*kept_row, kept.variable, kept.release) {
            return false;
        }
        let differs = |column: &Numbers| {
            column.values[kept.row as usize].to_bits() != column.values[later.row as usize].to_bits()
        };
        if numbers.iter().any(differs) {
            conflicts.push((kept.row, later.row, *row))
        } else {
            repeats += 1
        }
        if choices.duplicates == Some(Keep::Last) {
            *kept = *later;
        }
        true
    });
    if repeats > 0 {
        reading.note(format!("Merged {} that exactly repeated another.", counted(repeats, "row")));
    }
    let Some(&(first, second, row)) = conflicts.iter().min() else { return Ok(placed) };
    let entity = if frame.is_panel() {
        format!(" and {}", quoted(&frame.entities[frame.entity(row as usize)]))
    } else {
        String::new()
    };
    let (first, second, date) = (first as usize, second as usize, frame.calendar.iso(frame.period(row as usize)));
    let differing = (0..table.names.len())
        .filter(|&column| reading.columns[column].role == Role::Value)
        .find(|&column| table.cell(first, column) != table.cell(second, column));
    let cells = differing.map(|column| {
        format!(
            ": {} is {} and {}",
            quoted(&table.names[column]),
            quoted(table.cell(first, column)),
            quoted(table.cell(second, column))
        )
    });
    let problem = format!(
        "Lines {} and {} are different rows for {date}{entity}{}.",
        table.line(first),
        table.line(second),
        cells.unwrap_or_default()
    );
    let Some(keep) = choices.duplicates else {
        let message = format!("{problem} Remove one, say which to keep, or name the column that tells them apart.");
        return Err(Refusal::new(message).or_fix("Keep the last", "/duplicates", "last").or_fix(
            "Keep the first",
            "/duplicates",
            "first",
        ));
    };
    let text =
        format!("{problem} Kept the {} in {}.", crate::words::key_of(&keep), counted(conflicts.len(), "such case"));
    reading.note_with_undo(text, "Stop at them", "/duplicates", ());
    Ok(placed)
}

/// `None` for a blank, or for the year 9999 that stands for "still current".
fn day_after(cell: &str) -> Option<Moment> {
    let written =
        date::parse(cell).or_else(|| date::Code::YearMonthDay.parse(cell)).filter(|written| !written.may_swap)?;
    Some(Moment(written.local(Order::Month, LATEST_SHORT_YEAR)?.0 + DAY))
}

/// A value that `ends` before its next release is withdrawn in between.
fn revisions(placed: &[Placed], values: &[f64], ends: Option<&[Option<Moment>]>, row_count: usize) -> Revisions {
    let mut listed = Vec::with_capacity(placed.len());
    let last_release = placed.iter().map(|(_, entry)| entry.release).max();
    for (index, &(row, entry)) in placed.iter().enumerate() {
        listed.push((entry.release, row, values[entry.row as usize]));
        let next = placed.get(index + 1).filter(|next| next.0 == row).map(|next| next.1.release);
        // An end after the last release is only the day of the download.
        let end = ends
            .and_then(|ends| ends[entry.row as usize])
            .filter(|&end| end > entry.release && Some(end) <= last_release && next.is_none_or(|next| end < next));
        listed.extend(end.map(|end| (end, row, f64::NAN)));
    }
    Revisions::new(listed, row_count)
}
