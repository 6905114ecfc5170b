//! What the reader understood of a file, to be shown before it is trusted.

use super::source::{Decimal, Role, Separator};
use crate::refusal::{Fix, Refusal, Result};
use crate::time::Frequency;
use crate::words::grouped;
use serde::{Deserialize, Serialize};

/// Stated limits on one file, after any unpacking.
pub const MOST_BYTES: u64 = 250_000_000;
pub const MOST_ROWS: usize = 2_500_000;
pub const MOST_COLUMNS: usize = 10_000;
pub const MOST_CELLS: usize = 80_000_000;

/// Filled in as far as the reading got, so that a refused file can still be put right.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub file: String,
    /// The files in a zip, and the one that was read.
    pub members: Choice,
    pub sheets: Choice,
    pub separator: Option<Separator>,
    /// The first lines, numbered and cut into cells.
    pub top: Vec<(usize, Vec<String>)>,
    /// The line of the column names. 0 if there is none.
    pub header: Option<usize>,
    pub columns: Vec<ColumnReading>,
    /// Set if the dates could be written either way round.
    pub day_first: Option<bool>,
    /// Set for a matrix of vintages.
    pub only_changes: Option<bool>,
    pub decimal: Option<Decimal>,
    pub frequency: Option<Frequency>,
    /// For times of day that have an offset: how many milliseconds the file's clock is ahead of
    /// UTC.
    pub utc_offset: Option<i64>,
    /// Whether the value columns could be the entities of a panel.
    pub is_wide: bool,
    /// Whether it has more columns than rows and no dates, as if each row were a series.
    pub may_turn: bool,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub all: Vec<String>,
    pub chosen: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnReading {
    pub name: String,
    pub role: Role,
    pub example: String,
}

/// Something that was skipped or assumed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub text: String,
    /// How to undo it, with a path inside the file's choices.
    pub undo: Option<Fix>,
}

impl Reading {
    pub fn note(&mut self, text: impl Into<String>) {
        self.notices.push(Notice { text: text.into(), undo: None });
    }

    pub fn note_with_undo(
        &mut self,
        text: impl Into<String>,
        label: &str,
        path: &str,
        value: impl Into<serde_json::Value>,
    ) {
        self.notices.push(Notice { text: text.into(), undo: Some(Fix::new(label, path, value)) });
    }
}

/// Refuses a file by its size alone, before any of it is read.
pub fn check_size(what: &str, bytes: u64) -> Result<()> {
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    let size = bytes.div_ceil(1_000_000);
    let most = MOST_BYTES / 1_000_000;
    Err(Refusal::new(format!(
        "{what} has {size} MB, and the limit is {most} MB. Keep fewer rows or columns."
    )))
}

/// Refuses a table that is past a limit.
#[inline]
pub fn check_shape(rows: usize, columns: usize, cells: u64) -> Result<()> {
    let sizes = [
        (rows as u64, MOST_ROWS, "rows"),
        (columns as u64, MOST_COLUMNS, "columns"),
        (cells, MOST_CELLS, "cells"),
    ];
    let Some((size, most, what)) = sizes.into_iter().find(|&(size, most, _)| size > most as u64)
    else {
        return Ok(());
    };
    let size = grouped(size.try_into().unwrap_or(usize::MAX));
    let most = grouped(most);
    Err(Refusal::new(format!(
        "The table has at least {size} {what}, and the limit is {most}. Keep fewer {what}."
    )))
}
