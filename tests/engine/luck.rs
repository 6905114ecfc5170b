//! Bands and intervals, measured against what they promise.

use crate::invented::{Dice, cells, csv, months};
use crate::support::*;
use hindsight::judge::{self, Finding};
use hindsight::run::Session;
use hindsight::sample::Forecasts;
use hindsight::score::{DateSums, Metric};
use itertools::Itertools;
use serde_json::{Value, json};

const WORLDS: u32 = 400;

fn beats_its_band(date_sums: &DateSums) -> Vec<(Metric, bool)> {
    let scores = date_sums.scores();
    let luck = date_sums.luck();
    let beats = |metric: Metric| {
        let (score, band) = scores.get(metric).zip(luck.get(metric))?;
        Some((metric, metric.is_beyond(score, band)))
    };
    Metric::ALL.into_iter().filter_map(beats).collect()
}

/// For each run and each score that has a band, the share of `sessions` in which the score is
/// beyond it.
fn shares_beyond(sessions: impl Iterator<Item = Session>) -> Vec<(String, f64)> {
    let mut outcomes = Vec::new();
    for session in sessions {
        for (index, run) in session.experiment.runs.iter().enumerate() {
            let judged = beats_its_band(
                &session.backtest(index).unwrap().date_sums(&forecasts(&session, index)),
            );
            outcomes.extend(
                judged
                    .into_iter()
                    .map(|(metric, beats)| (format!("{} {metric:?}", run.name), f64::from(beats))),
            );
        }
    }
    let shares = outcomes
        .into_iter()
        .into_group_map()
        .into_iter()
        .map(|(name, all)| (name, all.iter().sum::<f64>() / all.len() as f64));
    shares.sorted_by(|a, b| a.0.cmp(&b.0)).collect()
}

#[track_caller]
fn assert_rarely_beaten(sessions: impl Iterator<Item = Session>) {
    let shares = shares_beyond(sessions);
    println!("{shares:.3?}");
    assert!(shares.len() >= 7 && shares.iter().all(|(_, share)| *share <= 0.05), "{shares:.3?}");
}

/// Worlds of 720 months with this `drift`, in which `x` and `z` have nothing to do with the
/// returns.
fn markets(
    drift: f64,
    signal: f64,
    entities: usize,
    spec: Value,
    count: u32,
) -> impl Iterator<Item = Session> {
    let dates = months(720 / entities.min(3));
    (1..=count).map(move |seed| {
        let mut dice = Dice::new(seed);
        let mut columns = [const { Vec::new() }; 5];
        let common = dice.noise(dates.len());
        for entity in 0..entities {
            let x = dice.slow(dates.len(), 0.9);
            let z = dice.noise(dates.len());
            let own = dice.noise(dates.len());
            let ret = (0..dates.len())
                .map(|at| drift + signal * x[at.saturating_sub(1)] + 0.7 * (own[at] + common[at]))
                .collect_vec();
            let all = [
                dates.clone(),
                vec![format!("m{entity}"); dates.len()],
                cells(&ret),
                cells(&x),
                cells(&z),
            ];
            for (column, more) in columns.iter_mut().zip(all) {
                column.extend(more);
            }
        }
        session(spec.clone(), &csv("date,market,ret,x,z", &columns.each_ref().map(Vec::as_slice)))
            .unwrap()
    })
}

/// Regressions on past returns and on the unrelated features, and nearest neighbours on both.
fn spec(horizon: usize, split: Value) -> Value {
    let past = [1, 3, 12]
        .map(|window| json!({ "name": window.to_string(), "column": "ret", "transform": "sum", "window": window }));
    let run = |name: &str, model: Value| json!({ "name": name, "split": split, "model": model });
    json!({
        "target": { "column": "ret", "form": "sum", "horizon": horizon },
        "features": ([&past[..], &[json!({ "column": "x" }), json!({ "column": "z" })]].concat()),
        "runs": [
            run("past", json!({ "kind": "ols", "features": ["1", "3", "12"] })),
            run("unrelated", json!({ "kind": "ols", "features": ["x", "z"] })),
            run("neighbours", json!({ "kind": "knn", "features": ["12", "x"] })),
        ],
    })
}

fn rolling(train: usize) -> Value {
    json!({ "kind": "walk-forward", "train": train, "test": train / 6 })
}

macro_rules! without_skill {
    ($($test:ident: $drift:literal, $entities:literal, $horizon:literal, $split:expr;)*) => {$(
        #[test]
        fn $test() {
            assert_rarely_beaten(markets($drift, 0.0, $entities, spec($horizon, $split), WORLDS));
        }
    )*};
}

without_skill! {
    every_band_holds_without_drift: 0.0, 1, 1, rolling(280);
    every_band_holds_with_drift: 0.2, 1, 1, rolling(280);
    every_band_holds_with_a_slight_drift_and_a_short_window: 0.08, 1, 1, rolling(60);
    every_band_holds_over_a_year_without_drift: 0.0, 1, 12, rolling(280);
    every_band_holds_over_a_year_with_drift: 0.2, 1, 12, rolling(280);
    every_band_holds_under_k_fold_with_drift: 0.2, 1, 1, json!({ "kind": "k-fold", "folds": 5 });
    every_band_holds_under_k_fold_without_drift: 0.0, 1, 1, json!({ "kind": "k-fold", "folds": 10 });
    every_band_holds_on_combinatorial_splits: 0.0, 1, 1, json!({ "kind": "combinatorial", "groups": 5, "test_groups": 2 });
    every_band_holds_on_a_panel_with_drift: 0.2, 4, 1, rolling(90);
}

