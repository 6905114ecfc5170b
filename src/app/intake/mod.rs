//! Takes in files and choices about how to read them. The experiment changes only once they have
//! been read, and keeps all that still fits.

mod adopting;
mod gradebook;
mod opening;

pub use gradebook::Gradebook;

use crate::app::host::{busy, failure};
use crate::app::state::Lab;
use crate::app::uploads::{Files, Library, Upload};
use crate::data::source::{Data, FileChoices};
use crate::experiment::{Experiment, settings};
use crate::propose::Proposal;
use crate::propose::carry::Concession;
use crate::refusal::{Fix, Result};
use crate::time::Frequency;
use crate::words::{key_of, quoted};
use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture};
use leptos::prelude::*;
use serde_json::json;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Intake {
    lab: Lab,
    library: Library,
    /// Data that waits for the user to say how to read it.
    pub refused: RwSignal<Option<Refused>>,
    /// Whether the reading is on show above the results.
    pub reviewing: RwSignal<bool>,
    /// Whether the next files join the current ones.
    pub joining: StoredValue<bool>,
    pub gradebook: Gradebook,
    /// The last proposal, with its notes.
    pub proposed: RwSignal<Option<Proposal>>,
    /// What the last change of data cost, so that a change back restores it.
    conceded: StoredValue<Option<Concession>>,
    running: StoredValue<Option<AbortHandle>>,
    /// The last attempt, if it failed, for "Try again".
    failed: StoredValue<Option<Attempt>, LocalStorage>,
}

type Attempt = Rc<dyn Fn() -> LocalBoxFuture<'static, Result<()>>>;

#[derive(Clone)]
pub struct Refused {
    data: Data,
    pub files: Arc<Files>,
    aim: Aim,
}

/// What new data is for. Each has what the page will say was done.
#[derive(Clone)]
enum Aim {
    /// An experiment of its own.
    Afresh(String),
    /// The current experiment.
    Keep(String),
}

impl Intake {
    pub fn provide(lab: Lab) -> Self {
        let intake = Self {
            lab,
            library: Library::get(),
            refused: RwSignal::default(),
            reviewing: RwSignal::default(),
            joining: StoredValue::default(),
            gradebook: Gradebook::new(),
            proposed: RwSignal::default(),
            conceded: StoredValue::default(),
            running: StoredValue::default(),
            failed: StoredValue::new_local(None),
        };
        on_cleanup(move || intake.cancel());
        Effect::new(move || {
            failure::follow();
            if let Some(attempt) = intake.failed.get_value() {
                untrack(|| intake.run(attempt));
            }
        });
        Effect::new(move || intake.follow_files());
        provide_context(intake);
        intake
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Tells the store which files are in use. An experiment that came without fingerprints gets
    /// those of the files that were found for it.
    fn follow_files(self) {
        let experiment = self.lab.draft.get();
        let files = self.lab.results.files.get();
        let in_use = experiment.data.files().into_iter().map(|(_, choices)| choices.clone());
        self.library.store.in_use.set_value(in_use.collect());
        let mut stamped = Experiment::clone(&experiment);
        let Some(files) = files.filter(|files| {
            files.data.without_fingerprints().files()
                == experiment.data.without_fingerprints().files()
        }) else {
            return;
        };
        let uploads = self.library.store.uploads.read_untracked();
        for (own, (_, read)) in stamped.data.files_mut().zip(files.data.files()) {
            if own.fingerprint.is_none()
                && uploads.iter().any(|upload| upload.is_meant_by(own) && upload.is_meant_by(read))
            {
                own.fingerprint.clone_from(&read.fingerprint);
            }
        }
        if stamped != *experiment {
            self.lab.draft.amend(stamped);
        }
    }

    /// The data that the preview is about.
    pub fn data(self) -> Data {
        self.refused.get().map_or_else(|| self.lab.draft.get().data.clone(), |refused| refused.data)
    }

    pub fn files(self) -> Option<Arc<Files>> {
        self.refused.get().map(|refused| refused.files).or_else(|| self.lab.results.files.get())
    }

    pub fn dismiss(self) {
        self.cancel();
        self.refused.set(None);
        self.reviewing.set(false);
    }

    pub fn cancel(self) {
        self.running.read_value().iter().for_each(AbortHandle::abort);
    }

    fn attempt<F: Future<Output = Result<()>> + 'static>(self, work: impl Fn() -> F + 'static) {
        self.run(Rc::new(move || work().boxed_local()));
    }

