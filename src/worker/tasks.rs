//! Everything that the page can ask of the engine. Each task is short, and names what it gives
//! back.

use super::packed::Packed;
use super::protocol::{Reply, send};
use crate::bulk::{Bytes, Numbers};
use crate::classroom::homework::HandIn;
use crate::classroom::marking::{self, Marks};
use crate::classroom::own_data::{self, StudentsCopy};
use crate::data::summary::Profile;
use crate::experiment::{BiasVariance, Leak};
use crate::export::{self, ScriptInput, Table};
use crate::inspect::{
    self, Breakdown, Gain, Intervals, Known, Layout, MemberErrors, Members, Opening, Releases,
    Resample, Rounds, Step, Track, Validation,
};
use crate::judge::{self, Verdict};
use crate::model::report::{Report, Term};
use crate::propose::{self, Proposal};
use crate::refusal::{Refusal, Result};
use crate::resample::Scheme;
use crate::run::{OpenForecasts, Part, Scorecard, Session, Tested};
use crate::sample::{Forecasts, formula};
use crate::score::accuracy::Comparison;
use crate::score::{Forecaster, Metric, Paired, Uncertainty};
use crate::study::{self, Claim, Decomposition, OneDraw, Outline, Variant};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

pub trait Task: Serialize {
    const NAME: &'static str;
    type Output: DeserializeOwned;
}

/// The answer to [`Open`]. The data can be drawn even if the runs are refused.
#[derive(Serialize, Deserialize)]
pub struct Opened {
    pub layout: Option<Layout>,
    pub opening: Result<Opening>,
}

