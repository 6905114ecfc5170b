//! Whole columns as numbers: the decimal mark, mistyped cells and sentinels.

use super::Progress;
use super::flags::Flag;
use super::number::{is_missing, parse};
use super::table::Table;
use crate::data::reading::Reading;
use crate::data::source::{Decimal, FileChoices, Separator};
use crate::refusal::{Refusal, Result};
use crate::words::{counted, listed, quoted};
use itertools::Itertools;
use std::ops::Range;

pub struct Numbers {
    /// One for each row of the table.
    pub values: Vec<f64>,
    pub unit: &'static str,
}

impl Numbers {
    /// Cells that are neither numbers nor missing go into `bad`, as `(row, column)`.
    #[inline(never)]
    fn extend(
        &mut self,
        table: &Table,
        rows: Range<usize>,
        column: usize,
        mark: Decimal,
        bad: &mut Vec<(usize, usize)>,
    ) {
        for row in rows {
            let cell = table.cell(row, column);
            let (value, unit) =
                if cell.is_empty() { None } else { parse(cell, mark) }.unwrap_or((f64::NAN, ""));
            if value.is_nan() && !is_missing(cell) {
                bad.push((row, column));
            }
            self.values.push(value);
            if !unit.is_empty() {
                self.unit = unit;
            }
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
    let mut all = columns
        .iter()
        .map(|_| Numbers { values: Vec::with_capacity(table.len()), unit: "" })
        .collect_vec();
    let flags = columns.iter().map(|&column| Flag::of(table, column)).collect_vec();
    for (flag, &column) in flags.iter().zip(columns) {
        flag.iter().for_each(|flag| reading.note(flag.describe(&table.names[column])));
    }
    let mut skipped = Vec::new();
    for start in (0..table.len()).step_by(ROWS_AT_ONCE) {
        let rows = start..table.len().min(start + ROWS_AT_ONCE);
        let mut bad = Vec::new();
        for (numbers, &column, &mark, flag) in itertools::izip!(&mut all, columns, &marks, &flags) {
            match flag {
                Some(flag) => numbers
                    .values
                    .extend(rows.clone().map(|row| flag.value(table.cell(row, column)))),
                None => numbers.extend(table, rows.clone(), column, mark, &mut bad),
            }
        }
        bad.sort_unstable();
        if let Some(&(row, column)) = bad.first().filter(|_| !choices.skip_bad_cells) {
            let message = format!(
                "{} is not a number. Correct it, or treat such cells as missing.",
                table.place(row, column)
            );
            return Err(Refusal::new(message).or_fix("Treat as missing", "/skip_bad_cells", true));
        }
        skipped.extend(bad.iter().map(|&(row, _)| table.line(row)));
        if start.is_multiple_of(1 << 16) {
            progress(start as f64 / table.len() as f64);
        }
    }
    if !skipped.is_empty() {
        let text = format!(
            "Treated {} as missing, on line {}.",
            counted(skipped.len(), "unreadable number"),
            listed(skipped.iter().dedup())
        );
        reading.note_with_undo(text, "Stop at them", "/skip_bad_cells", ());
    }
    if !choices.keep_sentinels {
        blank_sentinels(&mut all, reading);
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
        for row in (0..table.len()).filter(|&row| table.cell(row, column).contains(['.', ','])) {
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

/// A row of nines is a mark for missing if some column has it far beyond all its other values.
#[inline(never)]
fn blank_sentinels(columns: &mut [Numbers], reading: &mut Reading) {
    const SENTINELS: [f64; 13] = [
        -999_999.0, -99_999.0, -9999.99, -9999.0, -999.99, -999.9, -999.0, -99.99, -99.9, -99.0,
        9999.0, 99_999.0, 999_999.0,
    ];
    let is_sentinel = |value: f64| value.abs() >= 99.0 && SENTINELS.contains(&value);
    let survey = |column: &Numbers| {
        let mut found = Vec::new();
        let mut low = 0.0_f64;
        let mut high = 0.0_f64;
        let values = column.values.as_slice();
        for &value in if values.iter().any(|&value| is_sentinel(value)) { values } else { &[] } {
            if !is_sentinel(value) {
                (low, high) = (low.min(value), high.max(value));
            } else if !found.contains(&value) {
                found.push(value);
            }
        }
        // How near the other values come, as a share of the sentinel.
        found
            .into_iter()
            .map(|sentinel| (sentinel, if sentinel < 0.0 { low } else { high } / sentinel))
            .collect_vec()
    };
    let surveys = columns.iter().map(survey).collect_vec();
    let stands_out = |sentinel: f64| {
        let limit = if sentinel > 0.0 {
            0.1
        } else if sentinel == -99.99 {
            0.9
        } else {
            0.5
        };
        surveys.iter().flatten().any(|&(found, nearness)| found == sentinel && nearness < limit)
    };
    for sentinel in SENTINELS.into_iter().filter(|&sentinel| stands_out(sentinel)) {
        let is_extreme = |survey: &[(f64, f64)]| {
            survey.iter().any(|&(found, nearness)| {
                found == sentinel && nearness < if sentinel > 0.0 { 0.1 } else { 1.0 }
            })
        };
        let marked = columns.iter_mut().zip(&surveys).filter(|(_, survey)| is_extreme(survey));
        let cells =
            marked.flat_map(|(column, _)| &mut column.values).filter(|value| **value == sentinel);
        let count = cells.map(|value| *value = f64::NAN).count();
        let text = format!(
            "Read {} of {} as missing.",
            counted(count, "value"),
            quoted(&sentinel.to_string())
        );
        reading.note_with_undo(text, "Keep them as numbers", "/keep_sentinels", true);
    }
}
