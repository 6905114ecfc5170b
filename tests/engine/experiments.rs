//! The experiment as a file and a link: its limits, its marks, and what is proposed.

use crate::support::*;
use hindsight::data::examples::EXAMPLES;
use hindsight::data::simulate::World;
use hindsight::experiment::{Experiment, describe, link, starts};
use hindsight::export::Table;
use hindsight::random::Seed;
use hindsight::sample::Form;
use hindsight::stats::{autocorrelations, mean};
use itertools::Itertools;
use serde_json::{Value, json};

#[test]
fn every_start_runs_unmarked_and_survives_a_link() {
    for name in
        World::KINDS.iter().map(|kind| kind.name).chain(EXAMPLES.iter().map(|example| example.name))
    {
        let start = starts::start(name, 7).unwrap();
        assert_eq!(link::decode(&link::encode(&start)).unwrap(), start);
        let session = open(start, b"").unwrap();
        let plan = session.backtest(0).unwrap().plan().unwrap();
        assert!(
            plan.marks.is_empty() && plan.skipped.is_empty() && plan.splits > 5,
            "{name}: {plan:?}"
        );
        assert!(!table(&session, Table::Today).is_empty(), "{name}");
    }
}

#[test]
fn a_broken_or_oversized_link_is_refused() {
    let whole = link::encode(&starts::opening());
    let bomb = miniz_oxide::deflate::compress_to_vec(&vec![b' '; 50_000_000], 1);
    let bomb = base64::Engine::encode(&base64::engine::general_purpose::URL_SAFE_NO_PAD, bomb);
    for text in [&whole[..whole.len() / 2], "", "not a link"] {
        assert_mentions(&link::decode(text).unwrap_err().message, &["link is broken"]);
    }
    assert_mentions(&link::decode(&bomb).unwrap_err().message, &["limit of 1,000,000 bytes"]);
}

#[test]
fn unknown_names_newer_versions_and_excess_are_refused_by_name() {
    let nested = (0..7)
        .fold(json!({ "kind": "ols" }), |inner, _| json!({ "kind": "screen", "model": inner }));
    let cases = [
        ("/version", json!(2), "version 2"),
        ("/colour", json!(1), "`colour`"),
        ("/data/sheets", json!(1), "`sheets`"),
        ("/data/generate/phi", json!(0.5), "`phi`"),
        ("/runs/0/split/folds", json!(3), "`folds`"),
        ("/runs/0/model/model/alpha", json!(1), "`alpha`"),
        ("/runs/0/model/kind", json!("magic"), "\"magic\""),
        ("/runs/0/split/train", Value::Null, "“train” needs a number"),
        ("/runs/0/model/kind", Value::Null, "A model of run 1 needs a “kind”"),
        ("/target/column", Value::Null, "lacks “column”"),
        ("/runs/0/leaks", json!(["peek"]), "`peek`"),
        ("/runs/0/split/train", json!(-3), "whole number from 1"),
        ("/runs/0/model/members", json!(1_000_000), "from 1 to 2000"),
        ("/runs/0/model", nested, "6 levels"),
        ("/seed", json!(1_u64 << 40), "“seed”"),
        ("/data/example", json!("fx-panel"), "exactly one"),
        (
            "/study",
            json!({ "kind": "sweep", "setting": "/runs/0/model/k", "values": [1] }),
            "not a numeric setting",
        ),
    ];
    let bagging = json!({ "kind": "bagging", "model": { "kind": "tree" } });
    let start = starts::opening().edited([("/runs/0/model", bagging)]).unwrap();
    for (path, value, words) in cases {
        assert_mentions(&start.edited([(path, value)]).unwrap_err().message, &[words]);
    }
    assert_mentions(
        &Experiment::from_bytes(b"{\"version\": 1,\n}").unwrap_err().message,
        &["line 2"],
    );
}

#[test]
fn editing_a_feature_keeps_names_and_lists_in_step() {
    let listed = starts::opening()
        .edited([("/runs/0/model/features", json!(["ret sum 20", "ret sum 60"]))])
        .unwrap();
    let widened = listed.edited([("/features/0/window", json!(30))]).unwrap();
    assert_eq!(widened.runs[0].model.features.as_deref().unwrap(), ["ret sum 30", "ret sum 60"]);
    assert_eq!(
        widened.edited([("/features/1", Value::Null)]).unwrap().runs[0]
            .model
            .features
            .as_deref()
            .unwrap(),
        ["ret sum 30"]
    );
}

