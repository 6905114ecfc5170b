//! Runs in words.

use super::settings;
use super::spec::Experiment;
use crate::words::{counted, listed};
use itertools::Itertools;
use serde_json::Value;

/// Everything about a run, as short phrases, each with the place that it describes.
fn phrases(experiment: &Experiment, value: &Value, run: usize) -> Vec<(String, String)> {
    let mut phrases = Vec::new();
    for node in settings::run_nodes(value, run).unwrap_or_default() {
        let place = node.path.splitn(4, '/').last().unwrap_or_default();
        let own = value.pointer(&node.path).unwrap_or(&Value::Null);
        let kind = format!("{place} {}", node.kind.name);
        phrases.push((
            place.to_owned(),
            node.kind.label.split(" (").next().unwrap_or_default().to_lowercase(),
        ));
        for setting in node.kind.settings {
            let number =
                own[setting.key].as_f64().map_or("automatic".into(), |number| number.to_string());
            phrases.push((kind.clone(), format!("{} {number}", setting.label.to_lowercase())));
        }
        phrases.extend(
            own["models"].as_array().map(|models| (kind.clone(), counted(models.len(), "model"))),
        );
        if node.kind.name == "walk-forward" {
            phrases.push((
                kind.clone(),
                if own["anchored"] == true { "anchored" } else { "rolling" }.into(),
            ));
        }
        let is_choice = |key: &str| {
            key != "kind"
                && key != "anchored"
                && !node.kind.settings.iter().any(|setting| setting.key == key)
        };
        for (key, choice) in own.as_object().into_iter().flatten().filter(|(key, _)| is_choice(key))
        {
            let plain = |item: &Value| {
                item.as_str().map(String::from).or(item.as_u64().map(|number| number.to_string()))
            };
            let words = choice.as_array().map_or(plain(choice), |items| {
                items.iter().map(plain).collect::<Option<Vec<_>>>().map(listed)
            });
            phrases.extend(
                words.map(|words| (kind.clone(), format!("{} {words}", key.replace('_', " ")))),
            );
        }
    }
    phrases.extend(
        experiment.runs[run].leaks.iter().map(|leak| ("leaks".into(), leak.label().to_lowercase())),
    );
    phrases
}

/// For each run, what sets it apart from the others. A lone run gets its splitter and model.
pub fn differences(experiment: &Experiment) -> Vec<String> {
    let value = experiment.to_value();
    let all = (0..experiment.runs.len()).map(|run| phrases(experiment, &value, run)).collect_vec();
    let describe = |own: &Vec<(String, String)>| {
        // A setting only needs saying against a run that has the same kind of part.
        let differs = |phrase: &&(String, String)| {
            let comparable = |other: &Vec<(String, String)>| {
                phrase.0 == "leaks" || other.iter().any(|theirs| theirs.0 == phrase.0)
            };
            all.iter().any(|other| !other.contains(phrase) && comparable(other))
        };
        let mut words = own.iter().filter(differs).map(|(_, words)| words).unique().join(", ");
        if words.is_empty() {
            words = own
                .iter()
                .filter(|(place, _)| place == "split" || place == "model")
                .map(|(_, words)| words)
                .join(", ");
        }
        words
    };
    all.iter().map(describe).collect()
}

/// Every setting of a run.
pub fn in_full(experiment: &Experiment, run: usize) -> String {
    phrases(experiment, &experiment.to_value(), run).into_iter().map(|(_, words)| words).join(", ")
}

/// What all runs share, by heading.
pub fn shared(experiment: &Experiment) -> Vec<(String, String)> {
    fn plain(value: &Value) -> String {
        match value {
            Value::Object(fields) => fields
                .iter()
                .sorted_by_key(|(key, _)| *key != "kind")
                .map(|(key, field)| format!("{} {}", key.replace('_', " "), plain(field)))
                .join(", "),
            Value::Array(items) => items.iter().map(plain).join("; "),
            other => other.as_str().map_or_else(|| other.to_string(), String::from),
        }
    }
    let value = experiment.to_value();
    let parts = ["data", "seed", "target", "features", "trade", "study"]
        .into_iter()
        .filter(|key| !value[key].is_null());
    let words = |key: &str| match key {
        "features" => experiment
            .features
            .iter()
            .map(|feature| {
                [feature.name().to_owned(), feature.description()].iter().dedup().join(" = ")
            })
            .join(", "),
        _ => plain(value[key].get("generate").unwrap_or(&value[key])),
    };
    parts.map(|key| (key.to_owned(), words(key))).collect()
}
