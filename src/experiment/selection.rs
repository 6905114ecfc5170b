//! A `select` directly under a run: its choice at each date, and everything that went into it.

use super::prepared::Source;
use super::{Backtest, Fit, Leak, ModelSpec, Window};
use crate::ensemble::Select;
use crate::ensemble::select::{Choice, Rule, validation_context};
use crate::format::lower_first;
use crate::model::Learner;
use crate::model::report::Report;
use crate::refusal::{Refusal, Result};
use crate::sample::{Forecasts, Holdout};
use crate::score::{Account, Forecaster, Ledger, Scores, Scoring, Total};
use crate::split::{Split, Splitter};
use crate::time::Period;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

/// Each candidate's forecasts in the first so many outer splits.
#[derive(Default)]
pub(super) struct Records(RefCell<(usize, Vec<Forecasts>)>);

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

impl ModelSpec {
    /// Refuses a `select`, at any depth, that would choose by a score which the target does not have.
    pub(super) fn check_metrics(&self, scoring: Scoring) -> Result<()> {
        if let Some(select) = self.select().filter(|select| !scoring.defines(select.metric)) {
            let cause = if select.metric.needs_signs() { "never changes sign" } else { "is not a level" };
            let score = lower_first(select.metric.label());
            let message = format!("The target {cause}, so it has no {score} to choose by. Choose by another score.");
            return Err(Refusal::new(message).or_fix("Choose by squared error", "", "rmse").at("/metric"));
        }
        for (path, inner) in self.inner_models() {
            inner.check_metrics(scoring).map_err(|refusal| refusal.at(&path))?;
        }
        Ok(())
    }
}

