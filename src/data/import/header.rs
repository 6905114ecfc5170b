//! The names of the columns, from the rows above the data.

use super::body::Outline;
use super::grid::Grid;
use super::hints;
use super::number::is_text;
use crate::data::source::Separator;
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

/// The unbroken rows just above the data, and further ones if those hold no names.
fn above(grid: &Grid, outline: &Outline) -> Range<usize> {
    let has_names =
        |row: usize| grid.filled_width(row) * 2 > outline.width && grid.cells(row).any(is_text);
    let nearest = (0..outline.first)
        .rev()
        .find(|&row| has_names(row))
        .unwrap_or(outline.first.saturating_sub(1));
    (0..=nearest).rev().find(|&row| grid.follows_blank(row)).unwrap_or(0)..outline.first
}

/// The row with the names, as against titles above it and units or metadata below.
#[inline(never)]
pub fn find(grid: &Grid, outline: &Outline) -> Option<usize> {
    let is_spaced = grid.separator == Some(Separator::Spaces);
    let merit = |&row: &usize| {
        let beside_key = || {
            grid.cells(row)
                .take(outline.width)
                .enumerate()
                .filter(|&(column, _)| column != outline.key)
                .map(|(_, cell)| cell)
        };
        let texts = beside_key().filter(|cell| is_text(cell)).count();
        let filled = beside_key().filter(|cell| !cell.is_empty()).count();
        let label = grid.cell(row, outline.key);
        let is_remark = grid.cell(row, 0).ends_with(':')
            || hints::is_metadata(label)
            || (grid.cell(row, 0).starts_with('#')
                && row + 1 < outline.first
                && !(is_spaced && grid.filled_width(row) == outline.width));
        let is_named = hints::is_date(label) && filled * 2 >= outline.width - 1 && !is_remark;
        let nearness = if outline.width == 1 || (is_named && !(is_spaced && label.starts_with('#')))
        {
            row
        } else {
            0
        };
        (
            is_named,
            filled * 2 >= outline.width - 1 && !is_remark,
            texts,
            filled,
            grid.filled_width(row) <= outline.width,
            nearness,
            Reverse(row),
        )
    };
    let block = above(grid, outline);
    let best = block.clone().max_by_key(merit)?;
    // A blank line may part the names from units below them.
    let earlier = (block.start.saturating_sub(2)..block.start)
        .max_by_key(merit)
        .filter(|row| merit(row).0 && !merit(&best).0);
    let row = earlier.unwrap_or(best);
    // The words of a comment name the columns only if there is one for each.
    if is_spaced && grid.cell(row, 0).starts_with('#') && grid.filled_width(row) != outline.width {
        return None;
    }
    (outline.width == 1 || grid.filled_width(row) > 1 || grid.width(row) + 1 == outline.width)
        .then_some(row)
}

pub struct Names {
    pub names: Vec<String>,
    /// For names made of two rows, such as a ticker over a field: `(entity, field)`.
    pub pairs: Option<Vec<(String, String)>>,
}

/// `shift` unnamed columns come first. Where `header` alone does not tell the columns apart, its
/// neighbours join in.
#[inline(never)]
pub fn names(
    grid: &Grid,
    outline: &Outline,
    header: Option<usize>,
    width: usize,
    shift: usize,
) -> Names {
    let cells = |row: usize| {
        (0..width)
            .map(|column| column.checked_sub(shift).map_or("", |column| grid.cell(row, column)))
            .collect_vec()
    };
    let tidy = |cell: &str| cell.split_whitespace().join(" ");
    let Some(header) = header else {
        return Names { names: distinct(vec![String::new(); width]), pairs: None };
    };
    let values = || (0..width).filter(|&column| column != outline.key);
    // A merged cell names the columns to its right too.
    let spread = |row: usize| {
        let mut cells = cells(row);
        let mut last = "";
        for column in values() {
            last = Some(cells[column]).filter(|cell| !cell.is_empty()).unwrap_or(last);
            cells[column] = last;
        }
        cells
    };
    let mut names = cells(header).into_iter().map(tidy).collect_vec();
    let block = above(grid, outline);
    let clash = !values().map(|column| &names[column]).filter(|name| !name.is_empty()).all_unique();
    let helps = |&other: &usize| {
        let own = spread(header);
        let theirs = spread(other);
        values().map(|column| (own[column], theirs[column])).all_unique()
            && values().any(|column| !theirs[column].is_empty())
    };
    let has_holes = values()
        .any(|column| names[column].is_empty() && !grid.cell(outline.first, column).is_empty());
    let partner = [header + 1, header.wrapping_sub(1)]
        .into_iter()
        .filter(|&other| {
            block.contains(&other) && (clash || (has_holes && grid.filled_width(other) > 1))
        })
        .find(helps);
    let mut pairs = None;
    if let Some(other) = partner {
        let upper = spread(header.min(other));
        let lower = spread(header.max(other));
        let entity_is_lower = hints::is_entity(lower[outline.key]);
        values().for_each(|column| {
            names[column] = tidy(&format!("{} {}", upper[column], lower[column]))
        });
        pairs = Some(
            upper
                .iter()
                .zip(&lower)
                .map(
                    |(&a, &b)| {
                        if entity_is_lower { (tidy(b), tidy(a)) } else { (tidy(a), tidy(b)) }
                    },
                )
                .collect(),
        );
    }
    if grid.separator == Some(Separator::Spaces) {
        names[0] = names[0].trim_start_matches('#').into();
    }
    // Under a header of several rows, the dates may be named on a row of their own.
    if let Some(name) = block
        .map(|row| grid.cell(row, outline.key))
        .rfind(|cell| hints::is_date(cell))
        .filter(|_| shift == 0 && !hints::is_date(&names[outline.key]))
    {
        names[outline.key] = tidy(name);
    }
    Names { names: distinct(names), pairs }
}

/// Numbers the blank and the repeated names.
pub fn distinct(mut names: Vec<String>) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (column, name) in names.iter_mut().enumerate() {
        if name.is_empty() {
            *name = format!("column {}", column + 1);
        }
        while let Some(count) = uses.get_mut(name) {
            *count += 1;
            *name = format!("{name} ({count})");
        }
        uses.insert(name.clone(), 1);
    }
    names
}
