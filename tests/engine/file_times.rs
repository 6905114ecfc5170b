//! Files that give the time in parts, in several columns, or across the top.

use crate::files::{as_of, chosen, read, refused};
use crate::support::*;
use itertools::{Itertools, iproduct};
use serde_json::json;

fn table(header: &str, rows: impl IntoIterator<Item = String>) -> String {
    format!("{header}\n{}\n", rows.into_iter().join("\n"))
}

/// How many values there are, then the first and the last.
#[track_caller]
fn ends(text: &str) -> String {
    let lines = read(text);
    format!("{} {} {}", lines.len(), lines[0], lines[lines.len() - 1])
}

#[test]
fn a_column_that_completes_the_date_is_part_of_it_under_any_name() {
    let hours = |from: u32| {
        iproduct!(14..=15, from..from + 24)
            .map(|(day, hour)| format!("2022-03-{day},{hour},{hour}.5"))
    };
    for name in ["hr", "Hour", "godzina"] {
        assert_eq!(
            ends(&table(&format!("day,{name},x"), hours(0))),
            "48 2022-03-14T00:00:00,,x,0.5 2022-03-15T23:00:00,,x,23.5"
        );
    }
    assert_eq!(
        ends(&table("Date,Hr_End,x", hours(1))),
        "48 2022-03-14T01:00:00,,x,1.5 2022-03-16T00:00:00,,x,24.5"
    );
    let halves = iproduct!(14..=15, 1..=48).map(|(day, slot)| format!("{day}/03/2022,{slot},0.5"));
    assert_eq!(
        ends(&table("SETTLEMENT_DATE,SETTLEMENT_PERIOD,x", halves)),
        "96 2022-03-14T00:30:00,,x,0.5 2022-03-16T00:00:00,,x,0.5"
    );
    let clock =
        iproduct!(14..=15, [930, 1000, 1030]).map(|(day, time)| format!("202203{day},{time},0.5"));
    assert_eq!(
        ends(&table("date,time,x", clock)),
        "6 2022-03-14T09:30:00,,x,0.5 2022-03-15T10:30:00,,x,0.5"
    );
    let minutes =
        iproduct!(0..2, [0, 30]).map(|(hour, minute)| format!("2020,2,29,{hour},{minute},0.5"));
    assert_eq!(
        ends(&table("Year,Month,Day,Hour,Minute,x", minutes)),
        "4 2020-02-29T00:00:00,,x,0.5 2020-02-29T01:30:00,,x,0.5"
    );
    let months =
        || iproduct!(2019..=2020, 1..=12).map(|(year, month)| format!("{year};{month};{month}.5"));
    assert_eq!(ends(&months().join("\n")), "24 2019-01-01,,column 3,1.5 2020-12-01,,column 3,12.5");
    assert_eq!(ends(&table("rok;miesiac;x", months())), "24 2019-01-01,,x,1.5 2020-12-01,,x,12.5");
    assert_eq!(read("year,doy,x\n2020,60,1\n2020,61,2\n"), ["2020-02-29,,x,1", "2020-03-01,,x,2"]);
    assert_eq!(read("Yr,Mo,Dy,x\n61,1,31,1\n61,2,1,2\n"), ["1961-01-31,,x,1", "1961-02-01,,x,2"]);
}

#[test]
fn weeks_are_iso_unless_only_american_ones_exist() {
    assert_eq!(read("Year,Week,x\n2020,53,1\n2021,1,2\n"), ["2020-12-28,,x,1", "2021-01-04,,x,2"]);
    assert_eq!(read("Year,Week,x\n2014,53,1\n2015,1,2\n"), ["2014-12-29,,x,1", "2015-01-05,,x,2"]);
}

#[test]
fn numbered_things_and_measured_hours_complete_no_date() {
    let firms = |count| {
        iproduct!(2019..=2021, 1..=count).map(|(year, firm)| format!("{year},{firm},{year}.{firm}"))
    };
    assert_eq!(read(&table("year,store,x", firms(12)))[0], "2019-01-01,1,x,2019.1");
    assert_eq!(read(&table("year,k,x", firms(10)))[0], "2019-01-01,1,x,2019.1");
    assert_eq!(
        chosen(table("year,k,x", firms(4)).as_bytes(), json!({ "entity": "k" }))[0],
        "2019-01-01,1,x,2019.1"
    );
    assert_eq!(read("date,hour,peak\n2021-01-13,17,5\n2021-01-14,18,6\n")[2], "2021-01-13,,peak,5");
}

