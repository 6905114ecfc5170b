//! One run: a fit and its forecasts for each split.

use super::prepared::{Flaws, Source};
use super::selection::Records;
use super::{ModelSpec, Part, Run, Session};
use crate::ensemble::Blend;
use crate::ensemble::select::Choice;
use crate::model::memo::Reuse;
use crate::model::report::Report;
use crate::model::{Context, Learner, Model};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::sample::{Fingerprint, Forecasts, Holdout, Sample, Train};
use crate::split::{Split, Splits, Splitter};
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
    pub(super) records: Records,
    /// Of the learner, and then of each of its candidates.
    prints: Vec<Fingerprint>,
    fit_seed: Seed,
}

/// A split with the rows that it may train on.
#[derive(Clone)]
pub struct Window {
    pub index: usize,
    pub split: Split,
    pub(super) sample: Rc<Sample>,
}

pub struct Fit {
    pub window: Window,
    pub model: Box<dyn Model>,
}

/// Forecasts of the test rows and, if asked for, of the same dates in futures that are drawn again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tested {
    pub claimed: Forecasts,
    pub fresh: Forecasts,
    /// By split, if the model is a `select`.
    pub choices: Vec<(usize, Choice)>,
    pub reuse: Reuse,
}

impl Tested {
    /// Takes in the result of the run's next part.
    pub fn absorb(&mut self, part: &Part, more: Self) {
        for (all, new) in [(&mut self.claimed, &more.claimed), (&mut self.fresh, &more.fresh)] {
            let continues = part.members.as_ref().is_some_and(|(members, _)| members.start > 0);
            if !continues {
                all.append(new);
            }
            let first = all.len() - new.len();
            let own = &mut all.predicted[first..];
            if continues {
                own.iter_mut().zip(&new.predicted).for_each(|(sum, more)| *sum += more);
            }
            if let Some((_, count)) = part.members.as_ref().filter(|(members, count)| members.end == *count) {
                own.iter_mut().for_each(|sum| *sum /= *count as f64);
            }
        }
        self.choices.extend(more.choices);
        self.reuse += more.reuse;
    }
}

impl Window {
    pub fn train(&self) -> Train<'_> {
        Train::new(&self.sample, self.split.train.clone())
    }
}

impl Fit {
    pub fn report(&self) -> Report {
        Report::of(&*self.model, &self.window.train(), self.window.index)
    }

    pub(super) fn forecast(&self, holdout: &Holdout, into: &mut Forecasts) {
        let baseline = self.window.train().mean_label();
        holdout.settle(self.model.forecast(holdout.rows()), baseline, self.window.index, into);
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
        let point_in_time = has_vintages && !run.uses_latest_figures();
        let source = match (has_vintages, point_in_time) {
            (false, _) => Source::Latest,
            (true, false) => Source::Revised,
            (true, true) => Source::RealTime,
        };
        let latest = self.sample(Source::Latest, run.flaws())?;
        let learner =
            run.learner(&Train::new(&latest, latest.everything())).map_err(|refusal| here(refusal.at("/model")))?;
        let candidates = learner.select().into_iter().flat_map(|select| &select.models);
        let prints = [&learner]
            .into_iter()
            .chain(candidates)
            .map(|model| Fingerprint::of(&(model, self.experiment.trade.position)))
            .collect();
        let tests = self.sample(source, run.flaws())?;
        Ok(Backtest {
            session: self,
            index,
            run,
            splits,
            learner,
            point_in_time,
            tests,
            records: Records::default(),
            prints,
            fit_seed: self.seed().named("fit"),
        })
    }
}

