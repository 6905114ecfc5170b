//! Each accident is found where it is, and not where it is not.

use crate::backtests::*;
use crate::support::*;
use hindsight::audit::{Figure, Findings};
use hindsight::judge::Finding;
use itertools::Itertools;
use serde_json::{Value, json};

fn signs(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| value.signum()).collect()
}

fn traded(held: Vec<f64>, returns: &[f64], more: Value) -> Findings {
    checked(
        with(with(more, "positions", json!(["held"])), "asset", "ret"),
        [("held", held), ("ret", returns.to_vec())],
    )
}

/// Returns, and positions that truly know something of the next one.
fn with_edge(seed: u32) -> (Vec<f64>, Vec<f64>) {
    let mut noise = Noise::new(seed);
    let signal = noise.around(0.0, 600);
    (mixed(&delayed(&signal, 1), 0.3, &noise.around(0.0, 600)), signs(&signal))
}

#[test]
fn a_position_that_earns_its_own_return_is_a_leak_and_is_shown_delayed() {
    let returns = Noise::new(1).around(0.0, 600);
    let leaky = traded(signs(&returns), &returns, json!({ "lag": 0 }));
    let honest = traded(signs(&returns), &returns, json!({}));
    assert_eq!((leaky.finding, honest.finding), (Finding::Leak, Finding::Luck));
    assert!(!passes(&leaky, "timing") && passes(&honest, "timing"));
    assert_near(
        leaky.figure(Figure::DelayedSharpe).unwrap(),
        honest.figure(Figure::EdgeSharpe).unwrap(),
        0.02,
    );
    // The mean of |z| over its standard deviation is 1.32.
    assert_near(honest.figure(Figure::SamePeriodSharpe).unwrap(), 1.32 * 12_f64.sqrt(), 0.4);
}

#[test]
fn a_position_that_has_seen_the_next_return_is_suspect() {
    let returns = Noise::new(2).around(0.0, 600);
    let trend = (0..600_usize)
        .map(|now| returns[now.saturating_sub(8)..(now + 2).min(600)].iter().sum::<f64>().signum());
    assert_eq!(traded(trend.collect(), &returns, json!({})).finding, Finding::Suspect);
    let multiplied = returns.iter().map(|value| value.abs()).collect_vec();
    let settings = json!({ "returns": ["mine"], "benchmark": "ret" });
    assert_eq!(
        checked(settings, [("mine", multiplied), ("ret", returns)]).finding,
        Finding::Suspect
    );
    for seed in 1..=10 {
        let (returns, held) = with_edge(seed);
        assert!(passes(&traded(held, &returns, json!({})), "timing"));
    }
}

fn forecast(predicted: Vec<f64>, outcomes: &[f64]) -> Findings {
    checked(
        json!({ "forecasts": ["mine"], "actual": "y" }),
        [("mine", predicted), ("y", outcomes.to_vec())],
    )
}

#[test]
fn a_forecast_that_is_the_last_value_or_the_outcome_is_named() {
    let mut noise = Noise::new(3);
    let signal = noise.around(0.0, 300);
    let returns = mixed(&signal, 0.6, &noise.around(0.0, 300));
    let levels = prices(&returns);
    let trailing = mixed(&noise.around(0.0, 300), 0.2, &delayed(&levels, 1));
    let knowing = delayed(&levels, 1)
        .iter()
        .zip(&signal)
        .map(|(last, signal)| last * (1.0 + 0.006 * signal))
        .collect_vec();
    let found = |findings: Findings| {
        (findings.finding, passes(&findings, "last-value"), passes(&findings, "outcome"))
    };
    assert_eq!(found(forecast(trailing, &levels)), (Finding::Luck, false, true));
    assert_eq!(
        found(forecast(mixed(&noise.around(0.0, 300), 0.05, &levels), &levels)),
        (Finding::Suspect, true, false)
    );
    assert_eq!(
        found(forecast(mixed(&returns, 0.1, &[0.0; 300]), &returns)),
        (Finding::Suspect, true, false)
    );
    assert_eq!(found(forecast(knowing, &levels)), (Finding::Skill, true, true));
    assert_eq!(found(forecast(signal, &returns)), (Finding::Skill, true, true));
}

fn alone(returns: Vec<f64>) -> Findings {
    checked(json!({ "returns": ["mine"] }), [("mine", returns)])
}

#[test]
fn smoothing_is_found_and_taken_out_of_the_sharpe_ratio() {
    let true_returns = Noise::new(4).around(0.2, 3000);
    let mut last = 0.2;
    let reported = true_returns.iter().map(|own| {
        last = 0.5 * last + 0.5 * own;
        last
    });
    let (smoothed, plain) = (alone(reported.collect()), alone(true_returns));
    assert!(!passes(&smoothed, "smoothing") && passes(&plain, "smoothing"));
    let sharpe = plain.figure(Figure::EdgeSharpe).unwrap();
    assert!(smoothed.figure(Figure::EdgeSharpe).unwrap() > 1.6 * sharpe);
    assert_near(smoothed.figure(Figure::UnsmoothedSharpe).unwrap(), sharpe, 0.05);
}

#[test]
fn a_gain_from_one_year_or_a_few_dates_is_named() {
    let flat = hindsight::stats::centred(&Noise::new(5).around(0.0, 360));
    let with_gain = |dates: &dyn Fn(usize) -> f64| {
        alone(flat.iter().enumerate().map(|(date, own)| own + dates(date)).collect())
    };
    let one_year = with_gain(&|date| if date / 12 == 28 { 4.0 } else { 0.0 });
    let few_dates = with_gain(&|date| if date % 100 == 50 { 20.0 } else { 0.0 });
    let steady = with_gain(&|_| 0.3);
    let found = |findings| ["best-year", "best-days"].map(|key| passes(findings, key));
    assert_eq!(
        [found(&one_year), found(&few_dates), found(&steady)],
        [[false, true], [true, false], [true, true]]
    );
    assert!(one_year.checks.iter().any(|check| check.note.starts_with("2008 gives")));
}

#[test]
fn at_the_break_even_cost_no_edge_is_left() {
    let (returns, held) = with_edge(1);
    let at = |cost: f64| traded(held.clone(), &returns, json!({ "cost": cost }));
    let even = at(0.0).figure(Figure::BreakEvenCost).unwrap();
    assert_near(at(even).figure(Figure::EdgeSharpe).unwrap(), 0.0, 1e-9);
    assert!(passes(&at(0.5 * even), "cost") && !passes(&at(1.5 * even), "cost"));
}

#[test]
fn a_record_needs_the_square_of_its_quantile_over_its_sharpe_ratio() {
    let swings =
        |mean: f64| alone((0..120).map(|month| mean + [1.0, 1.0, -1.0, -1.0][month % 4]).collect());
    let (weak, strong) = (swings(0.1), swings(0.3));
    // With no skew and a kurtosis of 1, it is 1 + (1.645 ÷ 0.1)² × 120 ÷ 119.
    assert_near(weak.figure(Figure::PeriodsNeeded).unwrap(), 273.8, 0.1);
    assert!(!passes(&weak, "record") && passes(&strong, "record"));
}
