//! The validations behind a `select`'s choices, and each candidate on its own.

use crate::ensemble::select::{Select, validation_context};
use crate::experiment::ModelSpec;
use crate::model::Learner;
use crate::model::report::Report;
use crate::refusal::Result;
use crate::run::{Backtest, Fit, Fitting, Window};
use crate::sample::{Forecasts, Holdout};
use crate::score::{Account, DateSums, Forecaster, Scores};
use crate::split::Split;
use crate::time::Period;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// One of the splits that a choice rested on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Validation {
    pub index: usize,
    /// From the first period to the last.
    pub train: Range<Period>,
    pub test: Range<Period>,
    pub train_rows: usize,
    /// For each candidate.
    pub forecasts: Vec<Forecasts>,
    pub scores: Vec<Option<f64>>,
}

/// What a candidate would have done if it had been used throughout.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Track {
    pub scores: Scores,
    pub account: Account,
}

impl Window {
    fn has_rows_for(&self, inner: &Split) -> bool {
        self.sample.row_count(&inner.train) > 0 && self.sample.row_count(&inner.test) > 0
    }
}

/// The `index`th validation behind the choice in `window`, as a window of its own.
fn validation_window(
    backtest: &Backtest,
    select: &Select<ModelSpec>,
    window: &Window,
    index: usize,
) -> Result<Option<Window>> {
    if backtest.keeps_records(select) {
        return backtest.window(index);
    }
    let splits = select
        .splits(&window.train(), backtest.context(window))
        .map_err(|refusal| backtest.refuse(&backtest.select_path(), refusal))?;
    let split = (index < splits.count()).then(|| splits.get(index));
    Ok(split.filter(|split| window.has_rows_for(split)).map(|split| Window {
        index,
        split,
        sample: window.sample.clone(),
    }))
}

/// Fits a candidate in the `inner` window, as it was fitted for the choice in `outer`.
fn validation_fit(
    backtest: &Backtest,
    select: &Select<ModelSpec>,
    outer: &Window,
    inner: Window,
    candidate: usize,
) -> Result<Fit> {
    let mut context = backtest.context(&inner);
    let screened = if backtest.keeps_records(select) {
        backtest.screened(&inner)?
    } else {
        context = validation_context(context, &inner.split);
        backtest.screened(outer)?.within(&inner.split.train)
    };
    let Fitting { learner, train, path } = backtest.candidate(candidate, &screened)?;
    let model = learner.fit(&train, context).map_err(|refusal| backtest.refuse(&path, refusal))?;
    Ok(Fit { model, window: inner.clone() })
}

/// The validations that the choice in `split` rests on, at the `wanted` places among them.
pub fn validations(
    backtest: &Backtest,
    split: usize,
    wanted: Range<usize>,
) -> Result<Vec<Validation>> {
    let (Some(select), Some(window)) = (backtest.learner.select(), backtest.window(split)?) else {
        return Ok(Vec::new());
    };
    let records =
        backtest.keeps_records(select).then(|| backtest.records_at(select, &window)).transpose()?;
    let used = match &records {
        Some(records) => records[0].split.iter().dedup().map(|&index| index as usize).collect_vec(),
        None => {
            let splits = select.splits(&window.train(), backtest.context(&window))?;
            splits.iter().positions(|inner| window.has_rows_for(&inner)).collect()
        }
    };
    let mut validations = Vec::new();
    for &index in used.iter().skip(wanted.start).take(wanted.len()) {
        let Some(inner) = validation_window(backtest, select, &window, index)? else { continue };
        let mut forecasts = vec![Forecasts::default(); select.models.len()];
        for (candidate, into) in forecasts.iter_mut().enumerate() {
            match &records {
                Some(records) => {
                    into.extend(&records[candidate], records[candidate].rows_of(index))
                }
                None => validation_fit(backtest, select, &window, inner.clone(), candidate)?
                    .forecast(&Holdout::new(&inner.sample, &inner.split.test), into),
            }
        }
        let scores = forecasts
            .iter()
            .map(|own| DateSums::new(own, backtest.session.scoring()).scores().get(select.metric))
            .collect();
        let train = inner.split.train.hull();
        let test = inner.split.test.hull();
        let train_rows = inner.sample.row_count(&inner.split.train);
        validations.push(Validation { index, train, test, train_rows, forecasts, scores });
    }
    Ok(validations)
}

/// A candidate as it was fitted in one validation.
pub fn validation_report(
    backtest: &Backtest,
    split: usize,
    index: usize,
    candidate: usize,
) -> Result<Option<Arc<Report>>> {
    let (Some(select), Some(window)) = (backtest.learner.select(), backtest.window(split)?) else {
        return Ok(None);
    };
    validation_window(backtest, select, &window, index)?
        .map(|inner| {
            Ok(validation_fit(backtest, select, &window, inner, candidate)?.report().into())
        })
        .transpose()
}

/// What a candidate forecasts if it is used throughout.
pub fn candidate_forecasts(backtest: &Backtest, candidate: usize) -> Result<Forecasts> {
    let mut forecasts = Forecasts::default();
    backtest.windows(0..backtest.splits.count()).try_for_each(|window| {
        backtest.forecast(&window?, Some(candidate), None, &mut forecasts)
    })?;
    Ok(forecasts)
}

pub fn track(backtest: &Backtest, candidate: usize) -> Result<Track> {
    let forecasts = candidate_forecasts(backtest, candidate)?;
    let account = backtest.session.account(&forecasts, 0..forecasts.len(), Forecaster::Model);
    Ok(Track {
        scores: DateSums::new(&forecasts, backtest.session.scoring()).scores(),
        account: Account { curve: Vec::new(), ..account },
    })
}
