//! Text to cells, at a known separator.

use super::grid::Grid;
use super::number::is_number;
use super::{Progress, date};
use crate::data::source::Separator;
use crate::refusal::{Refusal, Result};
use itertools::Itertools;
use std::ops::Range;
use wide::u8x16;

fn byte_of(separator: Separator) -> u8 {
    match separator {
        Separator::Comma => b',',
        Separator::Semicolon => b';',
        Separator::Tab => b'\t',
        Separator::Bar => b'|',
        Separator::Spaces => b' ',
    }
}

/// `text` has about so many `lines`.
pub fn whole(text: String, lines: usize, separator: Separator, progress: Progress) -> Result<Grid> {
    if separator == Separator::Spaces || memchr::memchr(b'"', text.as_bytes()).is_some() {
        quoted(&text, separator, usize::MAX, progress)
    } else {
        in_place(text, lines, separator, progress)
    }
}

const WIDTH: usize = 16;

/// Without quotation marks no cell needs unescaping, so none is copied.
fn in_place(
    mut text: String,
    lines: usize,
    separator: Separator,
    progress: Progress,
) -> Result<Grid> {
    const BYTES_AT_ONCE: usize = 1 << 14;
    text.reserve_exact(WIDTH);
    (0..WIDTH - text.len() % WIDTH).for_each(|_| text.push('\n'));
    let length = text.len();
    let grid = Grid::over(text, separator, lines);
    let mut scan = Scan { grid, delimiter: byte_of(separator), bounds: vec![0], feeds: 0, line: 0 };
    for start in (0..length).step_by(BYTES_AT_ONCE) {
        scan.through(start..length.min(start + BYTES_AT_ONCE))?;
        if start.is_multiple_of(1 << 23) {
            progress(start as f64 / length as f64);
        }
    }
    Ok(scan.grid)
}

struct Scan {
    grid: Grid,
    delimiter: u8,
    /// Of the row so far.
    bounds: Vec<u32>,
    feeds: usize,
    line: usize,
}

impl Scan {
    #[inline(never)]
    fn through(&mut self, stretch: Range<usize>) -> Result<()> {
        for start in stretch.step_by(WIDTH) {
            let bytes = u8x16::from(self.grid.bytes().as_chunks::<WIDTH>().0[start / WIDTH]);
            let find = |byte| bytes.simd_eq(u8x16::splat(byte)).to_bitmask();
            let parts = find(self.delimiter);
            let feeds = find(b'\n');
            let mut left = parts | feeds | find(b'\r');
            while left != 0 {
                let next = start as u32 + left.trailing_zeros() + 1;
                let bit = left & left.wrapping_neg();
                left ^= bit;
                self.bounds.push(next);
                if bit & parts == 0 {
                    if next > self.bounds[0] + 1 {
                        self.line = self.line.max(self.feeds) + 1;
                        self.grid.mark(self.line, &self.bounds)?;
                    }
                    self.feeds += usize::from(bit & feeds != 0);
                    self.bounds.clear();
                    self.bounds.push(next);
                }
            }
        }
        Ok(())
    }
}

#[inline(never)]
pub fn quoted(
    text: &str,
    separator: Separator,
    most_rows: usize,
    progress: Progress,
) -> Result<Grid> {
    let delimiter = byte_of(separator);
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let mut grid = Grid::new(Some(separator));
    let mut record = csv::StringRecord::new();
    let mut line = 0;
    while grid.len() < most_rows
        && reader.read_record(&mut record).map_err(|error| Refusal::new(error.to_string()))?
    {
        let (byte, counted) = record
            .position()
            .map_or((0, 0), |position| (position.byte() as usize, position.line() as usize));
        // The reader's position lies before any blank lines that it skipped.
        let skipped = text.as_bytes()[byte..]
            .iter()
            .take_while(|byte| b"\r\n".contains(byte))
            .filter(|&&byte| byte == b'\n')
            .count();
        line = (counted + skipped).max(line + 1);
        if reader.position().line() as usize > line + 1 {
            check_quotes(&record, &text[byte..reader.position().byte() as usize], delimiter, line)?;
        }
        let mut cells = record
            .iter()
            .filter(|cell| separator != Separator::Spaces || !cell.is_empty())
            .peekable();
        // Between spaces, the mark of a comment would be a cell, and move every name along.
        let is_comment = separator == Separator::Spaces && cells.next_if_eq(&"#").is_some();
        let marked = is_comment.then(|| format!("#{}", cells.next().unwrap_or_default()));
        grid.push(line, marked.as_deref().into_iter().chain(cells))?;
        if line.is_multiple_of(1 << 16) {
            progress(byte as f64 / text.len() as f64);
        }
    }
    Ok(grid)
}

/// A quotation mark that is never closed would swallow the rows after it without a word.
fn check_quotes(
    record: &csv::StringRecord,
    written: &str,
    delimiter: u8,
    line: usize,
) -> Result<()> {
    let is_open = written.matches('"').count() % 2 == 1;
    // A line of a note may start with a date too, but has not the table's numbers and width.
    let is_row = |text: &str| {
        let cells = text.split(char::from(delimiter)).collect_vec();
        let is_whole = cells.len() >= record.len() && cells.iter().any(|cell| is_number(cell));
        cells.len() > 1
            && (is_open || is_whole)
            && cells.iter().take(3).any(|cell| date::parse(cell).is_some())
    };
    if record.iter().flat_map(|cell| cell.lines().skip(1).take(3)).any(is_row) {
        return Err(Refusal::new(format!(
            "Line {line} opens a quotation mark that it does not close, which hides the rows \
             after it. Remove or close it."
        )));
    }
    Ok(())
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn cutting_in_place_agrees_with_the_csv_reader(text in "([a1é' ]{0,20}[,;\r\n]{0,3}){0,12}") {
            let rows = |grid: Result<Grid>| {
                let grid = grid.unwrap();
                (0..grid.len()).map(|row| format!("{} {:?}", grid.line(row), Vec::from_iter(grid.cells(row)))).collect::<Vec<_>>()
            };
            let wanted = rows(quoted(&text, Separator::Comma, usize::MAX, &|_| ()));
            prop_assert_eq!(rows(in_place(text, 0, Separator::Comma, &|_| ())), wanted);
        }
    }
}
