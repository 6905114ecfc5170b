//! Which rows agree in some columns.

use super::table::Table;
use std::collections::HashMap;

/// Rows numbered so that those which agree in the columns so far share a number.
pub struct Groups {
    pub of_row: Vec<u32>,
    pub count: usize,
}

impl Groups {
    pub fn by(table: &Table, columns: &[usize]) -> Self {
        columns.iter().fold(Self { of_row: vec![0; table.len()], count: 1 }, |groups, &column| {
            groups.split_by(table, column)
        })
    }

    pub fn split_by(&self, table: &Table, column: usize) -> Self {
        let mut numbers = HashMap::new();
        let number = |key| {
            let next = numbers.len() as u32;
            *numbers.entry(key).or_insert(next)
        };
        let of_row = self.of_row.iter().copied().zip(table.column(column)).map(number).collect();
        Self { of_row, count: numbers.len() }
    }
}
