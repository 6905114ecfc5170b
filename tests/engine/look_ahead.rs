//! What comes after a date must not move any forecast made by then, not by a single bit.

use crate::support::*;
use hindsight::data::simulate::World;
use hindsight::experiment::{Checked, Family};
use hindsight::random::Seed;
use hindsight::run::{Part, Session};
use hindsight::sample::formula;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};
use std::rc::Rc;

const PERIODS: usize = 110;

/// Every kind of model, alone and nested.
pub fn learners() -> Vec<Value> {
    let ols = json!({ "kind": "ols" });
    let knn = json!({ "kind": "knn", "k": 3 });
    let bagged = |kind: &str, model: &Value| json!({ "kind": "bagging", "members": 3, "bootstrap": { "kind": kind }, "model": model });
    let screened = |model: Value| json!({ "kind": "screen", "keep": 2, "model": model });
    let tree = json!({ "kind": "tree", "depth": 3, "feature_share": 0.5, "bins": 8 });
    let network = json!({ "kind": "network", "layers": [4], "epochs": 3, "early_stopping": 0.2 });
    let boosted = json!({ "kind": "boosting", "rounds": 4, "early_stopping": 0.25 });
    let stacked =
        |split: Value, models: Value| json!({ "kind": "stack", "split": split, "models": models });
    let chosen = |metric: &str, split: Value, models: Value| json!({ "kind": "select", "metric": metric, "split": split, "models": models });
    let folds = json!({ "kind": "k-fold", "folds": 3 });
    vec![
        json!({ "kind": "elastic-net", "alpha": 0.05 }),
        json!({ "kind": "non-negative" }),
        json!({ "kind": "committee", "members": 2, "model": network }),
        json!({ "kind": "fold-ensemble", "folds": 3, "model": tree }),
        json!({ "kind": "fold-ensemble", "folds": 3, "train_on": "one-fold", "model": boosted }),
        json!({ "kind": "average", "models": [ols, bagged("moving", &network), bagged("iid", &tree)] }),
        json!({ "kind": "boosting", "rounds": 2, "model": stacked(folds.clone(), json!([ols, tree])) }),
        with(stacked(anchored(30, 15), json!([knn, boosted])), "combiner", tree.clone()),
        chosen(
            "sharpe",
            anchored(40, 4),
            json!([ols, bagged("stationary", &tree), stacked(holdout(20), json!([ols]))]),
        ),
        with(
            chosen("hit_ratio", anchored(40, 4), json!([ols, knn])),
            "features",
            json!(["level", "sum"]),
        ),
        bagged("circular", &chosen("rmse", folds, json!([ols, knn]))),
        tree,
        network,
        boosted,
        json!({ "kind": "mean" }),
        json!({ "kind": "last" }),
        json!({ "kind": "no-change" }),
        json!({ "kind": "drift" }),
        json!({ "kind": "smoothing" }),
        json!({ "kind": "ridge", "alpha": 30 }),
        bagged("iid", &ols),
        bagged("moving", &knn),
        bagged("circular", &screened(ols.clone())),
        screened(bagged("stationary", &bagged("iid", &json!({ "kind": "last" })))),
        ols,
        knn,
    ]
}

/// Those that read a series' own past, alone and nested. They are given a season.
fn seasonal_learners() -> Vec<Value> {
    let [seasonal, drift, ols] =
        ["seasonal-naive", "drift", "ols"].map(|kind| json!({ "kind": kind }));
    let damped = json!({ "kind": "smoothing", "trend": "damped" });
    let all = json!([seasonal, drift, damped, ols]);
    vec![
        json!({ "kind": "select", "metric": "mase", "split": anchored(30, 4), "models": all }),
        json!({ "kind": "stack", "split": { "kind": "k-fold", "folds": 3 }, "models": all }),
        json!({ "kind": "bagging", "members": 2, "bootstrap": { "kind": "moving" }, "model": damped }),
        json!({ "kind": "boosting", "rounds": 3, "model": seasonal }),
        json!({ "kind": "no-change" }),
        seasonal,
        drift,
        damped,
        ols,
    ]
}

#[test]
fn every_kind_of_model_takes_part() {
    let all = json!([learners(), seasonal_learners()]).to_string();
    for kind in Family::KINDS {
        assert!(all.contains(&format!("\"{}\"", kind.name)), "add {} to the learners", kind.name);
    }
}

fn spec(split: &Value, target: Value, leaks: Value, learners: &[Value]) -> Value {
    let transforms = ["level", "change", "sum", "mean", "sd", "z-score", "gap"]
        .iter()
        .zip(["x1", "x2", "ret"].iter().cycle());
    let mut features = transforms
        .map(|(transform, column)| json!({ "name": transform, "column": column, "transform": transform, "window": 5 }))
        .collect_vec();
    features.push(json!({ "column": "price", "transform": "log-change", "window": 3, "lag": 1, "across": "rank" }));
    let runs = learners
        .iter()
        .map(|model| json!({ "split": split, "model": model, "leaks": leaks }))
        .collect_vec();
    json!({ "target": target, "features": features, "runs": runs })
}

