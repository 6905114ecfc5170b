//! An experiment as a tree of settings, each addressed by a JSON pointer.
//! Limits, controls, sweeps and the differences between runs all walk it here.

use super::model_spec::Family;
use super::study::{Study, run_of};
use crate::data::simulate::World;
use crate::data::source::Data;
use crate::ensemble::Slot;
use crate::refusal::{Refusal, Result};
use crate::resample::Scheme;
use crate::sample::{Feature, Target};
use crate::setting::{Kind, Setting};
use crate::split::Splitter;
use crate::words::{grouped, listed};
use serde_json::Value;

const DEEPEST: usize = 6;
const MOST_MODELS: usize = 2000;
const MOST_FITS: f64 = 100_000.0;

/// A place in the experiment that has a `kind`.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub path: String,
    pub kind: &'static Kind,
}

impl Node {
    fn at(experiment: &Value, path: String, kinds: &[&'static Kind]) -> Result<Self> {
        let name = experiment.pointer(&path).map_or(&Value::Null, |node| &node["kind"]);
        let Some(kind) = kinds.iter().find(|kind| name == kind.name) else {
            let problem = if name.is_null() {
                "needs a “kind”".into()
            } else {
                format!("has the unknown kind {name}")
            };
            let known = kinds.iter().map(|kind| kind.name).collect::<Vec<_>>().join(", ");
            return Err(Refusal::new(format!(
                "{} {problem}. Choose one of: {known}.",
                in_words(&path)
            ))
            .at(&path));
        };
        Ok(Self { path, kind })
    }
}

/// What stands at `path`, to start a sentence.
fn in_words(path: &str) -> String {
    let part = match path.rsplit('/').next() {
        Some("generate") => "world",
        Some("split") => "splitter",
        Some(part @ ("study" | "bootstrap")) => part,
        _ => "model",
    };
    run_of(path).map_or(format!("The {part}"), |run| format!("A {part} of run {}", run + 1))
}

/// Puts serde's complaint about `experiment` plainly, and beside its setting where that is a
/// number.
pub(super) fn unreadable(experiment: &Value, error: &serde_json::Error) -> Refusal {
    let error = error.to_string();
    let Some(key) = error.strip_prefix("missing field `").and_then(|rest| rest.split('`').next())
    else {
        let error = error
            .replace("unknown field", "it has the unknown key")
            .replace("unknown variant", "it has the unknown choice");
        return Refusal::new(format!("The experiment cannot be read: {error}."));
    };
    let all = numeric(experiment).unwrap_or_default();
    match all.iter().find(|placed| placed.setting.key == key && !is_set(experiment, &placed.path)) {
        Some(placed) => Refusal::new(format!("“{key}” needs a number. It has no automatic value."))
            .at(&placed.path),
        None => Refusal::new(format!("The experiment lacks “{key}”. Add it.")),
    }
}

fn length(experiment: &Value, path: &str) -> usize {
    experiment.pointer(path).and_then(Value::as_array).map_or(0, Vec::len)
}

/// The paths of the models directly inside the one at `path`, before it is known to be one.
fn members(experiment: &Value, path: &str) -> Vec<String> {
    let listed = (0..length(experiment, &format!("{path}{}", Slot::LIST))).map(Slot::Listed);
    let all =
        listed.chain([Slot::Model, Slot::Combiner]).map(|slot| format!("{path}{}", slot.pointer()));
    all.filter(|path| is_set(experiment, path)).collect()
}

fn is_set(experiment: &Value, path: &str) -> bool {
    experiment.pointer(path).is_some_and(|value| !value.is_null())
}

/// A run's splitter, and its model with everything nested in it.
pub fn run_nodes(experiment: &Value, run: usize) -> Result<Vec<Node>> {
    let mut nodes = vec![Node::at(experiment, format!("/runs/{run}/split"), Splitter::KINDS)?];
    let mut waiting = vec![(format!("/runs/{run}/model"), 1, 1.0)];
    while let Some((path, depth, fits)) = waiting.pop() {
        let copies = |key| {
            experiment.pointer(&format!("{path}/{key}")).and_then(Value::as_f64).unwrap_or(1.0)
        };
        if depth > DEEPEST || nodes.len() > MOST_MODELS || fits > MOST_FITS {
            let models = grouped(MOST_MODELS);
            let fits = grouped(MOST_FITS as usize);
            let message = format!(
                "The model is too large. The limits are {DEEPEST} levels, {models} parts and \
                 {fits} members in all."
            );
            return Err(Refusal::new(message).at(&format!("/runs/{run}/model")));
        }
        let node = Node::at(experiment, path.clone(), Family::KINDS)?;
        node.kind.settings.iter().try_for_each(|setting| {
            check_at(experiment, &format!("{path}/{}", setting.key), setting)
        })?;
        nodes.push(node);
        for (key, kinds) in [("split", Splitter::KINDS), ("bootstrap", Scheme::KINDS)] {
            let inner = format!("{path}/{key}");
            if is_set(experiment, &inner) {
                nodes.push(Node::at(experiment, inner, kinds)?);
            }
        }
        let fits = fits * copies("members") * copies("folds") * copies("rounds");
        waiting.extend(
            members(experiment, &path).into_iter().rev().map(|path| (path, depth + 1, fits)),
        );
    }
    Ok(nodes)
}

/// A numeric setting in its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Placed {
    pub path: String,
    /// What it is a setting of, such as `Walk-forward`.
    pub owner: String,
    pub setting: Setting,
}

