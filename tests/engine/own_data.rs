//! Homework on the teacher's own data.

use crate::support::*;
use hindsight::classroom::homework::HandIn;
use hindsight::classroom::own_data::students_copy;
use hindsight::classroom::{Brief, Withheld};
use hindsight::data::examples::EXAMPLES;
use hindsight::experiment::starts;
use hindsight::export::Table;
use hindsight::score::Metric;
use hindsight::stats::mean;
use itertools::Itertools;
use serde_json::json;

const CUT: &str = "2019-12-31";

fn root_mean_squared_error(predictions: &[Row]) -> f64 {
    let error = |row| number(row, "actual") - number(row, "predicted");
    mean(&predictions.iter().map(|row| error(row).powi(2)).collect_vec()).unwrap().sqrt()
}

#[test]
fn a_student_sees_nothing_after_the_cut_and_is_marked_on_all_of_it() {
    for example in EXAMPLES {
        let start = starts::start(example.name, 7).unwrap();
        let start = start.changed(|new| new.runs.truncate(1)).unwrap();
        let whole = open(start.clone(), b"").unwrap();
        let copy = students_copy(&whole, CUT, &[]);
        if !whole.recipe().releases.is_empty() {
            assert_mentions(&copy.err().unwrap().message, &["vintages"]);
            continue;
        }
        let copy = copy.unwrap();
        assert!(rows(&copy.csv).iter().all(|row| *row["date"] <= *CUT), "{}", example.name);
        let seen = table(&open(copy.experiment.clone(), &copy.csv).unwrap(), Table::Predictions);

        let withheld =
            Withheld { after: CUT.into(), data: start.data.clone(), metric: Metric::Rmse };
        let brief = Brief { withheld: Some(withheld), ..Brief::default() }.sealed(&copy.experiment);
        let marks = marks(&HandIn {
            homework: String::new(),
            student: "ab".into(),
            tried: 1,
            sees_signal: false,
            answer: String::new(),
            brief: Some(brief),
            experiment: copy.experiment,
        });
        assert_near(marks.claimed.unwrap() / root_mean_squared_error(&seen), 1.0, 1e-9);

        let later = start.edited([("/runs/0/split", holdout(copy.sealed))]).unwrap();
        let later = table(&open(later, b"").unwrap(), Table::Predictions);
        assert!(later.iter().map(|row| &row["date"]).min().unwrap().starts_with("2020-01"));
        assert_near(marks.sealed.unwrap() / root_mean_squared_error(&later), 1.0, 1e-9);
    }
}

#[test]
fn a_label_that_looks_ahead_ends_before_the_cut() {
    let months = (2015..2023).cartesian_product(1..=12).zip(0..);
    let lines =
        months.map(|((year, month), n)| format!("{year}-{month:02}-01,{},{}", n % 7, n % 5));
    let csv = format!("date,y,x\n{}", lines.collect_vec().join("\n"));
    let mut spec = as_is(&["x"], holdout(10), json!({ "kind": "ols" }));
    spec["target"]["horizon"] = json!(3);
    let whole = session(spec, &csv).unwrap();
    let copy = rows(&students_copy(&whole, CUT, &[]).unwrap().csv);
    assert_eq!(copy.len(), 60);
    assert_eq!(copy.iter().positions(|row| row["y"].is_empty()).collect_vec(), [57, 58, 59]);
    let telling = students_copy(&whole, CUT, &["x".into()]).err().unwrap();
    assert_mentions(&telling.message, &["“x” holds values from after the cut-off"]);
    let too_late = students_copy(&whole, "2022-10-01", &[]).err().unwrap();
    assert_mentions(&too_late.message, &["at least 10"]);
}
