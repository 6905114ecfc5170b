//! Writing CSV that a spreadsheet opens without running anything.

use crate::data::History;
use crate::refusal::{Refusal, Result};
use crate::time::Moment;
use crate::words::grouped;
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
        self.iter().for_each(|value| value.write(into));
    }
}

impl Sheet {
    /// `header` is the comma-separated column names.
    pub fn new(header: &str) -> Self {
        Self { writer: csv::Writer::from_writer(format!("{header}\n").into_bytes()), field: String::new(), rows: 0 }
    }

    pub fn row(&mut self, fields: &[&dyn Field]) {
        for field in fields {
            self.field.clear();
            field.write(&mut self.field);
            self.writer.write_field(&self.field).expect("memory takes any write");
        }
        self.writer.write_record(None::<&[u8]>).expect("a table's rows are equally long");
        self.rows += 1;
    }

    /// Refuses, before the work is done, a table that would grow by so many `rows` to more than anyone can open.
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

/// Every value that is present. With `as_of`, those released by then; or for data without vintages, dated by then.
pub fn values_csv(history: &History, as_of: Option<Moment>) -> Vec<u8> {
    let (frame, mut sheet) = (&history.frame, Sheet::new("date,entity,column,value"));
    let dates: Vec<String> = (0..frame.calendar.len()).map(|period| frame.calendar.iso(period)).collect();
    for column in &history.columns {
        let released =
            column.revisions.as_ref().zip(as_of).map(|(revisions, moment)| revisions.as_of(moment, frame.row_count()));
        let values = released.as_ref().unwrap_or(&column.values);
        let dated_by = as_of.filter(|_| released.is_none());
        for (entity, name) in frame.entities.iter().enumerate() {
            for row in frame
                .rows(entity)
                .filter(|&row| !values[row].is_nan() && dated_by.is_none_or(|moment| frame.moment(row) <= moment))
            {
                sheet.row(&[&dates[frame.period(row)], name, &column.name, &values[row]]);
            }
        }
    }
    sheet.finish()
}
