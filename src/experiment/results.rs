//! What is read off a run's forecasts and fits.

use super::{Backtest, Leak, Session};
use crate::ensemble::bagging;
use crate::model::report::{Term, estimates};
use crate::refusal::Result;
use crate::resample::{Block, Bootstrap};
use crate::sample::{Forecasts, Train};
use crate::score::{Forecaster, Ledger, Paired, Scores, Uncertainty};
use crate::split::Splitter;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scorecard {
    pub model: Scores,
    pub training_mean: Scores,
    pub always_long: Scores,
}

/// A run's result over time and over its splits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Breakdown {
    pub profit: Vec<(u32, f64)>,
    pub always_long_profit: Vec<(u32, f64)>,
    /// By first split. Where there are very many, neighbours are pooled.
    pub by_split: Vec<(usize, Scores)>,
    pub splits_per_group: usize,
    pub paths: Vec<Path>,
}

/// One whole backtest, pieced together from a combinatorial run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Path {
    pub scores: Scores,
    pub profit: Vec<(u32, f64)>,
}

/// What the members of one split drew from its training periods.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resample {
    pub split: usize,
    pub bootstrap: Bootstrap,
    pub block: usize,
    pub blocks: Vec<Block>,
    /// Each training period's mean label.
    #[serde(with = "crate::bulk")]
    pub labels: Vec<f64>,
}

impl Session {
    pub fn scorecard(&self, forecasts: &Forecasts) -> Scorecard {
        let scores = |forecaster| Ledger::of_rows(forecasts, 0..forecasts.len(), forecaster, self.scoring()).scores();
        Scorecard {
            model: scores(Forecaster::Model),
            training_mean: scores(Forecaster::TrainingMean),
            always_long: scores(Forecaster::AlwaysLong),
        }
    }

    pub fn uncertainty(&self, forecasts: &Forecasts) -> Uncertainty {
        Ledger::new(forecasts, self.scoring()).uncertainty(self.seed().named("intervals"))
    }

    pub fn paired(&self, runs: [&Forecasts; 2]) -> Paired {
        Paired::new(runs, self.scoring(), self.seed().named("intervals"))
    }

    /// A run's `forecasts` against those of its twin without `leak`.
    pub fn cost_of(&self, leak: Leak, run: usize, forecasts: &Forecasts) -> Result<Paired> {
        let mut honest = self.experiment.clone();
        honest.runs[run] = honest.runs[run].twin(leak);
        Ok(self.paired([forecasts, &self.varied(honest)?.backtest(run)?.test_all(false)?.claimed]))
    }
}

impl Backtest<'_> {
    pub fn breakdown(&self, forecasts: &Forecasts) -> Breakdown {
        const MOST_GROUPS: usize = 200;
        let ledger = |rows, forecaster| Ledger::of_rows(forecasts, rows, forecaster, self.session.scoring());
        let splits_per_group = self.splits.count().div_ceil(MOST_GROUPS);
        let group = |first: usize| {
            let rows = forecasts.rows_of(first).start..forecasts.rows_of(first + splits_per_group - 1).end;
            (!rows.is_empty()).then(|| (first, ledger(rows, Forecaster::Model).scores()))
        };
        Breakdown {
            profit: ledger(0..forecasts.len(), Forecaster::Model).cumulative_profit(),
            always_long_profit: ledger(0..forecasts.len(), Forecaster::AlwaysLong).cumulative_profit(),
            by_split: (0..self.splits.count()).step_by(splits_per_group).filter_map(group).collect(),
            splits_per_group,
            paths: self.paths(forecasts).take(MOST_GROUPS).collect(),
        }
    }

    /// Empty unless the split is combinatorial.
    pub fn paths(&self, forecasts: &Forecasts) -> impl Iterator<Item = Path> {
        let span = &self.session.prepared.span;
        let paths =
            if let Splitter::Combinatorial(scheme) = &self.run.split { scheme.paths(span.len()) } else { Vec::new() };
        paths.into_iter().map(move |pieces| {
            let rows = pieces.into_iter().flat_map(|(split, block)| {
                forecasts
                    .rows_of(split)
                    .filter(move |&row| block.contains(&(forecasts.period[row] as usize - span.start)))
            });
            let ledger = Ledger::of_rows(forecasts, rows, Forecaster::Model, self.session.scoring());
            Path { scores: ledger.scores(), profit: ledger.cumulative_profit() }
        })
    }

    /// The estimates of each of `splits` that was fitted.
    pub fn estimates(&self, splits: &[usize]) -> Result<Vec<(usize, Vec<Term>)>> {
        self.fits(splits.iter().copied()).map_ok(|fit| (fit.index, estimates(&*fit.model, &fit.train()))).collect()
    }

    /// What `member` drew in `split`, or would draw if the model were bagged.
    pub fn resample(&self, split: usize, member: usize) -> Result<Option<Resample>> {
        let periods = self.splits.get(split.min(self.splits.count() - 1));
        let Some(sample) = self.training(&periods)? else { return Ok(None) };
        let bagging = self.learner.bagging();
        let (train, bootstrap) =
            (Train::new(&sample, periods.train), bagging.map(|bagging| bagging.bootstrap).unwrap_or_default());
        let sampler = bagging::sampler(bootstrap, &train);
        Ok(Some(Resample {
            split,
            bootstrap,
            block: sampler.block(),
            blocks: bagging::resample(&train, sampler, self.seed(split), member).0,
            labels: train.label_series(),
        }))
    }
}
