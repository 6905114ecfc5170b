//! The plain questions that are put to a forecast.

use super::{Check, Scored};
use crate::data::nature::{LITTLE_MEMORY, behaves_like_a_return};
use crate::format;
use crate::judge::{Finding, Verdict};
use crate::sample::Forecasts;
use crate::score::Scoring;
use crate::score::accuracy::{Comparison, Test};
use crate::stats::{correlation, defined};
use crate::words::{grouped, isolated, listed};
use itertools::Itertools;

const LEVEL: f64 = 0.05;

/// The forecasts, or the outcomes, less the last outcome that was known.
fn moves(values: &[f64], forecasts: &Forecasts) -> Vec<f64> {
    values.iter().zip(&forecasts.unchanged).map(|(value, last)| value - last).collect()
}

/// Whether the forecast is the last outcome again, or trails it and gains nothing on it.
pub fn echo(forecasts: &Forecasts) -> Check {
    let squares = |values: &[f64]| {
        moves(values, forecasts)
            .into_iter()
            .filter_map(defined)
            .map(|step| step * step)
            .sum::<f64>()
    };
    let known = (0..forecasts.len()).filter(|&row| !forecasts.unchanged[row].is_nan());
    let from_outcome: f64 =
        known.map(|row| (forecasts.actual[row] - forecasts.predicted[row]).powi(2)).sum();
    let nearness = (squares(&forecasts.predicted) / from_outcome).sqrt();
    let echoes =
        nearness < 0.05 || (nearness < 0.6 && from_outcome > 0.99 * squares(&forecasts.actual));
    Check::new(
        "last-value",
        "Is more than the last value",
        !echoes,
        format::fixed(nearness, 2),
        if echoes {
            "It follows the previous outcome, a step late"
        } else {
            "Its distance from the last outcome, against that from its own"
        },
        "A forecast that repeats the last outcome looks superb on a chart of levels, and knows \
         nothing. This fails if the forecast lies much nearer the last known outcome than its \
         own, and does not beat simply repeating that.",
    )
}

/// With how much the forecast and the outcome agree, if that is too much.
pub fn copy(forecasts: &Forecasts, scoring: Scoring) -> (Check, Option<String>) {
    let agreement = match scoring.persists {
        true => correlation(
            &moves(&forecasts.predicted, forecasts),
            &moves(&forecasts.actual, forecasts),
        ),
        false => correlation(&forecasts.predicted, &forecasts.actual),
    };
    let is_return = behaves_like_a_return(
        &if scoring.persists {
            moves(&forecasts.actual, forecasts).into_iter().filter_map(defined).collect()
        } else {
            forecasts.actual.clone()
        },
        scoring.horizon,
        LITTLE_MEMORY,
    );
    let is_copy =
        agreement.is_some_and(|agreement| agreement > if is_return { 0.9 } else { 0.998 });
    let value = agreement.map_or(format::BLANK.into(), |agreement| format::fixed(agreement, 2));
    let doubt = is_copy.then(|| {
        format!("it correlates {value} with the outcome, as if it had been copied from it")
    });
    let method = "A forecast that was made with its own outcome among the inputs gives that \
                  outcome back. This fails if the two correlate above 0.9 where the outcome \
                  behaves like a return, and above 0.998 elsewhere. For a level, both are taken \
                  as moves from the last outcome.";
    (
        Check::new(
            "outcome",
            "Is not the outcome itself",
            !is_copy,
            value,
            "Correlation with the outcome",
            method,
        ),
        doubt,
    )
}

pub fn luck(verdict: &Verdict, scored: &Scored, tried: usize) -> Check {
    let metric = verdict.metric;
    let band =
        format::interval(scored.uncertainty.luck.get(metric), |end| format::score(metric, end));
    let passed = matches!(verdict.finding, Finding::Skill | Finding::Behind | Finding::Suspect);
    let (help, tried) = (metric.help(), grouped(tried));
    let method = format!(
        "{help} The band is where it would fall 19 times in 20 if the forecasts had nothing to do \
         with the outcomes. As the best of {tried}, it must pass at 5% ÷ {tried}."
    );
    Check::new(
        "luck",
        "Beats luck, counting every try",
        passed,
        format::score(metric, scored.card.model.get(metric)),
        format!("{}. For one try, luck gives {band}", metric.label()),
        method,
    )
}

pub fn accuracy(test: &Comparison, tried: usize) -> Check {
    let passed = test
        .statistic
        .zip(test.p_value)
        .map(|(statistic, p)| statistic > 0.0 && p * tried as f64 <= LEVEL);
    let side = if test.statistic.is_some_and(|statistic| statistic < 0.0) {
        ", which is ahead"
    } else {
        ""
    };
    Check::new(
        "diebold-mariano",
        "Has smaller errors than the best baseline",
        passed.unwrap_or(false),
        format!("p = {}", format::p_value(test.p_value)).replace("= <", "< "),
        format!("Diebold–Mariano, against {}{side}", test.against),
        "Tests whether the squared errors differ by more than chance, allowing for overlapping \
         horizons. The baseline is the closest of the mean so far, the last outcome and zero.",
    )
}

pub fn confidence_set(tests: &[Comparison]) -> Option<Check> {
    let all = tests.iter().filter(|own| own.test == Test::ConfidenceSet).collect_vec();
    let kept = all
        .iter()
        .filter(|own| own.p_value > Some(LEVEL))
        .map(|own| isolated(&own.run))
        .collect_vec();
    let method = "Hansen, Lunde and Nason's model confidence set. The forecast with the worst \
                  squared errors is dropped for as long as that can be done at 5%. Those that are \
                  left cannot be told apart.";
    (!all.is_empty()).then(|| {
        Check::new(
            "confidence-set",
            "Forecasts that cannot be told from the best",
            None,
            format!("{} of {}", kept.len(), all.len()),
            listed(kept),
            method,
        )
    })
}
