//! Which sheet of a workbook holds the data.

use super::grid::Grid;
use super::groups::Groups;
use super::sheet::{Sheet, unreadable};
use super::{Progress, reshape, roles};
use crate::data::reading::Reading;
use crate::data::source::{FileChoices, Role};
use crate::refusal::{Refusal, Result};
use crate::words::{listed, mentions, quoted};
use calamine::{Reader, SheetVisible};
use itertools::Itertools;
use std::io::Cursor;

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
    if let Some(wanted) = choices.sheet.as_ref().filter(|&name| name != FileChoices::LONGEST_SHEET)
    {
        if !names.contains(wanted) {
            return Err(Refusal::new(format!(
                "The workbook has no sheet {}. It has: {}.",
                quoted(wanted),
                listed(&names)
            ))
            .at("/sheet"));
        }
        reading.sheets.chosen.clone_from(wanted);
        return Sheet::read(&mut workbook, wanted, progress)?.finish(choices, reading);
    }
    let sheets = workbook.sheets_metadata().iter();
    let shown = sheets.max_set_by_key(|sheet| sheet.visible == SheetVisible::Visible);
    let shown = shown.into_iter().map(|sheet| sheet.name.clone()).collect_vec();
    let mut best: Option<(Merit, Result<Sheet>)> = None;
    for name in &shown {
        let sheet = Sheet::read(&mut workbook, name, progress);
        let compared = sheet.as_ref().ok().filter(|_| shown.len() > 1);
        let merit = compared.and_then(|sheet| Merit::of(name, &sheet.grid)).unwrap_or_default();
        if best.as_ref().is_none_or(|best| merit > best.0) {
            reading.sheets.chosen.clone_from(name);
            best = Some((merit, sheet));
        }
        if merit.is_dated && choices.sheet.is_none() {
            break;
        }
    }
    if names.len() > 1 {
        let chosen = quoted(&reading.sheets.chosen);
        reading.note(format!("The workbook has {} sheets. Read {chosen}.", names.len()));
    }
    best.ok_or_else(|| unreadable("it has no sheet"))?.1?.finish(choices, reading)
}

/// What speaks for a sheet, the weightiest first.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Merit {
    is_dated: bool,
    is_no_chart: bool,
    periods: usize,
}

impl Merit {
    /// `None` without a table of numbers.
    fn of(name: &str, grid: &Grid) -> Option<Self> {
        const FEWEST_DATES: usize = 6;
        let (choices, mut reading) = (FileChoices::default(), Reading::default());
        let table = reshape::table(grid.clone(), &choices, &mut reading).ok()?;
        let roles = roles::assign(&table, &choices, &mut reading).ok()?;
        let dating = roles
            .iter()
            .positions(|role| matches!(role, Role::Date | Role::DatePart))
            .collect_vec();
        let periods =
            if dating.is_empty() { table.len() } else { Groups::by(&table, &dating).count };
        // An index gives the dates on which each series starts, and those come in no order.
        let is_ordered = || {
            let dates = super::dates::where_readable(&table, dating[0], &[], &choices);
            let dates = dates.into_iter().flatten().dedup().collect_vec();
            let rises = dates.iter().tuple_windows().filter(|(a, b)| a < b).count();
            rises.max(dates.len().saturating_sub(rises)) * 4 >= dates.len() * 3
        };
        Some(Self {
            is_dated: !dating.is_empty() && periods >= FEWEST_DATES && is_ordered(),
            is_no_chart: !mentions(name, "chart charts figure fig graph plot"),
            periods,
        })
    }
}
