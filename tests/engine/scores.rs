use crate::reference::case;
use crate::support::*;
use hindsight::export::Table;
use hindsight::sample::Forecasts;
use hindsight::score::{DateSums, Metric, Scores};
use itertools::Itertools;
use serde_json::json;

fn scores(predicted: &[f64], actual: &[f64]) -> Scores {
    let zeros = vec![0.0; actual.len()];
    let count = actual.len() as u32;
    let forecasts = Forecasts {
        period: (0..count).collect(),
        predicted: predicted.into(),
        actual: actual.into(),
        baseline: zeros.clone(),
        unchanged: zeros,
        ..Forecasts::default()
    };
    DateSums::new(&forecasts, scoring_of_returns()).scores()
}

#[test]
fn a_zero_outcome_is_left_out_and_a_zero_forecast_is_half_a_hit() {
    assert_eq!(
        scores(&[1.0, 0.0, -1.0, 0.0, 1.0], &[1.0, 0.0, 1.0, -1.0, 0.0]).get(Metric::HitRatio),
        Some(1.5 / 3.0)
    );
    assert_eq!(scores(&[1.0, 0.0, 1.0], &[1.0, -1.0, 0.0]).get(Metric::HitRatio), Some(0.75));
}

#[test]
fn a_missing_outcome_leaves_the_denominator() {
    let session = session(
        as_is(&[], holdout(3), json!({ "kind": "mean" })),
        "date,y\n2020-01,1\n2020-02,1\n2020-03,\n2020-04,-1\n",
    )
    .unwrap();
    let forecasts = forecasts(&session, 0);
    assert_eq!(
        (forecasts.len(), session.scorecard(&forecasts).model.get(Metric::HitRatio)),
        (2, Some(0.5))
    );
}

#[test]
fn an_undefined_score_is_blank() {
    let constant = scores(&[0.1; 3], &[1.0, 2.0, 4.0]);
    assert_eq!(
        [Metric::Correlation, Metric::BalancedAccuracy].map(|metric| constant.get(metric)),
        [None, None]
    );
    assert_eq!(scores(&[1.0], &[0.0]).get(Metric::HitRatio), None);
}

/// From pandas and scikit-learn, on the reference's own forecasts.
#[test]
fn sharpe_and_balanced_accuracy_match_independent_figures() {
    let session = case("panel");
    let scores = session.scorecard(&forecasts(&session, 0)).model;
    assert_near(scores.get(Metric::Sharpe).unwrap(), 0.712_117_008_667_633, 1e-9);
    assert_near(scores.get(Metric::BalancedAccuracy).unwrap(), 0.503_456_221_198_156_7, 1e-12);
}

#[test]
fn a_price_has_no_sign_scores_and_is_set_against_no_change() {
    let spec = json!({ "target": { "column": "p", "form": "level" }, "runs": [{ "split": holdout(2), "model": { "kind": "mean" } }] });
    let session = session(spec, &numbered(&[("p", &[9.0, 10.0, 12.0, 13.0, 15.0])])).unwrap();
    let value = |name: &str| {
        table(&session, Table::Scores).into_iter().find(|row| row["metric"] == name).unwrap()
            ["value"]
            .clone()
    };
    // The mean of 11 misses by 2 and 4, and no change by 1 and 2.
    assert_eq!(["hit_ratio", "sharpe", "r2_no_change"].map(value), ["", "", "-3"]);
    assert_eq!(session.scoring().lead(), Metric::R2NoChange);
}

#[test]
fn pooling_dates_into_entries_changes_no_score() {
    let [predicted, actual] = [0.31, 0.3]
        .map(|rate| (0..20_001).map(|index| (rate * f64::from(index)).sin() + 0.1).collect_vec());
    let hits = predicted.iter().zip(&actual).filter(|(a, b)| *a * *b > 0.0).count();
    assert_near(
        scores(&predicted, &actual).get(Metric::HitRatio).unwrap(),
        hits as f64 / 20_001.0,
        1e-12,
    );
}

#[test]
fn paired_figures_use_only_the_periods_that_both_runs_test() {
    let runs = json!([{ "split": anchored(300, 100), "model": { "kind": "ols" } }, { "split": holdout(200), "model": { "kind": "ols" } }]);
    let session = session(next_return(json!({ "kind": "linear" }), runs), "").unwrap();
    let [walked, held] = [0, 1].map(|run| forecasts(&session, run));
    let paired = session.paired([&walked, &held]);
    let same = session.paired([&walked, &walked]);
    let late =
        scores(&walked.predicted[walked.len() - 200..], &walked.actual[walked.len() - 200..]);
    assert_eq!(
        (paired.shared_periods, paired.scores[0].get(Metric::Rmse)),
        (200, late.get(Metric::Rmse))
    );
    assert_eq!(
        same.interval.get(Metric::HitRatio).map(|interval| (interval.lower, interval.upper)),
        Some((0.0, 0.0))
    );
}
