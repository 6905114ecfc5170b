//! What each column is for.

use super::number::is_number;
use super::table::Table;
use super::{cutoffs, date, dates, dating, hints, keys, label_ends, vintages};
use crate::data::reading::{ColumnReading, Reading};
use crate::data::source::{FileChoices, Role};
use crate::refusal::{Refusal, Result};
use crate::words::{listed, quoted};
use itertools::Itertools;

/// What most of a column's cells are.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Empty,
    Dates,
    Times,
    Numbers,
    Text,
}

/// The roles as far as they are settled.
#[derive(Clone)]
pub struct Casting<'a> {
    pub table: &'a Table,
    pub contents: Vec<Content>,
    pub roles: Vec<Option<Role>>,
}

impl Casting<'_> {
    pub fn with(&self, role: Role) -> Vec<usize> {
        self.roles.iter().positions(|&own| own == Some(role)).collect()
    }

    /// The columns that have no role yet and pass `test`.
    pub fn free(&self, test: impl Fn(usize, &str, Content) -> bool) -> Vec<usize> {
        (0..self.roles.len())
            .filter(|&column| {
                self.roles[column].is_none()
                    && test(column, &self.table.names[column], self.contents[column])
            })
            .collect()
    }

    pub fn cast(&mut self, columns: impl IntoIterator<Item = usize>, role: Role) {
        columns.into_iter().for_each(|column| self.roles[column] = Some(role));
    }
}

fn content(cells: &[&str]) -> Content {
    let mostly =
        |test: fn(&str) -> bool| cells.iter().filter(|cell| test(cell)).count() * 2 >= cells.len();
    match () {
        () if cells.is_empty() => Content::Empty,
        () if mostly(is_number) => Content::Numbers,
        () if mostly(|cell| date::parse(cell).is_some()) => Content::Dates,
        () if mostly(date::is_time) => Content::Times,
        () => Content::Text,
    }
}

#[inline(never)]
pub fn assign(table: &Table, choices: &FileChoices, reading: &mut Reading) -> Result<Vec<Role>> {
    let contents = (0..table.names.len()).map(|column| content(&table.sample(column))).collect();
    let mut casting = Casting { table, contents, roles: vec![None; table.names.len()] };
    let chosen = cast_chosen(&mut casting, choices);
    cutoffs::cast(&mut casting);
    dating::cast(&mut casting, choices, reading);
    label_ends::cast(&mut casting, choices);
    vintages::cast(&mut casting, choices);
    let row_numbers = casting.free(|column, name, _| {
        column == 0
            && table.names.len() > 1
            && hints::is_row_number(name)
            && table.counts_rows(column)
    });
    casting.cast(row_numbers, Role::Ignored);
    keys::cast(&mut casting, choices);
    let dated = !casting.with(Role::Date).is_empty();
    let repeats_date = |column, name: &str| {
        dated
            && hints::is_date(name)
            && (hints::date_unit(name).is_some()
                || dates::code_of(&table.sample(column), true).is_some())
    };
    let values = casting
        .free(|column, name, content| content == Content::Numbers && !repeats_date(column, name));
    casting.cast(values, Role::Value);
    casting.cast(keys::flags(&casting), Role::Value);

    let roles = casting.roles.iter().map(|role| role.unwrap_or(Role::Ignored)).collect_vec();
    let example = |column| {
        table
            .column(column)
            .find(|cell| !cell.is_empty())
            .unwrap_or_default()
            .chars()
            .take(40)
            .collect()
    };
    reading.columns = (0..roles.len())
        .map(|column| ColumnReading {
            name: table.names[column].clone(),
            role: roles[column],
            example: example(column),
        })
        .collect();
    chosen?;
    let left_out = (0..roles.len())
        .filter(|&column| roles[column] == Role::Ignored && !example(column).is_empty())
        .collect_vec();
    if !left_out.is_empty() {
        reading.note(format!(
            "Left out the column {}.",
            listed(left_out.iter().map(|&column| quoted(&table.names[column])))
        ));
    }
    if !dated {
        reading.note(
            "No column holds dates, so the rows are periods 1 to n, in the order of the file.",
        );
    }
    if !roles.contains(&Role::Value) {
        return Err(Refusal::new(format!(
            "No column holds numbers to work with. The columns are {}.",
            listed(table.names.iter().map(|name| quoted(name)))
        )));
    }
    Ok(roles)
}

fn cast_chosen(casting: &mut Casting, choices: &FileChoices) -> Result<()> {
    let named = [
        ("/date", &choices.date, Role::Date),
        ("/entity", &choices.entity, Role::Entity),
        ("/vintage", &choices.vintage, Role::Vintage),
    ];
    let named = named.into_iter().filter_map(|(path, name, role)| {
        Some((path, name.as_ref().filter(|name| !name.is_empty())?, role))
    });
    for (path, name, role) in
        choices.roles.iter().map(|(name, &role)| ("/roles", name, role)).chain(named)
    {
        let names = &casting.table.names;
        let found = names
            .iter()
            .position(|own| own == name)
            .or_else(|| names.iter().position(|own| own.to_lowercase() == name.to_lowercase()));
        let lacks = || {
            Refusal::new(format!(
                "There is no column {}. The columns are: {}.",
                quoted(name),
                listed(names)
            ))
            .or_fix("Work it out", "", ())
            .at(path)
        };
        casting.cast([found.ok_or_else(lacks)?], role);
    }
    Ok(())
}
