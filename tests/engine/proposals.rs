//! What is assumed of a file with the usual flaws, and how that is said and changed.

use crate::invented::*;
use crate::support::*;
use hindsight::export::Table;
use hindsight::propose::{self, question};
use hindsight::time::Frequency;
use itertools::Itertools;
use serde_json::json;

fn walk_of(count: usize, seed: u32) -> Vec<String> {
    cells(&prices(&Dice::new(seed).noise(count)))
}

#[test]
fn a_seven_day_series_adds_no_weekends_to_a_stock() {
    let stock = walk_of(500, 1);
    let coin = walk_of(700, 2);
    let mut weekdays = stock.iter();
    let padded = (0..700)
        .map(|day| if day % 7 < 5 { weekdays.next().unwrap().clone() } else { String::new() })
        .collect_vec();
    let joined = Upload::of(&[
        csv("date,Close", &[&days(500, 5), &stock]),
        csv("date,coin", &[&days(700, 7), &coin]),
    ]);
    assert_eq!(joined.summary.periods, 500);
    for upload in [joined, Upload::of(&[csv("date,Close,coin", &[&days(700, 7), &padded, &coin])])]
    {
        let session = upload.session();
        assert!(upload.experiment.uses("coin") && session.recipe().calendar().len() == 500);
        assert!(forecasts(&session, 0).actual.iter().all(|&label| label != 0.0));
    }
}

#[test]
fn dividend_rows_leave_a_monthly_file_monthly() {
    let mut rows = months(120)
        .iter()
        .zip(walk_of(120, 1))
        .map(|(date, price)| format!("{date},{price},0"))
        .collect_vec();
    rows.extend(months(120).iter().step_by(3).map(|date| format!("{}17,,0.25", &date[..8])));
    let file = format!("Date,Close,Dividends\n{}", rows.iter().sorted().join("\n"));
    let upload = Upload::of(&[&file]);
    assert_eq!(
        (upload.summary.frequency, upload.summary.periods, upload.target()),
        (Frequency::Monthly, 120, "Close log-change 1".into())
    );
    let history = read_with(&[file.as_bytes()], json!({})).unwrap().0;
    assert_eq!(history.column("Dividends").unwrap().values[..4], [0.25, 0.0, 0.0, 0.25]);
}

#[test]
fn a_long_hole_is_reported_and_no_label_spans_it() {
    let without = |all: Vec<String>| [&all[..700], &all[940..]].concat();
    let dates = days(1400, 5);
    let file = csv("date,Close", &[&without(days(1400, 5)), &without(walk_of(1400, 1))]);
    let upload = Upload::of(&[file]).edited("/target/horizon", json!(3));
    assert_mentions(&upload.notes, &["hole", "9 Sep 2016 and 14 Aug 2017"]);
    let tested = table(&upload.session(), Table::Predictions)
        .into_iter()
        .map(|row| row["date"].clone())
        .collect_vec();
    assert_eq!(
        [696, 697, 699, 940].map(|day| tested.contains(&dates[day])),
        [true, false, false, true]
    );
    assert_near(upload.session().scoring().labels_per_year * 3.0, 261.0, 1.0);
}

#[test]
fn a_mistyped_year_is_named_and_left_out() {
    for (mut dates, year) in [(months(200), "2201"), (days(600, 5), "2041"), (days(600, 5), "2004")]
    {
        dates[77].replace_range(..4, year);
        let file = csv("date,Close", &[&dates, &walk_of(600, 1)]);
        let upload = Upload::of(&[&file]);
        assert_mentions(&upload.notes, &["Line 79", &dates[77]]);
        assert!(
            !upload.summary.range.contains(year) && !forecasts(&upload.session(), 0).is_empty()
        );
        assert_eq!(
            lines(&read_with(&[file.as_bytes()], json!({ "keep_stray_dates": true })).unwrap().0)
                .len(),
            dates.len()
        );
    }
}

