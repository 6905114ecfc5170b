//! Turns an audit into findings: read, then check.

use super::standing::Standing;
use super::work::Job;
use crate::app::host;
use crate::app::host::assets::Program;
use crate::app::host::pool::{self, Order, Priority};
use crate::app::memo::memo;
use crate::app::uploads::{Files, Library};
use crate::audit::{Audit, Findings};
use crate::refusal::{Refusal, Result};
use crate::time::Calendar;
use crate::worker::protocol::{CHECK, Request};
use leptos::prelude::*;
use std::sync::Arc;

/// Findings, with the audit that they are of.
pub struct Audited {
    pub audit: Arc<Audit>,
    pub findings: Findings,
}

impl AsRef<Calendar> for Audited {
    fn as_ref(&self) -> &Calendar {
        &self.findings.curves.calendar
    }
}

#[derive(Clone, Copy)]
pub struct Auditor {
    pub audit: Signal<Option<Arc<Audit>>>,
    /// The last that succeeded on the current data.
    pub audited: RwSignal<Option<Arc<Audited>>>,
    /// Whether that is of the current audit.
    pub standing: Signal<Standing>,
    pub files: RwSignal<Option<Arc<Files>>>,
    pub refusal: Signal<Option<Refusal>>,
}

impl Auditor {
    /// Follows `audit` as it is edited, for the components below this one.
    pub fn provide(audit: Signal<Option<Arc<Audit>>>) -> Self {
        let library = Library::get();
        let audited = RwSignal::new(None::<Arc<Audited>>);
        let refused = RwSignal::new(None::<(Arc<Audit>, Refusal)>);
        let refusal = memo(move || {
            refused
                .get()
                .filter(|(own, _)| audit.get().as_ref() == Some(own))
                .map(|(_, refusal)| refusal)
        });
        let standing = memo(move || match audited.get() {
            _ if refusal.read().is_some() => Standing::OutOfDate,
            Some(last) if audit.get().as_ref() == Some(&last.audit) => Standing::Current,
            _ => Standing::InProgress,
        });
        let auditor = Self { audit, audited, standing, files: RwSignal::default(), refusal };
        let uploads = memo(move || audit.get().map(|audit| library.candidates(&audit.data)));
        Job::following(move || {
            uploads.with(|_| ());
            let audit = audit.get();
            refused.set(None);
            // A verdict on one file must never stand beside the name of another.
            let source = |audit: &Audit| crate::experiment::describe::source(&audit.data);
            if audited.get_untracked().map(|last| source(&last.audit))
                != audit.as_deref().map(source)
            {
                audited.set(None);
            }
            let audit = audit?;
            Some(async move {
                if let Err(refusal) = auditor.check(library, audit.clone()).await {
                    refused.set(Some((audit, refusal)));
                }
            })
        });
        provide_context(auditor);
        auditor
    }

    /// `None` where no audit is being made.
    pub fn get() -> Option<Self> {
        use_context()
    }

    async fn check(self, library: Library, audit: Arc<Audit>) -> Result<()> {
        let files = library.read(&audit.data).await;
        let id = |files: &Option<Arc<Files>>| files.as_ref().map(|files| files.id);
        let found = files.clone().unwrap_or_default();
        if id(&self.files.get_untracked()) != id(&found) {
            self.files.set(found);
        }
        let whole = |files: Arc<Files>| {
            Ok::<_, Refusal>((
                format!("{} all", files.id),
                files.loaded.outcome.as_ref().map_err(Clone::clone)?.1.clone(),
            ))
        };
        let history = files?.map(whole).transpose()?;
        if audit.holds().is_none() {
            return Ok(());
        }
        host::mark("request");
        let request = Request::new(CHECK, &(), audit.to_value().to_string());
        let order = Order {
            program: Program::Engine,
            priority: Priority::First,
            request,
            history,
            copies: 1,
            on_progress: None,
        };
        let findings = pool::submit(order).await?.output.unpack()?;
        host::measure_experiment();
        self.audited.set(Some(Arc::new(Audited { audit, findings })));
        Ok(())
    }
}
