//! Files as people save them. The samples are small look-alikes of what publishers give out.

use crate::support::*;
use hindsight::data::import;
use hindsight::data::summary::Summary;
use hindsight::export::values_csv;
use hindsight::refusal::Refusal;
use hindsight::time::Frequency;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};
use std::io::Write;

#[track_caller]
pub fn read(text: &str) -> Vec<String> {
    chosen(text.as_bytes(), json!({}))
}

#[track_caller]
pub fn chosen(file: &[u8], choices: Value) -> Vec<String> {
    lines(
        &read_with(&[file], choices)
            .unwrap_or_else(|refusal| panic!("{refusal}\n{}", String::from_utf8_lossy(file)))
            .0,
    )
}

#[track_caller]
pub fn refused(file: &[u8]) -> Refusal {
    read_with(&[file], json!({}))
        .map(|(history, _)| lines(&history))
        .expect_err("it should be refused")
}

fn dates(cells: &[&str]) -> Vec<String> {
    let rows: String = cells.iter().map(|cell| format!("\"{cell}\",1\n")).collect();
    read(&format!("Date,x\n{rows}")).iter().map(|line| line.replace(",,x,1", "")).collect()
}

const PLAIN: [&str; 6] = [
    "2021-01-13,,a,1.5",
    "2021-01-14,,a,2.5",
    "2021-01-15,,a,-3",
    "2021-01-13,,b,10",
    "2021-01-14,,b,20",
    "2021-01-15,,b,30",
];

const LAYOUTS: &[&str] = &[
    "date,a,b\n2021-01-13,1.5,10\n2021-01-14,2.5,20\n2021-01-15,-3,30",
    "date\ta\tb\r\n2021-01-15\t-3\t30\r\n2021-01-13\t1.5\t10\r\n2021-01-14\t2.5\t20\r\n",
    "sep=;\nDatum;a;b\n13.01.2021;1,5;10\n14.01.2021;2,5;20\n15.01.2021;-3,0;30\n",
    "date|a|b\r2021-01-13|1.5|10\r2021-01-14|2.5|20\r2021-01-15|-3|30\r",
    "date        a    b\n2021-01-13  1.5  10\n2021-01-14  2.5  20\n2021-01-15 -3    30\n",
    "Prices, daily, in euros\nSource:,Our \
     bank\n2021-02-01\n\ndate,a,b\n2021-01-13,1.5,10\n2021-01-14,2.5,20\n2021-01-15,-3,30\n",
    "sasdate,a,b\nTransform:,5,2\n1/13/2021,1.5,10\n1/14/2021,2.5,20\n1/15/2021,-3,30\n",
    "\"\";a;b;a_FLAGS\n\"\";Long name;Other;\nDecimals;1;0;\nUpdated;06.06.2021 11:54 \
     Uhr;;\n2021-01-13;1,5;10;\n2021-01-14;2,5;20;estimate\n2021-01-15;-3;30;\n",
    "Price,a,b\nTicker,X,X\nDate,,\n2021-01-13,1.5,10\n2021-01-14,2.5,20\n2021-01-15,-3,30\n",
    "date,a,b\n,%,USD\n2021-01-13,1.5,10\n2021-01-14,2.5,20\nSubtotal,4,30\n2021-01-15,-3,30\
     \nTotal,1,60\n\n1) Provisional\n",
    "Made from the database.\n\n,a,b\n20210113, 1.5, 10\n20210114, 2.5, 20\n20210115, -3, 30\n\n \
     Annual\n,a,b\n2020, 9, 9\n2021, 8, 8\n\nCopyright 2021\n",
    "date,a,b\n2021-01-13,1.5,10\n2021-01-14,2.5,20\n2021-01-15,-3,30\n\nEqual \
     weights\ndate,a,b\n2021-01-13,7,7\n2021-01-14,7,7\n",
    "date,a,b\n2021-01-13,1.5,10\n2021-01-14,2.5,20\ndate,a,b\n2021-01-14,2.5,20\n2021-01-15,-3,\
     30\n",
    "\"\",\"date\",\"a\",\"b\"\n\"1\",2021-01-13,1.5,10\n\"2\",2021-01-14,2.5,20\n\"3\",\
     2021-01-15,-3,30\n",
    "\"a\",\"b\"\n\"2021-01-13\",1.5,10\n\"2021-01-14\",2.5,20\n\"2021-01-15\",-3,30\n",
    ",,,,,\n,date,a,,b,\n,2021-01-12\n,2021-01-13,1.5,,10,\n,,,,,\n,2021-01-14,2.5,,20,\n,\
     2021-01-15,-3,,30,\n",
    "a,b,Year,Month,Day\n1.5,10,2021,1,13\n2.5,20,2021,1,14\n-3,30,2021,1,15\n",
    "https://example.org\nunix,date,symbol,a,b\n1610668800000,2021-01-15 \
     00:00:00,X,-3,30\n1610582400,2021-01-14,X,2.5,20\n1610496000,2021-01-13,X,1.5,10\n",
    "date,variable,value\n2021-01-13,a,1.5\n2021-01-13,b,10\n2021-01-14,a,2.5\n2021-01-14,b,20\
     \n2021-01-15,a,-3\n2021-01-15,b,30\n",
    ",2021-01-13,2021-01-14,2021-01-15\na,1.5,2.5,-3\nb,10,20,30\n",
];

