//! Vintages, choosing a model at each date, trading it, and reusing what has not changed.

use crate::lessons::{assert_median, assert_small_effect, less, over_worlds};
use crate::reference::case;
use crate::support::*;
use hindsight::data::simulate::World;
use hindsight::data::{History, Revisions};
use hindsight::ensemble::select::Choice;
use hindsight::experiment::{Checked, compose};
use hindsight::export::Table;
use hindsight::inspect;
use hindsight::model::Knn;
use hindsight::random::Seed;
use hindsight::run::{Session, Tested};
use hindsight::sample::{Feature, Transform};
use hindsight::score::Metric::{HitRatio, HitRatioByDate, UncentredCorrelation};
use hindsight::score::deflated::{Search, expected_maximum};
use hindsight::stats::mean;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};
use std::rc::Rc;

fn ols(features: &[&str]) -> Value {
    json!({ "kind": "ols", "features": features })
}

fn select(models: impl IntoIterator<Item = Value>, rule: &str, first_window: usize) -> Value {
    json!({ "kind": "select", "models": Vec::from_iter(models), "metric": "hit_ratio_by_date", "rule": rule, "split": anchored(first_window, 1) })
}

fn tested(session: &Session, run: usize) -> Tested {
    session.backtest(run).unwrap().test_all(false).unwrap()
}

#[test]
fn the_better_score_wins_and_ties_go_to_the_first() {
    let chosen = |scores: &[Option<f64>], metric| Choice::of(scores.to_vec(), metric, 1).chosen;
    assert_eq!(chosen(&[Some(0.4), Some(0.6)], HitRatio), 1);
    assert_eq!(chosen(&[Some(0.4), Some(0.6)], hindsight::score::Metric::Rmse), 0);
    assert_eq!(chosen(&[None, Some(0.5), Some(0.5 + 1e-13)], HitRatio), 1);
    assert_eq!(chosen(&[None, None], HitRatio), 0);
}

#[test]
fn the_test_date_takes_no_part_in_the_choice() {
    let spec = as_is(&[], anchored(74, 1), select([json!({ "kind": "mean" })], "revalidate", 72));
    let validations = table(
        &session(spec, &numbered(&[("y", &[1.0, -1.0, 2.0].repeat(25))])).unwrap(),
        Table::Validations,
    );
    assert_eq!(
        validations
            .iter()
            .map(|row| (row["train_last"].as_str(), row["test_first"].as_str()))
            .collect_vec(),
        [("71", "72"), ("72", "73")]
    );
}

#[test]
fn each_choice_is_the_mean_of_the_validations_that_it_lists() {
    let session = case("vintages");
    let key = |row: &Row| ["run", "split", "candidate"].map(|column| row[column].clone());
    let validations = table(&session, Table::Validations).into_iter().into_group_map_by(key);
    for choice in
        table(&session, Table::Choices).iter().filter(|choice| !choice["score"].is_empty())
    {
        assert_near(
            mean(&validations[&key(choice)].iter().map(|row| number(row, "score")).collect_vec())
                .unwrap(),
            number(choice, "score"),
            1e-12,
        );
    }
}

#[test]
fn a_choice_counts_only_the_validations_that_it_used() {
    // The outcome comes three periods late, and one test date has no row.
    let mut labels = [1.0, -1.0, 2.0].repeat(10);
    labels[14] = f64::NAN;
    for (rule, used) in [("record", 12), ("revalidate", 17)] {
        let mut spec = as_is(&["x"], anchored(10, 1), select([json!({ "kind": "mean" })], rule, 5));
        spec["target"]["delay"] = json!(3);
        let session = session(spec, &numbered(&[("y", &labels), ("x", &[0.0; 30])])).unwrap();
        let (split, choice) = tested(&session, 0).choices.pop().unwrap();
        assert_eq!(
            [
                choice.validations,
                inspect::validations(&session.backtest(0).unwrap(), split, 0..99).unwrap().len()
            ],
            [used; 2]
        );
    }
}

