//! Links for a class, and homework.

use crate::support::*;
use hindsight::classroom::gradebook::{self, Entry, Marked};
use hindsight::classroom::homework::{self, HandIn, SEALED};
use hindsight::classroom::marking::DIFFERS;
use hindsight::classroom::{Access, Brief};
use hindsight::experiment::{Experiment, starts};
use hindsight::export::{Table, values_csv};
use hindsight::refusal::Refusal;
use hindsight::stats::mean;
use itertools::Itertools;
use serde_json::json;

fn titled(title: &str) -> Brief {
    Brief { title: title.into(), homework: true, ..Brief::default() }
}

fn answering(brief: Brief, start: &Experiment, student: &str) -> HandIn {
    HandIn {
        homework: brief.title.clone(),
        student: student.into(),
        tried: 1,
        sees_signal: true,
        answer: String::new(),
        experiment: homework::of(start, &brief, student),
        brief: Some(brief),
    }
}

fn hand_in(student: &str, tried: usize) -> HandIn {
    HandIn { tried, ..answering(titled("Week 1"), &starts::opening(), student) }
}

fn entry(hand_in: HandIn) -> Entry {
    Entry { file: "a.json".into(), outcome: Ok(Marked { marks: marks(&hand_in), hand_in }) }
}

fn flags(class: Vec<HandIn>) -> Vec<String> {
    let entries = gradebook::cross_checked(class.into_iter().map(entry).collect());
    rows(&gradebook::csv(&entries)).iter().map(|row| row["flags"].clone()).collect()
}

#[test]
fn each_lock_refuses_its_own_step_and_no_other() {
    let start = starts::opening();
    let changes =
        [("/seed", 8), ("/target/horizon", 5), ("/runs/0/split/test", 10), ("/runs/0/model/k", 3)]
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
    assert_eq!(
        homework::seed(&titled("Week 1"), " AB 123 "),
        homework::seed(&titled("Week 1"), "ab123")
    );
    let seeds = ["Week 1", "Week 2"]
        .into_iter()
        .cartesian_product(0..500)
        .map(|(title, id)| homework::seed(&titled(title), &id.to_string()));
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
    assert_near(marks(&file).sealed_hit_ratio.unwrap(), hits as f64 / SEALED as f64, 1e-12);
}

#[test]
fn half_of_a_class_has_a_signal_and_the_truth_agrees() {
    let marks = (0..120).map(|id| marks(&hand_in(&format!("s{id}"), 1)));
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
    let chances =
        [1, 2, 20, 200].map(|tried| marks(&hand_in("ab123", tried)).deflated_sharpe.unwrap());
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
    let damaged = Entry { file: "b.json".into(), outcome: Err(Refusal::new("Damaged.")) };
    let table = rows(&gradebook::csv(&[entry(again), damaged]));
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
    assert_eq!(marks(&costly), marks(&free));
}

#[test]
fn a_locked_run_cannot_be_removed() {
    let other = json!({ "name": "B", "split": holdout(100), "model": { "kind": "ols" } });
    let both = starts::opening().edited([("/runs/1", other)]).unwrap();
    let locked = Brief { steps: [Access::Locked; 4], ..Brief::default() };
    assert!(locked.allows(&both, &starts::opening()).is_err());
    assert!(Brief::default().allows(&both, &starts::opening()).is_ok());
}

#[test]
fn an_assignment_is_known_by_its_contents_in_every_release() {
    let start = starts::mystery();
    let other = start.edited([("/runs/0/model", json!({ "kind": "knn" }))]).unwrap();
    let [first, second] = [&start, &other].map(|own| titled("Week 1").sealed(own));
    assert_ne!(homework::identity(&first, &start), homework::identity(&second, &other));
    assert_ne!(homework::seed(&first, "ab"), homework::seed(&second, "ab"));
    assert_eq!(homework::identity(&first, &start), homework::identity(&first, &other));

    let released = HandIn::expected(&bytes("tests/fixtures/version-1/homework.json")).unwrap();
    let brief = titled("Week 1").sealed(&released.experiment);
    assert_eq!(
        (homework::identity(&brief, &released.experiment), homework::seed(&brief, "ab")),
        ("e70e33739a2e2a6a".into(), 2_498_697_413)
    );
}

#[test]
fn marking_flags_a_second_hand_in_and_an_edited_link() {
    let start = starts::mystery();
    let brief = titled("Week 1").sealed(&start);
    let honest = |student| answering(brief.clone(), &start, student);
    let louder = start.edited([("/data/generate/signal", json!(0.9))]).unwrap();
    let edited = answering(brief.clone(), &louder, "c");
    let sealed_again = answering(titled("Week 1").sealed(&louder), &louder, "d");
    assert_eq!(flags(vec![edited.clone()]), [DIFFERS]);
    assert_eq!(
        flags(vec![honest("a"), honest("b"), honest(" B"), edited, sealed_again]),
        ["", "handed in more than once", "handed in more than once", DIFFERS, DIFFERS]
    );
}
