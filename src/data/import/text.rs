//! Delimited text to a grid.

use super::grid::Grid;
use super::{Progress, cut, date, number};
use crate::data::reading::{Reading, check_shape};
use crate::data::source::{FileChoices, Separator};
use crate::refusal::{Refusal, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use itertools::Itertools;
use std::borrow::Cow;

pub fn grid(
    bytes: Vec<u8>,
    choices: &FileChoices,
    reading: &mut Reading,
    progress: Progress,
) -> Result<Grid> {
    let text = decoded(bytes);
    let opening = &text[..text.floor_char_boundary(200_000)];
    let problem = match opening.trim_start().chars().next() {
        None => Some("The file is empty."),
        Some(_) if opening.contains('\0') => {
            Some("This is not a table of text. Save the data as CSV or as an Excel workbook.")
        }
        Some('<') if opening.contains("</") => Some(
            "This is a web page or XML, not a table. Download the data as CSV, or copy the table \
             and paste it.",
        ),
        Some('{') => Some(
            "This is JSON, not a table. Download the data as CSV. An experiment's file name must \
             end in .json.",
        ),
        Some(_) => None,
    };
    problem.map_or(Ok(()), |problem| Err(Refusal::new(problem)))?;
    // Counting lines is far quicker than cutting them, so too long a file is refused at once.
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count();
    check_shape(lines, 0, 0)?;
    let separator = choices.separator.unwrap_or_else(|| likeliest_separator(opening));
    reading.separator = Some(separator);
    cut::whole(text, lines, separator, progress)
}

#[inline(never)]
fn decoded(mut bytes: Vec<u8>) -> String {
    // The detector is slow, and a megabyte from the first special letter on tells it enough.
    let start = Encoding::ascii_valid_up_to(&bytes).saturating_sub(100);
    let end = bytes.len().min(start + 1_000_000);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..end], end == bytes.len());
    // Where the letters leave it open, as a lone £ does, the hint makes it Western European.
    match detector.guess(Some(b"uk"), Utf8Detection::Allow).decode(&bytes).0 {
        Cow::Owned(text) => text,
        // The bytes are the text already, but for any byte-order mark, and need no copy.
        Cow::Borrowed(text) => {
            bytes.drain(..bytes.len() - text.len());
            String::from_utf8(bytes).unwrap_or_default()
        }
    }
}

/// The separator that leaves the most cells readable as dates and numbers.
#[inline(never)]
fn likeliest_separator(opening: &str) -> Separator {
    let merit = |separator: &Separator| {
        // Only the right separator finds too many columns, and the full reading will say so.
        let Ok(grid) = cut::quoted(opening, *separator, 200, &|_| ()) else {
            return if *separator == Separator::Spaces { 0.0 } else { 2.0 };
        };
        let is_value = |cell: &str| {
            number::is_missing(cell) || number::is_number(cell) || date::parse(cell).is_some()
        };
        let rows = (0..grid.len())
            .map(|row| {
                (grid.width(row), grid.cells(row).take(50).filter(|cell| is_value(cell)).count())
            })
            .collect_vec();
        let share = |&(width, values): &(usize, usize)| values as f64 / width.min(50) as f64;
        let usual_width = rows
            .iter()
            .filter(|row| row.1 > 0)
            .map(|row| row.0)
            .counts()
            .into_iter()
            .max_by_key(|&(width, count)| (count, width));
        let width = usual_width.map_or(0, |(width, _)| width);
        // Cutting at decimal commas also gives numbers, but then no row of names is as wide.
        let has_names = rows.iter().any(|row| row.0 == width && row.1 < width.min(50));
        let has_dates = (0..grid.len())
            .filter(|&row| grid.cells(row).take(50).any(|cell| date::parse(cell).is_some()))
            .count()
            * 2
            > grid.len();
        let evidence = rows.iter().map(share).sum::<f64>() / rows.len().max(1) as f64
            + 0.3 * f64::from(has_names)
            + 0.3 * f64::from(has_dates);
        evidence - if *separator == Separator::Spaces { 0.35 } else { 0.0 }
    };
    let candidates =
        [Separator::Spaces, Separator::Bar, Separator::Tab, Separator::Semicolon, Separator::Comma];
    candidates
        .into_iter()
        .map(|separator| (merit(&separator), separator))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(Separator::Comma, |best| best.1)
}
