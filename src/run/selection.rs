//! A `select` directly under a run: its choice at each date.

use super::backtest::{Backtest, Records, Window};
use super::session::Source;
use crate::ensemble::select::{Choice, Rule, Select};
use crate::experiment::{Leak, ModelSpec};
use crate::refusal::Result;
use crate::sample::Forecasts;
use crate::score::RunningScore;
use crate::split::Splitter;
use crate::time::Period;
use itertools::Itertools;

impl Backtest<'_> {
    pub(crate) fn keeps_records(&self, select: &Select<ModelSpec>) -> bool {
        select.rule == Rule::Record && matches!(self.run.split, Splitter::WalkForward(_))
    }

    /// `None` unless the run's model is a `select`.
    pub(crate) fn choice(&self, window: &Window) -> Result<Option<Choice>> {
        let Some(select) = self.learner.select() else { return Ok(None) };
        let train = self.screened(window)?;
        let context = self.context(window);
        let total = |forecasts: &Forecasts, mut total: RunningScore| {
            total.add(forecasts, train.first_label(), context.scoring);
            total
        };
        let mut totals = if self.keeps_records(select) {
            self.records_at(select, window)?
                .iter()
                .map(|record| total(record, RunningScore::default()))
                .collect()
        } else {
            select
                .validate(&train, context)
                .map_err(|refusal| self.refuse(&self.select_path(), refusal))?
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

    /// Each candidate's earlier forecasts up to the end of the window, against the first releases
    /// known by then.
    pub(crate) fn records_at(
        &self,
        select: &Select<ModelSpec>,
        today: &Window,
    ) -> Result<Vec<Forecasts>> {
        let Records { splits: done, forecasts: records } = &mut *self.records.borrow_mut();
        records.resize(select.models.len(), Forecasts::default());
        for window in self.windows(*done..today.index) {
            let window = window?;
            records.iter_mut().enumerate().try_for_each(|(candidate, record)| {
                self.forecast(&window, Some(candidate), None, record)
            })?;
        }
        *done = today.index.max(*done);
        let is_today = today.index == self.splits.count();
        let known = if is_today {
            Source::Vintage(usize::MAX)
        } else {
            self.session.known_in(today.split.test.hull().start)
        };
        let firsts = self.point_in_time.then(|| self.session.first_releases()).transpose()?;
        let outcome = |row: usize| {
            let period = records[0].period[row] as Period;
            let entity = records[0].entity[row] as usize;
            let Some(firsts) = firsts else { return Some((row, records[0].actual[row])) };
            let cell = self.session.recipe().cell(period, entity);
            (Source::Vintage(firsts.releases[cell]) <= known).then(|| (row, firsts.labels[cell]))
        };
        let end = records[0]
            .period
            .partition_point(|&period| (period as Period) < today.split.train.hull().end);
        let outcomes = (0..end).filter_map(outcome).collect_vec();
        let judged = |record: &Forecasts| {
            let mut judged = Forecasts::default();
            for run in outcomes.chunk_by(|a, b| a.0 + 1 == b.0) {
                judged.extend(record, run[0].0..run[0].0 + run.len());
            }
            Forecasts { actual: outcomes.iter().map(|&(_, actual)| actual).collect(), ..judged }
        };
        Ok(records.iter().map(judged).collect())
    }
}