#[test]
fn the_table_is_found_in_any_layout() {
    for text in LAYOUTS {
        assert_eq!(read(text), PLAIN, "{text}");
    }
}

#[test]
fn any_encoding_reads_the_same() {
    let text = "Datum;Schlusskurs für Öl\n04.01.2021;12.839,61\n05.01.2021;1,5\n";
    let utf16 = [0xff, 0xfe]
        .into_iter()
        .chain(text.encode_utf16().flat_map(u16::to_le_bytes))
        .collect_vec();
    for file in [
        text.as_bytes(),
        format!("\u{feff}{text}").as_bytes(),
        &encoding_rs::WINDOWS_1252.encode(text).0,
        &utf16,
    ] {
        assert_eq!(
            chosen(file, json!({})),
            ["2021-01-04,,Schlusskurs für Öl,12839.61", "2021-01-05,,Schlusskurs für Öl,1.5"]
        );
    }
}

#[test]
fn dates_read_in_the_usual_spellings() {
    let days = [
        "2021/3/15",
        "15.03.2021",
        "3/15/21",
        "15-Mar-21",
        "Mar 15, 2021",
        "Monday, 15th March 2021",
        "15. März 2021",
        "20210315",
        "2021年3月15日",
        "44270",
    ];
    let times = [
        "2021-03-15T00:00:00Z",
        "2021-03-15 00:00:00-04:00",
        "2021-03-15 23:30:00+09:00",
        "3/15/2021 4:00 PM",
        "1615766400",
        "1615766400000",
        "Mon Mar 15 00:00:00 UTC 2021",
    ];
    for cell in days.iter().chain(&times) {
        assert_eq!(dates(&[cell]), ["2021-03-15"], "{cell}");
    }
    let months = [
        "2021-10",
        "202110",
        "2021M10",
        "Oct 2021",
        "OCT-21",
        "10/2021",
        "2021 October",
        "2021.1",
        "2021:10",
        "10.2021",
    ];
    let quarters = ["2021Q4", "2021-q4", "Q4 2021", "2021:Q4", "4Q21", "20214", "2021.75"];
    for cell in months.iter().chain(&quarters) {
        assert_eq!(dates(&[cell]), ["2021-10-01"], "{cell}");
    }
    assert_eq!(dates(&["2020", "2021"]), ["2020-01-01", "2021-01-01"]);
    assert_eq!(dates(&["2021-W01"]), ["2021-01-04"]);
    assert_eq!(
        read("year,quarter,x\n2020,4,1\n2021,1,2\n,2,3\n"),
        ["2020-10-01,,x,1", "2021-01-01,,x,2", "2021-04-01,,x,3"]
    );
    assert_eq!(
        read("Date,Time,x\n2021-03-15,09:30,1\n2021-03-15,09:31,2\n"),
        ["2021-03-15T09:30:00,,x,1", "2021-03-15T09:31:00,,x,2"]
    );
}

