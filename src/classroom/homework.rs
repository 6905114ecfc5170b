//! A mystery series for each student, and the file that is handed in.

use crate::data::simulate::World;
use crate::experiment::{Experiment, starts};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::sample::Fingerprint;
use rand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How many periods follow the student's series, for the final test.
pub const SEALED: usize = 500;

/// `experiment` if it is on a mystery series, and else one that is.
pub fn setting(experiment: &Experiment) -> Experiment {
    if matches!(experiment.data.generate, Some(World::Mystery(_))) {
        experiment.clone()
    } else {
        starts::mystery()
    }
}

/// However the ID was typed, it is the same student.
pub fn plain_id(id: &str) -> String {
    id.split_whitespace().collect::<String>().to_lowercase()
}

/// The title counts too, so that the next homework is another series.
pub fn seed(title: &str, student: &str) -> u32 {
    Seed::new(0).named(title).named("\n").named(&plain_id(student)).stream().next_u32()
}

/// What `student` starts from.
pub fn of(experiment: &Experiment, title: &str, student: &str) -> Experiment {
    Experiment { seed: seed(title, student), study: None, ..setting(experiment) }
}

/// For each run, a number that tells it from other configurations. Its name is no part of that.
/// Browsers store these numbers, so they must stay the same in every release.
pub fn configurations(experiment: &Experiment) -> impl Iterator<Item = u64> {
    let shared = (&experiment.features, experiment.trade.position);
    experiment
        .runs
        .iter()
        .map(move |run| Fingerprint::of(&(shared, &run.split, &run.model, &run.leaks)).0)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HandIn {
    pub homework: String,
    pub student: String,
    /// How many configurations were tried.
    pub tried: usize,
    /// The student's answer, given before the sealed test.
    pub sees_signal: bool,
    /// With the one run that the student stands by.
    pub experiment: Experiment,
}

impl HandIn {
    /// `None` if the bytes are not meant as one.
    pub fn from_bytes(bytes: &[u8]) -> Option<Result<Self>> {
        let value =
            Experiment::json_of(bytes).ok().filter(|value| value.get("homework").is_some())?;
        Some(Self::from_value(value))
    }

    pub fn expected(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes(bytes)
            .unwrap_or_else(|| Err(Refusal::new("This is not a homework file, or it is damaged.")))
    }

    fn from_value(value: Value) -> Result<Self> {
        Experiment::from_value(value["experiment"].clone())?;
        serde_json::from_value(value)
            .map_err(|error| Refusal::new(format!("The homework cannot be read: {error}.")))
    }
}