#[test]
fn every_table_carries_the_marks_and_each_fix_clears_its_own() {
    let run = |split: Value| json!({ "split": split, "model": { "kind": "ols" } });
    let cases = [
        (run(with(anchored(300, 350), "purge", 5)), "short-purge"),
        (run(json!({ "kind": "shuffled", "folds": 2 })), "shuffled trains-on-later-periods"),
        (with(run(anchored(300, 350)), "leaks", json!(["scale-on-all"])), "scale-on-all"),
    ];
    for (run, marks) in cases {
        let session =
            session(with(walk(json!([run])), "study", json!({ "kind": "worlds", "count": 2 })), "")
                .unwrap();
        for kind in Table::offered(&session.experiment) {
            assert_eq!(
                table(&session, kind).iter().map(|row| row["marks"].clone()).dedup().collect_vec(),
                [marks],
                "{kind:?}"
            );
        }
        let fix = session.backtest(0).unwrap().marks().remove(0).fix.unwrap();
        assert_eq!(
            session
                .varied(session.experiment.edited([(&fix.path, fix.value())]).unwrap())
                .unwrap()
                .backtest(0)
                .unwrap()
                .marks(),
            []
        );
    }
}

#[test]
fn runs_are_named_by_what_differs() {
    let knn = |split: Value| json!({ "split": split, "model": { "kind": "knn" } });
    let runs = json!([
        knn(json!({ "kind": "shuffled", "folds": 5 })),
        knn(with(anchored(300, 50), "purge", 5)),
        knn(anchored(300, 50))
    ]);
    assert_eq!(
        describe::differences(&experiment(walk(runs)).unwrap()),
        ["shuffled k-fold", "walk-forward, purge 5", "walk-forward, purge automatic"]
    );
}

#[test]
fn a_sweep_gives_what_the_setting_itself_gives() {
    let spec = walk(json!([{ "split": anchored(300, 50), "model": { "kind": "knn" } }]));
    let swept = session(
        with(
            spec,
            "study",
            json!({ "kind": "sweep", "setting": "/runs/0/split/train", "values": [200, 5000] }),
        ),
        "",
    )
    .unwrap();
    let trials = table(&swept, Table::Trials);
    let direct = table(
        &swept
            .varied(swept.experiment.edited([("/runs/0/split/train", json!(200))]).unwrap())
            .unwrap(),
        Table::Scores,
    );
    assert_eq!(
        ["value", "truth", "luck_upper"].map(|column| &trials[0][column]),
        ["value", "truth", "luck_upper"].map(|column| &direct[0][column])
    );
    assert_mentions(&trials.last().unwrap()["refusal"], &["5,000"]);
}

#[test]
fn a_skipped_split_is_reported_and_keeps_its_number() {
    let csv = "date,y\n2020-01,1\n2020-02,2\n2020-03,\n2020-04,4\n";
    let session = session(as_is(&[], anchored(1, 1), json!({ "kind": "mean" })), csv).unwrap();
    assert_eq!(session.backtest(0).unwrap().plan().unwrap().skipped, [1]);
    for kind in [Table::Splits, Table::Predictions] {
        assert_eq!(
            table(&session, kind).iter().map(|row| row["split"].clone()).dedup().collect_vec(),
            ["1", "3"]
        );
    }
}

#[test]
fn a_late_series_without_its_lag_is_refused_with_the_lag() {
    let late =
        starts::start("uk-vintages", 1).unwrap().edited([("/features/0/lag", json!(0))]).unwrap();
    let refusal = open(late, b"").unwrap().backtest(0).unwrap().plan().unwrap_err();
    assert_mentions(&refusal.message, &["real_gdp", "lag of 1"]);
}

#[test]
fn a_name_is_never_a_formula_in_a_table() {
    let session = session(
        as_is(&["=cmd()"], holdout(1), json!({ "kind": "ols" })),
        "t,entity,=cmd(),y\n1,@a,1,2\n1,b,2,5\n2,@a,3,3\n2,b,1,1\n",
    )
    .unwrap();
    assert_eq!(table(&session, Table::Coefficients)[1]["term"], "'=cmd()");
    assert_eq!(table(&session, Table::Predictions)[0]["entity"], "'@a");
}

fn proposed(csv: &[u8]) -> Experiment {
    let experiment = crate::invented::Upload::of(&[str::from_utf8(csv).unwrap()]).experiment;
    let plan = open(experiment.clone(), csv).unwrap().backtest(0).unwrap().plan().unwrap();
    assert!(plan.marks.is_empty() && plan.splits > plan.skipped.len() + 2, "{plan:?}");
    experiment
}

#[test]
fn each_example_as_an_upload_gets_a_cautious_experiment() {
    let [panel, daily, bonds, economy, vintages] =
        std::array::from_fn(|index| proposed(EXAMPLES[index].bytes));
    assert_eq!(
        [&panel, &bonds].map(|all| (all.target.column.as_str(), all.target.form)),
        [("ret", Form::Sum), ("excess_ret", Form::Sum)]
    );
    assert_eq!([&daily, &economy, &vintages].map(|all| all.target.form), [Form::LogChange; 3]);
    assert_eq!(["INDPRO", "UNRATE", "GS10"].map(|column| economy.data.delay_of(column)), [1, 1, 1]);
    assert!(
        vintages.target.delay == Some(1)
            && vintages.features.iter().all(|feature| feature.lag >= 1)
    );
}

