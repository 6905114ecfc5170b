//! What single fits estimated, and what their members drew.

use crate::ensemble::bagging;
use crate::model::report::{Term, estimates};
use crate::refusal::Result;
use crate::resample::{Block, Bootstrap};
use crate::run::Backtest;
use crate::time::Period;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What the members of one split drew from its training periods.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resample {
    pub split: usize,
    #[serde(with = "crate::json")]
    pub bootstrap: Bootstrap,
    pub block: usize,
    pub blocks: Vec<Block>,
    /// Each training period's mean label.
    #[serde(with = "crate::bulk")]
    pub labels: Vec<f64>,
}

/// The estimates of each of `splits` that was fitted.
pub fn slopes(backtest: &Backtest, splits: &[usize]) -> Result<Vec<(usize, Vec<Term>)>> {
    backtest
        .fits(splits.iter().copied())
        .map_ok(|fit| (fit.window.index, estimates(&*fit.model, &fit.window.train())))
        .collect()
}

/// What `member` drew in `split`, or would draw if the model were bagged.
pub fn resample(backtest: &Backtest, split: usize, member: usize) -> Result<Option<Resample>> {
    let Some(window) = backtest.window(split)? else { return Ok(None) };
    let train = window.train();
    let bootstrap = scheme_of(backtest);
    let sampler = bagging::sampler(bootstrap, &train);
    Ok(Some(Resample {
        split,
        bootstrap,
        block: sampler.block(),
        blocks: bagging::resample(&train, &sampler, backtest.context(&window).seed, member).blocks,
        labels: train.label_series(),
    }))
}

/// The periods that each of so many `members` drew in `split`, as stretches.
pub fn drawn_periods(
    backtest: &Backtest,
    split: usize,
    members: usize,
) -> Result<Vec<Vec<Range<Period>>>> {
    let Some(window) = backtest.window(split)? else { return Ok(Vec::new()) };
    let train = window.train();
    let sampler = bagging::sampler(scheme_of(backtest), &train);
    let draw = |member| bagging::resample(&train, &sampler, backtest.context(&window).seed, member);
    Ok((0..members).map(|member| draw(member).train.drawn_periods().stretches().to_vec()).collect())
}

fn scheme_of(backtest: &Backtest) -> Bootstrap {
    backtest.learner.any_bagging().map(|bagging| bagging.bootstrap).unwrap_or_default()
}