pub fn numeric(experiment: &Value) -> Result<Vec<Placed>> {
    let mut placed = Vec::new();
    let mut place = |parent: &str, owner: &str, settings: &[Setting]| {
        placed.extend(settings.iter().map(|&setting| Placed {
            path: format!("{parent}/{}", setting.key),
            owner: owner.into(),
            setting,
        }));
    };
    let mut nodes = Vec::new();
    for run in 0..length(experiment, "/runs") {
        nodes.extend(run_nodes(experiment, run)?);
    }
    for (path, kinds) in [("/data/generate", World::KINDS), ("/study", Study::KINDS)] {
        if is_set(experiment, path) {
            nodes.push(Node::at(experiment, path.into(), kinds)?);
        }
    }
    for node in &nodes {
        place(&node.path, node.kind.label, node.kind.settings);
    }
    place("/target", "Target", &[Target::HORIZON, Target::DELAY, Target::SEASON]);
    place("", "Intervals", &[crate::score::coverage::COVERAGE]);
    place("/trade", "Trade", &[crate::score::Trade::COST]);
    place("/data", "Data", &[Data::CARRY_FORWARD]);
    for index in 0..length(experiment, "/features") {
        let feature = &experiment["features"][index];
        let name = feature["name"].as_str().or(feature["column"].as_str()).unwrap_or_default();
        place(&format!("/features/{index}"), name, &[Feature::WINDOW, Feature::LAG]);
    }
    Ok(placed)
}

/// Holds every number to its limits, before any of them sizes anything.
pub(crate) fn check(experiment: &Value) -> Result<()> {
    const SEED: Setting = Setting { key: "seed", ..Setting::whole("Seed", 0, u32::MAX) };
    check_at(experiment, "/seed", &SEED)?;
    numeric(experiment)?
        .iter()
        .try_for_each(|placed| check_at(experiment, &placed.path, &placed.setting))
}

pub(crate) fn check_at(experiment: &Value, path: &str, setting: &Setting) -> Result<()> {
    experiment
        .pointer(path)
        .into_iter()
        .try_for_each(|value| setting.check(value))
        .map_err(|refusal| refusal.at(path))
}

/// The numeric setting at `path`, or a refusal that lists the ones there are.
pub fn find(experiment: &Value, path: &str) -> Result<Placed> {
    let all = numeric(experiment)?;
    let unknown = || {
        Refusal::new(format!(
            "{path} is not a numeric setting of this experiment. It has {}.",
            listed(all.iter().map(|placed| &placed.path))
        ))
    };
    all.iter().find(|placed| placed.path == path).cloned().ok_or_else(unknown)
}

/// Sets the value at `path`, making missing objects on the way. `null` removes it,
/// and an index just past the end of a list adds to the list.
pub fn set(root: &mut Value, path: &str, new: Value) {
    let Some((parent, last)) = path.rsplit_once('/') else {
        *root = new;
        return;
    };
    if root.pointer(parent).is_none() && !new.is_null() {
        set(root, parent, Value::Object(serde_json::Map::new()));
    }
    let key = last.replace("~1", "/").replace("~0", "~");
    match (root.pointer_mut(parent), key.parse::<usize>()) {
        (Some(Value::Object(map)), _) if new.is_null() => drop(map.remove(&key)),
        (Some(Value::Object(map)), _) => drop(map.insert(key, new)),
        (Some(Value::Array(list)), Ok(index)) if index <= list.len() => {
            list.splice(index..(index + 1).min(list.len()), Some(new).filter(|new| !new.is_null()));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_pointer_sets_adds_and_removes() {
        let mut value = json!({ "list": [1, 2], "old": true });
        set(&mut value, "/new/a~1b", json!(3));
        set(&mut value, "/list/2", json!(4));
        set(&mut value, "/list/0", Value::Null);
        set(&mut value, "/old", Value::Null);
        assert_eq!(value, json!({ "list": [2, 4], "new": { "a/b": 3 } }));
    }
}
