//! An experiment that fits whatever data was just opened.

use super::{Experiment, Family, ModelSpec, Run};
use crate::data::source::{Conversion, Data};
use crate::data::summary::{Profile, Summary};
use crate::model::Ols;
use crate::sample::{Feature, Form, Target, Transform};
use crate::split::{Splitter, WalkForward};
use crate::time::Frequency;
use crate::words::mentions;
use itertools::Itertools;
use serde_json::{Value, json};

/// `data` with cautious settings for the columns that it says nothing about, and that were not there `before`.
pub fn settled(mut data: Data, summary: &Summary, before: Option<&Summary>) -> Data {
    if data.generate.is_some() {
        return data;
    }
    data.published_after.retain(|name, _| summary.column(name).is_some());
    data.convert.retain(|name, _| summary.column(name).is_some_and(|column| column.frequency < summary.frequency));
    for column in summary.columns.iter().filter(|column| before.is_none_or(|old| old.column(&column.name).is_none())) {
        let is_statistic = column.frequency >= Frequency::Monthly && !column.is_market();
        let may_open_its_week = column.on_sundays && !data.join.is_empty();
        if column.vintages.is_none() && (is_statistic || may_open_its_week) {
            data.published_after.entry(column.name.clone()).or_insert(1);
        }
        if column.frequency < summary.frequency && (column.is_return() || mentions(&column.name, "volume")) {
            data.convert.entry(column.name.clone()).or_insert(Conversion::Sum);
        }
    }
    data
}

pub fn experiment(data: Data, summary: &Summary, seed: u32) -> Experiment {
    let mut data = settled(data, summary, None);
    let several_series = summary.entities > 1 || summary.columns.len() > 1;
    if summary.frequency == Frequency::Daily && several_series && summary.columns.iter().any(|column| column.gaps > 0) {
        data.carry_forward = 5;
    }
    about(data, summary, likeliest_target(summary), seed)
}

/// An experiment that forecasts `column`.
pub fn about(data: Data, summary: &Summary, column: &Profile, seed: u32) -> Experiment {
    let target = target(column);
    let overlap = target.horizon.unwrap_or(1) - 1 + target.delay.unwrap_or(data.delay_of(&column.name));
    let features = features(summary, column, &target, overlap, &data);
    let spans = || {
        features.iter().filter_map(|feature| Some((summary.column(&feature.column)?.span.clone(), feature.memory())))
    };
    let start = spans().map(|(span, memory)| span.start + memory + 1).fold(column.span.start, usize::max);
    let end = spans().map(|(span, _)| span.end).fold(column.span.end, usize::min);
    // A date on which no column has a value is not a period.
    let filled = (column.values as f64 / column.span.len() as f64).min(1.0);
    let share = if summary.frequency.months().is_some() { 1.0 } else { filled };
    let periods = (end.saturating_sub(start + overlap + 1) as f64 * share) as usize;
    let mut walk = walk_forward(periods, overlap);
    if let Some(vintages) = &column.vintages {
        walk = WalkForward {
            train: walk.train.max(vintages.first.saturating_sub(start).min(periods * 4 / 5)),
            test: 1,
            anchored: true,
            ..walk
        };
    }
    let model = ModelSpec { family: Family::Ols(Ols::default()), features: None };
    let runs = vec![Run { name: "A".into(), split: Splitter::WalkForward(walk), model, leaks: Vec::new() }];
    Experiment {
        version: Experiment::VERSION,
        seed,
        data,
        target,
        features,
        runs,
        trade: Default::default(),
        metric: None,
        study: None,
    }
}

fn varies(column: &Profile) -> bool {
    !column.sketch.iter().all_equal()
}

fn likeliest_target(summary: &Summary) -> &Profile {
    let fullest = summary.columns.iter().map(|column| column.values).max().unwrap_or(0);
    let rank = |column: &&Profile| {
        let named = |hints| mentions(&column.name, hints);
        let preferences = [
            column.looks_ahead(),
            column.is_return() && !named("change chg rf"),
            column.is_price() && named("adj adjusted"),
            column.is_price() && !named("open high low bid ask"),
            named("y"),
            column.frequency <= summary.frequency && !named("volume"),
        ];
        (
            !varies(column),
            column.values * 10 < fullest,
            preferences.map(|preferred| !preferred),
            column.values * 2 < fullest,
        )
    };
    summary.columns.iter().min_by_key(rank).expect("a reading has a column")
}

/// How a level is turned into moves. A price is never forecast or used as it stands.
fn movement(column: &Profile) -> Option<Transform> {
    let is_level = column.is_price() || (column.persistent && !column.is_return());
    is_level.then_some(if column.positive && !column.is_rate() { Transform::LogChange } else { Transform::Change })
}

pub fn target(column: &Profile) -> Target {
    let (form, horizon) = match movement(column) {
        _ if column.looks_ahead() => (Form::AsIs, column.overlap),
        Some(Transform::LogChange) => (Form::LogChange, 1),
        Some(_) => (Form::Change, 1),
        None => (Form::Sum, 1),
    };
    Target {
        delay: column.vintages.as_ref().map(|vintages| vintages.usual_delay),
        ..Target::new(&column.name, form, horizon)
    }
}

