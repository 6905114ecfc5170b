//! Whole experiments against results from pandas, statsmodels and scikit-learn.

use crate::support::*;
use clap::ValueEnum;
use hindsight::experiment::Experiment;
use hindsight::export::Table;
use hindsight::run::Session;
use std::collections::HashMap;

pub fn case(name: &str) -> Session {
    let experiment =
        Experiment::from_bytes(&bytes(&format!("tests/reference/{name}/experiment.json"))).unwrap();
    open(experiment, &bytes(&format!("tests/reference/{name}/data.csv"))).unwrap()
}

fn check(name: &str) {
    const KEYS: [&str; 9] =
        ["run", "split", "role", "first", "date", "entity", "metric", "term", "candidate"];
    let session = case(name);
    let key = |row: &Row| KEYS.map(|column| row.get(column).cloned());
    for entry in std::fs::read_dir(path(&format!("tests/reference/{name}"))).unwrap() {
        let file = entry.unwrap().path();
        let Ok(kind) = Table::from_str(file.file_stem().unwrap().to_str().unwrap(), false) else {
            continue;
        };
        let wanted = rows(&std::fs::read(&file).unwrap());
        let is_compared = |row: &Row| {
            wanted.iter().any(|want| want["run"] == row["run"])
                && row.get("estimate").is_none_or(|estimate| !estimate.is_empty())
        };
        let got: HashMap<_, _> = table(&session, kind)
            .into_iter()
            .filter(is_compared)
            .map(|row| (key(&row), row))
            .collect();
        assert!(
            kind == Table::Scores || got.len() == wanted.len(),
            "{kind:?} has {} rows, not {}",
            got.len(),
            wanted.len()
        );
        for want in &wanted {
            let row = got.get(&key(want)).unwrap_or_else(|| panic!("{kind:?} lacks {want:?}"));
            for (column, value) in want {
                match value.parse::<f64>() {
                    Ok(value) => assert_near(number(row, column), value, 1e-7 + 1e-5 * value.abs()),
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
