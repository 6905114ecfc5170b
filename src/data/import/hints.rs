//! What the names of columns suggest. A name only tips the balance: the cells decide.

use crate::words::{mentions, words};
use itertools::Itertools;

const DATE: &str = "date dates datum data fecha datetime timestamp time period periode periodo \
                    zeit zeitraum datadate sasdate caldt ds dt t unix epoch yyyymm yyyymmdd yyyyq \
                    yearmon yearmonth ym mdate qdate 日期 日付 дата";
const YEAR: &str = "year yr yy yyyy fyear jahr année annee año ano anno jaar";
const MONTH: &str = "month mnth mth mon mo mm monat mois mes mês mese maand";
const QUARTER: &str = "quarter qtr q quartal trimestre";
const WEEK: &str = "week wk woche kw semaine semana weekofyear woy epiweek";
const DAY: &str = "day dy dd tag jour dia día giorno dag";
const YEAR_DAY: &str = "doy yday dayofyear julian";
const HOUR: &str = "hour hr hh he stunde heure hora ora uur";
const MINUTE: &str = "minute min mn";
const QUALIFIERS: &str = "observation obs real trade trading start end ending of the ref \
                          reference local utc gmt open stamp ms week calendar fiscal water crop \
                          iso";

fn consists_of(name: &str, lists: &[&str]) -> bool {
    let words = words(name);
    let listed = |word: &String| lists.iter().any(|list| mentions(word, list));
    words.iter().any(listed) && words.iter().all(|word| listed(word) || mentions(word, QUALIFIERS))
}

/// Names nothing but a date: `Date` and `observation_date` do, `Release date` and `10 year` do not.
pub fn is_date(name: &str) -> bool {
    consists_of(name, &[DATE, YEAR, MONTH, QUARTER, DAY, "week"])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Year,
    Month,
    Quarter,
    Week,
    YearDay,
    Day,
    Hour,
    Minute,
}

pub fn date_unit(name: &str) -> Option<Unit> {
    let units = [
        (YEAR, Unit::Year),
        (QUARTER, Unit::Quarter),
        (MONTH, Unit::Month),
        (DAY, Unit::Day),
        (WEEK, Unit::Week),
        (YEAR_DAY, Unit::YearDay),
        (HOUR, Unit::Hour),
        (MINUTE, Unit::Minute),
    ];
    // In `week of year`, the first word says what is counted.
    let counted = words(name).into_iter().take_while(|word| word != "of").join(" ");
    units.into_iter().find(|(list, _)| consists_of(&counted, &[list])).map(|(_, unit)| unit)
}

/// Says that its numbers stand for things, however neatly they count.
pub fn is_numbered_thing(name: &str) -> bool {
    is_entity(name)
        || is_variable(name)
        || mentions(
            name,
            "store shop site station plant unit group product sensor zone branch sector class \
             category grp decile quintile quartile hospital school farm machine turbine ahead \
             portfolio rank horizon lead step maturity tenor age code",
        )
}

pub fn is_time(name: &str) -> bool {
    mentions(name, HOUR) || mentions(name, "hhmm time zeit uhrzeit")
}

/// Labels a row that describes the columns, and does not name them.
pub fn is_metadata(label: &str) -> bool {
    consists_of(label, &["source sources unit units frequency type"])
        || mentions(label, "publication")
}

/// When the table was made, which says nothing of its rows.
pub fn is_update(name: &str) -> bool {
    mentions(name, "update updated modified download downloaded extracted retrieved")
}

/// Plainly the date on which a figure came out.
pub fn is_release(name: &str) -> bool {
    mentions(name, "vintage realtime release released published publication")
}

pub fn is_vintage(name: &str) -> bool {
    is_release(name) || mentions(name, "asof known know") || {
        let spaced = words(name).join(" ");
        ["as of", "available from", "available at"].iter().any(|phrase| spaced.contains(phrase))
    }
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
