//! Whether a run's intervals held, beside those that its training residuals would have given.

use crate::refusal::Result;
use crate::run::Backtest;
use crate::sample::Forecasts;
use crate::score::coverage::{achieved, held, reach};
use crate::stats::mean;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intervals {
    pub claimed: f64,
    pub honest: Record,
    /// A deliberate leak: a model has seen its training rows, so it misses them by too little.
    pub from_residuals: Record,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub held: Option<f64>,
    pub mean_reach: Option<f64>,
    /// At some of the test periods: the share that had held by then.
    pub curve: Vec<[f64; 2]>,
}

impl Record {
    fn of(forecasts: &Forecasts, reaches: &[f64]) -> Self {
        const MOST_POINTS: usize = 1000;
        // The share among the first few says nothing, and would stretch the axis.
        const FEWEST: usize = 5;
        let all = held(forecasts, reaches).sorted_by_key(|&(period, _)| period).collect_vec();
        let (mut sum, mut count) = (0.0, 0);
        let point = |rows: &[(u32, f64)]| {
            sum += rows.iter().map(|(_, held)| held).sum::<f64>();
            count += rows.len();
            (count >= FEWEST).then(|| [rows[rows.len() - 1].0.into(), sum / count as f64])
        };
        Self {
            held: achieved(forecasts, reaches),
            mean_reach: mean(
                &reaches.iter().copied().filter(|reach| !reach.is_nan()).collect_vec(),
            ),
            curve: all.chunks(all.len().div_ceil(MOST_POINTS).max(1)).filter_map(point).collect(),
        }
    }
}

/// `None` if the run's `forecasts` have no intervals.
pub fn intervals(backtest: &Backtest, forecasts: &Forecasts) -> Result<Option<Intervals>> {
    // Among more splits, neighbours share one fit's residuals.
    const MOST_FITS: usize = 40;
    let Some(claimed) = backtest.session.experiment.coverage() else { return Ok(None) };
    let honest = backtest.session.reaches(forecasts);
    let mut leaky = vec![f64::NAN; forecasts.len()];
    let splits = forecasts.split.iter().map(|&split| split as usize).dedup().collect_vec();
    for group in splits.chunks(splits.len().div_ceil(MOST_FITS).max(1)) {
        let Some(fit) = backtest.fit(group[0])? else { continue };
        let mut own = Forecasts::default();
        fit.forecast(&fit.window.train().holdout(), &mut own);
        let residuals = (0..own.len()).map(|row| (own.entity[row], own.miss(row))).into_group_map();
        let reaches: std::collections::HashMap<_, _> =
            residuals.into_iter().map(|(entity, sizes)| (entity, reach(sizes, claimed))).collect();
        // Both are judged on the same rows.
        for row in group
            .iter()
            .flat_map(|&split| forecasts.rows_of(split))
            .filter(|&row| !honest[row].is_nan())
        {
            leaky[row] = reaches.get(&forecasts.entity[row]).copied().unwrap_or(f64::NAN);
        }
    }
    let [honest, from_residuals] = [honest, leaky].map(|reaches| Record::of(forecasts, &reaches));
    Ok(Some(Intervals { claimed, honest, from_residuals }))
}
