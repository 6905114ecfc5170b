//! One run: a fit and its forecasts for each split.

use super::session::{Session, Source};
use crate::ensemble::{Blend, Slot};
use crate::experiment::{Family, Leak, ModelSpec, Run};
use crate::model::report::Report;
use crate::model::{Context, Learner, Model};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::sample::{Fingerprint, Forecasts, Holdout, Sample, Train};
use crate::split::{Split, Splits};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// One run of an experiment, with its splits cut.
///
/// ```
/// use hindsight::experiment::{Checked, starts};
/// use hindsight::run::Session;
///
/// let session = Session::open(Checked::new(starts::opening())?, None, None)?;
/// let fit = session.backtest(0)?.fit(0)?.expect("the first split has rows");
/// let split = &fit.window.split;
/// assert!(split.train.hull().end <= split.test.hull().start);
/// assert_eq!(fit.report().summary.n, split.train.len());
/// # Ok::<(), hindsight::refusal::Refusal>(())
/// ```
pub struct Backtest<'a> {
    pub(crate) session: &'a Session,
    pub(crate) index: usize,
    pub run: &'a Run,
    pub splits: Splits,
    pub(crate) learner: ModelSpec,
    /// Whether each split stands on the snapshot of its own date.
    pub(crate) point_in_time: bool,
    /// The rows that are forecast.
    pub(crate) tests: Rc<Sample>,
    pub(crate) records: RefCell<Records>,
    /// Of the learner, and then of each of its candidates.
    fingerprints: Vec<Fingerprint>,
    fit_seed: Seed,
}

/// A split with the rows that it may train on.
#[derive(Clone)]
pub struct Window {
    pub index: usize,
    pub split: Split,
    pub(crate) sample: Rc<Sample>,
}

/// What is about to be fitted.
pub(crate) struct Fitting<'l, 'w> {
    pub learner: &'l ModelSpec,
    pub train: Train<'w>,
    /// Where the learner's settings lie in the run.
    pub path: String,
}

/// One split's fitted model.
pub struct Fit {
    pub window: Window,
    pub model: Box<dyn Model>,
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

    pub(crate) fn forecast(&self, holdout: &Holdout, into: &mut Forecasts) {
        holdout.record_test(
            self.model.forecast(holdout.rows()),
            &self.window.train(),
            self.window.index,
            into,
        );
    }
}

impl Session {
    pub fn backtest(&self, index: usize) -> Result<Backtest<'_>> {
        let run = self
            .experiment
            .runs
            .get(index)
            .ok_or_else(|| Refusal::new(format!("There is no run {}.", index + 1)))?;
        let here = |refusal: Refusal| refusal.at(&format!("/runs/{index}"));
        let splits = run
            .splits(
                self.recipe().calendar(),
                self.prepared.span.clone(),
                self.recipe().reach.overlap(),
                self.seed(),
            )
            .map_err(here)?;
        let has_vintages = !self.recipe().releases.is_empty();
        let point_in_time = has_vintages && !run.uses_latest_figures();
        let source = match (has_vintages, point_in_time) {
            (false, _) => Source::Latest,
            (true, false) => Source::Revised,
            (true, true) => Source::RealTime,
        };
        let latest = self.sample(Source::Latest, run.sample_leaks())?;
        let learner = run
            .learner(&Train::new(&latest, latest.everything()))
            .map_err(|refusal| here(refusal.at("/model")))?;
        let candidates = learner.select().into_iter().flat_map(|select| &select.models);
        let fingerprints = [&learner]
            .into_iter()
            .chain(candidates)
            .map(|model| Fingerprint::of(&(model, self.experiment.trade.position)))
            .collect();
        let tests = self.sample(source, run.sample_leaks())?;
        Ok(Backtest {
            session: self,
            index,
            run,
            splits,
            learner,
            point_in_time,
            tests,
            records: RefCell::default(),
            fingerprints,
            fit_seed: self.seed().named("fit"),
        })
    }
}