#[test]
fn the_whole_column_decides_the_order_the_century_and_the_clock() {
    let firsts = ["01/11/2020", "01/12/2020", "01/01/2021", "01/02/2021"];
    assert_eq!(dates(&firsts), ["2020-11-01", "2020-12-01", "2021-01-01", "2021-02-01"]);
    assert_eq!(dates(&["11/01/2020", "12/01/2020", "01/01/2021", "02/01/2021"]), dates(&firsts));
    assert_eq!(dates(&["01/07/2021", "01/08/2021", "01/11/2021", "01/12/2021"])[2], "2021-01-11");
    assert_eq!(dates(&["21-01-28", "21-01-29", "21-02-01", "21-02-02"])[0], "2021-01-28");
    let years = (1947..2024).map(|year| format!("12/31/{:02}", year % 100)).collect_vec();
    assert_eq!(dates(&years.iter().map(String::as_str).collect_vec())[0], "1947-12-31");
    assert_eq!(
        dates(&["2021-11-07 01:30-04:00", "2021-11-07 01:30-05:00"]),
        ["2021-11-07T05:30:00", "2021-11-07T06:30:00"]
    );
    assert_eq!(dates(&["2019", "2020", "2020 JAN", "2020 FEB", "2020 MAR"]).len(), 3);
}

#[test]
fn the_frequency_comes_from_the_dates() {
    let frequency = |dates: &str| {
        let text = format!("date,x\n{},1\n", dates.replace(' ', ",1\n"));
        read_with(&[text.as_bytes()], json!({})).unwrap().0.frame.calendar.frequency()
    };
    assert_eq!(frequency("2021-01-29 2021-02-26 2021-03-31 2021-05-28"), Frequency::Monthly);
    assert_eq!(frequency("2020-03-31 2020-06-30 2020-12-31"), Frequency::Quarterly);
    assert_eq!(frequency("2021-01-08 2021-01-15 2021-01-21 2021-01-29"), Frequency::Weekly);
    assert_eq!(frequency("2021-01-08 2021-01-11 2021-03-01"), Frequency::Daily);
}

#[test]
fn numbers_without_dates_are_numbered_periods() {
    for text in ["x\n0.5\n-1.25\n2\n", "x\n0,5\n-1,25\n2\n", ",x\n0,0.5\n1,-1.25\n2,2\n"] {
        assert_eq!(read(text), ["1,,x,0.5", "2,,x,-1.25", "3,,x,2"], "{text}");
    }
    assert_eq!(read("price,x\n1950,1\n2010,2\n1890,3\n")[0], "1,,price,1950");
    assert_eq!(read("0.5,1\nNA,2\n1.5,3\n")[1], "3,,column 1,1.5");
}

#[test]
fn numbers_read_in_the_usual_dress() {
    let cases = [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1 234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567.5", 1_234_567.5),
        ("$1,200.50", 1200.5),
        ("-$3.5", -3.5),
        ("($3.50)", -3.5),
        ("3,5 €", 3.5),
        ("3.29%", 3.29),
        ("+0,5 %", 0.5),
        ("1.92M", 1_920_000.0),
        ("10.76K", 10_760.0),
        ("2.5B", 2.5e9),
        ("−0.25", -0.25),
        ("0.25-", -0.25),
        ("1,5E-03", 0.0015),
        ("１２．５", 12.5),
    ];
    for (cell, want) in cases {
        assert_eq!(
            read(&format!("date\tx\n2021-01-04\t{cell}\n")),
            [format!("2021-01-04,,x,{want}")],
            "{cell}"
        );
    }
    let missing = ["", "NA", "n/a", "#N/A", "NaN", "null", ".", "..", "-", "—", "#DIV/0!", "ND"];
    for mark in &missing {
        assert_eq!(
            read(&format!("date,x\n2021-01-04,{mark}\n2021-01-05,1\n")),
            ["2021-01-05,,x,1"],
            "{mark}"
        )
    }
    assert_eq!(
        read_with(&[b"date,x\n2021-01-04,3.29%\n"], json!({})).unwrap().0.columns[0].unit,
        "%"
    );
    assert_eq!(read("date;a;b\n2021-01-04;1.234;0,5\n")[0], "2021-01-04,,a,1234");
}

