//! The effects that the app teaches, against figures simulated independently with numpy.
//! Each allowance is about three standard errors of the difference between two such medians.

use crate::support::*;
use hindsight::experiment::Study;
use hindsight::resample::Scheme;
use hindsight::run::Session;
use hindsight::score::Metric::{self, HitRatio, R2, UncentredCorrelation};
use hindsight::stats::{centred, dot, mean, median};
use hindsight::study;
use itertools::Itertools;
use serde_json::{Value, json};

/// For each run, its score in each of `count` worlds: the claim, or else the truth.
pub fn over_worlds(spec: &Value, count: u32, metric: Metric, truth: bool) -> Vec<Vec<f64>> {
    let mut scores = vec![Vec::new(); spec["runs"].as_array().unwrap().len()];
    for session in worlds(spec, count) {
        for (run, scores) in scores.iter_mut().enumerate() {
            let tested = session.backtest(run).unwrap().test_all(truth).unwrap();
            scores.push(
                session
                    .scorecard(if truth { &tested.fresh } else { &tested.claimed })
                    .model
                    .get(metric)
                    .unwrap(),
            );
        }
    }
    scores
}

fn claims(spec: &Value, metric: Metric) -> Vec<Vec<f64>> {
    over_worlds(spec, 40, metric, false)
}

/// An effect must be told from none, so its allowance may not reach zero. See
/// [`assert_small_effect`].
#[track_caller]
pub fn assert_median(values: &[f64], want: f64, within: f64) {
    assert!(want == 0.0 || within < want.abs(), "this would accept no effect at all");
    assert_near(median(values).unwrap(), want, within);
}

/// For an effect that is no larger than its allowance: the mean must also be three standard errors
/// above zero.
#[track_caller]
pub fn assert_small_effect(values: &[f64], want: f64, within: f64) {
    assert_near(median(values).unwrap(), want, within);
    let count = values.len() as f64;
    let error = (dot(&centred(values), &centred(values)) / (count * (count - 1.0))).sqrt();
    let mean = mean(values).unwrap();
    assert!(mean > 3.0 * error, "a mean of {mean} with an error of {error} could be no effect");
}

pub fn less(first: &[f64], second: &[f64]) -> Vec<f64> {
    first.iter().zip(second).map(|(a, b)| a - b).collect()
}

pub fn run(split: Value, kind: &str) -> Value {
    json!({ "split": split, "model": { "kind": kind } })
}

fn shuffled() -> Value {
    run(json!({ "kind": "shuffled", "folds": 5 }), "knn")
}

#[test]
fn shuffling_finds_skill_in_a_random_walk() {
    let spec = walk(json!([shuffled(), run(anchored(300, 50), "knn")]));
    let claimed = claims(&spec, HitRatio);
    assert_median(&claimed[0], 0.81, 0.025);
    assert_median(&claimed[1], 0.49, 0.035);
    assert!(less(&claimed[0], &claimed[1]).iter().all(|&gap| gap > 0.0));
    for truths in &over_worlds(&spec, 10, HitRatio, true) {
        assert_median(truths, 0.5, 0.015);
    }
}

#[test]
fn shuffling_needs_overlap_and_persistent_features() {
    let mut one_period = walk(json!([shuffled()]));
    one_period["target"]["horizon"] = json!(1);
    assert_median(&claims(&one_period, HitRatio)[0], 0.5, 0.015);
    let mut forgetful = next_return(
        json!({ "kind": "linear", "signal": 0, "features": 4, "persistence": 0 }),
        json!([shuffled()]),
    );
    forgetful["target"]["horizon"] = json!(20);
    assert_median(&claims(&forgetful, HitRatio)[0], 0.5, 0.025);
}

#[test]
fn purging_removes_the_leak_step_by_step() {
    let purged = |test, purge: usize| run(with(anchored(300, test), "purge", purge), "knn");
    let scores = claims(
        &walk(json!([purged(5, 0), purged(5, 5), purged(5, 10), purged(5, 19)])),
        UncentredCorrelation,
    );
    assert_median(&scores[0], 0.51, 0.08);
    assert_median(&scores[1], 0.20, 0.08);
    assert_near(median(&scores[2]).unwrap(), 0.08, 0.08);
    assert_near(median(&scores[3]).unwrap(), 0.02, 0.08);
    // Within one world the scores move together, so even the last step shows.
    assert_small_effect(&less(&scores[2], &scores[3]), 0.06, 0.08);
    // Few rows of a long test window lie near the training rows, so it takes more worlds to see.
    let long = over_worlds(
        &walk(json!([purged(100, 0), purged(100, 19)])),
        200,
        UncentredCorrelation,
        false,
    );
    assert_small_effect(&less(&long[0], &long[1]), 0.04, 0.05);
}

#[test]
fn the_last_label_leaks_exactly_its_overlap() {
    let mut spec =
        walk(json!([0, 2, 4].map(|purge| run(with(anchored(300, 1), "purge", purge), "last"))));
    spec["target"]["horizon"] = json!(5);
    for (scores, want) in claims(&spec, UncentredCorrelation).iter().zip([0.8, 0.4, 0.0]) {
        assert_median(scores, want, 0.04);
    }
}

#[test]
fn purging_one_side_still_leaks() {
    let folds = run(json!({ "kind": "k-fold", "folds": 50 }), "knn");
    let scores = claims(
        &walk(json!([with(folds.clone(), "leaks", json!(["purge-one-side"])), folds])),
        UncentredCorrelation,
    );
    assert_median(&less(&scores[0], &scores[1]), 0.17, 0.05);
}

