//! An experiment in words.

use super::model_spec::{FOREST, ModelSpec};
use super::settings;
use super::settings::Placed;
use super::spec::Experiment;
use super::study::{Study, run_of};
use crate::data::source::{Data, FileChoices};
use crate::format::{percent, upper_first};
use crate::sample::{Across, Actual, Feature, Form, Target};
use crate::score::{Position, Trade};
use crate::setting::Kind;
use crate::words::{counted, isolated, key_of, listed};
use itertools::Itertools;
use serde_json::{Value, json};

/// Everything about a run, as short phrases, each with the place that it describes.
fn phrases(experiment: &Experiment, value: &Value, run: usize) -> Vec<(String, String)> {
    let mut phrases = Vec::new();
    for node in settings::run_nodes(value, run).unwrap_or_default() {
        let place = node.path.splitn(4, '/').last().unwrap_or_default();
        let own = value.pointer(&node.path).unwrap_or(&Value::Null);
        let kind = format!("{place} {}", node.kind.name);
        let is_forest = node.kind.name == "bagging"
            && serde_json::from_value::<ModelSpec>(own.clone())
                .is_ok_and(|model| model.is_forest());
        let label = if is_forest { FOREST } else { node.kind.label };
        phrases
            .push((place.to_owned(), label.split(" (").next().unwrap_or_default().to_lowercase()));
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

/// A heading, and the settings under it in words.
#[derive(Clone)]
pub struct Entry {
    pub heading: String,
    pub text: String,
}

/// The target in a few words.
pub fn target(experiment: &Experiment) -> String {
    let Target { column, form, horizon, .. } = &experiment.target;
    let column = isolated(column);
    let ahead = counted(horizon.unwrap_or(1), "period");
    match form {
        Form::Sum => format!("the sum of {column} over {ahead}"),
        Form::LogChange => format!("the log change of {column} over {ahead}"),
        Form::Change => format!("the change of {column} over {ahead}"),
        Form::Level => format!("{column} in {ahead}"),
        Form::AsIs => format!("{column}, which looks {ahead} ahead"),
    }
}

/// The world, the example or the files.
pub fn source(data: &Data) -> String {
    if let Some(world) = &data.generate {
        return world.kind().label.into();
    }
    let name = |(index, (_, choices)): (usize, (String, &FileChoices))| {
        data.example_at(index).map_or(choices.file.clone(), |example| example.label.into())
    };
    data.files().into_iter().enumerate().map(name).join(" + ")
}

/// The numbers and menus of a `kind`, whose values are in `own`.
fn settings_of(kind: &Kind, own: &Value) -> String {
    let numbers = kind.settings.iter().filter_map(|setting| {
        Some(format!("{} {}", setting.label.to_lowercase(), own[setting.key].as_f64()?))
    });
    let menus = kind.choices.iter().filter_map(|choice| {
        let chosen = own[choice.key].to_string();
        let (_, label) = choice.options.iter().find(|(json, _)| *json == chosen)?;
        Some(format!("{} {label}", choice.label).to_lowercase())
    });
    numbers.chain(menus).join(", ")
}

pub fn data_in_full(data: &Data) -> String {
    let mut parts = vec![source(data)];
    parts.extend(data.generate.as_ref().map(|world| settings_of(world.kind(), &json!(world))));
    for (_, choices) in data.files() {
        let reading =
            json!(FileChoices { file: String::new(), fingerprint: None, ..choices.clone() });
        for (key, value) in reading.as_object().into_iter().flatten() {
            let value = value.to_string().replace(['"', '{', '}'], "").replace(':', " as ");
            parts.push(format!("{} in {}: {value}", key.replace('_', " "), choices.file));
        }
    }
    parts.extend(data.frequency.map(|frequency| format!("worked {}", key_of(&frequency))));
    for (column, conversion) in &data.convert {
        parts.push(format!("{} converted by its {}", isolated(column), key_of(conversion)));
    }
    for (column, &late) in data.published_after.iter().filter(|(_, late)| **late > 0) {
        parts.push(format!("{} known {} late", isolated(column), counted(late, "period")));
    }
    if data.carry_forward > 0 {
        parts
            .push(format!("gaps carried over for up to {}", counted(data.carry_forward, "period")));
    }
    parts.extend(
        data.derive.iter().map(|(name, text)| format!("{} = {}", isolated(name), isolated(text))),
    );
    for (word, date) in [("from", &data.from), ("to", &data.to)] {
        parts.extend(date.as_ref().map(|date| format!("{word} {}", isolated(date))));
    }
    parts.join("; ")
}

fn target_in_full(experiment: &Experiment) -> String {
    let Target { delay, across, actual, season, .. } = experiment.target;
    let more = [
        experiment.target.is_quantity().then(|| "a quantity".into()),
        season.map(|season| format!("with a season of {season}")),
        experiment.coverage().map(|share| format!("with {} intervals", percent(share, 0))),
        delay.map(|delay| format!("published {} later", counted(delay, "period"))),
        across.map(|across| match across {
            Across::Demean => "less each date's mean".into(),
            Across::Rank => "ranked on each date".into(),
        }),
        (actual == Actual::First).then(|| "scored against its first release".into()),
    ];
    [upper_first(&target(experiment))].into_iter().chain(more.into_iter().flatten()).join(", ")
}

fn study_in_full(experiment: &Experiment, study: &Study) -> String {
    let subject = match study {
        Study::Sweep(sweep) => {
            let swept = settings::find(&experiment.to_value(), &sweep.setting).ok();
            swept.map(|swept| {
                format!("{} at {}; ", setting(experiment, &swept), listed(&sweep.values))
            })
        }
        Study::Bootstrap(own) => Some(
            format!(
                "{} of {}; {}; ",
                own.statistic.label(),
                isolated(&own.column),
                own.scheme.kind().label
            )
            .to_lowercase(),
        ),
        _ => None,
    };
    format!(
        "{}: {}{}",
        study.kind().label,
        subject.unwrap_or_default(),
        settings_of(study.kind(), &json!(study))
    )
}

/// Names a setting with what it belongs to, and with its run if there are several.
pub fn setting(experiment: &Experiment, placed: &Placed) -> String {
    let run = run_of(&placed.path).filter(|_| experiment.runs.len() > 1);
    let run = run.map(|run| format!("Run {}, ", experiment.runs[run].label())).unwrap_or_default();
    format!("{run}{}: {}", placed.owner, placed.setting.label.to_lowercase())
}

/// What all runs share.
pub fn shared(experiment: &Experiment) -> Vec<Entry> {
    let feature =
        |own: &Feature| [own.name().to_owned(), own.description()].iter().dedup().join(" = ");
    let Trade { position, cost } = experiment.trade;
    let position = if position == Position::Sign { "by sign" } else { "in proportion" };
    let entries = [
        ("Data", Some(data_in_full(&experiment.data))),
        ("Seed", Some(experiment.seed.to_string())),
        ("Target", Some(target_in_full(experiment))),
        ("Features", Some(experiment.features.iter().map(feature).join(", "))),
        (
            "Trade",
            (experiment.trade != Trade::default())
                .then(|| format!("Positions {position}, at a cost of {cost}")),
        ),
        ("Study", experiment.study.as_ref().map(|study| study_in_full(experiment, study))),
    ];
    entries
        .into_iter()
        .filter_map(|(heading, text)| Some(Entry { heading: heading.into(), text: text? }))
        .collect()
}
