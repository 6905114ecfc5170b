//! A table with roles to a history: rows in order, each once.

use super::entries::{self, Entry, each_once, moments_of};
use super::label_ends::{self, MOST_CLASSES};
use super::labels::Labels;
use super::numbers::{self, Numbers};
use super::table::Table;
use super::{Progress, cutoffs, dates, header, hints, melt, spacing};
use crate::data::nature::distinct;
use crate::data::reading::{Reading, check_shape};
use crate::data::source::{FileChoices, Role};
use crate::data::{Column, Frame, History, Revisions};
use crate::refusal::{Refusal, Result};
use crate::time::{DAY, Frequency, Moment};
use itertools::Itertools;

#[inline(never)]
pub fn history(
    table: Table,
    roles: &[Role],
    choices: &FileChoices,
    reading: &mut Reading,
    progress: Progress,
) -> Result<History> {
    let with = |role: Role| roles.iter().positions(|&own| own == role).collect_vec();
    let [entities, variables] = [Role::Entity, Role::Variable]
        .map(|role| Labels::of(&table, &with(role), choices, reading));
    let (mut entries, precision) =
        entries::of(&table, &with, &entities, &variables, choices, reading)?;
    let value_columns = with(Role::Value);
    let mut numbers = numbers::read(&table, &value_columns, choices, reading, progress)?;
    entries.sort_unstable();
    let frequency = match (precision, choices.spacing) {
        (Frequency::Undated, _) => precision,
        (_, Some(spacing)) if spacing != Frequency::Undated => spacing,
        _ => spacing::settle(&mut entries, entities.names.len(), &mut numbers, precision, reading),
    };
    let moments = moments_of(&entries, entities.names.len());
    let frame = Frame::new(frequency, entities.names, &moments);
    let mut next = 0;
    for entry in &mut entries {
        let is_next =
            frame.rows(entry.entity as usize).contains(&next) && frame.moment(next) == entry.moment;
        let place = if is_next { next } else { frame.row_of(entry.entity as usize, entry.moment) };
        (entry.place, next) = (place as u32, place + 1);
    }
    entries.sort_unstable_by_key(|entry| (entry.variable, entry.place, entry.release, entry.row));
    let entries = each_once(entries, &table, &frame, &numbers, choices, reading)?;

    let name = |variable: &String, column: usize| match (variable.as_str(), &table.names[column]) {
        ("", name) => name.clone(),
        (_, name) if value_columns.len() == 1 || hints::is_value(name) => variable.clone(),
        (_, name) => format!("{variable} {name}"),
    };
    let count = variables.names.len() * value_columns.len();
    check_shape(0, count, count as u64 * frame.row_count() as u64)?;
    let names = header::distinct(
        variables
            .names
            .iter()
            .cartesian_product(&value_columns)
            .map(|(variable, &column)| name(variable, column))
            .collect(),
    );
    let pairs = table
        .pairs
        .as_ref()
        .map(|pairs| value_columns.iter().map(|&column| pairs[column].clone()).collect_vec());
    let has_vintages = roles.contains(&Role::Vintage);
    let same_order =
        FileChoices { day_first: choices.day_first.or(reading.day_first), ..choices.clone() };
    // The year 9999, which stands for "still current", is no date that can be read.
    let ends = with(Role::VintageEnd).first().map(|&column| {
        let last_days = dates::where_readable(&table, column, &[], &same_order);
        last_days.iter().map(|last| last.map(|last| Moment(last.0 + DAY))).collect_vec()
    });
    let longest_label = with(Role::LabelEnd)
        .first()
        .and_then(|&column| label_ends::longest(&table, column, &entries, &frame, &same_order));
    let leads = with(Role::Cutoff)
        .first()
        .map(|&column| cutoffs::leads(&table, column, &entries, &frame, &same_order));
    drop(table);

    let start =
        |variable: usize| entries.partition_point(|entry| (entry.variable as usize) < variable);
    let by_variable =
        (0..variables.names.len()).map(|variable| &entries[start(variable)..start(variable + 1)]);
    let column = |((entries, numbers), name): ((&[Entry], &Numbers), String)| {
        let revisions = has_vintages
            .then(|| revisions(entries, &numbers.values, ends.as_deref(), frame.row_count()));
        let values = revisions
            .as_ref()
            .map(|all| all.as_of(Moment(i64::MAX), frame.row_count()))
            .unwrap_or_else(|| {
                let mut values = vec![f64::NAN; frame.row_count()];
                entries.iter().for_each(|entry| {
                    values[entry.place as usize] = numbers.values[entry.row as usize]
                });
                values
            });
        let mut column = Column {
            unit: numbers.unit.into(),
            revisions,
            ..Column::plain(name, frequency, values)
        };
        column.origin.longest_label =
            longest_label.filter(|_| distinct(&column.values, MOST_CLASSES).is_some());
        column
    };
    let columns = by_variable.cartesian_product(&numbers).zip(names).map(column).collect_vec();
    reading.is_wide = !frame.is_panel() && !has_vintages && columns.len() > 1;
    let mut history = History { frame, columns };
    if choices.panel && reading.is_wide {
        history = melt::into_panel(history, pairs.filter(|_| variables.names.len() == 1));
    }
    history.columns.retain(|column| column.values.iter().any(|value| !value.is_nan()));
    if history.columns.is_empty() {
        return Err(Refusal::new("There are no data: every value is missing."));
    }
    history.columns.extend(leads.filter(|_| !choices.panel));
    Ok(history)
}

/// A value that `ends` before its next release is withdrawn in between.
#[inline(never)]
fn revisions(
    entries: &[Entry],
    values: &[f64],
    ends: Option<&[Option<Moment>]>,
    row_count: usize,
) -> Revisions {
    let mut listed = Vec::with_capacity(entries.len());
    let last_release = entries.iter().map(|entry| entry.release).max();
    for (index, entry) in entries.iter().enumerate() {
        listed.push((entry.release, entry.place, values[entry.row as usize]));
        let next = entries
            .get(index + 1)
            .filter(|next| next.place == entry.place)
            .map(|next| next.release);
        // An end after the last release is only the day of the download.
        let end = ends.and_then(|ends| ends[entry.row as usize]).filter(|&end| {
            end > entry.release && Some(end) <= last_release && next.is_none_or(|next| end < next)
        });
        listed.extend(end.map(|end| (end, entry.place, f64::NAN)));
    }
    Revisions::new(listed, row_count)
}
