//! The engine against independent answers and its own promises. One binary, so that it links once.
#![cfg(not(target_arch = "wasm32"))]

mod carrying;
mod classroom;
mod command;
mod course;
mod ensembles;
mod experiments;
mod file_cells;
mod file_times;
mod files;
mod formulas;
mod invented;
mod joining;
mod layout;
mod lesson_claims;
mod lessons;
mod look_ahead;
mod luck;
mod models;
mod own_data;
mod point_in_time;
mod proposals;
mod random;
mod reference;
mod released;
mod resampling;
mod samples;
mod scores;
mod splitters;
mod support;
mod truth;
mod verdicts;
mod workbooks;
