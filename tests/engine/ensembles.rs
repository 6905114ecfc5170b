//! Trees, networks and what is built from them.

use crate::lessons::{assert_median, assert_small_effect, less, over_worlds};
use crate::support::*;
use hindsight::experiment::BiasVariance;
use hindsight::export::Table;
use hindsight::inspect::{self, Members};
use hindsight::model::Combination;
use hindsight::run::{Session, Tested};
use hindsight::sample::EarlyStopping;
use hindsight::score::Metric::{Rmse, UncentredCorrelation};
use hindsight::stats::mean;
use hindsight::study;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

fn deep_tree() -> Value {
    json!({ "kind": "tree", "depth": 40, "min_leaf": 1, "bins": 1024 })
}

fn bagged(members: usize, bootstrap: Value, model: Value) -> Value {
    json!({ "kind": "bagging", "members": members, "bootstrap": bootstrap, "model": model })
}

fn iid() -> Value {
    json!({ "kind": "iid" })
}

/// Each model trained on `rows` of the curved world.
fn curved(noise: f64, rows: usize, models: &[Value]) -> Value {
    let runs =
        models.iter().map(|model| json!({ "split": holdout(400), "model": model })).collect_vec();
    next_return(json!({ "kind": "curved", "noise": noise, "periods": rows + 401 }), json!(runs))
}

fn true_errors(spec: &Value, count: u32) -> Vec<Vec<f64>> {
    over_worlds(spec, count, Rmse, true)
        .iter()
        .map(|errors| errors.iter().map(|error| error * error).collect())
        .collect()
}

fn members(session: &Session, run: usize) -> Members {
    inspect::members(&session.backtest(run).unwrap(), 0).unwrap().unwrap()
}

/// Each world's scores from members that saw a row, that did not, and that saw nothing near it.
fn votes(spec: &Value, count: u32) -> [Vec<f64>; 3] {
    let all = worlds(spec, count)
        .map(|session| members(&session, 0).unseen.unwrap())
        .map(|all| [all.in_sample, all.plain, all.purged])
        .collect_vec();
    [0, 1, 2].map(|kind| {
        all.iter().filter_map(|votes| votes[kind].scores.get(UncentredCorrelation)).collect()
    })
}

#[test]
fn a_committee_gains_less_with_each_member() {
    let network = json!({ "kind": "network", "layers": [16], "activation": "tanh", "batch": 300, "rate": 0.03, "epochs": 300 });
    let spec = curved(1.0, 300, &[json!({ "kind": "committee", "members": 20, "model": network })]);
    let errors = worlds(&spec, 20).map(|session| members(&session, 0).errors).collect_vec();
    for (size, want) in [(1, 2.03), (3, 1.63), (5, 1.55), (10, 1.50), (20, 1.47)] {
        assert_median(
            &errors.iter().map(|errors| errors.of_subsets(size, 20)).collect_vec(),
            want,
            0.08 * want,
        );
    }
}

#[test]
fn the_error_over_subsets_is_their_plain_average() {
    let spec = as_is(&["x"], holdout(20), bagged(5, iid(), deep_tree()));
    let [x, y] =
        [0.9, 1.7].map(|rate| (0..60).map(|index| (rate * f64::from(index)).sin()).collect_vec());
    let found = members(&session(spec, &numbered(&[("x", &x), ("y", &y)])).unwrap(), 0);
    let error = |pair: Vec<&hindsight::bulk::Numbers>| {
        mean(
            &(0..20)
                .map(|row| (pair[0].0[row].midpoint(pair[1].0[row]) - y[40 + row]).powi(2))
                .collect_vec(),
        )
        .unwrap()
    };
    assert_near(
        found.errors.of_subsets(2, 5),
        mean(&found.forecasts.iter().combinations(2).map(error).collect_vec()).unwrap(),
        1e-12,
    );
}

#[test]
fn members_that_have_seen_a_row_score_perfectly_on_noise() {
    let noise = |train_on: &str| {
        let model = json!({ "kind": "fold-ensemble", "train_on": train_on, "model": deep_tree() });
        next_return(
            json!({ "kind": "linear", "signal": 0, "periods": 500 }),
            json!([{ "split": holdout(100), "model": model }]),
        )
    };
    let [seen, unseen, _] = votes(&noise("rest"), 20);
    assert_median(&seen, 1.0, 0.005);
    assert_median(&unseen, 0.0, 0.04);
    for (train_on, voters) in [("rest", 1.0), ("one-fold", 4.0)] {
        let found = members(&session(noise(train_on), "").unwrap(), 0);
        assert!(found.unseen.unwrap().purged.voters.0.iter().all(|&count| count == voters));
    }
}

