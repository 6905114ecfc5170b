//! The band of luck: what the same forecasts would score if they had nothing to do with the
//! outcomes.

use super::interval::{around, possible, t_quantile};
use super::sums::ScoreSums;
use super::{DateSums, Metric, PerMetric};
use crate::stats::{Interval, centred, dot};

const MOST_BLOCKS: usize = 60;

impl DateSums {
    /// Each score's centre, give or take Student's t times the standard error of the score less
    /// that centre. The error is found by leaving out one block of dates at a time.
    pub fn luck(&self) -> PerMetric<Interval> {
        // A quantity is judged by its lead over the strongest baseline instead.
        let Some(block) = self.block().filter(|_| !self.scoring.is_quantity) else {
            return PerMetric::default();
        };
        let entries = self.entries.len();
        let count = (entries / block).min(MOST_BLOCKS);
        let blocks: Vec<ScoreSums> = (0..count)
            .map(|index| {
                self.entries[index * entries / count..(index + 1) * entries / count].iter().sum()
            })
            .collect();
        let all_but: Vec<ScoreSums> = (0..count)
            .map(|index| blocks[..index].iter().chain(&blocks[index + 1..]).sum())
            .collect();
        let total: ScoreSums = blocks.iter().sum();
        // Where two folds train each other, a chance likeness between them pays in both, which
        // doubles the variance.
        let doubling = if self.scoring.trains_on_later_periods { 2.0 } else { 1.0 };
        // Estimating the centre takes a degree of freedom.
        let quantile = t_quantile(count - 1, self.tries);
        let baseline = total.closest_baseline(self.scoring);
        PerMetric::from_fn(|metric| {
            let error_of = |statistic: &dyn Fn(ScoreSums) -> Option<f64>| {
                let each = all_but.iter().map(|part| statistic(part.at_scale_of(&total)));
                let deviations = centred(&each.collect::<Option<Vec<f64>>>()?);
                Some(
                    (doubling * dot(&deviations, &deviations) * (count - 1) as f64 / count as f64)
                        .sqrt(),
                )
            };
            let score = |part: ScoreSums| part.score(metric, self.scoring);
            let mut error = error_of(&|part| {
                Some(score(part)? - part.score_without_skill(metric, self.scoring, baseline)?)
            })?;
            if metric == Metric::UncentredCorrelation {
                // A slow forecast made of past returns shares them with the mean outcome, which
                // biases this centre.
                error = error.max(error_of(&score)?);
            }
            let centre = total.score_without_skill(metric, self.scoring, baseline)?;
            Some(possible(metric, around(centre, quantile * error)))
        })
    }
}
