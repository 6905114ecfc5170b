//! A mystery series for each student, and the file that is handed in.

use super::brief::{Brief, Withheld};
use crate::data::checksum::fingerprint;
use crate::data::simulate::World;
use crate::experiment::{Experiment, starts};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::sample::Fingerprint;
use crate::setting::is_default;
use rand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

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

/// Each homework is another series for each student. One from before seals goes by its title alone.
pub fn seed(brief: &Brief, student: &str) -> u32 {
    let homework = Seed::new(0).named(&brief.title).named("\n").named(&plain_id(student));
    brief.seal.as_ref().map_or(homework, |seal| homework.named(&seal.start)).stream().next_u32()
}

/// What `student` works on.
pub fn of(experiment: &Experiment, brief: &Brief, student: &str) -> Experiment {
    if brief.withheld.is_some() {
        return experiment.clone();
    }
    Experiment { seed: seed(brief, student), study: None, ..setting(experiment) }
}

/// Tells one assignment from any other by its contents, however far a student has got with it.
/// Browsers store it, so it must stay the same in every release.
pub fn identity(brief: &Brief, experiment: &Experiment) -> String {
    let data = experiment.data.without_fingerprints();
    fingerprint(json!([brief, data, experiment.target]).to_string().as_bytes())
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
    /// The student's answer about a mystery series, given before the sealed test.
    #[serde(default)]
    pub sees_signal: bool,
    /// The student's written answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub answer: String,
    /// That of the link. Early files have only its title.
    #[serde(default, skip_serializing_if = "is_default")]
    pub brief: Option<Brief>,
    /// With the one run that the student stands by.
    pub experiment: Experiment,
}

impl HandIn {
    pub fn brief(&self) -> Brief {
        self.brief.clone().unwrap_or_else(|| Brief {
            title: self.homework.clone(),
            homework: true,
            ..Brief::default()
        })
    }

    pub fn withheld(&self) -> Option<&Withheld> {
        self.brief.as_ref()?.withheld.as_ref()
    }

    /// The student's run, on the teacher's whole data if some was withheld.
    pub fn to_mark(&self) -> Experiment {
        let data = self.withheld().map_or(&self.experiment.data, |withheld| &withheld.data);
        Experiment { data: data.clone(), ..self.experiment.clone() }
    }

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
