//! Whole columns as numbers: the decimal mark, mistyped cells and sentinels.

use super::flags::Flag;
use super::number::{is_missing, parse, unflagged};
use super::table::Table;
use super::{Progress, sentinels, ways_out};
use crate::data::reading::Reading;
use crate::data::source::{Decimal, FileChoices, Separator};
use crate::refusal::{Refusal, Result};
use crate::words::{counted, listed, quoted};
use itertools::Itertools;
use std::cell::OnceCell;
use std::ops::Range;

pub struct Numbers {
    /// One for each row of the table.
    pub values: Vec<f64>,
    pub unit: &'static str,
}

/// Reads one column, a stretch of rows at a time.
struct ColumnReader<'a> {
    table: &'a Table,
    column: usize,
    mark: Decimal,
    words: Option<Flag>,
    numbers: Numbers,
    /// The rows that are neither numbers nor missing.
    bad: Vec<usize>,
    flagged: Vec<usize>,
    counts_billions: OnceCell<bool>,
}

impl ColumnReader<'_> {
    #[inline(never)]
    fn read(&mut self, rows: Range<usize>) {
        for row in rows {
            let cell = self.table.cell(row, self.column);
            let mark =
                if self.table.is_stored(row, self.column) { Decimal::Point } else { self.mark };
            let number = match &self.words {
                Some(words) => Some((words.value(cell), "")),
                None if cell.is_empty() => None,
                None if cell.ends_with(|last: char| last.is_ascii_digit()) => parse(cell, mark),
                None => self.with_suffix(row, cell),
            };
            let (value, unit) = number.unwrap_or((f64::NAN, ""));
            if value.is_nan() && !is_missing(cell) {
                self.bad.push(row);
            }
            self.numbers.values.push(value);
            if !unit.is_empty() {
                self.numbers.unit = unit;
            }
        }
    }

    /// A `B` is billions beside millions or more billions, and a flag beside plain numbers.
    #[inline(never)]
    fn with_suffix(&mut self, row: usize, cell: &str) -> Option<(f64, &'static str)> {
        let counts_billions = || {
            let cells = self.table.column(self.column).filter(|cell| !is_missing(cell));
            cells.clone().any(|cell| cell.ends_with(['K', 'M', 'T']))
                || cells.clone().all(|cell| cell.ends_with('B') || cell == "0")
        };
        let figure = unflagged(cell).filter(|_| {
            !(cell.ends_with('B') && *self.counts_billions.get_or_init(counts_billions))
        });
        let number = parse(figure.unwrap_or(cell), self.mark);
        self.flagged.extend(figure.and(number).map(|_| row));
        number
    }

    /// A workbook holds 3.29% as 0.0329, and a typed `3.29%` beside it would be 3.29.
    fn check_percentages(&self) -> Result<()> {
        let (table, column) = (self.table, self.column);
        let mixes =
            self.numbers.unit == "%" && (0..table.len()).any(|row| table.is_stored(row, column));
        match mixes.then(|| table.column(column).position(|cell| cell.contains('%'))).flatten() {
            Some(row) => Err(Refusal::new(format!(
                "{} is text among numbers, so it could be read a hundred times too large. Enter \
                 it again as a number.",
                table.place(row, column)
            ))),
            None => Ok(()),
        }
    }
}

const ROWS_AT_ONCE: usize = 256;

#[inline(never)]
pub fn read(
    table: &Table,
    columns: &[usize],
    choices: &FileChoices,
    reading: &mut Reading,
    progress: Progress,
) -> Result<Vec<Numbers>> {
    let marks = decimal_marks(table, columns, choices, reading)?;
    let reader = |(&column, mark)| ColumnReader {
        table,
        column,
        mark,
        words: Flag::of(table, column),
        numbers: Numbers { values: Vec::with_capacity(table.len()), unit: "" },
        bad: Vec::new(),
        flagged: Vec::new(),
        counts_billions: OnceCell::new(),
    };
    let mut readers = columns.iter().zip(marks).map(reader).collect_vec();
    for start in (0..table.len()).step_by(ROWS_AT_ONCE) {
        readers
            .iter_mut()
            .for_each(|reader| reader.read(start..table.len().min(start + ROWS_AT_ONCE)));
        if start.is_multiple_of(1 << 16) {
            progress(start as f64 / table.len() as f64);
        }
    }
    for reader in &readers {
        reader.check_percentages()?;
        reader
            .words
            .iter()
            .for_each(|words| reading.note(words.describe(&table.names[reader.column])));
    }
    if let Some((row, column)) =
        readers.iter().find_map(|own| Some((*own.flagged.first()?, own.column)))
    {
        let count = counted(readers.iter().map(|own| own.flagged.len()).sum(), "number");
        reading.note(format!(
            "Left off the flag after {count}, as in {}.",
            quoted(table.cell(row, column))
        ));
    }
    let first_bad =
        readers.iter().filter_map(|own| Some((*own.bad.first()?, own))).min_by_key(|&(row, _)| row);
    if let Some((row, own)) = first_bad.filter(|_| !choices.skip_bad_cells) {
        let message = format!(
            "{} is not a number. Correct it, or treat such cells as missing.",
            table.place(row, own.column)
        );
        let kept = own.numbers.values.iter().filter(|value| !value.is_nan()).count();
        let label = ways_out::keeping("Treat as missing", kept, kept + own.bad.len(), "value");
        return Err(Refusal::new(message).or_fix(label, "/skip_bad_cells", true));
    }
    let skipped =
        readers.iter().flat_map(|own| &own.bad).map(|&row| table.line(row)).sorted().collect_vec();
    let mut all = readers.into_iter().map(|reader| reader.numbers).collect_vec();
    if !skipped.is_empty() {
        let text = format!(
            "Treated {} as missing, on line {}.",
            counted(skipped.len(), "unreadable number"),
            listed(skipped.iter().dedup())
        );
        reading.note_with_undo(text, "Stop at them", "/skip_bad_cells", ());
    }
    if !choices.keep_sentinels {
        sentinels::blank(&mut all, reading);
    }
    Ok(all)
}

