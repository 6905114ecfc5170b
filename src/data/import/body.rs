//! Which rows of a grid are the table's data.

use super::grid::Grid;
use super::number::{is_missing, is_number, is_text};
use super::{date, hints};
use crate::data::reading::Reading;
use crate::words::{counted, listed};
use itertools::Itertools;
use std::collections::HashSet;

/// Where the data starts, judged from the top of the grid.
pub struct Outline {
    /// The column that marks a row as data: the dates, or else the first full column of numbers.
    pub key: usize,
    pub first: usize,
    pub width: usize,
    spells_dates: bool,
}

/// Cuts off very wide rows where only their look matters.
const GLANCE: usize = 64;

impl Outline {
    /// `None` if there is no row of data. `after` is a row that the user named as the header.
    #[inline(never)]
    pub fn of(grid: &Grid, after: Option<usize>) -> Option<Self> {
        const SAMPLED: usize = 400;
        let start = after.map_or(0, |header| header + 1);
        let top = start..grid.len().min(start + SAMPLED);
        let widest = top.clone().map(|row| grid.width(row)).max()?;
        let count = |test: fn(&str) -> bool| {
            (0..widest.min(GLANCE))
                .map(|column| top.clone().filter(|&row| test(grid.cell(row, column))).count())
                .collect_vec()
        };
        let dates = count(|cell| date::parse(cell).is_some());
        let numbers = count(is_number);
        let most_dates = *dates.iter().max()?;
        let most_numbers = *numbers.iter().max()?;
        let spells_dates = most_dates > 0 && most_dates * 3 >= most_numbers;
        let (counts, most) =
            if spells_dates { (&dates, most_dates) } else { (&numbers, most_numbers) };
        let key = counts
            .iter()
            .position(|&count| count > 0 && (count + 3) * 10 >= most * 9 && count * 2 > most)?;
        let mut outline = Self { key, first: 0, width: 0, spells_dates };

        let keyed = top.clone().filter(|&row| outline.has_key(grid, row)).collect_vec();
        outline.width =
            keyed.iter().map(|&row| grid.filled_width(row)).sorted().nth(keyed.len() * 3 / 4)?;
        // A title may be a date or a year, but names follow it where data would.
        let is_title = |&row: &usize| {
            let next_keys = keyed.iter().filter(|&&other| other > row).take(2).collect_vec();
            let names = (row + 1..top.end)
                .take_while(|later| next_keys.get(1).is_none_or(|&key| later < key))
                .find(|&later| outline.is_names(grid, later));
            let bare = outline.width > 1 && !outline.has_numbers(grid, row);
            after.is_none()
                && names.is_some_and(|names| {
                    let is_repeat =
                        (0..row).any(|earlier| grid.cells(earlier).eq(grid.cells(names)));
                    next_keys.iter().any(|&&key| key > names)
                        && !is_repeat
                        && (bare || hints::is_date(grid.cell(names, key)))
                })
        };
        outline.first = *keyed.iter().find(|row| !is_title(row))?;
        while outline.first > start
            && outline.first > 1
            && outline.is_flawed_data(grid, outline.first - 1)
        {
            outline.first -= 1;
        }
        Some(outline)
    }

    fn has_key(&self, grid: &Grid, row: usize) -> bool {
        let cell = grid.cell(row, self.key);
        date::parse(cell).is_some()
            || (is_number(cell) && (!self.spells_dates || self.has_numbers(grid, row)))
    }

