//! Which columns a model starts with, and in what form.

use super::target::movement;
use crate::data::BarPart;
use crate::data::nature::Kind;
use crate::data::source::Data;
use crate::data::summary::{Profile, Summary};
use crate::experiment::Experiment;
use crate::sample::{Feature, Form, Target, Transform};
use crate::time::Frequency;
use itertools::Itertools;

/// The lag that a column's publication needs.
pub fn least_lag(column: &Profile, data: &Data) -> usize {
    match &column.vintages {
        Some(vintages) => vintages.usual_delay,
        None => data.lateness(&column.name, &column.origin),
    }
}

/// The usual way to use `column` as a feature.
pub fn feature(summary: &Summary, column: &Profile, data: &Data) -> Feature {
    let is_slower = column.frequency > summary.frequency || column.repeats_for.is_some();
    let window = windows(summary.frequency)[if is_slower { 2 } else { 1 }];
    // A series that swings around zero, such as a spread or a trend, already says something as it
    // stands.
    match movement(column).filter(|_| !column.swings) {
        Some(transform) => Feature::new(&column.name, transform, window, least_lag(column, data)),
        None => Feature::new(&column.name, Transform::Level, 1, least_lag(column, data)),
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

pub fn can_inform(column: &Profile) -> bool {
    !column.is_outcome()
        && !column.origin.is_lead
        && !matches!(column.kind, Kind::Constant | Kind::Clock)
}

/// A window over the target's own past, at the least lag that does not give its label away.
fn own_past(
    column: &Profile,
    target: &Target,
    data: &Data,
    window: usize,
    otherwise: Transform,
) -> Feature {
    let lag = match target.form {
        Form::AsIs => target.horizon.unwrap_or(1) + target.delay.unwrap_or(least_lag(column, data)),
        _ => least_lag(column, data),
    };
    Feature::new(&column.name, movement(column).unwrap_or(otherwise), window, lag)
}

/// The last known value, and the same two points of the season before.
fn seasonal(column: &Profile, target: &Target, data: &Data) -> Vec<Feature> {
    let lag = least_lag(column, data);
    let all = [
        (Transform::Level, lag),
        (Transform::Season, lag),
        (Transform::Level, lag + target.season()),
    ];
    all.map(|(transform, lag)| Feature::new(&column.name, transform, 1, lag)).into()
}

/// The target's own past, and a few well-filled other columns.
pub fn proposed(
    summary: &Summary,
    outcome: &Profile,
    target: &Target,
    data: &Data,
) -> Vec<Feature> {
    const MOST_OTHERS: usize = 5;
    let room = (outcome.values / summary.entities).max(outcome.span.len() / 2) / 8;
    // The rest of a bar repeats its close, and a copy of the target's price or latest move repeats
    // its own past.
    let is_copy = |column: &Profile| column.derivation.is_some_and(|made| made.periods() == 1);
    let main = &summary.columns[summary.main];
    let is_main = |column: &Profile| {
        column.name == main.name
            || column.derivation.is_some_and(|made| made.last == 0 && made.periods() == 1)
    };
    let repeats = |column: &Profile| {
        column.origin.bar.is_some_and(|part| part != BarPart::Close)
            || (is_main(outcome) && (is_copy(column) || is_main(column)))
    };
    let is_useful = |column: &&Profile| {
        column.name != outcome.name
            && can_inform(column)
            && !repeats(column)
            && column.values >= column.gaps
    };
    let rank = |column: &&Profile| {
        (
            !matches!(column.kind, Kind::Level | Kind::Flow),
            column.origin.file == outcome.origin.file,
        )
    };
    let mut others = Vec::new();
    let mut span = outcome.span.clone();
    for column in summary.columns.iter().filter(is_useful).sorted_by_key(rank) {
        let shared = span.start.max(column.span.start)..span.end.min(column.span.end);
        // Whoever joins a file wants it used, even at the cost of most of the dates.
        let tenths = if column.origin.file == outcome.origin.file { 8 } else { 2 };
        let feature = feature(summary, column, data);
        let covers =
            shared.len() * 10 >= span.len() * tenths && shared.len() * 5 >= outcome.span.len();
        if covers
            && feature.window <= room.max(1).min(shared.len() / 2)
            && others.len() < MOST_OTHERS.min(room / 2)
        {
            others.push(feature);
            span = shared;
        }
    }
    // The longer windows would only repeat what a file with features of its own already has.
    let mut fitting =
        windows(summary.frequency).into_iter().filter(|&window| window <= room).collect_vec();
    fitting.resize(fitting.len().clamp(1, if others.len() > 2 { 1 } else { 3 }), 1);
    let own =
        fitting.into_iter().map(|window| own_past(outcome, target, data, window, Transform::Sum));
    let own = if target.season() > 1 { seasonal(outcome, target, data) } else { own.collect() };
    own.into_iter().chain(others).unique_by(|feature| feature.name().to_owned()).collect()
}

/// A feature to add: a column that is not in use yet, or else another window over the target's own
/// past.
pub fn next_feature(experiment: &Experiment, summary: &Summary) -> Option<Feature> {
    let Experiment { target, data, features, .. } = experiment;
    let outcome = summary.column(&target.column)?;
    let own = (1..).map(|step| own_past(outcome, target, data, 5 * step, Transform::Mean));
    let mut candidates = unused_features(experiment, summary).into_iter().chain(own);
    candidates.find(|new| features.iter().all(|old| old.name() != new.name()))
}

/// A feature for each column that could inform a forecast and is not in use yet.
pub fn unused_features(experiment: &Experiment, summary: &Summary) -> Vec<Feature> {
    let unused = summary
        .columns
        .iter()
        .filter(|column| !experiment.uses(&column.name) && can_inform(column));
    unused.map(|column| feature(summary, column, &experiment.data)).collect()
}
