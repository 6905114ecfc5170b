//! Workbooks: which sheet is read, and what its cells hold.

use crate::files::{chosen, refused, zipped};
use crate::support::*;
use itertools::Itertools;
use serde_json::json;

/// An xlsx file of `(name, state, XML)` sheets.
fn book(sheets: &[(&str, &str, String)]) -> Vec<u8> {
    let each = |write: &dyn Fn(usize, &str, &str) -> String| {
        sheets.iter().enumerate().map(|(index, sheet)| write(index + 1, sheet.0, sheet.1)).join("")
    };
    let list = each(&|id, name, state| {
        format!(r#"<sheet name="{name}" state="{state}" sheetId="{id}" r:id="r{id}"/>"#)
    });
    let links = each(&|id, _, _| {
        format!(
            r#"<Relationship Id="r{id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/{id}.xml"/>"#
        )
    });
    let root = r#"<Relationships><Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>"#;
    let mut files = vec![
        ("_rels/.rels".to_owned(), root.to_owned()),
        (
            "xl/workbook.xml".into(),
            format!(
                r#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets>{list}</sheets></workbook>"#
            ),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
    ];
    files.extend(sheets.iter().zip(1..).map(|(sheet, id)| {
        (format!("xl/worksheets/{id}.xml"), format!("<worksheet>{}</worksheet>", sheet.2))
    }));
    zipped(&files.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect_vec())
}

/// Rows of cells parted by bars. What parses as a number is one, and XML stands as it is.
fn cells(rows: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cell = |text: &str| match text {
        _ if text.starts_with('<') => text.to_owned(),
        _ if text.parse::<f64>().is_ok() => format!("<c><v>{text}</v></c>"),
        _ => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let rows = rows
        .into_iter()
        .map(|row| format!("<row>{}</row>", row.as_ref().split('|').map(cell).join("")));
    format!("<sheetData>{}</sheetData>", rows.format(""))
}

fn one_sheet(rows: &[&str]) -> Vec<u8> {
    book(&[("Data", "visible", cells(rows))])
}

#[test]
fn the_visible_sheet_with_the_longest_dated_table_is_opened() {
    let series = |name: &str, days| {
        cells(
            [format!("date|{name}")]
                .into_iter()
                .chain((1..=days).map(|day| format!("2021-01-{day:02}|1.5"))),
        )
    };
    let index = ["Series|Start|Count".to_owned()]
        .into_iter()
        .chain((0..30).map(|row| format!("S{row}|2021-01-{:02}|9", 1 + row * 7 % 13)));
    let book = book(&[
        ("Index", "visible", cells(index)),
        ("Cache", "hidden", series("hidden", 30)),
        ("Short", "visible", series("short", 8)),
        ("Chart 1", "visible", series("charted", 25)),
        ("Long", "visible", series("long", 12)),
    ]);
    let opened = hindsight::data::source::FileChoices::named("book.xlsx".into());
    assert_eq!(chosen(&book, json!({ "sheet": opened.sheet }))[0], "2021-01-01,,long,1.5");
    // So an experiment that was saved without naming its sheet keeps it.
    assert_eq!(chosen(&book, json!({}))[0], "2021-01-01,,short,1.5");
    assert_eq!(chosen(&book, json!({ "sheet": "Cache" }))[0], "2021-01-01,,hidden,1.5");
}

#[test]
fn a_stored_number_is_never_read_again_as_text() {
    let book = one_sheet(&["date|rate|typed", "2021-01-13|1.211|0,5", "2021-01-14|1.213|1.125"]);
    for choices in [json!({}), json!({ "decimal": "comma" })] {
        assert_eq!(
            chosen(&book, choices),
            [
                "2021-01-13,,rate,1.211",
                "2021-01-14,,rate,1.213",
                "2021-01-13,,typed,0.5",
                "2021-01-14,,typed,1.125"
            ]
        );
    }
    let mixed = one_sheet(&["date|x", "2021-01-13|0.0329", "2021-01-14|3.31%"]);
    assert_mentions(&refused(&mixed).message, &["Line 3", "hundred times"]);
}

#[test]
fn merged_cells_fill_down() {
    let rows =
        cells(["date|ticker|x", "2021-01-13|A|1", "|B|2", "2021-01-14|A|3", "2021-01-15|A|4"]);
    let book = book(&[(
        "Data",
        "visible",
        format!(r#"{rows}<mergeCells><mergeCell ref="A2:A3"/></mergeCells>"#),
    )]);
    assert_eq!(chosen(&book, json!({}))[3], "2021-01-13,B,x,2");
}

#[test]
fn an_uncomputed_formula_and_a_stray_cell_are_named() {
    let book = one_sheet(&["date|x|y", "2021-01-13|1|<c><f>B2*2</f><v></v></c>", "2021-01-14|2|4"]);
    assert_mentions(&refused(&book).message, &["1 formula", "C2"]);
    assert_eq!(chosen(&book, json!({ "skip_bad_cells": true })).len(), 3);
    let blank =
        one_sheet(&["date|x", r#"2021-01-13|<c t="str"><f>""</f><v></v></c>"#, "2021-01-14|2"]);
    assert_eq!(chosen(&blank, json!({})), ["2021-01-14,,x,2"]);
    let book = one_sheet(&["date|x", r#"2021-01-13|1|<c r="XFD2"><v>7</v></c>"#, "2021-01-14|2"]);
    let (history, readings) = read_with(&[&book], json!({})).unwrap();
    assert_eq!(lines(&history).len(), 2);
    assert_mentions(&readings[0].notices[0].text, &["XFD2"]);
}

#[test]
fn time_cells_complete_their_dates() {
    assert_eq!(
        chosen(&bytes("tests/fixtures/time-cells.ods"), json!({}))[4],
        "2021-03-02T10:30:00,,price,102.1"
    );
}