/// What a column's cells say about its decimal mark.
#[derive(Default)]
struct Evidence {
    /// How many more cells need a point than need a comma.
    balance: i64,
    /// A row such as `1,234`, which reads differently each way.
    ambiguous: Option<usize>,
}

impl Evidence {
    fn of(table: &Table, column: usize) -> Self {
        const ENOUGH: i64 = 50;
        let mut evidence = Self::default();
        for row in (0..table.len()).filter(|&row| {
            table.cell(row, column).contains(['.', ',']) && !table.is_stored(row, column)
        }) {
            match [Decimal::Point, Decimal::Comma].map(|mark| parse(table.cell(row, column), mark))
            {
                [Some(_), None] => evidence.balance += 1,
                [None, Some(_)] => evidence.balance -= 1,
                [point, comma] if point != comma => drop(evidence.ambiguous.get_or_insert(row)),
                _ => {}
            }
            if evidence.balance.abs() >= ENOUGH {
                break;
            }
        }
        evidence
    }
}

fn favoured(balance: i64) -> Option<Decimal> {
    (balance != 0).then_some(if balance > 0 { Decimal::Point } else { Decimal::Comma })
}

/// A column's own cells decide, then the other columns, then the habits that go with the separator.
#[inline(never)]
fn decimal_marks(
    table: &Table,
    columns: &[usize],
    choices: &FileChoices,
    reading: &mut Reading,
) -> Result<Vec<Decimal>> {
    let evidence = columns.iter().map(|&column| Evidence::of(table, column)).collect_vec();
    let mut usual =
        choices.decimal.or(favoured(evidence.iter().map(|column| column.balance.signum()).sum()));
    let undecided = evidence
        .iter()
        .zip(columns)
        .find_map(|(own, &column)| Some((own.ambiguous.filter(|_| own.balance == 0)?, column)));
    if let (None, Some((row, column))) = (usual, undecided) {
        let cell = table.cell(row, column);
        let place = table.place(row, column);
        let (mark, other, other_name) = match (table.separator(), cell.contains(',')) {
            (Some(Separator::Semicolon), true) => (Decimal::Comma, "point", "Read it as thousands"),
            (Some(Separator::Comma) | None, true) => {
                (Decimal::Point, "comma", "Read it as decimals")
            }
            (separator, false) if separator != Some(Separator::Semicolon) => {
                (Decimal::Point, "comma", "Read it as thousands")
            }
            _ => {
                let message = format!(
                    "{place} could have a decimal mark or a thousands separator, and no other \
                     cell settles it. Say which mark the decimals have."
                );
                return Err(Refusal::new(message)
                    .or_fix("Decimal point", "/decimal", "point")
                    .or_fix("Decimal comma", "/decimal", "comma"));
            }
        };
        if cell.contains(',')
            || table.separator().is_some_and(|separator| separator != Separator::Comma)
        {
            let value = parse(cell, mark).map_or(f64::NAN, |(value, _)| value);
            reading.note_with_undo(
                format!("{place} was read as {value}."),
                other_name,
                "/decimal",
                other,
            );
        }
        usual = Some(mark);
    }
    let usual = usual.unwrap_or(Decimal::Point);
    reading.decimal = Some(usual);
    Ok(evidence
        .iter()
        .map(|own| choices.decimal.or(favoured(own.balance)).unwrap_or(usual))
        .collect())
}
