//! Features that depend on the target's season.

use super::{Feature, Target, Transform};
use crate::refusal::{Refusal, Result};
use crate::time::{Calendar, Frequency, Period};
use crate::words::quoted;

/// A longer season is cut into so many equal parts.
const MOST_PARTS: usize = 53;

/// How far back from the last known value lies the latest one that is a whole number of seasons
/// before a value so many `steps` after it.
pub fn same_point(steps: usize, season: usize) -> usize {
    steps.next_multiple_of(season) - steps
}

/// The features that `feature` stands for, each with the window that it needs.
pub fn spelled_out(feature: Feature, target: &Target) -> Result<Vec<Feature>> {
    let season = target.season();
    if feature.transform.is_seasonal() && season == 1 {
        let message = format!(
            "{} needs a season. Give the target one, or remove it.",
            quoted(feature.name())
        );
        return Err(Refusal::new(message).at("/transform"));
    }
    let part = |window| Feature {
        name: Some(format!("{} {window}", feature.name())),
        window,
        ..feature.clone()
    };
    Ok(match feature.transform {
        Transform::Season => {
            let window = 1 + same_point(target.horizon.unwrap_or(1) + feature.lag, season);
            vec![Feature { window, ..feature }]
        }
        Transform::Calendar => (2..=season.min(MOST_PARTS)).map(part).collect(),
        _ => vec![feature],
    })
}

/// The part of the `season` that `period` lies in, from 1. Dates decide where they can, so that a
/// holiday shifts nothing.
pub fn part_of(calendar: &Calendar, period: Period, season: usize) -> usize {
    let frequency = calendar.frequency();
    let moment = calendar.moments()[period];
    let place = match (frequency, season) {
        (Frequency::Daily, 5 | 7) => moment.weekday(),
        (Frequency::Weekly, 52) => ((i64::from(moment.civil().day_of_year()) - 1) / 7).min(51),
        (Frequency::Monthly | Frequency::Quarterly, _) => frequency.bucket(moment),
        _ => period as i64,
    };
    place.rem_euclid(season as i64) as usize * season.min(MOST_PARTS) / season + 1
}
