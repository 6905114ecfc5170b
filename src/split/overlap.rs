//! What one test row shares with the training rows of its split.

use super::Split;
use crate::time::{Period, Periods};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// How far a row extends in time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    /// Periods that the label covers after the row's own.
    pub horizon: usize,
    /// Further periods until the label is known.
    pub delay: usize,
    /// Periods before the row's own that its longest feature covers. `None` without features.
    pub memory: Option<usize>,
}

impl Reach {
    /// The least purge that keeps training and test labels apart.
    pub fn overlap(self) -> usize {
        self.horizon - 1 + self.delay
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Overlap {
    /// The periods that the test row's label covers.
    pub label: Range<Period>,
    /// Training periods whose labels cover one of those too.
    pub sharing: Periods,
    /// Other earlier training periods whose labels were not yet published when the test row was
    /// decided.
    pub unpublished: Periods,
    /// Later training periods whose feature windows reach back into the label.
    pub remembering: Periods,
    /// How much more embargo would clear those.
    pub embargo_short_by: usize,
}

impl Split {
    /// The training periods whose labels cover a period that some test row's label covers too.
    pub fn sharing(&self, reach: Reach) -> Periods {
        self.test
            .widened(reach.horizon - 1, reach.horizon - 1, Period::MAX)
            .shared_with(&self.train)
    }
}

impl Overlap {
    pub fn at(split: &Split, row: Period, reach: Reach) -> Self {
        let training = |stretch: Range<Period>| Periods::from(stretch).shared_with(&split.train);
        let label = row + 1..row + 1 + reach.horizon;
        let first_sharing = (row + 1).saturating_sub(reach.horizon);
        let clear = reach.memory.map_or(row + 1, |memory| label.end + memory);
        let remembering = training(row + 1..clear);
        Self {
            sharing: training(first_sharing..row + reach.horizon),
            unpublished: training(row.saturating_sub(reach.overlap())..first_sharing),
            embargo_short_by: if remembering.is_empty() {
                0
            } else {
                clear - remembering.hull().start
            },
            remembering,
            label,
        }
    }
}
