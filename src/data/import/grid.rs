use crate::data::reading::check_shape;
use crate::data::source::Separator;
use crate::refusal::Result;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

const STORED: char = '#';

/// A cell on its way into a grid.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub text: &'a str,
    /// A workbook holds it as a number, so no one's habits of writing apply to it.
    pub is_stored: bool,
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, is_stored: false }
    }
}

/// A file's cells as text, in one buffer. Empty rows are left out, and show as jumps in the line
/// numbers.
#[derive(Clone, Default)]
pub struct Grid {
    /// One byte parts each cell from the next. In a workbook, [`STORED`] follows a number.
    text: String,
    /// For each row: where each of its cells starts, and where one more would.
    bounds: Vec<u32>,
    /// Where each row's bounds end.
    ends: Vec<u32>,
    lines: Vec<u32>,
    /// `None` for a workbook.
    pub separator: Option<Separator>,
}

impl Grid {
    pub fn new(separator: Option<Separator>) -> Self {
        Self { separator, ..Self::default() }
    }

    /// Over `text` as it is, with about so many `lines`. Its rows are then added by [`Self::mark`].
    pub fn over(text: String, separator: Separator, lines: usize) -> Self {
        Self {
            text,
            ends: Vec::with_capacity(lines),
            lines: Vec::with_capacity(lines),
            ..Self::new(Some(separator))
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }

    /// Adds a row whose cells are in the text already.
    pub fn mark(&mut self, line: usize, bounds: &[u32]) -> Result<()> {
        if bounds.windows(2).all(|ends| self.between(ends).is_empty()) {
            return Ok(());
        }
        self.bounds.extend(bounds);
        self.ends.push(self.bounds.len() as u32);
        self.lines.push(line as u32);
        // Melting repeats labels, so the text can outgrow the file. Counting it as cells bounds it
        // too.
        check_shape(
            self.len(),
            bounds.len() - 1,
            (self.bounds.len() - self.len()).max(self.text.len() / 8) as u64,
        )
    }

    pub fn push<'a>(
        &mut self,
        line: usize,
        cells: impl IntoIterator<Item = impl Into<Cell<'a>>>,
    ) -> Result<()> {
        let mut bounds = smallvec::SmallVec::<[u32; 32]>::from_elem(self.text.len() as u32, 1);
        for cell in cells {
            let Cell { text, is_stored } = cell.into();
            self.text.push_str(text);
            self.text.push(if is_stored { STORED } else { ',' });
            bounds.push(self.text.len() as u32);
        }
        self.mark(line, &bounds)
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn line(&self, row: usize) -> usize {
        self.lines[row] as usize
    }

    pub fn follows_blank(&self, row: usize) -> bool {
        row > 0 && self.lines[row] > self.lines[row - 1] + 1
    }

    #[inline(always)]
    fn bounds(&self, row: usize) -> &[u32] {
        &self.bounds[row.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
            ..self.ends[row] as usize]
    }

    #[inline(always)]
    fn between(&self, ends: &[u32]) -> &str {
        trimmed(&self.text[ends[0] as usize..ends[1] as usize - 1])
    }

    pub fn width(&self, row: usize) -> usize {
        self.bounds(row).len() - 1
    }

    /// Empty past the end of a short row.
    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.bounds(row).get(column..column + 2).map_or("", |ends| self.between(ends))
    }

    #[inline(always)]
    pub fn is_stored(&self, row: usize, column: usize) -> bool {
        self.separator.is_none()
            && self
                .bounds(row)
                .get(column + 1)
                .is_some_and(|&end| self.bytes()[end as usize - 1] == STORED as u8)
    }

    pub fn copy(&self, row: usize, column: usize) -> Cell<'_> {
        Cell { text: self.cell(row, column), is_stored: self.is_stored(row, column) }
    }

    /// The same grid, where each `(row, column)` of `sources` has the cell from the row given.
    pub fn filled(&self, sources: &BTreeMap<(usize, usize), usize>) -> Result<Self> {
        let mut filled = Self::new(self.separator);
        for row in 0..self.len() {
            let last = sources.range((row, 0)..(row + 1, 0)).next_back();
            let width = self.width(row).max(last.map_or(0, |(&(_, column), _)| column + 1));
            let cell = |column| self.copy(*sources.get(&(row, column)).unwrap_or(&row), column);
            filled.push(self.line(row), (0..width).map(cell))?;
        }
        Ok(filled)
    }

    /// The rows that stand on these lines.
    pub fn rows_on(&self, lines: RangeInclusive<usize>) -> Range<usize> {
        let before = |line: usize| self.lines.partition_point(|&own| (own as usize) < line);
        before(*lines.start())..before(lines.end().saturating_add(1))
    }

    pub fn cells(
        &self,
        row: usize,
    ) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        self.bounds(row).windows(2).map(|ends| self.between(ends))
    }

    /// Up to the last cell that holds anything.
    pub fn filled_width(&self, row: usize) -> usize {
        self.cells(row).rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The top left corner, for the preview.
    pub fn top(&self) -> Vec<(usize, Vec<String>)> {
        let short = |cell: &str| cell.chars().take(40).collect();
        (0..self.len().min(14))
            .map(|row| (self.line(row), self.cells(row).take(10).map(short).collect()))
            .collect()
    }
}

#[inline(always)]
fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [] | [b'('..=b'z', .., b'0'..=b'z'] | [b'0'..=b'z'] => cell,
        _ => without_padding(cell),
    }
}

/// Without the padding and invisible marks that exports leave, or the `="…"` that keeps a
/// spreadsheet from converting a cell.
#[inline(never)]
fn without_padding(cell: &str) -> &str {
    let cell = cell.trim_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{1a}')
    });
    let between = |open: &str, close: char| cell.strip_prefix(open)?.strip_suffix(close);
    let marked_as_text = || {
        cell.strip_prefix('\'').filter(|rest| {
            rest.starts_with(|letter: char| letter.is_ascii_digit() || letter == '-')
        })
    };
    between("=\"", '"')
        .or(between("\"", '"'))
        .or(between("'", '\''))
        .or_else(marked_as_text)
        .unwrap_or(cell)
}

/// East Asian keyboards type digits and letters at full width.
pub fn narrowed(cell: &str) -> Cow<'_, str> {
    let narrow = |letter: char| {
        ('！'..='～').contains(&letter).then(|| char::from((letter as u32 - 0xfee0) as u8))
    };
    if cell.is_ascii() {
        cell.into()
    } else {
        cell.chars().map(|letter| narrow(letter).unwrap_or(letter)).collect()
    }
}
