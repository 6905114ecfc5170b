//! An ensemble taken apart, for the pictures that explain why it works.

use super::{Backtest, Fit, Window};
use crate::bulk::Numbers;
use crate::model::{Combination, Context, Learner, Lineup, Model};
use crate::refusal::Result;
use crate::sample::{Forecasts, Holdout, Sample, Train};
use crate::score::{Ledger, Scores};
use crate::stats::{dot, mean};
use crate::time::{Period, Periods};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::rc::Rc;

/// More members than a picture can tell apart.
pub const MOST_DRAWN: usize = 30;

/// The members of one split's average.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Members {
    pub split: usize,
    pub count: usize,
    pub tested: Forecasts,
    /// The first few members' forecasts of the test rows.
    pub forecasts: Vec<Numbers>,
    /// The periods that each of those trained on.
    pub seen: Vec<Vec<Range<Period>>>,
    pub errors: Errors,
    /// Only where members train on different rows.
    pub unseen: Option<Unseen>,
}

/// Mean squared errors on fresh data if there is any, and otherwise on the test rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Errors {
    pub typical_member: f64,
    pub ensemble: f64,
}

impl Errors {
    /// The exact average over all subsets of `size` among `count` members.
    pub fn of_subsets(self, size: usize, count: usize) -> f64 {
        self.ensemble
            + (self.typical_member - self.ensemble) * (count - size) as f64 / (size * (count - 1).max(1)) as f64
    }
}

/// The training rows, each forecast by some of the members.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unseen {
    /// By those that trained on the row, those that did not, and those that saw nothing within the purge of it.
    pub votes: [Vote; 3],
    /// The whole ensemble on fresh data. Empty for real data.
    pub truth: Scores,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vote {
    /// Over the rows that had a voter.
    pub scores: Scores,
    /// How many members may vote on each training period.
    pub voters: Numbers,
}

/// The listed members of an average or a stack, over several splits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Company {
    pub rows: usize,
    /// Sums of the errors of each member and last the ensemble, and of their products row by row.
    pub sums: Vec<f64>,
    pub products: Vec<f64>,
    /// By split, where a linear combiner gives each member a weight.
    pub weights: Vec<(usize, Vec<f64>)>,
}

impl Company {
    pub fn merge(&mut self, more: Self) {
        for (own, more) in [(&mut self.sums, more.sums), (&mut self.products, more.products)] {
            own.resize(own.len().max(more.len()), 0.0);
            own.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
        self.rows += more.rows;
        self.weights.extend(more.weights);
    }

    pub fn mean_squared_error(&self, member: usize) -> f64 {
        self.products[member * (self.sums.len() + 1)] / self.rows as f64
    }

    pub fn correlation(&self, a: usize, b: usize) -> Option<f64> {
        let centred = |a: usize, b: usize| {
            self.products[a * self.sums.len() + b] - self.sums[a] * self.sums[b] / self.rows as f64
        };
        crate::stats::defined(centred(a, b) / (centred(a, a) * centred(b, b)).sqrt())
    }
}

/// One split's boosting, round by round.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rounds {
    pub start: f64,
    pub rate: f64,
    pub kept: usize,
    /// Mean squared error before the first round and after each: on the rows fitted, those kept back, the test rows and fresh data.
    pub errors: [Numbers; 4],
    /// For some of the rows fitted: the first few features, the labels, and each round's forecasts.
    pub features: Vec<(String, Numbers)>,
    pub labels: Numbers,
    pub steps: Vec<Numbers>,
}

/// Rows with their outcomes, on which any model can be tried.
struct Trial<'a> {
    holdouts: Vec<Holdout<'a>>,
    outcomes: Forecasts,
}

impl<'a> Trial<'a> {
    fn new(holdouts: impl IntoIterator<Item = Holdout<'a>>, baseline: f64) -> Self {
        let (holdouts, mut outcomes) = (Vec::from_iter(holdouts), Forecasts::default());
        holdouts
            .iter()
            .for_each(|holdout| holdout.settle(vec![baseline; holdout.rows().len()], baseline, 0, &mut outcomes));
        Self { holdouts, outcomes }
    }

