//! The truth: what a split's fitted model would score had the future been drawn again from its
//! first test date.

use super::backtest::{Backtest, Fit, Window};
use super::session::Source;
use crate::data::simulate::Fork;
use crate::refusal::Result;
use crate::sample::{Forecasts, Holdout, Sample};
use crate::split::Split;
use crate::time::Periods;
use std::rc::Rc;

/// How much is drawn for a run's truth.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub draws: usize,
    /// Only every so many splits get futures.
    stride: usize,
}

impl Effort {
    pub fn covers(self, split: usize) -> bool {
        split % self.stride == self.stride / 2
    }
}

/// One split's test dates in each of its futures.
pub(crate) struct Futures {
    fork: Fork,
    sample: Rc<Sample>,
    tested: Periods,
}

impl Futures {
    pub fn holdout(&self) -> Holdout<'_> {
        Holdout::new(&self.sample, &self.tested)
    }
}

impl Backtest<'_> {
    fn fork(&self, split: &Split, draws: usize) -> Fork {
        let recipe = self.session.recipe();
        let hull = split.test.hull();
        let end = (hull.end + recipe.reach.horizon).min(recipe.calendar().len());
        let needs_all = recipe.target.is_quantity()
            || !self.session.experiment.data.derive.is_empty()
            || self.learner.reads_the_past();
        let before = if needs_all { hull.start } else { recipe.look_back() };
        Fork { at: hull.start, before, after: end - hull.start - 1, draws }
    }

    /// For the truth of these `splits` together. `None` for real data.
    pub(crate) fn effort(&self, splits: impl Iterator<Item = Split>) -> Option<Effort> {
        const MOST_VALUES: f64 = 4e6;
        const FEWEST_SPLITS: usize = 100;
        let size = self.session.experiment.data.generate.as_ref()?.size();
        let recipe = self.session.recipe();
        let horizon = recipe.reach.horizon;
        let mut count = 0;
        let mut worth = 0;
        let mut values = 0.0;
        for split in splits {
            count += 1;
            // Labels of different futures never overlap, so a short test window tells more than its
            // rows.
            worth += self.tests.row_count(&split.test) + (horizon - 1) * size.entities;
            let snapshots =
                if recipe.releases.is_empty() { 1 } else { 1 + split.test.hull().len() };
            let columns = size.features + 2 + snapshots * (recipe.features.len() + 2);
            values += self.fork(&split, 1).length() as f64 * size.entities as f64 * columns as f64;
        }
        let wanted: usize = if horizon > 4 { 20_000 } else { 10_000 };
        Some(Effort {
            draws: wanted.div_ceil(worth.max(1)).min((MOST_VALUES / values) as usize).max(1),
            stride: ((values / MOST_VALUES).ceil() as usize).min(count / FEWEST_SPLITS).max(1),
        })
    }

    pub(crate) fn futures(&self, window: &Window, draws: usize) -> Result<Futures> {
        let fork = self.fork(&window.split, draws);
        let place =
            |draw: usize, period: usize| draw * fork.length() + fork.before + period - fork.at;
        let in_draw = |draw| {
            window
                .split
                .test
                .stretches()
                .iter()
                .map(move |own| place(draw, own.start)..place(draw, own.end))
        };
        let sample = self.session.sample(Source::Futures(fork), Default::default())?;
        Ok(Futures { fork, sample, tested: (0..draws).flat_map(in_draw).collect() })
    }

    /// Enough of them to judge one split's model. `None` for real data.
    pub(crate) fn futures_alone(&self, window: &Window) -> Result<Option<Futures>> {
        let effort = self.effort(std::iter::once(window.split.clone()));
        effort.map(|effort| self.futures(window, effort.draws)).transpose()
    }

    /// Adds `fit`'s forecasts of its futures, which follow each other on one long line of dates.
    pub(crate) fn forecast_futures(
        &self,
        fit: &Fit,
        draws: usize,
        into: &mut Forecasts,
    ) -> Result<()> {
        let futures = self.futures(&fit.window, draws)?;
        let first = into.len();
        fit.forecast(&futures.holdout(), into);
        let fork = futures.fork;
        let periods = self.session.recipe().calendar().len();
        // Several such splits can test one date, and each has futures of its own.
        let earlier_draws =
            if self.run.split.trains_on_later_periods() { fit.window.index * draws } else { 0 };
        for period in &mut into.period[first..] {
            let draw = *period as usize / fork.length();
            let place = *period as usize % fork.length();
            *period = ((earlier_draws + draw) * periods + fork.at + place - fork.before) as u32;
        }
        Ok(())
    }
}
