//! A column of the dates on which each row's label is decided, as triple-barrier labels have.

use super::entries::Entry;
use super::number::is_missing;
use super::roles::{Casting, Content};
use super::table::Table;
use super::{dates, hints, keys};
use crate::data::Frame;
use crate::data::source::{FileChoices, Role};
use itertools::Itertools;

/// Up, down, and perhaps neither.
pub const MOST_CLASSES: usize = 3;

/// Later dates beside a column of classes are such ends, unless they are needed to tell rows apart,
/// as vintages are.
pub fn cast(casting: &mut Casting, choices: &FileChoices) {
    let (table, Some(&date)) = (casting.table, casting.with(Role::Date).first()) else { return };
    let later =
        casting.free(|_, name, content| content == Content::Dates && !hints::is_release(name));
    if later.is_empty() || !casting.with(Role::LabelEnd).is_empty() {
        return;
    }
    let classes = casting.free(|column, _, _| {
        let cells = table.column(column).filter(|cell| !is_missing(cell));
        (2..=MOST_CLASSES).contains(&cells.unique().take(MOST_CLASSES + 1).count())
    });
    if classes.is_empty() {
        return;
    }
    let starts = dates::where_readable(table, date, &[], choices);
    let Some((first, last)) = starts.iter().flatten().minmax().into_option() else { return };
    // The date of a download follows every row too, but most of them by years.
    let lengths = 1..(last.0 - first.0) / 4;
    let follows = |&column: &usize| {
        let pairs = starts
            .iter()
            .zip(dates::where_readable(table, column, &[], choices))
            .filter_map(|(&start, end)| start.zip(end));
        pairs.filter(|(start, end)| lengths.contains(&(end.0 - start.0))).count() * 10
            >= table.len() * 8
    };
    let Some(column) = later.into_iter().find(follows) else { return };
    let mut trial = casting.clone();
    trial.cast([column], Role::LabelEnd);
    keys::cast(&mut trial, choices);
    let has_classes =
        classes.iter().any(|&classes| trial.roles[classes].is_none_or(|role| role == Role::Value));
    if has_classes && keys::told_apart(&trial) == table.len() {
        casting.cast([column], Role::LabelEnd);
    }
}

/// How many of the frame's periods the longest label covers.
pub fn longest(
    table: &Table,
    column: usize,
    entries: &[Entry],
    frame: &Frame,
    choices: &FileChoices,
) -> Option<usize> {
    let ends = dates::where_readable(table, column, &[], choices);
    let length = |entry: &Entry| {
        let end = frame.calendar.period_of((*ends.get(entry.row as usize)?)?);
        Some(end.saturating_sub(frame.period(entry.place as usize)).max(1))
    };
    entries.iter().filter_map(length).max()
}
