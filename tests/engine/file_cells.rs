//! Flags, codes and marks in the cells of a file.

use crate::files::{chosen, read, refused};
use crate::support::*;
use itertools::Itertools;
use serde_json::json;

/// What a column of `cells` is read as.
#[track_caller]
fn values(cells: &str) -> String {
    let rows = cells.split('|').zip(1990..).map(|(cell, year)| format!("{year}\t{cell}\n"));
    read(&format!("year\tx\n{}", rows.format("")))
        .iter()
        .filter_map(|line| line.rsplit(',').next())
        .join("|")
}

#[test]
fn a_flag_after_a_number_is_left_off() {
    assert_eq!(
        values("2850 d|1.5 ep|2*|3 (p)|4[r]|5 E|6.5r|: c|***|(D)|7"),
        "2850|1.5|2|3|4|5|6.5|7"
    );
    assert_eq!(values("93.5|95.5 B|96"), "93.5|95.5|96");
    assert_eq!(values("950 M|1.5 B|2 bn"), "950000000|1500000000|2000000000");
    assert_mentions(&refused(b"year,x\n1990,1\n1991,12 o\n1992,3\n").message, &["“12 o”"]);
}

#[test]
fn a_code_that_repeats_far_outside_its_column_is_missing() {
    let usual = "1.5|2.5|0.5|3.5|2|1|3|0.25";
    let swinging = "1.5|-2.5|0.5|-0.25|2|-1.25|2.5|0.25";
    for (rest, code) in [
        (usual, "-200"),
        (swinging, "-9.99"),
        (usual, "99.9"),
        (swinging, "-7777"),
        ("600|900|2000|700|800|1500|1200", "-200"),
    ] {
        assert_eq!(values(&format!("{code}|{rest}|{code}")), rest, "{code}");
    }
    // A loss, a total loss, a cap, a closed shop and a class are real.
    for real in [
        format!("-200|{swinging}"),
        format!("-100|{swinging}|-100"),
        format!("3000|{usual}|3000"),
        "0|600|610|620|630|640|650|660|0".into(),
        "-1|0|1|2|3|4|5|6|7|-1".into(),
        "-5|0|0|-5|0|1".into(),
    ] {
        assert_eq!(values(&real), real);
    }
}

#[test]
fn a_note_may_span_lines_but_not_swallow_rows() {
    let noted = "date,x,note\n2021-01-13,1,\"Revised:\n2021-01-12, see this\"\n2021-01-14,2,ok\n";
    assert_eq!(read(noted), ["2021-01-13,,x,1", "2021-01-14,,x,2"]);
    let dittos = b"date,x,note\n2021-01-13,1,\"\n2021-01-14,2,\"\n2021-01-15,3,ok\n";
    assert_mentions(&refused(dittos).message, &["Line 2 opens"]);
}

#[test]
fn windows_encodings_keep_their_signs_and_letters() {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
    let cases = [
        (WINDOWS_1252, "price", "£"),
        (WINDOWS_1252, "price (£)", ""),
        (WINDOWS_1252, "prix", "€"),
        (WINDOWS_1251, "Цена закрытия", ""),
        (SHIFT_JIS, "終値の平均", ""),
        (GBK, "收盘价格", ""),
    ];
    for (encoding, name, sign) in cases {
        let text = format!("date,{name}\n2021-01-13,{sign}100.50\n2021-01-14,{sign}101.50\n");
        assert_eq!(
            chosen(&encoding.encode(&text).0, json!({}))[1],
            format!("2021-01-14,,{name},101.5")
        );
    }
}