impl Backtest<'_> {
    pub(crate) fn refuse(&self, part: &str, refusal: Refusal) -> Refusal {
        refusal.at(&format!("/runs/{}{part}", self.index))
    }

    /// `None` if the split has no training row or no test row, and so is skipped, or if it does not
    /// exist.
    #[inline(never)]
    pub fn window(&self, index: usize) -> Result<Option<Window>> {
        let split = (index < self.splits.count()).then(|| self.splits.get(index));
        let Some(split) = split.filter(|split| self.tests.row_count(&split.test) > 0) else {
            return Ok(None);
        };
        let source = if self.point_in_time {
            self.session.known_in(split.test.hull().start)
        } else {
            Source::Latest
        };
        let sample = self.session.sample(source, self.run.sample_leaks())?;
        Ok((sample.row_count(&split.train) > 0).then_some(Window { index, split, sample }))
    }

    pub(crate) fn windows(
        &self,
        splits: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = Result<Window>> {
        splits.filter_map(|index| self.window(index).transpose())
    }

    /// Its seed leaves the run out, so that runs which differ in one thing make the same random
    /// draws.
    pub(crate) fn context(&self, window: &Window) -> Context<'_> {
        let root = self.session.seed();
        Context {
            seed: self.fit_seed.child(window.index),
            root,
            scoring: self.session.scoring(),
            memo: &self.session.memo,
            on_loss: &|_| (),
        }
    }

    /// Gives the run's model or one of its candidates, with the rows of `window` that it may see.
    pub(crate) fn learner_for<'w>(
        &self,
        window: &'w Window,
        candidate: Option<usize>,
    ) -> Result<Fitting<'_, 'w>> {
        if let Some(index) = candidate {
            return self.candidate(index, &self.screened(window)?);
        }
        let train =
            self.learner.view(&window.train()).map_err(|refusal| self.refuse("/model", refusal))?;
        Ok(Fitting { learner: &self.learner, train, path: "/model".into() })
    }

    /// The rows of `window`, with only the features that pass the model's screens.
    pub(crate) fn screened<'w>(&self, window: &'w Window) -> Result<Train<'w>> {
        self.learner.screened(&window.train()).map_err(|refusal| self.refuse("/model", refusal))
    }

    /// Where in the run the settings of its `select` lie.
    pub(crate) fn select_path(&self) -> String {
        format!("/model{}", self.learner.outermost_pointer())
    }

    /// Gives the `index`th candidate of the run's `select`, with what it may see of `screened`.
    pub(crate) fn candidate<'w>(
        &self,
        index: usize,
        screened: &Train<'w>,
    ) -> Result<Fitting<'_, 'w>> {
        let learner = self.learner.select().and_then(|select| select.models.get(index));
        let learner =
            learner.ok_or_else(|| Refusal::new(format!("There is no candidate {}.", index + 1)))?;
        let path = self.select_path() + &Slot::Listed(index).pointer();
        let train = learner.view(screened).map_err(|refusal| self.refuse(&path, refusal))?;
        Ok(Fitting { learner, train, path })
    }

    /// Fits the model or a `candidate` in `window`. With `members`, it fits only those, and
    /// forecasts their sum.
    pub(crate) fn fit_in(
        &self,
        window: &Window,
        candidate: Option<usize>,
        members: Option<Range<usize>>,
    ) -> Result<Box<dyn Model>> {
        let Fitting { learner, train, path } = self.learner_for(window, candidate)?;
        let context = self.context(window);
        let here = |refusal| self.refuse(&path, refusal);
        if let Some(members) = members
            && let Some(lineup) = learner.lineup(&train, context).map_err(here)?
        {
            return Ok(Box::new(Blend::sum_of(&lineup, members).map_err(here)?));
        }
        learner.fit(&train, context).map_err(here)
    }

    /// Forecasts the window's test rows, unless the same model has met the same rows before.
    pub(crate) fn forecast(
        &self,
        window: &Window,
        candidate: Option<usize>,
        members: Option<Range<usize>>,
        into: &mut Forecasts,
    ) -> Result<()> {
        let train = self.learner_for(window, candidate)?.train;
        let holdout = Holdout::new(&self.tests, &window.split.test);
        let rows = train.fingerprint().zip(Holdout::fingerprint(
            &self.tests,
            train.columns(),
            &window.split.test,
        ));
        let model = self.fingerprints[candidate.map_or(0, |index| index + 1)]
            .and(self.context(window).seed.bits());
        let key = rows.map(|(seen, tested)| {
            model
                .and(seen.0)
                .and(tested.0)
                .and(members.as_ref().map_or(0, |members| members.end as u64))
        });
        let predicted = self.session.memo.remember(key, || {
            Ok(self.fit_in(window, candidate, members)?.forecast(holdout.rows()))
        })?;
        if predicted.iter().any(|forecast| !forecast.is_finite()) {
            let message = "The forecasts overflow, because the data holds numbers that are too \
                           large or too far apart. Rescale the columns.";
            return Err(self.refuse("/model", Refusal::new(message)));
        }
        holdout.record_test(predicted, &train, window.index, into);
        Ok(())
    }
}

impl Run {
    /// The model to fit, with the leaks that lie inside it.
    pub(crate) fn learner(&self, everything: &Train) -> Result<ModelSpec> {
        let mut model = self.model.clone();
        self.apply_leaks(&mut model, self.has(Leak::ScreenOnAll).then_some(everything))?;
        Ok(model)
    }

    /// With `everything`, each screen chooses its features on those rows, before any split is made.
    fn apply_leaks(&self, model: &mut ModelSpec, everything: Option<&Train>) -> Result<()> {
        let mut passed = everything.map(|everything| model.view(everything)).transpose()?;
        match (&mut model.family, &mut passed) {
            (Family::Screen(screen), Some(passed)) => {
                *passed = passed.keeping(&screen.passing(passed));
                model.features = Some(
                    passed.columns().iter().map(|&column| passed.name(column).into()).collect(),
                );
            }
            (Family::Stack(stack), _) => stack.in_sample = self.has(Leak::StackInSample),
            _ => {}
        }
        model.parts_mut().members().try_for_each(|member| self.apply_leaks(member, passed.as_ref()))
    }
}

/// Each candidate's forecasts in the first so many outer splits.
#[derive(Default)]
pub(crate) struct Records {
    pub splits: usize,
    pub forecasts: Vec<Forecasts>,
}
