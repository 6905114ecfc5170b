//! Has an experiment's files read, and keeps what they were read as.

use super::names::are_namesakes;
use super::store::{Store, Upload};
use crate::app::host;
use crate::app::host::assets::{self, Program};
use crate::app::host::pool::{self, Order};
use crate::data::source::{Data, FileChoices};
use crate::refusal::{Refusal, Result};
use crate::words::quoted;
use crate::worker::protocol::{Loaded, Request};
use leptos::prelude::*;
use std::rc::Rc;
use std::sync::Arc;

/// One reading of an experiment's files.
pub struct Files {
    pub id: u64,
    pub loaded: Loaded,
    /// What was read, with the fingerprint of each upload.
    pub data: Data,
}

#[derive(Clone, Copy)]
pub struct Library {
    pub store: Store,
    /// The share read so far, while files are being read.
    pub progress: RwSignal<Option<f64>>,
    /// The last two, so that a refused file does not cost the current one a second reading.
    recent: StoredValue<Vec<Arc<Files>>>,
    counter: StoredValue<u64>,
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
        provide_context(Self {
            store: Store::open(),
            progress: RwSignal::default(),
            recent: StoredValue::default(),
            counter: StoredValue::default(),
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Names the uploads that `data` means or could be mistaken for. It changes when one arrives or
    /// goes.
    pub fn candidates(self, data: &Data) -> Vec<String> {
        let uploads = self.store.uploads.read();
        let mut names = Vec::new();
        for (_, choices) in data.files() {
            let meant = uploads.iter().find(|upload| upload.is_meant_by(choices));
            let namesake =
                || uploads.iter().rfind(|upload| are_namesakes(&upload.name, &choices.file));
            names.extend(meant.or_else(namesake).map(|upload| upload.name.clone()));
        }
        names
    }

    /// `None` for generated data.
    pub async fn read(self, data: &Data) -> Result<Option<Arc<Files>>> {
        if data.generate.is_some() {
            return Ok(None);
        }
        let mut found = data.clone();
        let mut uploads = Vec::new();
        for (index, ((path, choices), stamped)) in
            data.files().into_iter().zip(found.files_mut()).enumerate()
        {
            if data.example_at(index).is_none() {
                let upload = self.upload(choices).await.map_err(|refusal| refusal.at(&path))?;
                stamped.fingerprint = Some(upload.fingerprint().await?);
                uploads.push(upload.contents);
            }
        }
        if let Some(files) = self.recent.read_value().iter().find(|files| files.serve(&found)) {
            return Ok(Some(files.clone()));
        }
        let _busy = Busy(self.progress);
        let progress = self.progress;
        progress.set(Some(0.0));
        let example = async {
            let Some(example) = data.example_at(0) else { return Ok(None) };
            Ok(Some(assets::example(example.file).await?))
        };
        let (example, _) = futures::future::try_join(example, Program::Reader.load()).await?;
        host::mark("reading");
        let request = Request {
            files: futures::future::join_all(
                example.into_iter().chain(uploads).map(host::for_reader),
            )
            .await,
            ..Request::new("Read", &(), serde_json::json!(found).to_string())
        };
        let on_progress: Rc<dyn Fn(f64)> =
            Rc::new(move |share| progress.update(|shown| *shown = shown.and(Some(share))));
        let loaded = Loaded::from_answer(
            pool::submit(Order::for_reader(request, Some(on_progress))).await?,
        )?;
        for _ in data.files() {
            host::measure("import", "reading");
        }
        *self.counter.write_value() += 1;
        let files = Arc::new(Files { loaded, id: self.counter.get_value(), data: found });
        let last_good =
            self.recent.read_value().iter().find(|old| old.loaded.outcome.is_ok()).cloned();
        self.recent.set_value([files.clone()].into_iter().chain(last_good).collect());
        Ok(Some(files))
    }

    /// Finds the upload that `choices` mean, and never another of the same name.
    async fn upload(self, choices: &FileChoices) -> Result<Upload> {
        if let Some(upload) = self.store.find(choices).await {
            return Ok(upload);
        }
        let name = quoted(&choices.file);
        let Some(other) = self.store.namesakes(&choices.file).pop() else {
            let message = format!(
                "This experiment needs the file {name}, which links and experiment files never \
                 carry. Open it, or drop it on the page."
            );
            return Err(Refusal::new(message).at("/file"));
        };
        let stored = quoted(&other.name);
        let message = match choices.fingerprint {
            Some(_) => format!(
                "This is not the same file: {stored} here has other contents than the {name} that \
                 this experiment was made with. Open that one, or drop it on the page."
            ),
            None => format!(
                "This experiment needs the file {name}, and there is only {stored} here. Open it, \
                 or drop it on the page."
            ),
        };
        let label = format!("Use {stored} anyway");
        Err(Refusal::new(message).at("/file").or_fix(
            label,
            "/fingerprint",
            other.fingerprint().await?,
        ))
    }
}

impl Files {
    /// Whether reading `data` would give the same. Delays matter only to the columns that are
    /// converted.
    fn serve(&self, data: &Data) -> bool {
        let bare = |data: &Data| Data {
            carry_forward: 0,
            from: None,
            to: None,
            published_after: Default::default(),
            ..data.clone()
        };
        let waits_alike = match &self.loaded.outcome {
            Ok((summary, _)) => summary
                .converted()
                .all(|column| self.data.delay_of(&column.name) == data.delay_of(&column.name)),
            Err(_) => self.data.published_after == data.published_after,
        };
        bare(&self.data) == bare(data) && waits_alike
    }
}
