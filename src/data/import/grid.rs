use crate::data::reading::check_shape;
use crate::data::source::Separator;
use crate::refusal::Result;
use std::borrow::Cow;

/// A file's cells as text, in one buffer. Empty rows are left out, and show as jumps in the line numbers.
pub struct Grid {
    text: String,
    /// Where each cell starts, then where the last ends.
    bounds: Vec<u32>,
    /// Each row's first cell, then the number of cells.
    rows: Vec<u32>,
    lines: Vec<u32>,
    /// `None` for a workbook.
    pub separator: Option<Separator>,
}

impl Grid {
    pub fn new(separator: Option<Separator>, expected_bytes: usize) -> Self {
        Self {
            text: String::with_capacity(expected_bytes),
            bounds: vec![0],
            rows: vec![0],
            lines: Vec::new(),
            separator,
        }
    }

    pub fn push<'a>(&mut self, line: usize, cells: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let (start, first) = (self.text.len(), self.bounds.len());
        for cell in cells {
            self.text.push_str(trimmed(cell));
            self.bounds.push(self.text.len() as u32);
        }
        if self.text.len() == start {
            self.bounds.truncate(first);
            return Ok(());
        }
        self.rows.push(self.bounds.len() as u32 - 1);
        self.lines.push(line as u32);
        // Melting repeats labels, so the text can outgrow the file. Counting it as cells bounds it too.
        check_shape(self.len(), self.bounds.len() - first, self.bounds.len().max(self.text.len() / 8) as u64)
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

    pub fn width(&self, row: usize) -> usize {
        (self.rows[row + 1] - self.rows[row]) as usize
    }

    /// Empty past the end of a short row.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        if column >= self.width(row) {
            return "";
        }
        let cell = self.rows[row] as usize + column;
        &self.text[self.bounds[cell] as usize..self.bounds[cell + 1] as usize]
    }

    pub fn cells(&self, row: usize) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        (0..self.width(row)).map(move |column| self.cell(row, column))
    }

    /// Up to the last cell that holds anything.
    pub fn filled_width(&self, row: usize) -> usize {
        self.cells(row).rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The top left corner, for the preview.
    pub fn top(&self) -> Vec<(usize, Vec<String>)> {
        let short = |cell: &str| cell.chars().take(40).collect();
        (0..self.len().min(14)).map(|row| (self.line(row), self.cells(row).take(10).map(short).collect())).collect()
    }
}

/// Without the padding and invisible marks that exports leave, or the `="…"` that keeps a spreadsheet from converting a cell.
fn trimmed(cell: &str) -> &str {
    let is_plain = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    if is_plain(cell.as_bytes().last()) && cell.as_bytes()[0].is_ascii_graphic() && cell.as_bytes()[0] != b'\'' {
        return cell;
    }
    let cell = cell.trim_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{1a}')
    });
    let between = |open: &str, close: char| cell.strip_prefix(open)?.strip_suffix(close);
    let marked_as_text = || {
        cell.strip_prefix('\'').filter(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit() || letter == '-'))
    };
    between("=\"", '"').or(between("\"", '"')).or(between("'", '\'')).or_else(marked_as_text).unwrap_or(cell)
}

/// East Asian keyboards type digits and letters at full width.
pub fn narrowed(cell: &str) -> Cow<'_, str> {
    let narrow = |letter: char| ('！'..='～').contains(&letter).then(|| char::from((letter as u32 - 0xfee0) as u8));
    if cell.is_ascii() { cell.into() } else { cell.chars().map(|letter| narrow(letter).unwrap_or(letter)).collect() }
}
