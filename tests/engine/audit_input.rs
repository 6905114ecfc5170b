//! What an audit makes of its columns, and what it refuses.

use crate::backtests::*;
use crate::support::*;
use hindsight::audit::{Audit, Figure, Findings, Holds, propose};
use hindsight::data::summary::Summary;
use hindsight::judge::Finding;
use hindsight::score::Metric;
use itertools::Itertools;
use serde_json::json;

#[test]
fn curves_totals_and_gross_returns_give_the_same_as_returns() {
    let returns = Noise::new(1).around(0.05, 241);
    let sharpe = |values: Vec<f64>| {
        checked(json!({ "returns": ["mine"] }), [("mine", values)])
            .figure(Figure::EdgeSharpe)
            .unwrap()
    };
    let wanted = sharpe(returns[1..].to_vec());
    let totals = returns.iter().scan(-returns[0], |total, own| {
        *total += own;
        Some(*total)
    });
    for values in [prices(&returns), totals.collect(), mixed(&returns[1..], 0.01, &[1.0; 240])] {
        assert_near(sharpe(values), wanted, 1e-9);
    }
}

#[test]
fn bad_input_is_refused_by_its_column() {
    let mut noise = Noise::new(2);
    let (a, b) = (noise.around(0.0, 100), noise.around(0.0, 100));
    let early = a
        .iter()
        .enumerate()
        .map(|(date, &own)| if date < 50 { own } else { f64::NAN })
        .collect_vec();
    let shrunk = |from: usize| {
        b.iter()
            .enumerate()
            .map(|(date, own)| if date < from { *own } else { own / 100.0 })
            .collect_vec()
    };
    let cases = [
        (early, delayed(&b, 50), "“b” shares no date"),
        (a.clone(), delayed(&b, 95), "With “b”, the columns share only 5 dates"),
        (a[..8].to_vec(), b[..8].to_vec(), "“a” has only 8 usable periods"),
        (vec![0.5; 100], vec![0.0; 100], "never changes: “a”, “b”"),
        (a.clone(), shrunk(0), "as large as those of “b”"),
        (a.clone(), shrunk(51), "Some returns of “b”"),
    ];
    for (a, b, words) in cases {
        let refusal = attempt(json!({ "returns": ["a", "b"] }), [("a", a), ("b", b)]).unwrap_err();
        assert_mentions(&refusal.message, &[words]);
    }
    let findings = checked(
        json!({ "returns": ["a", "b", "c"], "one_unit": true }),
        [("a", delayed(&a, 10)), ("b", shrunk(0)), ("c", vec![0.1; 100])],
    );
    assert_mentions(
        &findings.notes.join(" "),
        &["drops 10 of 100 rows, most of them for “a”", "never changes: “c”"],
    );
}

#[test]
fn buy_and_hold_is_named_and_left_out() {
    let mut noise = Noise::new(3);
    let (returns, held) = (noise.around(0.1, 100), noise.around(0.0, 100));
    let findings = checked(
        json!({ "positions": ["s*"], "asset": "ret", "cost": 0.1 }),
        [("ret", returns), ("s hold", vec![1.0; 100]), ("s mine", held)],
    );
    assert_eq!((findings.best.as_str(), findings.tried), ("s mine", 1));
    assert_mentions(&findings.notes[0], &["“s hold”"]);
}

#[test]
fn a_panel_of_forecasts_is_scored_by_row_and_tested_by_date() {
    let mut noise = Noise::new(4);
    let (outcomes, errors) = (noise.around(0.0, 60), noise.around(0.0, 60));
    let file = |entities: usize| {
        let rows = itertools::iproduct!(0..entities, 0..60).map(|(entity, date)| {
            format!("{date},e{entity},{},{},0.1\n", outcomes[date], outcomes[date] + errors[date])
        });
        format!("t,ticker,y,a,b\n{}", rows.format(""))
    };
    let audit = Audit::from_value(json!({ "version": 1, "data": { "file": "data.csv" }, "audit": { "forecasts": ["a", "b"], "actual": "y" } })).unwrap();
    let [one, copies] = [1, 5].map(|entities| audited(&audit, file(entities).as_bytes()).unwrap());
    let statistic = |findings: &hindsight::audit::Findings| {
        findings.forecasters().unwrap().tests[0].statistic.unwrap()
    };
    assert_near(statistic(&copies), statistic(&one), 1e-9);
    assert_mentions(&copies.detail, &["300 forecasts on 60 dates"]);
}

