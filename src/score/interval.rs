//! How sure a score is. Dates are resampled in blocks, because neighbouring labels overlap
//! and the rows of one date share their shocks.

use super::sums::{ScoreSums, TERMS};
use super::{DateSums, Forecaster, Metric, PerMetric, Scores, Scoring};
use crate::random::Seed;
use crate::resample::{BlockLengths, BlockSums, Sampler, Scheme};
use crate::sample::Forecasts;
use crate::stats::Interval;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use std::collections::BTreeSet;

const RESAMPLES: usize = 1000;
/// Blocks span this many horizons, so that little of the overlap crosses from one to the next.
const HORIZONS_PER_BLOCK: usize = 4;
const FEWEST_BLOCKS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Uncertainty {
    /// Where the score could have fallen on other dates.
    pub interval: PerMetric<Interval>,
    /// Where these forecasts would score 19 times in 20 if they were unrelated to the outcomes.
    pub luck: PerMetric<Interval>,
    /// The dates in a block. `None` if there are too few independent labels to tell anything.
    pub block: Option<usize>,
}

/// Two runs on the test periods that they share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paired {
    pub shared_periods: usize,
    pub scores: [Scores; 2],
    /// For the first run's score less the second's.
    pub interval: PerMetric<Interval>,
}

impl DateSums {
    /// In entries. `None` if even blocks of two horizons would be too few.
    pub(super) fn block(&self) -> Option<usize> {
        let entries = self.entries.len();
        let horizon = self.scoring.horizon.div_ceil(self.dates_per_entry);
        let profits = self.entries.iter().map(|entry| entry.profit).collect_vec();
        let estimated =
            BlockLengths::of(&profits).circular.max(libm::cbrt(entries as f64)).round() as usize;
        let longest = entries / FEWEST_BLOCKS;
        (longest >= 2 * horizon).then(|| estimated.max(HORIZONS_PER_BLOCK * horizon).min(longest))
    }

    /// Scores of circular block resamples. Ledgers with the same dates and seed draw the same
    /// blocks.
    fn resampled(&self, block: usize, seed: Seed) -> Vec<Scores> {
        let sums = BlockSums::new(&self.entries.iter().map(|entry| entry.terms()).collect_vec());
        let sampler = Sampler::new(Scheme::Circular, self.entries.len(), block);
        let resample = |index| {
            let mut total = [0.0; TERMS];
            sampler.draw(seed.child(index).stream()).for_each(|block| sums.add(block, &mut total));
            Scores::from_fn(|metric| ScoreSums::from_terms(total).score(metric, self.scoring))
        };
        (0..RESAMPLES).map(resample).collect()
    }

    /// Whether there are enough independent labels to tell anything.
    pub fn is_long_enough(&self) -> bool {
        self.block().is_some()
    }

    pub fn uncertainty(&self, seed: Seed) -> Uncertainty {
        let Some(block) = self.block() else { return Uncertainty::default() };
        let unbounded = self.intervals(block, &self.resampled(block, seed));
        let interval = PerMetric::from_fn(|metric| {
            unbounded.get(metric).map(|interval| possible(metric, interval))
        });
        Uncertainty { interval, luck: self.luck(), block: Some(block * self.dates_per_entry) }
    }

    /// Percentile intervals, widened as Student's t is against the normal, since few blocks
    /// understate the spread.
    fn intervals(&self, block: usize, draws: &[Scores]) -> PerMetric<Interval> {
        const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;
        let count = self.entries.len() / block;
        let widening = t_quantile(count, self.tries) / NORMAL_QUANTILE
            * (count as f64 / (count - 1) as f64).sqrt();
        PerMetric::from_fn(|metric| {
            let draws = draws.iter().filter_map(|scores| scores.get(metric)).collect_vec();
            let Interval { lower, upper } = Interval::percentile(&draws)?;
            Some(around(lower.midpoint(upper), (upper - lower) / 2.0 * widening))
        })
    }
}

/// The two-sided 5% point for the mean of `count` blocks, shared among so many `tries`.
pub(super) fn t_quantile(count: usize, tries: usize) -> f64 {
    StudentsT::new(0.0, 1.0, (count - 1) as f64)
        .map_or(f64::NAN, |t| t.inverse_cdf(1.0 - 0.025 / tries as f64))
}

pub(super) fn around(centre: f64, reach: f64) -> Interval {
    Interval { lower: centre - reach, upper: centre + reach }
}

/// The part of `interval` that the metric can take.
pub(super) fn possible(metric: Metric, interval: Interval) -> Interval {
    let floor = if metric.is_share() || metric.lower_is_better() { 0.0 } else { f64::NEG_INFINITY };
    let ceiling =
        if metric == Metric::Sharpe || metric.lower_is_better() { f64::INFINITY } else { 1.0 };
    Interval { lower: interval.lower.max(floor), upper: interval.upper.min(ceiling) }
}

impl Paired {
    pub fn new(runs: [&Forecasts; 2], scoring: Scoring, seed: Seed) -> Self {
        let [first, second] = runs.map(|run| run.period.iter().copied().collect::<BTreeSet<u32>>());
        let shared = &first & &second;
        let ledgers = runs.map(|run| {
            DateSums::of_rows(
                run,
                run.period.iter().positions(|period| shared.contains(period)),
                Forecaster::Model,
                scoring,
            )
        });
        Self::of(ledgers.each_ref(), shared.len(), seed)
    }

    /// Of two ledgers over the same dates.
    pub fn of(ledgers: [&DateSums; 2], shared_periods: usize, seed: Seed) -> Self {
        let interval = ledgers[0].block().max(ledgers[1].block()).map(|block| {
            let [first, second] = ledgers.map(|date_sums| date_sums.resampled(block, seed));
            let differences = first
                .iter()
                .zip(&second)
                .map(|(a, b)| Scores::from_fn(|metric| Some(a.get(metric)? - b.get(metric)?)));
            ledgers[0].intervals(block, &differences.collect_vec())
        });
        Self {
            shared_periods,
            scores: ledgers.map(DateSums::scores),
            interval: interval.unwrap_or_default(),
        }
    }

    pub fn difference(&self, metric: Metric) -> Option<f64> {
        Some(self.scores[0].get(metric)? - self.scores[1].get(metric)?)
    }
}
