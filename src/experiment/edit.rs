//! Changes an experiment, and keeps the rest of it in step.

use super::model_spec::ModelSpec;
use super::settings;
use super::spec::Experiment;
use super::study::{Study, Sweep};
use crate::refusal::Result;
use crate::sample::Form;
use crate::split::Splitter;
use serde_json::Value;

impl Experiment {
    /// Applies `change` to a copy, and checks the result.
    pub fn changed(&self, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let mut new = self.clone();
        change(&mut new);
        self.followed_by(new)
    }

    /// Sets the value at each JSON pointer, as a slider, a sweep, a lesson or a fix does. `null`
    /// removes a setting.
    pub fn edited<P: AsRef<str>>(
        &self,
        changes: impl IntoIterator<Item = (P, Value)>,
    ) -> Result<Self> {
        let mut value = self.to_value();
        for (pointer, new) in changes {
            settings::set(&mut value, pointer.as_ref(), new);
        }
        self.followed_by(Self::read(value)?)
    }

    /// A study that the change makes meaningless is dropped with it.
    fn followed_by(&self, mut new: Self) -> Result<Self> {
        self.follow_horizon(&mut new);
        self.follow_features(&mut new);
        self.follow_sweep(&mut new);
        self.follow_training(&mut new);
        settings::check(&new.to_value())?;
        if new.study == self.study
            && new.check().is_err_and(|refusal| refusal.path.starts_with("/study"))
        {
            new.study = None;
        }
        new.check().map(|()| new)
    }

    /// Keeps a sweep with its run, feature or candidate when that moves in its list, and ends it
    /// when that goes.
    fn follow_sweep(&self, new: &mut Self) {
        let Some(Study::Sweep(sweep)) = self.study.as_ref().filter(|_| new.study == self.study)
        else {
            return;
        };
        let setting = moved(&sweep.setting, &self.to_value(), &new.to_value());
        new.study = setting.map(|setting| Study::Sweep(Sweep { setting, ..sweep.clone() }));
    }

    /// An anchored walk's first test is set by a date or by its training window, whichever was
    /// changed last.
    fn follow_training(&self, new: &mut Self) {
        for (old, new) in
            self.runs.iter().zip(&mut new.runs).filter(|(old, new)| old.name == new.name)
        {
            if let (Splitter::WalkForward(old), Splitter::WalkForward(new)) =
                (&old.split, &mut new.split)
                && old.anchored
                && new.anchored
                && old.train != new.train
                && old.first_test == new.first_test
            {
                new.first_test = None;
            }
        }
    }

    /// An as-is target's own past must wait for its horizon, so those lags move with it.
    fn follow_horizon(&self, new: &mut Self) {
        let (Some(before), Some(after)) = (self.target.horizon, new.target.horizon) else { return };
        if new.target.column == self.target.column
            && [new.target.form, self.target.form] == [Form::AsIs; 2]
        {
            for feature in
                new.features.iter_mut().filter(|feature| feature.column == self.target.column)
            {
                feature.lag = (feature.lag + after).saturating_sub(before);
            }
        }
    }

    /// Keeps a feature that is named after its settings named so, and the models' lists of features
    /// in step.
    fn follow_features(&self, new: &mut Self) {
        let in_place = new.features.len() == self.features.len();
        for (index, old) in self.features.iter().enumerate() {
            if in_place && old.name == new.features[index].name && old.name() == old.description() {
                let feature = &mut new.features[index];
                feature.name = Some(feature.description()).filter(|name| *name != feature.column);
            }
            if !new.features.iter().any(|feature| feature.name() == old.name()) {
                let name = in_place.then(|| new.features[index].name());
                for run in &mut new.runs {
                    rename(&mut run.model, old.name(), name);
                }
            }
        }
    }
}

/// Replaces or removes a name in every list of features inside `model`.
fn rename(model: &mut ModelSpec, old: &str, new: Option<&str>) {
    if let Some(names) = &mut model.features {
        *names = names
            .iter()
            .filter_map(|name| if name == old { new } else { Some(name) })
            .map(String::from)
            .collect();
    }
    for (_, child) in model.parts_mut().children() {
        rename(child, old, new);
    }
}

/// Finds in `new` the place that `pointer` named in `old`.
fn moved(pointer: &str, mut old: &Value, mut new: &Value) -> Option<String> {
    let mut found = String::new();
    for key in pointer.split('/').skip(1) {
        if let (Value::Array(before), Value::Array(after)) = (old, new) {
            let index: usize = key.parse().ok()?;
            old = before.get(index)?;
            let is_same = |item: &Value| {
                item == old || (old["name"].is_string() && item["name"] == old["name"])
            };
            let in_place = (before.len() == after.len()).then_some(index);
            let index = in_place.or_else(|| after.iter().position(is_same))?;
            new = &after[index];
            found += &format!("/{index}");
        } else {
            old = &old[key];
            new = &new[key];
            found += &format!("/{key}");
        }
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::{Run, starts};

    fn swept(experiment: &Experiment) -> Option<&str> {
        match &experiment.study {
            Some(Study::Sweep(sweep)) => Some(&sweep.setting),
            _ => None,
        }
    }

    fn sweeping(setting: &str) -> Experiment {
        let mut experiment = starts::opening();
        let run = experiment.runs[0].clone();
        experiment.runs =
            ["A", "B", "C"].map(|name| Run { name: name.into(), ..run.clone() }).into();
        let sweep = Sweep { setting: setting.into(), values: vec![1.0], worlds: 1 };
        Experiment { study: Some(Study::Sweep(sweep)), ..experiment }
    }

    #[test]
    fn a_sweep_stays_with_its_run_and_ends_with_it() {
        let without = |run| {
            sweeping("/runs/1/split/purge").changed(|new| drop(new.runs.remove(run))).unwrap()
        };
        assert_eq!(swept(&without(0)), Some("/runs/0/split/purge"));
        assert_eq!(swept(&without(1)), None);
        assert_eq!(swept(&without(2)), Some("/runs/1/split/purge"));
    }

    #[test]
    fn a_sweep_stays_with_its_feature() {
        let fewer = sweeping("/features/2/window").changed(|new| drop(new.features.remove(0)));
        assert_eq!(swept(&fewer.unwrap()), Some("/features/1/window"));
    }
}