#[test]
fn bagging_cuts_a_trees_variance_and_leaves_a_regression_alone() {
    let ols = json!({ "kind": "ols" });
    let spec = curved(
        1.0,
        400,
        &[deep_tree(), bagged(25, iid(), deep_tree()), ols.clone(), bagged(25, iid(), ols)],
    );
    let session = session(spec.clone(), "").unwrap();
    let [alone, together] = [0, 1].map(|run| {
        study::decomposition(&session.backtest(run).unwrap(), &BiasVariance { draws: 30 })
            .unwrap()
            .unwrap()
    });
    assert_near(alone.variance, 1.38, 0.12);
    assert_near(together.variance, 0.23, 0.04);
    assert_near(together.bias, alone.bias, 0.05);
    assert_near(alone.noise, 1.0, 0.08);
    let errors = true_errors(&spec, 10);
    assert_median(&errors[1], together.bias + together.variance + together.noise, 0.1);
    assert_median(&less(&errors[2], &errors[3]), 0.0, 0.005);
}

#[test]
fn out_of_bag_scores_need_blocks_and_purging() {
    let forest = |bootstrap| {
        walk(json!([{ "split": holdout(20), "model": bagged(100, bootstrap, deep_tree()) }]))
    };
    let [_, plain, purged] = votes(&forest(iid()), 12);
    assert_median(&plain, 0.80, 0.05);
    assert!(purged.is_empty());
    let [_, plain, purged] = votes(&forest(json!({ "kind": "circular", "block": 50 })), 30);
    assert_median(&plain, 0.22, 0.09);
    assert_median(&purged, 0.0, 0.09);
}

fn unlike_models() -> Value {
    json!([{ "kind": "ols" }, { "kind": "knn", "k": 10 }, bagged(25, iid(), deep_tree())])
}

#[test]
fn stacking_in_sample_trusts_the_member_that_memorises() {
    let stack = json!({ "kind": "stack", "models": unlike_models(), "split": anchored(200, 50) });
    let mut spec = curved(1.0, 600, &[stack.clone(), stack]);
    spec["runs"][1]["leaks"] = json!(["stack-in-sample"]);
    let errors = true_errors(&spec, 15);
    assert_median(&errors[0], 1.28, 0.05);
    assert_median(&errors[1], 1.48, 0.07);
}

#[test]
fn shuffled_inner_folds_are_marked_and_cost_accuracy() {
    let stack = |split: Value| json!({ "split": holdout(400), "model": { "kind": "stack", "models": unlike_models(), "split": split } });
    let spec =
        walk(json!([stack(json!({ "kind": "shuffled", "folds": 5 })), stack(anchored(200, 100))]));
    assert_eq!(
        session(spec.clone(), "").unwrap().backtest(0).unwrap().marks()[0].label,
        "inner folds shuffled"
    );
    // As a share of the label's variance, which is 20.
    let errors = true_errors(&spec, 15);
    assert_median(
        &less(&errors[0], &errors[1]).iter().map(|gap| gap / 20.0).collect_vec(),
        0.53,
        0.25,
    );
}

#[test]
fn averaging_gains_on_unlike_models_and_not_on_clones() {
    let gain = |models: Value| {
        let spec = curved(1.0, 600, &[json!({ "kind": "average", "models": models })]);
        worlds(&spec, 10)
            .map(|session| members(&session, 0).errors)
            .map(|errors| 1.0 - errors.ensemble / errors.typical_member)
            .collect_vec()
    };
    assert_median(
        &gain(json!([{ "kind": "ols" }, { "kind": "knn", "k": 10 }, deep_tree()])),
        0.22,
        0.04,
    );
    assert_small_effect(
        &gain(json!([9, 10, 11].map(|k| json!({ "kind": "knn", "k": k })))),
        0.01,
        0.01,
    );
}

#[test]
fn the_combiner_sees_only_rows_that_were_forecast() {
    // It is given 1.5, 1.5, 2.5, 2.5 for the labels 3 to 6, and then the mean of all six.
    let stack = json!({ "kind": "stack", "models": [{ "kind": "mean" }], "split": anchored(2, 2) });
    let session = session(
        as_is(&[], holdout(1), stack),
        &numbered(&[("y", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0])]),
    )
    .unwrap();
    assert_near(forecasts(&session, 0).predicted[0], 38.0 / 17.0 * 3.5, 1e-12);
}

