//! The user's uploads, and what they were read as.

use crate::app::host::assets::{self, Program};
use crate::app::host::pool::{self, Order};
use crate::app::host::storage::{self, Store};
use crate::app::host::{self, busy};
use crate::data::source::Data;
use crate::refusal::{Refusal, Result};
use crate::words::quoted;
use crate::worker::protocol::{File, Loaded, Request};
use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use leptos::prelude::*;
use std::rc::Rc;
use std::sync::Arc;
use wasm_bindgen::JsCast;
use web_sys::Blob;

/// A note of the name and the time, which other tabs hear of.
pub const CHANGED_UPLOAD: &str = "changed upload";

#[derive(Clone)]
pub struct Upload {
    pub name: String,
    pub contents: Blob,
    /// `false` if the browser would not store it, so that it lasts only as long as this tab.
    pub kept: bool,
    /// Differs between two uploads of one name.
    id: u64,
}

/// One reading of an experiment's files.
pub struct Files {
    pub id: u64,
    pub loaded: Loaded,
    key: (Data, Vec<u64>),
}

#[derive(Clone, Copy)]
pub struct Library {
    pub uploads: RwSignal<Vec<Upload>>,
    /// The share read so far, while files are being read.
    pub progress: RwSignal<Option<f64>>,
    /// The last two, so that a refused file does not cost the current one a second reading.
    recent: StoredValue<Vec<Arc<Files>>>,
    counter: StoredValue<u64>,
    restored: StoredValue<Option<Shared<LocalBoxFuture<'static, ()>>>, LocalStorage>,
}

/// Ends the progress bar however the reading ends.
struct Busy(RwSignal<Option<f64>>);

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.set(None);
    }
}

impl Library {
    pub fn provide() {
        let library = Self {
            uploads: RwSignal::default(),
            progress: RwSignal::default(),
            recent: StoredValue::default(),
            counter: StoredValue::default(),
            restored: StoredValue::new_local(None),
        };
        let restore = async move {
            let stored =
                storage::all(Store::Uploads).await.into_iter().map(|(name, contents)| Upload {
                    name,
                    contents: contents.unchecked_into(),
                    kept: true,
                    id: library.next_id(),
                });
            library.uploads.set(stored.collect());
        };
        let restored = restore.boxed_local().shared();
        library.restored.set_value(Some(restored.clone()));
        leptos::task::spawn_local(restored);
        provide_context(library);
    }

    pub fn get() -> Self {
        expect_context()
    }

    fn next_id(self) -> u64 {
        *self.counter.write_value() += 1;
        self.counter.get_value()
    }

    pub async fn ready(self) {
        if let Some(restored) = self.restored.get_value() {
            restored.await;
        }
    }

    pub fn find(self, name: &str) -> Option<Upload> {
        // An experiment written by hand may give a folder, which an upload does not have.
        let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
        self.uploads.read_untracked().iter().find(|upload| upload.name == name).cloned()
    }

    pub async fn stored(self, name: &str) -> Option<Blob> {
        storage::all(Store::Uploads)
            .await
            .into_iter()
            .find(|(own, _)| own == name)
            .map(|(_, blob)| blob.unchecked_into())
    }

    /// Puts `contents`, or nothing, in the place of any upload of that name, in this tab alone.
    pub fn adopt(self, name: String, contents: Option<Blob>) {
        self.uploads.write().retain(|other| other.name != name);
        self.uploads.write().extend(contents.map(|contents| Upload {
            name,
            contents,
            kept: true,
            id: self.next_id(),
        }));
    }

    pub fn add(self, name: String, contents: Blob) {
        self.change(name, Some(contents));
    }

    pub fn remove(self, name: String) {
        self.change(name, None);
    }

    fn change(self, name: String, contents: Option<Blob>) {
        self.adopt(name.clone(), contents.clone());
        let id = self.counter.get_value();
        busy::spawn(async move {
            if storage::write(Store::Uploads, &name, contents.as_deref().map(|blob| &**blob)).await
            {
                storage::remember(CHANGED_UPLOAD, &(name, js_sys::Date::now()));
            } else if contents.is_some() {
                for upload in self.uploads.write().iter_mut().filter(|upload| upload.id == id) {
                    upload.kept = false;
                }
            }
        });
    }

    /// Changes when a file that `data` names arrives, goes or is replaced.
    pub fn versions(self, data: &Data) -> Vec<u64> {
        self.uploads.track();
        data.files().iter().filter_map(|(_, choices)| Some(self.find(&choices.file)?.id)).collect()
    }

    /// `None` for generated data.
    pub async fn read(self, data: &Data) -> Result<Option<Arc<Files>>> {
        if data.generate.is_some() {
            return Ok(None);
        }
        self.ready().await;
        let key = (data.clone(), untrack(|| self.versions(data)));
        if let Some(files) = self.recent.read_value().iter().find(|files| files.serve(&key)) {
            return Ok(Some(files.clone()));
        }
        let _busy = Busy(self.progress);
        let progress = self.progress;
        progress.set(Some(0.0));
        let (blobs, _) =
            futures::future::try_join(self.blobs(data), Program::Reader.load()).await?;
        host::mark("reading");
        let count = blobs.len();
        let request = Request {
            files: blobs,
            ..Request::new("Read", &(), serde_json::json!(key.0).to_string())
        };
        let on_progress: Rc<dyn Fn(f64)> =
            Rc::new(move |share| progress.update(|shown| *shown = shown.and(Some(share))));
        let order = Order::for_reader(request, Some(on_progress));
        let files = Arc::new(Files {
            loaded: Loaded::from_answer(pool::submit(order).await?)?,
            id: self.next_id(),
            key,
        });
        for _ in 0..count {
            host::measure("import", "reading");
        }
        self.recent.update_value(|recent| {
            *recent = [files.clone()]
                .into_iter()
                .chain(recent.iter().find(|old| old.loaded.outcome.is_ok()).cloned())
                .collect()
        });
        Ok(Some(files))
    }

    async fn blobs(self, data: &Data) -> Result<Vec<File>> {
        let mut blobs = Vec::new();
        for (index, (path, choices)) in data.files().into_iter().enumerate() {
            let missing = || {
                let message = format!(
                    "This experiment needs the file {}, which links and experiment files never \
                     carry. Open it, or drop it on the page.",
                    quoted(&choices.file)
                );
                Refusal::new(message).at(&format!("{path}/file"))
            };
            let blob = match data.example_at(index) {
                Some(example) => assets::example(example.file).await?,
                None => self.find(&choices.file).ok_or_else(missing)?.contents,
            };
            blobs.push(File(blob));
        }
        Ok(blobs)
    }
}

impl Files {
    /// Whether reading with this `key` would give the same. Delays matter only to the columns that
    /// are converted.
    fn serve(&self, (data, versions): &(Data, Vec<u64>)) -> bool {
        let bare = |data: &Data| Data {
            carry_forward: 0,
            published_after: Default::default(),
            ..data.clone()
        };
        let (own, own_versions) = &self.key;
        let waits_alike = match &self.loaded.outcome {
            Ok((summary, _)) => summary
                .converted()
                .all(|column| own.delay_of(&column.name) == data.delay_of(&column.name)),
            Err(_) => own.published_after == data.published_after,
        };
        own_versions == versions && bare(own) == bare(data) && waits_alike
    }
}
