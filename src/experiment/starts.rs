//! The experiment that each generated world and each example opens with.

use super::spec::Experiment;
use crate::refusal::{Refusal, Result};
use serde_json::{Value, json};

const STARTS: &str = include_str!("starts.json");

/// `name` is a world's kind or an example's name.
pub fn start(name: &str, seed: u32) -> Result<Experiment> {
    let mut all: Value = serde_json::from_slice(STARTS.as_bytes())
        .map_err(|error| Refusal::new(error.to_string()))?;
    let mut start = all[name].take();
    (start["version"], start["seed"]) = (json!(Experiment::VERSION), json!(seed));
    Experiment::from_value(start)
}

/// What the lab shows first.
pub fn opening() -> Experiment {
    start("random-walk", 7).expect("a test opens every start")
}

/// What homework starts from.
pub fn mystery() -> Experiment {
    start("mystery", 0).expect("a test opens every start")
}

/// What `experiment`'s world or example opens with. A user's file has none.
pub fn of(experiment: &Experiment) -> Option<Experiment> {
    let world = experiment.data.generate.as_ref().map(|world| world.kind().name);
    start(world.or(experiment.data.example.as_deref())?, experiment.seed).ok()
}