/// Defines a struct for each task, and the function that performs them all.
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
    Open { with_layout: bool, wanted: Vec<bool> } -> Opened = Opened {
        layout: with_layout.then(|| inspect::layout(session)).transpose()?,
        opening: inspect::opening(session, &wanted),
    };
    Test { run: usize, part: Part, with_truth: bool } -> Tested =
        session.backtest(run)?.test(&part, with_truth)?;
    Score { forecasts: Arc<Forecasts> } -> Scorecard = session.scorecard(&forecasts);
    Judge { run: usize, forecasts: Arc<Forecasts>, metric: Option<Metric> } -> Verdict =
        judge::verdict(&session.backtest(run)?, &forecasts, metric)?;
    FitRuns {} -> Proposal = Proposal { experiment: propose::carry::fitted(session), notes: vec![] };
    Propose {} -> Proposal = propose::vetted(session)?;
    EstimateUncertainty { run: usize, forecasts: Arc<Forecasts> } -> Uncertainty =
        session.backtest(run)?.uncertainty(&forecasts);
    CompareRuns { first: Arc<Forecasts>, second: Arc<Forecasts> } -> Paired =
        session.paired([&first, &second]);
    CostOf { leak: Leak, run: usize, forecasts: Arc<Forecasts> } -> Paired =
        inspect::cost_of(session, leak, run, &forecasts)?;
    BreakDown { run: usize, forecasts: Arc<Forecasts> } -> Breakdown =
        inspect::breakdown(&session.backtest(run)?, &forecasts);
    MeasureGain { forecasts: Arc<Forecasts>, against: Option<Forecaster> } -> Gain =
        inspect::gain(session, &forecasts, against);
    CheckIntervals { run: usize, forecasts: Arc<Forecasts> } -> Option<Intervals> =
        inspect::intervals(&session.backtest(run)?, &forecasts)?;
    LookAhead { run: usize, steps: usize } -> Step = inspect::step(session, run, steps)?;
    TryFormula { name: String, text: String } -> Profile = {
        let history = session.history();
        Profile::alone(history, &formula::column(history, &name, &text)?)
    };
    Today { run: usize, tested: Arc<Forecasts> } -> OpenForecasts =
        session.backtest(run)?.today(&tested)?;
    InspectFit { run: usize, split: usize } -> Option<Arc<Report>> =
        session.backtest(run)?.fit(split)?.map(|fit| fit.report().into());
    EstimateSlopes { run: usize, splits: Vec<usize> } -> Vec<(usize, Vec<Term>)> =
        inspect::slopes(&session.backtest(run)?, &splits)?;
    DrawResample { run: usize, split: usize, member: usize } -> Option<Resample> =
        inspect::resample(&session.backtest(run)?, split, member)?;
    DrawAll { run: usize, split: usize, members: usize } -> Vec<Vec<Range<usize>>> =
        inspect::drawn_periods(&session.backtest(run)?, split, members)?;
    InspectMembers { run: usize, split: usize } -> Option<Members> =
        inspect::members(&session.backtest(run)?, split)?;
    WatchTraining { run: usize, split: usize, member: usize } -> bool =
        inspect::watch(&session.backtest(run)?, split, member, &report_progress).is_ok();
    CompareMembers { run: usize, splits: Vec<usize> } -> MemberErrors =
        inspect::member_errors(&session.backtest(run)?, &splits)?;
    InspectRounds { run: usize, split: usize } -> Option<Rounds> =
        inspect::rounds(&session.backtest(run)?, split)?;
    Decompose { run: usize, study: BiasVariance } -> Option<Decomposition> =
        study::decomposition(&session.backtest(run)?, &study)?;
    TrackCandidate { run: usize, candidate: usize } -> Track =
        inspect::track(&session.backtest(run)?, candidate)?;
    Validate { run: usize, split: usize, wanted: Range<usize> } -> Vec<Validation> =
        inspect::validations(&session.backtest(run)?, split, wanted)?;
    InspectValidation { run: usize, split: usize, index: usize, candidate: usize }
        -> Option<Arc<Report>> =
        inspect::validation_report(&session.backtest(run)?, split, index, candidate)?;
    ListReleases { column: String, entity: usize } -> Releases =
        inspect::releases(session, &column, entity)?;
    ListKnown { as_of: usize, revised: bool } -> Known = inspect::known(session, as_of, revised)?;
    Trial { variant: Variant } -> Vec<Claim> = study::trial(session, &variant)?;
    OutlineScheme { scheme: Scheme } -> Outline =
        resampling(session, scheme)?.outline();
    DrawOne {} -> OneDraw = study::last_draw(session)?;
    DrawMany { scheme: Scheme, resamples: Range<usize> } -> Numbers =
        Numbers(resampling(session, scheme)?.draws(resamples));
    TrueStatistic {} -> Option<f64> =
        study::true_statistic(session, study::bootstrap_study(session)?)?;
    CountCoverage { scheme: Scheme, truth: f64, worlds: Range<usize> } -> usize =
        study::covered(session, study::bootstrap_study(session)?, scheme, truth, worlds)?;
    TestAccuracy { forecasts: Vec<Arc<Forecasts>> } -> Vec<Comparison> =
        inspect::accuracy_tests(session, &forecasts.iter().map(Arc::as_ref).collect::<Vec<_>>());
    Deflate { forecasts: Arc<Forecasts>, tried: usize } -> Option<f64> =
        marking::deflated(session, &forecasts, tried);
    MarkHomework { file: String } -> Marks = HandIn::expected(file.as_bytes())?.mark(session)?;
    WriteStudentsCopy { after: String, omit: Vec<String> } -> StudentsCopy =
        own_data::students_copy(session, &after, &omit)?;
    PrepareScript { run: usize } -> ScriptInput = export::script_input(session, run)?;
    Write { table: Table, known: Vec<Tested> } -> Bytes =
        Bytes(export::table(session, table, &known)?);
}

fn report_progress(value: f64) {
    send(&Reply::Progress(value));
}

fn resampling(session: &Session, scheme: Scheme) -> Result<study::Resampling> {
    study::resampling(session, study::bootstrap_study(session)?, scheme)
}
