//! Writing CSV that a spreadsheet opens without running anything.

use crate::data::History;
use crate::refusal::{Refusal, Result};
use crate::score::Metric;
use crate::time::Moment;
use crate::words::{grouped, key_of};
use std::fmt::Write;

pub(crate) struct Sheet {
    writer: csv::Writer<Vec<u8>>,
    field: String,
    rows: usize,
}

pub(crate) trait Field {
    fn write(&self, into: &mut String);
}

impl Field for &str {
    fn write(&self, into: &mut String) {
        if self.trim_start().starts_with(['=', '+', '-', '@']) && self.parse::<f64>().is_err() {
            into.push('\'');
        }
        into.push_str(self);
    }
}

impl Field for String {
    fn write(&self, into: &mut String) {
        self.as_str().write(into);
    }
}

impl Field for f64 {
    fn write(&self, into: &mut String) {
        if self.is_finite() {
            let tiny_or_huge = *self != 0.0 && !(1e-9..1e18).contains(&self.abs());
            let _ = if tiny_or_huge { write!(into, "{self:e}") } else { write!(into, "{self}") };
        }
    }
}

impl Field for Metric {
    fn write(&self, into: &mut String) {
        into.push_str(&key_of(self));
    }
}

impl Field for usize {
    fn write(&self, into: &mut String) {
        let _ = write!(into, "{self}");
    }
}

impl Field for bool {
    fn write(&self, into: &mut String) {
        let _ = write!(into, "{self}");
    }
}

impl<T: Field> Field for Option<T> {
    fn write(&self, into: &mut String) {
        if let Some(value) = self {
            value.write(into);
        }
    }
}

/// One row of a table. Its fields are the table's columns.
pub(crate) trait Row {
    const COLUMNS: &[&str];

    fn fields(&self) -> Vec<&dyn Field>;
}

/// Defines a struct that is a [`Row`].
macro_rules! row {
    ($(#[$meta:meta])* struct $name:ident $(<$life:lifetime>)? { $($column:ident: $type:ty,)* }) => {
        $(#[$meta])*
        pub(crate) struct $name $(<$life>)? { $($column: $type,)* }

        impl $(<$life>)? $crate::export::Row for $name $(<$life>)? {
            const COLUMNS: &'static [&'static str] = &[$(stringify!($column)),*];

            fn fields(&self) -> Vec<&dyn $crate::export::Field> {
                vec![$(&self.$column),*]
            }
        }
    };
}
pub(crate) use row;

impl Sheet {
    pub fn new(columns: &[&str]) -> Self {
        let mut sheet =
            Self { writer: csv::Writer::from_writer(Vec::new()), field: String::new(), rows: 0 };
        sheet.push_fields(columns.iter().map(|name| name as &dyn Field));
        Self { rows: 0, ..sheet }
    }

    pub fn push(&mut self, row: &impl Row) {
        self.push_fields(row.fields());
    }

    pub fn push_fields<'a>(&mut self, fields: impl IntoIterator<Item = &'a dyn Field>) {
        for field in fields {
            self.field.clear();
            field.write(&mut self.field);
            self.writer.write_field(&self.field).expect("memory takes any write");
        }
        self.writer.write_record(None::<&[u8]>).expect("a table's rows are equally long");
        self.rows += 1;
    }

    /// Refuses, before the work is done, a table that would grow by so many `rows` to more than
    /// anyone can open.
    pub fn make_room(&self, rows: impl Iterator<Item = usize>) -> Result<()> {
        const MOST_ROWS: usize = 5_000_000;
        let rows = rows.fold(self.rows, usize::saturating_add);
        if rows <= MOST_ROWS {
            return Ok(());
        }
        Err(Refusal::new(format!(
            "This table would have {} rows, and the limit is {}. Use longer test windows.",
            grouped(rows),
            grouped(MOST_ROWS)
        )))
    }

    pub fn finish(self) -> Vec<u8> {
        self.writer.into_inner().expect("memory takes any write")
    }
}

row! {
    struct ValueRow<'a> {
        date: &'a str,
        entity: &'a str,
        column: &'a str,
        value: f64,
    }
}

/// Lists every value that is present. With `as_of`, those released by then; or for data without
/// vintages, dated by then.
pub fn values_csv(history: &History, as_of: Option<Moment>) -> Vec<u8> {
    let frame = &history.frame;
    let mut sheet = Sheet::new(ValueRow::COLUMNS);
    let dates: Vec<String> =
        (0..frame.calendar.len()).map(|period| frame.calendar.iso(period)).collect();
    for column in &history.columns {
        let released = column
            .revisions
            .as_ref()
            .zip(as_of)
            .map(|(revisions, moment)| revisions.as_of(moment, frame.row_count()));
        let values = released.as_ref().unwrap_or(&column.values);
        let dated_by = as_of.filter(|_| released.is_none());
        for (entity, name) in frame.entities.iter().enumerate() {
            for row in frame.rows(entity).filter(|&row| {
                !values[row].is_nan() && dated_by.is_none_or(|moment| frame.moment(row) <= moment)
            }) {
                sheet.push(&ValueRow {
                    date: &dates[frame.period(row)],
                    entity: name,
                    column: &column.name,
                    value: values[row],
                });
            }
        }
    }
    sheet.finish()
}

/// Writes the latest values with a column for each series, as a file that can be opened again.
/// `date` and `entity` name those two columns.
pub fn wide_csv(history: &History, date: &str, entity: Option<&str>) -> Vec<u8> {
    let frame = &history.frame;
    let names = [date]
        .into_iter()
        .chain(entity)
        .chain(history.columns.iter().map(|column| column.name.as_str()))
        .collect::<Vec<_>>();
    let mut sheet = Sheet::new(&names);
    for row in 0..frame.row_count() {
        let date = frame.calendar.iso(frame.period(row));
        let own = entity.map(|_| &frame.entities[frame.entity(row)] as &dyn Field);
        let values = history.columns.iter().map(|column| &column.values[row] as &dyn Field);
        sheet.push_fields([&date as &dyn Field].into_iter().chain(own).chain(values));
    }
    sheet.finish()
}
