//! A model's error on generated data, split into bias, variance and noise.

use crate::experiment::BiasVariance;
use crate::refusal::Result;
use crate::run::{Backtest, Fit, SampleLeaks, Source, Window};
use crate::sample::formula::derived;
use crate::sample::{Forecasts, Holdout, Windows};
use crate::stats::{Spread, mean};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

/// Parts of the mean squared error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decomposition {
    /// Squared: how far the average forecast lies from what the process made likely.
    pub bias: f64,
    pub variance: f64,
    pub noise: f64,
}

pub fn decomposition(backtest: &Backtest, study: &BiasVariance) -> Result<Option<Decomposition>> {
    let session = backtest.session;
    let last = backtest.windows((0..backtest.splits.count()).rev()).next().transpose()?;
    let (Some(world), Some(last)) = (&session.experiment.data.generate, last) else {
        return Ok(None);
    };
    let judges =
        session.fresh_samples(3000_usize.div_ceil(backtest.tests.row_count(&last.split.test)))?;
    let mut spreads = Vec::new();
    let mut outcomes = Forecasts::default();
    for draw in 1..=study.draws {
        let sample = session.sample(Source::Fresh(judges.len() + draw), SampleLeaks::default())?;
        let fit = Fit {
            model: backtest.fit_in(&Window { sample, index: draw, ..last.clone() }, None, None)?,
            window: last.clone(),
        };
        outcomes = Forecasts::default();
        for judge in &judges {
            fit.forecast(&Holdout::new(judge, &last.split.test), &mut outcomes);
        }
        spreads.resize(outcomes.len(), Spread::default());
        for (spread, &forecast) in izip!(&mut spreads, &outcomes.predicted) {
            *spread = spread.merge(Spread::of(forecast, 1.0));
        }
    }
    // The same rows with the labels that the same worlds have without their shocks.
    let mut likely = Forecasts::default();
    for draw in 1..=judges.len() {
        let mut cells = session.cells(Source::Fresh(draw), SampleLeaks::default())?;
        cells.labels = session
            .recipe()
            .cells(
                derived(
                    world.without_shocks(session.seed(), draw),
                    &session.experiment.data.derive,
                )?
                .latest(),
                Windows::Trailing,
            )?
            .labels;
        let sample = session.recipe().sample(&cells);
        let holdout = Holdout::new(&sample, &last.split.test);
        holdout.record(vec![0.0; holdout.rows().len()], 0.0, 0, &mut likely);
    }
    let average = |term: &dyn Fn(&Spread, f64, f64) -> f64| {
        mean(
            &izip!(&spreads, &likely.actual, &outcomes.actual)
                .map(|(spread, &likely, &actual)| term(spread, likely, actual))
                .collect_vec(),
        )
    };
    let parts = || {
        let variance = average(&|spread, _, _| spread.sample_sd().powi(2))?;
        // An average of few draws still has some of their variance in it.
        let bias = (average(&|spread, likely, _| (spread.mean - likely).powi(2))?
            - variance / study.draws as f64)
            .max(0.0);
        Some(Decomposition {
            bias,
            variance,
            noise: average(&|_, likely, actual| (actual - likely).powi(2))?,
        })
    };
    Ok(parts())
}