#[test]
fn an_embargo_helps_where_returns_and_features_persist() {
    let folds =
        |embargo: usize| run(json!({ "kind": "k-fold", "folds": 50, "embargo": embargo }), "knn");
    let world = json!({ "kind": "ar", "phi": 0.98, "size": 0.5, "noise": 1, "features": 5, "persistence": 0.98 });
    let mut spec = next_return(world, json!([folds(0), folds(50)]));
    spec["target"]["horizon"] = json!(5);
    let scores = claims(&spec, UncentredCorrelation);
    assert_median(&less(&scores[0], &scores[1]), 0.09, 0.05);
}

#[test]
fn walking_forward_is_steadier_than_one_hold_out() {
    let runs = json!([run(holdout(200), "ols"), run(anchored(200, 50), "ols")]);
    let world = json!({ "kind": "linear", "periods": 1001, "signal": 0.3, "features": 1, "persistence": 0 });
    for (scores, want) in
        over_worlds(&next_return(world, runs.clone()), 200, UncentredCorrelation, false)
            .iter()
            .zip([0.068, 0.033])
    {
        let deviations = centred(scores);
        assert_near((dot(&deviations, &deviations) / 199.0).sqrt(), want, 0.2 * want);
    }
    let dead_at = |at: usize| {
        let world = json!({ "kind": "break", "periods": 1001, "signal": 0.5, "features": 1, "persistence": 0, "at": at, "lasts": 200, "factor": 0 });
        claims(&next_return(world, runs.clone()), UncentredCorrelation)
    };
    let middle = dead_at(400);
    let end = dead_at(800);
    assert_median(&less(&middle[0], &end[0]), 0.45, 0.05);
    assert_median(&less(&middle[1], &end[1]), 0.0, 0.03);
}

#[test]
fn a_rolling_window_pays_only_after_a_strong_break() {
    // Both are tested from period 300 on.
    let gains = |signal: f64, factor: f64| {
        let runs = json!([
            run(with(anchored(120, 20), "anchored", false), "ols"),
            run(anchored(300, 20), "ols")
        ]);
        let spec =
            next_return(json!({ "kind": "break", "signal": signal, "factor": factor }), runs);
        let gain = |session: Session| {
            session
                .paired([&forecasts(&session, 0), &forecasts(&session, 1)])
                .difference(R2)
                .unwrap()
        };
        worlds(&spec, 40).map(gain).collect_vec()
    };
    assert_median(&gains(0.5, -1.0), 0.20, 0.04);
    assert_median(&gains(0.5, 1.0), -0.04, 0.015);
    assert!(gains(0.143, -1.0).iter().filter(|&&gain| gain > 0.0).count() <= 12);
}

#[test]
fn screening_on_all_rows_finds_skill_in_noise_and_scaling_does_not() {
    let honest = json!({ "split": anchored(100, 20), "model": { "kind": "screen", "keep": 10, "model": { "kind": "ols" } } });
    let noise = |features: usize| json!({ "kind": "linear", "periods": 301, "signal": 0, "features": features, "persistence": 0 });
    let scores = claims(
        &next_return(
            noise(500),
            json!([with(honest.clone(), "leaks", json!(["screen-on-all"])), honest]),
        ),
        UncentredCorrelation,
    );
    assert_median(&scores[0], 0.36, 0.045);
    assert_median(&scores[1], 0.0, 0.05);
    let knn = run(anchored(100, 20), "knn");
    let scores = claims(
        &next_return(noise(5), json!([with(knn.clone(), "leaks", json!(["scale-on-all"])), knn])),
        UncentredCorrelation,
    );
    assert_median(&less(&scores[0], &scores[1]), 0.0, 0.015);
}

#[test]
fn a_centred_mean_sees_the_next_return_but_not_on_fresh_data() {
    let runs = json!([with(run(anchored(100, 20), "ols"), "leaks", json!(["centred-mean"]))]);
    let spec = with(
        next_return(json!({ "kind": "random-walk", "periods": 305 }), runs),
        "features",
        json!([{ "column": "price", "transform": "gap", "window": 5 }]),
    );
    assert_median(&claims(&spec, UncentredCorrelation)[0], 0.63, 0.03);
    assert_median(&over_worlds(&spec, 10, UncentredCorrelation, true)[0], 0.0, 0.02);
}

#[test]
fn no_block_length_reaches_the_promised_coverage() {
    let coverage = |(scheme, block): (Scheme, Option<usize>)| {
        let spec = next_return(
            json!({ "kind": "ar", "phi": 0.8, "periods": 500, "features": 1 }),
            json!([run(holdout(1), "mean")]),
        );
        let session = session(
            with(spec, "study", json!({ "kind": "bootstrap", "column": "ret", "block": block })),
            "",
        )
        .unwrap();
        let Some(Study::Bootstrap(study)) = &session.experiment.study else { unreachable!() };
        assert_near(study::true_statistic(&session, study).unwrap().unwrap(), 0.0, 0.015);
        study::covered(&session, study, scheme, 0.0, 0..500).unwrap() as f64 / 500.0
    };
    let schemes = [(Scheme::Iid, None)]
        .into_iter()
        .chain([5, 10, 20, 50, 100].map(|block| (Scheme::Circular, Some(block))));
    for (got, want) in schemes.map(coverage).zip_eq([0.47, 0.77, 0.86, 0.89, 0.89, 0.86]) {
        assert_near(got, want, 0.06);
        assert!(got < 0.95);
    }
}
