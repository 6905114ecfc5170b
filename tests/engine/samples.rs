//! Targets and features.

use crate::support::*;
use hindsight::export::Table;
use hindsight::run::Session;
use hindsight::sample::{Cells, Windows};
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

const NAN: f64 = f64::NAN;

fn spec(target: Value, features: Value) -> Value {
    json!({ "target": target, "features": features, "runs": [{ "split": holdout(1), "model": { "kind": "mean" } }] })
}

fn cells(session: &Session) -> Cells {
    session.recipe().cells(session.history().latest(), Windows::Trailing).unwrap()
}

#[track_caller]
fn assert_series(got: &[f64], want: &[f64]) {
    assert_eq!(format!("{got:?}"), format!("{want:?}"));
}

#[test]
fn an_unfinished_label_is_missing() {
    let session = session(
        spec(json!({ "column": "p", "form": "change", "horizon": 2 }), json!([])),
        &numbered(&[("p", &[10.0, 11.0, 12.0, 13.0])]),
    );
    assert_series(&cells(&session.unwrap()).labels, &[2.0, 2.0, NAN, NAN]);
}

#[test]
fn a_missing_month_stays_a_month() {
    for csv in [
        "date,p\n2020-01,10\n2020-02,\n2020-03,4\n2020-04,12\n",
        "date,p\n2020-01-31,10\n2020-03-31,4\n2020-04-30,12\n",
    ] {
        let session = session(spec(json!({ "column": "p", "form": "change" }), json!([])), csv);
        assert_series(&cells(&session.unwrap()).labels, &[NAN, NAN, 8.0, NAN]);
    }
}

#[test]
fn a_panel_sorted_by_entity_trains_on_every_entity() {
    let session = session(
        as_is(&[], holdout(1), json!({ "kind": "mean" })),
        "t,entity,y\n0,a,1\n1,a,2\n2,a,100\n0,b,3\n1,b,4\n2,b,100\n",
    )
    .unwrap();
    assert_eq!(forecasts(&session, 0).predicted, [2.5, 2.5]);
}

#[test]
fn a_file_with_the_newest_first_tests_on_the_newest() {
    let session = session(
        as_is(&[], holdout(1), json!({ "kind": "mean" })),
        "date,y\n2020-03,3\n2020-02,2\n2020-01,1\n",
    )
    .unwrap();
    assert_eq!(table(&session, Table::Predictions)[0]["date"], "2020-03-01");
}

#[test]
fn a_late_column_lags_its_features_and_delays_its_label() {
    let spec = with(
        spec(json!({ "column": "y", "form": "level" }), json!([{ "column": "y" }])),
        "data",
        json!({ "published_after": { "y": 2 } }),
    );
    let session = session(spec, &numbered(&[("y", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])])).unwrap();
    assert_series(&cells(&session).features[0], &[NAN, NAN, 1.0, 2.0, 3.0, 4.0]);
    assert_eq!(session.recipe().reach.overlap(), 2);
}

#[test]
fn levels_carry_forward_but_returns_and_open_labels_do_not() {
    let csv = numbered(&[
        ("p", &[1.0, NAN, NAN, 4.0, 6.0, NAN]),
        ("r", &[1.0, NAN, 1.0, 1.0, 1.0, 1.0]),
        ("other", &[0.0; 6]),
    ]);
    let features =
        json!([{ "column": "p" }, { "column": "r", "transform": "sum" }, { "column": "other" }]);
    let spec = with(
        spec(json!({ "column": "p", "form": "change" }), features),
        "data",
        json!({ "carry_forward": 1 }),
    );
    let cells = cells(&session(spec, &csv).unwrap());
    assert_series(&cells.features[0], &[1.0, 1.0, NAN, 4.0, 6.0, 6.0]);
    assert_series(&cells.features[1], &[1.0, NAN, 1.0, 1.0, 1.0, 1.0]);
    assert_series(&cells.labels, &[0.0, NAN, NAN, 2.0, NAN, NAN]);
}

#[test]
fn demeaning_and_ranking_compare_the_entities_of_one_date() {
    let features = json!([{ "column": "x", "across": "rank" }]);
    let spec =
        spec(json!({ "column": "y", "form": "as-is", "horizon": 1, "across": "demean" }), features);
    let cells = cells(
        &session(spec, "t,entity,y,x\n1,a,1,5\n1,b,2,5\n1,c,6,9\n2,a,0,3\n2,b,,2\n2,c,4,1\n")
            .unwrap(),
    );
    assert_series(&cells.labels, &[-2.0, -2.0, -1.0, NAN, 3.0, 2.0]);
    assert_series(&cells.features[0], &[-0.25, 0.5, -0.25, 0.0, 0.5, -0.5]);
}

#[test]
fn bad_targets_and_features_are_refused_at_their_setting() {
    let csv = numbered(&[("y", &[1.0, -2.5, 3.0, 4.0, 5.0])]);
    let level = json!({ "column": "y", "form": "level" });
    let ahead = json!({ "column": "y", "form": "as-is", "horizon": 2 });
    let cases = [
        (
            json!({ "column": "y", "form": "log-change" }),
            json!([]),
            "/target/form",
            "-2.5 at period 1",
        ),
        (
            json!({ "column": "y", "form": "as-is" }),
            json!([]),
            "/target/horizon",
            "needs a horizon",
        ),
        (json!({ "column": "z", "form": "level" }), json!([]), "/target/column", "no column “z”"),
        (
            with(level.clone(), "horizon", 9),
            json!([]),
            "/target/horizon",
            "horizon of 9 in 5 periods",
        ),
        (ahead, json!([{ "column": "y", "lag": 1 }]), "/features/0/lag", "at least 2"),
        (
            level.clone(),
            json!([{ "column": "y", "transform": "mean", "window": 9 }]),
            "/features",
            "needs 9 periods",
        ),
        (
            level.clone(),
            json!([{ "column": "y", "transform": "sd" }]),
            "/features/0/window",
            "at least 2",
        ),
        (level, json!([{ "column": "y" }, { "column": "y" }]), "/features/1", "Two features"),
    ];
    for (target, features, path, words) in cases {
        let refusal = refusal(spec(target, features), &csv);
        assert_mentions(&refusal.message, &[words]);
        assert_eq!(refusal.path, path);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn rolling_windows_equal_the_plain_sums(values in prop::collection::vec(prop::option::weighted(0.93, -9.0..9.0_f64), 40), window in 2..6_usize, lag in 0..3_usize) {
        let values = values.iter().map(|value| value.unwrap_or(NAN)).collect_vec();
        let features = ["sum", "sd", "gap"].map(|name| json!({ "name": name, "column": "x", "transform": name, "window": window, "lag": lag }));
        let session = session(spec(json!({ "column": "y", "form": "level" }), json!(features)), &numbered(&[("x", &values), ("y", &[1.0; 40])])).unwrap();
        let cells = cells(&session);
        for (start, inside) in values.windows(window).enumerate().take(41 - window - lag) {
            let sum = inside.iter().sum::<f64>();
            let n = window as f64;
            let sd = (inside.iter().map(|value| (value - sum / n).powi(2)).sum::<f64>() / (n - 1.0)).sqrt();
            for (feature, want) in cells.features.iter().zip([sum, sd, inside[window - 1] - sum / n]) {
                let got = feature[start + window - 1 + lag];
                prop_assert!((got - want).abs() < 1e-10 || (got.is_nan() && want.is_nan()), "{got} is not {want}");
            }
        }
    }
}
