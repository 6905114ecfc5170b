use super::scored_rows::{MOST_DRAWN, ScoredRows};
use crate::bulk::Numbers;
use crate::model::{Context, Learner, Lineup, Model};
use crate::refusal::Result;
use crate::run::{Backtest, Fit};
use crate::sample::{Forecasts, Train};
use crate::score::{DateSums, Scores};
use crate::stats::mean;
use crate::time::{Period, Periods};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};
use std::ops::Range;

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
            + (self.typical_member - self.ensemble) * (count - size) as f64
                / (size * (count - 1).max(1)) as f64
    }
}

/// The training rows, each forecast by some of the members.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unseen {
    /// By those that trained on the row.
    pub in_sample: Vote,
    /// By those that did not.
    pub plain: Vote,
    /// By those that saw nothing within the purge of it.
    pub purged: Vote,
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

/// `None` unless the split's model is an average.
pub fn members(backtest: &Backtest, split: usize) -> Result<Option<Members>> {
    let Some(Fit { window, model }) =
        backtest.fit(split)?.filter(|_| backtest.learner.select().is_none())
    else {
        return Ok(None);
    };
    let train = window.train();
    let fresh = backtest.futures_alone(&window)?;
    let Some(lineup) = backtest.learner.lineup(&train, backtest.context(&window))? else {
        return Ok(None);
    };
    let tested = ScoredRows::on_test_dates(&backtest.tests, &window);
    let truth = ScoredRows::on_futures(&fresh, &window);
    let judge = if fresh.is_none() { &tested } else { &truth };
    let error = |model: &dyn Model| judge.mean_squared_error(&judge.forecasts(model));
    let typical_member = mean(&model.members().iter().map(|member| error(&**member)).collect_vec())
        .unwrap_or(f64::NAN);
    let seen = seen_by(&lineup);
    let unseen = seen.iter().any(|own| *own != window.split.train).then(|| {
        let fresh = Forecasts { predicted: truth.forecasts(&*model), ..truth.outcomes.clone() };
        let [in_sample, plain, purged] = count_votes(backtest, &train, model.members(), &seen);
        Unseen {
            in_sample,
            plain,
            purged,
            truth: DateSums::new(&fresh, backtest.session.scoring()).scores(),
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

fn count_votes(
    backtest: &Backtest,
    train: &Train,
    members: &[Box<dyn Model>],
    seen: &[Periods],
) -> [Vote; 3] {
    let own = ScoredRows::new([train.holdout()], train.mean_label());
    let all = train.periods();
    let purge = train.reach().overlap();
    let rows = own.outcomes.len();
    let mut tallies = [(); 3].map(|()| (vec![(0.0, 0.0); rows], vec![0.0; all.len()]));
    for (member, seen) in members.iter().zip(seen) {
        let forecasts = own.forecasts(&**member);
        let near = seen.widened(purge, purge, all.hull().end);
        for (may_vote, (sums, voters)) in
            [seen.clone(), all.without(seen), all.without(&near)].iter().zip(&mut tallies)
        {
            for (_, count) in
                izip!(all.iter(), voters).filter(|(period, _)| may_vote.contains(*period))
            {
                *count += 1.0;
            }
            for (_, forecast, (sum, count)) in izip!(&own.outcomes.period, &forecasts, sums)
                .filter(|(period, ..)| may_vote.contains(**period as Period))
            {
                (*sum, *count) = (*sum + forecast, *count + 1.0);
            }
        }
    }
    tallies.map(|(sums, voters)| {
        let voted = Forecasts {
            predicted: sums.iter().map(|(sum, count)| sum / count).collect(),
            ..own.outcomes.clone()
        };
        let date_sums = DateSums::of_rows(
            &voted,
            sums.iter().positions(|&(_, count)| count > 0.0),
            crate::score::Forecaster::Model,
            backtest.session.scoring(),
        );
        Vote { scores: date_sums.scores(), voters: Numbers(voters) }
    })
}

/// Fits one member of the split's average again, telling `on_loss` how its training goes.
pub fn watch(
    backtest: &Backtest,
    split: usize,
    member: usize,
    on_loss: &dyn Fn(f64),
) -> Result<()> {
    let Some(window) = backtest.window(split)? else { return Ok(()) };
    let train = window.train();
    let context = Context { on_loss, ..backtest.context(&window) };
    match backtest.learner.lineup(&train, context)? {
        Some(lineup) if member < lineup.count => (lineup.member)(member).fit().map(drop),
        Some(_) => Ok(()),
        None => backtest.learner.fit(&train, context).map(drop),
    }
}

fn seen_by(lineup: &Lineup) -> Vec<Periods> {
    (0..lineup.count).map(|index| (lineup.member)(index).train.drawn_periods()).collect()
}

/// The votes of [`Unseen`] in its order, without the rest of [`members`].
pub fn votes(backtest: &Backtest, split: usize) -> Result<Option<[Vote; 3]>> {
    let Some(window) = backtest.window(split)? else { return Ok(None) };
    let train = window.train();
    let Some(lineup) = backtest.learner.lineup(&train, backtest.context(&window))? else {
        return Ok(None);
    };
    let seen = seen_by(&lineup);
    if seen.iter().all(|own| *own == window.split.train) {
        return Ok(None);
    }
    let model = backtest.fit_in(&window, None, None)?;
    Ok(Some(count_votes(backtest, &train, model.members(), &seen)))
}
