//! What each row of a table is about, and rows that are about the same thing.

use super::labels::Labels;
use super::numbers::Numbers;
use super::table::Table;
use super::{dates, strays, vintage_matrix, ways_out};
use crate::data::Frame;
use crate::data::reading::Reading;
use crate::data::source::{FileChoices, Keep, Role};
use crate::refusal::{Refusal, Result};
use crate::time::{Frequency, Moment};
use crate::words::{counted, quoted};
use itertools::Itertools;
use std::collections::BTreeMap;

/// What one row of the table is about. Entries sort into the order of a frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub entity: u32,
    pub moment: Moment,
    pub variable: u32,
    pub release: Moment,
    pub row: u32,
    /// Its row in the frame, once that is made.
    pub place: u32,
}

/// Each entity's distinct moments. `entries` are in order.
#[inline(never)]
pub fn moments_of(entries: &[Entry], entities: usize) -> Vec<Vec<Moment>> {
    let mut moments = vec![Vec::new(); entities];
    for own in entries.chunk_by(|a, b| a.entity == b.entity) {
        let distinct = &mut moments[own[0].entity as usize];
        distinct.extend(own.iter().map(|entry| entry.moment));
        distinct.dedup();
    }
    moments
}

/// An entry for each row that has a date, and the precision of those dates.
#[inline(never)]
pub fn of(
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
            let number = |series| {
                Some((
                    Moment(*counts.entry(series).and_modify(|count| *count += 1).or_insert(1)),
                    0,
                ))
            };
            dates::Dates {
                stamps: entities.of_row.iter().zip(&variables.of_row).map(number).collect(),
                precision: Frequency::Undated,
                have_offsets: false,
            }
        }
    };
    // One file writes all its dates the same way round.
    let same_order =
        FileChoices { day_first: choices.day_first.or(reading.day_first), ..choices.clone() };
    let releases = with(Role::Vintage)
        .first()
        .map(|&column| dates::read(table, column, &[], &same_order, reading))
        .transpose()?;
    let entry = |row: usize| {
        let release = releases.as_ref().map_or(Some(Moment(0)), |all| {
            all.stamps[row].map(|(start, _)| vintage_matrix::release_in(all.precision, start))
        })?;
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
            "No row has a date that can be read. Write dates as 2021-03-31, or choose another \
             column.",
        ));
    }
    if dates.precision == Frequency::Undated {
        return Ok((entries, dates.precision));
    }
    if !choices.keep_stray_dates {
        strays::leave_out(&mut entries, table, with(Role::Date)[0], reading);
    }
    // A closing time on each day's one row is no reason to leave the local date. Several a day are
    // put on one clock.
    entries.sort_unstable();
    let offset =
        |entry: &Entry| dates.stamps[entry.row as usize].map_or(0, |(_, offset)| i64::from(offset));
    let differ = |a: &Entry, b: &Entry| {
        a.moment != b.moment || (offset(a) != offset(b) && a.moment != a.moment.midnight())
    };
    let intraday = entries
        .iter()
        .tuple_windows()
        .any(|(a, b)| a.entity == b.entity && differ(a, b) && a.moment.day() == b.moment.day());
    let converts = intraday && !entries.iter().map(offset).all_equal();
    if converts {
        reading.note("The times have different offsets, so all were converted to UTC.");
    }
    reading.utc_offset =
        (intraday && dates.have_offsets).then(|| if converts { 0 } else { offset(&entries[0]) });
    for entry in &mut entries {
        entry.moment = if intraday {
            Moment(entry.moment.0 - if converts { offset(entry) } else { 0 })
        } else {
            entry.moment.midnight()
        };
    }
    Ok((
        entries,
        if dates.precision == Frequency::Daily { Frequency::Intraday } else { dates.precision },
    ))
}

/// Merges rows that repeat each other, and refuses ones that disagree.
#[inline(never)]
pub fn each_once(
    mut entries: Vec<Entry>,
    table: &Table,
    frame: &Frame,
    numbers: &[Numbers],
    choices: &FileChoices,
    reading: &mut Reading,
) -> Result<Vec<Entry>> {
    let mut repeats = 0;
    let mut conflicts = Vec::new();
    entries.dedup_by(|later, kept| {
        if (later.place, later.variable, later.release) != (kept.place, kept.variable, kept.release)
        {
            return false;
        }
        let differs = |column: &Numbers| {
            column.values[kept.row as usize].to_bits()
                != column.values[later.row as usize].to_bits()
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
    let first = first as usize;
    let second = second as usize;
    let date = frame.calendar.iso(frame.period(row as usize));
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
        return Err(ways_out::of_conflicts(&problem, &entries, repeats, table, choices, reading));
    };
    let text = format!(
        "{problem} Kept the {} in such cases, which left out {} of {}.",
        crate::words::key_of(&keep),
        crate::words::grouped(conflicts.len()),
        counted(table.len(), "row")
    );
    reading.note_with_undo(text, "Stop at them", "/duplicates", ());
    Ok(entries)
}
