use crate::app::host::failure;
use crate::classroom::Brief;
use crate::experiment::{Experiment, ModelPath, ModelSpec};
use crate::refusal::{Fix, Refusal, Result};
use leptos::prelude::*;
use serde_json::Value;
use std::panic::Location;
use std::sync::Arc;

/// The one experiment that the controls edit. It may not suit its data.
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

    /// Changes a copy of the experiment, and takes that if it is allowed. Quick changes from one
    /// place in the code, such as a held arrow key in a menu, count as one step back.
    #[track_caller]
    pub fn update(self, change: impl FnOnce(&mut Experiment)) {
        self.take(self.peek().changed(change), Location::caller().to_string());
    }

    #[track_caller]
    pub fn update_model(self, path: &ModelPath, change: impl FnOnce(&mut ModelSpec)) {
        self.update(|experiment| {
            if let Some(model) = experiment.model_mut(path) {
                change(model);
            }
        });
    }

    pub fn model(self, path: &ModelPath) -> Option<ModelSpec> {
        self.get().model(path).cloned()
    }

    /// The value of a [`Setting`](crate::setting::Setting) or a choice, by its JSON pointer. `null`
    /// if it is not set.
    pub fn setting(self, pointer: &str) -> Value {
        self.current.read().value.pointer(pointer).cloned().unwrap_or_default()
    }

    /// Sets settings by their JSON pointers, as a slider or a lesson names them.
    pub fn set_settings<'a>(self, changes: impl IntoIterator<Item = (&'a str, Value)>) {
        let changes: Vec<_> = changes.into_iter().collect();
        let changed = changes.first().map_or("", |(pointer, _)| pointer).to_owned();
        self.take(self.peek().edited(changes), changed);
    }

    pub fn set_setting(self, pointer: &str, value: impl Into<Value>) {
        self.set_settings([(pointer, value.into())]);
    }

    pub fn apply(self, fix: &Fix) {
        self.set_setting(&fix.path, fix.value());
    }

    pub fn replace(self, experiment: Result<Experiment>) {
        self.take(experiment, String::new());
    }

    fn take(self, experiment: Result<Experiment>, changed: String) {
        match experiment
            .and_then(|new| self.brief.read_value().allows(&self.peek(), &new).map(|()| new))
        {
            Ok(experiment) => {
                self.refusal.set(None);
                failure::dismiss();
                if experiment != *self.peek() {
                    self.current.set(Version::new(experiment, changed));
                }
            }
            Err(refusal) => self.refusal.set(Some(refusal)),
        }
    }
}
