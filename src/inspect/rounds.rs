use super::scored_rows::{MOST_DRAWN, ScoredRows};
use crate::bulk::Numbers;
use crate::model::Combination;
use crate::refusal::Result;
use crate::run::{Backtest, Fit};
use crate::sample::EarlyStopping;
use serde::{Deserialize, Serialize};

/// One split's boosting, round by round.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rounds {
    pub start: f64,
    pub rate: f64,
    pub kept: usize,
    pub errors: RoundErrors,
    /// For some of the rows fitted: the first few features, the labels, and each round's
    /// forecasts.
    pub features: Vec<(String, Numbers)>,
    pub labels: Numbers,
    pub steps: Vec<Numbers>,
}

/// Mean squared errors before the first round and after each. Empty where there are no such rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RoundErrors {
    pub training: Numbers,
    pub validation: Numbers,
    pub test: Numbers,
    pub fresh: Numbers,
}

/// Replays one split's boosting. `None` unless its model is boosted.
pub fn rounds(backtest: &Backtest, split: usize) -> Result<Option<Rounds>> {
    const MOST_STEPS: usize = 200_000;
    let Some(Fit { window, model }) = backtest.fit(split)? else { return Ok(None) };
    let Combination::Rounds { start, rate, kept } = model.combination() else { return Ok(None) };
    let fresh = backtest.futures_alone(&window)?;
    let train = backtest.screened(&window)?;
    let EarlyStopping { train: fitted, validation: kept_back } =
        train.stopping_early(backtest.learner.early_stopping())?;
    let trials = [
        ScoredRows::new([fitted.holdout()], start),
        ScoredRows::new(kept_back.map(|later| later.holdout()), start),
        ScoredRows::on_test_dates(&backtest.tests, &window),
        ScoredRows::on_futures(&fresh, &window),
    ];
    let [training, validation, test, fresh] = trials.each_ref().map(|trial| {
        let mut sums = vec![start; trial.outcomes.len()];
        let mut errors = vec![trial.mean_squared_error(&sums)];
        for round in model.members() {
            for (sum, step) in sums.iter_mut().zip(trial.forecasts(&**round)) {
                *sum += rate * step;
            }
            errors.push(trial.mean_squared_error(&sums));
        }
        Numbers(if sums.is_empty() { Vec::new() } else { errors })
    });
    let own = &trials[0];
    let design = fitted.design();
    let stride = own.outcomes.len().div_ceil((MOST_STEPS / model.members().len()).min(400));
    let some = |values: &[f64]| Numbers(values.iter().copied().step_by(stride).collect());
    let features =
        fitted.columns().iter().take(MOST_DRAWN).enumerate().map(|(position, &column)| {
            (fitted.name(column).to_owned(), some(design.feature(position)))
        });
    let steps = model.members().iter().map(|round| some(&own.forecasts(&**round))).collect();
    Ok(Some(Rounds {
        start,
        rate,
        kept,
        errors: RoundErrors { training, validation, test, fresh },
        features: features.collect(),
        labels: some(&own.outcomes.actual),
        steps,
    }))
}
