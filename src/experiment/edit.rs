//! Changes an experiment, and keeps the rest of it in step.

use super::model_spec::ModelSpec;
use super::settings;
use super::spec::Experiment;
use crate::refusal::Result;
use crate::sample::Form;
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
        settings::check(&new.to_value())?;
        if new.study == self.study
            && new.check().is_err_and(|refusal| refusal.path.starts_with("/study"))
        {
            new.study = None;
        }
        new.check().map(|()| new)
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