fn column(world: Value, name: &str) -> Vec<f64> {
    serde_json::from_value::<World>(world)
        .unwrap()
        .draw(Seed::new(4), 0)
        .column(name)
        .unwrap()
        .values
        .clone()
}

#[test]
fn a_price_is_not_forecast_as_a_level_and_a_future_column_is_no_feature() {
    let [price, ret] = ["price", "ret"]
        .map(|name| column(json!({ "kind": "random-walk", "periods": 3010 }), name));
    for length in [14, 60, 3000] {
        assert_eq!(
            proposed(numbered(&[("ACME", &price[..length])]).as_bytes()).target.form,
            Form::LogChange
        );
    }
    let ahead = ret[1..].windows(10).map(|window| window.iter().sum()).collect_vec();
    let experiment = proposed(
        numbered(&[("x", &ret[..3000]), ("fwd_ret", &ahead), ("next_close", &price[1..])])
            .as_bytes(),
    );
    assert_eq!(
        (experiment.target.column.as_str(), experiment.target.form),
        ("fwd_ret", Form::AsIs)
    );
    assert!(
        (9..=12).contains(&experiment.target.horizon.unwrap()) && !experiment.uses("next_close")
    );
}

#[test]
fn each_world_has_what_it_says() {
    let returns = |world: Value| column(with(world, "periods", 100_000), "ret");
    let squares = |values: &[f64]| values.iter().map(|value| value * value).collect_vec();
    assert_near(mean(&returns(json!({ "kind": "random-walk", "drift": 0.1 }))).unwrap(), 0.1, 0.01);
    assert_near(autocorrelations(&returns(json!({ "kind": "ar", "phi": -0.4 })), 1)[0], -0.4, 0.01);
    assert_near(
        mean(&squares(&returns(json!({ "kind": "curved", "noise": 0 })))).unwrap(),
        1.0,
        0.02,
    );
    let stormy = returns(json!({ "kind": "volatile" }));
    assert!(
        autocorrelations(&stormy, 1)[0].abs() < 0.04
            && autocorrelations(&squares(&stormy), 1)[0] > 0.1
    );
    assert!(
        mean(&squares(&squares(&stormy))).unwrap() > 6.0 * mean(&squares(&stormy)).unwrap().powi(2)
    );
    let panel =
        column(json!({ "kind": "panel", "periods": 12_000, "markets": 2, "signal": 0 }), "ret");
    assert_near(hindsight::stats::dot(&panel[..12_000], &panel[12_000..]) / 12_000.0, 0.3, 0.03);
}

#[test]
fn the_truth_of_a_changing_world_is_that_of_the_test_dates() {
    let spec = next_return(
        json!({ "kind": "break", "signal": 1, "at": 800 }),
        json!([{ "split": holdout(199), "model": { "kind": "ols" } }]),
    );
    let scores = table(&session(spec, "").unwrap(), Table::Scores);
    assert_near(
        number(
            scores.iter().find(|row| row["metric"] == "uncentred_correlation").unwrap(),
            "truth",
        ),
        -(0.5_f64.sqrt()),
        0.03,
    );
}

#[test]
fn runs_that_would_not_fit_in_memory_are_refused_before_any_fit() {
    let long = |runs: Value| next_return(json!({ "kind": "linear", "periods": 100_000 }), runs);
    let bag = json!({ "kind": "bagging", "members": 2000, "model": { "kind": "knn" } });
    assert_mentions(
        &refusal(long(json!([{ "split": holdout(5), "model": bag }])), "").message,
        &["limit is 2 GB"],
    );
    let run = json!({ "split": { "kind": "combinatorial", "groups": 40, "test_groups": 2 }, "model": { "kind": "mean" } });
    assert!(session(long(json!([run, run])), "").unwrap().plans().is_ok());
    assert_mentions(&refusal(long(json!([run, run, run])), "").message, &["10,000,000 forecasts"]);
}

#[test]
fn a_few_resamples_give_no_interval() {
    let interval = |resamples: usize| {
        let study = json!({ "kind": "bootstrap", "column": "y", "resamples": resamples });
        let csv = numbered(&[("y", &[1.0, 4.0, 2.0, 8.0, 5.0, 7.0])]);
        let spec = with(as_is(&[], holdout(1), json!({ "kind": "mean" })), "study", study);
        table(&session(spec, &csv).unwrap(), Table::Bootstrap)[0]["lower"].parse::<f64>().ok()
    };
    assert_eq!((interval(39), interval(40).is_some()), (None, true));
}
