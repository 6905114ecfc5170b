//! The experiments that were last worked on in this browser.

use crate::app::host::storage;
use crate::audit::Audit;
use crate::classroom::Brief;
use crate::data::source::Data;
use crate::experiment::{Experiment, describe, link, starts};
use crate::words::counted;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

const NOTE: &str = "recent";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub id: u64,
    /// Of its last change, in milliseconds since 1970.
    pub time: f64,
    pub title: String,
    /// Its address, from the `#` on.
    pub fragment: String,
    /// The fingerprints of its uploads.
    pub files: Vec<String>,
    /// Whether it came with a class link's task or locks.
    pub has_brief: bool,
}

/// The latest first.
pub fn all() -> Vec<Work> {
    storage::recall(NOTE).unwrap_or_default()
}

/// Keeps `experiment` as the latest state of the work `id`. A start that nobody has changed is no
/// work.
pub fn record(id: u64, experiment: &Experiment, brief: &Brief, fragment: String) {
    let has_brief = *brief != Brief::default();
    let is_work = has_brief || starts::of(experiment).as_ref() != Some(experiment);
    let work =
        Work { has_brief, ..Work::new(id, title(experiment, brief), &experiment.data, fragment) };
    replace(work, is_work);
}

/// Keeps the latest check of each file or world.
pub fn record_audit(audit: &Audit) {
    let title = format!("Check of {}", describe::source(&audit.data));
    let work = Work::new(0, title, &audit.data, audit.fragment());
    let earlier =
        all().into_iter().find(|old| (&old.title, &old.files) == (&work.title, &work.files));
    replace(Work { id: earlier.map_or_else(super::draft::new_work, |old| old.id), ..work }, true);
}

/// So that opening a file again loses no setting.
pub fn last_audit_of(data: &Data) -> Option<Audit> {
    let files = Work::new(0, String::new(), data, String::new()).files;
    let codes = all()
        .into_iter()
        .filter(|work| work.files == files)
        .filter_map(|work| Some(work.fragment.split_once("?e=")?.1.to_owned()));
    let mut audits = codes.filter_map(|code| Audit::from_bytes(&link::unpack(&code).ok()?).ok());
    audits.find(|audit| audit.lab.is_none())
}

impl Work {
    fn new(id: u64, title: String, data: &Data, fragment: String) -> Self {
        let files =
            data.files().into_iter().filter_map(|(_, file)| file.fingerprint.clone()).collect();
        Self { id, time: js_sys::Date::now(), title, fragment, files, has_brief: false }
    }
}

fn replace(work: Work, is_kept: bool) {
    let mut all = all();
    all.retain(|old| old.id != work.id && old.fragment != work.fragment);
    if is_kept {
        all.insert(0, work);
    }
    storage::remember(NOTE, &pruned(all));
}

fn title(experiment: &Experiment, brief: &Brief) -> String {
    let subject = if brief.title.is_empty() {
        describe::source(&experiment.data)
    } else {
        brief.title.clone()
    };
    let runs = match experiment.runs.len() {
        1 => describe::differences(experiment).remove(0),
        count => counted(count, "run"),
    };
    format!("{subject}: {runs}")
}

/// Keeps the latest few, and beyond those the last work on each set of uploads.
fn pruned(all: Vec<Work>) -> Vec<Work> {
    const LATEST: usize = 20;
    const MOST: usize = 200;
    let last_on_files = all
        .iter()
        .filter(|work| !work.files.is_empty())
        .unique_by(|work| (&work.files, work.fragment.starts_with("#/lab")))
        .map(|work| work.id)
        .collect_vec();
    let is_kept =
        |(place, work): &(usize, Work)| *place < LATEST || last_on_files.contains(&work.id);
    all.into_iter().enumerate().filter(is_kept).map(|(_, work)| work).take(MOST).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_work_on_a_file_outlasts_any_amount_of_other_work() {
        let work = |id: u64| Work {
            id,
            time: 0.0,
            title: String::new(),
            fragment: String::new(),
            files: if id >= 50 { vec!["abc".into()] } else { Vec::new() },
            has_brief: false,
        };
        let kept = pruned((0..60).map(work).collect()).iter().map(|work| work.id).collect_vec();
        assert_eq!(kept, (0..20).chain([50]).collect_vec());
    }
}
