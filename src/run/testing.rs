//! Fits a run's splits and forecasts their test rows.

use super::backtest::{Backtest, Fit, Window};
use super::plan::Part;
use super::session::{SampleLeaks, Source};
use crate::ensemble::select::Choice;
use crate::model::memo::Reuse;
use crate::refusal::Result;
use crate::sample::{Forecasts, Holdout};
use crate::split::{Split, Splitter};
use crate::stats::{Interval, defined};
use serde::{Deserialize, Serialize};

/// Forecasts of the test rows and, if asked for, of the same dates in futures that are drawn again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tested {
    pub claimed: Forecasts,
    pub fresh: Forecasts,
    /// By split, if the model is a `select`.
    pub choices: Vec<(usize, Choice)>,
    pub reuse: Reuse,
}

/// Each entity's forecast whose outcome is not known yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenForecasts {
    pub forecasts: Forecasts,
    /// If the model is a `select`.
    pub choice: Option<Choice>,
    /// How far each one's interval reaches. Missing where it has none.
    pub reaches: Vec<f64>,
}

impl OpenForecasts {
    pub fn interval(&self, row: usize) -> Option<Interval> {
        let (forecast, reach) = (self.forecasts.predicted[row], defined(self.reaches[row])?);
        Some(Interval { lower: forecast - reach, upper: forecast + reach })
    }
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
                for (sum, more) in own.iter_mut().zip(&new.predicted) {
                    *sum += more;
                }
            }
            if let Some((_, count)) =
                part.members.as_ref().filter(|(members, count)| members.end == *count)
            {
                for sum in own.iter_mut() {
                    *sum /= *count as f64;
                }
            }
        }
        self.choices.extend(more.choices);
        self.reuse += more.reuse;
    }
}

impl Backtest<'_> {
    pub(crate) fn fit_chosen(&self, window: Window) -> Result<Fit> {
        Ok(Fit {
            model: self.fit_in(&window, self.choice(&window)?.map(|choice| choice.chosen), None)?,
            window,
        })
    }

    pub fn fit(&self, index: usize) -> Result<Option<Fit>> {
        self.window(index)?.map(|window| self.fit_chosen(window)).transpose()
    }

    pub fn fits(&self, splits: impl Iterator<Item = usize>) -> impl Iterator<Item = Result<Fit>> {
        splits.filter_map(|index| self.fit(index).transpose())
    }

    pub fn test(&self, part: &Part, with_truth: bool) -> Result<Tested> {
        let effort = if with_truth { self.effort(self.splits.iter()) } else { None };
        let members = part.members.as_ref().map(|(members, _)| members);
        let mut tested = Tested::default();
        self.session.memo.take_reuse();
        for window in self.windows(part.splits.clone()) {
            let window = window?;
            let choice = self.choice(&window)?;
            let candidate = choice.as_ref().map(|choice| choice.chosen);
            tested.choices.extend(choice.map(|choice| (window.index, choice)));
            if let Some(effort) = effort.filter(|effort| effort.covers(window.index)) {
                let fit = Fit { model: self.fit_in(&window, candidate, members.cloned())?, window };
                fit.forecast(
                    &Holdout::new(&self.tests, &fit.window.split.test),
                    &mut tested.claimed,
                );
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

    /// Makes today's forecasts, if the run walks forward. The learner is fitted as in the backtest,
    /// on everything known or on the latest rolling window. Their intervals come from the errors of
    /// the forecasts that were `tested`.
    pub fn today(&self, tested: &Forecasts) -> Result<OpenForecasts> {
        let mut forecasts = Forecasts::default();
        let Splitter::WalkForward(walk) = &self.run.split else {
            return Ok(OpenForecasts { forecasts, choice: None, reaches: Vec::new() });
        };
        let sample = self.session.sample(Source::Latest, self.run.sample_leaks())?;
        // Even a run that looks ahead has no future to look at today.
        let open = self
            .session
            .recipe()
            .open_rows(&self.session.cells(Source::Latest, SampleLeaks::default())?);
        let known = sample.everything().hull();
        let start = if walk.anchored {
            known.start
        } else {
            known.end.saturating_sub(walk.train).max(known.start)
        };
        let split =
            Split { train: (start..known.end).into(), test: open.everything(), ..Split::default() };
        let window = Window { index: self.splits.count(), split, sample };
        let choice = self.choice(&window)?;
        self.fit_chosen(window)?.forecast(&Holdout::new(&open, &open.everything()), &mut forecasts);
        let mut all = tested.clone();
        all.append(&forecasts);
        let reaches = self.session.reaches(&all).split_off(tested.len());
        Ok(OpenForecasts { forecasts, choice, reaches })
    }
}