    fn on_test_dates(samples: &'a [Rc<Sample>], window: &Window) -> Self {
        Self::new(samples.iter().map(|sample| Holdout::new(sample, &window.split.test)), window.train().mean_label())
    }

    fn forecasts(&self, model: &dyn Model) -> Vec<f64> {
        self.holdouts.iter().flat_map(|holdout| model.forecast(holdout.rows())).collect()
    }

    fn errors(&self, forecasts: &[f64]) -> Vec<f64> {
        izip!(forecasts, &self.outcomes.actual).map(|(forecast, actual)| forecast - actual).collect()
    }

    fn mean_squared_error(&self, forecasts: &[f64]) -> f64 {
        let errors = self.errors(forecasts);
        dot(&errors, &errors) / errors.len() as f64
    }
}

impl Backtest<'_> {
    /// Enough fresh draws to judge one split's model.
    fn fresh_for(&self, window: &Window) -> Result<Vec<Rc<Sample>>> {
        // Or one model would have two truths.
        if self.splits.count() == 1 {
            return self.fresh_samples();
        }
        self.session.fresh_samples(4000_usize.div_ceil(self.tests.row_count(&window.split.test)))
    }

    /// `None` unless the split's model is an average.
    pub fn members(&self, split: usize) -> Result<Option<Members>> {
        let Some(Fit { window, model }) = self.fit(split)?.filter(|_| self.learner.select().is_none()) else {
            return Ok(None);
        };
        let (train, fresh) = (window.train(), self.fresh_for(&window)?);
        let Some(lineup) = self.learner.lineup(&train, self.context(&window))? else { return Ok(None) };
        let (tested, truth) =
            (Trial::on_test_dates(std::slice::from_ref(&self.tests), &window), Trial::on_test_dates(&fresh, &window));
        let judge = if fresh.is_empty() { &tested } else { &truth };
        let error = |model: &dyn Model| judge.mean_squared_error(&judge.forecasts(model));
        let typical_member =
            mean(&model.members().iter().map(|member| error(&**member)).collect_vec()).unwrap_or(f64::NAN);
        let seen = seen_by(&lineup);
        let unseen = seen.iter().any(|own| *own != window.split.train).then(|| {
            let fresh = Forecasts { predicted: truth.forecasts(&*model), ..truth.outcomes.clone() };
            Unseen {
                votes: self.votes(&train, model.members(), &seen),
                truth: Ledger::new(&fresh, self.session.scoring()).scores(),
            }
        });
        Ok(Some(Members {
            split,
            count: lineup.count,
            forecasts: model
                .members()
                .iter()
                .take(MOST_DRAWN)
                .map(|member| Numbers(tested.forecasts(&**member)))
                .collect(),
            seen: seen.iter().take(MOST_DRAWN).map(|periods| periods.stretches().to_vec()).collect(),
            errors: Errors { typical_member, ensemble: error(&*model) },
            tested: Forecasts { predicted: tested.forecasts(&*model), ..tested.outcomes.clone() },
            unseen,
        }))
    }

    fn votes(&self, train: &Train, members: &[Box<dyn Model>], seen: &[Periods]) -> [Vote; 3] {
        let (own, all, purge) =
            (Trial::new([train.holdout()], train.mean_label()), train.periods(), train.reach().overlap());
        let rows = own.outcomes.len();
        let mut tallies = [(); 3].map(|()| (vec![(0.0, 0.0); rows], vec![0.0; all.len()]));
        for (member, seen) in members.iter().zip(seen) {
            let (forecasts, near) = (own.forecasts(&**member), seen.widened(purge, purge, all.hull().end));
            for (may_vote, (sums, voters)) in
                [seen.clone(), all.without(seen), all.without(&near)].iter().zip(&mut tallies)
            {
                izip!(all.iter(), voters)
                    .filter(|(period, _)| may_vote.contains(*period))
                    .for_each(|(_, count)| *count += 1.0);
                for (_, forecast, (sum, count)) in izip!(&own.outcomes.period, &forecasts, sums)
                    .filter(|(period, ..)| may_vote.contains(**period as Period))
                {
                    (*sum, *count) = (*sum + forecast, *count + 1.0);
                }
            }
        }
        tallies.map(|(sums, voters)| {
            let voted =
                Forecasts { predicted: sums.iter().map(|(sum, count)| sum / count).collect(), ..own.outcomes.clone() };
            let ledger = Ledger::of_rows(
                &voted,
                sums.iter().positions(|&(_, count)| count > 0.0),
                crate::score::Forecaster::Model,
                self.session.scoring(),
            );
            Vote { scores: ledger.scores(), voters: Numbers(voters) }
        })
    }

    /// Fits one member of the split's average again, telling `on_loss` how its training goes.
    pub fn watch(&self, split: usize, member: usize, on_loss: &dyn Fn(f64)) -> Result<()> {
        let Some(window) = self.window(split)? else { return Ok(()) };
        let (train, context) = (window.train(), Context { on_loss, ..self.context(&window) });
        match self.learner.lineup(&train, context)? {
            Some(lineup) if member < lineup.count => (lineup.member)(member).fit().map(drop),
            Some(_) => Ok(()),
            None => self.learner.fit(&train, context).map(drop),
        }
    }

    pub fn company(&self, splits: &[usize]) -> Result<Company> {
        let mut company = Company::default();
        for fit in self.fits(splits.iter().copied()) {
            let Fit { window, model } = fit?;
            let tested = Trial::on_test_dates(std::slice::from_ref(&self.tests), &window);
            let errors = model
                .members()
                .iter()
                .take(MOST_DRAWN)
                .chain([&model])
                .map(|model| tested.errors(&tested.forecasts(&**model)))
                .collect_vec();
            let line = if let Combination::Learned(combiner) = model.combination() { combiner.line() } else { None };
            company.merge(Company {
                rows: tested.outcomes.len(),
                sums: errors.iter().map(|own| own.iter().sum()).collect(),
                products: errors.iter().cartesian_product(&errors).map(|(a, b)| dot(a, b)).collect(),
                weights: Vec::from_iter(
                    line.map(|line| {
                        (window.index, line.slopes.iter().map(|(_, slope)| slope.unwrap_or(0.0)).collect())
                    }),
                ),
            });
        }
        Ok(company)
    }

    /// `None` unless the split's model is boosted.
    pub fn rounds(&self, split: usize) -> Result<Option<Rounds>> {
        const MOST_STEPS: usize = 200_000;
        let Some(Fit { window, model }) = self.fit(split)? else { return Ok(None) };
        let Combination::Rounds { start, rate, kept } = model.combination() else { return Ok(None) };
        let (fresh, (fitted, kept_back)) =
            (self.fresh_for(&window)?, self.entrant(&window, None)?.1.stopping_early(self.learner.early_stopping())?);
        let trials = [
            Trial::new([fitted.holdout()], start),
            Trial::new(kept_back.map(|later| later.holdout()), start),
            Trial::on_test_dates(std::slice::from_ref(&self.tests), &window),
            Trial::on_test_dates(&fresh, &window),
        ];
        let errors = trials.each_ref().map(|trial| {
            let mut sums = vec![start; trial.outcomes.len()];
            let mut errors = vec![trial.mean_squared_error(&sums)];
            for round in model.members() {
                sums.iter_mut().zip(trial.forecasts(&**round)).for_each(|(sum, step)| *sum += rate * step);
                errors.push(trial.mean_squared_error(&sums));
            }
            Numbers(if sums.is_empty() { Vec::new() } else { errors })
        });
        let (own, design) = (&trials[0], fitted.design());
        let stride = own.outcomes.len().div_ceil((MOST_STEPS / model.members().len()).min(400));
        let some = |values: &[f64]| Numbers(values.iter().copied().step_by(stride).collect());
        let features = fitted
            .columns()
            .iter()
            .take(MOST_DRAWN)
            .enumerate()
            .map(|(position, &column)| (fitted.name(column).to_owned(), some(design.feature(position))));
        let steps = model.members().iter().map(|round| some(&own.forecasts(&**round))).collect();
        Ok(Some(Rounds {
            start,
            rate,
            kept,
            errors,
            features: features.collect(),
            labels: some(&own.outcomes.actual),
            steps,
        }))
    }
}

fn seen_by(lineup: &Lineup) -> Vec<Periods> {
    (0..lineup.count).map(|index| (lineup.member)(index).train.drawn_periods()).collect()
}
