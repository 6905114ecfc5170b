//! Whole experiments against results from pandas, statsmodels and scikit-learn.

use crate::support::*;
use clap::ValueEnum;
use hindsight::audit::Audit;
use hindsight::experiment::Experiment;
use hindsight::export::{Table, audit_table};
use hindsight::run::Session;
use std::collections::HashMap;

pub fn case(name: &str) -> Session {
    let experiment =
        Experiment::from_bytes(&bytes(&format!("tests/reference/{name}/experiment.json"))).unwrap();
    open(experiment, &bytes(&format!("tests/reference/{name}/data.csv"))).unwrap()
}

fn check(name: &str) {
    const KEYS: [&str; 13] = [
        "run",
        "split",
        "role",
        "first",
        "date",
        "entity",
        "metric",
        "term",
        "candidate",
        "against",
        "test",
        "strategy",
        "figure",
    ];
    let experiment = bytes(&format!("tests/reference/{name}/experiment.json"));
    let table: Box<dyn Fn(Table) -> Vec<Row>> = if Audit::is_in(&experiment) {
        let findings = audited(
            &Audit::from_bytes(&experiment).unwrap(),
            &bytes(&format!("tests/reference/{name}/data.csv")),
        )
        .unwrap();
        Box::new(move |kind| rows(&audit_table(&findings, kind).unwrap()))
    } else {
        let session = case(name);
        Box::new(move |kind| table(&session, kind))
    };
    let key = |row: &Row| KEYS.map(|column| row.get(column).cloned());
    for entry in std::fs::read_dir(path(&format!("tests/reference/{name}"))).unwrap() {
        let file = entry.unwrap().path();
        let Ok(kind) = Table::from_str(file.file_stem().unwrap().to_str().unwrap(), false) else {
            continue;
        };
        let wanted = rows(&std::fs::read(&file).unwrap());
        let is_compared = |row: &Row| {
            wanted.iter().any(|want| want.get("run") == row.get("run"))
                && row.get("estimate").is_none_or(|estimate| !estimate.is_empty())
        };
        let got: HashMap<_, _> =
            table(kind).into_iter().filter(is_compared).map(|row| (key(&row), row)).collect();
        let may_hold_more = matches!(kind, Table::Scores | Table::Audit | Table::Tests);
        assert!(
            may_hold_more || got.len() == wanted.len(),
            "{kind:?} has {} rows, not {}",
            got.len(),
            wanted.len()
        );
        for want in &wanted {
            let row = got.get(&key(want)).unwrap_or_else(|| panic!("{kind:?} lacks {want:?}"));
            // A figure from random draws says how far it may differ.
            let within = want.get("within").and_then(|within| within.parse().ok()).unwrap_or(1e-7);
            for (column, value) in want.iter().filter(|(column, _)| *column != "within") {
                match value.parse::<f64>() {
                    Ok(value) => {
                        assert_near(number(row, column), value, within + 1e-5 * value.abs())
                    }
                    Err(_) => assert_eq!(row[column], *value, "{column} in {want:?}"),
                }
            }
        }
    }
}

macro_rules! cases {
    ($($test:ident)*) => {$(
        #[test]
        fn $test() {
            check(&stringify!($test).replace('_', "-"));
        }
    )*};
}

cases!(walk_forward features panel collinear k_fold models nested vintages uk_vintages);
cases!(quantity derived);
cases!(audit_returns audit_single audit_positions audit_forecasts);