#[test]
fn a_choice_by_a_score_that_the_target_lacks_is_refused_at_any_depth() {
    let choice = select([json!({ "kind": "mean" })], "revalidate", 3);
    for (model, path) in [
        (choice.clone(), "/metric"),
        (json!({ "kind": "average", "models": [choice] }), "/models/0/metric"),
    ] {
        let refusal =
            refusal(as_is(&[], holdout(2), model), &numbered(&[("y", &[1.0, 2.0, 4.0].repeat(4))]));
        assert_mentions(&refusal.message, &["never changes sign"]);
        assert_eq!(refusal.fixes[0].path, format!("/runs/0/model{path}"));
    }
}

#[test]
fn a_record_is_refused_anywhere_but_under_a_walk_forward() {
    let record = select([json!({ "kind": "mean" })], "record", 3);
    for (split, model) in [
        (holdout(2), record.clone()),
        (anchored(5, 1), json!({ "kind": "average", "models": [record] })),
    ] {
        assert_mentions(
            &refusal(as_is(&[], split, model), &numbered(&[("y", &[1.0, -1.0, 2.0].repeat(3))]))
                .message,
            &["directly under a walk-forward"],
        );
    }
}

#[test]
fn the_deflated_sharpe_ratio_matches_the_published_example() {
    let search = Search {
        best: 2.5 / 250_f64.sqrt(),
        trials: 100,
        variance: 0.5 / 250.0,
        independent_labels: 1250.0,
        skewness: -3.0,
        kurtosis: 10.0,
    };
    assert_near(search.deflated().unwrap(), 0.900_396_8, 1e-7);
    assert_near(expected_maximum(100), 2.530_602_9, 1e-7);
}

#[test]
fn a_trade_pays_for_each_change_of_position() {
    let account = |position: &str| {
        let spec = with(
            as_is(&[], anchored(1, 1), json!({ "kind": "last" })),
            "trade",
            json!({ "position": position, "cost": 0.1 }),
        );
        let row = table(
            &session(spec, &numbered(&[("y", &[1.0, 2.0, -3.0, -2.0, 4.0])])).unwrap(),
            Table::Trade,
        )
        .remove(0);
        ["profit", "costs", "turnover", "worst_drawdown"]
            .map(|column| (number(&row, column) * 1e9).round() / 1e9)
    };
    // Positions 1, 1, −1, −1 earn 2, −3, 2, −4 and trade 1, 0, 2, 0.
    assert_eq!(account("sign"), [-3.3, 0.3, 0.75, 5.2]);
    // Positions 0.5, 1, −1.5, −1 earn 1, −3, 3, −4 and trade 0.5, 0.5, 2.5, 0.5.
    assert_eq!(account("proportional"), [-3.4, 0.4, 1.0, 4.35]);
}

#[test]
fn candidates_come_from_subsets_and_grids() {
    let features = ["carry", "value"].map(|name| Feature::new(name, Transform::Level, 1, 0));
    let all = [
        compose::subsets(&serde_json::from_value(ols(&[])).unwrap(), &features).unwrap(),
        compose::grid(&Knn::KIND, &Knn::KIND.settings[0], &[3.0, 9.0]).unwrap(),
    ]
    .concat();
    let names = compose::names(&all);
    assert_eq!(
        [&names[2], &names[4]],
        ["Linear regression: carry + value", "Nearest neighbours: neighbours 9"]
    );
}

/// The winners' validation hit ratio, less the test's.
fn overstatement(session: &Session, run: usize) -> f64 {
    let tested = tested(session, run);
    let validated =
        tested.choices.iter().filter_map(|(_, choice)| choice.scores[choice.chosen]).collect_vec();
    mean(&validated).unwrap()
        - session.scorecard(&tested.claimed).model.get(HitRatioByDate).unwrap()
}

fn one_feature_each(count: usize, intercept: bool, leaks: Value) -> Value {
    let models =
        (1..=count).map(|index| with(ols(&[&format!("x{index}")]), "intercept", intercept));
    let run = json!({ "split": anchored(95, 1), "model": select(models, "revalidate", 72), "leaks": leaks });
    next_return(json!({ "kind": "panel", "signal": 0, "features": count }), json!([run]))
}

