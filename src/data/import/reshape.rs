//! A grid to a table that has one row for each date, whichever way the file was laid out.

use super::grid::Grid;
use super::number::{is_missing, is_number};
use super::table::Table;
use super::{date, hints, melt, vintage_matrix};
use crate::data::reading::Reading;
use crate::data::source::{FileChoices, Layout};
use crate::refusal::Result;
use itertools::Itertools;
use std::collections::BTreeMap;

pub fn table(mut grid: Grid, choices: &FileChoices, reading: &mut Reading) -> Result<Table> {
    if choices.layout == Some(Layout::Rows) {
        grid = turned(&grid)?;
        reading
            .note("The table is turned round. Its lines, here and below, are the file's columns.");
    }
    reading.top = grid.top();
    let header = Table::chosen_header(&grid, choices)?;
    if choices.layout.is_some() {
        return Table::find(grid, header, choices, reading);
    }
    if let Some(table) = melt::period_columns(&grid, header, reading)? {
        return Ok(table);
    }
    let table = Table::find(dates_filled_down(grid, reading)?, header, choices, reading)?;
    let table = melt::side_by_side(table, reading)?;
    vintage_matrix::melted(melt::part_columns(table, reading)?, choices, reading)
}

/// Without the titles and notes, which are far shorter than a series.
fn turned(grid: &Grid) -> Result<Grid> {
    let width = (0..grid.len()).map(|row| grid.filled_width(row)).max().unwrap_or(0);
    let is_series = |&row: &usize| {
        grid.filled_width(row) * 2 > width
            || grid.cells(row).skip(1).filter(|cell| is_number(cell)).count() > 1
    };
    let rows = (0..grid.len()).filter(is_series).collect_vec();
    let mut turned = Grid::new(grid.separator);
    (0..width).try_for_each(|column| {
        turned.push(column + 1, rows.iter().map(|&row| grid.copy(row, column)))
    })?;
    Ok(turned)
}

/// Merged cells, once saved as text, give a date only on the first of its rows.
fn dates_filled_down(grid: Grid, reading: &mut Reading) -> Result<Grid> {
    const GLANCE: usize = 400;
    let is_dated = |row: usize| date::parse(grid.cell(row, 0)).is_some();
    let continues = |row: usize| {
        let label = grid.cell(row, 1);
        grid.cell(row, 0).is_empty()
            && !grid.follows_blank(row)
            && !(is_missing(label) || hints::is_total(label) || date::parse(label).is_some())
    };
    let sources = |rows: usize| {
        let mut dated = None;
        let mut sources = BTreeMap::new();
        for row in 0..grid.len().min(rows) {
            match dated.filter(|_| continues(row)) {
                Some(above) => drop(sources.insert((row, 0), above)),
                None => dated = is_dated(row).then_some(row),
            }
        }
        sources
    };
    // A few blanks are slips. Here most dates have them, and the same labels come round beside.
    let first = sources(GLANCE);
    let labels = first.keys().map(|&(row, _)| grid.cell(row, 1)).unique().count();
    if first.is_empty()
        || first.len() * 3 < grid.len().min(GLANCE)
        || labels * 2 > first.len()
        || grid.width(grid.len() / 2) < 3
    {
        return Ok(grid);
    }
    reading.note("A blank date was taken to be the one above it.");
    grid.filled(&sources(usize::MAX))
}