#[test]
fn boosting_overfits_after_about_thirty_rounds_and_stops_there() {
    let model = json!({ "kind": "boosting", "rounds": 500, "depth": 3, "min_leaf": 5, "rate": 0.1, "early_stopping": 1.0 / 3.0 });
    let mut lowest = Vec::new();
    let mut rises = Vec::new();
    for session in worlds(&curved(2.0, 600, &[model]), 30) {
        let rounds = inspect::rounds(&session.backtest(0).unwrap(), 0).unwrap().unwrap();
        let hindsight::inspect::RoundErrors { training, validation, .. } = &rounds.errors;
        assert_eq!(validation.0.iter().position_min_by(|a, b| a.total_cmp(b)), Some(rounds.kept));
        assert!(training.0.is_sorted_by(|a, b| a >= b));
        lowest.push(rounds.kept as f64);
        rises.push(validation.0[500] / validation.0[rounds.kept] - 1.0);
    }
    assert_median(&lowest, 29.0, 12.0);
    assert_median(&rises, 0.27, 0.06);
}

#[test]
fn early_stopping_validates_on_the_purged_end_of_the_window() {
    let mut spec = as_is(&[], holdout(1), json!({ "kind": "mean" }));
    spec["target"]["horizon"] = json!(3);
    let session = session(spec, &numbered(&[("y", &[1.0; 23])])).unwrap();
    let window = session.backtest(0).unwrap().window(0).unwrap().unwrap();
    let EarlyStopping { train: fitted, validation: kept_back } =
        window.train().stopping_early(0.2).unwrap();
    assert_eq!((fitted.periods().hull(), kept_back.unwrap().periods().hull()), (0..14, 16..20));
}

#[test]
fn early_stopping_and_decay_rein_in_a_network_and_divergence_is_refused() {
    let network = json!({ "kind": "network", "layers": [32, 16], "rate": 0.01, "epochs": 200 });
    let errors = true_errors(
        &curved(
            2.0,
            300,
            &[
                network.clone(),
                with(network.clone(), "early_stopping", 0.2),
                with(network.clone(), "decay", 1),
            ],
        ),
        5,
    );
    assert!(
        [1, 2].iter().all(|&run| less(&errors[0], &errors[run]).iter().all(|&gain| gain > 0.5)),
        "{errors:?}"
    );
    let refusal = refusal(curved(1.0, 300, &[with(network, "rate", 100)]), "");
    assert_mentions(&refusal.message, &["diverged", "100"]);
    assert_eq!(refusal.path, "/runs/0/model/rate");
}

#[test]
fn a_forest_varies_its_features_and_a_lasso_reports_zeros() {
    let stumps = |share: f64| json!({ "kind": "committee", "members": 20, "model": { "kind": "tree", "depth": 1, "feature_share": share } });
    let session = session(
        curved(
            0.0,
            600,
            &[
                stumps(1.0),
                stumps(0.2),
                json!({ "kind": "elastic-net", "l1_ratio": 1, "alpha": 0.3 }),
            ],
        ),
        "",
    )
    .unwrap();
    let distinct = |run| {
        members(&session, run).forecasts.iter().map(|own| format!("{own:?}")).unique().count()
    };
    assert_eq!([0, 1].map(distinct), [1, 5]);
    let slopes = table(&session, Table::Coefficients)
        .iter()
        .map(|term| term["estimate"] != "0")
        .collect_vec();
    assert_eq!((slopes[1], &slopes[3..]), (true, &[false; 3][..]));
}

#[test]
fn members_fitted_apart_add_up_to_the_same_bits() {
    let network = json!({ "kind": "network", "epochs": 200 });
    let session = session(
        curved(1.0, 600, &[json!({ "kind": "committee", "members": 70, "model": network })]),
        "",
    )
    .unwrap();
    let backtest = session.backtest(0).unwrap();
    let mut merged = Tested::default();
    let parts = backtest.plan().unwrap().parts;
    assert!(parts.len() > 10 && parts.iter().all(|part| part.members.is_some()));
    for part in &parts {
        merged.absorb(part, backtest.test(part, true).unwrap());
    }
    let whole = backtest.test_all(true).unwrap();
    assert_eq!(
        (merged.claimed.predicted, merged.fresh.predicted),
        (whole.claimed.predicted, whole.fresh.predicted)
    );
}