#[test]
fn the_date_is_the_column_that_tells_the_rows_apart() {
    let rows = || {
        iproduct!([("AA", 14), ("BB", 20)], 2005..2015)
            .map(|((geo, day), year)| format!("{day}/03/24 23:00:00,{geo},{year},1.5"))
    };
    for stamp in ["LAST UPDATE", "Stand"] {
        assert_eq!(
            ends(&table(&format!("{stamp},geo,TIME_PERIOD,x"), rows())),
            "20 2005-01-01,AA,x,1.5 2014-01-01,BB,x,1.5"
        );
    }
    assert_eq!(
        read("date,at,x\n2021-01-13,2021-01-13 09:00,1\n2021-01-13,2021-01-13 10:00,2\n")[1],
        "2021-01-13T10:00:00,,x,2"
    );
}

#[test]
fn a_repeated_year_alone_is_no_date() {
    let rows =
        (0..40).map(|row| format!("{},{row}.5,{}", 2011 + row / 20, ["Up", "Down", "Up"][row % 3]));
    let lines = read(&table("Year,x,Direction", rows));
    assert_eq!((lines.len(), lines[39].as_str()), (80, "40,,x,39.5"));
}

#[test]
fn a_grid_of_years_and_months_is_one_series_either_way_round() {
    let months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(' ').collect_vec();
    let value = |year: usize, month: usize| format!("{}.{month:02}", year - 2000);
    let years = |total: &'static str| {
        (2018..=2020).map(move |year| {
            format!("{year},{}{total}", (1..=12).map(|month| value(year, month)).join(","))
        })
    };
    let down = |label: &dyn Fn(usize) -> String| {
        let rows = (1..=12).map(|month| {
            format!("{},{}", label(month), (2018..=2020).map(|year| value(year, month)).join(","))
        });
        table("Month,2018,2019,2020", rows.chain(["Total,1,2,3".into()]))
    };
    for text in [
        table(&format!("Year,{},Annual", months.join(",")), years(",7")),
        table(&format!("Year,{}", (1..=12).join(",")), years("")),
        years("").join("\n"),
        down(&|month| months[month - 1].into()),
        down(&|month| month.to_string()),
    ] {
        assert_eq!(ends(&text), "36 2018-01-01,,value,18.01 2020-12-01,,value,20.12", "{text}");
    }
    assert_eq!(
        chosen(years("").join("\n").as_bytes(), json!({ "layout": "columns" }))[1],
        "2019-01-01,,column 2,19.01"
    );
    assert_eq!(read("year,M1,M2,M3\n2019,1,2,3\n2020,4,5,6\n")[2], "2019-01-01,,M2,2");
    let days = (14..=15).map(|day| format!("2022-03-{day},{}", (0..24).join(",")));
    let header = format!("date,{}", (0..24).map(|hour| format!("H{hour}")).join(","));
    assert_eq!(
        ends(&table(&header, days)),
        "48 2022-03-14T00:00:00,,value,0 2022-03-15T23:00:00,,value,23"
    );
}

#[test]
fn a_file_with_a_series_in_each_row_can_be_turned() {
    let text = b"Sales\nname,V1,V2,V3\na,1,2,3\nb,4,5,\n";
    assert!(read_with(&[text], json!({})).unwrap().1[0].may_turn);
    assert_eq!(
        chosen(text, json!({ "layout": "rows" })),
        ["1,,a,1", "2,,a,2", "3,,a,3", "1,,b,4", "2,,b,5"]
    );
}

#[test]
fn a_date_that_is_written_once_holds_for_its_group() {
    let rows = iproduct!(13..=15, ["A", "B", "C", "D"]).map(|(day, name)| {
        format!(
            "{},{name},{day}",
            if name == "A" { format!("2021-01-{day}") } else { String::new() }
        )
    });
    assert_eq!(ends(&table("date,ticker,x", rows)), "12 2021-01-13,A,x,13 2021-01-15,D,x,15");
}

#[test]
fn known_from_and_to_are_found_under_any_name() {
    let rows = [
        "2019-01,4.3,2019-08-24,2019-02-05,no",
        "2019-01,4.2,,2019-08-24,yes",
        "2019-02,6,,2019-03-08,yes",
        "2019-03,5,2019-09-01,2019-04-08,no",
        "2019-03,5.5,,2019-09-01,yes",
    ];
    let text = table("period,x,bis,ab,current", rows.map(String::from));
    assert_eq!(as_of(&text, "2019-03-10"), ["2019-01-01 4.3", "2019-02-01 6"]);
    assert_eq!(read(&text), ["2019-01-01,,x,4.2", "2019-02-01,,x,6", "2019-03-01,,x,5.5"]);
}

#[test]
fn a_blank_in_a_matrix_of_changes_leaves_the_value() {
    let text = "date,X_20200429,X_20200528,X_20200730\n2019-10-01,0.5,,.\n2020-01-01,1,1.1,\
                \n2020-04-01,,,2\n";
    assert_eq!(as_of(text, "2020-06-01"), ["2019-10-01 0.5", "2020-01-01 1.1"]);
    assert_eq!(as_of(text, "2020-08-01"), ["2020-01-01 1.1", "2020-04-01 2"]);
    assert_eq!(chosen(text.as_bytes(), json!({ "only_changes": false })), ["2020-04-01,,X,2"]);
    let full = "date,X_20200429,X_20200528\n2019-10-01,0.5,\n2020-01-01,1,1\n";
    assert_eq!(as_of(full, "2020-06-01"), ["2020-01-01 1"]);
}

