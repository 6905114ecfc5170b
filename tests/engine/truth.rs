//! The truth is the same world's future drawn again, so an honest claim equals it on average.

use crate::support::*;
use hindsight::data::simulate::{Fork, World};
use hindsight::random::Seed;
use hindsight::score::Metric;
use hindsight::stats::{centred, dot, mean};
use itertools::Itertools;
use serde_json::{Value, json};

/// For each run, over `count` worlds: the mean claim, the mean truth, and the standard error of
/// their difference.
fn claims_and_truths(spec: &Value, count: u32, metric: Metric) -> Vec<[f64; 3]> {
    let mut pairs = vec![Vec::new(); spec["runs"].as_array().unwrap().len()];
    for session in worlds(spec, count) {
        for (run, pairs) in pairs.iter_mut().enumerate() {
            let tested = session.backtest(run).unwrap().test_all(true).unwrap();
            let [claim, truth] = [&tested.claimed, &tested.fresh]
                .map(|all| session.scorecard(all).model.get(metric).unwrap());
            pairs.push((claim, truth));
        }
    }
    let summary = |pairs: Vec<(f64, f64)>| {
        let gaps = centred(&pairs.iter().map(|(claim, truth)| claim - truth).collect_vec());
        let (claims, truths): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        [
            mean(&claims).unwrap(),
            mean(&truths).unwrap(),
            (dot(&gaps, &gaps) / f64::from(count * (count - 1))).sqrt(),
        ]
    };
    pairs.into_iter().map(summary).collect()
}

fn honest(world: Value, train: usize) -> Value {
    let split = json!({ "kind": "walk-forward", "train": train, "test": 5 });
    let has_features =
        !["random-walk", "volatile", "ar"].contains(&world["kind"].as_str().unwrap());
    let mut features = vec![json!({ "column": "ret", "transform": "sum", "window": 5 })];
    features.extend(
        has_features
            .then(|| json!({ "column": "x1", "lag": usize::from(world["kind"] == "macro") })),
    );
    json!({
        "data": { "generate": world },
        "target": { "column": "ret", "form": "sum", "horizon": 5 },
        "features": features,
        "runs": (["last", "knn", "ols"].map(|kind| json!({ "split": split, "model": { "kind": kind } }))),
    })
}

#[test]
fn an_honest_claim_equals_its_truth_on_average_in_every_world() {
    for kind in World::KINDS {
        let mut world = json!({ "kind": kind.name, "periods": 400 });
        match kind.name {
            "panel" | "macro" => {
                world =
                    json!({ "kind": kind.name, "periods": 200, "markets": 3, "persistence": 0.95 })
            }
            // It has no returns, and so a test of its own.
            "seasonal" => continue,
            "ar" => world["phi"] = json!(0.98),
            "break" => world["at"] = json!(250),
            "linear" | "regimes" | "mystery" => world["persistence"] = json!(0.97),
            _ => {}
        }
        for [claim, truth, error] in claims_and_truths(&honest(world, 100), 40, Metric::HitRatio) {
            println!("{}: {claim:.3} {truth:.3} {error:.3}", kind.name);
            assert!(error < 0.015, "{}: {error}", kind.name);
            assert_near(claim, truth, 3.0 * error);
        }
    }
}

#[test]
fn an_honest_claim_about_a_quantity_equals_its_truth_on_average() {
    let models = ["ols", "seasonal-naive", "drift", "smoothing"];
    let spec = json!({
        "data": { "generate": { "kind": "seasonal", "periods": 200 } },
        "target": { "column": "sales", "form": "log-change", "horizon": 2, "season": 12 },
        "features": [{ "column": "sales", "transform": "calendar" }],
        "runs": models.map(|kind| json!({ "split": anchored(80, 17), "model": { "kind": kind } })),
    });
    for [claim, truth, error] in claims_and_truths(&spec, 20, Metric::Mae) {
        assert!(error < 0.03 * truth, "{error} beside {truth}");
        assert_near(claim, truth, 3.0 * error);
    }
}

#[test]
fn the_truth_keeps_the_slow_spell_that_an_honest_model_rides() {
    let [claim, truth, error] =
        claims_and_truths(&honest(json!({ "kind": "ar", "phi": 0.98 }), 100), 40, Metric::HitRatio)
            [0];
    // Labels seven periods apart on average correlate by about 0.9, which gives 1/2 + asin(0.9)/π.
    assert_near(truth, 0.855, 0.015);
    assert_near(claim, truth, 3.0 * error);
}

#[test]
fn a_future_repeats_the_past_up_to_its_fork_and_not_after() {
    for kind in World::KINDS {
        let world: World =
            serde_json::from_value(json!({ "kind": kind.name, "periods": 60 })).unwrap();
        let seen = world.draw(Seed::new(3), 0);
        let fork = Fork { at: 30, before: 9, after: 4, draws: 2 };
        let futures = world.futures(&world.past(Seed::new(3)), fork);
        for (own, drawn) in seen.columns.iter().zip_eq(&futures.columns) {
            let [first, second] =
                [0, 1].map(|draw| &drawn.values[draw * fork.length()..][..fork.length()]);
            assert_eq!(
                [&first[..10], &second[..10]],
                [&own.values[21..31]; 2],
                "{} {}",
                kind.name,
                own.name
            );
            assert!(
                first[10] != second[10] && first[10] != own.values[31],
                "{} {}",
                kind.name,
                own.name
            );
        }
    }
}

#[test]
fn among_very_many_splits_a_sample_gives_the_truth() {
    let mut spec = honest(json!({ "kind": "ar", "phi": 0.5, "periods": 6000 }), 100);
    spec["features"] = json!([{ "column": "ret" }, { "name": "long", "column": "ret", "transform": "sum", "window": 1000 }]);
    spec["runs"] = json!([{ "split": anchored(2000, 1), "model": { "kind": "ols" } }]);
    spec["target"]["horizon"] = json!(1);
    let session = session(spec, "").unwrap();
    let tested = session.backtest(0).unwrap().test_all(true).unwrap();
    assert!(tested.fresh.split.iter().dedup().count() * 2 < tested.claimed.len());
    assert_near(
        session.scorecard(&tested.fresh).model.get(Metric::HitRatio).unwrap(),
        2.0 / 3.0,
        0.06,
    );
}
