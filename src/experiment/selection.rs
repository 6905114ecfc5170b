//! A `select` directly under a run: its choice at each date, and everything that went into it.

use super::prepared::Source;
use super::{Backtest, Fit, Leak, ModelSpec, Window};
use crate::ensemble::Select;
use crate::ensemble::select::{Choice, Rule, validation_context};
use crate::model::Learner;
use crate::model::report::Report;
use crate::refusal::Result;
use crate::sample::Forecasts;
use crate::score::{Account, Forecaster, Ledger, Scores, Total};
use crate::split::Splitter;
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

impl Backtest<'_> {
    fn keeps_records(&self, select: &Select<ModelSpec>) -> bool {
        select.rule == Rule::Record && matches!(self.run.split, Splitter::WalkForward(_))
    }

    /// `None` unless the run's model is a `select`.
    pub(super) fn choice(&self, window: &Window) -> Result<Option<Choice>> {
        let Some(select) = self.learner.select() else { return Ok(None) };
        let (train, context) = (self.entrant(window, None)?.1, self.context(window));
        let total = |forecasts: &Forecasts, mut total: Total| {
            total.add(forecasts, 0..forecasts.len(), train.first_label(), context.scoring);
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
        Ok(split
            .filter(|split| [&split.train, &split.test].into_iter().all(|periods| window.sample.row_count(periods) > 0))
            .map(|split| Window { index, split, sample: window.sample.clone() }))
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

    /// How many validations the choice in `split` could rest on.
    pub fn validation_count(&self, split: usize) -> Result<usize> {
        let (Some(select), Some(window)) = (self.learner.select(), self.window(split)?) else { return Ok(0) };
        if self.keeps_records(select) {
            Ok(split)
        } else {
            Ok(select.splits(&window.train(), self.context(&window))?.count())
        }
    }

    /// Those among `wanted` that had rows.
    pub fn validations(&self, split: usize, wanted: Range<usize>) -> Result<Vec<Validation>> {
        let (Some(select), Some(window)) = (self.learner.select(), self.window(split)?) else { return Ok(Vec::new()) };
        let records = self.keeps_records(select).then(|| self.records_at(select, &window)).transpose()?;
        let mut validations = Vec::new();
        for index in wanted {
            let Some(inner) = self.validation_window(select, &window, index)? else { continue };
            let mut forecasts = vec![Forecasts::default(); select.models.len()];
            for (candidate, into) in forecasts.iter_mut().enumerate() {
                match &records {
                    Some(records) => into.extend(&records[candidate], records[candidate].rows_of(index)),
                    None => self
                        .validation_fit(select, inner.clone(), candidate)?
                        .forecast(std::slice::from_ref(&inner.sample), into),
                }
            }
            let scores = forecasts
                .iter()
                .map(|own| Ledger::new(own, self.session.scoring()).scores().get(select.metric))
                .collect();
            let (train, test, train_rows) =
                (inner.split.train.hull(), inner.split.test.hull(), inner.sample.row_count(&inner.split.train));
            validations.extend((!forecasts[0].is_empty()).then_some(Validation {
                index,
                train,
                test,
                train_rows,
                forecasts,
                scores,
            }));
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
