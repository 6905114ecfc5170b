use super::study::Study;
use super::{Leak, ModelSpec, settings};
use crate::data::source::Data;
use crate::refusal::{Refusal, Result};
use crate::sample::{Feature, Form, Target};
use crate::score::{Metric, Trade};
use crate::setting::is_default;
use crate::split::Splitter;
use crate::words::{grouped, listed, quoted};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What links, files, the replay command and the page all share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    pub version: u32,
    #[serde(default)]
    pub seed: u32,
    pub data: Data,
    pub target: Target,
    #[serde(default)]
    pub features: Vec<Feature>,
    pub runs: Vec<Run>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub trade: Trade,
    /// The score to lead with. Left out, it suits the target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub metric: Option<Metric>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub study: Option<Study>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Run {
    pub name: String,
    pub split: Splitter,
    pub model: ModelSpec,
    #[serde(default, skip_serializing_if = "is_default")]
    pub leaks: Vec<Leak>,
}

impl Experiment {
    pub const VERSION: u32 = 1;
    pub const MOST_BYTES: usize = 1_000_000;
    pub const MOST_RUNS: usize = 24;

    /// Reads an experiment file, as any editor may have saved it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_value(Self::json_of(bytes)?)
    }

    pub fn json_of(bytes: &[u8]) -> Result<Value> {
        if bytes.len() > Self::MOST_BYTES {
            let (size, most) = (grouped(bytes.len()), grouped(Self::MOST_BYTES));
            return Err(Refusal::new(format!("The experiment has {size} bytes, and the limit is {most}.")));
        }
        let text = String::from_utf8_lossy(bytes);
        serde_json::from_slice(text.trim_start_matches('\u{feff}').as_bytes())
            .map_err(|error| Refusal::new(format!("The experiment is not valid JSON: {error}.")))
    }

    pub fn from_value(value: Value) -> Result<Self> {
        if value["version"] != Self::VERSION {
            return Err(Refusal::new(match &value["version"] {
                Value::Null => format!(
                    "This is not a Hindsight experiment: it has no “version”, which should be {}.",
                    Self::VERSION
                ),
                other => format!(
                    "The experiment has version {other}, and this Hindsight reads version {}. Open it in a newer one.",
                    Self::VERSION
                ),
            }));
        }
        settings::check(&value)?;
        let experiment: Self = serde_json::from_value(value)
            .map_err(|error| Refusal::new(format!("The experiment cannot be read: {error}.")))?;
        experiment.check()?;
        Ok(experiment)
    }

    fn check(&self) -> Result<()> {
        self.data.check().map_err(|refusal| refusal.at("/data"))?;
        self.data
            .generate
            .iter()
            .try_for_each(|world| world.check().map_err(|refusal| refusal.at("/data/generate")))?;
        if !(1..=Self::MOST_RUNS).contains(&self.runs.len()) {
            let message =
                format!("The experiment has {} runs. It needs from 1 to {}.", self.runs.len(), Self::MOST_RUNS);
            return Err(Refusal::new(message).at("/runs"));
        }
        if let Some(name) = self.runs.iter().map(|run| &run.name).duplicates().next() {
            return Err(Refusal::new(format!("Two runs are called {}. Rename one.", quoted(name))).at("/runs"));
        }
        self.study.iter().try_for_each(|study| study.check(self).map_err(|refusal| refusal.at("/study")))
    }

    pub fn run_named(&self, name: &str) -> Result<usize> {
        let unknown = || {
            Refusal::new(format!(
                "There is no run {}. The runs are {}.",
                quoted(name),
                listed(self.runs.iter().map(|run| &run.name))
            ))
        };
        self.runs.iter().position(|run| run.name == name).ok_or_else(unknown)
    }

    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("every key in an experiment is text")
    }

    /// With the setting at each JSON pointer changed. `null` removes a setting.
    /// A study that the change makes meaningless is dropped with it.
    pub fn edited<P: AsRef<str>>(&self, changes: impl IntoIterator<Item = (P, Value)>) -> Result<Self> {
        let mut value = self.to_value();
        let study = value["study"].clone();
        changes.into_iter().for_each(|(path, new)| settings::set(&mut value, path.as_ref(), new));
        self.follow_horizon(&mut value);
        self.follow_features(&mut value);
        match Self::from_value(value.clone()) {
            Err(refusal) if refusal.path.starts_with("/study") && value["study"] == study => {
                settings::set(&mut value, "/study", Value::Null);
                Self::from_value(value)
            }
            outcome => outcome,
        }
    }

    /// Keeps a feature that is named after its settings named so, and the models' lists of features in step.
    fn follow_features(&self, edited: &mut Value) {
        let Ok(mut now) = serde_json::from_value::<Vec<Feature>>(edited["features"].clone()) else { return };
        let in_place = now.len() == self.features.len();
        for (index, old) in self.features.iter().enumerate() {
            if in_place && old.name == now[index].name && old.name() == old.description() {
                now[index].name = Some(now[index].description()).filter(|name| *name != now[index].column);
            }
            if !now.iter().any(|feature| feature.name() == old.name()) {
                rename(&mut edited["runs"], old.name(), in_place.then(|| now[index].name()));
            }
        }
        edited["features"] = serde_json::json!(now);
    }

    /// An as-is target's own past must wait for its horizon, so those lags move with it.
    fn follow_horizon(&self, edited: &mut Value) {
        let Ok(target) = Target::deserialize(&edited["target"]) else { return };
        let (Some(old), Some(new)) = (self.target.horizon, target.horizon) else { return };
        if old == new || target.column != self.target.column || [target.form, self.target.form] != [Form::AsIs; 2] {
            return;
        }
        for feature in
            edited["features"].as_array_mut().into_iter().flatten().filter(|own| own["column"] == target.column)
        {
            feature["lag"] =
                (feature["lag"].as_u64().unwrap_or(0).saturating_add(new as u64)).saturating_sub(old as u64).into();
        }
    }

    /// Whether the target, a feature or the study reads `column`.
    pub fn uses(&self, column: &str) -> bool {
        self.columns().any(|name| name == column) || self.features.iter().any(|feature| feature.reads(column))
    }

    pub fn columns(&self) -> impl Iterator<Item = &String> {
        let studied = if let Some(Study::Bootstrap(study)) = &self.study { Some(&study.column) } else { None };
        self.features.iter().map(|feature| &feature.column).chain([&self.target.column]).chain(studied)
    }
}

/// Replaces or removes a name in every list of features under `value`.
fn rename(value: &mut Value, old: &str, new: Option<&str>) {
    if let Some(Value::Array(names)) = value.get_mut("features") {
        *names = names
            .iter()
            .filter_map(|name| if name == old { new.map(Value::from) } else { Some(name.clone()) })
            .collect();
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| rename(item, old, new)),
        Value::Object(fields) => fields.values_mut().for_each(|field| rename(field, old, new)),
        _ => {}
    }
}
