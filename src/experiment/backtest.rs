//! One run: a fit and its forecasts for each split.

use super::prepared::{Flaws, Source};
use super::{Leak, ModelSpec, Run, Session};
use crate::model::report::Report;
use crate::model::{Learner, Model};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::sample::{Forecasts, Holdout, Sample, Train};
use crate::split::{Split, Splits, Splitter};
use crate::time::Periods;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::rc::Rc;

pub struct Backtest<'a> {
    pub(super) session: &'a Session,
    pub(super) index: usize,
    pub run: &'a Run,
    pub splits: Splits,
    pub(super) learner: ModelSpec,
    /// Whether each split stands on the snapshot of its own date.
    pub(super) point_in_time: bool,
    /// The rows that are forecast.
    pub(super) tests: Rc<Sample>,
}

/// A model with the rows that it was fitted on.
pub struct Fit {
    pub index: usize,
    pub split: Split,
    pub model: Box<dyn Model>,
    sample: Rc<Sample>,
}

/// Forecasts of the test rows and, if asked for, of the same dates in fresh draws of the world.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tested {
    pub claimed: Forecasts,
    pub fresh: Forecasts,
}

impl Fit {
    pub fn train(&self) -> Train<'_> {
        Train::new(&self.sample, self.split.train.clone())
    }

    pub fn report(&self) -> Report {
        Report::of(&*self.model, &self.train(), self.index)
    }

    fn forecast(&self, sample: &Sample, baseline: f64, into: &mut Forecasts) {
        let holdout = Holdout::new(sample, &self.split.test);
        holdout.settle(self.model.forecast(holdout.rows()), baseline, self.index, into);
    }
}

impl Session {
    pub fn backtest(&self, index: usize) -> Result<Backtest<'_>> {
        let run =
            self.experiment.runs.get(index).ok_or_else(|| Refusal::new(format!("There is no run {}.", index + 1)))?;
        let here = |refusal: Refusal| refusal.at(&format!("/runs/{index}"));
        let splits =
            run.splits(self.prepared.span.clone(), self.recipe().reach.overlap(), self.seed()).map_err(here)?;
        let has_vintages = !self.recipe().releases.is_empty();
        let point_in_time = has_vintages && !run.split.trains_on_later_periods() && !run.has(Leak::RevisedData);
        let source = match (has_vintages, point_in_time) {
            (false, _) => Source::Latest,
            (true, false) => Source::Revised,
            (true, true) => Source::RealTime,
        };
        let latest = self.sample(Source::Latest, run.flaws())?;
        let learner =
            run.learner(&Train::new(&latest, latest.everything())).map_err(|refusal| here(refusal.at("/model")))?;
        Ok(Backtest {
            session: self,
            index,
            run,
            splits,
            learner,
            point_in_time,
            tests: self.sample(source, run.flaws())?,
        })
    }
}

impl Backtest<'_> {
    pub(super) fn refuse(&self, part: &str, refusal: Refusal) -> Refusal {
        refusal.at(&format!("/runs/{}{part}", self.index))
    }

    /// The rows that `split` may train on. `None` if it has no training row or no test row, and so is skipped.
    pub(super) fn training(&self, split: &Split) -> Result<Option<Rc<Sample>>> {
        if self.tests.row_count(&split.test) == 0 {
            return Ok(None);
        }
        let source = if self.point_in_time { self.session.known_in(split.test.hull().start) } else { Source::Latest };
        Ok(Some(self.session.sample(source, self.run.flaws())?).filter(|sample| sample.row_count(&split.train) > 0))
    }

    /// It leaves the run out, so that runs which differ in one thing make the same random draws.
    pub(super) fn seed(&self, split: usize) -> Seed {
        self.session.seed().named("fit").child(split)
    }

    fn fit_on(&self, sample: Rc<Sample>, split: Split, index: usize) -> Result<Fit> {
        let model = self.learner.fit(&Train::new(&sample, split.train.clone()), self.seed(index));
        Ok(Fit { index, split, model: model.map_err(|refusal| self.refuse("/model", refusal))?, sample })
    }

    /// `None` for a split that is skipped or does not exist.
    pub fn fit(&self, index: usize) -> Result<Option<Fit>> {
        let Some(split) = (index < self.splits.count()).then(|| self.splits.get(index)) else { return Ok(None) };
        self.training(&split)?.map(|sample| self.fit_on(sample, split, index)).transpose()
    }

    pub fn fits(&self, splits: impl Iterator<Item = usize>) -> impl Iterator<Item = Result<Fit>> {
        splits.filter_map(|index| self.fit(index).transpose())
    }

    pub fn test(&self, splits: Range<usize>, with_truth: bool) -> Result<Tested> {
        let fresh = if with_truth { self.fresh_samples()? } else { Vec::new() };
        let (periods, mut tested) = (self.session.recipe().calendar().len(), Tested::default());
        for fit in self.fits(splits) {
            let fit = fit?;
            let baseline = fit.train().mean_label();
            fit.forecast(&self.tests, baseline, &mut tested.claimed);
            for (draw, sample) in fresh.iter().enumerate() {
                let first = tested.fresh.len();
                fit.forecast(sample, baseline, &mut tested.fresh);
                // The draws follow each other on one long line of dates.
                tested.fresh.period[first..].iter_mut().for_each(|period| *period += (draw * periods) as u32);
            }
        }
        if tested.claimed.predicted.iter().any(|forecast| !forecast.is_finite()) {
            let message = "The forecasts overflow, because the data holds numbers that are too large or too far apart. Rescale the columns.";
            return Err(self.refuse("/model", Refusal::new(message)));
        }
        Ok(tested)
    }

    pub fn test_all(&self, with_truth: bool) -> Result<Tested> {
        self.test(0..self.splits.count(), with_truth)
    }

    /// Enough new draws of the world for a steady truth. Each model meets its own test dates in them, so a
    /// changing rule is as it was then. They never look ahead: that is what a model would face in real use.
    fn fresh_samples(&self) -> Result<Vec<Rc<Sample>>> {
        const WANTED_ROWS: usize = 10_000;
        const MOST_VALUES: u64 = 1_500_000;
        let Some(world) = &self.session.experiment.data.generate else { return Ok(Vec::new()) };
        let rows: usize = self.splits.iter().map(|split| self.tests.row_count(&split.test)).sum();
        let draws = WANTED_ROWS.div_ceil(rows.max(1)).min((MOST_VALUES / world.size().values()) as usize).max(1);
        (1..=draws).map(|draw| self.session.sample(Source::Fresh(draw), Flaws::default())).collect()
    }

    /// After a walk-forward: each entity's open forecast, from the learner fitted on everything known.
    pub fn today(&self) -> Result<Forecasts> {
        let mut forecasts = Forecasts::default();
        if matches!(self.run.split, Splitter::WalkForward(_)) {
            let sample = self.session.sample(Source::Latest, self.run.flaws())?;
            // Even a run that looks ahead has no future to look at today.
            let open = self.session.recipe().open_rows(&self.session.cells(Source::Latest, Flaws::default())?);
            let (train, test): (Periods, Periods) = (sample.everything(), open.everything());
            let fit = self.fit_on(sample, Split { train, test, ..Split::default() }, self.splits.count())?;
            fit.forecast(&open, fit.train().mean_label(), &mut forecasts);
        }
        Ok(forecasts)
    }
}