#[test]
fn the_winners_curse_grows_with_the_candidates() {
    for (count, want) in [(2, 0.007), (5, 0.014), (20, 0.023), (100, 0.044)] {
        let gaps = worlds(
            &one_feature_each(count, true, json!([])),
            match count {
                // The smaller the effect, the more worlds it takes to see.
                2 => 300,
                100 => 40,
                _ => 100,
            },
        )
        .map(|session| overstatement(&session, 0))
        .collect_vec();
        assert_small_effect(&gaps, want, 0.014);
    }
}

#[test]
fn letting_the_test_into_the_choice_inflates_it() {
    let [leaky, honest] = [json!(["select-on-test"]), json!([])].map(|leaks| {
        over_worlds(&one_feature_each(20, false, leaks), 30, HitRatioByDate, false).remove(0)
    });
    assert_median(&less(&leaky, &honest), 0.041, 0.01);
}

fn late_features(world: Value, runs: Value) -> Value {
    with(
        next_return(world, runs),
        "features",
        json!([{ "column": "x1", "lag": 1 }, { "column": "x2" }]),
    )
}

#[test]
fn revised_data_flatter_or_understate_by_what_returns_follow() {
    let scores = |follows: &str| {
        let world = json!({ "kind": "macro", "markets": 1, "periods": 600, "signal": 0.4, "second": 0, "follows": follows, "persistence": 0 });
        let run =
            json!({ "split": anchored(200, 50), "model": with(ols(&["x1"]), "intercept", false) });
        over_worlds(
            &late_features(
                world,
                json!([with(run.clone(), "leaks", json!(["revised-data"])), run]),
            ),
            30,
            UncentredCorrelation,
            false,
        )
    };
    let finals = scores("final");
    let firsts = scores("first");
    assert_median(&finals[0], 0.37, 0.04);
    assert_median(&finals[1], 0.26, 0.04);
    assert_median(&less(&firsts[1], &firsts[0]), 0.10, 0.05);
}

fn three_candidates() -> [Value; 3] {
    [ols(&["x1"]), ols(&["x2"]), ols(&["x1", "x2"])]
}

#[test]
fn revalidating_on_revised_history_overstates_and_a_record_does_not() {
    let runs = ["revalidate", "record"].map(
        |rule| json!({ "split": anchored(95, 1), "model": select(three_candidates(), rule, 72) }),
    );
    let spec = late_features(json!({ "kind": "macro", "revision": 2 }), json!(runs));
    let gaps = worlds(&spec, 30)
        .map(|session| [0, 1].map(|run| overstatement(&session, run)))
        .collect_vec();
    assert_median(&gaps.iter().map(|gaps| gaps[0]).collect_vec(), 0.082, 0.025);
    let honest = gaps.iter().map(|gaps| gaps[1]).collect_vec();
    assert_near(hindsight::stats::median(&honest).unwrap(), 0.008, 0.02);
    assert_median(&gaps.iter().map(|gaps| gaps[0] - gaps[1]).collect_vec(), 0.074, 0.03);
}

const MONTHS: usize = 50;

/// A small macro panel in which the target is revised too. `change` sees each release's month, row
/// and value.
fn history(seed: u32, change: impl Fn(usize, usize, f64) -> f64) -> Rc<History> {
    let world: World =
        serde_json::from_value(json!({ "kind": "macro", "periods": MONTHS, "markets": 3 }))
            .unwrap();
    let History { frame, mut columns } = world.draw(Seed::new(seed), 0);
    for (index, column) in columns.iter_mut().enumerate() {
        let on_time = |row: usize, late: usize, value: f64| {
            (frame.period(row) + late < MONTHS).then(|| {
                (frame.calendar.end(frame.period(row) + late).midnight(), row as u32, value)
            })
        };
        let own = column
            .values
            .iter()
            .enumerate()
            .flat_map(|(row, &value)| {
                [on_time(row, 0, value + 0.3), on_time(row, 2, value).filter(|_| index == 0)]
            })
            .flatten();
        let listed = column.revisions.as_ref().map_or_else(
            || own.collect_vec(),
            |all| {
                itertools::izip!(all.releases.clone(), all.rows.clone(), all.values.clone())
                    .collect()
            },
        );
        let changed = listed.into_iter().map(|(release, row, value)| {
            (
                release,
                row,
                change(frame.calendar.period_of(release), index * 1000 + row as usize, value),
            )
        });
        let revisions = Revisions::new(changed.collect(), frame.row_count());
        (column.values, column.revisions) =
            (revisions.as_of(frame.calendar.end(MONTHS - 1), frame.row_count()), Some(revisions));
    }
    Rc::new(History { frame, columns })
}

