//! Links for a class, and homework.

use crate::support::*;
use hindsight::classroom::homework::{self, HandIn, SEALED};
use hindsight::classroom::{Access, Brief, marking};
use hindsight::experiment::{Experiment, starts};
use hindsight::export::{Table, values_csv};
use hindsight::refusal::Refusal;
use hindsight::stats::mean;
use itertools::Itertools;
use serde_json::json;

fn hand_in(student: &str, tried: usize) -> HandIn {
    let experiment = homework::of(&starts::opening(), "Week 1", student);
    HandIn {
        homework: "Week 1".into(),
        student: student.into(),
        tried,
        sees_signal: true,
        experiment,
    }
}

#[test]
fn each_lock_refuses_its_own_step_and_no_other() {
    let start = starts::opening();
    let changes = [
        ("/seed", 8),
        ("/target/horizon", 5),
        ("/runs/0/split/test", 10),
        ("/runs/0/model/members", 3),
    ]
    .map(|(path, value)| start.edited([(path, json!(value))]).unwrap());
    let pinned = start.edited([("/runs/1", with(json!(start.runs[0]), "name", "B"))]).unwrap();
    for (step, access) in (0..4).cartesian_product([Access::Locked, Access::Hidden]) {
        let mut brief = Brief { title: "<b>é".into(), ..Brief::default() };
        brief.steps[step] = access;
        assert_eq!(
            changes
                .iter()
                .positions(|changed| brief.allows(&start, changed).is_err())
                .collect_vec(),
            [step]
        );
        assert!(brief.allows(&start, &pinned).is_ok());
        assert_eq!(Brief::decode(&brief.encode()).unwrap(), brief);
    }
}

#[test]
fn homework_keeps_to_one_series_and_its_target() {
    let brief = Brief { homework: true, ..Brief::default() };
    let start = starts::mystery();
    let allows =
        |path: &str, value| brief.allows(&start, &start.edited([(path, value)]).unwrap()).is_ok();
    assert!(!allows("/data/generate/periods", json!(1500)) && !allows("/seed", json!(1)));
    assert!(
        !allows("/target/column", json!("x1")) && !allows("/study", json!({ "kind": "worlds" }))
    );
    assert!(!allows(
        "/study",
        json!({ "kind": "sweep", "setting": "/data/generate/signal", "values": [0, 1] })
    ));
    assert!(
        allows("/features/7", json!(null)) && allows("/runs/0/model", json!({ "kind": "knn" }))
    );
}

#[test]
fn an_id_gives_one_series_however_it_is_typed() {
    assert_eq!(homework::seed("Week 1", " AB 123 "), homework::seed("Week 1", "ab123"));
    let seeds = ["Week 1", "Week 2"]
        .into_iter()
        .cartesian_product(0..500)
        .map(|(title, id)| homework::seed(title, &id.to_string()));
    assert_eq!(seeds.unique().count(), 1000);
}

#[test]
fn the_sealed_test_continues_the_students_series_and_scores_only_what_follows_it() {
    let file = hand_in("ab123", 1);
    let longer =
        file.experiment.edited([("/data/generate/periods", json!(1000 + SEALED))]).unwrap();
    let returns = |experiment: &Experiment| {
        let values = rows(&values_csv(open(experiment.clone(), b"").unwrap().history(), None));
        values
            .into_iter()
            .filter(|row| row["column"] == "ret")
            .map(|row| number(&row, "value"))
            .collect_vec()
    };
    let seen = returns(&file.experiment);
    let all = returns(&longer);
    assert_eq!(seen, all[..1000]);
    let sealed = longer.edited([("/runs/0/split", holdout(SEALED))]).unwrap();
    let predictions = table(&open(sealed, b"").unwrap(), Table::Predictions);
    assert_eq!(predictions.iter().map(|row| number(row, "actual")).collect_vec(), all[1000..]);
    let hits = predictions
        .iter()
        .filter(|row| number(row, "actual") * number(row, "predicted") > 0.0)
        .count();
    assert_near(file.mark().unwrap().sealed_hit_ratio.unwrap(), hits as f64 / SEALED as f64, 1e-12);
}

#[test]
fn half_of_a_class_has_a_signal_and_the_truth_agrees() {
    let marks = (0..120).map(|id| hand_in(&format!("s{id}"), 1).mark().unwrap());
    let (with, without): (Vec<_>, Vec<_>) = marks.partition(|marks| marks.signal.is_some());
    assert!((44..=76).contains(&with.len()), "{}", with.len());
    let [real, none] = [&with, &without]
        .map(|all| mean(&all.iter().filter_map(|marks| marks.true_sharpe).collect_vec()).unwrap());
    // By sign, a slope of 0.15 gives 0.15 × √(2/π) × √252 = 1.9, less what seven useless features
    // cost.
    assert!((1.2..1.9).contains(&real), "{real}");
    assert_near(none, 0.0, 0.1);
    assert!(without.iter().filter(|marks| marks.deflated_sharpe.unwrap() > 0.95).count() <= 8);
}

#[test]
fn more_tries_deflate_the_same_backtest() {
    let chances = [1, 2, 20, 200]
        .map(|tried| hand_in("ab123", tried).mark().unwrap().deflated_sharpe.unwrap());
    assert!(chances.is_sorted_by(|a, b| a > b), "{chances:?}");
    let start = starts::mystery();
    let renamed = start.edited([("/runs/1", with(json!(start.runs[0]), "name", "B"))]).unwrap();
    let other = start.edited([("/features/7", json!(null))]).unwrap();
    assert_eq!(
        [start, renamed, other].iter().flat_map(homework::configurations).unique().count(),
        2
    );
}

#[test]
fn the_table_flags_a_borrowed_series_and_survives_a_bad_file() {
    let borrowed = HandIn { student: "=cmd".into(), ..hand_in("ab123", 3) };
    let again = HandIn::expected(json!(borrowed).to_string().as_bytes()).unwrap();
    let marked = again.mark().map(|marks| (again, marks));
    let table = rows(&marking::csv(&[
        ("a.json".into(), marked),
        ("b.json".into(), Err(Refusal::new("Damaged."))),
    ]));
    assert_eq!(
        (&*table[0]["student"], &*table[0]["flags"]),
        ("'=cmd", "not this student's series")
    );
    assert_eq!(table[1]["flags"], "Damaged.");
}

#[test]
fn every_sharpe_ratio_in_the_marks_is_before_costs() {
    let free = HandIn::expected(&bytes("tests/fixtures/version-1/homework.json")).unwrap();
    let costly = HandIn {
        experiment: free.experiment.edited([("/trade/cost", json!(0.3))]).unwrap(),
        ..free.clone()
    };
    assert_eq!(costly.mark().unwrap(), free.mark().unwrap());
}