impl Backtest<'_> {
    pub(super) fn refuse(&self, part: &str, refusal: Refusal) -> Refusal {
        refusal.at(&format!("/runs/{}{part}", self.index))
    }

    /// `None` if the split has no training row or no test row, and so is skipped, or if it does not exist.
    #[inline(never)]
    pub fn window(&self, index: usize) -> Result<Option<Window>> {
        let split = (index < self.splits.count()).then(|| self.splits.get(index));
        let Some(split) = split.filter(|split| self.tests.row_count(&split.test) > 0) else { return Ok(None) };
        let source = if self.point_in_time { self.session.known_in(split.test.hull().start) } else { Source::Latest };
        let sample = self.session.sample(source, self.run.flaws())?;
        Ok((sample.row_count(&split.train) > 0).then_some(Window { index, split, sample }))
    }

    pub(super) fn windows(&self, splits: impl Iterator<Item = usize>) -> impl Iterator<Item = Result<Window>> {
        splits.filter_map(|index| self.window(index).transpose())
    }

    /// Its seed leaves the run out, so that runs which differ in one thing make the same random draws.
    pub(super) fn context(&self, window: &Window) -> Context<'_> {
        let root = self.session.seed();
        Context {
            seed: self.fit_seed.child(window.index),
            root,
            scoring: self.session.scoring(),
            memo: &self.session.memo,
            on_loss: &|_| (),
        }
    }

    /// The run's model or one of its candidates, with the rows that it may see and the path of its settings.
    pub(super) fn entrant<'w>(
        &self,
        window: &'w Window,
        candidate: Option<usize>,
    ) -> Result<(&ModelSpec, Train<'w>, String)> {
        let train = self.learner.view(&window.train()).map_err(|refusal| self.refuse("/model", refusal))?;
        let Some((index, model)) = candidate.and_then(|index| Some((index, self.learner.select()?.models.get(index)?)))
        else {
            return Ok((&self.learner, train, "/model".into()));
        };
        let path = format!("/model/models/{index}");
        Ok((model, model.view(&train).map_err(|refusal| self.refuse(&path, refusal))?, path))
    }

    /// With `members`, only the sum of those.
    pub(super) fn fit_in(
        &self,
        window: &Window,
        candidate: Option<usize>,
        members: Option<Range<usize>>,
    ) -> Result<Box<dyn Model>> {
        let ((learner, train, path), context) = (self.entrant(window, candidate)?, self.context(window));
        let fit = || match members
            .map(|members| Ok(learner.lineup(&train, context)?.zip(Some(members))))
            .transpose()?
            .flatten()
        {
            Some((lineup, members)) => Ok(Box::new(Blend::sum_of(&lineup, members)?) as Box<dyn Model>),
            None => learner.fit(&train, context),
        };
        fit().map_err(|refusal| self.refuse(&path, refusal))
    }

    pub(super) fn fit_chosen(&self, window: Window) -> Result<Fit> {
        Ok(Fit { model: self.fit_in(&window, self.choice(&window)?.map(|choice| choice.chosen), None)?, window })
    }

    pub fn fit(&self, index: usize) -> Result<Option<Fit>> {
        self.window(index)?.map(|window| self.fit_chosen(window)).transpose()
    }

    pub fn fits(&self, splits: impl Iterator<Item = usize>) -> impl Iterator<Item = Result<Fit>> {
        splits.filter_map(|index| self.fit(index).transpose())
    }

    /// Forecasts the window's test rows, unless the same model has met the same rows before.
    pub(super) fn forecast(
        &self,
        window: &Window,
        candidate: Option<usize>,
        members: Option<Range<usize>>,
        into: &mut Forecasts,
    ) -> Result<()> {
        let (train, holdout) = (self.entrant(window, candidate)?.1, Holdout::new(&self.tests, &window.split.test));
        let rows = train.fingerprint().zip(Holdout::fingerprint(&self.tests, train.columns(), &window.split.test));
        let model = self.prints[candidate.map_or(0, |index| index + 1)].and(self.context(window).seed.bits());
        let key = rows.map(|(seen, tested)| {
            model.and(seen.0).and(tested.0).and(members.as_ref().map_or(0, |members| members.end as u64))
        });
        let predicted = self
            .session
            .memo
            .remember(key, || Ok(self.fit_in(window, candidate, members)?.forecast(holdout.rows())))?;
        if predicted.iter().any(|forecast| !forecast.is_finite()) {
            let message = "The forecasts overflow, because the data holds numbers that are too large or too far apart. Rescale the columns.";
            return Err(self.refuse("/model", Refusal::new(message)));
        }
        holdout.settle(predicted, train.mean_label(), window.index, into);
        Ok(())
    }

    pub fn test(&self, part: &Part, with_truth: bool) -> Result<Tested> {
        let effort = if with_truth { self.effort(self.splits.iter()) } else { None };
        let (members, mut tested) = (part.members.as_ref().map(|(members, _)| members), Tested::default());
        self.session.memo.take_reuse();
        for window in self.windows(part.splits.clone()) {
            let window = window?;
            let choice = self.choice(&window)?;
            let candidate = choice.as_ref().map(|choice| choice.chosen);
            tested.choices.extend(choice.map(|choice| (window.index, choice)));
            if let Some(effort) = effort.filter(|effort| effort.covers(window.index)) {
                let fit = Fit { model: self.fit_in(&window, candidate, members.cloned())?, window };
                fit.forecast(&Holdout::new(&self.tests, &fit.window.split.test), &mut tested.claimed);
                self.forecast_futures(&fit, effort.draws, &mut tested.fresh)?;
            } else {
                self.forecast(&window, candidate, members.cloned(), &mut tested.claimed)?;
            }
        }
        Ok(Tested { reuse: self.session.memo.take_reuse(), ..tested })
    }

    pub fn test_all(&self, with_truth: bool) -> Result<Tested> {
        self.test(&Part { splits: 0..self.splits.count(), members: None }, with_truth)
    }

    /// After a walk-forward: each entity's open forecast, and its choice. The learner is fitted as in the backtest,
    /// on everything known or on the latest rolling window.
    pub fn today(&self) -> Result<(Forecasts, Option<Choice>)> {
        let mut forecasts = Forecasts::default();
        let Splitter::WalkForward(walk) = &self.run.split else { return Ok((forecasts, None)) };
        let sample = self.session.sample(Source::Latest, self.run.flaws())?;
        // Even a run that looks ahead has no future to look at today.
        let open = self.session.recipe().open_rows(&self.session.cells(Source::Latest, Flaws::default())?);
        let known = sample.everything().hull();
        let start = if walk.anchored { known.start } else { known.end.saturating_sub(walk.train).max(known.start) };
        let split = Split { train: (start..known.end).into(), test: open.everything(), ..Split::default() };
        let window = Window { index: self.splits.count(), split, sample };
        let choice = self.choice(&window)?;
        self.fit_chosen(window)?.forecast(&Holdout::new(&open, &open.everything()), &mut forecasts);
        Ok((forecasts, choice))
    }
}