fn workflow(leaks: Value, candidates: &[Value]) -> Value {
    let runs = ["revalidate", "record"].map(
        |rule| json!({ "split": anchored(25, 1), "model": select(candidates.to_vec(), rule, 15), "leaks": leaks }),
    );
    with(late_features(json!(null), json!(runs)), "data", json!({}))
}

fn on(history: Rc<History>, spec: &Value, previous: Option<&Session>) -> Session {
    Session::open(Checked::new(experiment(spec.clone()).unwrap()).unwrap(), Some(history), previous)
        .unwrap()
}

/// Each run's choices and forecasts up to `cut`, to the last bit.
fn decided_by(session: &Session, cut: usize) -> [String; 2] {
    [0, 1].map(|run| {
        let Tested { claimed, choices, .. } = tested(session, run);
        let rows = claimed.period.partition_point(|&period| period as usize <= cut);
        format!(
            "{:?} {:?}",
            &claimed.predicted[..rows],
            choices
                .iter()
                .filter(|(split, _)| *split <= claimed.split[rows - 1] as usize)
                .collect_vec()
        )
    })
}

fn scrambled_after(cut: usize) -> impl Fn(usize, usize, f64) -> f64 {
    move |month, place, value| {
        if month > cut { 9.0 * ((place + month) as f64).sin() } else { value }
    }
}

#[test]
fn either_leak_lets_later_releases_in() {
    for leak in ["revised-data", "select-on-test"] {
        let spec = workflow(json!([leak]), &three_candidates());
        let [plain, scrambled] = [MONTHS, 38]
            .map(|cut| decided_by(&on(history(1, scrambled_after(cut)), &spec, None), 38));
        assert!(
            plain.iter().zip(scrambled).all(|(plain, scrambled)| *plain != scrambled),
            "{leak}"
        );
    }
}

#[test]
fn only_what_is_new_or_saw_a_change_is_computed() {
    let fitted = |session: &Session| tested(session, 0).reuse.fitted;
    let spec = workflow(json!([]), &three_candidates()[..2]);
    let plain = || history(1, |_, _, value| value);
    let first = on(plain(), &spec, None);
    assert!(fitted(&first) > 100.0);
    assert_eq!(fitted(&on(plain(), &spec, Some(&first))), 0.0);
    let alone = |candidate: usize, history| {
        fitted(&on(
            history,
            &workflow(json!([]), &three_candidates()[candidate..=candidate]),
            Some(&first),
        ))
    };
    assert!(
        alone(0, plain()) + alone(1, plain()) <= 23.0,
        "only the tests that it did not win are new"
    );
    let added = fitted(&on(plain(), &workflow(json!([]), &three_candidates()), Some(&first)));
    assert!(
        added > 0.0
            && added <= fitted(&on(plain(), &workflow(json!([]), &three_candidates()[2..]), None))
    );
    // One figure for x2 of month 45 changes, which the first candidate does not read. The second is
    // tested on it once and trained on it at 3 later dates. Those dates have 1, 2 and 3 validations
    // that hold it, and a label is revised at each date, so none of these can be reused.
    let revised = || history(1, |_, place, value| if place == 3045 { 5.0 } else { value });
    assert_eq!([alone(0, revised()), alone(1, revised())], [0.0, 1.0 + 3.0 + (1.0 + 2.0 + 3.0)]);
}

