//! The tables of what a run's ensemble drew and learned.

use super::sheet::row;
use super::source::{RunRows, Source};
use crate::ensemble::bagging;
use crate::experiment::compose;
use crate::inspect;
use crate::refusal::Result;
use crate::score::Metric;

row! {
    struct WeightRow {
        split: usize,
        member: usize,
        name: String,
        weight: f64,
    }
}

/// Lists a stack's weights, where its combiner is a line.
pub fn weights(run: &Source, rows: &mut RunRows<WeightRow>) -> Result<()> {
    let Some(members) = run.backtest.run.model.listed_members() else { return Ok(()) };
    let names = compose::names(members);
    for fit in run.backtest.fits(0..run.plan.splits) {
        let fit = fit?;
        for (index, (weight, name)) in
            inspect::weights(&fit).into_iter().flatten().zip(&names).enumerate()
        {
            rows.push(WeightRow {
                split: fit.window.index + 1,
                member: index + 1,
                name: name.clone(),
                weight,
            });
        }
    }
    Ok(())
}

row! {
    struct OutOfBagRow {
        split: usize,
        scored_by: &'static str,
        metric: Metric,
        value: Option<f64>,
    }
}

/// Scores each split's training rows by the members that saw them, and by those that did not.
pub fn out_of_bag(run: &Source, rows: &mut RunRows<OutOfBagRow>) -> Result<()> {
    for (split, _) in run.splits() {
        let Some(votes) = inspect::votes(&run.backtest, split - 1)? else { continue };
        for (scored_by, vote) in ["in-sample", "plain", "purged"].into_iter().zip(votes) {
            for metric in Metric::ALL {
                rows.push(OutOfBagRow { split, scored_by, metric, value: vote.scores.get(metric) });
            }
        }
    }
    Ok(())
}

row! {
    struct BlockRow {
        split: usize,
        member: usize,
        first: String,
        periods: usize,
    }
}

/// Lists the blocks that each member of a bagged model drew, in the order of drawing.
pub fn resamples(run: &Source, rows: &mut RunRows<BlockRow>) -> Result<()> {
    let Some(settings) = run.backtest.run.model.bagging() else { return Ok(()) };
    for window in run.backtest.windows(0..run.plan.splits) {
        let window = window?;
        let train = window.train();
        let sampler = bagging::sampler(settings.bootstrap, &train);
        let periods: Vec<usize> = train.periods().iter().collect();
        // Early in a long run, this refuses by the size that the first splits promise.
        let each = settings.members * periods.len().div_ceil(sampler.block());
        rows.sheet.make_room(std::iter::repeat_n(each, run.plan.splits - window.index))?;
        for member in 0..settings.members {
            for block in
                bagging::resample(&train, &sampler, run.backtest.context(&window).seed, member)
                    .blocks
            {
                let first = run.date(periods[block.start]);
                rows.push(BlockRow {
                    split: window.index + 1,
                    member: member + 1,
                    first,
                    periods: block.length,
                });
            }
        }
    }
    Ok(())
}
