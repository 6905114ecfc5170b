//! Takes in files and choices about how to read them. The experiment changes only once they have
//! been read.

mod other_tabs;

use crate::app::client::{Engine, marking};
use crate::app::host::pool::Priority;
use crate::app::host::{self, busy};
use crate::app::state::Lab;
use crate::app::uploads::{Files, Library};
use crate::classroom::homework::HandIn;
use crate::classroom::marking::Marked;
use crate::data::reading::check_size;
use crate::data::source::{Data, FileChoices};
use crate::data::summary::Summary;
use crate::experiment::{Experiment, settings};
use crate::propose::{self, Proposal};
use crate::refusal::{Fix, Refusal, Result};
use crate::words::quoted;
use crate::worker::tasks::Propose;
use futures::future::AbortHandle;
use futures::{StreamExt, stream};
use leptos::prelude::*;
use serde_json::json;
use std::sync::Arc;
use web_sys::Blob;

#[derive(Clone, Copy)]
pub struct Intake {
    lab: Lab,
    library: Library,
    /// Data that was refused, and waits for the user to say how to read it.
    pub refused: RwSignal<Option<(Data, Arc<Files>)>>,
    /// Whether the reading is on show above the results.
    pub reviewing: RwSignal<bool>,
    /// Whether the next files join the current ones.
    pub joining: StoredValue<bool>,
    /// Homework that has been marked, and how many files there are in all.
    pub marking: RwSignal<(Vec<Marked>, usize)>,
    /// The last proposal, with its notes.
    pub proposed: RwSignal<Option<Proposal>>,
    attempt: StoredValue<Option<AbortHandle>>,
}

