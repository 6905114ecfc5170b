//! What this browser remembers of a student's homework.

use crate::app::host::storage;
use crate::classroom::Brief;
use crate::classroom::homework::{self, HandIn};
use crate::experiment::Experiment;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const STUDENT: &str = "student";

pub fn last_student() -> Option<String> {
    storage::recall::<Option<String>>(STUDENT).flatten()
}

pub fn remember_student(id: Option<&str>) {
    storage::remember(STUDENT, &id);
}

/// The experiment with which this assignment was first opened here, for the next student to start
/// from.
pub fn first_opened(brief: &Brief, experiment: &Experiment) -> Experiment {
    let key = format!("assignment {}", homework::identity(brief, experiment));
    storage::recall(&key).unwrap_or_else(|| {
        if !brief.is_broken_by(experiment) {
            storage::remember(&key, experiment);
        }
        experiment.clone()
    })
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Work {
    pub tried: BTreeSet<u64>,
    pub handed_in: Option<HandIn>,
    /// The written answer, as far as it has got.
    #[serde(default)]
    pub answer: String,
}

/// One student's work on one assignment.
#[derive(Clone, Copy)]
pub struct Record {
    key: StoredValue<String>,
    pub work: RwSignal<Work>,
}

impl Record {
    pub fn open(student: &str, brief: &Brief, experiment: &Experiment) -> Self {
        let key = format!("work {student} {}", homework::identity(brief, experiment));
        // Version 1 filed the work under its title, and its links have no seal.
        let is_of_this = |work: &Work| {
            let done = work.handed_in.as_ref().map(|file| &file.experiment);
            brief.seal.is_none()
                && done.is_none_or(|done| {
                    done.data == experiment.data && done.target == experiment.target
                })
        };
        let by_title =
            || storage::recall(&format!("homework {student} {}", brief.title)).filter(is_of_this);
        let work = storage::recall(&key).or_else(by_title).unwrap_or_default();
        Self { key: StoredValue::new(key), work: RwSignal::new(work) }
    }

    /// Changes the work as it is stored, since another tab may have added to it.
    pub fn change(self, edit: impl FnOnce(&mut Work)) {
        let Some(key) = self.key.try_get_value() else { return };
        let mut latest = storage::recall(&key).unwrap_or_else(|| self.work.get_untracked());
        edit(&mut latest);
        storage::remember(&key, &latest);
        self.work.set(latest);
    }
}
