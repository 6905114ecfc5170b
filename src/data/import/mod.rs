//! Files as people save them, to a [`History`].
//!
//! Bytes become a grid of cells (`container`, `text`, `cut`, `workbook`, `sheet`), the table is
//! found in the grid (`reshape`, `body`, `header`, `melt`), its columns get roles (`roles`,
//! `dating`, `keys`, `vintages`), their cells are read (`dates`, `parts`, `numbers`), and the rows
//! are put in order (`assemble`). `timing` says when each value is known, and `join` combines files
//! by that. Every guess is recorded in a [`Reading`].

mod assemble;
mod bars;
mod body;
mod container;
mod convert;
mod cut;
mod cutoffs;
mod date;
mod date_code;
mod dates;
mod dating;
mod entries;
mod flags;
mod grid;
mod groups;
mod header;
mod hints;
mod join;
mod keys;
mod label_ends;
mod labels;
mod melt;
mod number;
mod numbering;
mod numbers;
mod parts;
mod reshape;
mod roles;
mod sentinels;
mod sheet;
mod spacing;
mod strays;
mod table;
mod text;
mod timing;
mod vintage_matrix;
mod vintages;
mod ways_out;
mod workbook;

pub use container::documents_in;

use super::History;
use super::reading::Reading;
use super::source::{Data, FileChoices, Role};
use crate::refusal::{Refusal, Result};
use crate::time::{Calendar, Frequency, Moment};
use crate::words::counted;

/// Told the share of the work that is done.
pub type Progress<'a> = &'a dyn Fn(f64);

/// Reads and joins the files of `data`. `open` gives the bytes of the `index`th.
pub fn load(
    data: &Data,
    mut open: impl FnMut(usize) -> Result<Vec<u8>>,
    readings: &mut Vec<Reading>,
    progress: Progress,
) -> Result<History> {
    let files = data.files();
    let mut histories = Vec::new();
    for (index, (path, choices)) in files.iter().enumerate() {
        let file = data.example_at(index).map_or(choices.file.as_str(), |example| example.file);
        let mut reading = Reading { file: file.into(), ..Reading::default() };
        let progress = |share| progress((index as f64 + share) / files.len() as f64);
        let history = open(index).and_then(|bytes| read(bytes, choices, &mut reading, &progress));
        let history = history.map_err(|refusal| about(&reading, refusal).at(path));
        readings.push(reading);
        histories.push(history?);
    }
    join::join(histories, data, readings).map_err(|refusal| refusal.at("/data"))
}

/// With the file's name before its message.
pub fn about(reading: &Reading, refusal: Refusal) -> Refusal {
    Refusal { message: format!("{}: {}", reading.file, refusal.message), ..refusal }
}

pub fn read(
    bytes: Vec<u8>,
    choices: &FileChoices,
    reading: &mut Reading,
    progress: Progress,
) -> Result<History> {
    let grid = container::open(bytes, choices, reading, &|share| progress(share / 2.0))?;
    let table = reshape::table(grid, choices, reading)?;
    let roles = roles::assign(&table, choices, reading)?;
    reading.may_turn =
        choices.layout.is_none() && table.names.len() > table.len() && !roles.contains(&Role::Date);
    let mut history =
        assemble::history(table, &roles, choices, reading, &|share| progress(0.5 + share / 2.0))?;
    bars::mark(&mut history);
    reading.frequency = Some(history.frame.calendar.frequency());
    report_holes(&history.frame.calendar, reading);
    Ok(history)
}

fn report_holes(calendar: &Calendar, reading: &mut Reading) {
    let holes = calendar.holes();
    let Some(&longest) = holes.iter().max_by_key(|&&period| calendar.gap_before(period)) else {
        return;
    };
    let before = calendar.spoken(longest - 1);
    let after = calendar.spoken(longest);
    reading.note(match holes.len() {
        1 => {
            format!("There is a hole with no rows between {before} and {after}. No label spans it.")
        }
        count => format!(
            "The dates have {}, the longest between {before} and {after}. No label spans one.",
            counted(count, "long hole")
        ),
    });
}

/// The last instant of a date that was typed without ambiguity.
pub fn end_of(text: &str) -> Option<Moment> {
    let written = date::parse(text).filter(|written| !written.may_swap)?;
    let moment = written.local(date::Order::Month, date::LATEST_SHORT_YEAR)?;
    Some(if written.time == 0 {
        written.precision.max(Frequency::Daily).end(moment)
    } else {
        moment
    })
}