#[test]
fn a_sentinel_is_missing_until_that_is_undone() {
    let text = b"date,x,jobs\n202001,-99.99,-999\n202002,1.5,-1400\n";
    let (history, readings) = read_with(&[text], json!({})).unwrap();
    assert_eq!(
        lines(&history),
        ["2020-02-01,,x,1.5", "2020-01-01,,jobs,-999", "2020-02-01,,jobs,-1400"]
    );
    let undo = readings[0].notices.iter().find_map(|notice| notice.undo.clone()).unwrap();
    assert_eq!(chosen(text, json!({ &undo.path[1..]: undo.value() }))[0], "2020-01-01,,x,-99.99");
}

#[test]
fn panels_read_in_every_shape() {
    let wanted = [
        "2019-01-01,DE,gdp,1",
        "2020-01-01,DE,gdp,2",
        "2021-01-01,DE,gdp,3",
        "2019-01-01,NA,gdp,4",
        "2020-01-01,NA,gdp,5",
        "2021-01-01,NA,gdp,6",
    ];
    let shapes = [
        "year,country,gdp\n2019,NA,4\n2020,NA,5\n2021,NA,6\n2019,DE,1\n2020,de,2\n2021,DE,3\n",
        "country,year,gdp\nDE,2019,1\n,2020,2\n,2021,3\nNA,2019,4\n,2020,5\n,2021,6\n",
        "cid,xcat,real_date,value\nDE,gdp,2019,1\nDE,gdp,2020,2\nDE,gdp,2021,3\nNA,gdp,2019,4\nNA,\
         gdp,2020,5\nNA,gdp,2021,6\n",
        "Source,Indicators,\n\nUpdated,2022-04-27,\n\nCountry Name,Country Code,Indicator \
         Name,2019,2020,2021,\nDE,DEU,gdp,1,2,3,\nNA,NAM,gdp,4,5,6,\n",
    ];
    for text in &shapes {
        assert_eq!(read(text), wanted, "{text}");
    }
    assert_eq!(
        read("permno,date,ret\n10107,202001,1\n10107,202002,2\n14593,202001,3\n14593,202002,4\n")
            [2],
        "2020-01-01,14593,ret,3"
    );
    let wide = chosen(b"year,NA,DE\n2019,4,1\n2020,5,2\n2021,6,3\n", json!({ "panel": true }));
    assert_eq!(wide, wanted.map(|line| line.replace("gdp", "value")));
    let two_rows = b"Price,Close,Close,Open,Open\nTicker,A,B,A,B\nDate,,,,\n2021-01-04,1,2,3,4\n";
    assert_eq!(chosen(two_rows, json!({}))[1], "2021-01-04,,Close B,2");
    assert_eq!(
        chosen(two_rows, json!({ "panel": true }))[1..3],
        ["2021-01-04,B,Close,2", "2021-01-04,A,Open,3"]
    );
}

pub fn as_of(text: &str, date: &str) -> Vec<String> {
    let history = read_with(&[text.as_bytes()], json!({})).unwrap().0;
    rows(&values_csv(&history, import::end_of(date)))
        .iter()
        .map(|row| format!("{}{} {}", row["entity"], row["date"], row["value"]))
        .collect()
}

