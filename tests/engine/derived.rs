//! Columns from formulas, and the dates that bound an experiment.

use crate::support::*;
use hindsight::refusal::Result;
use hindsight::time::Moment;
use serde_json::json;

const CSV: &str = "date,a,long b\n2000-01-01,1,4\n2000-02-01,2,\n2000-03-01,3,9\n2000-05-01,5,0";

fn values(formula: &str) -> Result<Vec<Option<f64>>> {
    let (history, _) =
        read_with(&[CSV.as_bytes()], json!({ "derive": { "new": formula, "z": "a * 2" } }))?;
    Ok(history
        .column("new")?
        .values
        .iter()
        .map(|&value| hindsight::stats::defined(value))
        .collect())
}

#[test]
fn formulas_follow_the_rules_of_arithmetic() {
    let cases = [
        ("1 + a * 2 ^ 2", 13.0),
        ("-a^2", -9.0),
        ("2^a^2", 512.0),
        ("a ^ -1 * 3", 1.0),
        ("10 - a - 1", 6.0),
        (" 18/a / 2 ", 3.0),
        ("(a >= 3) + (a < 3) + (1 + a == 4)", 2.0),
        ("sqrt(`long b`) − .5e1", -2.0),
        ("lag(z, 2) + sum(a, 3) + mean(a, 2) + sd(a, 3)", 11.5),
        ("abs(log(exp(-a)))", 3.0),
    ];
    for (formula, third) in cases {
        assert_near(values(formula).unwrap()[2].unwrap(), third, 1e-12);
    }
}

#[test]
fn a_gap_a_missing_month_and_an_impossible_value_are_missing() {
    assert_eq!(values("`long b` > 5").unwrap(), [Some(0.0), None, Some(1.0), Some(0.0)]);
    assert_eq!(values("lag(a, 1)").unwrap(), [None, Some(1.0), Some(2.0), None]);
    assert_eq!(values("36 / `long b`").unwrap(), [Some(9.0), None, Some(4.0), None]);
}

#[test]
fn a_fault_is_named_at_its_place() {
    let (deep, long) = (format!("{}a{}", "(".repeat(21), ")".repeat(21)), "a+".repeat(300));
    let cases = [
        ("lag(a, -1)", "would look ahead"),
        ("mean(a, 1 - 2)", "whole number"),
        ("a + ", "a + ▸"),
        ("log(a", "closing bracket"),
        ("a + c", "a + ▸c"),
        ("a + long b", "backticks"),
        ("a * ln(a)", "a * ▸ln"),
        ("new + 1", "itself"),
        ("log(-a)", "never has a value"),
        ("3", "one column"),
        (&deep, "20 brackets"),
        (&long, "500 characters"),
    ];
    for (formula, words) in cases {
        let refusal = values(formula).unwrap_err();
        assert_mentions(&refusal.message, &["“new”", words]);
        assert_eq!(refusal.path, "/data/derive/new");
    }
}

#[test]
fn a_formula_stays_within_each_entity_and_each_vintage() {
    let panel = "date,ticker,x\n2000-01-01,A,1\n2000-02-01,A,2\n2000-01-01,B,5\n2000-02-01,B,7";
    let choices = json!({ "derive": { "step": "x - lag(x, 1)" } });
    let (history, _) = read_with(&[panel.as_bytes()], choices.clone()).unwrap();
    assert_eq!(format!("{:?}", history.column("step").unwrap().values), "[NaN, 1.0, NaN, 2.0]");

    let revised = "date,vintage,x\n2000-01-01,2000-03-01,1\n2000-02-01,2000-03-01,2\n2000-01-01,\
                   2000-04-01,1\n2000-02-01,2000-04-01,9";
    let (history, _) = read_with(&[revised.as_bytes()], choices).unwrap();
    let known =
        |month| history.as_of(Moment::on(2000, month, 15).unwrap()).values("step").unwrap()[1];
    assert!(known(2).is_nan());
    assert_eq!([known(3), known(4)], [1.0, 8.0]);
}

#[test]
fn a_formula_waits_for_the_last_of_its_inputs() {
    let spec = json!({
        "data": {
            "generate": { "kind": "linear" },
            "published_after": { "x1": 1, "x2": 3 },
            "derive": { "first": "x2 * 2", "both": "x1 + first" },
        },
        "target": { "column": "first", "form": "sum" },
        "features": [{ "column": "both" }],
        "runs": [{ "split": holdout(50), "model": { "kind": "ols" } }],
    });
    let session = session(spec, "").unwrap();
    assert_eq!([session.recipe().features[0].lag, session.recipe().reach.delay], [3, 3]);
}

#[test]
fn dates_that_leave_nothing_are_refused_at_their_setting() {
    let start = hindsight::experiment::starts::opening();
    let cases = [
        ("/data/from", "2090", "leave nothing"),
        ("/data/to", "1990-01", "leave nothing"),
        ("/data/to", "May", "no date"),
        ("/runs/0/split/first_test", "2021-02", "nothing to train on"),
        ("/runs/0/split/first_test", "2090", "nothing to test on"),
    ];
    for (path, date, words) in cases {
        let tried = open(start.edited([(path, json!(date))]).unwrap(), b"")
            .and_then(|session| session.plans());
        let refusal = tried.unwrap_err();
        assert_mentions(&refusal.message, &[words]);
        assert_eq!(refusal.path, path);
    }
}
