//! A column of the last dates that each row's forecast knew, as cross-validation tools write it.

use super::dates;
use super::entries::Entry;
use super::roles::{Casting, Content};
use super::table::Table;
use crate::data::source::{FileChoices, Role};
use crate::data::{Column, Frame};
use crate::words::words;

pub fn cast(casting: &mut Casting) {
    let is_cutoff =
        |name: &str| matches!(&*words(name).concat(), "cutoff" | "cutoffdate" | "forecastorigin");
    let found = casting.free(|_, name, content| content == Content::Dates && is_cutoff(name));
    let dates = casting.free(|_, _, content| content == Content::Dates);
    if dates.len() + casting.with(Role::Date).len() > found.len() {
        casting.cast(found.into_iter().take(1), Role::Cutoff);
    }
}

/// How many periods each row lies after its cutoff. Missing if that is none of the frame's dates.
pub fn leads(
    table: &Table,
    column: usize,
    entries: &[Entry],
    frame: &Frame,
    choices: &FileChoices,
) -> Column {
    let calendar = &frame.calendar;
    let frequency = calendar.frequency();
    let cutoffs = dates::where_readable(table, column, &[], choices);
    let lead = |entry: &Entry| {
        let cutoff = (*cutoffs.get(entry.row as usize)?)?;
        let period = calendar.period_of(cutoff);
        (frequency.bucket(*calendar.moments().get(period)?) == frequency.bucket(cutoff))
            .then(|| frame.period(entry.place as usize).checked_sub(period))?
    };
    let mut values = vec![f64::NAN; frame.row_count()];
    for entry in entries {
        values[entry.place as usize] = lead(entry).map_or(f64::NAN, |lead| lead as f64);
    }
    let mut leads =
        Column::plain(format!("periods after {}", table.names[column]), frequency, values);
    leads.origin.is_lead = true;
    leads
}
