//! Changes of the experiment that both the steps and the views offer.

use super::Lab;
use crate::experiment::{Run, compose};
use leptos::prelude::*;
use serde_json::json;

impl Lab {
    /// Adds `run` under a free letter, and turns the controls to it.
    pub fn add_run(self, run: Run) {
        let runs = self.draft.peek().runs.clone();
        let name =
            ('A'..='Z').map(String::from).find(|name| runs.iter().all(|run| run.name != *name)).unwrap_or_default();
        self.draft.set(&format!("/runs/{}", runs.len()), json!(Run { name, ..run }));
        self.focus.run.set(runs.len());
    }

    /// Keeps the chosen run as it is, and goes on with a copy.
    pub fn pin(self) {
        self.add_run(self.draft.peek().runs[untrack(|| self.run())].clone());
    }

    /// Puts the model at `path` inside an ensemble of that `kind`.
    pub fn wrap(self, path: &str, kind: &str) {
        self.draft.set(path, untrack(|| compose::wrapped(kind, self.draft.at(path), self.room(path))));
    }

    pub fn model_path(self) -> String {
        format!("/runs/{}/model", self.run())
    }
}