#[test]
fn what_a_file_holds_is_told_from_its_names_and_values() {
    let mut noise = Noise::new(5);
    let (a, b) = (noise.around(0.0, 200), noise.around(0.0, 200));
    let signs = b.iter().map(|own| own.signum()).collect_vec();
    let found = |columns: &[(&str, &[f64])]| {
        let summary =
            Summary::of(&read_with(&[numbered(columns).as_bytes()], json!({})).unwrap().0);
        propose::plainly(&summary).map(|holds: Holds| json!(propose::settings(&summary, holds)))
    };
    assert_eq!(
        found(&[("y_true", &a), ("y_pred", &b)]),
        Some(json!({ "forecasts": ["y_pred"], "actual": "y_true" }))
    );
    assert_eq!(
        found(&[("close", &prices(&a)), ("signal", &signs), ("strategy", &b)]),
        Some(json!({ "positions": ["signal"], "asset": "close" }))
    );
    assert_eq!(
        found(&[("strategy", &prices(&a)), ("SPY", &prices(&b))]),
        Some(json!({ "returns": ["strategy"], "benchmark": "SPY" }))
    );
    let wide = many(30, |_| noise.around(0.0, 200));
    let wide = wide
        .iter()
        .map(|(name, values)| (name.as_str(), &values[..]))
        .chain([("buy_and_hold", &a[..])])
        .collect_vec();
    assert_eq!(found(&wide), Some(json!({ "returns": ["s*"], "benchmark": "buy_and_hold" })));
    assert_eq!(found(&[("close", &prices(&a)), ("inflation", &b)]), None);
}

#[test]
fn an_audit_survives_its_link_and_refuses_what_does_not_apply() {
    let of_runs = Audit::beside(&hindsight::experiment::starts::opening(), Default::default());
    let code = of_runs.fragment().split_off("#/check?e=".len());
    assert_eq!(
        Audit::from_bytes(&hindsight::experiment::link::unpack(&code).unwrap()).unwrap(),
        of_runs
    );
    for (settings, path) in [
        (json!({ "returns": ["a"], "cost": 1 }), "/audit/cost"),
        (json!({ "returns": ["a"], "tried": 0 }), "/audit/tried"),
        (json!({ "returns": ["a"], "rules": 3 }), "/audit"),
    ] {
        assert_eq!(attempt(settings, [("a", vec![0.0])]).unwrap_err().path, path);
    }
}

#[test]
fn the_lab_tests_a_regression_against_the_smaller_ones_that_it_contains() {
    let run =
        |name: &str, model| json!({ "name": name, "split": anchored(300, 100), "model": model });
    let runs = json!([
        run("mean", json!({ "kind": "mean" })),
        run("one", json!({ "kind": "ols", "features": ["x2"] })),
        run("all", json!({ "kind": "ols" })),
        run("knn", json!({ "kind": "knn" }))
    ]);
    let session =
        session(next_return(json!({ "kind": "linear", "signal": 0.3, "features": 3 }), runs), "")
            .unwrap();
    let tests = table(&session, hindsight::export::Table::Tests);
    let nested = tests
        .iter()
        .filter(|row| row["test"] == "clark-west" && row["against"] != "training mean")
        .collect_vec();
    assert_eq!(
        nested.iter().map(|row| format!("{} {}", row["run"], row["against"])).collect_vec(),
        ["one mean", "all mean", "all one", "knn mean"]
    );
    // With a horizon of one, it is the t ratio of the adjusted gains, whose variance has the
    // divisor n.
    let [small, large] = [1, 2].map(|run| forecasts(&session, run));
    let gain = |row: usize| {
        let (y, b, p) = (small.actual[row], small.predicted[row], large.predicted[row]);
        (y - b).powi(2) - (y - p).powi(2) + (b - p).powi(2)
    };
    let (gains, count) = (
        hindsight::stats::Shape::of(&(0..small.len()).map(gain).collect_vec()),
        small.len() as f64,
    );
    assert_near(
        number(nested[2], "statistic"),
        gains.sharpe() * count / (count - 1.0).sqrt(),
        1e-9,
    );
}

