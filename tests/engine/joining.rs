//! Several files, and other frequencies.

use crate::support::*;
use hindsight::data::summary::Summary;
use hindsight::experiment::propose;
use hindsight::time::{DAY, Frequency, Moment};
use itertools::Itertools;
use serde_json::{Value, json};

/// Weekdays from Monday 4 January 2021, valued 1, 2, 3, …
fn daily(count: i64) -> String {
    let row =
        |day: i64| format!("{},{}\n", Frequency::Daily.iso(Moment((18_631 + day / 5 * 7 + day % 5) * DAY)), day + 1);
    format!("date,px\n{}", (0..count).map(row).collect::<String>())
}

const MONTHLY: &str = "DATE,cpi\n2020-12-01,100\n2021-01-01,101\n2021-02-01,102\n";

fn joined(files: &[&str], mut choices: Value, column: &str) -> Vec<String> {
    choices["join"] = files[1..].iter().map(|_| json!({ "file": "other.csv" })).collect();
    let history = read_with(&files.iter().map(|text| text.as_bytes()).collect_vec(), choices).unwrap().0;
    lines(&history)
        .iter()
        .filter(|line| line.contains(&format!(",{column},")))
        .map(|line| line.replace(&format!(",{column},"), " "))
        .collect()
}

#[test]
fn slower_data_stands_only_from_the_end_of_its_period_plus_its_delay() {
    let changes = |delay: usize| {
        let all = joined(&[&daily(90), MONTHLY], json!({ "published_after": { "cpi": delay } }), "cpi");
        (all.iter().dedup_by(|a, b| a[10..] == b[10..]).join(" | "), all.last().unwrap().clone())
    };
    // 31 January and 28 February are Sundays. A value lapses when the next is due and does not come.
    assert_eq!(changes(0), ("2021-01-04, 100 | 2021-02-01, 101 | 2021-03-01, 102".into(), "2021-03-30, 102".into()));
    assert_eq!(changes(1), ("2021-02-01, 100 | 2021-03-01, 101 | 2021-03-31, 102".into(), "2021-04-29, 102".into()));
}

#[test]
fn a_week_dated_by_its_monday_is_not_known_before_friday() {
    assert_eq!(joined(&[&daily(10), "date,w\n2021-01-04,1\n2021-01-11,2\n"], json!({}), "w")[0], "2021-01-08, 1");
}

#[test]
fn faster_data_converts_and_an_unfinished_period_is_left_out() {
    let converted = |frequency: &str, how: &str, days| {
        joined(&[&daily(days)], json!({ "frequency": frequency, "convert": { "px": how } }), "px")
    };
    assert_eq!(converted("monthly", "last", 50), ["2021-01-01, 20", "2021-02-01, 40"]);
    assert_eq!(converted("monthly", "sum", 40), ["2021-01-01, 210", "2021-02-01, 610"]);
    assert_eq!(converted("weekly", "mean", 13), ["2021-01-08, 3", "2021-01-15, 8"]);
    assert_eq!(converted("quarterly", "last", 70), ["2021-01-01, 63"]);
    let months = "date,r\n2020-02,1\n2020-03,1\n2020-04,1\n2020-05,2\n2020-06,3\n";
    assert_eq!(
        joined(&[months], json!({ "frequency": "quarterly", "convert": { "r": "sum" } }), "r"),
        ["2020-04-01, 6"]
    );
}

#[test]
fn a_delay_is_applied_once_whether_or_not_the_column_is_converted() {
    let months = "date,r\n2020-01,1\n2020-02,2\n2020-03,3\n2020-04,4\n2020-05,5\n";
    assert_eq!(
        joined(&[months], json!({ "frequency": "quarterly", "published_after": { "r": 1 } }), "r"),
        ["2020-01-01, 2", "2020-04-01, 5"]
    );
    assert_eq!(joined(&[MONTHLY, &daily(40)], json!({ "published_after": { "cpi": 1 } }), "cpi")[0], "2020-12-01, 100");
}

#[test]
fn files_meet_on_date_and_entity_and_a_plain_one_applies_to_all() {
    let returns = "date,country,ret\n2021-01-31,DE,1\n2021-01-31,US,2\n2021-02-28,DE,3\n2021-02-28,US,4\n";
    let files = [returns, "country,date,ret\nUS,2021-02,9\nDE,2021-01,8\n", MONTHLY];
    assert_eq!(joined(&files, json!({}), "ret other"), ["2021-01-31,DE 8", "2021-02-28,US 9"]);
    assert_eq!(
        joined(&files, json!({}), "cpi").iter().filter(|line| line.ends_with(" 102")).collect_vec(),
        ["2021-02-28,DE 102", "2021-02-28,US 102"]
    );
}

#[test]
fn vintages_survive_a_join() {
    let vintages = b"date,vintage,gdp\n2021-01,2021-02-10,1\n2021-01,2021-03-10,2\n2021-02,2021-03-10,3\n";
    let history = read_with(&[daily(45).as_bytes(), vintages], json!({ "join": [{ "file": "other.csv" }] })).unwrap().0;
    assert_eq!(format!("{:?}", history.as_of(Moment::on(2021, 2, 28).unwrap()).values("gdp").unwrap()), "[1.0, NaN]");
}

#[test]
fn files_that_cannot_meet_are_refused_with_the_cause() {
    let panel = |a: &str, b: &str| format!("date,country,x\n2021-01,{a},1\n2021-01,{b},2\n");
    for (files, words) in [
        ([MONTHLY.into(), "x\n1\n2\n".into()], "column of dates"),
        ([panel("DE", "US"), panel("DEU", "USA")], "None match"),
    ] {
        let refusal = read_with(
            &files.each_ref().map(|text: &String| text.as_bytes()),
            json!({ "join": [{ "file": "other.csv" }] }),
        )
        .unwrap_err();
        assert_mentions(&refusal.message, &[words]);
    }
}

#[test]
fn a_week_dated_by_a_sunday_waits_a_week_in_the_proposed_experiment() {
    let delays = |first_day: i64| {
        let week = |index: i64| format!("{},{index}\n", Frequency::Daily.iso(Moment((first_day + 7 * index) * DAY)));
        let weekly = format!("date,searches\n{}", (0..18).map(week).collect::<String>());
        let data = serde_json::from_value(json!({ "file": "a.csv", "join": [{ "file": "b.csv" }] })).unwrap();
        let history = load(&data, &[daily(90).as_bytes(), weekly.as_bytes()]).unwrap().0;
        json!(propose::experiment(data, &Summary::of(&history), 0).data.published_after)
    };
    // Sunday 3 January 2021, and the Friday after.
    assert_eq!([delays(18_630), delays(18_635)], [json!({ "searches": 1 }), json!({})]);
}
