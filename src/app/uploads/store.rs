//! The stored files. None is ever overwritten, and an experiment finds its own by their contents.

use super::names::{self, are_namesakes, without_folder};
use crate::app::host::{self, busy, storage};
use crate::data::source::FileChoices;
use crate::refusal::{Refusal, Result};
use crate::words::quoted;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use itertools::Itertools;
use leptos::prelude::*;
use std::sync::{Arc, OnceLock};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

/// A note of the name and the time, which other tabs hear of.
const CHANGED: &str = "changed upload";

#[derive(Clone)]
pub struct Upload {
    /// No two uploads have the same.
    pub name: String,
    pub contents: Blob,
    /// `false` if the browser would not store it, so that it lasts only as long as this tab.
    pub kept: bool,
    fingerprint: Arc<OnceLock<String>>,
}

impl Upload {
    fn new(name: String, contents: Blob) -> Self {
        Self { name, contents, kept: true, fingerprint: Arc::default() }
    }

    /// It is taken when it is first needed.
    pub async fn fingerprint(&self) -> Result<String> {
        if let Some(known) = self.fingerprint.get() {
            return Ok(known.clone());
        }
        let unreadable = |_| {
            Refusal::new(format!(
                "The browser could not read {}. Open it again.",
                quoted(&self.name)
            ))
        };
        let taken = host::fingerprint(&self.contents).await.map_err(unreadable)?;
        Ok(self.fingerprint.get_or_init(|| taken).clone())
    }

    /// Whether `choices` are known to mean this file. Those without a fingerprint go by the name.
    pub fn is_meant_by(&self, choices: &FileChoices) -> bool {
        match &choices.fingerprint {
            Some(wanted) => self.fingerprint.get() == Some(wanted),
            None => self.name == without_folder(&choices.file),
        }
    }

    /// How an experiment names it.
    pub async fn choices(&self) -> Result<FileChoices> {
        Ok(FileChoices {
            fingerprint: Some(self.fingerprint().await?),
            ..FileChoices::named(self.name.clone())
        })
    }
}

#[derive(Clone, Copy)]
pub struct Store {
    pub uploads: RwSignal<Vec<Upload>>,
    /// The files of this tab's experiment, which another tab cannot take away.
    pub in_use: StoredValue<Vec<FileChoices>>,
    restored: StoredValue<Option<Shared<LocalBoxFuture<'static, ()>>>, LocalStorage>,
}

impl Store {
    pub(super) fn open() -> Self {
        let store = Self {
            uploads: RwSignal::default(),
            in_use: StoredValue::default(),
            restored: StoredValue::new_local(None),
        };
        let restored = store.take_in_stored().boxed_local().shared();
        store.restored.set_value(Some(restored.clone()));
        leptos::task::spawn_local(restored);
        window_event_listener(leptos::ev::storage, move |event| {
            if let Some((name, _)) = storage::noted::<(String, f64)>(CHANGED, &event) {
                busy::spawn(store.follow_other_tab(name));
            }
        });
        store
    }

    /// Lists the stored files that this tab does not know yet.
    async fn take_in_stored(self) {
        for (name, contents) in storage::all(storage::Store::Uploads).await {
            if self.named(&name).is_none() {
                let as_blob = |bytes| Blob::new_with_u8_array_sequence(&js_sys::Array::of1(&bytes));
                let contents = contents.dyn_into().or_else(as_blob);
                self.uploads.write().extend(contents.map(|contents| Upload::new(name, contents)));
            }
        }
    }

    /// If another tab has removed a file that is in use here, this one stores it again.
    async fn follow_other_tab(self, name: String) {
        let is_stored =
            storage::all(storage::Store::Uploads).await.iter().any(|(own, _)| *own == name);
        match self.named(&name) {
            Some(own)
                if !is_stored
                    && self.in_use.read_value().iter().any(|file| own.is_meant_by(file)) =>
            {
                self.write(name, Some(own.contents));
            }
            Some(_) if !is_stored => self.uploads.write().retain(|other| other.name != name),
            _ => self.take_in_stored().await,
        }
    }

    pub async fn ready(self) {
        if let Some(restored) = self.restored.get_value() {
            restored.await;
        }
    }

    fn named(self, name: &str) -> Option<Upload> {
        self.uploads.read_untracked().iter().find(|upload| upload.name == name).cloned()
    }

    /// Those with this name or a copy's, the last one stored at the end.
    pub fn namesakes(self, name: &str) -> Vec<Upload> {
        self.uploads
            .get_untracked()
            .into_iter()
            .filter(|upload| are_namesakes(&upload.name, name))
            .collect()
    }

    /// Finds the file that `choices` mean, whatever it is called here.
    pub async fn find(self, choices: &FileChoices) -> Option<Upload> {
        self.ready().await;
        let likeliest = |upload: &Upload| {
            (!upload.is_meant_by(choices), !are_namesakes(&upload.name, &choices.file))
        };
        for upload in self.uploads.get_untracked().into_iter().sorted_by_key(likeliest) {
            if choices.fingerprint.is_some() {
                // One that cannot be read is not the one.
                let _ = upload.fingerprint().await;
            }
            if upload.is_meant_by(choices) {
                return Some(upload);
            }
        }
        None
    }

    /// Stores a file, unless it is there already. Other contents under a name that is taken get a
    /// numbered one.
    pub async fn add(self, name: String, contents: Blob) -> Result<Upload> {
        self.ready().await;
        let mut new = Upload::new(name, contents);
        let fingerprint = new.fingerprint().await?;
        for old in self.namesakes(&new.name) {
            if old.contents.size() == new.contents.size()
                && old.fingerprint().await.as_ref() == Ok(&fingerprint)
            {
                return Ok(old);
            }
        }
        new.name = names::free(&new.name, |name| self.named(name).is_some());
        self.uploads.write().push(new.clone());
        self.write(new.name.clone(), Some(new.contents.clone()));
        storage::ask_to_keep();
        Ok(new)
    }

    pub fn remove(self, name: String) {
        self.uploads.write().retain(|other| other.name != name);
        self.write(name, None);
    }

    fn write(self, name: String, contents: Option<Blob>) {
        busy::spawn(async move {
            if keep(&name, contents).await {
                storage::remember(CHANGED, &(name, js_sys::Date::now()));
            } else if let Some(upload) =
                self.uploads.write().iter_mut().find(|own| own.name == name)
            {
                upload.kept = false;
            }
        });
    }
}

/// Stores the file, or with `None` removes it. Says whether that worked.
async fn keep(name: &str, contents: Option<Blob>) -> bool {
    let write =
        async |value: Option<&JsValue>| storage::write(storage::Store::Uploads, name, value).await;
    let Some(blob) = contents else { return write(None).await };
    if write(Some(&blob)).await {
        return true;
    }
    // Safari's private windows store bytes, but no blobs.
    let Ok(bytes) = host::whole(&blob).await else { return false };
    write(Some(&bytes)).await
}