    fn others<'a>(&self, grid: &'a Grid, row: usize) -> impl Iterator<Item = &'a str> {
        let key = self.key;
        grid.cells(row)
            .enumerate()
            .filter(move |&(column, _)| column != key)
            .map(|(_, cell)| cell)
            .take(GLANCE)
    }

    fn has_numbers(&self, grid: &Grid, row: usize) -> bool {
        self.others(grid, row).any(is_number)
    }

    fn is_names(&self, grid: &Grid, row: usize) -> bool {
        let texts = grid.cells(row).take(GLANCE).filter(|cell| is_text(cell)).count();
        !self.has_key(grid, row)
            && texts * 2 >= self.width.min(GLANCE)
            && (self.width == 1 || self.others(grid, row).any(is_text))
    }

    /// A row of data whose key is mistyped. It is kept, so that it is refused and not lost.
    fn is_flawed_data(&self, grid: &Grid, row: usize) -> bool {
        let cell = grid.cell(row, self.key);
        let digits = cell.bytes().filter(u8::is_ascii_digit).count();
        let is_gap =
            !self.spells_dates && is_missing(cell) && grid.cells(row).all(|cell| !is_text(cell));
        let is_garbled = digits > 0
            && digits * 3 >= cell.len()
            && !hints::is_total(cell)
            && (self.width == 1 || self.has_numbers(grid, row));
        is_garbled || (is_gap && (self.width == 1 || !cell.is_empty()))
    }

    /// The rows of data, leaving out totals, notes, repeated headers and any second table.
    #[inline(never)]
    pub fn rows(&self, grid: &Grid, header: Option<usize>, reading: &mut Reading) -> Vec<u32> {
        let key = |row: usize| grid.cell(row, self.key);
        let is_total = |row: usize| grid.cells(row).take(self.key + 1).any(hints::is_total);
        let mut rows = vec![self.first as u32];
        let mut pause = Vec::new();
        let mut skipped = Vec::new();
        let mut seen = HashSet::new();
        let mut noted = 0;
        let mut last = self.first;
        for row in self.first + 1..grid.len() {
            // Nearly every row looks like the one before, which spares reading its date twice.
            let own = key(row).as_bytes();
            let alike = own.len() == key(last).len() && own.first().is_some_and(u8::is_ascii_digit);
            let is_data = alike || self.has_key(grid, row) || self.is_flawed_data(grid, row);
            if !is_data
                || (!self.spells_dates && self.key > 0 && row + 4 > grid.len() && is_total(row))
            {
                pause.push(row);
                continue;
            }
            if let Some(names) = pause.iter().copied().find(|&paused| self.is_names(grid, paused)) {
                seen.extend(
                    rows[std::mem::replace(&mut noted, rows.len())..]
                        .iter()
                        .map(|&row| key(row as usize)),
                );
                let repeats = header.is_some_and(|header| grid.cells(header).eq(grid.cells(names)));
                let set_apart = names != pause[0] || grid.follows_blank(names);
                if set_apart
                    && !(repeats
                        && !seen.contains(key(row))
                        && key(row).len().abs_diff(key(last).len()) < 2)
                {
                    break;
                }
            }
            for paused in pause.drain(..) {
                let is_remark = is_total(paused)
                    || self.is_names(grid, paused)
                    || !self.has_numbers(grid, paused);
                if is_remark { skipped.push(grid.line(paused)) } else { rows.push(paused as u32) }
            }
            rows.push(row as u32);
            last = row;
        }
        // Where a year or an entity is written only once, the last rows have no key either. A lone
        // one is a total.
        let is_keyless = |row: &usize| {
            key(*row).is_empty()
                && !grid.follows_blank(*row)
                && !is_total(*row)
                && self.has_numbers(grid, *row)
        };
        let keyless = (last + 1..grid.len()).take_while(is_keyless).collect_vec();
        let has_parts = header
            .is_some_and(|header| hints::date_unit(grid.cell(header, self.key + 1)).is_some());
        if has_parts || rows.iter().any(|&row| key(row as usize).is_empty()) {
            last += keyless.len();
            rows.extend(keyless.into_iter().map(|row| row as u32));
        }
        if !skipped.is_empty() {
            reading.note(format!(
                "Skipped {} inside the table, on line {}.",
                counted(skipped.len(), "row") + " of totals, notes or names",
                listed(skipped)
            ));
        }
        if last + 1 < grid.len() {
            let count = counted(grid.len() - last - 1, "row");
            let line = grid.line(last + 1);
            reading.note(format!(
                "The table ends before line {line}. Skipped the {count} of totals, notes or other \
                 tables from there on."
            ));
        }
        rows
    }
}
