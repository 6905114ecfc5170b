//! Named columns over the rows of data.

use super::body::Outline;
use super::grid::Grid;
use super::number::{is_missing, is_number};
use super::{header, hints};
use crate::data::reading::Reading;
use crate::data::source::{FileChoices, Separator};
use crate::refusal::{Refusal, Result};
use crate::words::{counted, listed, quoted};
use itertools::Itertools;

pub struct Table {
    pub grid: Grid,
    pub names: Vec<String>,
    /// `(entity, field)` for each column, where the header has two rows.
    pub pairs: Option<Vec<(String, String)>>,
    pub rows: Vec<u32>,
}

impl Table {
    /// The row that the user named as the header.
    pub fn chosen_header(grid: &Grid, choices: &FileChoices) -> Result<Option<usize>> {
        let row_on = |line| {
            grid.rows_on(line..=line).next().ok_or_else(|| {
                Refusal::new(format!(
                    "Line {line} is empty or past the end, so it cannot hold the column names."
                ))
                .or_fix("Find them", "", ())
                .at("/header")
            })
        };
        choices.header.filter(|&line| line > 0).map(row_on).transpose()
    }

    #[inline(never)]
    pub fn find(
        grid: Grid,
        named: Option<usize>,
        choices: &FileChoices,
        reading: &mut Reading,
    ) -> Result<Self> {
        let outline = Outline::of(&grid, named).ok_or_else(|| {
            Refusal::new(
                "There are no rows of data: no line has a date or a number. Check that the \
                 download is complete.",
            )
        })?;
        let header = if choices.header.is_some() { named } else { header::find(&grid, &outline) };
        reading.header = Some(header.map_or(0, |row| grid.line(row)));
        let passed = (0..outline.first)
            .filter(|&row| Some(row) != header)
            .map(|row| grid.line(row))
            .collect_vec();
        if !passed.is_empty() {
            reading.note(format!("Found no data on line {}, above the table.", listed(passed)));
        }
        if header.is_none() {
            reading.note("There is no row of names, so the columns are numbered.");
        }
        let rows = outline.rows(&grid, header, reading);
        let width = rows.iter().map(|&row| grid.filled_width(row as usize)).max().unwrap_or(0);
        // R leaves its row names without a heading.
        let is_shifted = |&header: &usize| {
            let all_longer =
                rows.iter().all(|&row| grid.width(row as usize) == grid.width(header) + 1);
            let labels_rows = outline.key > 0
                || !is_number(grid.cell(outline.first, 0))
                || grid.cell(outline.first, 0) == "1";
            all_longer
                && width > grid.width(header)
                && labels_rows
                && !(outline.key == 0 && hints::is_date(grid.cell(header, 0)))
        };
        let shift =
            usize::from(grid.separator.is_some() && header.as_ref().is_some_and(is_shifted));
        if let Some(header) = header.filter(|_| grid.separator.is_some()) {
            check_widths(&grid, &rows, grid.width(header) + shift)?;
        }
        let header::Names { names, pairs } =
            header::names(&grid, &outline, header, width.max(outline.key + 1), shift);
        Ok(Self { grid, names, pairs, rows })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn separator(&self) -> Option<Separator> {
        self.grid.separator
    }

    pub fn line(&self, row: usize) -> usize {
        self.grid.line(self.rows[row] as usize)
    }

    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.grid.cell(self.rows[row] as usize, column)
    }

    #[inline(always)]
    pub fn is_stored(&self, row: usize, column: usize) -> bool {
        self.grid.is_stored(self.rows[row] as usize, column)
    }

    pub fn column(&self, column: usize) -> impl DoubleEndedIterator<Item = &str> + Clone {
        (0..self.len()).map(move |row| self.cell(row, column))
    }

    /// The first few cells that hold something.
    pub fn sample(&self, column: usize) -> Vec<&str> {
        self.column(column).filter(|cell| !is_missing(cell)).take(300).collect()
    }

    /// Whether the column only numbers the rows. Those that were filtered or sorted keep their old
    /// numbers.
    pub fn counts_rows(&self, column: usize) -> bool {
        let numbers: Option<Vec<usize>> =
            self.column(column).map(|cell| cell.parse().ok()).collect();
        numbers.is_some_and(|numbers| {
            numbers.iter().all(|&number| number < 3 * self.len()) && numbers.iter().all_unique()
        })
    }

    /// A cell and where it is, to start a sentence with.
    pub fn place(&self, row: usize, column: usize) -> String {
        format!(
            "Line {}, column {}: {}",
            self.line(row),
            quoted(&self.names[column]),
            quoted(self.cell(row, column))
        )
    }
}

/// A number past the last name means that a separator stands inside a number, and has moved the
/// cells after it.
#[inline(never)]
fn check_widths(grid: &Grid, rows: &[u32], named: usize) -> Result<()> {
    let overflows =
        |&row: &usize| grid.width(row) > named && grid.cells(row).skip(named).any(is_number);
    let Some(row) = rows.iter().map(|&row| row as usize).find(overflows) else { return Ok(()) };
    let line = grid.line(row);
    let cells = counted(grid.filled_width(row), "cell");
    let extra = quoted(grid.cell(row, grid.filled_width(row) - 1));
    Err(Refusal::new(format!(
        "Line {line} has {cells}, ending in {extra}, but the header names {named}. If a number \
         holds the separator, put it in quotation marks; otherwise name the extra column."
    )))
}
