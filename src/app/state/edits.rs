//! Changes of the experiment that both the steps and the views offer.

use super::Lab;
use crate::experiment::{Family, ModelPath, Run, Study, compose};
use leptos::prelude::*;

impl Lab {
    /// Adds `run` under a free letter, and turns the controls to it.
    pub fn add_run(self, run: Run) {
        let runs = self.draft.peek().runs.clone();
        let name = ('A'..='Z')
            .map(String::from)
            .find(|name| runs.iter().all(|run| run.name != *name))
            .unwrap_or_default();
        self.draft.update(|experiment| experiment.runs.push(Run { name, ..run }));
        self.focus.run.set(runs.len());
    }

    /// Keeps the chosen run as it is, and goes on with a copy.
    pub fn pin(self) {
        self.add_run(self.draft.peek().runs[untrack(|| self.run())].clone());
    }

    /// Puts the model at `path` inside an ensemble of that `kind`.
    pub fn wrap(self, path: &ModelPath, kind: &str) {
        let Some(ensemble) = Family::ENSEMBLES.iter().find(|ensemble| ensemble.kind.name == kind)
        else {
            return;
        };
        let room = untrack(|| self.training_room());
        self.draft
            .update_model(path, |model| *model = compose::wrapped(ensemble, model.clone(), room));
    }

    pub fn set_study(self, study: Option<Study>) {
        self.draft.update(|experiment| experiment.study = study);
    }

    /// Turns to the next seed.
    pub fn reseed(self) {
        self.draft.update(|experiment| experiment.seed = experiment.seed.wrapping_add(1));
    }

    pub fn model_path(self) -> ModelPath {
        ModelPath::of_run(self.run())
    }
}