#[test]
fn a_real_signal_is_still_found_beside_a_drift() {
    let shares = shares_beyond(markets(0.2, 0.3, 1, spec(1, rolling(280)), 100));
    let of_the_signal =
        shares.iter().filter(|(name, _)| name.starts_with("unrelated")).collect_vec();
    assert!(
        of_the_signal.len() == 7 && of_the_signal.iter().all(|(_, share)| *share > 0.75),
        "{shares:.3?}"
    );
}

#[test]
fn a_score_without_a_band_is_judged_against_its_baseline() {
    let share_beyond = |signal: f64, count: u32, metric: Metric| {
        let is_beyond = |session: &Session| {
            judge::verdict(&session.backtest(1).unwrap(), &forecasts(session, 1), Some(metric))
                .unwrap()
                .finding
                != Finding::Luck
        };
        markets(0.2, signal, 1, spec(1, rolling(280)), count).filter(is_beyond).count() as f64
            / f64::from(count)
    };
    for metric in [Metric::Mae, Metric::Correlation] {
        let shares = [share_beyond(0.0, WORLDS, metric), share_beyond(0.5, 20, metric)];
        assert!(shares[0] <= 0.05 && shares[1] >= 0.8, "{metric:?}: {shares:?}");
    }
}

#[test]
fn each_centre_is_the_score_of_unrelated_forecasts() {
    // Three forecasts in four are long, and two outcomes in three rise.
    let predicted = [2.0, 2.0, 2.0, -2.0];
    let actual = [1.0, 3.0, -1.0];
    let rows = 0..1260_usize;
    let forecasts = Forecasts {
        period: rows.clone().map(|row| row as u32).collect(),
        predicted: rows.clone().map(|row| predicted[row / 7 % 4]).collect(),
        actual: rows.clone().map(|row| actual[row / 5 % 3]).collect(),
        baseline: vec![1.0; rows.len()],
        unchanged: vec![f64::NAN; rows.len()],
        ..Forecasts::default()
    };
    let luck = DateSums::new(&forecasts, scoring_of_returns()).luck();
    let centre = |metric| luck.get(metric).map(|band| band.lower.midpoint(band.upper)).unwrap();
    assert_near(centre(Metric::HitRatio), 0.75 * 2.0 / 3.0 + 0.25 / 3.0, 1e-3);
    assert_near(centre(Metric::UncentredCorrelation), 1.0 / (4.0_f64 * 11.0 / 3.0).sqrt(), 2e-3);
    // The training mean errs by 8/3, and the forecasts stray from it by 3.
    assert_near(centre(Metric::R2), -3.0 / (8.0 / 3.0), 5e-3);
    assert_near(centre(Metric::Rmse), (8.0_f64 / 3.0 + 3.0).sqrt(), 5e-3);
    assert_eq!([Metric::Mae, Metric::Correlation].map(|metric| luck.get(metric)), [None; 2]);
}

#[test]
fn the_band_holds_with_overlapping_labels() {
    let run = |model: Value| json!({ "split": anchored(300, 50), "model": model });
    assert_rarely_beaten(worlds(
        &walk(json!([run(json!({ "kind": "knn" })), run(json!({ "kind": "ols" }))])),
        600,
    ));
}

#[test]
fn the_band_holds_for_one_slow_forecast_made_of_past_returns() {
    let mut spec = walk(json!([{ "split": holdout(400), "model": { "kind": "ols" } }]));
    spec["target"]["horizon"] = json!(5);
    assert_rarely_beaten(worlds(&spec, 1000));
}

#[test]
fn the_band_holds_on_a_panel_with_a_common_shock() {
    let world = json!({ "kind": "panel", "signal": 0, "common": 0.7, "persistence": 0.9 });
    let mut spec =
        next_return(world, json!([{ "split": anchored(60, 6), "model": { "kind": "ols" } }]));
    spec["target"]["horizon"] = json!(3);
    assert_rarely_beaten(worlds(&spec, 600));
}

#[test]
fn a_real_signal_clears_the_band_and_its_interval_holds_the_truth() {
    let spec = next_return(
        json!({ "kind": "linear", "signal": 0.4 }),
        json!([{ "split": anchored(300, 100), "model": { "kind": "ols" } }]),
    );
    let mut covered = 0;
    let metric = Metric::UncentredCorrelation;
    for session in worlds(&spec, 100) {
        let tested = session.backtest(0).unwrap().test_all(true).unwrap();
        let [claim, truth] = [&tested.claimed, &tested.fresh]
            .map(|forecasts| session.scorecard(forecasts).model.get(metric).unwrap());
        let doubt = session.backtest(0).unwrap().uncertainty(&tested.claimed);
        assert!(claim > doubt.luck.get(metric).unwrap().upper);
        covered += usize::from(doubt.interval.get(metric).unwrap().contains(truth));
    }
    assert!((88..=99).contains(&covered), "{covered} of 100");
}

#[test]
fn too_few_independent_labels_get_no_band() {
    let session =
        session(walk(json!([{ "split": holdout(100), "model": { "kind": "ols" } }])), "").unwrap();
    assert_eq!(
        session.backtest(0).unwrap().uncertainty(&forecasts(&session, 0)),
        Default::default()
    );
}