#[test]
fn a_week_of_intraday_bars_is_annualised_with_its_nights_and_weekend() {
    let session_bars = times(5 * 288, 5, "")
        .into_iter()
        .filter(|time| ("09:30".."16:00").contains(&&time[11..16]))
        .collect_vec();
    let upload = Upload::of(&[csv("time,Close", &[&session_bars, &walk_of(390, 1)])]);
    assert_near(upload.session().scoring().labels_per_year, 78.0 * 365.25 * 5.0 / 7.0, 1e-6);
}

#[test]
fn two_words_are_a_series_unless_they_only_describe_one() {
    let row = |(day, date): (usize, &String)| {
        [("DE", "Germany"), ("US", "America")]
            .map(|(code, name)| format!("{date},{code},{name},{},1", ["No", "yes"][day % 2]))
    };
    let file = format!(
        "date,country,name,open,x\n{}",
        days(6, 5).iter().enumerate().flat_map(row).join("\n")
    );
    let history = read_with(&[file.as_bytes()], json!({})).unwrap().0;
    assert_eq!(history.columns.iter().map(|column| &column.name).collect_vec(), ["open", "x"]);
    assert_eq!(history.columns[0].values[..3], [0.0, 1.0, 0.0]);
}

fn with_statistics() -> Upload {
    let mut dice = Dice::new(1);
    let statistics = csv(
        "date,UNRATE,orders",
        &[&months(300), &cells(&prices(&dice.noise(300))), &cells(&dice.noise(300))],
    );
    Upload::of(&[csv("date,Close", &[&months(300), &walk_of(300, 2)]), statistics])
}

#[test]
fn lags_follow_a_delay_in_both_directions() {
    let upload = with_statistics();
    let with_delay = |experiment: &hindsight::experiment::Experiment, late: usize| {
        let mut data = experiment.data.clone();
        data.published_after.insert("orders".into(), late);
        propose::with_data(experiment, data, &upload.summary).unwrap()
    };
    let later = with_delay(&upload.experiment, 3);
    let names = [&upload.experiment, &later, &with_delay(&later, 0)]
        .map(|all| all.features.last().unwrap().name().to_owned());
    assert_eq!(names, ["orders lag 1", "orders lag 3", "orders"]);
}

#[test]
fn only_the_target_is_excused_from_waiting_for_behaving_like_a_return() {
    let mut dice = Dice::new(1);
    let upload = Upload::of(&[csv(
        "date,fund,orders",
        &[&months(300), &cells(&dice.noise(300)), &cells(&dice.noise(300))],
    )]);
    let other = propose::retargeted(
        &upload.experiment,
        &upload.summary,
        upload.summary.column("orders").unwrap(),
    )
    .unwrap();
    let delays = [&upload.experiment, &other]
        .map(|all| ["fund", "orders"].map(|column| all.data.delay_of(column)));
    assert_eq!(delays, [[0, 1], [1, 0]]);
}

#[test]
fn nothing_that_was_assumed_of_one_sheet_holds_for_another() {
    let data = json!({ "file": "a.xlsx", "header": 3, "carry_forward": 5, "published_after": { "x": 1, "other": 2 }, "join": [{ "file": "b.csv" }] });
    let data: hindsight::data::source::Data = serde_json::from_value(data).unwrap();
    let changed = data.with_table(0, None, Some("Two".into()), ["x".to_owned()].iter());
    assert_eq!(
        json!(changed),
        json!({ "file": "a.xlsx", "sheet": "Two", "published_after": { "other": 2 }, "join": [{ "file": "b.csv" }] })
    );
}

#[test]
fn the_question_says_what_is_forecast_from_what_and_when() {
    let Upload { experiment, summary, .. } = &with_statistics();
    let parts = question::parts(experiment, &experiment.runs[0], &experiment.features, summary);
    assert_eq!(
        parts.into_iter().map(|(text, _)| text).collect::<String>(),
        "Forecasting next month's change in Close from its past, and from UNRATE and orders a \
         month after each is dated, with a linear regression."
    );
}
