//! Several files, and other frequencies.

use crate::support::*;
use hindsight::time::{DAY, Frequency, Moment};
use itertools::Itertools;
use serde_json::{Value, json};

/// Weekdays from Monday 4 January 2021, valued 1, 2, 3, …
fn daily(count: i64) -> String {
    let row = |day: i64| {
        format!(
            "{},{}\n",
            Frequency::Daily.iso(Moment((18_631 + day / 5 * 7 + day % 5) * DAY)),
            day + 1
        )
    };
    format!("date,px\n{}", (0..count).map(row).collect::<String>())
}

const MONTHLY: &str = "DATE,cpi\n2020-12-01,100\n2021-01-01,101\n2021-02-01,102\n";

fn joined(files: &[&str], mut choices: Value, column: &str) -> Vec<String> {
    choices["join"] = files[1..].iter().map(|_| json!({ "file": "other.csv" })).collect();
    let history =
        read_with(&files.iter().map(|text| text.as_bytes()).collect_vec(), choices).unwrap().0;
    lines(&history)
        .iter()
        .filter(|line| line.contains(&format!(",{column},")))
        .map(|line| line.replace(&format!(",{column},"), " "))
        .collect()
}

#[test]
fn slower_data_stands_only_from_the_end_of_its_period_plus_its_delay() {
    let changes = |delay: usize| {
        let all =
            joined(&[&daily(90), MONTHLY], json!({ "published_after": { "cpi": delay } }), "cpi");
        (all.iter().dedup_by(|a, b| a[10..] == b[10..]).join(" | "), all.last().unwrap().clone())
    };
    // 31 January and 28 February are Sundays. A value lapses when the next is due and does not
    // come.
    assert_eq!(
        changes(0),
        ("2021-01-04, 100 | 2021-02-01, 101 | 2021-03-01, 102".into(), "2021-03-30, 102".into())
    );
    assert_eq!(
        changes(1),
        ("2021-02-01, 100 | 2021-03-01, 101 | 2021-03-31, 102".into(), "2021-04-29, 102".into())
    );
}

#[test]
fn a_week_waits_for_its_next_date_unless_its_dates_are_said_to_be_ends() {
    let weekly = b"date,w\n2021-01-07,1\n2021-01-14,2\n";
    let first_known = |stamps: Value| {
        let choices = json!({ "join": [{ "file": "other.csv", "stamps": stamps }] });
        lines(&read_with(&[daily(10).as_bytes(), weekly], choices).unwrap().0)
            .into_iter()
            .find(|line| line.contains(",w,"))
            .unwrap()
    };
    // A week that starts on Thursday the 7th is over at the end of Wednesday the 13th.
    assert_eq!(
        [Value::Null, json!("end")].map(first_known),
        ["2021-01-13,,w,1", "2021-01-07,,w,1"]
    );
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
    assert_eq!(
        joined(&[MONTHLY, &daily(40)], json!({ "published_after": { "cpi": 1 } }), "cpi")[0],
        "2020-12-01, 100"
    );
}

#[test]
fn files_meet_on_date_and_entity_and_a_plain_one_applies_to_all() {
    let returns =
        "date,country,ret\n2021-01-31,DE,1\n2021-01-31,US,2\n2021-02-28,DE,3\n2021-02-28,US,4\n";
    let files = [returns, "country,date,ret\nUS,2021-02,9\nDE,2021-01,8\n", MONTHLY];
    assert_eq!(joined(&files, json!({}), "ret other"), ["2021-01-31,DE 8", "2021-02-28,US 9"]);
    assert_eq!(
        joined(&files, json!({}), "cpi").iter().filter(|line| line.ends_with(" 102")).collect_vec(),
        ["2021-02-28,DE 102", "2021-02-28,US 102"]
    );
}

