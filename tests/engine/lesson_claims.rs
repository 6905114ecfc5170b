//! Each lesson's main claim, on the lesson's own experiment, in worlds that its text was not
//! written against.

use crate::support::*;
use hindsight::course::COURSE;
use hindsight::experiment::{Experiment, Study};
use hindsight::inspect;
use hindsight::resample::Scheme;
use hindsight::run::Session;
use hindsight::score::{Forecaster, Metric};
use hindsight::stats::{centred, dot, mean};
use hindsight::study::{self, Claim, Variant};
use itertools::Itertools;

/// The lesson's first step that runs many worlds.
fn many_worlds(slug: &str) -> Session {
    let lesson = COURSE.lesson(slug).unwrap().1;
    let mut experiments =
        lesson.steps.iter().map(|step| lesson.start(step.setup().unwrap()).unwrap().0);
    open(experiments.find(|own| matches!(own.study, Some(Study::Worlds(_)))).unwrap(), b"").unwrap()
}

/// For each of `runs`, what `read` finds in each world. It is given the lesson's own score.
fn over_worlds<const N: usize>(
    slug: &str,
    runs: [&str; N],
    count: u32,
    read: fn(&Claim, f64, f64) -> f64,
) -> [Vec<f64>; N] {
    let session = many_worlds(slug);
    let metric = session.experiment.metric.unwrap();
    let trials = (1000..1000 + count)
        .map(|seed| study::trial(&session, &Variant { seed, change: None }).unwrap())
        .collect_vec();
    runs.map(|name| {
        let claims =
            trials.iter().map(|claims| &claims[session.experiment.run_named(name).unwrap()]);
        claims
            .map(|own| read(own, own.claimed.get(metric).unwrap(), own.truth.get(metric).unwrap()))
            .collect()
    })
}

/// A coin would put the first ahead in 13 of 15 worlds less than once in 250 times.
#[track_caller]
fn assert_ahead(slug: &str, runs: [&str; 2], read: fn(&Claim, f64, f64) -> f64) {
    let [first, second] = over_worlds(slug, runs, 15, read);
    let wins = first.iter().zip(&second).filter(|(first, second)| first > second).count();
    assert!(wins >= 13, "{slug}: {wins} of 15");
}

#[test]
fn the_leaking_run_claims_more() {
    let claim = |_: &Claim, claim, _| claim;
    assert_ahead("shuffling", ["Shuffled", "Forward"], claim);
    assert_ahead("purging", ["Unpurged", "Purged"], claim);
    assert_ahead("peeking", ["Peeking", "Honest"], claim);
    assert_ahead("vintages", ["Revised", "Honest"], claim);
}

#[test]
fn the_recommended_model_is_truly_better() {
    let truth = |_: &Claim, _, truth| truth;
    assert_ahead("windows", ["Rolling", "Anchored"], truth);
    assert_ahead("committee", ["Committee", "Single"], truth);
    assert_ahead("bagging", ["Bagged", "Single"], truth);
    assert_ahead("stacking", ["Honest", "Naive"], truth);
    assert_ahead("boosting", ["Stopped", "Endless"], truth);
}

#[test]
fn one_hold_out_scatters_more() {
    let scatter = |scores: Vec<f64>| dot(&centred(&scores), &centred(&scores)).sqrt();
    let [single, forward] =
        over_worlds("walk-forward", ["Holdout", "Forward"], 60, |_, claim, _| claim).map(scatter);
    assert!(single > 1.4 * forward, "{single} against {forward}");
}

#[test]
fn more_candidates_flatter_the_winner_more() {
    let gap = |own: &Claim, _, truth| own.validated.unwrap() - truth;
    let [many, few] =
        over_worlds("winners-curse", ["Twenty", "Two"], 20, gap).map(|gaps| mean(&gaps).unwrap());
    assert!(many > 0.03 && many > few + 0.015, "{many} against {few}");
}

#[test]
fn blocks_cover_far_better_than_single_periods() {
    let session =
        open(COURSE.lesson("bootstrap").unwrap().1.experiment("memory").unwrap(), b"").unwrap();
    let Some(Study::Bootstrap(study)) = &session.experiment.study else { unreachable!() };
    assert_eq!(study::true_statistic(&session, study).unwrap(), Some(0.0));
    let [single, blocks] = [Scheme::Iid, Scheme::Circular]
        .map(|scheme| study::covered(&session, study, scheme, 0.0, 0..200).unwrap());
    assert!(single < 120 && blocks > 160, "{single} and {blocks} of 200");
}

/// The experiment of the lesson's `step`, in 15 other worlds.
fn other_worlds(slug: &str, step: usize) -> impl Iterator<Item = Session> {
    let lesson = COURSE.lesson(slug).unwrap().1;
    let experiment = lesson.start(lesson.steps[step].setup().unwrap()).unwrap().0;
    (1000..1015).map(move |seed| open(Experiment { seed, ..experiment.clone() }, b"").unwrap())
}

#[test]
fn a_tree_loses_to_last_year_and_smoothing_beats_it() {
    let wins = |step| {
        let beats = |session: &Session| {
            let card = session.scorecard(&forecasts(session, 0));
            card.model.get(Metric::Mae) < card.baseline(Forecaster::SeasonalNaive).get(Metric::Mae)
        };
        other_worlds("last-year", step).filter(beats).count()
    };
    assert!(wins(0) <= 2 && wins(2) >= 13);
}

#[test]
fn only_the_intervals_from_test_errors_hold() {
    for session in other_worlds("intervals", 0) {
        let found = inspect::intervals(&session.backtest(0).unwrap(), &forecasts(&session, 0));
        let found = found.unwrap().unwrap();
        assert_near(found.honest.held.unwrap(), 0.9, 0.07);
        assert!(found.from_residuals.held.unwrap() < 0.8);
    }
}
