//! Works out what newly opened files are for.

use super::{Aim, Intake};
use crate::app::client::marking;
use crate::app::host;
use crate::app::state::{address, recent, route};
use crate::app::uploads::{Opened, are_namesakes, counterpart, stamp};
use crate::audit::Audit;
use crate::classroom::Access;
use crate::classroom::homework::HandIn;
use crate::data::source::{Data, FileChoices};
use crate::experiment::Experiment;
use crate::experiment::changes::Part;
use crate::refusal::{Refusal, Result};
use crate::words::{listed, quoted};
use itertools::Itertools;
use leptos::prelude::*;
use web_sys::Blob;

fn names(files: &[FileChoices]) -> String {
    listed(files.iter().map(|choices| quoted(&choices.file)))
}

/// The JSON files of a zip, if there is homework among them. A very large one is taken to be data.
async fn homework_in(name: &str, file: &Blob) -> Result<Option<Vec<(String, Vec<u8>)>>> {
    const MOST_BYTES: f64 = 100e6;
    if !name.to_lowercase().ends_with(".zip") || file.size() > MOST_BYTES {
        return Ok(None);
    }
    let inside = marking::documents_in(file.clone()).await?;
    Ok(inside.iter().any(|(_, bytes)| HandIn::from_bytes(bytes).is_some()).then_some(inside))
}

impl Intake {
    /// Opens data files and an experiment, together or alone, or homework to mark.
    pub fn open(self, files: Vec<(String, Blob)>) {
        let joining = std::mem::take(&mut *self.joining.write_value());
        self.attempt(move || self.sort_out(files.clone(), joining));
    }

    async fn sort_out(self, files: Vec<(String, Blob)>, joining: bool) -> Result<()> {
        let mut documents = Vec::new();
        let mut tables = Vec::new();
        for (name, blob) in files {
            match Opened::new(&name, &blob).await? {
                Opened::Document(bytes) => documents.push((name, bytes)),
                Opened::Table(copy) => match homework_in(&name, &copy).await? {
                    Some(inside) => documents.extend(inside),
                    None => tables.push((name, copy)),
                },
            }
        }
        if documents.iter().any(|(_, bytes)| HandIn::from_bytes(bytes).is_some()) {
            return self.mark(documents, tables).await;
        }
        let missing = self.library.missing(&self.lab.draft.peek().data).await;
        let opened = self.library.keep(tables).await?;
        if let Some((name, bytes)) = documents.pop() {
            let named = |refusal| Refusal::new(format!("{name}: {refusal}"));
            if Audit::is_in(&bytes) {
                let mut audit = Audit::from_bytes(&bytes).map_err(named)?;
                stamp(&mut audit.data, &opened);
                route::go_to(&audit.fragment());
                return Ok(());
            }
            let mut experiment = Experiment::from_bytes(&bytes).map_err(named)?;
            stamp(&mut experiment.data, &opened);
            self.refused.set(None);
            self.reviewing.set(false);
            self.switch_to(&format!("Opened {}.", quoted(&name)), Part::ALL, experiment);
            return Ok(());
        }
        let mut current = Experiment::clone(&self.lab.draft.peek());
        if missing.iter().any(|wanted| counterpart(wanted, &opened).is_some()) {
            // If its contents are not the ones that the link names, reading says so.
            stamp(&mut current.data, &opened);
            self.lab.draft.amend(current);
            return Ok(());
        }
        if !missing.is_empty() && self.lab.draft.brief().access(0) != Access::Open {
            let message = format!("This needs {}, and not {}.", names(&missing), names(&opened));
            return Err(Refusal::new(message).at("/data/file"));
        }
        if joining && current.data.generate.is_none() {
            return self.join(opened).await;
        }
        self.renew_or_take_up(current.data, opened).await
    }

