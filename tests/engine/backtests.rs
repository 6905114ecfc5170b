//! Made-up backtests, for the tests of audits.

use crate::support::*;
use hindsight::audit::{self, Audit, Findings};
use hindsight::data::{Column, Frame, History};
use hindsight::random::{Seed, Stream};
use hindsight::refusal::Result;
use hindsight::time::{Frequency, Moment};
use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::{Value, json};
use std::rc::Rc;

pub struct Noise(Stream);

impl Noise {
    pub fn new(seed: u32) -> Self {
        Self(Seed::new(seed).named("backtests").stream())
    }

    /// Normal, with this mean and a spread of one.
    pub fn around(&mut self, mean: f64, count: usize) -> Vec<f64> {
        (0..count).map(|_| mean + self.0.sample::<f64, _>(StandardNormal)).collect()
    }

    /// With a mean of zero, and this autocorrelation.
    pub fn smoothed(&mut self, memory: f64, count: usize) -> Vec<f64> {
        let mut last = 0.0;
        let next = |shock: f64| {
            last = memory * last + shock;
            last
        };
        self.around(0.0, count + 20).into_iter().map(next).skip(20).collect()
    }
}

pub fn mixed(first: &[f64], weight: f64, second: &[f64]) -> Vec<f64> {
    first.iter().zip(second).map(|(first, second)| weight * first + second).collect()
}

pub fn prices(returns: &[f64]) -> Vec<f64> {
    let mut price = 100.0;
    let next = |percent: &f64| {
        price *= 1.0 + percent / 100.0;
        price
    };
    returns.iter().map(next).collect()
}

/// Each value `by` periods later.
pub fn delayed(values: &[f64], by: usize) -> Vec<f64> {
    std::iter::repeat_n(f64::NAN, by).chain(values.iter().copied()).take(values.len()).collect()
}

/// The columns `s0`, `s1` and so on.
pub fn many(count: usize, mut column: impl FnMut(usize) -> Vec<f64>) -> Vec<(String, Vec<f64>)> {
    (0..count).map(|index| (format!("s{index}"), column(index))).collect()
}

/// Checks monthly `columns` from January 1980, under these `settings`.
pub fn attempt(
    settings: Value,
    columns: impl IntoIterator<Item = (impl Into<String>, Vec<f64>)>,
) -> Result<Findings> {
    let columns = columns
        .into_iter()
        .map(|(name, values)| Column::plain(name, Frequency::Monthly, values))
        .collect_vec();
    let months = (0..columns[0].values.len() as i64).map(|month| {
        Frequency::Monthly.start(Frequency::Monthly.bucket(Moment::on(1980, 1, 1).unwrap()) + month)
    });
    let frame = Frame::new(Frequency::Monthly, vec![String::new()], &[months.collect()]);
    let audit = Audit::from_value(
        json!({ "version": 1, "data": { "file": "data.csv" }, "audit": settings }),
    )?;
    audit::check(&audit, Some(Rc::new(History { frame, columns })), Rc::default())
}

#[track_caller]
pub fn checked(
    settings: Value,
    columns: impl IntoIterator<Item = (impl Into<String>, Vec<f64>)>,
) -> Findings {
    attempt(settings, columns).unwrap()
}

/// On generated data, or on the runs of the experiment `spec`.
pub fn generated(spec: Value, settings: Value) -> Findings {
    audited(&Audit::from_value(with(with(spec, "version", 1), "audit", settings)).unwrap(), b"")
        .unwrap()
}

#[track_caller]
pub fn passes(findings: &Findings, key: &str) -> bool {
    findings.checks.iter().find(|check| check.key == key).unwrap().passed.unwrap()
}
