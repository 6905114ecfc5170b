//! What the names of columns suggest. A name only tips the balance: the cells decide.

use crate::words::{mentions, words};

const DATE: &str = "date dates datum data fecha datetime timestamp time period periode periodo \
                    zeit zeitraum datadate sasdate caldt ds dt t unix epoch yyyymm yyyymmdd yyyyq \
                    yearmon yearmonth ym mdate qdate 日期 日付 дата";
const YEAR: &str = "year yr yyyy fyear jahr année annee año ano anno jaar";
const MONTH: &str = "month mon mo mm monat mois mes mês mese maand";
const QUARTER: &str = "quarter qtr q quartal trimestre";
const DAY: &str = "day dd tag jour dia día giorno dag";
const QUALIFIERS: &str = "observation obs real trade trading start end ending of the ref \
                          reference local utc gmt open stamp ms week calendar fiscal";

fn consists_of(name: &str, lists: &[&str]) -> bool {
    let words = words(name);
    let listed = |word: &String| lists.iter().any(|list| mentions(word, list));
    words.iter().any(listed) && words.iter().all(|word| listed(word) || mentions(word, QUALIFIERS))
}

/// Names nothing but a date: `Date` and `observation_date` do, `Release date` and `10 year` do not.
pub fn is_date(name: &str) -> bool {
    consists_of(name, &[DATE, YEAR, MONTH, QUARTER, DAY, "week"])
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Year,
    Quarter,
    Month,
    Day,
}

pub fn date_part(name: &str) -> Option<Part> {
    let parts =
        [(YEAR, Part::Year), (QUARTER, Part::Quarter), (MONTH, Part::Month), (DAY, Part::Day)];
    parts.into_iter().find(|(list, _)| consists_of(name, &[list])).map(|(_, part)| part)
}

/// Plainly the date on which a figure came out.
pub fn is_release(name: &str) -> bool {
    mentions(name, "vintage realtime release released published publication")
}

pub fn is_vintage(name: &str) -> bool {
    is_release(name) || mentions(name, "asof known") || words(name).join(" ").contains("as of")
}

pub fn is_vintage_end(name: &str) -> bool {
    is_vintage(name) && mentions(name, "end until to")
}

pub fn is_plainly_entity(name: &str) -> bool {
    mentions(name, "entity ticker symbol country cid permno permco gvkey cusip isin sedol")
}

pub fn is_entity(name: &str) -> bool {
    is_plainly_entity(name)
        || mentions(
            name,
            "location geo area region state market currency asset firm company stock bond fund id \
             iso land pays",
        )
}

pub fn is_variable(name: &str) -> bool {
    mentions(
        name,
        "variable xcat series indicator metric field measure subject item statistic concept",
    )
}

/// Describes an observation, and never tells two series apart.
pub fn is_remark(name: &str) -> bool {
    mentions(
        name,
        "flag flags note notes footnote footnotes comment comments remark remarks status source",
    )
}

pub fn is_value(name: &str) -> bool {
    consists_of(name, &["value values val wert valeur valor"])
}

pub fn is_row_number(name: &str) -> bool {
    words(name).is_empty()
        || mentions(name, "unnamed row rownames no nr index idx obs id column x n")
}

pub fn is_total(cell: &str) -> bool {
    mentions(
        cell,
        "total totals subtotal sum summe gesamt average avg mean median min max count std stdev \
         annual",
    )
}