#[test]
fn vintages_survive_a_join() {
    let vintages =
        b"date,vintage,gdp\n2021-01,2021-02-10,1\n2021-01,2021-03-10,2\n2021-02,2021-03-10,3\n";
    let history =
        read_with(&[daily(45).as_bytes(), vintages], json!({ "join": [{ "file": "other.csv" }] }))
            .unwrap()
            .0;
    assert_eq!(
        format!("{:?}", history.as_of(Moment::on(2021, 2, 28).unwrap()).values("gdp").unwrap()),
        "[1.0, NaN]"
    );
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
fn a_weekly_calendar_takes_nothing_from_after_its_own_dates() {
    let wednesdays = "date,w\n2021-01-06,1\n2021-01-13,2\n2021-01-20,3\n";
    assert_eq!(
        joined(&[wednesdays, &daily(15)], json!({}), "px")[..3],
        ["2021-01-06, 3", "2021-01-13, 8", "2021-01-20, 13"]
    );
    // Each Sunday may start the week after it, though it lies in the same calendar week as the
    // Wednesday before.
    let sundays = "date,s\n2021-01-03,10\n2021-01-10,20\n2021-01-17,30\n";
    assert_eq!(
        joined(&[wednesdays, sundays], json!({}), "s"),
        ["2021-01-13, 10", "2021-01-20, 20"]
    );
    assert_eq!(
        joined(&[wednesdays, &wednesdays.replace(",w", ",v")], json!({}), "v")[0],
        "2021-01-06, 1"
    );
}

#[test]
fn a_month_that_is_dated_in_its_middle_may_run_to_the_next_middle() {
    let middles = "date,m\n2021-01-15,1\n2021-02-15,2\n2021-03-15,3\n";
    assert_eq!(joined(&[&daily(60), middles], json!({}), "m")[0], "2021-02-15, 1");
    assert_eq!(
        joined(&[&daily(60), "date,m\n2021-01-29,1\n2021-02-26,2\n2021-03-31,3\n"], json!({}), "m")
            [0],
        "2021-02-01, 1"
    );
    assert_eq!(
        joined(&[middles, MONTHLY], json!({}), "cpi"),
        ["2021-01-15, 100", "2021-02-15, 101", "2021-03-15, 102"]
    );
}

#[test]
fn a_column_that_is_filled_every_third_month_is_quarterly() {
    let row = |month: usize| {
        format!(
            "{}-{:02},0,{}\n",
            2020 + month / 12,
            month % 12 + 1,
            if month.is_multiple_of(3) { month.to_string() } else { String::new() }
        )
    };
    let file = format!("date,ret,gdp\n{}", (0..24).map(row).collect::<String>());
    assert_eq!(
        joined(&[&file], json!({}), "gdp")[..4],
        ["2020-03-01, 0", "2020-04-01, 0", "2020-05-01, 0", "2020-06-01, 3"]
    );
    assert_eq!(
        joined(&[&file], json!({ "published_after": { "gdp": 1 } }), "gdp")[0],
        "2020-06-01, 0"
    );
}

#[test]
fn times_of_day_meet_on_utc_and_an_hour_waits_for_its_end() {
    let bars = |name: &str, times: [&str; 4]| {
        format!(
            "time,{name}\n{}",
            (1..)
                .zip(times)
                .map(|(value, time)| format!("2024-03-04 {time},{value}\n"))
                .collect::<String>()
        )
    };
    let london = bars("a", ["14:00+00:00", "14:30+00:00", "15:00+00:00", "15:30+00:00"]);
    let new_york = bars("b", ["09:00-05:00", "09:30-05:00", "10:00-05:00", "10:30-05:00"]);
    assert_eq!(joined(&[&london, &new_york], json!({}), "b")[0], "2024-03-04T14:00:00, 1");
    let hours = bars("b", ["09:00-05:00", "10:00-05:00", "11:00-05:00", "12:00-05:00"]);
    assert_eq!(
        joined(&[&london, &hours], json!({}), "b"),
        ["2024-03-04T15:00:00, 1", "2024-03-04T15:30:00, 1"]
    );
}
