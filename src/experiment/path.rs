//! Where a model or a splitter lies in an experiment.

use super::model_spec::ModelSpec;
use super::spec::Experiment;
use crate::ensemble::Slot;
use crate::split::Splitter;

#[derive(Clone, Debug, PartialEq)]
pub struct ModelPath {
    pub run: usize,
    /// From the run's own model inwards.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SplitPath {
    /// The splitter of this run.
    Outer(usize),
    /// The one with which this model cuts its training window.
    Inner(ModelPath),
}

impl ModelPath {
    pub fn of_run(run: usize) -> Self {
        Self { run, slots: Vec::new() }
    }

    #[must_use]
    pub fn child(&self, slot: Slot) -> Self {
        Self { run: self.run, slots: [&self.slots[..], &[slot]].concat() }
    }

    /// The ensemble that it lies in, if any.
    pub fn parent(&self) -> Option<Self> {
        let (_, outer) = self.slots.split_last()?;
        Some(Self { run: self.run, slots: outer.into() })
    }

    /// As refusals, sweeps and lessons name it.
    pub fn pointer(&self) -> String {
        self.slots
            .iter()
            .fold(format!("/runs/{}/model", self.run), |pointer, slot| pointer + &slot.pointer())
    }
}

impl SplitPath {
    pub fn pointer(&self) -> String {
        match self {
            Self::Outer(run) => format!("/runs/{run}/split"),
            Self::Inner(model) => model.pointer() + "/split",
        }
    }
}

impl Experiment {
    pub fn model(&self, path: &ModelPath) -> Option<&ModelSpec> {
        let mut model = &self.runs.get(path.run)?.model;
        for wanted in &path.slots {
            (_, model) = model.parts().children().find(|(slot, _)| slot == wanted)?;
        }
        Some(model)
    }

    pub fn model_mut(&mut self, path: &ModelPath) -> Option<&mut ModelSpec> {
        let mut model = &mut self.runs.get_mut(path.run)?.model;
        for wanted in &path.slots {
            (_, model) = model.parts_mut().children().find(|(slot, _)| slot == wanted)?;
        }
        Some(model)
    }

    pub fn splitter(&self, path: &SplitPath) -> Option<&Splitter> {
        match path {
            SplitPath::Outer(run) => Some(&self.runs.get(*run)?.split),
            SplitPath::Inner(model) => self.model(model)?.parts().split,
        }
    }

    pub fn splitter_mut(&mut self, path: &SplitPath) -> Option<&mut Splitter> {
        match path {
            SplitPath::Outer(run) => Some(&mut self.runs.get_mut(*run)?.split),
            SplitPath::Inner(model) => self.model_mut(model)?.parts_mut().split,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::starts;

    #[test]
    fn a_path_and_its_pointer_lead_to_the_same_model() {
        let experiment = starts::start("macro", 1).unwrap();
        let path = ModelPath::of_run(0).child(Slot::Listed(1));
        assert_eq!(experiment.model(&path).unwrap().features, Some(vec!["x2".into()]));
        assert_eq!(experiment.to_value().pointer(&path.pointer()).unwrap()["features"][0], "x2");
        assert_eq!(experiment.model(&path.child(Slot::Model)), None);
    }
}