#[test]
fn a_way_out_keeps_the_rows_that_it_says_and_never_few() {
    let ways = |text: &str| {
        let fixes = refused(text.as_bytes()).fixes.into_iter();
        let way = |fix: hindsight::refusal::Fix| {
            let choices = json!({ &fix.path["/data/".len()..]: fix.value() });
            let values =
                chosen(text.as_bytes(), choices).iter().filter(|line| line.contains(",x,")).count();
            format!("{}: {values}", fix.label)
        };
        fixes.map(way).collect_vec()
    };
    let days =
        |each: usize| (0..40).map(move |row| format!("2021-01-{:02},{row}.5", 1 + row / each));
    assert_eq!(
        ways(&table("date,x", days(10))),
        ["Number the rows from the top instead (keeps all 40 rows): 40"]
    );
    assert!(ways(&table("date,x", days(10).rev())).is_empty());
    let slip = table("date,x", days(1).take(20).chain(["2021-01-20,0".into()]));
    assert_eq!(
        ways(&slip),
        ["Keep the last (keeps 20 of 21 rows): 20", "Keep the first (keeps 20 of 21 rows): 20"]
    );
    let sourced =
        days(2).zip(["a", "b"].iter().cycle()).map(|(row, source)| format!("{row},{source}"));
    assert_eq!(
        ways(&table("date,x,source", sourced))[0],
        "Tell them apart by “source” (keeps all 40 rows): 40"
    );
    assert_eq!(
        ways(&table("date,x", days(1).take(32))),
        ["Skip such rows (keeps 31 of 32 rows): 31"]
    );
}

#[test]
fn tables_side_by_side_keep_their_own_dates() {
    let text =
        "Date,a,,Date,b\n2021-01-13,1,,2021-01-14,4\n2021-01-14,2,,2021-01-15,5\n,,,2021-01-18,6\n";
    assert_eq!(
        read(text),
        [
            "2021-01-13,,a,1",
            "2021-01-14,,a,2",
            "2021-01-14,,b,4",
            "2021-01-15,,b,5",
            "2021-01-18,,b,6"
        ]
    );
    assert_eq!(
        read("Date,a,Date,b\n2021-01-13,1,2022-01-14,4\n2021-01-14,2,2022-01-15,5\n")[2],
        "2022-01-14,,b,4"
    );
    assert_eq!(
        read("date,a,end date,b\n2021-01-13,1,2021-02-14,4\n2021-01-14,2,2021-02-15,5\n")[2],
        "2021-01-13,,b,4"
    );
}

#[test]
fn fiscal_years_and_seasons_run_forward() {
    let months = |first: u32| {
        iproduct!(2015..=2016, 0..12)
            .map(move |(year, step)| format!("{year},{},{step}.5", (first + step - 1) % 12 + 1))
    };
    assert_eq!(
        ends(&table("Fiscal Year,Month,x", months(10))),
        "24 2014-10-01,,x,0.5 2016-09-01,,x,11.5"
    );
    assert_eq!(ends(&table("Year,Month,x", months(4))), "24 2015-04-01,,x,0.5 2017-03-01,,x,11.5");
    assert_eq!(read("year,x\n1999-00,1\n2000-01,2\n"), ["2000-01-01,,x,1", "2001-01-01,,x,2"]);
    assert_eq!(
        read("Year,Quarter,x\n2000,IV,1\n2001,I,2\n"),
        ["2000-10-01,,x,1", "2001-01-01,,x,2"]
    );
    assert_eq!(read("SEAS YR x\nNDJ 1990 1\nDJF 1991 2\n"), ["1990-12-01,,x,1", "1991-01-01,,x,2"]);
    assert_eq!(
        read("year,quartile,x\n1990,Q1,1\n1990,Q2,2\n1991,Q1,3\n1991,Q2,4\n")[1],
        "1991-01-01,Q1,x,3"
    );
    assert_eq!(
        read("Date;Time;x\n13/03/2004;18.00.00;1\n13/03/2004;19.00.00;2\n")[1],
        "2004-03-13T19:00:00,,x,2"
    );
}

#[test]
fn a_comment_names_the_columns_only_with_a_word_for_each() {
    let rows = "2019 1.5 2.5\n2020 3.5 4.5\n2021 5.5 6.5\n";
    assert_eq!(read(&format!("# year mean unc\n{rows}"))[0], "2019-01-01,,mean,1.5");
    assert_eq!(read(&format!("# mean of days and error\n{rows}"))[0], "2019-01-01,,column 2,1.5");
}
