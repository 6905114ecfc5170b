//! A run's result over time, over its splits, and against its honest twin.

use crate::experiment::{Experiment, Leak};
use crate::refusal::Result;
use crate::run::{Backtest, Session};
use crate::sample::Forecasts;
use crate::score::{Account, DateSums, Forecaster, Paired, Scores};
use crate::split::Splitter;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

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

/// The run with `leak` against the run without it. `forecasts` are of whichever the run is.
pub fn cost_of(session: &Session, leak: Leak, run: usize, forecasts: &Forecasts) -> Result<Paired> {
    let mut other = Experiment::clone(&session.experiment);
    let leaks = session.experiment.runs[run].has(leak);
    if leaks {
        other.runs[run] = other.runs[run].without(leak)
    } else {
        other.runs[run].leaks.push(leak)
    }
    let twin = session.varied(other)?.backtest(run)?.test_all(false)?.claimed;
    Ok(session.paired(if leaks { [forecasts, &twin] } else { [&twin, forecasts] }))
}

pub fn breakdown(backtest: &Backtest, forecasts: &Forecasts) -> Breakdown {
    const MOST_GROUPS: usize = 200;
    let date_sums = |rows, forecaster| {
        DateSums::of_rows(forecasts, rows, forecaster, backtest.session.scoring())
    };
    let splits_per_group = backtest.splits.count().div_ceil(MOST_GROUPS);
    let group = |first: usize| {
        let rows =
            forecasts.rows_of(first).start..forecasts.rows_of(first + splits_per_group - 1).end;
        (!rows.is_empty()).then(|| (first, date_sums(rows, Forecaster::Model).scores()))
    };
    Breakdown {
        account: backtest.session.account(forecasts, 0..forecasts.len(), Forecaster::Model),
        always_long: backtest.session.account(
            forecasts,
            0..forecasts.len(),
            Forecaster::AlwaysLong,
        ),
        by_split: (0..backtest.splits.count())
            .step_by(splits_per_group)
            .filter_map(group)
            .collect(),
        splits_per_group,
        paths: paths(backtest, forecasts).take(MOST_GROUPS).collect(),
    }
}

/// Empty unless the split is combinatorial.
pub fn paths(backtest: &Backtest, forecasts: &Forecasts) -> impl Iterator<Item = Path> {
    let span = &backtest.session.prepared.span;
    let paths = if let Splitter::Combinatorial(scheme) = &backtest.run.split {
        scheme.paths(span.len())
    } else {
        Vec::new()
    };
    paths.into_iter().map(move |pieces| {
        let rows = pieces.into_iter().flat_map(|(split, block)| {
            forecasts
                .rows_of(split)
                .filter(move |&row| block.contains(&(forecasts.period[row] as usize - span.start)))
        });
        let rows = rows.collect_vec();
        let scores = DateSums::of_rows(
            forecasts,
            rows.iter().copied(),
            Forecaster::Model,
            backtest.session.scoring(),
        )
        .scores();
        Path {
            scores,
            account: backtest.session.account(forecasts, rows.into_iter(), Forecaster::Model),
        }
    })
}