/// The least squared error that any tree of this depth reaches when it is grown greedily.
fn greedy_error(rows: &[([u8; 3], f64)], depth: usize, min_leaf: usize) -> f64 {
    let error = |rows: &[([u8; 3], f64)]| {
        hindsight::stats::centred(&rows.iter().map(|row| row.1).collect_vec())
            .iter()
            .map(|gap| gap * gap)
            .sum::<f64>()
    };
    let cuts = (0..3)
        .cartesian_product(0..9)
        .map(|(feature, at)| rows.iter().partition::<Vec<_>, _>(|row| row.0[feature] <= at));
    let best = cuts
        .filter(|(left, right)| depth > 0 && left.len().min(right.len()) >= min_leaf)
        .min_by(|a, b| (error(&a.0) + error(&a.1)).total_cmp(&(error(&b.0) + error(&b.1))));
    best.map_or(error(rows), |(left, right)| {
        greedy_error(&left, depth - 1, min_leaf) + greedy_error(&right, depth - 1, min_leaf)
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_tree_cuts_where_a_full_search_does(rows in prop::collection::vec(([0..9_u8, 0..9_u8, 0..9_u8], -5.0..5.0_f64), 81), depth in 1..5_usize, min_leaf in 1..8_usize) {
        let [a, b, c] = [0, 1, 2].map(|feature| rows.iter().map(|row| f64::from(row.0[feature])).collect_vec());
        let csv = numbered(&[("a", &a), ("b", &b), ("c", &c), ("y", &rows.iter().map(|row| row.1).collect_vec())]);
        let session = session(as_is(&["a", "b", "c"], holdout(1), json!({ "kind": "tree", "depth": depth, "min_leaf": min_leaf })), &csv).unwrap();
        let error: f64 = table(&session, Table::Residuals).iter().map(|row| number(row, "residual").powi(2)).sum();
        assert_near(error, greedy_error(&rows[..80], depth, min_leaf), 1e-8);
    }

    #[test]
    fn a_stacks_weights_meet_the_conditions_of_the_best_fit(seed in 0..1000_u32) {
        let models = ["x1", "x2", "x3", "x4"].map(|name| json!({ "kind": "ols", "features": [name] }));
        let stack = json!({ "kind": "stack", "models": models, "split": anchored(30, 10) });
        let session = session(with(curved(2.0, 90, &[stack, json!({ "kind": "non-negative" })]), "seed", seed), "").unwrap();
        let fit = session.backtest(0).unwrap().fit(0).unwrap().unwrap();
        let Combination::Learned(combiner) = fit.model.combination() else { unreachable!() };
        prop_assert!(combiner.line().unwrap().slopes.iter().all(|slope| slope.1.unwrap() >= 0.0));
        // No weight can rise to any gain, and none that is positive can fall to any.
        let fit = session.backtest(1).unwrap().fit(0).unwrap().unwrap();
        let rows = fit.report().rows;
        let design = fit.window.train().design();
        for (position, (_, weight)) in fit.model.line().unwrap().slopes.into_iter().enumerate() {
            let pull = hindsight::stats::dot(design.feature(position), &less(&rows.actual, &rows.predicted));
            prop_assert!(pull < 1e-9 && (weight == Some(0.0) || pull > -1e-9));
        }
    }
}

#[test]
fn the_exported_draws_and_weights_rebuild_the_forecasts() {
    use hindsight::export::Table;
    let labels = (0..40).map(|period| f64::from(period * period % 11) + 1.0).collect_vec();
    let csv = numbered(&[("y", &labels)]);
    let mean = json!({ "kind": "mean" });
    let bag = json!({ "kind": "bagging", "members": 3, "bootstrap": { "kind": "circular", "block": 4 }, "model": mean });
    let bagged = session(as_is(&[], holdout(10), bag), &csv).unwrap();
    let mut total = 0.0;
    for block in table(&bagged, Table::Resamples) {
        let first = number(&block, "first") as usize;
        total += (0..number(&block, "periods") as usize)
            .map(|step| labels[(first + step) % 30])
            .sum::<f64>();
    }
    assert_near(total / 90.0, forecasts(&bagged, 0).predicted[0], 1e-12);
    let scores = table(&bagged, Table::OutOfBag);
    let plain = scores.iter().find(|row| row["scored_by"] == "plain" && row["metric"] == "rmse");
    let shown =
        members(&bagged, 0).unseen.unwrap().plain.scores.get(hindsight::score::Metric::Rmse);
    assert_eq!(Some(number(plain.unwrap(), "value")), shown);

    let stack =
        json!({ "kind": "stack", "split": anchored(10, 5), "models": [mean, { "kind": "last" }] });
    let stacked = session(as_is(&[], holdout(10), stack), &csv).unwrap();
    let weights =
        table(&stacked, Table::Weights).iter().map(|row| number(row, "weight")).collect_vec();
    let own = labels[..30].iter().sum::<f64>() / 30.0;
    assert_near(
        weights[0] * own + weights[1] * labels[29],
        forecasts(&stacked, 0).predicted[0],
        1e-12,
    );
}
