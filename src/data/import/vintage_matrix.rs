//! A table with a column for each vintage, as the Philadelphia Fed and ALFRED give it.

use super::date::{self, LATEST_SHORT_YEAR, Order};
use super::date_code::Code;
use super::number::{is_missing, is_text};
use super::table::Table;
use super::{hints, melt};
use crate::data::reading::Reading;
use crate::data::source::FileChoices;
use crate::refusal::Result;
use crate::time::{DAY, Frequency, Moment};
use crate::words::counted;
use itertools::Itertools;

/// A vintage that is named after a month or quarter came out in the middle of it.
pub fn release_in(precision: Frequency, start: Moment) -> Moment {
    precision
        .months()
        .map_or(start, |months| Moment(Moment::of_month(start.month() + months / 2).0 + 14 * DAY))
}

/// The series and release date in a name such as `GDP_20220107` or `ROUTPUT65Q4`.
fn vintage_in(name: &str) -> Option<(&str, Moment)> {
    let release = |start: usize| {
        let label = &name[start..];
        let written = date::parse(label)
            .or_else(|| Code::YearMonthDay.parse(label))
            .filter(|written| written.precision != Frequency::Yearly && !written.may_swap)?;
        let first_day = written.local(Order::Month, LATEST_SHORT_YEAR)?;
        Some((
            name[..start].trim_end_matches(['_', ' ', '-', '.']),
            release_in(written.precision, first_day),
        ))
    };
    let starts = name
        .char_indices()
        .filter(|&(start, letter)| start == 0 || letter.is_ascii_digit())
        .map(|(start, _)| start);
    starts.filter(|&start| name.len() - start < 24).find_map(release)
}

/// A full matrix repeats most values from one vintage to the next. One of changes never does, and
/// has gaps after them. `vintages` are `(series, release, column)`, in order.
fn lists_only_changes(table: &Table, vintages: &[(&str, Moment, usize)]) -> bool {
    let (mut values, mut repeats, mut blanks, mut marks) = (0, 0, 0, 0);
    for (earlier, later) in vintages.iter().tuple_windows().filter(|(a, b)| a.0 == b.0) {
        for (old, new) in
            table.column(earlier.2).zip(table.column(later.2)).filter(|(old, _)| !is_missing(old))
        {
            values += 1;
            repeats += usize::from(old == new);
            blanks += usize::from(new.is_empty());
            marks += usize::from(is_missing(new));
        }
    }
    repeats * 100 <= values && (blanks > 0 || marks * 3 > values * 2)
}

/// Any other table is returned as it is.
#[inline(never)]
pub fn melted(table: Table, choices: &FileChoices, reading: &mut Reading) -> Result<Table> {
    let (mut vintages, kept): (Vec<_>, Vec<_>) =
        table.names.iter().enumerate().partition_map(|(column, name)| match vintage_in(name) {
            Some((series, release)) => itertools::Either::Left((series, release, column)),
            None => itertools::Either::Right(column),
        });
    let holds_values = |&column: &usize| {
        column > 0
            && !hints::is_date(&table.names[column])
            && table.column(column).any(|cell| !is_missing(cell) && !is_text(cell))
    };
    if vintages.len() < 2 || kept.is_empty() || kept.iter().any(holds_values) {
        return Ok(table);
    }
    let text = format!(
        "Each of the {} is a vintage, dated by its name.",
        counted(vintages.len(), "column")
    );
    reading.note_with_undo(text, melt::AS_IT_STANDS, "/layout", "columns");
    vintages.sort_unstable();
    let only_changes =
        choices.only_changes.unwrap_or_else(|| lists_only_changes(&table, &vintages));
    reading.only_changes = Some(only_changes);
    let has_blanks = || vintages.iter().any(|vintage| table.column(vintage.2).any(str::is_empty));
    let counts: fn(&str) -> bool = match only_changes {
        false => |_| true,
        true if has_blanks() => |cell| !cell.is_empty(),
        true => |cell| !is_missing(cell),
    };
    if only_changes {
        let text = "The vintages list only what changed, so a blank leaves a value as it was.";
        reading.note_with_undo(text, "A blank withdraws it", "/only_changes", false);
    }
    let labels = |&(series, release, column): &(&str, Moment, usize)| {
        let series = if series.is_empty() { "value" } else { series };
        (column, vec![series.to_owned(), Frequency::Daily.iso(release)])
    };
    let names = kept
        .iter()
        .map(|&column| table.names[column].clone())
        .chain(["series", "vintage", "value"].map(String::from))
        .collect();
    melt::melt(
        &table.grid,
        &table.rows,
        &kept,
        &vintages.iter().map(labels).collect_vec(),
        names,
        counts,
    )
}
