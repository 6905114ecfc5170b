//! Models built from models: wrapping one, listing candidates, and the ensembles side by side.

use super::{ModelSpec, Run, propose};
use crate::refusal::{Refusal, Result};
use crate::sample::Feature;

use itertools::Itertools;
use serde_json::{Value, json};

/// Where a model stands.
#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    /// In its training window.
    pub periods: usize,
    pub overlap: usize,
    /// Whether it is a panel whose target takes both signs.
    pub calls_signs_across: bool,
}

/// An ensemble of this `kind` around the model `inner`.
pub fn wrapped(kind: &str, inner: Value, room: Room) -> Value {
    let unlike = [
        json!({ "kind": "ols" }),
        json!({ "kind": "knn", "k": (room.periods / 4).clamp(1, 10) }),
        json!({ "kind": "tree", "depth": 3 }),
    ];
    let company = || {
        [inner.clone()]
            .into_iter()
            .chain(unlike.iter().filter(|other| other["kind"] != inner["kind"]).take(2).cloned())
            .collect_vec()
    };
    match kind {
        "average" => json!({ "kind": kind, "models": company() }),
        "stack" => json!({ "kind": kind, "models": company(), "split": inner_walk(room, room.periods / 8) }),
        "select" => {
            let (metric, test) =
                if room.calls_signs_across { ("hit_ratio_by_date", 1) } else { ("rmse", room.periods / 8) };
            json!({ "kind": kind, "models": [inner, { "kind": "mean" }], "metric": metric, "split": inner_walk(room, test) })
        }
        _ => json!({ "kind": kind, "model": inner }),
    }
}

/// An anchored walk-forward over the second half of the window.
pub fn inner_walk(room: Room, test: usize) -> Value {
    json!({ "kind": "walk-forward", "train": propose::round_down(room.periods.saturating_sub(room.overlap) / 2), "test": propose::round_down(test), "anchored": true })
}

/// `run`'s innermost model alone, and in each kind of ensemble, on the same splits.
pub fn all_ensembles(run: &Run, room: Room) -> Value {
    let single = json!(run.model.innermost());
    let ensembles = ["committee", "fold-ensemble", "bagging", "average", "stack", "boosting"].map(|kind| match kind {
        // Boosting wants a weak learner, which its own shallow tree is.
        "boosting" if single["kind"] == "tree" => (kind, json!({ "kind": kind })),
        "boosting" => (kind, json!({ "kind": kind, "rounds": 25, "model": single })),
        _ => (kind, wrapped(kind, single.clone(), room)),
    });
    let runs = [("single", single.clone())].into_iter().chain(ensembles);
    runs.map(|(name, model)| json!({ "name": name, "split": run.split, "model": model, "leaks": run.leaks })).collect()
}

/// `model` with each of `values` for the setting `key`.
pub fn grid(model: &Value, key: &str, values: impl Iterator<Item = Value>) -> Vec<Value> {
    let with = |value| {
        let mut model = model.clone();
        model[key] = value;
        model
    };
    values.map(with).collect()
}

/// `model` on every non-empty subset of the features, the smallest first.
pub fn subsets(model: &Value, features: &[Feature]) -> Result<Vec<Value>> {
    const MOST_FEATURES: usize = 8;
    if features.len() > MOST_FEATURES {
        return Err(Refusal::new(format!(
            "{} features have too many subsets to try. The limit is {MOST_FEATURES} features.",
            features.len()
        )));
    }
    Ok(grid(model, "features", features.iter().map(Feature::name).powerset().skip(1).map(|names| json!(names))))
}

/// A short name for each of some listed models, from what sets it apart.
pub fn names(models: &[ModelSpec]) -> Vec<String> {
    let values = models.iter().map(|model| json!(model)).collect_vec();
    let name = |(model, own): (&ModelSpec, &Value)| {
        let kind = model.family.kind();
        let alike = || values.iter().filter(|other| other["kind"] == own["kind"]);
        let differs = |key: &str| alike().any(|other| other[key] != own[key]);
        let settings =
            kind.settings.iter().filter(|setting| differs(setting.key)).map(|setting| {
                format!("{} {}", setting.label.to_lowercase(), own[setting.key].as_f64().unwrap_or(0.0))
            });
        let features = model
            .features
            .as_ref()
            .map(|names| if names.is_empty() { "no features".into() } else { names.join(" + ") });
        let details = features
            .or(differs("features").then(|| "all features".into()))
            .into_iter()
            .chain(settings)
            .chain((own["intercept"] == false).then(|| "no intercept".into()))
            .join(", ");
        match (details.is_empty(), alike().count() == values.len()) {
            (true, _) => kind.label.to_owned(),
            (false, true) => details,
            (false, false) => format!("{}: {details}", kind.label),
        }
    };
    let names = models.iter().zip(&values).map(name).collect_vec();
    let numbered = |(index, name): (usize, &String)| {
        if names.iter().filter(|other| *other == name).count() > 1 {
            format!("{name} ({})", index + 1)
        } else {
            name.clone()
        }
    };
    names.iter().enumerate().map(numbered).collect()
}

/// Without repeats, however each was spelled.
pub fn distinct(models: Vec<Value>) -> Vec<Value> {
    let spelled_out = |model: &Value| {
        serde_json::from_value::<ModelSpec>(model.clone()).map_or(model.clone(), |spec| json!(spec)).to_string()
    };
    models.into_iter().unique_by(spelled_out).collect()
}
