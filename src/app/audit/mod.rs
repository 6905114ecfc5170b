//! Check a backtest: four steps on the left, and the findings on the right.

mod charts;
mod columns;
mod desk;
mod findings;
mod page;
mod steps;
mod tables;

pub use findings::named;
pub use page::CheckPage;
pub use tables::tests_table;
