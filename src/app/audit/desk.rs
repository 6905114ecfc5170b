//! The audit that the page is about. The address holds it, so Back undoes a change.

use crate::app::client::Auditor;
use crate::app::host::busy;
use crate::app::memo::memo;
use crate::app::state::route::{self, Place, Route};
use crate::app::state::{address, recent};
use crate::app::uploads::{Library, Opened, counterpart, stamp};
use crate::audit::{Audit, Holds, Settings, propose};
use crate::classroom::Brief;
use crate::data::source::Data;
use crate::data::summary::Summary;
use crate::experiment::{Experiment, link};
use crate::refusal::{Refusal, Result};
use leptos::prelude::*;
use serde_json::Value;
use std::sync::Arc;
use web_sys::Blob;

#[derive(Clone, Copy)]
pub struct Desk {
    pub auditor: Auditor,
    /// Of the audit's files, once they have been read.
    pub summary: Signal<Option<Arc<Summary>>>,
    /// Of the link, the last edit or the check itself.
    pub refusal: Signal<Option<Refusal>>,
    refused_edit: RwSignal<Option<Refusal>>,
    library: Library,
}

impl Desk {
    pub fn provide() -> Self {
        let route = Route::get();
        let linked = memo(move || {
            let code = route::code(&route.fragment.read(), "e")
                .filter(|_| route.place.get() == Place::Check)?;
            Some(link::unpack(&code).and_then(|bytes| Audit::from_bytes(&bytes)).map(Arc::new))
        });
        let audit = memo(move || linked.get()?.ok());
        let auditor = Auditor::provide(audit);
        let summary = memo(move || {
            let is_own = |data: &Data| {
                audit.get().is_some_and(|audit| {
                    audit.data.without_fingerprints() == data.without_fingerprints()
                        && audit
                            .data
                            .first
                            .fingerprint
                            .iter()
                            .all(|own| data.first.fingerprint.as_ref() == Some(own))
                })
            };
            let files = auditor.files.get().filter(|files| is_own(&files.data))?;
            Some(Arc::new(files.loaded.outcome.as_ref().ok()?.0.clone()))
        });
        let refused_edit = RwSignal::new(None);
        let refusal = memo(move || {
            refused_edit.get().or_else(|| linked.get()?.err()).or_else(|| auditor.refusal.get())
        });
        Effect::new(move |_| {
            refused_edit.set(None);
            let audit = audit.get()?;
            if audit.holds().is_some() {
                recent::record_audit(&audit);
                route.check.set(audit.fragment());
                return None;
            }
            let summary = summary.get()?;
            let holds = if audit.data.example.is_some() {
                Holds::Rules
            } else {
                propose::likeliest(&summary)
            };
            let fragment =
                Audit { settings: propose::settings(&summary, holds), ..Audit::clone(&audit) }
                    .fragment();
            address::replace(&fragment);
            route.fragment.set(fragment);
            Some(())
        });
        let desk = Self { auditor, summary, refusal, refused_edit, library: Library::get() };
        provide_context(desk);
        desk
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn audit(self) -> Option<Arc<Audit>> {
        self.auditor.audit.get()
    }

    pub fn turn_to(self, audit: Result<Audit>) {
        match audit.and_then(|audit| Audit::from_value(audit.to_value())) {
            Ok(audit) => {
                self.refused_edit.set(None);
                route::go_to(&audit.fragment());
            }
            Err(refusal) => self.refused_edit.set(Some(refusal)),
        }
    }

    pub fn change(self, change: impl FnOnce(&mut Audit)) {
        let Some(mut audit) = untrack(|| self.audit()).map(Arc::unwrap_or_clone) else { return };
        change(&mut audit);
        self.turn_to(Ok(audit));
    }

    pub fn set(self, pointer: &str, value: Value) {
        if let Some(audit) = untrack(|| self.audit()) {
            self.turn_to(audit.edited(pointer, value));
        }
    }

    pub fn open(self, files: Vec<(String, Blob)>) {
        busy::spawn(async move {
            if let Err(refusal) = self.take_in(files).await {
                self.refused_edit.try_set(Some(refusal));
            }
        });
    }

    async fn take_in(self, files: Vec<(String, Blob)>) -> Result<()> {
        let current = untrack(|| self.audit());
        let (mut document, mut tables) = (None, Vec::new());
        for (name, blob) in files {
            match Opened::new(&name, &blob).await? {
                Opened::Document(bytes) => document = Some(bytes),
                Opened::Table(copy) => tables.push((name, copy)),
            }
        }
        let missing = match &current {
            Some(audit) => self.library.missing(&audit.data).await,
            None => Vec::new(),
        };
        let opened = self.library.keep(tables).await?;
        let is_awaited = missing.iter().any(|wanted| counterpart(wanted, &opened).is_some());
        let mut audit = match (document, current) {
            (Some(bytes), _) if !Audit::is_in(&bytes) => {
                route::go_to(&address::fragment(
                    &Experiment::from_bytes(&bytes)?,
                    &Brief::default(),
                ));
                return Ok(());
            }
            (Some(bytes), _) => Audit::from_bytes(&bytes)?,
            (None, Some(current)) if is_awaited => Arc::unwrap_or_clone(current),
            (None, _) => {
                let fresh = Audit::new(Data::of_files(opened.clone()), Settings::default());
                recent::last_audit_of(&fresh.data).unwrap_or(fresh)
            }
        };
        stamp(&mut audit.data, &opened);
        route::go_to(&audit.fragment());
        Ok(())
    }
}
