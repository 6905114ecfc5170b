//! Changes of the experiment that both the steps and the views offer.

use super::Lab;
use crate::experiment::changes::Part;
use crate::experiment::{Experiment, Family, ModelPath, Run, Study, compose};
use crate::refusal::Result;
use leptos::prelude::*;

fn without_run(experiment: &Experiment, name: &str) -> Result<Experiment> {
    experiment.changed(|new| new.runs.retain(|run| run.name != name))
}

impl Lab {
    /// Adds `run` under a free letter, and turns the controls to it.
    pub fn add_run(self, run: Run) {
        let is_free = |name: &String| self.draft.peek().run_named(name).is_err();
        let name = ('A'..='Z').map(String::from).find(is_free).unwrap_or_default();
        self.draft.update(|experiment| experiment.runs.push(Run { name: name.clone(), ..run }));
        self.choose_run(name);
    }

    /// Turns the controls to the run of that name, if there is one.
    pub fn choose_run(self, name: String) {
        if self.draft.peek().run_named(&name).is_ok() {
            self.draft.chosen.set(name);
        }
    }

    /// Whether the link's locks let the run of that name go.
    pub fn may_remove_run(self, name: &str) -> bool {
        let all = self.draft.get();
        without_run(&all, name).is_ok_and(|fewer| self.draft.brief().allows(&all, &fewer).is_ok())
    }

    pub fn remove_run(self, name: &str) {
        let fewer = without_run(&self.draft.peek(), name);
        self.draft.act(&format!("Removed run {name}."), &[Part::Runs], fewer);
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

    /// An experiment has one study at a time, so the page says when this one ends another.
    pub fn set_study(self, study: Option<Study>) {
        let asked = if study.is_none() { Part::ALL } else { &[] };
        self.draft.act("", asked, self.draft.peek().changed(|new| new.study = study));
    }

    /// Turns to the next seed.
    pub fn reseed(self) {
        self.draft.update(|experiment| experiment.seed = experiment.seed.wrapping_add(1));
    }

    pub fn model_path(self) -> ModelPath {
        ModelPath::of_run(self.run())
    }
}
