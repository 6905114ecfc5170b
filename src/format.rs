//! Numbers as people read them. Whatever is undefined is a dash.

use crate::score::{Metric, Paired};
use crate::stats::{Interval, defined};

pub const BLANK: &str = "–";

fn with_minus(text: String) -> String {
    let is_zero = !text.contains(|digit: char| ('1'..='9').contains(&digit));
    text.replace('-', if is_zero { "" } else { "−" })
}

pub fn fixed(value: f64, decimals: usize) -> String {
    with_minus(format!("{value:.decimals$}"))
}

/// To three significant digits, or to the unit.
pub fn number(value: impl Into<Option<f64>>) -> String {
    match value.into().and_then(defined) {
        None => BLANK.into(),
        Some(0.0) => "0".into(),
        Some(value) if !(1e-4..1e7).contains(&value.abs()) => with_minus(format!("{value:.2e}")),
        Some(value) => fixed(value, (2.0 - value.abs().log10().floor()).max(0.0) as usize),
    }
}

pub fn percent(share: f64, decimals: usize) -> String {
    format!("{}%", fixed(100.0 * share, decimals))
}

pub fn score(metric: Metric, value: impl Into<Option<f64>>) -> String {
    match value.into().and_then(defined) {
        Some(value) if metric.is_share() || metric == Metric::Mape => percent(value, 1),
        Some(value) if !metric.lower_is_better() && value.abs() < 100.0 => {
            fixed(value, if metric == Metric::Sharpe { 2 } else { 3 })
        }
        value => number(value),
    }
}

/// The gap between two scores, with its sign.
fn difference(metric: Metric, value: f64) -> String {
    let size = if metric.is_share() { fixed(100.0 * value, 1) } else { score(metric, value) };
    format!("{}{size}", if value > 0.0 { "+" } else { "" })
}

/// A [`difference`] with what it is counted in.
pub fn gap(metric: Metric, value: f64) -> String {
    difference(metric, value) + if metric.is_share() { " points" } else { "" }
}

pub fn interval(interval: Option<Interval>, print: impl Fn(f64) -> String) -> String {
    interval.map_or(BLANK.into(), |interval| {
        format!("{} to {}", print(interval.lower), print(interval.upper))
    })
}

pub fn p_value(value: Option<f64>) -> String {
    value
        .and_then(defined)
        .map_or(BLANK.into(), |value| if value < 0.001 { "<0.001".into() } else { fixed(value, 3) })
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..90.0 => format!("{:.0} s", seconds.max(1.0)),
        ..5400.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.0} h", seconds / 3600.0),
    }
}

/// To stand inside a sentence. Names and symbols keep their capitals.
pub fn lower_first(text: &str) -> String {
    if ["R²", "Sharpe"].iter().any(|name| text.starts_with(name)) {
        text.into()
    } else {
        text.to_lowercase()
    }
}

pub fn upper_first(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A probability, which is never written as certain.
pub fn chance(share: f64) -> String {
    match share {
        0.995.. => "over 99%".into(),
        ..0.005 => "under 1%".into(),
        _ => percent(share, 0),
    }
}

/// A share to the whole percent, and any other score as usual.
pub fn rounded(metric: Metric, value: f64) -> String {
    if metric.is_share() { percent(value, 0) } else { score(metric, value) }
}

/// Two runs' scores, their difference, and its interval.
pub fn paired(metric: Metric, paired: &Paired) -> [String; 4] {
    let [first, second] = paired.scores.map(|scores| score(metric, scores.get(metric)));
    let gap = paired.difference(metric).map_or(BLANK.into(), |value| gap(metric, value));
    [first, second, gap, interval(paired.interval.get(metric), |end| difference(metric, end))]
}

/// A share of some error that was removed, such as `3.0% less`.
pub fn error_gain(share: f64) -> String {
    format!("{} {}", percent(share.abs(), 1), if share < 0.0 { "more" } else { "less" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_three_digits_and_no_negative_zero() {
        assert_eq!(
            [1234.5, -0.012_345, 2e-7, f64::NAN].map(number),
            ["1234", "−0.0123", "2.00e−7", BLANK]
        );
        assert_eq!(fixed(-0.001, 2), "0.00");
    }

    #[test]
    fn a_chance_is_never_certain() {
        assert_eq!([0.0, 0.5, 1.0].map(chance), ["under 1%", "50%", "over 99%"]);
    }
}
