//! Over many worlds, an audit seldom calls noise skill, and finds a real edge.

use crate::backtests::*;
use crate::support::*;
use hindsight::audit::{Figure, Findings};
use hindsight::judge::Finding;
use itertools::Itertools;
use serde_json::json;

const WORLDS: u32 = 400;

fn share_with_skill(worlds: u32, world: impl Fn(Noise) -> Findings) -> f64 {
    let skilled = (1..=worlds).filter(|&seed| world(Noise::new(seed)).finding == Finding::Skill);
    skilled.count() as f64 / f64::from(worlds)
}

#[track_caller]
fn assert_seldom_skill(world: impl Fn(Noise) -> Findings) {
    let share = share_with_skill(WORLDS, world);
    println!("{}: {share}", std::panic::Location::caller());
    assert!(share <= 0.08, "{share} of the worlds were called skill");
}

/// Long or flat, by the sum of the last so many returns.
fn momentum(returns: &[f64], window: usize) -> Vec<f64> {
    (0..returns.len())
        .map(|end| f64::from(returns[end.saturating_sub(window)..=end].iter().sum::<f64>() > 0.0))
        .collect()
}

#[test]
fn correlated_rules_on_a_drifting_walk_are_luck() {
    assert_seldom_skill(|mut noise| {
        let returns = noise.around(0.15, 500);
        let rules = many(30, |index| momentum(&returns, index));
        checked(
            json!({ "positions": ["s*"], "asset": "ret", "resamples": 400 }),
            rules.into_iter().chain([("ret".into(), returns.clone())]),
        )
    });
    assert_seldom_skill(|mut noise| {
        checked(
            json!({ "rules": 40, "asset": "price", "resamples": 400 }),
            [("price", prices(&noise.around(0.1, 400)))],
        )
    });
}

#[test]
fn many_short_columns_of_noise_are_luck() {
    assert_seldom_skill(|mut noise| {
        checked(
            json!({ "returns": ["s*"], "resamples": 400 }),
            many(200, |_| noise.around(0.0, 60)),
        )
    });
}

#[test]
fn smoothed_noise_is_no_skill() {
    for (columns, months, memory) in
        [(1, 120, 0.5), (50, 60, 0.5), (50, 240, 0.5), (20, 240, 0.2), (10, 600, 0.75)]
    {
        assert_seldom_skill(|mut noise| {
            checked(
                json!({ "returns": ["s*"], "resamples": 400 }),
                many(columns, |_| noise.smoothed(memory, months)),
            )
        });
    }
}

#[test]
fn a_levered_benchmark_is_no_skill() {
    assert_seldom_skill(|mut noise| {
        let market = noise.around(0.25, 240);
        let levered = many(10, |index| mixed(&market, 2.0 + index as f64, &noise.around(0.0, 240)));
        checked(
            json!({ "returns": ["s*"], "benchmark": "market", "resamples": 400 }),
            levered.into_iter().chain([("market".into(), market.clone())]),
        )
    });
}

#[test]
fn the_best_of_a_search_that_was_thrown_away_is_luck() {
    assert_seldom_skill(|mut noise| {
        let best = (0..100)
            .map(|_| noise.around(0.0, 120))
            .max_by(|a, b| a.iter().sum::<f64>().total_cmp(&b.iter().sum()));
        checked(json!({ "returns": ["mine"], "tried": 100 }), [("mine", best.unwrap())])
    });
}

#[test]
fn the_best_of_several_useless_forecasts_is_luck() {
    for mean in [0.2, 10.0] {
        assert_seldom_skill(|mut noise| {
            let outcomes = noise.around(mean, 200);
            let forecasts = many(5, |_| mixed(&noise.smoothed(0.5, 200), 0.05, &[mean; 200]));
            checked(
                json!({ "forecasts": ["s*"], "actual": "y", "resamples": 100 }),
                forecasts.into_iter().chain([("y".into(), outcomes)]),
            )
        });
    }
}

#[test]
fn a_planted_edge_is_found() {
    let among_noise = |mut noise: Noise| {
        let findings = checked(
            json!({ "returns": ["s*"] }),
            many(100, |index| noise.around(if index == 7 { 0.35 } else { 0.0 }, 240)),
        );
        assert!(findings.finding != Finding::Skill || findings.best == "s7");
        findings
    };
    assert!(share_with_skill(40, among_noise) >= 0.85);
    let timed = |mut noise: Noise| {
        let signal = noise.around(0.0, 500);
        let returns = mixed(&delayed(&signal, 1), 0.3, &noise.around(0.1, 500));
        checked(
            json!({ "positions": ["held"], "asset": "ret", "tried": 20 }),
            [("held", signal.iter().map(|own| own.signum()).collect_vec()), ("ret", returns)],
        )
    };
    assert!(share_with_skill(40, timed) >= 0.85);
    let smoothed = |mut noise: Noise| {
        checked(
            json!({ "returns": ["fund"] }),
            [("fund", mixed(&noise.smoothed(0.5, 240), 1.0, &[0.7; 240]))],
        )
    };
    assert!(share_with_skill(40, smoothed) >= 0.85);
}

#[test]
fn mined_rules_have_a_truth_of_zero_unless_returns_have_memory() {
    let truth = |phi: f64| {
        let world = json!({ "seed": 3, "data": { "generate": { "kind": "ar", "periods": 1500, "phi": phi } } });
        let findings = generated(world, json!({ "rules": 300, "asset": "price" }));
        (findings.finding, findings.figure(Figure::TrueSharpe).unwrap())
    };
    assert_eq!(truth(0.0).0, Finding::Luck);
    assert_near(truth(0.0).1, 0.0, 0.1);
    assert!(matches!(truth(0.3), (Finding::Skill, 1.0..)), "{:?}", truth(0.3));
}

#[test]
fn the_labs_runs_keep_their_marks_and_their_overlap() {
    let runs = |split| json!([{ "name": "A", "split": split, "model": { "kind": "knn" } }, { "name": "B", "split": anchored(300, 50), "model": { "kind": "ols" } }]);
    let leaky = generated(walk(runs(json!({ "kind": "shuffled", "folds": 5 }))), json!({}));
    assert_eq!((leaky.finding, leaky.best.as_str()), (Finding::Leak, "A"));
    let honest = |seed: u32| {
        generated(with(walk(runs(anchored(300, 50))), "seed", seed), json!({ "resamples": 200 }))
    };
    assert_eq!(honest(1).figure(Figure::Periods), Some(35.0));
    assert!((1..=60).filter(|&seed| honest(seed).finding == Finding::Skill).count() <= 4);
}
