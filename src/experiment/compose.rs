//! Models built from models: wrapping one, listing candidates, and the ensembles side by side.

use super::model_spec::{EnsembleKind, Family, ModelSpec};
use super::run::Run;
use super::settings;
use super::study::Sweep;
use crate::ensemble::bagging::Bagging;
use crate::ensemble::select::Select;
use crate::ensemble::{Ensemble, Start};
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

/// A random forest with the usual settings.
pub fn forest() -> Family {
    let tree = Family::Tree(Tree { depth: 12, feature_share: 0.5, ..Tree::default() });
    Family::Bagging(Bagging {
        members: 100,
        bootstrap: Default::default(),
        model: Box::new(tree.into()),
    })
}

/// A choice at each date among copies of `model` that differ in the `setting` at its JSON
/// `pointer`.
pub fn tuned(model: &ModelSpec, pointer: &str, setting: &Setting, room: Room) -> Result<ModelSpec> {
    let own = json!(model);
    let current = own.pointer(pointer).and_then(Value::as_f64);
    let usual = Sweep::usual_values(setting, current, room.periods / 2, room.overlap);
    let mut models = Vec::new();
    for value in usual.into_iter().step_by(2).chain(current).sorted_by(f64::total_cmp).dedup() {
        let mut copy = own.clone();
        settings::set(&mut copy, pointer, setting.json(value));
        models.push(serde_json::from_value(copy).map_err(|error| Refusal::new(error.to_string()))?);
    }
    Ok(Family::Select(Select { models, ..Select::around(start(model.clone(), room)) }).into())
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

/// The numeric settings of `model` and of those inside it, each by its JSON pointer.
fn numbers(model: &ModelSpec) -> Vec<(String, &'static Setting, f64)> {
    let mut numbers = Vec::new();
    for (pointer, inner) in model.walk() {
        let own = json!(inner);
        let kind = inner.family.kind();
        for setting in kind.settings {
            let place = format!("{pointer} {} {}", kind.name, setting.key);
            numbers.push((place, setting, own[setting.key].as_f64().unwrap_or(0.0)));
        }
    }
    numbers
}

/// A short name for each of some listed models, from what sets it apart.
pub fn names(models: &[ModelSpec]) -> Vec<String> {
    let all_numbers = models.iter().map(numbers).collect_vec();
    let mut names = Vec::new();
    for (model, own) in models.iter().zip(&all_numbers) {
        let alike = models
            .iter()
            .positions(|other| other.family.kind() == model.family.kind())
            .collect_vec();
        let mut details = Vec::new();
        match &model.features {
            Some(features) if features.is_empty() => details.push("no features".into()),
            Some(features) => details.push(features.join(" + ")),
            None if alike.iter().any(|&other| models[other].features.is_some()) => {
                details.push("all features".into())
            }
            None => {}
        }
        for (place, setting, value) in own {
            let mut others = alike.iter().flat_map(|&other| &all_numbers[other]);
            if others.any(|(same, _, theirs)| same == place && theirs != value) {
                details.push(format!("{} {value}", setting.label.to_lowercase()));
            }
        }
        if matches!(model.family, Family::Ols(Ols { intercept: false })) {
            details.push("no intercept".into());
        }
        names.push(match (details.is_empty(), alike.len() == models.len()) {
            (true, _) => model.label().to_owned(),
            (false, true) => details.join(", "),
            (false, false) => format!("{}: {}", model.label(), details.join(", ")),
        });
    }
    let numbered = |(index, name): (usize, &String)| {
        if names.iter().filter(|other| *other == name).count() > 1 {
            format!("{name} ({})", index + 1)
        } else {
            name.clone()
        }
    };
    names.iter().enumerate().map(numbered).collect()
}
