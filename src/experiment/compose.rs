//! Models built from models: wrapping one, listing candidates, and the ensembles side by side.

use super::model_spec::{EnsembleKind, Family, ModelSpec};
use super::run::Run;
use crate::ensemble::Start;
use crate::model::{Knn, Mean, Ols, Tree};
use crate::refusal::{Refusal, Result};
use crate::sample::Feature;
use crate::setting::{Kind, Setting};
use crate::split::suggest::Room;
use itertools::Itertools;
use serde_json::{Value, json};

fn start(model: ModelSpec, room: Room) -> Start<ModelSpec> {
    let unlike = [
        Family::Ols(Ols::default()),
        Family::Knn(Knn { k: (room.periods / 4).clamp(1, 10) }),
        Family::Tree(Tree { depth: 3, ..Tree::default() }),
    ];
    let others = unlike
        .into_iter()
        .filter(|other| other.kind() != model.family.kind())
        .take(2)
        .map(ModelSpec::from);
    Start {
        others: others.collect(),
        is_tree: matches!(model.family, Family::Tree(_)),
        mean: Family::Mean(Mean {}).into(),
        model,
        room,
    }
}

/// Puts `model` inside an `ensemble`.
pub fn wrapped(ensemble: &EnsembleKind, model: ModelSpec, room: Room) -> ModelSpec {
    (ensemble.around)(start(model, room)).into()
}

/// The kinds of ensemble that combine forecasts, and do not only choose.
pub fn combining() -> impl Iterator<Item = &'static EnsembleKind> {
    Family::ENSEMBLES.iter().filter(|ensemble| (ensemble.structure)().is_some())
}

/// `run`'s innermost model alone, and in each kind of ensemble, on the same splits.
pub fn all_ensembles(run: &Run, room: Room) -> Vec<Run> {
    let single = run.model.innermost();
    let mut runs = vec![Run { name: "single".into(), model: single.clone(), ..run.clone() }];
    for ensemble in combining() {
        let model = (ensemble.to_compare)(start(single.clone(), room)).into();
        runs.push(Run { name: ensemble.kind.name.into(), model, ..run.clone() });
    }
    runs
}

/// Adds those of `more` that `runs` do not have yet. A name that is taken gets a number.
pub fn add_runs(runs: &mut Vec<Run>, more: Vec<Run>) {
    for mut run in more {
        if runs.iter().any(|old| old.does_the_same(&run)) {
            continue;
        }
        let stem = run.name.clone();
        let mut number = 1;
        while runs.iter().any(|old| old.name == run.name) {
            number += 1;
            run.name = format!("{stem} {number}");
        }
        runs.push(run);
    }
}

/// A model of this `kind` for each of the `values` of one of its settings.
pub fn grid(kind: &Kind, setting: &Setting, values: &[f64]) -> Result<Vec<ModelSpec>> {
    let with = |&value: &f64| {
        setting.check(&setting.json(value))?;
        let model = json!({ "kind": kind.name, setting.key: setting.json(value) });
        serde_json::from_value(model).map_err(|error| Refusal::new(error.to_string()))
    };
    values.iter().map(with).collect()
}

/// `model` on every non-empty subset of the features, the smallest first.
pub fn subsets(model: &ModelSpec, features: &[Feature]) -> Result<Vec<ModelSpec>> {
    const MOST_FEATURES: usize = 8;
    if features.len() > MOST_FEATURES {
        let count = features.len();
        return Err(Refusal::new(format!(
            "{count} features have too many subsets to try. The limit is {MOST_FEATURES} features."
        )));
    }
    let subsets = features.iter().map(|feature| feature.name().to_owned()).powerset().skip(1);
    Ok(subsets.map(|names| ModelSpec { features: Some(names), ..model.clone() }).collect())
}

/// Adds `more` to the models that `ensemble` lists, and leaves none of them twice.
pub fn add_listed(ensemble: &mut ModelSpec, more: Vec<ModelSpec>) {
    let Some(listed) = ensemble.parts_mut().models else { return };
    for model in std::mem::take(listed).into_iter().chain(more) {
        if !listed.contains(&model) {
            listed.push(model);
        }
    }
}

/// A short name for each of some listed models, from what sets it apart.
pub fn names(models: &[ModelSpec]) -> Vec<String> {
    let values = models.iter().map(|model| json!(model)).collect_vec();
    let name = |(model, own): (&ModelSpec, &Value)| {
        let kind = model.family.kind();
        let alike = || values.iter().filter(|other| other["kind"] == own["kind"]);
        let differs = |key: &str| alike().any(|other| other[key] != own[key]);
        let settings = kind.settings.iter().filter(|setting| differs(setting.key)).map(|setting| {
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
