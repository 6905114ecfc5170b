//! The audit that a step sets beside its experiment.

use crate::app::client::Auditor;
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::audit::{Audit, Settings};
use leptos::prelude::*;
use serde_json::Value;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Checked {
    pub auditor: Auditor,
    settings: RwSignal<Settings>,
}

impl Checked {
    /// It follows the experiment's data, seed and runs. A step without `settings` says so too, or
    /// it would find the audit of the step before.
    pub fn provide(lab: Lab, settings: Option<Settings>) {
        provide_context(settings.map(RwSignal::new).map(|settings| {
            let audit =
                memo(move || Some(Arc::new(Audit::beside(&lab.draft.get(), settings.get()))));
            Self { auditor: Auditor::provide(audit), settings }
        }));
    }

    /// `None` in a step without an audit.
    pub fn get() -> Option<Self> {
        use_context::<Option<Self>>().flatten()
    }

    /// The step's audit, if `path` is one of its settings.
    pub fn owning(path: &str) -> Option<Self> {
        Self::get().filter(|_| path.starts_with("/audit/"))
    }

    pub fn setting(self, path: &str) -> Option<f64> {
        Some(
            self.auditor
                .audit
                .get()?
                .to_value()
                .pointer(path)
                .and_then(Value::as_f64)
                .unwrap_or(0.0),
        )
    }

    /// A value past its limits springs back.
    pub fn set(self, path: &str, value: Value) {
        if let Some(Ok(new)) =
            self.auditor.audit.get_untracked().map(|audit| audit.edited(path, value))
        {
            self.settings.set(new.settings);
        }
    }
}
