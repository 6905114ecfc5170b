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
    /// Its row in the frame, once that is made.
    place: u32,
}

#[inline(never)]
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
    let mut moments = moments_of(&entries, entities.names.len());
    let frequency = match precision {
        Frequency::Undated => precision,
        _ => choices.spacing.filter(|&spacing| spacing != Frequency::Undated).unwrap_or_else(|| {
            let whole = Frequency::of(&moments).max(precision);
            without_partial_rows(whole, &mut entries, &mut moments, reading).unwrap_or(whole)
        }),
    };
    let frame = Frame::new(frequency, entities.names, &moments);
    let mut next = 0;
    for entry in &mut entries {
        let is_next = frame.rows(entry.entity as usize).contains(&next) && frame.moment(next) == entry.moment;
        let place = if is_next { next } else { frame.row_of(entry.entity as usize, entry.moment) };
        (entry.place, next) = (place as u32, place + 1);
    }
    entries.sort_unstable_by_key(|entry| (entry.variable, entry.place, entry.release, entry.row));
    let entries = each_once(entries, &table, &frame, &numbers, choices, reading)?;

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

    let start = |variable: usize| entries.partition_point(|entry| (entry.variable as usize) < variable);
    let by_variable = (0..variables.names.len()).map(|variable| &entries[start(variable)..start(variable + 1)]);
    let column = |((entries, numbers), name): ((&[Entry], &Numbers), String)| {
        let revisions = has_vintages.then(|| revisions(entries, &numbers.values, ends.as_deref(), frame.row_count()));
        let values =
            revisions.as_ref().map(|all| all.as_of(Moment(i64::MAX), frame.row_count())).unwrap_or_else(|| {
                let mut values = vec![f64::NAN; frame.row_count()];
                entries.iter().for_each(|entry| values[entry.place as usize] = numbers.values[entry.row as usize]);
                values
            });
        Column { name, unit: numbers.unit.into(), frequency, values, revisions }
    };
    let columns = by_variable.cartesian_product(&numbers).zip(names).map(column).collect_vec();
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

/// Each entity's distinct moments. `entries` are in order.
#[inline(never)]
fn moments_of(entries: &[Entry], entities: usize) -> Vec<Vec<Moment>> {
    let mut moments = vec![Vec::new(); entities];
    for own in entries.chunk_by(|a, b| a.entity == b.entity) {
        let distinct = &mut moments[own[0].entity as usize];
        distinct.extend(own.iter().map(|entry| entry.moment));
        distinct.dedup();
    }
    moments
}

/// A download of weeks or months often ends with today's quote, inside the period of the row before. That one row
/// would make it all daily. If so, the newer row stands for the period, and this gives the true frequency.
#[inline(never)]
fn without_partial_rows(
    whole: Frequency,
    entries: &mut Vec<Entry>,
    moments: &mut [Vec<Moment>],
    reading: &mut Reading,
) -> Option<Frequency> {
    const FEWEST_ROWS: usize = 8;
    (whole == Frequency::Daily && moments.iter().any(|own| own.len() >= FEWEST_ROWS)).then_some(())?;
    let but_last = moments.iter().map(|own| own[..own.len().saturating_sub(1)].to_vec()).collect_vec();
    let frequency = Some(Frequency::of(&but_last)).filter(|&frequency| frequency > whole)?;
    let supersede = |own: &mut Vec<Moment>| {
        let [before, last] = *own.last_chunk()?;
        (frequency.bucket(before) == frequency.bucket(last)).then(|| own.remove(own.len() - 2))
    };
    let superseded = moments.iter_mut().map(supersede).collect_vec();
    let (example, noun) = (whole.spoken(*superseded.iter().flatten().next()?), frequency.noun());
    entries.retain(|entry| superseded[entry.entity as usize] != Some(entry.moment));
    let text = format!("The last {noun} has two rows. Kept the later one, and left out that of {example}.");
    reading.note_with_undo(text, "Read it as daily", "/spacing", "daily");
    Some(frequency)
}

/// An entry for each row that has a date, and the precision of those dates.
#[inline(never)]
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
            place: 0,
        })
    };
    let mut entries = Vec::with_capacity(table.len());
    entries.extend((0..table.len()).filter_map(entry));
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
#[inline(never)]
fn each_once(
    mut entries: Vec<Entry>,
    table: &Table,
    frame: &Frame,
    numbers: &[Numbers],
    choices: &FileChoices,
    reading: &mut Reading,
) -> Result<Vec<Entry>> {
    let (mut repeats, mut conflicts) = (0, Vec::new());
    entries.dedup_by(|later, kept| {
        if (later.place, later.variable, later.release) != (kept.place, kept.variable, kept.release) {
            return false;
        }
        let differs = |column: &Numbers| {
            column.values[kept.row as usize].to_bits() != column.values[later.row as usize].to_bits()
        };
        if numbers.iter().any(differs) {
            conflicts.push((kept.row, later.row, later.place))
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
    let Some(&(first, second, row)) = conflicts.iter().min() else { return Ok(entries) };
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
    Ok(entries)
}

/// `None` for a blank, or for the year 9999 that stands for "still current".
fn day_after(cell: &str) -> Option<Moment> {
    let written =
        date::parse(cell).or_else(|| date::Code::YearMonthDay.parse(cell)).filter(|written| !written.may_swap)?;
    Some(Moment(written.local(Order::Month, LATEST_SHORT_YEAR)?.0 + DAY))
}

/// A value that `ends` before its next release is withdrawn in between.
#[inline(never)]
fn revisions(entries: &[Entry], values: &[f64], ends: Option<&[Option<Moment>]>, row_count: usize) -> Revisions {
    let mut listed = Vec::with_capacity(entries.len());
    let last_release = entries.iter().map(|entry| entry.release).max();
    for (index, entry) in entries.iter().enumerate() {
        listed.push((entry.release, entry.place, values[entry.row as usize]));
        let next = entries.get(index + 1).filter(|next| next.place == entry.place).map(|next| next.release);
        // An end after the last release is only the day of the download.
        let end = ends
            .and_then(|ends| ends[entry.row as usize])
            .filter(|&end| end > entry.release && Some(end) <= last_release && next.is_none_or(|next| end < next));
        listed.extend(end.map(|end| (end, entry.place, f64::NAN)));
    }
    Revisions::new(listed, row_count)
}
