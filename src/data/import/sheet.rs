//! One sheet of a workbook to a grid.

use super::grid::{Cell, Grid};
use super::{Progress, hints};
use crate::data::reading::{MOST_COLUMNS, Reading, check_shape};
use crate::data::source::FileChoices;
use crate::refusal::{Refusal, Result};
use crate::words::{counted, listed, quoted};
use calamine::{Data, DataRef, Dimensions, Reader, Sheets};
use jiff::SignedDuration;
use std::collections::BTreeMap;
use std::io::Cursor;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;
/// A row and a column, from 0.
type Place = (u32, u32);

/// So many empty columns or rows set a cell apart from the table.
const FAR: Place = (1000, 10);
/// More cells than this, set apart, are a table of their own.
const MOST_STRAYS: usize = 8;

pub fn unreadable(error: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!(
        "This workbook cannot be read ({error}). Remove any password, or save the sheet as CSV."
    ))
}

#[derive(Default)]
pub struct Sheet {
    pub grid: Grid,
    /// The row that is being filled, and whether each of its cells is a number.
    row: Vec<(String, bool)>,
    /// The last row and the furthest column that hold anything.
    reach: Option<Place>,
    keeps_strays: bool,
    strays: Vec<Place>,
    formulas: usize,
    /// Formulas that have no stored value, and those whose value is zero.
    uncomputed: Vec<Place>,
    zeros: usize,
}

