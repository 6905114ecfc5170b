//! What each column is for.

use super::hints::{self, Part};
use super::number::is_number;
use super::table::Table;
use super::{date, dates, keys, label_ends};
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
    if casting.with(Role::Date).is_empty() && choices.date.is_none() {
        let date = likeliest_date(&casting);
        casting.cast(date, Role::Date);
    }
    cast_date_parts(&mut casting);
    label_ends::cast(&mut casting, choices);
    if choices.vintage.is_none() && casting.with(Role::Vintage).is_empty() {
        let vintage = casting.free(|column, name, content| {
            hints::is_vintage(name)
                && !hints::is_vintage_end(name)
                && holds_dates(table, column, content)
        });
        casting.cast(vintage.first().copied(), Role::Vintage);
    }
    if !casting.with(Role::Vintage).is_empty() {
        let ends = casting
            .free(|_, name, content| hints::is_vintage_end(name) && content != Content::Text);
        casting.cast(ends.first().copied(), Role::VintageEnd);
    }
    let row_numbers = casting.free(|column, name, _| {
        column == 0
            && table.names.len() > 1
            && hints::is_row_number(name)
            && counts_rows(table, column)
    });
    casting.cast(row_numbers, Role::Ignored);
    keys::cast(&mut casting, choices);
    let dated = !casting.with(Role::Date).is_empty();
    let repeats_date = |column, name: &str| {
        dated
            && hints::is_date(name)
            && (hints::date_part(name).is_some()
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

fn holds_dates(table: &Table, column: usize, content: Content) -> bool {
    content == Content::Dates
        || (content == Content::Numbers && dates::code_of(&table.sample(column), true).is_some())
}

fn counts_rows(table: &Table, column: usize) -> bool {
    let numbers: Option<Vec<i64>> = table.column(column).map(|cell| cell.parse().ok()).collect();
    // Rows that were filtered or sorted keep their old numbers.
    numbers.is_some_and(|numbers| {
        numbers.iter().all_unique()
            && numbers
                .iter()
                .minmax()
                .into_option()
                .is_some_and(|(low, high)| *low >= 0 && *high < 3 * numbers.len() as i64)
    })
}

fn likeliest_date(casting: &Casting) -> Option<usize> {
    let table = casting.table;
    let whole_numbers = |column| {
        table.sample(column).iter().all(|cell| cell.trim_end_matches(".0").parse::<i32>().is_ok())
    };
    let rank = |column: usize| {
        let name = table.names[column].as_str();
        let content = casting.contents[column];
        let named = hints::is_date(name);
        let is_leading = (0..column).all(|earlier| {
            casting.contents[earlier] != Content::Numbers || (earlier == 0 && counts_rows(table, 0))
        });
        Some(match content {
            Content::Dates if hints::is_vintage(name) => 4,
            Content::Dates => usize::from(!named),
            Content::Numbers if named && holds_dates(table, column, content) => 2,
            Content::Numbers
                if is_leading
                    && table.names.len() > 1
                    && dates::code_of(&table.sample(column), false).is_some() =>
            {
                3
            }
            Content::Numbers if named && whole_numbers(column) => 5,
            // Unreadable dates are refused. Taking the rows as they come could run time backwards.
            Content::Text if named => 6,
            _ => return None,
        })
    };
    // Of `2021-03` and `2021-03-31`, the fuller is the date.
    let precision = |column| {
        table
            .sample(column)
            .first()
            .and_then(|cell| date::parse(cell))
            .map(|written| written.precision)
    };
    let ranked = casting
        .free(|_, _, _| true)
        .into_iter()
        .filter_map(|column| Some((rank(column)?, precision(column), column)));
    ranked.min().map(|(_, _, column)| column)
}

fn cast_date_parts(casting: &mut Casting) {
    let (table, Some(&date)) = (casting.table, casting.with(Role::Date).first()) else { return };
    let sample = table.sample(date);
    let part = |wanted| {
        casting
            .free(|_, name, content| {
                content != Content::Empty && hints::date_part(name) == Some(wanted)
            })
            .first()
            .copied()
    };
    let mut parts = Vec::new();
    if dates::code_of(&sample, true) == Some(super::date_code::Code::Year) {
        // The Bureau of Labor Statistics calls its `M01` a period.
        let labelled = || {
            casting.free(|column, _, content| {
                content == Content::Text
                    && table
                        .sample(column)
                        .iter()
                        .all(|cell| date::parse(&format!("2000 {cell}")).is_some())
            })
        };
        parts.extend(
            part(Part::Month).or(part(Part::Quarter)).or_else(|| labelled().first().copied()),
        );
        parts.extend(part(Part::Day).filter(|_| part(Part::Month).is_some()));
    }
    if !sample.iter().any(|cell| cell.contains(':')) {
        parts.extend(casting.free(|_, _, content| content == Content::Times).first());
    }
    casting.cast(parts, Role::DatePart);
}
