//! A run on its way into a table.

use crate::run::{Backtest, Mark, Plan, Tested};
use crate::stats::Interval;
use itertools::Itertools;

/// A run on its way into a table.
pub(crate) struct Source<'a> {
    pub backtest: Backtest<'a>,
    pub plan: Plan,
    pub marks: String,
    pub known: Option<&'a Tested>,
}

pub(crate) fn codes(marks: &[Mark]) -> String {
    marks.iter().map(|mark| &mark.code).unique().join(" ")
}

pub(crate) fn ends(interval: Option<Interval>) -> (Option<f64>, Option<f64>) {
    interval.map(|interval| (interval.lower, interval.upper)).unzip()
}