    fn run(self, attempt: Attempt) {
        self.cancel();
        self.failed.set_value(None);
        self.lab.draft.refusal.set(None);
        let handle = busy::spawn(async move {
            if let Err(refusal) = attempt().await {
                let may_pass = untrack(failure::latest).as_ref() == Some(&refusal);
                self.failed.set_value(may_pass.then_some(attempt));
                self.lab.draft.refusal.set(Some(refusal));
            }
        });
        self.running.set_value(Some(handle));
    }

    /// Opens the browser's file picker.
    pub fn choose_files(self, to_join: bool) {
        self.joining.set_value(to_join);
        crate::app::dropzone::choose_files();
    }

    /// Opens a stored upload, or joins it to the current data.
    pub fn choose(self, upload: Upload, join: bool) {
        self.attempt(move || {
            let upload = upload.clone();
            async move {
                let files = vec![upload.choices().await?];
                if join { self.join(files).await } else { self.take_up(files, true).await }
            }
        });
    }

    pub fn remove(self, upload: Upload) {
        let store = self.library.store;
        store.remove(upload.name.clone());
        self.lab.draft.did(
            format!("Removed {} from this browser.", quoted(&upload.name)),
            move || {
                let Upload { name, contents, .. } = upload.clone();
                busy::spawn(store.add(name, contents).map(drop));
            },
        );
    }

    /// Turns to another table of the `index`th file.
    pub fn choose_table(self, index: usize, member: Option<String>, sheet: Option<String>) {
        let summary = self.lab.results.summary.get_untracked();
        let columns = summary
            .iter()
            .flat_map(|summary| &summary.columns)
            .filter(|column| column.origin.file == index);
        self.update(|data| {
            *data =
                data.clone().with_table(index, member, sheet, columns.map(|column| &column.name))
        });
    }

    /// Changes how the data is read, and reads the files again.
    pub fn update(self, change: impl FnOnce(&mut Data)) {
        self.update_saying(String::new(), change);
    }

    /// Takes the `index`th file out of the join.
    pub fn leave_out(self, index: usize) {
        let Some(name) =
            untrack(|| self.data()).join.get(index - 1).map(|choices| quoted(&choices.file))
        else {
            return;
        };
        self.update_saying(format!("Left out {name}."), |data| drop(data.join.remove(index - 1)));
    }

    pub fn work_at(self, frequency: Frequency) {
        let done = format!(
            "The data is now {}, so the horizon and the windows count {}s.",
            key_of(&frequency),
            frequency.noun()
        );
        self.update_saying(done, |data| data.frequency = Some(frequency));
    }

    fn update_saying(self, done: String, change: impl FnOnce(&mut Data)) {
        let mut data = untrack(|| self.data());
        change(&mut data);
        let aim = self.refused.get_untracked().map_or(Aim::Keep(done), |refused| refused.aim);
        self.attempt(move || self.adopt(data.clone(), aim.clone()));
    }

    pub fn update_file(self, index: usize, change: impl FnOnce(&mut FileChoices)) {
        self.update(|data| {
            if let Some(choices) = data.file_mut(index) {
                change(choices);
            }
        });
    }

    /// Applies a `fix` of the reader's.
    pub fn apply(self, fix: &Fix) {
        self.update(|data| {
            let mut value = json!({ "data": data });
            settings::set(&mut value, &fix.path, fix.value());
            *data = serde_json::from_value(value["data"].take()).expect("a fix sets a valid value");
        });
    }
}
