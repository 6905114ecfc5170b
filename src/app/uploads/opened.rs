//! Files that the user has just opened.

use super::Library;
use super::names::are_namesakes;
use crate::app::host;
use crate::data::reading::check_size;
use crate::data::source::{Data, FileChoices};
use crate::experiment::Experiment;
use crate::refusal::{Refusal, Result};
use crate::words::quoted;
use web_sys::Blob;

pub enum Opened {
    /// An experiment, an audit or homework.
    Document(Vec<u8>),
    /// A copy, since the file on disk may change or go.
    Table(Blob),
}

impl Opened {
    pub async fn new(name: &str, blob: &Blob) -> Result<Self> {
        check_size("The file", blob.size() as u64)
            .map_err(|refusal| Refusal::new(format!("{name}: {refusal}")))?;
        let opened = if name.to_lowercase().ends_with(".json") {
            host::bytes(blob, 0, Experiment::MOST_BYTES + 1).await.map(Self::Document)
        } else {
            host::copy(blob).await.map(Self::Table)
        };
        opened.map_err(|_| {
            Refusal::new(format!(
                "{} cannot be read. If it is a folder, open the files in it.",
                quoted(name)
            ))
        })
    }
}

impl Library {
    /// Stores them, and says how an experiment names them.
    pub async fn keep(self, tables: Vec<(String, Blob)>) -> Result<Vec<FileChoices>> {
        let mut opened = Vec::new();
        for (name, blob) in tables {
            let upload = self.store.add(name.clone(), blob).await?;
            // The experiment keeps the name on disk, by which the replay command finds the file.
            opened.push(FileChoices { file: name, ..upload.choices().await? });
        }
        Ok(opened)
    }

    /// The files of `data` that this browser does not have.
    pub async fn missing(self, data: &Data) -> Vec<FileChoices> {
        let mut missing = Vec::new();
        for (_, choices) in data.files() {
            if !choices.file.is_empty() && self.store.find(choices).await.is_none() {
                missing.push(choices.clone());
            }
        }
        missing
    }
}

/// Among `opened`, the file with the contents that `wanted` names, or else with its name.
pub fn counterpart<'a>(wanted: &FileChoices, opened: &'a [FileChoices]) -> Option<&'a FileChoices> {
    let same = opened.iter().find(|new| new.fingerprint == wanted.fingerprint);
    let named = || opened.iter().find(|new| new.file == wanted.file);
    same.or_else(named).or_else(|| opened.iter().find(|new| are_namesakes(&new.file, &wanted.file)))
}

/// Ties each file of `data` that has no fingerprint to its counterpart among `opened`.
pub fn stamp(data: &mut Data, opened: &[FileChoices]) {
    for wanted in data.files_mut().filter(|wanted| wanted.fingerprint.is_none()) {
        wanted.fingerprint = counterpart(wanted, opened).and_then(|new| new.fingerprint.clone());
    }
}
