//! The question that an experiment asks, as one plain sentence.

use crate::data::Placing;
use crate::data::summary::{Profile, Summary};
use crate::experiment::{Experiment, Family, ModelSpec, Run};
use crate::format::lower_first;
use crate::sample::{Feature, Form};
use crate::time::Frequency;
use crate::words::{counted, isolated, listed};
use itertools::Itertools;

/// What a part of the sentence speaks of, and so which control it opens.
#[derive(Clone, Debug, PartialEq)]
pub enum Topic {
    Target,
    Features,
    /// When this column is known.
    Delay(String),
    Model,
}

/// The sentence in parts. `features` are the experiment's, with patterns spelled out and delays
/// applied.
pub fn parts(
    experiment: &Experiment,
    run: &Run,
    features: &[Feature],
    summary: &Summary,
) -> Vec<(String, Option<Topic>)> {
    let plain = |text: &str| (text.to_owned(), None);
    let mut parts =
        vec![plain("Forecasting "), (target(experiment, summary.frequency), Some(Topic::Target))];
    let is_used = |feature: &&Feature| {
        run.model
            .features
            .as_ref()
            .is_none_or(|names| names.iter().any(|name| name == feature.name()))
    };
    let used = features.iter().filter(is_used).collect_vec();
    let mut sources = Vec::new();
    let used = if run.model.family.reads_the_past() { Vec::new() } else { used };
    if run.model.family.reads_the_past()
        || used.iter().any(|feature| feature.column == experiment.target.column)
    {
        sources.push(vec![("its past".to_owned(), Some(Topic::Features))]);
    }
    let others = used
        .iter()
        .map(|feature| &feature.column)
        .unique()
        .filter(|name| **name != experiment.target.column);
    let timed = others.filter_map(|name| summary.column(name)).map(|column| {
        let lag = used
            .iter()
            .filter(|feature| feature.column == column.name)
            .map(|feature| feature.lag)
            .min();
        (wait(column, lag.unwrap_or(0), experiment, summary.frequency), &column.name)
    });
    let timed = timed.collect_vec();
    for wait in timed.iter().map(|(wait, _)| wait).unique() {
        let names =
            timed.iter().filter(|(own, _)| own == wait).map(|(_, name)| *name).collect_vec();
        let subject = if names.len() > 1 { "each is" } else { "it is" };
        let when = (wait.replace("{}", subject), Some(Topic::Delay(names[0].clone())));
        sources.push(vec![(and_last(&names), Some(Topic::Features)), plain(" "), when]);
    }
    let count = sources.len();
    for (index, source) in sources.into_iter().enumerate() {
        parts.push(plain(match index {
            0 => " from ",
            _ if index + 1 == count => ", and from ",
            _ => ", from ",
        }));
        parts.extend(source);
    }
    parts.extend([plain(", with "), (model(&run.model), Some(Topic::Model)), plain(".")]);
    parts
}

fn and_last(names: &[&String]) -> String {
    let names = names.iter().map(|name| isolated(name)).collect_vec();
    match &names[..] {
        [rest @ .., last] if (1..8).contains(&rest.len()) => format!("{} and {last}", listed(rest)),
        _ => listed(names),
    }
}

fn periods(count: usize, frequency: Frequency) -> String {
    if count == 1 { format!("a {}", frequency.noun()) } else { counted(count, frequency.noun()) }
}

fn target(experiment: &Experiment, frequency: Frequency) -> String {
    let column = isolated(&experiment.target.column);
    let horizon = experiment.target.horizon.unwrap_or(1);
    let next = if frequency == Frequency::Daily {
        "tomorrow's".into()
    } else {
        format!("next {}'s", frequency.noun())
    };
    let ahead = periods(horizon, frequency);
    match (experiment.target.scored_form(), horizon) {
        (Form::AsIs, _) => format!("{column}, taken to look {ahead} ahead,"),
        (Form::Change | Form::LogChange, 1) => format!("{next} change in {column}"),
        (Form::Change | Form::LogChange, _) => {
            format!("the change in {column} over the next {ahead}")
        }
        (Form::Sum | Form::Level, 1) => format!("{next} {column}"),
        (Form::Sum, _) => format!("the sum of {column} over the next {ahead}"),
        (Form::Level, _) => format!("{column} in {ahead}"),
    }
}

/// When a column is used, with `{}` for its subject.
fn wait(column: &Profile, lag: usize, experiment: &Experiment, frequency: Frequency) -> String {
    let delay = experiment.data.delay_of(&column.name);
    match column.origin.placing {
        _ if column.vintages.is_some() => "as known at the time".into(),
        Placing::OwnDate if lag == 0 => "as soon as {} dated".into(),
        Placing::OwnDate => format!("{} after {{}} dated", periods(lag, frequency)),
        _ if delay == 0 => format!("once its {} is over", column.frequency.noun()),
        _ => format!(
            "{} after its {} is over",
            periods(delay, column.frequency),
            column.frequency.noun()
        ),
    }
}

fn model(model: &ModelSpec) -> String {
    let label = lower_first(model.label().split(" (").next().unwrap_or_default());
    match model.family {
        _ if model.is_forest() => format!("a {label}"),
        Family::Select(_) => "the best of several models at each date".into(),
        Family::Mean(_) | Family::Last(_) => format!("the {label}"),
        Family::NoChange(_) | Family::SeasonalNaive(_) | Family::Drift(_) => {
            format!("a {} forecast", label.replace("no ", "no-"))
        }
        Family::Average(_) => "an average of models".into(),
        Family::ElasticNet(_)
        | Family::Knn(_)
        | Family::NonNegative(_)
        | Family::Bagging(_)
        | Family::Boosting(_)
        | Family::Smoothing(_)
        | Family::Screen(_) => label,
        _ => format!("a {label}"),
    }
}
