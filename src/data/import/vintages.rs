//! The columns that say from when, and until when, a row's value was the known one.

use super::number::is_missing;
use super::roles::{Casting, Content};
use super::{dates, hints};
use crate::data::source::{FileChoices, Role};
use crate::time::Moment;
use itertools::Itertools;
use std::collections::HashSet;

type Moments = Vec<Option<Moment>>;

/// Whether values end on the day, or the day before, another for the same date starts.
fn hand_over(dates: &Moments, starts: &Moments, ends: &Moments) -> bool {
    let rows = || {
        itertools::izip!(dates, starts, ends)
            .filter_map(|(&date, &start, &end)| Some((date?, start?.day(), end)))
    };
    let begun: HashSet<_> = rows().map(|(date, start, _)| (date, start)).collect();
    // Current values may end on the day of the download.
    let last = rows().map(|(_, start, _)| start).max().unwrap_or(0);
    let ended = rows()
        .filter_map(|(date, start, end)| Some((date, start, end?.day())))
        .filter(|&(.., end)| end <= last);
    let followed = ended.map(|(date, start, end)| {
        end >= start
            && [end, end + 1].into_iter().any(|next| next > start && begun.contains(&(date, next)))
    });
    let (followed, count) =
        followed.fold((0, 0), |(so_far, count), is| (so_far + usize::from(is), count + 1));
    followed * 3 > count * 2
}

/// The start and end of each value, whatever they are called.
fn pair(casting: &Casting, choices: &FileChoices) -> Option<[usize; 2]> {
    const MOST_COMPARED: usize = 4;
    let &date = casting.with(Role::Date).first()?;
    let others = casting.free(|_, _, content| content == Content::Dates);
    let others = [casting.with(Role::Vintage), others].concat();
    (others.len() > 1).then_some(())?;
    let read =
        |column, parts: &[usize]| dates::where_readable(casting.table, column, parts, choices);
    let dates = read(date, &casting.with(Role::DatePart));
    let others = others
        .into_iter()
        .take(MOST_COMPARED)
        .map(|column| (column, read(column, &[])))
        .collect_vec();
    let mut pairs = others.iter().cartesian_product(&others);
    let (start, end) =
        pairs.find(|(start, end)| start.0 != end.0 && hand_over(&dates, &start.1, &end.1))?;
    Some([start.0, end.0])
}

/// By their names, or by how one value follows another.
pub fn cast(casting: &mut Casting, choices: &FileChoices) {
    let table = casting.table;
    let lacks = |casting: &Casting, role| casting.with(role).is_empty();
    if choices.vintage.as_deref() == Some("") {
        return;
    }
    if lacks(casting, Role::VintageEnd)
        && let Some([start, end]) = pair(casting, choices)
        && casting.with(Role::Vintage).iter().all(|&chosen| chosen == start)
    {
        casting.cast([start], Role::Vintage);
        casting.cast([end], Role::VintageEnd);
    }
    if lacks(casting, Role::Vintage) {
        let named = casting.free(|column, name, content| {
            let is_coded = || {
                content == Content::Numbers && dates::code_of(&table.sample(column), true).is_some()
            };
            hints::is_vintage(name)
                && !hints::is_vintage_end(name)
                && (content == Content::Dates || is_coded())
        });
        casting.cast(named.first().copied(), Role::Vintage);
    }
    if !lacks(casting, Role::Vintage) && lacks(casting, Role::VintageEnd) {
        let named = casting
            .free(|_, name, content| hints::is_vintage_end(name) && content != Content::Text);
        casting.cast(named.first().copied(), Role::VintageEnd);
    }
    let Some(&end) = casting.with(Role::VintageEnd).first() else { return };
    // A mark on the values that still stand would tell of revisions to come.
    let stands = || table.column(end).map(|cell| is_missing(cell) || cell.contains("9999"));
    let marks = casting.free(|column, _, _| {
        let kinds = stands().zip(table.column(column)).unique().take(3).collect_vec();
        matches!(kinds[..], [a, b] if a.0 != b.0 && a.1 != b.1) && table.len() > 4
    });
    casting.cast(marks, Role::Ignored);
}
