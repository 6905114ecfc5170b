//! Targets that are amounts: their baselines, units, intervals and verdicts.

use crate::backtests::Noise;
use crate::support::*;
use hindsight::data::summary::Summary;
use hindsight::export::Table;
use hindsight::judge::{self, Finding};
use hindsight::score::{Forecaster, Metric};
use hindsight::stats::mean;
use hindsight::{inspect, propose};
use itertools::Itertools;
use serde_json::{Value, json};

const PATTERN: [f64; 4] = [5.0, -3.0, 1.0, -3.0];

fn exact(period: usize) -> f64 {
    100.0 + 2.0 * period as f64 + PATTERN[period % 4]
}

fn of_sales(target: Value, split: Value, kinds: &[&str]) -> Value {
    let runs = kinds.iter().map(|kind| json!({ "split": split, "model": { "kind": kind } }));
    json!({ "target": with(target, "column", "sales"), "runs": runs.collect_vec() })
}

fn generated(world: Value, kinds: &[&str]) -> Value {
    let spec = of_sales(json!({ "form": "level", "season": 12 }), anchored(60, 12), kinds);
    with(spec, "data", json!({ "generate": with(world, "kind", "seasonal") }))
}

#[test]
fn forecasts_are_in_own_units_whatever_the_form_and_the_delay() {
    let csv = numbered(&[("sales", &(0..80).map(exact).collect_vec())]);
    for (form, delay) in ["level", "change", "log-change"].into_iter().cartesian_product([0, 2]) {
        let target = json!({ "form": form, "horizon": 3, "delay": delay, "season": 4 });
        let kinds = ["no-change", "seasonal-naive", "smoothing"];
        let session = session(of_sales(target, anchored(30, 7), &kinds), &csv).unwrap();
        let [last, seasonal, smoothed] = [0, 1, 2].map(|run| forecasts(&session, run));
        for (row, period) in last.period.iter().map(|&period| period as usize).enumerate() {
            assert_near(last.actual[row], exact(period + 3), 1e-9);
            assert_near(last.predicted[row], exact(period - delay), 1e-9);
            // Two periods late, last season's figure is not out yet.
            assert_near(
                seasonal.predicted[row],
                exact(period + 3 - if delay == 0 { 4 } else { 8 }),
                1e-9,
            );
            assert_near(
                Forecaster::SeasonalNaive.forecast(&last, row),
                seasonal.predicted[row],
                1e-9,
            );
            assert_near(smoothed.predicted[row], exact(period + 3), 1e-6);
        }
        assert_near(
            number(&table(&session, Table::Today)[0], "predicted"),
            exact(79 - delay),
            1e-9,
        );
    }
}

#[test]
fn calendar_features_hold_a_fixed_season() {
    let csv =
        numbered(&[("sales", &(0..60).map(|period| 50.0 + PATTERN[period % 4]).collect_vec())]);
    let spec = of_sales(json!({ "form": "level", "season": 4 }), holdout(10), &["ols"]);
    let features = json!([{ "column": "sales", "transform": "calendar" }]);
    let all = forecasts(&session(with(spec, "features", features), &csv).unwrap(), 0);
    (0..all.len()).for_each(|row| assert_near(all.miss(row), 0.0, 1e-9));
}

#[test]
fn a_percentage_error_is_blank_if_an_outcome_is_zero() {
    let csv = numbered(&[("sales", &(0..60).map(|period| f64::from(period % 7)).collect_vec())]);
    let spec = of_sales(json!({ "form": "level", "quantity": true }), holdout(20), &["no-change"]);
    let session = session(spec, &csv).unwrap();
    let scores = session.scorecard(&forecasts(&session, 0)).model;
    assert_eq!([Metric::Mape, Metric::Sharpe].map(|metric| scores.get(metric)), [None, None]);
    assert!(scores.get(Metric::Mase).is_some());
}

#[test]
fn intervals_from_past_errors_hold_and_those_from_residuals_do_not() {
    let spec = with(
        generated(json!({ "growth": 0, "wander": 0 }), &["tree"]),
        "features",
        json!([{ "column": "sales", "transform": "season" }]),
    );
    let held = |session| {
        let found = inspect::intervals(
            &hindsight::run::Session::backtest(&session, 0).unwrap(),
            &forecasts(&session, 0),
        );
        let found = found.unwrap().unwrap();
        (found.honest.held.unwrap(), found.from_residuals.held.unwrap())
    };
    let (honest, leaky): (Vec<_>, Vec<_>) = worlds(&spec, 30).map(held).unzip();
    assert_near(mean(&honest).unwrap(), 0.9, 0.025);
    assert!(mean(&leaky).unwrap() < 0.87, "{leaky:?}");
}

/// What is found of the experiment that is proposed for these monthly `sales`.
fn proposed(sales: &[f64]) -> (Value, Finding) {
    let line = |(index, value)| format!("{}-{:02}-01,{value}", 1980 + index / 12, index % 12 + 1);
    let csv = format!("month,sales\n{}", sales.iter().enumerate().map(line).join("\n"));
    let summary = Summary::of(&read_with(&[csv.as_bytes()], json!({})).unwrap().0);
    let data = serde_json::from_value(json!({ "file": "data.csv" })).unwrap();
    let draft = open(propose::draft(data, &summary, 1).experiment, csv.as_bytes()).unwrap();
    let session = draft.varied(propose::vetted(&draft).unwrap().experiment).unwrap();
    let verdict = judge::verdict(&session.backtest(0).unwrap(), &forecasts(&session, 0), None);
    (session.experiment.to_value(), verdict.unwrap().finding)
}