impl Sheet {
    pub fn read(workbook: &mut Workbook, name: &str, progress: Progress) -> Result<Self> {
        let mut sheet = Self::default().with_cells(workbook, name, progress)?;
        if sheet.strays.len() > MOST_STRAYS {
            sheet = Self { keeps_strays: true, ..Self::default() }
                .with_cells(workbook, name, progress)?;
        }
        let merged = match workbook {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name).ok(),
            Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(name).ok(),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(name).ok(),
            Sheets::Ods(_) => None,
        };
        sheet.fill_down(&merged.unwrap_or_default())?;
        Ok(sheet)
    }

    fn with_cells(
        mut self,
        workbook: &mut Workbook,
        name: &str,
        progress: Progress,
    ) -> Result<Self> {
        // Cell by cell where that is possible: a whole range would fill the gap up to one stray
        // far-away cell.
        if let Sheets::Xlsx(xlsx) = workbook {
            let Ok(mut cells) = xlsx.worksheet_cells_reader(name) else { return Ok(self) };
            let height = f64::from(cells.dimensions().end.0) + 1.0;
            while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
                if cell.pos.1 == 0 && cell.pos.0.is_multiple_of(1 << 12) {
                    progress((f64::from(cell.pos.0) / height).min(1.0));
                }
                let is_total = || {
                    self.reach.is_some_and(|reach| reach.0 == cell.pos.0)
                        && self.row.iter().take(2).any(|own| hints::is_total(&own.0))
                };
                if cell.formula.is_some() && !is_total() {
                    self.formulas += 1;
                    self.zeros += usize::from(cell.value == DataRef::Float(0.0));
                    self.uncomputed.extend((cell.value == DataRef::Empty).then_some(cell.pos));
                }
                self.put(cell.pos, &cell.value.into())?;
            }
        } else {
            let range = workbook.worksheet_range(name).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            range.used_cells().try_for_each(|(row, column, value)| {
                self.put((top + row as u32, left + column as u32), value)
            })?;
        }
        self.finish_row()?;
        Ok(self)
    }

    fn put(&mut self, place: Place, value: &Data) -> Result<()> {
        let text = spelled(value);
        if text.is_empty() {
            return Ok(());
        }
        let reach = self.reach.unwrap_or(place);
        let is_far =
            place.0.saturating_sub(reach.0) > FAR.0 || place.1.saturating_sub(reach.1) > FAR.1;
        if !self.keeps_strays && (is_far || place.1 as usize >= MOST_COLUMNS) {
            self.strays.extend((self.strays.len() <= MOST_STRAYS).then_some(place));
            return Ok(());
        }
        if place.0 != reach.0 {
            self.finish_row()?;
        }
        self.reach = Some((place.0, reach.1.max(place.1)));
        let column = place.1 as usize;
        check_shape(0, column + 1, 0)?;
        self.row.resize(self.row.len().max(column + 1), Default::default());
        self.row[column] = (text, matches!(value, Data::Float(_) | Data::Int(_)));
        Ok(())
    }

    fn finish_row(&mut self) -> Result<()> {
        let row = std::mem::take(&mut self.row);
        let line = self.reach.map_or(0, |reach| reach.0 as usize + 1);
        self.grid
            .push(line, row.iter().map(|(text, is_stored)| Cell { text, is_stored: *is_stored }))
    }

    fn fill_down(&mut self, merged: &[Dimensions]) -> Result<()> {
        let mut sources = BTreeMap::new();
        for Dimensions { start, end } in
            merged.iter().filter(|own| (own.start.1 as usize) < MOST_COLUMNS)
        {
            let rows = self.grid.rows_on(start.0 as usize + 1..=end.0 as usize + 1);
            sources.extend(rows.clone().skip(1).map(|row| ((row, start.1 as usize), rows.start)));
            check_shape(0, 0, sources.len() as u64 * 8)?;
        }
        if !sources.is_empty() {
            self.grid = self.grid.filled(&sources)?;
        }
        Ok(())
    }

    /// Says what was left out of the sheet that is read.
    pub fn finish(self, choices: &FileChoices, reading: &mut Reading) -> Result<Grid> {
        const RECOMPUTE: &str = "Open the workbook in a spreadsheet program and save it again.";
        if !self.strays.is_empty() {
            let cells = listed(self.strays.iter().map(address));
            reading.note(format!("Left out what stands in cell {cells}, far from the table."));
        }
        if self.formulas > MOST_STRAYS && self.zeros == self.formulas {
            reading.note(format!(
                "Every formula has the value 0, as if it was never computed. {RECOMPUTE}"
            ));
        }
        if let Some(first) = self.uncomputed.first() {
            let problem = format!(
                "Sheet {} has {} with no stored value, from cell {} on.",
                quoted(&reading.sheets.chosen),
                counted(self.uncomputed.len(), "formula"),
                address(first)
            );
            if !choices.skip_bad_cells {
                return Err(Refusal::new(format!("{problem} {RECOMPUTE}")).or_fix(
                    "Treat them as missing",
                    "/skip_bad_cells",
                    true,
                ));
            }
            reading.note_with_undo(
                format!("{problem} They count as missing."),
                "Stop at them",
                "/skip_bad_cells",
                (),
            );
        }
        Ok(self.grid)
    }
}

/// As in `AB12`.
fn address(&(row, column): &Place) -> String {
    let numbers = std::iter::successors(Some(column), |number| (number / 26).checked_sub(1));
    let letters: Vec<char> = numbers.map(|number| char::from(b'A' + (number % 26) as u8)).collect();
    format!("{}{}", String::from_iter(letters.iter().rev()), u64::from(row) + 1)
}

fn time_of_day(time: SignedDuration) -> String {
    format!(
        "{:02}:{:02}:{:02}.{:03}",
        time.as_hours(),
        time.as_mins() % 60,
        time.as_secs() % 60,
        time.subsec_millis()
    )
}

fn spelled(value: &Data) -> String {
    match value {
        Data::DurationIso(text) => text.parse().map_or_else(|_| text.clone(), time_of_day),
        Data::DateTime(days) if (0.0..=1.0).contains(&days.as_f64()) => {
            time_of_day(SignedDuration::from_millis((days.as_f64() * 86_400_000.0).round() as i64))
        }
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
                .replace(" 00:00:00.000", "")
        }
        _ => value.to_string(),
    }
}