#[test]
fn another_month_costs_one_validation_for_each_candidate_and_one_test() {
    let whole = String::from_utf8(bytes("tests/reference/nested/data.csv")).unwrap();
    let last_month = whole.lines().skip(1).map(|line| &line[..10]).max().unwrap();
    let full = case("nested");
    let shorter = whole.lines().filter(|line| !line.starts_with(last_month)).join("\n");
    let before = open((*full.experiment).clone(), shorter.as_bytes()).unwrap();
    tested(&before, 0);
    let after = Session::open(
        full.experiment.clone(),
        Some(Rc::new(full.history().clone())),
        Some(&before),
    )
    .unwrap();
    assert_eq!(tested(&after, 0).reuse.fitted, 4.0);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn later_releases_change_no_earlier_forecast_or_choice(seed in 0..1000_u32, cut in 30..45_usize, first: bool) {
        let bagged = json!({ "kind": "bagging", "members": 2, "model": { "kind": "tree", "depth": 2 } });
        let mut spec = workflow(json!([]), &[ols(&["x1"]), ols(&["x1", "x2"]), bagged]);
        spec["target"]["actual"] = json!(if first { "first" } else { "latest" });
        let [plain, scrambled] = [MONTHS, cut].map(|from| decided_by(&on(history(seed, scrambled_after(from)), &spec, None), cut));
        prop_assert_eq!(plain, scrambled);
    }

    #[test]
    fn reused_results_equal_fresh_ones_under_random_edits(edits in prop::collection::vec((0..9_usize, 1..6_usize), 6)) {
        let network = json!({ "kind": "network", "epochs": 2, "layers": [3] });
        let mut session = on(history(1, |_, _, value| value), &workflow(json!([]), &[ols(&["x1"]), json!({ "kind": "ridge" }), network]), None);
        for (what, amount) in edits {
            let changes = [
                ("/seed", json!(amount)),
                ("/target/horizon", json!(amount % 3 + 1)),
                ("/runs/0/split/test", json!(amount)),
                ("/runs/0/split/anchored", json!(amount % 2 == 0)),
                ("/runs/0/model/split/train", json!(12 + amount)),
                ("/runs/0/model/metric", ["rmse", "sharpe", "correlation"][amount % 3].into()),
                ("/runs/1/model/models/1/alpha", json!(amount)),
                ("/runs/0/leaks", vec![["scale-on-all", "revised-data"][amount % 2]].into()),
                ("/trade/position", ["sign", "proportional"][amount % 2].into()),
            ];
            let data = history(1, |month, place, value| if (month + place) % 97 == amount * what { -value } else { value });
            let edited = session.experiment.edited([changes[what].clone()]).unwrap();
            session = Session::open(Checked::new(edited.clone()).unwrap(), Some(data.clone()), Some(&session)).unwrap();
            prop_assert_eq!(decided_by(&session, MONTHS), decided_by(&Session::open(Checked::new(edited).unwrap(), Some(data), None).unwrap(), MONTHS));
        }
    }
}

#[test]
fn a_choice_inside_a_screen_shows_the_validations_that_made_it() {
    let models = [json!({ "kind": "ols" }), json!({ "kind": "knn" })];
    let select =
        json!({ "kind": "select", "models": models, "metric": "rmse", "split": anchored(100, 50) });
    let screen = json!({ "kind": "screen", "keep": 2, "model": select });
    // A lone member of an average is fitted the plain way, with no choice on record.
    let runs = [screen.clone(), json!({ "kind": "average", "models": [screen] })]
        .map(|model| json!({ "split": anchored(300, 200), "model": model }));
    let session = session(next_return(json!({ "kind": "curved" }), json!(runs)), "").unwrap();
    let shown = tested(&session, 0);
    assert_eq!(shown.claimed.predicted, forecasts(&session, 1).predicted);
    let (split, choice) = &shown.choices[0];
    let validations =
        hindsight::inspect::validations(&session.backtest(0).unwrap(), *split, 0..4).unwrap();
    assert_eq!(validations.len(), choice.validations);
    for (candidate, score) in choice.scores.iter().enumerate() {
        let squares = validations.iter().map(|own| own.scores[candidate].unwrap().powi(2));
        assert_near(mean(&squares.collect_vec()).unwrap().sqrt(), score.unwrap(), 1e-12);
    }
}
