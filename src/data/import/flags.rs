//! Columns of two words, such as true and false or Up and Down, read as 1 and 0.

use super::number::{is_missing, is_text};
use super::table::Table;
use crate::words::quoted;
use itertools::Itertools;

/// The word that comes later in the alphabet is 1, which puts true over false, yes over no and up
/// over down.
pub struct Flag([String; 2]);

impl Flag {
    pub fn of(table: &Table, column: usize) -> Option<Self> {
        let cells = table.column(column).filter(|cell| !is_missing(cell));
        cells.clone().next().filter(|cell| is_text(cell) && cell.contains(char::is_alphabetic))?;
        let words = cells.dedup().map(str::to_lowercase).unique().take(3).sorted().collect_vec();
        words.try_into().ok().map(Self)
    }

    pub fn value(&self, cell: &str) -> f64 {
        let word = cell.to_lowercase();
        self.0.iter().position(|own| *own == word).map_or(f64::NAN, |position| position as f64)
    }

    pub fn describe(&self, name: &str) -> String {
        format!(
            "In {}, read {} as 1 and {} as 0.",
            quoted(name),
            quoted(&self.0[1]),
            quoted(&self.0[0])
        )
    }
}
