//! How late each column is taken to be published, where the user has not said.

use super::features::{can_inform, least_lag};
use super::target::is_quantity;
use crate::data::nature::{Kind, names};
use crate::data::source::{Conversion, Data};
use crate::data::summary::{Profile, Summary};
use crate::experiment::Experiment;
use crate::refusal::Result;
use crate::time::Frequency;
use crate::words::mentions;

/// In the column's own periods. Every weekly or slower column waits one more of them, unless it is
/// plainly a market's.
fn delay(column: &Profile, summary: &Summary, target: &Profile, data: &Data) -> usize {
    let is_main = |column: &Profile| column.name == summary.columns[summary.main].name;
    let is_same_series = |column: &Profile| is_main(column) || column.derivation.is_some();
    let is_targets =
        column.name == target.name || (is_same_series(target) && is_same_series(column));
    let is_beside_a_bar = summary
        .columns
        .iter()
        .any(|other| other.origin.bar.is_some() && other.origin.file == column.origin.file);
    let is_markets = column.origin.bar.is_some()
        || names::is_a_markets(&column.origin.heading)
        || (is_beside_a_bar && names::is_volume(&column.origin.heading))
        || (is_targets && target.like_a_return);
    // Vintages have their own dates, and an example has its own delays.
    if column.vintages.is_some()
        || data.example_at(column.origin.file).is_some()
        || column.kind == Kind::Clock
        || column.origin.is_formula()
        || ((column.name == target.name || target.origin.made_of.contains(&column.name))
            && stands_alone(column, summary))
    {
        return 0;
    }
    match column.repeats_for {
        // A figure that is filled down from the start of its period first waits for the end of that
        // period.
        Some(rows) if is_markets || column.frequency == Frequency::Intraday => rows - 1,
        Some(rows) => 2 * rows - 1,
        None => usize::from(column.frequency >= Frequency::Weekly && !is_markets),
    }
    .min(Data::PUBLISHED_AFTER.most as usize)
}

/// Whether `target` is a quantity with nothing beside it, so that no delay could keep it in step
/// with anything.
fn stands_alone(target: &Profile, summary: &Summary) -> bool {
    is_quantity(target)
        && summary.columns.iter().all(|other| {
            other.name == target.name || other.origin.is_formula() || !can_inform(other)
        })
}

/// `data` with cautious settings for the columns that it says nothing about, and that were not
/// there `before`.
pub fn assumed(
    mut data: Data,
    summary: &Summary,
    target: &Profile,
    before: Option<&Summary>,
) -> Data {
    if data.generate.is_some() {
        return data;
    }
    data.published_after.retain(|name, _| summary.column(name).is_some());
    data.convert.retain(|name, _| {
        summary.column(name).is_some_and(|column| column.frequency < summary.frequency)
    });
    // At another frequency, other columns are converted.
    let before = before.filter(|old| old.frequency == summary.frequency);
    let is_new = |column: &&Profile| {
        before
            .and_then(|old| old.column(&column.name))
            .is_none_or(|old| old.frequency != column.frequency)
    };
    for column in summary.columns.iter().filter(is_new) {
        let late = delay(column, summary, target, &data);
        if late > 0 {
            data.published_after.entry(column.name.clone()).or_insert(late);
        }
        let is_flow =
            column.kind == Kind::Flow && (column.swings || names::suggests_a_return(&column.name));
        if column.frequency < summary.frequency && (is_flow || mentions(&column.name, "volume rf"))
        {
            data.convert.entry(column.name.clone()).or_insert(Conversion::Sum);
        }
    }
    data
}

/// The experiment's data for another `target`. A delay that the user has changed stays as it is.
pub fn reassumed(experiment: &Experiment, summary: &Summary, target: &Profile) -> Data {
    let mut data = experiment.data.clone();
    let Some(old_target) =
        summary.column(&experiment.target.column).filter(|_| data.generate.is_none())
    else {
        return data;
    };
    for column in &summary.columns {
        let [old, new] =
            [old_target, target].map(|target| delay(column, summary, target, &experiment.data));
        if old != new && data.delay_of(&column.name) == old {
            data.published_after.insert(column.name.clone(), new);
        }
    }
    data
}

/// `experiment` on other `data`. Each feature's lag follows its column's delay, up or down.
pub fn with_data(experiment: &Experiment, data: Data, summary: &Summary) -> Result<Experiment> {
    experiment.changed(|new| {
        for feature in &mut new.features {
            let Some(column) = summary.column(&feature.column) else { continue };
            if let Some(extra) = feature.lag.checked_sub(least_lag(column, &experiment.data)) {
                feature.lag = least_lag(column, &data) + extra;
            }
        }
        new.data = data;
    })
}
