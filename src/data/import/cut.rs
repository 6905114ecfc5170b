//! Text to cells, at a known separator.

use super::grid::Grid;
use super::{Progress, date};
use crate::data::source::Separator;
use crate::refusal::{Refusal, Result};
use wide::u8x16;

const LINES_PER_REPORT: usize = 1 << 16;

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
    if separator == Separator::Spaces || text.contains('"') {
        quoted(&text, separator, usize::MAX, progress)
    } else {
        in_place(text, lines, separator, progress)
    }
}

/// Without quotation marks no cell needs unescaping, so none is copied.
fn in_place(mut text: String, lines: usize, separator: Separator, progress: Progress) -> Result<Grid> {
    const WIDTH: usize = 16;
    text.reserve_exact(WIDTH);
    (0..WIDTH - text.len() % WIDTH).for_each(|_| text.push('\n'));
    let (length, delimiter) = (text.len(), byte_of(separator));
    let (mut grid, mut bounds, mut breaks, mut line) = (Grid::over(text, separator, lines), vec![0], 0, 0);
    for start in (0..length).step_by(WIDTH) {
        let bytes = grid.bytes().as_chunks::<WIDTH>().0[start / WIDTH];
        let [parts, feeds, returns] =
            [delimiter, b'\n', b'\r'].map(|byte| u8x16::from(bytes).simd_eq(u8x16::splat(byte)).to_bitmask());
        let mut left = parts | feeds | returns;
        while left != 0 {
            let (next, bit) = (start as u32 + left.trailing_zeros() + 1, left & left.wrapping_neg());
            left ^= bit;
            bounds.push(next);
            if bit & parts != 0 {
                continue;
            }
            if next > bounds[0] + 1 {
                line = line.max(breaks) + 1;
                grid.mark(line, &bounds)?;
                if line.is_multiple_of(LINES_PER_REPORT) {
                    progress(start as f64 / length as f64);
                }
            }
            breaks += usize::from(bit & feeds != 0);
            bounds.clear();
            bounds.push(next);
        }
    }
    Ok(grid)
}

pub fn quoted(text: &str, separator: Separator, most_rows: usize, progress: Progress) -> Result<Grid> {
    let delimiter = byte_of(separator);
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let (mut grid, mut record, mut line) = (Grid::new(Some(separator)), csv::StringRecord::new(), 0);
    while grid.len() < most_rows && reader.read_record(&mut record).map_err(|error| Refusal::new(error.to_string()))? {
        let (byte, counted) =
            record.position().map_or((0, 0), |position| (position.byte() as usize, position.line() as usize));
        // The reader's position lies before any blank lines that it skipped.
        let skipped = text.as_bytes()[byte..]
            .iter()
            .take_while(|byte| b"\r\n".contains(byte))
            .filter(|&&byte| byte == b'\n')
            .count();
        line = (counted + skipped).max(line + 1);
        if reader.position().line() as usize > line + 1 {
            check_quotes(&record, delimiter, line)?;
        }
        grid.push(line, record.iter().filter(|cell| separator != Separator::Spaces || !cell.is_empty()))?;
        if line.is_multiple_of(LINES_PER_REPORT) {
            progress(byte as f64 / text.len() as f64);
        }
    }
    Ok(grid)
}

/// A quotation mark that is never closed would swallow the rows after it without a word.
fn check_quotes(record: &csv::StringRecord, delimiter: u8, line: usize) -> Result<()> {
    let is_row = |text: &str| {
        text.contains(char::from(delimiter))
            && text.split(char::from(delimiter)).take(3).any(|cell| date::parse(cell).is_some())
    };
    if record.iter().flat_map(|cell| cell.lines().skip(1).take(3)).any(is_row) {
        return Err(Refusal::new(format!(
            "Line {line} opens a quotation mark that it does not close, which hides the rows after it. Remove or close it."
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
