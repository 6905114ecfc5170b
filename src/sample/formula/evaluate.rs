//! A formula's terms to numbers.

use super::FUNCTIONS;
use super::parse::{Term, refusal};
use crate::data::Snapshot;
use crate::refusal::Result;
use crate::sample::grid::Grid;
use crate::sample::{Transform, series};
use crate::stats::defined;
use crate::words::quoted;
use itertools::Itertools;

const LONGEST_WINDOW: f64 = 1e6;

/// The value of `term` in each cell. It is missing where an input is, or where it is not finite.
pub fn cells(term: &Term, text: &str, grid: &Grid, snapshot: Snapshot) -> Result<Vec<f64>> {
    let of = |term| cells(term, text, grid, snapshot);
    let finite = |value: f64| defined(value).unwrap_or(f64::NAN);
    let (name, place, arguments) = match term {
        Term::Number(number) => return Ok(vec![*number; grid.cell_count]),
        Term::Column { name, .. } => {
            return Ok(grid.map(snapshot.frame(), &snapshot.values(name)?, |values| values));
        }
        Term::Operation(operator, terms) => {
            let apply = |(a, b): (f64, f64)| {
                if (a + b).is_nan() { f64::NAN } else { finite(operator(a, b)) }
            };
            return Ok(of(&terms[0])?.into_iter().zip(of(&terms[1])?).map(apply).collect());
        }
        Term::Call { name, place, arguments } => (name.as_str(), *place, &arguments[..]),
    };
    let refuse = |problem: String| Err(refusal(text, place, &problem));
    let pointwise = |function: fn(f64) -> f64| match arguments {
        [only] => Ok(of(only)?.into_iter().map(|value| finite(function(value))).collect()),
        _ => refuse(format!("Write it as {name}(x).")),
    };
    let along = |least: f64, function: &dyn Fn(&[f64], usize) -> Vec<f64>| match arguments {
        [_, Term::Number(periods)] if *periods < 0.0 => refuse(format!(
            "A negative {} would look ahead. To forecast a later value, set the horizon.",
            if name == "lag" { "lag" } else { "window" }
        )),
        [values, Term::Number(periods)]
            if periods.fract() == 0.0 && (least..=LONGEST_WINDOW).contains(periods) =>
        {
            let values = of(values)?;
            let own = grid.spans.iter().map(|(span, first)| &values[*first..first + span.len()]);
            Ok(own.flat_map(|own| function(own, *periods as usize)).map(finite).collect())
        }
        _ => refuse(format!(
            "Write it as {name}(x, n), where n is a whole number of periods from {least} to a \
             million."
        )),
    };
    let rolling = |least, transform| {
        along(least, &|values, window| series::transformed(values, transform, window, 0))
    };
    match name {
        "log" => pointwise(libm::log),
        "exp" => pointwise(libm::exp),
        "abs" => pointwise(f64::abs),
        "sqrt" => pointwise(f64::sqrt),
        "lag" => along(0.0, &|values, periods| series::lagged(values.to_vec(), periods)),
        "mean" => rolling(1.0, Transform::Mean),
        "sum" => rolling(1.0, Transform::Sum),
        "sd" => rolling(2.0, Transform::Sd),
        _ => refuse(format!(
            "There is no function {}. There are {}.",
            quoted(name),
            FUNCTIONS.iter().join(", ")
        )),
    }
}