/// The usual way to use `column` as a feature, with the lag that its publication needs.
pub fn feature(summary: &Summary, column: &Profile, data: &Data) -> Feature {
    let lag = match &column.vintages {
        Some(vintages) => vintages.usual_delay,
        None if column.frequency == summary.frequency => data.delay_of(&column.name),
        None => 0,
    };
    // A series that swings around zero, such as a spread or a trend, already says something as it stands.
    match movement(column).filter(|_| column.positive || column.is_price()) {
        Some(transform) => Feature::new(
            &column.name,
            transform,
            windows(summary.frequency)[if column.frequency > summary.frequency { 2 } else { 1 }],
            lag,
        ),
        None => Feature::new(&column.name, Transform::Level, 1, lag),
    }
}

fn windows(frequency: Frequency) -> [usize; 3] {
    match frequency {
        Frequency::Daily => [5, 20, 60],
        Frequency::Weekly => [1, 4, 13],
        Frequency::Monthly => [1, 3, 12],
        Frequency::Quarterly | Frequency::Yearly => [1, 2, 4],
        Frequency::Undated | Frequency::Intraday => [1, 5, 20],
    }
}

fn features(summary: &Summary, outcome: &Profile, target: &Target, overlap: usize, data: &Data) -> Vec<Feature> {
    const MOST_OTHERS: usize = 5;
    let room = (outcome.values / summary.entities).max(outcome.span.len() / 2) / 8;
    let shared = |column: &Profile| {
        column.span.end.min(outcome.span.end).saturating_sub(column.span.start.max(outcome.span.start))
    };
    let is_useful = |column: &&Profile| {
        let joined = column.frequency != outcome.frequency;
        let covers = shared(column) * 10 >= outcome.span.len() * if joined { 2 } else { 8 }
            && column.values * 2 >= (column.values + column.gaps);
        // Open, high and low only repeat the close.
        let repeats =
            outcome.is_price() && (column.is_price() || mentions(&column.name, "change chg dividends splits"));
        column.name != outcome.name && varies(column) && covers && !repeats && !column.looks_ahead()
    };
    let candidates =
        summary.columns.iter().filter(is_useful).sorted_by_key(|column| column.frequency == outcome.frequency);
    let others =
        candidates.map(|column| feature(summary, column, data)).filter(|feature| feature.window <= room.max(1));
    let others = others.take(MOST_OTHERS.min(room / 2)).collect_vec();

    let lag = if target.form == Form::AsIs { overlap + 1 } else { feature(summary, outcome, data).lag };
    let own = |window| {
        Feature::new(
            &outcome.name,
            movement(outcome).filter(|_| target.form != Form::AsIs).unwrap_or(Transform::Sum),
            window,
            lag,
        )
    };
    // The longer windows would only repeat what a file with features of its own already has.
    let fitting = windows(summary.frequency)
        .into_iter()
        .filter(|&window| window <= room)
        .take(if others.len() > 2 { 1 } else { 3 })
        .collect_vec();
    let own_windows = if fitting.is_empty() { vec![1] } else { fitting };
    own_windows.into_iter().map(own).chain(others).unique_by(|feature| feature.name().to_owned()).collect()
}

/// About ten splits, after training on two fifths of the `periods`.
fn walk_forward(periods: usize, overlap: usize) -> WalkForward {
    let train = round_down(periods.saturating_sub(overlap) * 2 / 5);
    WalkForward {
        train,
        test: round_down(periods.saturating_sub(train + overlap).div_ceil(10)),
        purge: None,
        anchored: false,
    }
}

/// To two significant digits, and at least 1.
pub(super) fn round_down(number: usize) -> usize {
    let unit = 10_usize.pow(number.max(10).ilog10() - 1);
    (number / unit * unit).max(1)
}

/// Settings for a splitter of this `kind` over so many `periods`.
pub fn splitter(kind: &str, periods: usize, overlap: usize) -> Value {
    match kind {
        "walk-forward" => json!(Splitter::WalkForward(walk_forward(periods, overlap))),
        "holdout" => json!({ "kind": kind, "test": round_down(periods / 4) }),
        "combinatorial" => json!({ "kind": kind, "groups": 6, "test_groups": 2 }),
        _ => json!({ "kind": kind, "folds": 5 }),
    }
}

/// `experiment` forecasting `column` instead. The old target's own history gives way to the new one's.
pub fn retargeted(experiment: &Experiment, summary: &Summary, column: &Profile) -> [(&'static str, Value); 2] {
    let fresh = about(experiment.data.clone(), summary, column, experiment.seed);
    let own = fresh.features.into_iter().filter(|feature| feature.column == column.name);
    let others = experiment
        .features
        .iter()
        .filter(|feature| feature.column != experiment.target.column && feature.column != column.name);
    let horizon = if fresh.target.form == Form::AsIs { fresh.target.horizon } else { experiment.target.horizon };
    [
        ("/target", json!(Target { horizon, ..fresh.target })),
        ("/features", json!(own.chain(others.cloned()).collect_vec())),
    ]
}

/// A feature to add: a column that is not in use yet, or else another window over the target's own past.
pub fn next_feature(experiment: &Experiment, summary: &Summary) -> Option<Feature> {
    let unused = summary
        .columns
        .iter()
        .filter(|column| !experiment.uses(&column.name) && !column.looks_ahead() && varies(column));
    let outcome = summary.column(&experiment.target.column)?;
    let lag = if experiment.target.form == Form::AsIs {
        experiment.target.horizon?
    } else {
        feature(summary, outcome, &experiment.data).lag
    };
    let own =
        (1..).map(|step| Feature::new(&outcome.name, movement(outcome).unwrap_or(Transform::Mean), 5 * step, lag));
    let mut candidates = unused.map(|column| feature(summary, column, &experiment.data)).chain(own);
    candidates.find(|new| experiment.features.iter().all(|old| old.name() != new.name()))
}