impl Intake {
    pub fn provide(lab: Lab) -> Self {
        let intake = Self {
            lab,
            library: Library::get(),
            refused: RwSignal::default(),
            reviewing: RwSignal::default(),
            joining: StoredValue::default(),
            marking: RwSignal::default(),
            proposed: RwSignal::default(),
            attempt: StoredValue::default(),
        };
        on_cleanup(move || intake.cancel());
        other_tabs::guard_uploads(lab.draft);
        provide_context(intake);
        intake
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// The data that the preview is about.
    pub fn data(self) -> Data {
        self.refused.get().map_or_else(|| self.lab.draft.get().data.clone(), |(data, _)| data)
    }

    pub fn files(self) -> Option<Arc<Files>> {
        self.refused.get().map(|(_, files)| files).or_else(|| self.lab.results.files.get())
    }

    pub fn dismiss(self) {
        self.cancel();
        self.refused.set(None);
        self.reviewing.set(false);
    }

    pub fn cancel(self) {
        self.attempt.read_value().iter().for_each(AbortHandle::abort);
    }

    fn attempt(self, work: impl Future<Output = Result<()>> + 'static) {
        self.cancel();
        self.lab.draft.refusal.set(None);
        let handle = busy::spawn(async move {
            if let Err(refusal) = work.await {
                self.lab.draft.refusal.set(Some(refusal));
            }
        });
        self.attempt.set_value(Some(handle));
    }

    /// Data files and an experiment, together or alone.
    pub fn open(self, files: Vec<(String, Blob)>) {
        let joining = std::mem::take(&mut *self.joining.write_value());
        self.attempt(async move {
            self.library.ready().await;
            let mut documents = Vec::new();
            let mut tables = Vec::new();
            for (name, blob) in files {
                let about = |refusal: Refusal| Refusal::new(format!("{name}: {refusal}"));
                check_size("The file", blob.size() as u64).map_err(about)?;
                let unreadable = |_| {
                    Refusal::new(format!(
                        "{} cannot be read. If it is a folder, open the files in it.",
                        quoted(&name)
                    ))
                };
                if name.to_lowercase().ends_with(".json") {
                    let start = host::bytes(&blob, 0, Experiment::MOST_BYTES + 1).await;
                    documents.push((name.clone(), start.map_err(unreadable)?));
                } else {
                    // A copy, since the file on disk may change or go.
                    tables.push((name.clone(), host::copy(&blob).await.map_err(unreadable)?));
                }
            }
            if documents.iter().any(|(_, bytes)| HandIn::from_bytes(bytes).is_some()) {
                documents.extend(tables.into_iter().map(|(name, _)| (name, Vec::new())));
                return self.mark(documents).await;
            }
            let read = |(name, bytes): (String, Vec<u8>)| {
                Experiment::from_bytes(&bytes)
                    .map_err(|refusal| Refusal::new(format!("{name}: {refusal}")))
            };
            let experiment = documents.pop().map(read).transpose()?;
            let mut data = self.lab.draft.peek().data.clone();
            let names = tables.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>();
            let wanted = data
                .files()
                .iter()
                .filter(|(_, choices)| !choices.file.is_empty())
                .map(|(_, choices)| choices.file.clone())
                .collect::<Vec<_>>();
            let missing =
                wanted.iter().filter(|name| self.library.find(name).is_none()).collect::<Vec<_>>();
            for (name, blob) in tables {
                self.library.add(name, blob);
            }
            if let Some(experiment) = experiment {
                self.refused.set(None);
                self.reviewing.set(false);
                self.lab.focus.reset();
                self.lab.draft.replace(Ok(experiment));
                return Ok(());
            }
            if missing.iter().any(|name| self.library.find(name).is_some()) {
                return Ok(());
            }
            self.reviewing.set(true);
            match (missing.as_slice(), names.as_slice()) {
                _ if names.iter().all(|name| wanted.contains(name)) => self.adopt(data, true).await,
                _ if joining && data.generate.is_none() => {
                    data.join.extend(
                        names
                            .into_iter()
                            .filter(|name| !wanted.contains(name))
                            .map(FileChoices::named),
                    );
                    self.adopt(data, false).await
                }
                // A browser renames a second download, and it may still be the file that is wanted.
                ([only], [name])
                    if **only == data.first.file
                        && name.starts_with(only.split('.').next().unwrap_or(only)) =>
                {
                    data.first.file.clone_from(name);
                    self.adopt(data, true).await
                }
                _ => self.adopt(Data::of_files(names), false).await,
            }
        });
    }

    async fn mark(self, files: Vec<(String, Vec<u8>)>) -> Result<()> {
        if self.lab.draft.brief().homework {
            return Err(Refusal::new(
                "This page is for doing the homework. Hand that file to your instructor.",
            ));
        }
        self.marking.set((Vec::new(), files.len()));
        let mut marked =
            stream::iter(files).map(marking::mark_named).buffered(2 * host::pool::size());
        while let Some(file) = marked.next().await {
            self.marking.write().0.push(file);
        }
        Ok(())
    }

    /// Starts afresh on a stored upload, or joins it to the current data.
    pub fn choose(self, name: String, join: bool) {
        let mut data = self.lab.draft.peek().data.clone();
        if join {
            data.join.push(FileChoices::named(name))
        } else {
            data = Data::of_files([name])
        }
        self.reviewing.set(true);
        self.attempt(self.adopt(data, false));
    }

    /// Starts afresh on another table of the `index`th file.
    pub fn choose_table(self, index: usize, member: Option<String>, sheet: Option<String>) {
        let summary = self.lab.results.summary.get_untracked();
        let columns = summary
            .iter()
            .flat_map(|summary| &summary.columns)
            .filter(|column| column.origin.file == index);
        let data = untrack(|| self.data()).with_table(
            index,
            member,
            sheet,
            columns.map(|column| &column.name),
        );
        self.attempt(self.adopt(data, false));
    }

    /// Changes how the data is read, and reads the files again.
    pub fn update(self, change: impl FnOnce(&mut Data)) {
        let mut data = untrack(|| self.data());
        let is_current = self.refused.read_untracked().is_none()
            || data.first.file == self.lab.draft.peek().data.first.file;
        change(&mut data);
        self.attempt(self.adopt(data, is_current));
    }

    pub fn update_file(self, index: usize, change: impl FnOnce(&mut FileChoices)) {
        self.update(|data| {
            if let Some(choices) = data.file_mut(index) {
                change(choices);
            }
        });
    }

    /// Applies a `fix` of the reader's, whose pointer lies under `parent`.
    pub fn apply(self, parent: &str, fix: &Fix) {
        self.update(|data| {
            let mut value = json!({ "data": data });
            settings::set(&mut value, &format!("{parent}{}", fix.path), fix.value());
            *data = serde_json::from_value(value["data"].take()).expect("a fix sets a valid value");
        });
    }

    /// With `keep`, the experiment stays if it still fits the data. Otherwise one is proposed.
    async fn adopt(self, data: Data, keep: bool) -> Result<()> {
        data.check()?;
        let Some(files) = self.library.read(&data).await? else { return Ok(()) };
        let Ok((summary, _)) = &files.loaded.outcome else {
            self.refused.set(Some((data, files)));
            self.reviewing.set(true);
            return Ok(());
        };
        let current = self.lab.draft.peek();
        let shape = |summary: &Summary| (summary.frequency, summary.entities > 1);
        let before = self
            .lab
            .results
            .summary
            .get_untracked()
            .filter(|_| self.lab.results.refusal.read_untracked().is_none());
        let fits =
            current.columns().all(|name| name.ends_with('*') || summary.column(name).is_some())
                && before.as_ref().is_none_or(|old| shape(old) == shape(summary));
        let experiment = match summary.column(&current.target.column).filter(|_| keep && fits) {
            Some(target) => propose::with_data(
                &current,
                propose::assumed(data, summary, target, before.as_deref()),
                summary,
            ),
            None => Ok(self.proposal(propose::draft(data, summary, current.seed)).await?),
        };
        self.refused.set(None);
        self.lab.draft.replace(experiment);
        Ok(())
    }

    /// A draft that cannot run is opened as it is, so that its refusal appears beside the setting
    /// at fault.
    async fn proposal(self, draft: Proposal) -> Result<Experiment> {
        let files = self.library.read(&draft.experiment.data).await?;
        let engine = Engine::new(Arc::new(draft.experiment.clone()), files)?;
        let proposal = match engine.ask(Priority::First, &Propose {}).await {
            Ok(vetted) => Proposal { notes: [draft.notes, vetted.notes].concat(), ..vetted },
            Err(_) => draft,
        };
        self.lab.focus.reset();
        self.proposed.set(Some(proposal.clone()));
        Ok(proposal.experiment)
    }
}