/// The bits of each run's forecasts up to `cut`, in a panel whose values after `cut` come from
/// another `draw`.
fn forecasts_until(spec: &Value, seed: u32, cut: usize, draw: usize) -> Vec<Vec<u64>> {
    let world: World = serde_json::from_value(
        json!({ "kind": "panel", "periods": PERIODS, "markets": 3, "signal": 0.5 }),
    )
    .unwrap();
    let mut history = world.draw(Seed::new(seed), 0);
    let noise = world.draw(Seed::new(seed), draw);
    for (column, other) in history.columns.iter_mut().zip(&noise.columns) {
        for row in (0..column.values.len()).filter(|row| row % PERIODS > cut) {
            column.values[row] = other.values[row] * (draw + 1) as f64;
        }
    }
    let experiment = Checked::new(experiment(spec.clone()).unwrap()).unwrap();
    let history = formula::derived(history, &experiment.data.derive).unwrap();
    let session = Session::open(experiment, Some(Rc::new(history)), None).unwrap();
    let early = |run| {
        let all = forecasts(&session, run);
        let reaches = session.reaches(&all);
        let said = |row: usize| {
            let naive = all
                .naive
                .get(row)
                .map(|own| [own.seasonal, own.drift, own.mean, own.median, own.scale]);
            [all.predicted[row], reaches[row]].into_iter().chain(naive.into_iter().flatten())
        };
        all.period
            .iter()
            .positions(|&period| period as usize <= cut)
            .flat_map(said)
            .map(f64::to_bits)
            .collect()
    };
    (0..session.experiment.runs.len()).map(early).collect()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_future_changes_no_earlier_forecast(
        seed in 0..1000_u32, cut in 80..100_usize, horizon in 1..4_usize, delay in 0..2_usize, test in 1..9_usize, shape in 0..3_usize,
        (column, form) in prop::sample::select(vec![("ret", "sum"), ("ret", "level"), ("price", "change"), ("price", "log-change")]),
    ) {
        let split = [holdout(35), anchored(60, test), with(anchored(60, test), "anchored", false)][shape].clone();
        for some in learners().chunks(20) {
            let spec = spec(&split, json!({ "column": column, "form": form, "horizon": horizon, "delay": delay }), json!([]), some);
            let before = forecasts_until(&spec, seed, cut, 0);
            prop_assert!(before.iter().all(|forecasts| !forecasts.is_empty()));
            prop_assert_eq!(before, forecasts_until(&spec, seed, cut, 1));
        }
    }

    #[test]
    fn nor_does_it_reach_a_quantity_its_intervals_or_a_formula(
        seed in 0..1000_u32, cut in 85..100_usize, horizon in 1..7_usize, delay in 0..3_usize, test in 1..9_usize,
        form in prop::sample::select(vec!["sum", "level", "change", "log-change"]),
    ) {
        let derive = json!({
            "amount": "sqrt(price) + abs(lag(ret, 2))",
            "mixed": "log(amount) * (mean(x1, 4) > 0) - sd(x2, 3) ^ 2 / exp(sum(x1, 2))",
        });
        let spec = json!({
            "data": { "file": "data.csv", "derive": derive, "published_after": { "price": delay } },
            "target": { "column": "amount", "form": form, "horizon": horizon, "season": 4 },
            "coverage": 0.5,
            "features": [
                { "column": "mixed" },
                { "name": "season", "column": "amount", "transform": "season" },
                { "name": "quarter", "column": "amount", "transform": "calendar" },
            ],
            "runs": seasonal_learners().iter().map(|model| json!({ "split": anchored(55, test), "model": model })).collect_vec(),
        });
        let before = forecasts_until(&spec, seed, cut, 0);
        prop_assert!(before.iter().all(|forecasts| !forecasts.is_empty()));
        prop_assert_eq!(before, forecasts_until(&spec, seed, cut, 1));
    }
}

#[test]
fn the_same_test_catches_each_deliberate_leak() {
    let target = json!({ "column": "ret", "form": "sum", "horizon": 3 });
    let honest = anchored(60, 1);
    let model = [json!({ "kind": "screen", "keep": 3, "model": { "kind": "ridge", "alpha": 30 } })];
    let leaky = ["screen-on-all", "scale-on-all", "centred-mean"]
        .map(|leak| (honest.clone(), json!([leak])));
    for (split, leaks) in leaky.into_iter().chain([
        (with(honest.clone(), "purge", 1), json!([])),
        (json!({ "kind": "shuffled", "folds": 3 }), json!([])),
    ]) {
        let spec = spec(&split, target.clone(), leaks, &model);
        assert!(
            (1..6)
                .any(|seed| forecasts_until(&spec, seed, 80, 0)
                    != forecasts_until(&spec, seed, 80, 1)),
            "{spec} does not leak"
        );
    }
}

#[test]
fn the_order_and_grouping_of_tasks_changes_nothing() {
    let target = json!({ "column": "ret", "form": "sum", "horizon": 2 });
    for some in learners().chunks(20) {
        let spec = spec(&with(anchored(60, 3), "anchored", false), target.clone(), json!([]), some);
        let open = || {
            session(
                with(
                    spec.clone(),
                    "data",
                    json!({ "generate": { "kind": "panel", "periods": PERIODS, "markets": 3 } }),
                ),
                "",
            )
            .unwrap()
        };
        let whole = open();
        let pieces = open();
        for run in 0..some.len() {
            let backtest = pieces.backtest(run).unwrap();
            let backwards = (0..backtest.splits.count())
                .rev()
                .map(|split| {
                    backtest
                        .test(&Part { splits: split..split + 1, members: None }, false)
                        .unwrap()
                        .claimed
                        .predicted
                })
                .collect_vec();
            assert_eq!(
                backwards.into_iter().rev().flatten().collect_vec(),
                forecasts(&whole, run).predicted
            );
        }
    }
}
