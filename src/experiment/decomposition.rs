//! A model's error on generated data, split into bias, variance and noise.

use super::prepared::{Flaws, Source};
use super::study::{Inquiry, needs_generated_data};
use super::{Backtest, Experiment, Window};
use crate::refusal::{Refusal, Result};
use crate::sample::{Forecasts, Form, Holdout, Windows};
use crate::setting::{Kind, Setting};
use crate::stats::{Spread, mean};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BiasVariance {
    pub draws: usize,
}

impl Default for BiasVariance {
    fn default() -> Self {
        Self { draws: 20 }
    }
}

impl BiasVariance {
    pub const KIND: Kind = Kind {
        name: "bias-variance",
        label: "Bias and variance",
        help: "Fits the last split's model on many draws of its training window.",
        choices: &[],
        settings: &[Setting::whole("draws", "Draws", 2, 500)
            .usually_up_to(100.0)
            .help("How many training sets are drawn.")],
    };
}

impl Inquiry for BiasVariance {
    fn check(&self, experiment: &Experiment) -> Result<()> {
        let target = &experiment.target;
        let adds_returns = matches!(
            (target.column.as_str(), target.form),
            ("ret", Form::Sum | Form::Level) | ("price", Form::LogChange)
        );
        needs_generated_data(experiment)?;
        if adds_returns && target.across.is_none() {
            Ok(())
        } else {
            Err(Refusal::new("The noise is known only for returns. Forecast the sum of “ret”."))
        }
    }
}

/// Parts of the mean squared error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decomposition {
    /// Squared: how far the average forecast lies from what the process made likely.
    pub bias: f64,
    pub variance: f64,
    pub noise: f64,
}

impl Backtest<'_> {
    pub fn decomposition(&self, study: &BiasVariance) -> Result<Option<Decomposition>> {
        let (session, last) = (self.session, self.windows((0..self.splits.count()).rev()).next().transpose()?);
        let (Some(world), Some(last)) = (&session.experiment.data.generate, last) else { return Ok(None) };
        let judges = session.fresh_samples(3000_usize.div_ceil(self.tests.row_count(&last.split.test)))?;
        let (mut spreads, mut outcomes) = (Vec::new(), Forecasts::default());
        for draw in 1..=study.draws {
            let sample = session.sample(Source::Fresh(judges.len() + draw), Flaws::default())?;
            let fit = super::Fit {
                model: self.fit_in(&Window { sample, index: draw, ..last.clone() }, None, None)?,
                window: last.clone(),
            };
            outcomes = Forecasts::default();
            judges.iter().for_each(|judge| fit.forecast(&Holdout::new(judge, &last.split.test), &mut outcomes));
            spreads.resize(outcomes.len(), Spread::default());
            izip!(&mut spreads, &outcomes.predicted)
                .for_each(|(spread, &forecast)| *spread = spread.merge(Spread::of(forecast, 1.0)));
        }
        // The same rows with the labels that the same worlds have without their shocks.
        let mut likely = Forecasts::default();
        for draw in 1..=judges.len() {
            let mut cells = session.cells(Source::Fresh(draw), Flaws::default())?;
            cells.labels =
                session.recipe().cells(world.without_shocks(session.seed(), draw).latest(), Windows::Trailing)?.labels;
            let sample = session.recipe().sample(&cells);
            let holdout = Holdout::new(&sample, &last.split.test);
            holdout.settle(vec![0.0; holdout.rows().len()], 0.0, 0, &mut likely);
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
            let bias = (average(&|spread, likely, _| (spread.mean - likely).powi(2))? - variance / study.draws as f64)
                .max(0.0);
            Some(Decomposition { bias, variance, noise: average(&|_, likely, actual| (actual - likely).powi(2))? })
        };
        Ok(parts())
    }
}
