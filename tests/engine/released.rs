//! What format version 1 wrote. Every later release must open these samples whole, so never rewrite
//! them.

use crate::support::*;
use hindsight::classroom::homework::HandIn;
use hindsight::classroom::{Access, Brief};
use hindsight::experiment::{Experiment, link};
use serde_json::{Value, json};

#[test]
fn every_experiment_opens_and_saves_again() {
    let samples: Vec<Value> =
        serde_json::from_slice(&bytes("tests/fixtures/version-1/experiments.json")).unwrap();
    assert!(samples.len() > 20);
    for sample in samples {
        // A key that is no longer known would be refused.
        let opened = Experiment::from_value(sample).unwrap();
        assert_eq!(link::decode(&link::encode(&opened)).unwrap(), opened);
    }
}

#[test]
fn a_link_opens_with_its_task_and_locks() {
    let text = String::from_utf8(bytes("tests/fixtures/version-1/link.txt")).unwrap();
    let (experiment, brief) =
        text.trim().strip_prefix("#/lab?e=").unwrap().split_once("&b=").unwrap();
    let experiment = link::decode(experiment).unwrap();
    let brief = Brief::decode(brief).unwrap();
    assert_eq!(
        (experiment.seed, json!(experiment.runs[0].split)),
        (11, json!({ "kind": "shuffled", "folds": 5 }))
    );
    assert_eq!(
        (&*brief.title, brief.steps[1], brief.steps[2]),
        ("Find the leak", Access::Locked, Access::Open)
    );
}

#[test]
fn homework_is_marked_as_it_was_in_the_page() {
    let marks = marks(&HandIn::expected(&bytes("tests/fixtures/version-1/homework.json")).unwrap());
    assert_eq!((marks.signal.as_deref(), marks.flags.len()), (Some("x8"), 0));
    assert_near(marks.claimed_sharpe.unwrap(), 1.05, 0.005);
    assert_near(marks.sealed_sharpe.unwrap(), 1.13, 0.005);
}