#[test]
fn a_series_that_a_baseline_forecasts_best_is_seldom_skill() {
    let mut skill = [0; 3];
    for seed in 0..100 {
        let mut noise = Noise::new(seed);
        let steps = noise.around(0.0, 240);
        let walk = |lag: usize, growth: f64, mut sales: Vec<f64>| {
            for step in &steps {
                sales.push(sales[sales.len() - lag] + growth + 10.0 * step);
            }
            sales
        };
        let first_year = noise.around(10.0, 12).iter().map(|own| 150.0 * own).collect();
        let all =
            [walk(12, 0.0, first_year), walk(1, 0.0, vec![2000.0]), walk(1, 8.0, vec![2000.0])];
        for (count, sales) in skill.iter_mut().zip(all) {
            *count += usize::from(proposed(&sales).1 == Finding::Skill);
        }
    }
    println!("Skill in 100 seasonal walks, walks and drifting walks: {skill:?}");
    assert!(skill.iter().all(|&count| count <= 5), "{skill:?}");
}

#[test]
fn a_season_is_found_and_used_with_no_delay() {
    let noise = Noise::new(1).smoothed(0.8, 300);
    let sales = noise
        .iter()
        .enumerate()
        .map(|(month, noise)| 900.0 + 20.0 * ((month % 12) as f64).powi(2) + 20.0 * noise);
    let (experiment, finding) = proposed(&sales.collect_vec());
    assert_eq!(
        experiment["target"],
        json!({ "column": "sales", "form": "level", "horizon": 1, "quantity": true, "season": 12 })
    );
    assert!(experiment["data"]["published_after"].is_null());
    assert_eq!(finding, Finding::Skill);
}

#[test]
fn each_step_ahead_is_the_run_at_that_horizon_and_keeps_its_purge_long_enough() {
    let mut spec = generated(json!({}), &["smoothing"]);
    spec["runs"][0]["split"]["purge"] = json!(0);
    let step = inspect::step(&session(spec, "").unwrap(), 0, 5).unwrap();
    let mut further = generated(json!({}), &["smoothing"]);
    further["target"]["horizon"] = json!(5);
    assert_eq!(step.forecasts.predicted, forecasts(&session(further, "").unwrap(), 0).predicted);
}

#[test]
fn the_gain_ends_at_the_difference_in_squared_error_and_subperiods_cover_every_row() {
    let session = session(generated(json!({}), &["smoothing"]), "").unwrap();
    let all = forecasts(&session, 0);
    let gain = inspect::gain(&session, &all, None);
    assert_eq!(gain.against, Forecaster::SeasonalNaive);
    let card = session.scorecard(&all);
    let [own, theirs] =
        [card.model, card.baseline(gain.against)].map(|own| own.get(Metric::Rmse).unwrap().powi(2));
    assert_near(gain.curve.last().unwrap()[1], all.len() as f64 * (theirs - own), 1e-6);
    assert_eq!(gain.subperiods.iter().map(|own| own.rows).collect_vec(), [60, 60, 60, 59]);
}

#[test]
fn noise_around_a_level_is_seldom_skill_in_any_form_however_skewed() {
    let shapes: [fn(f64) -> f64; 2] = [|shock| 100.0 + 10.0 * shock, |shock| 20.0 * shock.exp()];
    for (shape, form) in shapes.into_iter().cartesian_product(["level", "change", "log-change"]) {
        let skill = |seed| {
            let sales = Noise::new(seed).around(0.0, 300).into_iter().map(shape).collect_vec();
            let spec = of_sales(
                json!({ "form": form, "quantity": true }),
                anchored(100, 40),
                &["ols", "smoothing"],
            );
            let session = session(
                with(spec, "features", json!([{ "column": "sales" }])),
                &numbered(&[("sales", &sales)]),
            )
            .unwrap();
            let finding = |run| {
                judge::verdict(&session.backtest(run).unwrap(), &forecasts(&session, run), None)
                    .unwrap()
                    .finding
            };
            (0..2).filter(|&run| finding(run) == Finding::Skill).count()
        };
        let count: usize = (0..25).map(skill).sum();
        assert!(count <= 2, "{form}: {count} of 50");
    }
}

#[test]
fn a_formula_of_a_lone_quantity_is_no_later_than_it() {
    let line = |month: usize| {
        format!(
            "{}-{:02},{}",
            1980 + month / 12,
            month % 12 + 1,
            500 + 3 * month + 40 * (month % 12) + month * month % 7
        )
    };
    let csv = format!("month,sales\n{}", (0..120).map(line).join("\n"));
    let data = json!({ "file": "data.csv", "derive": { "logged": "log(sales)" } });
    let summary = Summary::of(&read_with(&[csv.as_bytes()], data.clone()).unwrap().0);
    let first = propose::draft(serde_json::from_value(data).unwrap(), &summary, 1).experiment;
    let logged = propose::retargeted(&first, &summary, summary.column("logged").unwrap()).unwrap();
    assert_eq!((logged.target.season, logged.data.delay_of("sales")), (Some(12), 0));
}