impl Backtest<'_> {
    fn keeps_records(&self, select: &Select<ModelSpec>) -> bool {
        select.rule == Rule::Record && matches!(self.run.split, Splitter::WalkForward(_))
    }

    /// `None` unless the run's model is a `select`.
    pub(super) fn choice(&self, window: &Window) -> Result<Option<Choice>> {
        let Some(select) = self.learner.select() else { return Ok(None) };
        let (train, context) = (self.entrant(window, None)?.1, self.context(window));
        let total = |forecasts: &Forecasts, mut total: Total| {
            total.add(forecasts, train.first_label(), context.scoring);
            total
        };
        let mut totals = if self.keeps_records(select) {
            self.records_at(select, window)?.iter().map(|record| total(record, Total::default())).collect()
        } else {
            select.validate(&train, context).map_err(|refusal| self.refuse("/model", refusal))?
        };
        if self.run.has(Leak::SelectOnTest) && window.index < self.splits.count() {
            for (candidate, so_far) in totals.iter_mut().enumerate() {
                let mut tested = Forecasts::default();
                self.forecast(window, Some(candidate), None, &mut tested)?;
                *so_far = total(&tested, *so_far);
                // The test counts towards the score, but it is no validation.
                so_far.splits -= 1;
            }
        }
        Ok(Some(select.choice(&totals, context)))
    }

    /// Each candidate's earlier forecasts up to the end of the window, against the first releases known by then.
    fn records_at(&self, select: &Select<ModelSpec>, today: &Window) -> Result<Vec<Forecasts>> {
        let (done, records) = &mut *self.records.0.borrow_mut();
        records.resize(select.models.len(), Forecasts::default());
        for window in self.windows(*done..today.index) {
            let window = window?;
            records
                .iter_mut()
                .enumerate()
                .try_for_each(|(candidate, record)| self.forecast(&window, Some(candidate), None, record))?;
        }
        *done = today.index.max(*done);
        let is_today = today.index == self.splits.count();
        let known =
            if is_today { Source::Vintage(usize::MAX) } else { self.session.known_in(today.split.test.hull().start) };
        let firsts = self.point_in_time.then(|| self.session.first_releases()).transpose()?;
        let outcome = |row: usize| {
            let (period, entity) = (records[0].period[row] as Period, records[0].entity[row] as usize);
            let Some(firsts) = firsts else { return Some((row, records[0].actual[row])) };
            let cell = self.session.recipe().cell(period, entity);
            (Source::Vintage(firsts.releases[cell]) <= known).then(|| (row, firsts.labels[cell]))
        };
        let end = records[0].period.partition_point(|&period| (period as Period) < today.split.train.hull().end);
        let outcomes = (0..end).filter_map(outcome).collect_vec();
        let judged = |record: &Forecasts| {
            let mut judged = Forecasts::default();
            outcomes
                .chunk_by(|a, b| a.0 + 1 == b.0)
                .for_each(|run| judged.extend(record, run[0].0..run[0].0 + run.len()));
            Forecasts { actual: outcomes.iter().map(|&(_, actual)| actual).collect(), ..judged }
        };
        Ok(records.iter().map(judged).collect())
    }

    /// The `index`th validation behind the choice in `window`, as a window of its own.
    fn validation_window(&self, select: &Select<ModelSpec>, window: &Window, index: usize) -> Result<Option<Window>> {
        if self.keeps_records(select) {
            return self.window(index);
        }
        let splits =
            select.splits(&window.train(), self.context(window)).map_err(|refusal| self.refuse("/model", refusal))?;
        let split = (index < splits.count()).then(|| splits.get(index));
        Ok(split.filter(|split| window.has_rows_for(split)).map(|split| Window {
            index,
            split,
            sample: window.sample.clone(),
        }))
    }

    fn validation_fit(&self, select: &Select<ModelSpec>, inner: Window, candidate: usize) -> Result<Fit> {
        let (learner, train, path) = self.entrant(&inner, Some(candidate))?;
        let context = if self.keeps_records(select) {
            self.context(&inner)
        } else {
            validation_context(self.context(&inner), &inner.split)
        };
        let model = learner.fit(&train, context).map_err(|refusal| self.refuse(&path, refusal))?;
        Ok(Fit { model, window: inner.clone() })
    }

    /// The validations that the choice in `split` rests on, at the `wanted` places among them.
    pub fn validations(&self, split: usize, wanted: Range<usize>) -> Result<Vec<Validation>> {
        let (Some(select), Some(window)) = (self.learner.select(), self.window(split)?) else { return Ok(Vec::new()) };
        let records = self.keeps_records(select).then(|| self.records_at(select, &window)).transpose()?;
        let used = match &records {
            Some(records) => records[0].split.iter().dedup().map(|&index| index as usize).collect_vec(),
            None => {
                let splits = select.splits(&window.train(), self.context(&window))?;
                splits.iter().positions(|inner| window.has_rows_for(&inner)).collect()
            }
        };
        let mut validations = Vec::new();
        for &index in used.iter().skip(wanted.start).take(wanted.len()) {
            let Some(inner) = self.validation_window(select, &window, index)? else { continue };
            let mut forecasts = vec![Forecasts::default(); select.models.len()];
            for (candidate, into) in forecasts.iter_mut().enumerate() {
                match &records {
                    Some(records) => into.extend(&records[candidate], records[candidate].rows_of(index)),
                    None => self
                        .validation_fit(select, inner.clone(), candidate)?
                        .forecast(&Holdout::new(&inner.sample, &inner.split.test), into),
                }
            }
            let scores = forecasts
                .iter()
                .map(|own| Ledger::new(own, self.session.scoring()).scores().get(select.metric))
                .collect();
            let (train, test, train_rows) =
                (inner.split.train.hull(), inner.split.test.hull(), inner.sample.row_count(&inner.split.train));
            validations.push(Validation { index, train, test, train_rows, forecasts, scores });
        }
        Ok(validations)
    }

    /// A candidate as it was fitted in one validation.
    pub fn validation_report(&self, split: usize, index: usize, candidate: usize) -> Result<Option<Arc<Report>>> {
        let (Some(select), Some(window)) = (self.learner.select(), self.window(split)?) else { return Ok(None) };
        self.validation_window(select, &window, index)?
            .map(|inner| Ok(self.validation_fit(select, inner, candidate)?.report().into()))
            .transpose()
    }

    pub fn track(&self, candidate: usize) -> Result<Track> {
        let (mut forecasts, scoring) = (Forecasts::default(), self.session.scoring());
        self.windows(0..self.splits.count())
            .try_for_each(|window| self.forecast(&window?, Some(candidate), None, &mut forecasts))?;
        let account = self.session.account(&forecasts, 0..forecasts.len(), Forecaster::Model);
        Ok(Track {
            scores: Ledger::new(&forecasts, scoring).scores(),
            account: Account { curve: Vec::new(), ..account },
        })
    }
}
