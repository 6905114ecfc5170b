//! The experiment that is being edited, and the way back through its changes.

use crate::app::host::failure;
use crate::app::host::gesture::Gesture;
use crate::classroom::Brief;
use crate::experiment::changes::{Part, side_effects};
use crate::experiment::{Experiment, ModelPath, ModelSpec};
use crate::refusal::{Fix, Refusal, Result};
use itertools::Itertools;
use leptos::prelude::*;
use serde_json::Value;
use std::sync::Arc;

/// What a control shows for itself. Only a study can end without its being seen.
const DIRECT: &[Part] = &[Part::Target, Part::Features, Part::Runs];

/// The one experiment that the controls edit. It may not suit its data.
#[derive(Clone, Copy)]
pub struct Draft {
    current: RwSignal<Version>,
    past: RwSignal<Vec<Past>>,
    brief: StoredValue<Brief>,
    /// The name of the run that is chosen. Unlike its place, that outlasts the removal of another.
    pub chosen: RwSignal<String>,
    /// Why the last change was not taken.
    pub refusal: RwSignal<Option<Refusal>>,
    /// What the last action did, if that is more than its control shows.
    pub notice: RwSignal<Option<String>>,
}

#[derive(Clone)]
struct Version {
    experiment: Arc<Experiment>,
    value: Arc<Value>,
    place: Place,
    gesture: Option<Gesture>,
}

/// Where a version stands in the user's work.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    /// All the versions of one drag have the same.
    pub step: u64,
    /// Names its entry in the recent work. Opening other data starts a new one.
    pub work: u64,
}

/// What Undo goes back to.
enum Past {
    Version {
        version: Version,
        chosen: String,
        /// Whether the next version began other work.
        opened: bool,
    },
    /// Takes back something outside the experiment.
    Action(Box<dyn Fn() + Send + Sync>),
}

/// A name for a piece of work, which is the time that it began.
pub fn new_work() -> u64 {
    js_sys::Date::now() as u64
}

impl Version {
    fn new(experiment: Experiment, place: Place, gesture: Option<Gesture>) -> Self {
        Self {
            value: Arc::new(experiment.to_value()),
            experiment: Arc::new(experiment),
            place,
            gesture,
        }
    }
}

impl Draft {
    pub fn new(experiment: Experiment, brief: Brief) -> Self {
        Self {
            chosen: RwSignal::new(experiment.runs[0].name.clone()),
            current: RwSignal::new(Version::new(
                experiment,
                Place { step: 0, work: new_work() },
                None,
            )),
            past: RwSignal::default(),
            brief: StoredValue::new(brief),
            refusal: RwSignal::default(),
            notice: RwSignal::default(),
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

    pub fn place(self) -> Place {
        self.current.read_untracked().place
    }

    /// Goes on with a piece of `work` from an earlier visit.
    pub fn resume(self, work: u64) {
        self.current.write_untracked().place.work = work;
    }

    /// Changes a copy of the experiment, and takes that if it is allowed.
    pub fn update(self, change: impl FnOnce(&mut Experiment)) {
        self.replace(self.peek().changed(change));
    }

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
        let gesture = changes.first().map(|(pointer, _)| Gesture::on(pointer));
        self.take(self.peek().edited(changes), gesture, "", DIRECT);
    }

    pub fn set_setting(self, pointer: &str, value: impl Into<Value>) {
        self.set_settings([(pointer, value.into())]);
    }

    pub fn apply(self, fix: &Fix) {
        self.set_setting(&fix.path, fix.value());
    }

    pub fn replace(self, experiment: Result<Experiment>) {
        self.take(experiment, None, "", DIRECT);
    }

    /// Takes `experiment`, and says what was `done` and what changed beyond the parts `asked` for.
    pub fn act(self, done: &str, asked: &[Part], experiment: Result<Experiment>) {
        self.take(experiment, None, done, asked);
    }

    /// The same for one on other data, or from elsewhere. The old one stays in the recent work.
    pub fn open(self, done: &str, asked: &[Part], experiment: Result<Experiment>) {
        if self.take(experiment, None, done, asked) {
            self.begin_work();
        }
    }

    fn begin_work(self) {
        self.resume(new_work());
        if let Some(Past::Version { opened, .. }) = self.past.write_untracked().last_mut() {
            *opened = true;
        }
    }

    /// Records something that was learned about the experiment, which is no step of the user's.
    pub fn amend(self, experiment: Experiment) {
        self.current.set(Version::new(experiment, self.place(), None));
    }

    /// Says that something outside the experiment was `done`, and lets Undo take it back.
    pub fn did(self, done: String, undo: impl Fn() + Send + Sync + 'static) {
        self.past.write().push(Past::Action(Box::new(undo)));
        self.notice.set(Some(done));
    }

    pub fn can_undo(self) -> bool {
        !self.past.read().is_empty()
    }

    pub fn undo(self) {
        let past = self.past.write().pop();
        match past {
            Some(Past::Version { version, chosen, opened }) => {
                let Place { step, work } = self.place();
                let place =
                    Place { step: step + 1, work: if opened { version.place.work } else { work } };
                self.current.set(Version { place, gesture: None, ..version });
                self.chosen.set(chosen);
            }
            Some(Past::Action(undo)) => undo(),
            None => return,
        }
        self.refusal.set(None);
        self.notice.set(None);
    }

    /// Follows the browser's Back or Forward to `experiment`. A step back is one less to undo.
    pub fn revisit(self, experiment: Result<Experiment>) {
        let is_step_back = matches!(
            (self.past.read_untracked().last(), &experiment),
            (Some(Past::Version { version, .. }), Ok(new)) if *version.experiment == *new
        );
        if is_step_back {
            self.undo();
        } else {
            self.open("", Part::ALL, experiment);
        }
    }

    /// Says whether anything changed.
    fn take(
        self,
        new: Result<Experiment>,
        gesture: Option<Gesture>,
        done: &str,
        asked: &[Part],
    ) -> bool {
        const MOST_STEPS: usize = 200;
        let old = self.current.get_untracked();
        let allowed =
            new.and_then(|new| self.brief.read_value().allows(&old.experiment, &new).map(|()| new));
        self.refusal.set(allowed.as_ref().err().cloned());
        let Some(new) = allowed.ok().filter(|new| *new != *old.experiment) else { return false };
        failure::dismiss();
        let effects = side_effects(&old.experiment, &new, asked).unwrap_or_default();
        let notice = [done, &effects].into_iter().filter(|text| !text.is_empty()).join(" ");
        self.notice.set(Some(notice).filter(|notice| !notice.is_empty()));
        let mut place = old.place;
        if !gesture
            .as_ref()
            .zip(old.gesture.as_ref())
            .is_some_and(|(now, before)| now.continues(before))
        {
            place.step += 1;
            let mut past = self.past.write();
            past.push(Past::Version {
                version: old,
                chosen: self.chosen.get_untracked(),
                opened: false,
            });
            if past.len() > MOST_STEPS {
                past.remove(0);
            }
        }
        if new.run_named(&self.chosen.read_untracked()).is_err() {
            self.chosen.set(new.runs[0].name.clone());
        }
        self.current.set(Version::new(new, place, gesture));
        true
    }
}
