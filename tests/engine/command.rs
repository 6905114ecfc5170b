//! The replay command, as a marker would call it.

use crate::support::*;
use std::process::Command;

fn call(arguments: &[&str]) -> (Option<i32>, Vec<u8>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_hindsight"))
        .current_dir(path("tests"))
        .args(arguments)
        .output()
        .unwrap();
    (output.status.code(), output.stdout, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn replay_prints_scores_and_sends_notices_elsewhere() {
    let (code, csv, notices) = call(&["replay", "reference/walk-forward/experiment.json"]);
    assert_eq!(code, Some(0));
    assert_near(number(&rows(&csv)[0], "value"), 0.533_980_582_52, 1e-9);
    assert_mentions(&notices, &["unpurged", "purge too short"]);
}

#[test]
fn read_prints_what_was_known_on_a_date() {
    let (_, csv, _) = call(&["read", "reference/uk-vintages/data.csv", "--as-of", "2003-09-30"]);
    assert_eq!(rows(&csv).last().unwrap()["date"], "2003-04-01");
    assert!(
        rows(&call(&["read", "reference/uk-vintages/data.csv", "--as-of", "2003-09-29"]).1)
            .is_empty()
    );
}

#[test]
fn a_refusal_is_one_message_and_exit_2() {
    for arguments in [
        ["replay", "nowhere.json"],
        ["replay", "fixtures/longley.csv"],
        ["read", "fixtures/arch-block-lengths.json"],
    ] {
        let (code, csv, message) = call(&arguments);
        assert_eq!((code, csv.len(), message.lines().count()), (Some(2), 0, 1), "{message}");
    }
}

#[test]
fn a_file_with_other_contents_is_replayed_with_a_notice() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let [data, experiment] =
        ["changing.csv", "changing.json"].map(|name| folder.join(name).display().to_string());
    let contents = bytes("tests/reference/walk-forward/data.csv");
    std::fs::write(&data, &contents).unwrap();
    std::fs::write(&experiment, call(&["propose", &data]).1).unwrap();
    assert!(!call(&["replay", &experiment]).2.contains("not the same file"));
    std::fs::write(&data, [&contents[..], b"\n"].concat()).unwrap();
    let (code, _, notices) = call(&["replay", &experiment]);
    assert_eq!(code, Some(0));
    assert_mentions(&notices, &["not the same file"]);
}

#[test]
fn audit_prints_a_verdict_and_says_what_it_checked() {
    let (code, csv, notices) = call(&["audit", "reference/audit-returns/data.csv"]);
    let verdict = &rows(&csv)[0];
    assert_eq!(
        (code, verdict["run"].as_str(), verdict["finding"].as_str()),
        (Some(0), "s3", "skill")
    );
    assert_mentions(&notices, &["returns s* against market"]);
    let (_, csv, _) = call(&["audit", "reference/audit-returns/data.csv", "--tried", "100000"]);
    assert_eq!(rows(&csv)[0]["finding"], "luck");
    let (_, csv, _) = call(&["replay", "reference/audit-single/experiment.json"]);
    assert_eq!(rows(&csv)[0]["value"], "mine");
}
