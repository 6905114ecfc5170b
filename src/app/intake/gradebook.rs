//! The homework that has been handed in for marking. The files are kept, and marked afresh at each
//! visit.

use crate::app::client::marking;
use crate::app::client::work::Job;
use crate::app::host::storage;
use crate::app::uploads::Library;
use crate::classroom::gradebook::Entry;
use crate::classroom::homework::HandIn;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

const NOTE: &str = "marking";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Pile {
    pub files: Vec<Document>,
    pub is_open: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub name: String,
    /// Empty if it is no homework.
    pub text: String,
}

#[derive(Clone, Copy)]
pub struct Gradebook {
    pub pile: RwSignal<Pile>,
    /// For the first files of the pile.
    pub entries: RwSignal<Vec<Entry>>,
}

impl Gradebook {
    pub(super) fn new() -> Self {
        Self {
            pile: RwSignal::new(storage::recall(NOTE).unwrap_or_default()),
            entries: RwSignal::default(),
        }
    }

    /// Marks the files while the pile is open, and again when an upload arrives that one may need.
    pub fn mark(self, library: Library) {
        let known = StoredValue::new(Vec::<(Document, Entry)>::new());
        Job::following(move || {
            let files = Some(self.pile.get()).filter(|pile| pile.is_open)?.files;
            library.store.uploads.track();
            Some(async move {
                self.entries.set(Vec::new());
                for file in files {
                    let done = known.read_value().iter().find(|(own, _)| *own == file).cloned();
                    let entry = match done {
                        Some((_, entry)) => entry,
                        None => {
                            let outcome = async {
                                marking::mark(library, HandIn::expected(file.text.as_bytes())?)
                                    .await
                            };
                            let entry = Entry { file: file.name.clone(), outcome: outcome.await };
                            known
                                .write_value()
                                .extend(entry.outcome.is_ok().then(|| (file, entry.clone())));
                            entry
                        }
                    };
                    self.entries.write().push(entry);
                }
            })
        });
    }

    /// Changes the pile as it is stored, since another tab may have added to it.
    pub fn change(self, edit: impl FnOnce(&mut Pile)) {
        let mut pile = storage::recall(NOTE).unwrap_or_else(|| self.pile.get_untracked());
        edit(&mut pile);
        storage::remember(NOTE, &pile);
        self.pile.set(pile);
    }

    /// Adds the files that it does not have yet, and shows the table.
    pub fn add(self, files: Vec<(String, Vec<u8>)>) {
        self.change(|pile| {
            for (name, bytes) in files {
                let is_homework = HandIn::from_bytes(&bytes).is_some();
                let text = if is_homework {
                    String::from_utf8_lossy(&bytes).into()
                } else {
                    String::new()
                };
                let is_same =
                    |old: &Document| old.text == text && (is_homework || old.name == name);
                if !pile.files.iter().any(is_same) {
                    pile.files.push(Document { name, text });
                }
            }
            pile.is_open = true;
        });
    }
}
