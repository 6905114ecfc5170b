//! The names of entities and variables.

use super::grid::narrowed;
use super::table::Table;
use crate::data::reading::Reading;
use crate::data::source::FileChoices;
use crate::words::{listed, quoted};
use itertools::Itertools;
use std::collections::HashMap;

/// The distinct names in some columns, sorted, and each row's place among them.
pub struct Labels {
    pub names: Vec<String>,
    pub of_row: Vec<u32>,
}

impl Labels {
    #[inline(never)]
    pub fn of(
        table: &Table,
        columns: &[usize],
        choices: &FileChoices,
        reading: &mut Reading,
    ) -> Self {
        if columns.is_empty() {
            return Self { names: vec![String::new()], of_row: vec![0; table.len()] };
        }
        let mut numbers = HashMap::new();
        let mut cells = vec![""; columns.len()];
        let mut spellings = Vec::<(String, usize)>::new();
        let mut of_row = Vec::with_capacity(table.len());
        for row in 0..table.len() {
            for (cell, &column) in cells.iter_mut().zip(columns) {
                // A spreadsheet names a group once, on its first row.
                *cell = Some(table.cell(row, column)).filter(|own| !own.is_empty()).unwrap_or(cell);
            }
            let number = numbers.get(&cells).copied().unwrap_or_else(|| {
                spellings.push((cells.join(" "), 0));
                *numbers.entry(cells.clone()).or_insert(spellings.len() - 1)
            });
            spellings[number].1 += 1;
            of_row.push(number);
        }
        let key = |name: &str| if choices.exact_names { name.to_owned() } else { folded(name) };
        let commonest: HashMap<_, _> = spellings
            .iter()
            .sorted_by_key(|(_, rows)| rows)
            .map(|(name, _)| (key(name), name))
            .collect();
        let usual = spellings.iter().map(|(name, _)| commonest[&key(name)]).collect_vec();
        let slips = spellings.iter().zip(&usual).filter(|((name, _), usual)| name != **usual);
        let slips = listed(
            slips.map(|((name, _), usual)| format!("{} as {}", quoted(name), quoted(usual))),
        );
        if !slips.is_empty() {
            reading.note_with_undo(
                format!("Read {slips}."),
                "Keep them apart",
                "/exact_names",
                true,
            );
        }
        let names = usual.iter().copied().cloned().sorted().dedup().collect_vec();
        let places = usual
            .iter()
            .map(|&name| names.partition_point(|other| other < name) as u32)
            .collect_vec();
        Self { names, of_row: of_row.into_iter().map(|number| places[number]).collect() }
    }
}

/// Without the differences that typing brings: case, spacing, width and a closing full stop.
fn folded(name: &str) -> String {
    narrowed(name).split_whitespace().join(" ").trim_end_matches('.').to_lowercase()
}
