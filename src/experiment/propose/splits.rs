//! Windows that fit the data.

use crate::experiment::Session;
use crate::split::{Splitter, WalkForward};
use serde_json::{Value, json};

/// About ten splits, after training on two fifths of the `periods`.
pub fn walk_forward(periods: usize, overlap: usize) -> WalkForward {
    let train = round_down(periods.saturating_sub(overlap) * 2 / 5);
    WalkForward {
        train,
        test: round_down(periods.saturating_sub(train + overlap).div_ceil(10)),
        purge: None,
        anchored: false,
    }
}

/// To two significant digits, and at least 1.
pub fn round_down(number: usize) -> usize {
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

impl Session {
    /// With vintages, it stands on every date from the first release on.
    pub(super) fn fitting_walk(&self) -> WalkForward {
        let (recipe, span) = (self.recipe(), &self.prepared.span);
        let walk = walk_forward(span.len(), recipe.reach.overlap());
        let target = self.history().column(&recipe.target.column).ok();
        let Some(vintages) = target.and_then(|column| column.vintages()) else { return walk };
        let before_first = recipe.calendar().period_of(vintages.releases[0]).saturating_sub(span.start);
        WalkForward { train: walk.train.max(before_first.min(span.len() * 4 / 5)), test: 1, anchored: true, ..walk }
    }
}