/// Checks a file as it is proposed.
fn as_proposed(csv: &str) -> (serde_json::Value, Findings) {
    let summary = Summary::of(&read_with(&[csv.as_bytes()], json!({})).unwrap().0);
    let settings = json!(propose::settings(&summary, propose::likeliest(&summary)));
    let audit = json!({ "version": 1, "data": { "file": "data.csv" }, "audit": settings });
    (settings, audited(&Audit::from_value(audit).unwrap(), csv.as_bytes()).unwrap())
}

#[test]
fn bookkeeping_is_no_strategy_and_a_column_that_never_loses_is_no_skill() {
    let mut noise = Noise::new(8);
    let (a, b) = (noise.around(0.0, 200), noise.around(0.0, 200));
    let paid = b.iter().map(|own| own.abs()).collect_vec();
    for name in ["cost", "Run-up %", "sharpe", "T-Bill"] {
        let (settings, _) = as_proposed(&numbered(&[("strategy", &a), (name, &paid)]));
        assert_eq!(settings["returns"], json!(["strategy"]), "{name}");
    }
    for name in ["NIFTY", "Bovespa"] {
        let (settings, _) = as_proposed(&numbered(&[("strategy", &a), (name, &b)]));
        assert_eq!(settings["benchmark"], name);
    }
    assert_eq!(checked(json!({ "returns": ["x"] }), [("x", paid)]).finding, Finding::Suspect);
}

#[test]
fn interest_is_taken_off_in_whichever_unit_it_comes() {
    let mut noise = Noise::new(9);
    let market = noise.around(0.2, 300);
    let excess = mixed(&market, 0.8, &noise.around(0.0, 300));
    let fund = excess.iter().map(|own| own + 0.4).collect_vec();
    let settings = json!({ "returns": ["fund"], "benchmark": "Mkt-RF" });
    let bare = checked(settings.clone(), [("fund", excess), ("Mkt-RF", market.clone())]);
    for rate in [0.4, 4.8] {
        let columns = [("fund", fund.clone()), ("Mkt-RF", market.clone()), ("RF", vec![rate; 300])];
        let net = checked(with(settings.clone(), "risk_free", "RF"), columns);
        let [net, bare] = [&net, &bare].map(|own| own.figure(Figure::EdgeSharpe).unwrap());
        assert!((net - bare).abs() < 1e-9, "{rate}: {net} and {bare}");
    }
}

#[test]
fn the_last_value_at_a_cutoff_is_no_better_than_no_change() {
    let walk = prices(&Noise::new(10).around(0.0, 360));
    let month = |index: usize| format!("{}-{:02}-01", 1990 + index / 12, index % 12 + 1);
    let line = |row: usize| {
        let cutoff = (row - 1) / 6 * 6;
        format!("{},{},{},{}", month(row), month(cutoff), walk[row], walk[cutoff])
    };
    let (settings, findings) =
        as_proposed(&format!("ds,cutoff,y,Naive\n{}", (1..360).map(line).join("\n")));
    assert_eq!(settings, json!({ "forecasts": ["Naive"], "actual": "y" }));
    assert_eq!(
        findings.forecasters().unwrap().all[0].card.model.get(Metric::R2NoChange),
        Some(0.0)
    );
    assert_eq!(findings.finding, Finding::Luck);
}

#[test]
fn a_forward_return_is_earned_by_the_position_on_its_own_row() {
    let mut noise = Noise::new(11);
    let (signal, ahead) = (noise.around(0.0, 200), noise.around(0.0, 200));
    let sharpe = |name: &str, returns: Vec<f64>| {
        let columns = [("signal", signal.clone()), (name, returns)];
        checked(json!({ "positions": ["signal"], "asset": name }), columns)
            .figure(Figure::EdgeSharpe)
    };
    assert_eq!(sharpe("fwd_ret", ahead.clone()), sharpe("ret", delayed(&ahead, 1)));
}