#[test]
fn vintages_give_what_was_known() {
    let long = "period,vintage_date,gdp,source\n2014-03,2014-04-30,17149.6,first\n2014-03,\
                2014-05-29,17101.3,second\n2014-03,2014-06-25,17016.0,third\n";
    assert_eq!(as_of(long, "2014-06-01"), ["2014-03-01 17101.3"]);
    assert!(as_of(long, "2014-03-31").is_empty());
    let matrix = "DATE,OUT65Q4,OUT66Q1\n1965:Q2,1,#N/A\n1965:Q3,2,2.5\n1965:Q4,#N/A,3\n";
    assert!(as_of(matrix, "1965-11-14").is_empty());
    assert_eq!(as_of(matrix, "1965-11-15"), ["1965-04-01 1", "1965-07-01 2"]);
    assert_eq!(as_of(matrix, "1966-02-15"), ["1965-07-01 2.5", "1965-10-01 3"]);
    assert_eq!(
        as_of(
            "DATE,JOBS_20210305,JOBS_20210205\n2021-01-01,166,49\n2021-02-01,379,.\n",
            "2021-03-04"
        ),
        ["2021-01-01 49"]
    );
    let ranges = "realtime_start,realtime_end,date,value\n2012-04-28,2012-05-27,2012-01-01,4\
                  \n2012-07-28,9999-12-31,2012-04-01,1\n";
    assert_eq!(
        [as_of(ranges, "2012-05-27"), as_of(ranges, "2012-08-01")],
        [["2012-01-01 4"], ["2012-04-01 1"]]
    );
}

#[test]
fn real_ambiguity_is_refused_with_its_place_and_its_ways_out() {
    let cases: [(&str, &[&str]); 7] = [
        (
            "date,x\r\n2021-01-04,1\r\n\r\n2021-01-05,2\r\n2021-01-04,3\r\n",
            &["Lines 2 and 5", "“1” and “3”"],
        ),
        (
            "date,x\n03/04/2021,1\n05/06/2021,2\n08/11/2021,3\n02/03/2022,4\n",
            &["Line 2", "“03/04/2021”", "day first"],
        ),
        ("date,x\n2021-01-04,1\n2021-01-05,0..4\n2021-01-06,2\n", &["Line 3", "“x”", "“0..4”"]),
        ("date,x\n2021-02-26,1\n2021-02-27,2\n2021-02-30,3\n", &["Line 4", "“2021-02-30”"]),
        ("date,x\n2021-O1-04,1\n2021-01-05,2\n2021-01-06,3\n", &["Line 2", "“2021-O1-04”"]),
        ("date,x\n2021-01-04,1\n,2\n2021-01-06,3\n", &["Line 3", "no date"]),
        ("date;x\n2021-01-04;1.234\n2021-01-05;2.345\n", &["Line 2", "“1.234”"]),
    ];
    for (text, words) in cases {
        let refusal = refused(text.as_bytes());
        assert_mentions(&refusal.message, words);
        assert!(!refusal.fixes.is_empty());
        for fix in &refusal.fixes {
            assert!(
                chosen(text.as_bytes(), json!({ &fix.path["/data/".len()..]: fix.value() })).len()
                    > 1
            )
        }
    }
    assert_eq!(
        chosen(cases[0].0.as_bytes(), json!({ "duplicates": "last" }))[0],
        "2021-01-04,,x,3"
    );
}

#[test]
fn what_is_not_a_table_gets_a_plain_message() {
    let cases: [(&[u8], &str); 7] = [
        (b"", "empty"),
        (b"%PDF-1.7", "PDF"),
        (b"date,x\n", "no rows"),
        (b"<html><body>Not found</body></html>", "web page"),
        (b"PK\x03\x04cut short", "cannot be opened"),
        (b"date,x\n2021-01-04,999.5\n2021-01-05,1,000.5\n", "Line 3 has 3 cells"),
        (
            b"date,x,note\n2021-01-04,1,\"open\n2021-01-05,2,\n2021-01-06,3,\n",
            "Line 2 opens a quotation",
        ),
    ];
    for (file, words) in cases {
        assert_mentions(&refused(file).message, &[words]);
    }
}

