//! One cell as a number.

use super::grid::narrowed;
use crate::data::source::Decimal;
use itertools::Itertools;

const MISSING: [&str; 29] = [
    "…",
    "–",
    "—",
    "−",
    ":",
    "?",
    "na",
    "n/a",
    "n.a.",
    "n.a",
    "n.d.",
    "nd",
    "nan",
    "-nan",
    "null",
    "none",
    "nil",
    "missing",
    "<na>",
    "(na)",
    "\\n",
    "inf",
    "-inf",
    "infinity",
    "-infinity",
    "k.a.",
    "not available",
    "$-",
    "$ -",
];
const CURRENCIES: [&str; 19] = [
    "US$", "R$", "A$", "C$", "HK$", "$", "€", "£", "¥", "₹", "₩", "₽", "USD", "EUR", "GBP", "CHF",
    "JPY", "kr", "zł",
];
const MULTIPLIERS: [(&str, &str); 8] = [
    ("K", "e3"),
    ("k", "e3"),
    ("M", "e6"),
    ("mn", "e6"),
    ("B", "e9"),
    ("bn", "e9"),
    ("Bn", "e9"),
    ("T", "e12"),
];

/// The cell without the flag that statistical offices put after a figure, as in `2850 d`, `1.5*` or
/// `7 (p)`.
pub fn unflagged(cell: &str) -> Option<&str> {
    let are_letters = |flag: &str| {
        (1..=3).contains(&flag.len()) && flag.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    let bracketed = || {
        let (rest, flag) = cell.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?;
        are_letters(flag).then_some(rest)
    };
    let spaced = || {
        let (rest, flag) = cell.rsplit_once(' ')?;
        let is_flag = flag.chars().all(|letter| "bcdefinprsuz".contains(letter)) && flag != "bn";
        (are_letters(flag) && (is_flag || "ABEFPR".split("").contains(&flag))).then_some(rest)
    };
    let marked = Some(cell.trim_end_matches(['*', '†'])).filter(|rest| rest.len() < cell.len());
    marked
        .or_else(bracketed)
        .or_else(spaced)
        .or(cell.strip_suffix(['p', 'r']).filter(|rest| rest.ends_with(char::is_numeric)))
        .map(str::trim_end)
}

/// The usual marks, and a spreadsheet's errors such as `#N/A` and `#DIV/0!`.
pub fn is_missing(cell: &str) -> bool {
    let is_error = || {
        cell.strip_prefix('#')
            .is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_uppercase()))
    };
    let is_mark = |cell: &str| {
        cell.bytes().all(|byte| b".-*".contains(&byte))
            || MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
    };
    !cell.ends_with(|letter: char| letter.is_ascii_digit())
        && (is_error() || is_mark(cell) || unflagged(cell).is_some_and(is_mark))
}

/// With either decimal mark.
pub fn is_number(cell: &str) -> bool {
    parse(cell, Decimal::Point).or_else(|| parse(cell, Decimal::Comma)).is_some()
}

/// Neither a number nor a mark for a missing one.
pub fn is_text(cell: &str) -> bool {
    !is_missing(cell) && !is_number(cell)
}

/// The number and its unit, if it has one.
#[inline(always)]
pub fn parse(cell: &str, decimal: Decimal) -> Option<(f64, &'static str)> {
    let plain =
        if decimal == Decimal::Point { fast_float2::parse::<f64, _>(cell).ok() } else { None };
    plain
        .map(|value| (value, ""))
        .or_else(|| dressed(&narrowed(cell), decimal))
        .or_else(|| dressed(unflagged(cell)?, decimal))
        .filter(|(value, _)| value.is_finite())
}

#[inline(never)]
fn dressed(cell: &str, decimal: Decimal) -> Option<(f64, &'static str)> {
    const MINUS: [char; 4] = ['-', '−', '–', '‐'];
    let mut rest = cell;
    let mut sign = None;
    let mut unit = "";
    // Signs, brackets and units come in any order, but each only once.
    loop {
        let unsigned = || {
            rest.strip_prefix(MINUS)
                .or(rest.strip_suffix(MINUS))
                .or_else(|| rest.strip_prefix('(')?.strip_suffix(')'))
        };
        let without = |&symbol: &&'static str| {
            Some((rest.strip_prefix(symbol).or(rest.strip_suffix(symbol))?, symbol))
        };
        if let Some(inner) = unsigned().filter(|_| sign.is_none()) {
            (rest, sign) = (inner.trim(), Some(-1.0));
        } else if let Some((inner, symbol)) =
            CURRENCIES.iter().chain(&["%"]).find_map(without).filter(|_| unit.is_empty())
        {
            (rest, unit) = (inner.trim(), symbol);
        } else if let Some(inner) = rest.strip_prefix('+').filter(|_| sign.is_none()) {
            (rest, sign) = (inner.trim(), Some(1.0));
        } else {
            break;
        }
    }
    let multiplied = MULTIPLIERS
        .iter()
        .find_map(|(suffix, exponent)| Some((rest.strip_suffix(suffix)?.trim_end(), *exponent)));
    let (digits, exponent) =
        multiplied.unwrap_or_else(|| rest.split_at(rest.find(['e', 'E']).unwrap_or(rest.len())));
    let (mark, grouping) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let groups: Vec<&str> =
        whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']).collect();
    let all_digits =
        groups.iter().chain([&fraction]).all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    let well_grouped = match groups.as_slice() {
        // Groups of two before the last are the Indian way.
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && [2, 3].iter().any(|&size| middle.iter().all(|group| group.len() == size))
        }
        _ => true,
    };
    let value: f64 = (all_digits && well_grouped)
        .then(|| format!("{}.{fraction}{}", groups.concat(), exponent.replace(MINUS, "-")))?
        .parse()
        .ok()?;
    Some((sign.unwrap_or(1.0) * value, unit))
}
