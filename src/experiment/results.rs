//! What is read off a run's forecasts and fits.

use super::{Backtest, Leak, Session};
use crate::ensemble::bagging;
use crate::model::report::{Term, estimates};
use crate::refusal::Result;
use crate::resample::{Block, Bootstrap};
use crate::sample::Forecasts;
use crate::score::{Account, Forecaster, Ledger, Paired, Scores, Scoring, Uncertainty};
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
    pub account: Account,
    pub always_long: Account,
    /// By first split. Where there are very many, neighbours are pooled.
    pub by_split: Vec<(usize, Scores)>,
    pub splits_per_group: usize,
    pub paths: Vec<Path>,
}

/// One whole backtest, pieced together from a combinatorial run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Path {
    pub scores: Scores,
    pub account: Account,
}

/// What the members of one split drew from its training periods.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resample {
    pub split: usize,
    #[serde(with = "crate::json")]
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

    pub fn account(&self, forecasts: &Forecasts, rows: impl Iterator<Item = usize>, forecaster: Forecaster) -> Account {
        self.experiment.trade.account(forecasts, rows, forecaster, self.scoring())
    }

    pub fn paired(&self, runs: [&Forecasts; 2]) -> Paired {
        Paired::new(runs, self.scoring(), self.seed().named("intervals"))
    }

    /// The run with `leak` against the run without it. `forecasts` are of whichever the run is.
    pub fn cost_of(&self, leak: Leak, run: usize, forecasts: &Forecasts) -> Result<Paired> {
        let (mut other, leaks) = (self.experiment.clone(), self.experiment.runs[run].has(leak));
        if leaks {
            other.runs[run] = other.runs[run].twin(leak)
        } else {
            other.runs[run].leaks.push(leak)
        }
        let twin = self.varied(other)?.backtest(run)?.test_all(false)?.claimed;
        Ok(self.paired(if leaks { [forecasts, &twin] } else { [&twin, forecasts] }))
    }
}

impl Backtest<'_> {
    pub fn ledger(&self, forecasts: &Forecasts) -> Ledger {
        let trains_on_later_periods = self.run.split.trains_on_later_periods();
        Ledger::new(forecasts, Scoring { trains_on_later_periods, ..self.session.scoring() })
    }

    pub fn uncertainty(&self, forecasts: &Forecasts) -> Uncertainty {
        self.ledger(forecasts).uncertainty(self.session.seed().named("intervals"))
    }

    pub fn breakdown(&self, forecasts: &Forecasts) -> Breakdown {
        const MOST_GROUPS: usize = 200;
        let ledger = |rows, forecaster| Ledger::of_rows(forecasts, rows, forecaster, self.session.scoring());
        let splits_per_group = self.splits.count().div_ceil(MOST_GROUPS);
        let group = |first: usize| {
            let rows = forecasts.rows_of(first).start..forecasts.rows_of(first + splits_per_group - 1).end;
            (!rows.is_empty()).then(|| (first, ledger(rows, Forecaster::Model).scores()))
        };
        Breakdown {
            account: self.session.account(forecasts, 0..forecasts.len(), Forecaster::Model),
            always_long: self.session.account(forecasts, 0..forecasts.len(), Forecaster::AlwaysLong),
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
            let rows = rows.collect_vec();
            let scores =
                Ledger::of_rows(forecasts, rows.iter().copied(), Forecaster::Model, self.session.scoring()).scores();
            Path { scores, account: self.session.account(forecasts, rows.into_iter(), Forecaster::Model) }
        })
    }

    /// The estimates of each of `splits` that was fitted.
    pub fn estimates(&self, splits: &[usize]) -> Result<Vec<(usize, Vec<Term>)>> {
        self.fits(splits.iter().copied())
            .map_ok(|fit| (fit.window.index, estimates(&*fit.model, &fit.window.train())))
            .collect()
    }

    /// What `member` drew in `split`, or would draw if the model were bagged.
    pub fn resample(&self, split: usize, member: usize) -> Result<Option<Resample>> {
        let Some(window) = self.window(split)? else { return Ok(None) };
        let bagging = self.learner.bagging();
        let (train, bootstrap) = (window.train(), bagging.map(|bagging| bagging.bootstrap).unwrap_or_default());
        let sampler = bagging::sampler(bootstrap, &train);
        Ok(Some(Resample {
            split,
            bootstrap,
            block: sampler.block(),
            blocks: bagging::resample(&train, &sampler, self.context(&window).seed, member).0,
            labels: train.label_series(),
        }))
    }
}