pub fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, contents) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn workbooks_and_zips_open_on_their_data() {
    let book = bytes("tests/fixtures/funds.xlsx");
    let first = chosen(&book, json!({}));
    assert_eq!((first.len(), first[1].as_str()), (15, "2021-01-05,,NAV,100.5"));
    assert_eq!(chosen(&book, json!({ "sheet": "Fund B" }))[0], "2021-01-04,,NAV,50");
    assert_eq!(chosen(&zipped(&[("funds.xlsx", &book)]), json!({})), first);
    let packed = zipped(&[
        ("Metadata.csv", &[b'x'; 500]),
        ("data/prices.CSV", LAYOUTS[0].as_bytes()),
        ("__MACOSX/._prices.csv", &[0; 900]),
    ]);
    assert_eq!(chosen(&packed, json!({})), PLAIN);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    assert_mentions(&refused("1\n".repeat(2_500_001).as_bytes()).message, &["2,500,000"]);
    assert_mentions(&refused("1,".repeat(10_001).as_bytes()).message, &["10,000"]);
    for name in ["data.csv", "xl/workbook.xml"] {
        let mut packed = zipped(&[(name, b"1")]);
        let directory = packed.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
        packed[directory + 24..][..4].copy_from_slice(&300_000_000_u32.to_le_bytes());
        assert_mentions(&refused(&packed).message, &["Unpacked", "300 MB", "250 MB"]);
    }
    let wide = format!(
        "date,{}\n2021-01-04,{}\n",
        (0..2000).map(|column| format!("c{column}")).join(","),
        (0..2000).join(",")
    );
    assert_eq!(read(&wide).len(), 2000);
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_mangled_file_panics(
        sample in 0..LAYOUTS.len() + 3,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..6_usize, prop::sample::select(vec!["", ",", ";", "\n", "\"", "-", ".", ":", "0", "99", "Q", "é", "1e999", "9999", " ", "date", "[", "\0"])), 1..8),
    ) {
        let others = [b"DATE,A65Q4,A66Q1\n1965:Q2,1,.\n1965:Q3,2,3\n".to_vec(), b"id,date,vintage,x\na,2020-01,2020-03-01,1\nb,2020-01,2020-04-01,2\n".to_vec(), bytes("tests/fixtures/funds.xlsx")];
        let mut file = LAYOUTS.get(sample).map_or_else(|| others[sample - LAYOUTS.len()].clone(), |text| text.as_bytes().to_vec());
        for (place, removed, inserted) in edits {
            let start = place.index(file.len() + 1);
            file.splice(start..file.len().min(start + removed), inserted.bytes());
        }
        match read_with(&[&file], json!({})) {
            Ok((history, _)) => prop_assert!(Summary::of(&history).columns.iter().all(|column| column.values > 0) && !lines(&history).is_empty()),
            Err(refusal) => prop_assert!(refusal.message.len() > 20),
        }
    }
}

#[test]
fn a_last_row_with_todays_quote_leaves_a_file_monthly() {
    let months: String = (1..=12).map(|month| format!("2023-{month:02}-01,{month}\n")).collect();
    let file = format!("date,close\n{months}2023-12-18,13\n");
    let (history, readings) = read_with(&[file.as_bytes()], json!({})).unwrap();
    assert_eq!(history.frame.calendar.frequency(), hindsight::time::Frequency::Monthly);
    assert_eq!(lines(&history)[10..], ["2023-11-01,,close,11", "2023-12-18,,close,13"]);
    assert_mentions(&readings[0].notices[0].text, &["two rows", "1 Dec 2023"]);
    assert_eq!(
        lines(&read_with(&[file.as_bytes()], json!({ "spacing": "daily" })).unwrap().0).len(),
        13
    );
}

#[test]
fn a_first_value_that_looks_like_a_year_is_no_heading() {
    let csv = "month,sales\n1980-01-01,2000\n1980-02-01,2003.5\n1980-03-01,2001.25";
    let (history, _) = read_with(&[csv.as_bytes()], json!({})).unwrap();
    assert_eq!(history.column("sales").unwrap().values, [2000.0, 2003.5, 2001.25]);
}
