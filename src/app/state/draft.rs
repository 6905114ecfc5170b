use crate::app::host::mishap;
use crate::classroom::Brief;
use crate::experiment::Experiment;
use crate::refusal::{Fix, Refusal, Result};
use leptos::prelude::*;
use serde_json::Value;
use std::sync::Arc;

/// The one experiment that the controls edit. It is always within the limits, though it may not suit its data.
#[derive(Clone, Copy)]
pub struct Draft {
    current: RwSignal<Version>,
    brief: StoredValue<Brief>,
    /// Why the last change was not taken.
    pub refusal: RwSignal<Option<Refusal>>,
}

struct Version {
    experiment: Arc<Experiment>,
    value: Value,
    /// The setting that was changed last, so that one drag is one step back.
    changed: String,
}

impl Version {
    fn new(experiment: Experiment, changed: String) -> Self {
        Self { value: experiment.to_value(), experiment: Arc::new(experiment), changed }
    }
}

impl Draft {
    pub fn new(experiment: Experiment, brief: Brief) -> Self {
        Self {
            current: RwSignal::new(Version::new(experiment, String::new())),
            brief: StoredValue::new(brief),
            refusal: RwSignal::new(None),
        }
    }

    pub fn brief(self) -> Brief {
        self.brief.get_value()
    }

    pub fn get(self) -> Arc<Experiment> {
        self.current.read().experiment.clone()
    }

    pub fn peek(self) -> Arc<Experiment> {
        self.current.read_untracked().experiment.clone()
    }

    pub fn last_changed(self) -> String {
        self.current.read_untracked().changed.clone()
    }

    /// `null` if nothing is set there.
    pub fn at(self, path: &str) -> Value {
        self.current.read().value.pointer(path).cloned().unwrap_or_default()
    }

    pub fn text_at(self, path: &str) -> String {
        self.at(path).as_str().unwrap_or_default().to_owned()
    }

    pub fn set(self, path: &str, value: impl Into<Value>) {
        self.edit([(path, value.into())]);
    }

    pub fn edit<'a>(self, changes: impl IntoIterator<Item = (&'a str, Value)>) {
        let changes: Vec<_> = changes.into_iter().collect();
        let changed = changes.first().map_or("", |(path, _)| path).to_owned();
        self.take(self.peek().edited(changes), changed);
    }

    pub fn apply(self, fix: &Fix) {
        self.set(&fix.path, fix.value());
    }

    pub fn replace(self, experiment: Result<Experiment>) {
        self.take(experiment, String::new());
    }

    fn take(self, experiment: Result<Experiment>, changed: String) {
        match experiment.and_then(|new| self.brief.read_value().allows(&self.peek(), &new).map(|()| new)) {
            Ok(experiment) => {
                self.refusal.set(None);
                mishap::dismiss();
                if experiment != *self.peek() {
                    self.current.set(Version::new(experiment, changed));
                }
            }
            Err(refusal) => self.refusal.set(Some(refusal)),
        }
    }
}
