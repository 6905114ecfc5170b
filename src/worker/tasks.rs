//! Everything that the page can ask of the engine. Each task is short, and names what it gives back.

use super::packed::Packed;
use super::protocol::{Reply, send};
use crate::bulk::{Bytes, Numbers};
use crate::classroom::homework::HandIn;
use crate::classroom::marking::{self, Marks};
use crate::ensemble::select::Choice;
use crate::experiment::anatomy::{Company, Members, Rounds};
use crate::experiment::bootstrap::{OneDraw, Outline};
use crate::experiment::decomposition::{BiasVariance, Decomposition};
use crate::experiment::propose::Proposal;
use crate::experiment::results::{Breakdown, Resample, Scorecard};
use crate::experiment::selection::{Track, Validation};
use crate::experiment::study::{Claim, Variant};
use crate::experiment::tables::{Kit, Table};
use crate::experiment::verdict::Verdict;
use crate::experiment::vintages::{Known, Releases};
use crate::experiment::{Layout, Leak, Opening, Part, Session, Tested};
use crate::model::report::{Report, Term};
use crate::refusal::{Refusal, Result};
use crate::resample::Scheme;
use crate::sample::Forecasts;
use crate::score::{Metric, Paired, Uncertainty};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

pub trait Task: Serialize {
    const NAME: &'static str;
    type Output: DeserializeOwned;
}

macro_rules! tasks {
    ($session:ident; $($name:ident { $($field:ident: $type:ty),* } -> $output:ty = $work:expr;)*) => {
        $(
            #[derive(Serialize, Deserialize)]
            pub struct $name { $(pub $field: $type),* }

            impl Task for $name {
                const NAME: &'static str = stringify!($name);
                type Output = $output;
            }
        )*

        pub(super) fn perform(task: &str, input: Packed, $session: &Session) -> Result<Packed> {
            match task {
                $(stringify!($name) => {
                    let $name { $($field),* } = input.unpack()?;
                    let output: $output = $work;
                    Ok(Packed::new(&output))
                })*
                _ => Err(Refusal::new("The page and its worker do not match. Reload the page.")),
            }
        }
    };
}

tasks! {
    session;
    Open { with_layout: bool, wanted: Vec<bool> } -> (Option<Layout>, Result<Opening>) = (with_layout.then(|| session.layout()).transpose()?, session.opening(&wanted));
    Test { run: usize, part: Part, with_truth: bool } -> Tested = session.backtest(run)?.test(&part, with_truth)?;
    Score { forecasts: Arc<Forecasts> } -> Scorecard = session.scorecard(&forecasts);
    Judge { run: usize, forecasts: Arc<Forecasts>, metric: Option<Metric> } -> Verdict = session.backtest(run)?.verdict(&forecasts, metric)?;
    Propose {} -> Proposal = session.proposal()?;
    Doubt { run: usize, forecasts: Arc<Forecasts> } -> Uncertainty = session.backtest(run)?.uncertainty(&forecasts);
    Pair { first: Arc<Forecasts>, second: Arc<Forecasts> } -> Paired = session.paired([&first, &second]);
    CostOf { leak: Leak, run: usize, forecasts: Arc<Forecasts> } -> Paired = session.cost_of(leak, run, &forecasts)?;
    BreakDown { run: usize, forecasts: Arc<Forecasts> } -> Breakdown = session.backtest(run)?.breakdown(&forecasts);
    Today { run: usize } -> (Forecasts, Option<Choice>) = session.backtest(run)?.today()?;
    Inspect { run: usize, split: usize } -> Option<Arc<Report>> = session.backtest(run)?.fit(split)?.map(|fit| fit.report().into());
    Estimate { run: usize, splits: Vec<usize> } -> Vec<(usize, Vec<Term>)> = session.backtest(run)?.estimates(&splits)?;
    Draw { run: usize, split: usize, member: usize } -> Option<Resample> = session.backtest(run)?.resample(split, member)?;
    TakeApart { run: usize, split: usize } -> Option<Members> = session.backtest(run)?.members(split)?;
    Watch { run: usize, split: usize, member: usize } -> bool = session.backtest(run)?.watch(split, member, &|loss| send(&Reply::Progress(loss))).is_ok();
    Accompany { run: usize, splits: Vec<usize> } -> Company = session.backtest(run)?.company(&splits)?;
    Boost { run: usize, split: usize } -> Option<Rounds> = session.backtest(run)?.rounds(split)?;
    Decompose { run: usize, study: BiasVariance } -> Option<Decomposition> = session.backtest(run)?.decomposition(&study)?;
    TrackCandidate { run: usize, candidate: usize } -> Track = session.backtest(run)?.track(candidate)?;
    Validate { run: usize, split: usize, wanted: Range<usize> } -> Vec<Validation> = session.backtest(run)?.validations(split, wanted)?;
    InspectValidation { run: usize, split: usize, index: usize, candidate: usize } -> Option<Arc<Report>> = session.backtest(run)?.validation_report(split, index, candidate)?;
    ListReleases { column: String, entity: usize } -> Releases = session.releases(&column, entity)?;
    ListKnown { as_of: usize, revised: bool } -> Known = session.known(as_of, revised)?;
    Trial { variant: Variant } -> Vec<Claim> = session.trial(&variant)?;
    OutlineScheme { scheme: Scheme } -> Outline = session.resampling(session.bootstrap_study()?, scheme)?.outline();
    DrawOne {} -> OneDraw = session.last_draw()?;
    DrawMany { scheme: Scheme, resamples: Range<usize> } -> Numbers = Numbers(session.resampling(session.bootstrap_study()?, scheme)?.draws(resamples));
    TrueStatistic {} -> Option<f64> = session.true_statistic(session.bootstrap_study()?)?;
    Cover { scheme: Scheme, truth: f64, worlds: Range<usize> } -> usize = session.covered(session.bootstrap_study()?, scheme, truth, worlds)?;
    Deflate { forecasts: Arc<Forecasts>, tried: usize } -> Option<f64> = marking::deflated(session, &forecasts, tried);
    MarkHomework { file: String } -> Marks = HandIn::expected(file.as_bytes())?.mark()?;
    Gather { run: usize } -> Kit = session.kit(run)?;
    Write { table: Table, known: Vec<Tested> } -> Bytes = Bytes(session.table(table, &known)?);
}
