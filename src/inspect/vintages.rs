//! The data as it was known, for the time machine.

use crate::bulk;
use crate::refusal::Result;
use crate::run::Session;
use crate::time::Period;
use itertools::Itertools;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

/// Every release of one series, in order. NaN withdraws a value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Releases {
    /// The period that a value is about.
    #[serde(with = "bulk")]
    pub about: Vec<u32>,
    /// The period in which it came out. It may lie past the calendar's end.
    #[serde(with = "bulk")]
    pub published: Vec<u32>,
    #[serde(with = "bulk")]
    pub values: Vec<f64>,
}

/// The columns in use as they stood at the end of a period, the latest rows first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Known {
    pub names: Vec<String>,
    #[serde(with = "bulk")]
    pub periods: Vec<u32>,
    #[serde(with = "bulk")]
    pub entities: Vec<u32>,
    /// A column for each name.
    #[serde(with = "bulk::matrix")]
    pub values: Array2<f64>,
}

impl Releases {
    /// The series over so many `periods`, as known at the end of `as_of`.
    pub fn known_in(&self, as_of: Period, periods: usize) -> Vec<f64> {
        let mut known = vec![f64::NAN; periods];
        let released = self.published.partition_point(|&published| published as Period <= as_of);
        for index in 0..released {
            known[self.about[index] as usize] = self.values[index];
        }
        known
    }
}

/// The counted period of a row of the history, if it has one.
fn counted(session: &Session, row: usize) -> Option<Period> {
    let calendar = session.recipe().calendar();
    let moment = session.history().frame.moment(row);
    Some(calendar.period_of(moment))
        .filter(|&period| calendar.moments().get(period) == Some(&moment))
}

/// Empty for a column without vintages.
pub fn releases(session: &Session, column: &str, entity: usize) -> Result<Releases> {
    let frame = &session.history().frame;
    let calendar = session.recipe().calendar();
    let rows = frame.rows(entity.min(frame.entities.len() - 1));
    let mut releases = Releases::default();
    let Some(all) = session.history().column(column)?.vintages() else { return Ok(releases) };
    for index in all.rows.iter().positions(|&row| rows.contains(&(row as usize))) {
        if let Some(period) = counted(session, all.rows[index] as usize) {
            releases.about.push(period as u32);
            releases.published.push(calendar.period_of(all.releases[index]) as u32);
            releases.values.push(all.values[index]);
        }
    }
    Ok(releases)
}

/// With `revised`, today's figures for the same periods.
pub fn known(session: &Session, as_of: Period, revised: bool) -> Result<Known> {
    let history = session.history();
    let recipe = session.recipe();
    let as_of = as_of.min(recipe.calendar().len() - 1);
    let snapshot =
        if revised { history.latest() } else { history.as_of(recipe.calendar().end(as_of)) };
    let names = [&recipe.target.column]
        .into_iter()
        .chain(recipe.features.iter().map(|feature| &feature.column))
        .unique()
        .cloned()
        .collect_vec();
    let columns = names
        .iter()
        .map(|name| Ok((snapshot.values(name)?, lateness(session, name))))
        .collect::<Result<Vec<_>>>()?;
    let rows = (0..history.frame.row_count())
        .filter_map(|row| Some((counted(session, row).filter(|&period| period <= as_of)?, row)));
    let rows = rows.sorted_by_key(|&(period, _)| std::cmp::Reverse(period)).collect_vec();
    let value = |(place, column): (usize, usize)| {
        let (period, row) = rows[place];
        let (values, late) = &columns[column];
        if period + late <= as_of { values[row] } else { f64::NAN }
    };
    Ok(Known {
        periods: rows.iter().map(|&(period, _)| period as u32).collect(),
        entities: rows.iter().map(|&(_, row)| history.frame.entity(row) as u32).collect(),
        values: Array2::from_shape_fn((rows.len(), names.len()), value),
        names,
    })
}

fn lateness(session: &Session, column: &str) -> usize {
    session
        .history()
        .column(column)
        .map_or(0, |column| session.experiment.data.lateness(&column.name, &column.origin))
}