    /// Files that are new versions of those in use take their place in the experiment.
    async fn renew_or_take_up(self, mut data: Data, opened: Vec<FileChoices>) -> Result<()> {
        let mut left = opened.clone();
        let mut renewed = Vec::new();
        for own in data.files_mut().filter(|own| !own.file.is_empty()) {
            let Some(new) = counterpart(own, &left).cloned() else { continue };
            left.retain(|other| *other != new);
            if own.fingerprint != new.fingerprint {
                own.file.clone_from(&new.file);
                own.fingerprint.clone_from(&new.fingerprint);
                renewed.push(new);
            }
        }
        if !left.is_empty() || self.has_nothing_in_common(&data).await {
            return self.take_up(opened, false).await;
        }
        self.reviewing.set(true);
        let done = format!(
            "The experiment now uses the new {}. The earlier file is kept.",
            names(&renewed)
        );
        self.adopt(data, Aim::Keep(done)).await
    }

    /// Whether `data` can be read, and has none of the experiment's columns. Downloads of other
    /// series often have the same name.
    async fn has_nothing_in_common(self, data: &Data) -> bool {
        let Ok(Some(files)) = self.library.read(data).await else { return false };
        files.loaded.outcome.as_ref().is_ok_and(|(summary, _)| {
            self.lab.draft.peek().columns().all(|name| summary.column(name).is_none())
        })
    }

    pub(super) async fn join(self, files: Vec<FileChoices>) -> Result<()> {
        let mut data = self.lab.draft.peek().data.clone();
        let is_new = |new: &FileChoices| {
            data.files().iter().all(|(_, old)| old.fingerprint != new.fingerprint)
        };
        let files = files.into_iter().filter(is_new).collect_vec();
        let done = format!("Joined {}.", names(&files));
        data.join.extend(files);
        self.reviewing.set(true);
        self.adopt(data, Aim::Keep(done)).await
    }

    /// Goes back to the last work on these files, or starts on them afresh. With `or_more`, that
    /// work may have joined others to them.
    pub(super) async fn take_up(self, files: Vec<FileChoices>, or_more: bool) -> Result<()> {
        let fingerprints = files.iter().filter_map(|file| file.fingerprint.clone()).collect_vec();
        let is_on_them = |work: &recent::Work| {
            !work.has_brief
                && work.files.starts_with(&fingerprints)
                && (or_more || work.files.len() == files.len())
        };
        let last = recent::all().into_iter().filter(is_on_them).find_map(|work| {
            let experiment = address::experiment(&work.fragment).ok()?;
            experiment.data.example.is_none().then_some((work, experiment))
        });
        let Some((work, experiment)) = last else {
            self.reviewing.set(true);
            let done = format!("Started on {}.", names(&files));
            return self.adopt(Data::of_files(files), Aim::Afresh(done)).await;
        };
        self.refused.set(None);
        self.reviewing.set(false);
        self.switch_to(
            &format!("Opened your last experiment on {}.", names(&files)),
            Part::ALL,
            experiment,
        );
        if self.lab.draft.refusal.read_untracked().is_none() {
            self.lab.draft.resume(work.id);
            address::follow_focus(self.lab, &work.fragment);
        }
        Ok(())
    }

    /// Other files that came with the homework are the teacher's data, or else get a row that says
    /// they are no homework.
    async fn mark(
        self,
        mut documents: Vec<(String, Vec<u8>)>,
        others: Vec<(String, Blob)>,
    ) -> Result<()> {
        if self.lab.draft.brief().homework {
            return Err(Refusal::new(
                "This page is for doing the homework. Hand that file to your instructor.",
            ));
        }
        let hand_ins =
            documents.iter().filter_map(|(_, bytes)| HandIn::expected(bytes).ok()).collect_vec();
        let wanted = hand_ins
            .iter()
            .filter_map(HandIn::withheld)
            .flat_map(|withheld| withheld.data.files())
            .collect_vec();
        for (name, blob) in others {
            let fingerprint = host::fingerprint(&blob).await.ok();
            if wanted
                .iter()
                .any(|(_, own)| own.fingerprint == fingerprint || are_namesakes(&own.file, &name))
            {
                self.library.store.add(name, blob).await?;
            } else {
                documents.push((name, Vec::new()));
            }
        }
        self.gradebook.add(documents);
        Ok(())
    }
}
