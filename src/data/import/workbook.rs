//! One sheet of a workbook to a grid.

use super::Progress;
use super::body::Outline;
use super::grid::Grid;
use crate::data::reading::{Reading, check_shape};
use crate::data::source::FileChoices;
use crate::refusal::{Refusal, Result};
use crate::words::{listed, quoted};
use calamine::{Data, Reader, Sheets};
use std::io::Cursor;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

fn unreadable(error: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!(
        "This workbook cannot be read ({error}). Remove any password, or save the sheet as CSV."
    ))
}

pub fn grid(
    bytes: &[u8],
    choices: &FileChoices,
    reading: &mut Reading,
    progress: Progress,
) -> Result<Grid> {
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let names = workbook.sheet_names();
    reading.sheets.all.clone_from(&names);
    if let Some(wanted) = &choices.sheet {
        if !names.contains(wanted) {
            return Err(Refusal::new(format!(
                "The workbook has no sheet {}. It has: {}.",
                quoted(wanted),
                listed(&names)
            ))
            .at("/sheet"));
        }
        reading.sheets.chosen.clone_from(wanted);
        return sheet(&mut workbook, wanted, progress);
    }
    // Notes often come first, so take the first sheet with a long table, or else the one with the
    // longest.
    const LONG: usize = 12;
    let mut best = (0, Grid::new(None));
    for name in &names {
        let grid = sheet(&mut workbook, name, progress)?;
        let size = Outline::of(&grid, None).map_or(0, |outline| outline.sampled_numbers);
        if size > best.0 || reading.sheets.chosen.is_empty() {
            (best, reading.sheets.chosen) = ((size, grid), name.clone());
        }
        if size >= LONG {
            break;
        }
    }
    if names.len() > 1 {
        reading.note(format!(
            "The workbook has {} sheets. Read {}.",
            names.len(),
            quoted(&reading.sheets.chosen)
        ));
    }
    Ok(best.1)
}

fn sheet(workbook: &mut Workbook, name: &str, progress: Progress) -> Result<Grid> {
    let mut rows = Rows { grid: Grid::new(None), line: 0, cells: Vec::new() };
    // Cell by cell where that is possible: a whole range would fill the gap up to one stray
    // far-away cell.
    if let Sheets::Xlsx(xlsx) = workbook {
        let Ok(mut cells) = xlsx.worksheet_cells_reader(name) else { return Ok(rows.grid) };
        let height = f64::from(cells.dimensions().end.0) + 1.0;
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            if column == 0 && row.is_multiple_of(1 << 12) {
                progress((f64::from(row) / height).min(1.0));
            }
            rows.put(row as usize, column as usize, &cell.get_value().clone().into())?;
        }
    } else {
        let range = workbook.worksheet_range(name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        range.used_cells().try_for_each(|(row, column, value)| {
            rows.put(top as usize + row, left as usize + column, value)
        })?;
    }
    rows.finish_row()?;
    Ok(rows.grid)
}

struct Rows {
    grid: Grid,
    line: usize,
    cells: Vec<String>,
}

impl Rows {
    fn put(&mut self, row: usize, column: usize, value: &Data) -> Result<()> {
        if row + 1 != self.line {
            self.finish_row()?;
            self.line = row + 1;
        }
        let text = spelled(value);
        if !text.is_empty() {
            check_shape(0, column + 1, 0)?;
            self.cells.resize(self.cells.len().max(column + 1), String::new());
            self.cells[column] = text;
        }
        Ok(())
    }

    fn finish_row(&mut self) -> Result<()> {
        self.grid.push(self.line, std::mem::take(&mut self.cells).iter().map(String::as_str))
    }
}

fn spelled(value: &Data) -> String {
    let Data::DateTime(moment) = value else { return value.to_string() };
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let time = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
    if moment.as_f64().abs() < 1.0 {
        time
    } else {
        format!("{year:04}-{month:02}-{day:02} {time}").replace(" 00:00:00.000", "")
    }
}
