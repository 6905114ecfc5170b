use super::Frame;
use crate::refusal::{Refusal, Result};
use crate::time::{Frequency, Moment};
use crate::words::{listed, quoted};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// Every series with all its vintages. NaN stands for a missing value.
///
/// ```
/// use hindsight::data::simulate::World;
/// use hindsight::random::Seed;
///
/// let history = World::usual("macro").unwrap().draw(Seed::new(1), 0);
/// let then = history.as_of(history.frame.calendar.end(10)).values("x1")?;
/// let now = history.latest().values("x1")?;
/// assert!(then[20].is_nan() && now[20].is_finite());
/// # Ok::<(), hindsight::refusal::Refusal>(())
/// ```
#[derive(Clone, Debug)]
pub struct History {
    pub frame: Frame,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// Such as `%` or `$`, if the file wrote one.
    pub unit: String,
    /// Its own spacing, which need not be the frame's.
    pub frequency: Frequency,
    pub origin: Origin,
    /// The latest release for each row of the frame.
    #[serde(with = "crate::bulk")]
    pub values: Vec<f64>,
    pub revisions: Option<Revisions>,
}

/// What could be told of a column only in its own file, and how it came onto the frame's dates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// Its file's place among those that are joined.
    pub file: usize,
    /// Its name in that file.
    pub heading: String,
    pub bar: Option<BarPart>,
    /// For labels beside a column of end dates: how many periods the longest one covers.
    pub longest_label: Option<usize>,
    pub placing: Placing,
    /// Whether it counts the periods from a forecast's cutoff to its row.
    pub is_lead: bool,
    /// For a formula: every column that it reads, directly or not.
    pub made_of: Vec<String>,
    /// Those among them whose publication delays it inherits.
    pub waits_for: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum BarPart {
    Open,
    High,
    Low,
    Close,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Placing {
    /// Each value stands on its own date, and its publication delay is still to be applied.
    #[default]
    OwnDate,
    /// Each period sums up the values that became known in it.
    Summarised,
    /// Each value stands from when it became known until the next was due.
    Carried,
}

/// Only what each release changed, in order of release. NaN withdraws a value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Revisions {
    #[serde(with = "crate::bulk")]
    pub releases: Vec<Moment>,
    #[serde(with = "crate::bulk")]
    pub rows: Vec<u32>,
    #[serde(with = "crate::bulk")]
    pub values: Vec<f64>,
}

impl Origin {
    pub fn is_formula(&self) -> bool {
        !self.made_of.is_empty()
    }
}

impl Revisions {
    /// From `(release, row, value)` in any order.
    pub fn new(mut listed: Vec<(Moment, u32, f64)>, row_count: usize) -> Self {
        listed.sort_by_key(|&(release, row, _)| (release, row));
        let mut known = vec![f64::NAN; row_count];
        let changes = listed.into_iter().filter(|&(_, row, value)| {
            std::mem::replace(&mut known[row as usize], value).to_bits() != value.to_bits()
        });
        let (releases, rows, values) = changes.multiunzip();
        Self { releases, rows, values }
    }

    pub fn as_of(&self, moment: Moment, row_count: usize) -> Vec<f64> {
        let mut known = vec![f64::NAN; row_count];
        let released = self.releases.partition_point(|&release| release <= moment);
        for (&row, &value) in self.rows[..released].iter().zip(&self.values) {
            known[row as usize] = value;
        }
        known
    }

    /// A lone vintage says nothing about what was known earlier, so it counts as plain data.
    pub fn spans_several_releases(&self) -> bool {
        self.releases.first() != self.releases.last()
    }
}

impl Column {
    pub fn plain(name: impl Into<String>, frequency: Frequency, values: Vec<f64>) -> Self {
        let name = name.into();
        let origin = Origin { heading: name.clone(), ..Origin::default() };
        Self { name, unit: String::new(), frequency, origin, values, revisions: None }
    }

    pub fn vintages(&self) -> Option<&Revisions> {
        self.revisions.as_ref().filter(|revisions| revisions.spans_several_releases())
    }
}

impl History {
    pub fn column(&self, name: &str) -> Result<&Column> {
        let names = self.columns.iter().map(|column| column.name.as_str());
        self.columns
            .iter()
            .find(|column| column.name == name)
            .ok_or_else(|| Self::lacks(name, names))
    }

    pub fn lacks<'a>(name: &str, present: impl Iterator<Item = &'a str>) -> Refusal {
        Refusal::new(format!(
            "The data has no column {}. Choose one of: {}.",
            quoted(name),
            listed(present)
        ))
    }

    /// What had been released by `moment`.
    pub fn as_of(&self, moment: Moment) -> Snapshot<'_> {
        Snapshot { history: self, as_of: Some(moment) }
    }

    pub fn latest(&self) -> Snapshot<'_> {
        Snapshot { history: self, as_of: None }
    }
}

/// The data as known at one moment, with no way to later releases.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    history: &'a History,
    as_of: Option<Moment>,
}

impl<'a> Snapshot<'a> {
    pub fn frame(self) -> &'a Frame {
        &self.history.frame
    }

    /// A value for each row of the frame.
    pub fn values(self, name: &str) -> Result<Cow<'a, [f64]>> {
        let column = self.history.column(name)?;
        Ok(match column.vintages().zip(self.as_of) {
            Some((revisions, moment)) => revisions.as_of(moment, column.values.len()).into(),
            None => column.values.as_slice().into(),
        })
    }
}
