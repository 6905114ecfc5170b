use crate::reference::case;
use crate::support::*;
use hindsight::export::Table;
use hindsight::inspect;
use hindsight::resample::counts;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

fn ols() -> Value {
    json!({ "kind": "ols" })
}

#[track_caller]
fn assert_digits(got: f64, want: f64) {
    assert_near(got, want, 1e-9 * want.abs());
}

#[test]
fn longley_matches_the_certified_values_to_nine_digits() {
    let csv =
        String::from_utf8(bytes("tests/fixtures/longley.csv")).unwrap().replace("totemp", "y")
            + "17,1,1,1,1,1,1,1\n";
    let spec = as_is(&["gnpdefl", "gnp", "unemp", "armed", "pop", "year"], holdout(1), ols());
    let session =
        session(with(spec, "data", json!({ "date": "t", "roles": { "year": "value" } })), &csv)
            .unwrap();
    let terms = table(&session, Table::Coefficients);
    assert_digits(number(&terms[0], "estimate"), -3_482_258.634_595_82);
    assert_digits(number(&terms[6], "estimate"), 1_829.151_464_613_55);
    assert_digits(number(&terms[6], "std_error"), 455.478_499_142_212);
    assert_digits(number(&table(&session, Table::Fits)[0], "r2"), 0.995_479_004_577_296);
}

/// From statsmodels 0.15, with σ counted as a parameter in AIC and BIC as R does.
#[test]
fn the_summary_and_robust_errors_match_statsmodels() {
    let series = case("walk-forward");
    let fit = &table(&series, Table::Fits)[0];
    let wanted = [
        ("r2", 0.105_241_185_219_168_92),
        ("adjusted_r2", 0.077_710_144_764_374_21),
        ("sigma", 0.035_519_584_240_134_83),
        ("f_statistic", 3.822_637_411_469_139),
        ("f_p_value", 0.026_942_911_893_038_78),
        ("aic", -256.015_814_042_621_4),
        ("bic", -247.137_783_221_916_98),
        ("ljung_box", 106.130_870_308_329_63),
        ("ljung_box_p_value", 3.208_890_018_325_758e-18),
        ("n", 68.0),
    ];
    for (column, want) in wanted {
        assert_digits(number(fit, column), want);
    }
    let newey_west =
        [0.009_351_515_154_293_482, 0.007_855_894_754_946_27, 0.004_656_633_025_350_983].as_slice();
    let driscoll_kraay = [
        0.121_202_394_958_281_78,
        0.092_149_671_236_957_01,
        0.109_969_986_400_666_91,
        5.520_740_412_776_142,
    ]
    .as_slice();
    for (session, errors) in [(series, newey_west), (case("panel"), driscoll_kraay)] {
        for (term, &want) in table(&session, Table::Coefficients).iter().zip(errors) {
            assert_digits(number(term, "robust_std_error"), want);
        }
    }
}

#[test]
fn a_collinear_column_is_dropped_and_named() {
    let csv = numbered(&[
        ("x1", &[1.0, 2.0, 3.0, 4.0, 5.0]),
        ("x2", &[3.0, 4.0, 5.0, 6.0, 7.0]),
        ("y", &[2.0, 4.0, 6.0, 8.0, 10.0]),
    ]);
    let terms = table(
        &session(as_is(&["x1", "x2"], holdout(1), ols()), &csv).unwrap(),
        Table::Coefficients,
    );
    assert_digits(number(&terms[1], "estimate"), 2.0);
    assert_eq!((terms[2]["term"].as_str(), terms[2]["estimate"].as_str()), ("x2", ""));
}

#[test]
fn a_column_that_is_constant_in_the_window_does_no_harm() {
    let csv = numbered(&[("x", &[0.0, 0.0, 0.0, 1.0]), ("y", &[1.0, 2.0, 3.0, 9.0])]);
    for model in [ols(), json!({ "kind": "ridge" }), json!({ "kind": "knn", "k": 3 })] {
        assert_eq!(
            forecasts(&session(as_is(&["x"], holdout(1), model), &csv).unwrap(), 0).predicted,
            [2.0]
        );
    }
}

#[test]
fn the_scaler_sees_only_the_training_rows() {
    for tested in [11.0, -500.0] {
        let session = session(
            as_is(&["x"], holdout(1), ols()),
            &numbered(&[("x", &[1.0, 2.0, 3.0, tested]), ("y", &[1.0; 4])]),
        )
        .unwrap();
        assert_eq!(
            session.backtest(0).unwrap().window(0).unwrap().unwrap().train().scales()[0].mean,
            2.0
        );
    }
}

#[test]
fn an_outlier_that_has_left_the_window_leaves_no_trace() {
    let predictions = |first: f64| {
        let wave = |rate: f64| {
            (0..200)
                .map(|index| if index == 3 { first } else { (rate * f64::from(index)).sin() })
                .collect_vec()
        };
        let split = json!({ "kind": "walk-forward", "train": 30, "test": 1 });
        forecasts(
            &session(
                as_is(&["x"], split, ols()),
                &numbered(&[("x", &wave(0.7)), ("y", &wave(1.3))]),
            )
            .unwrap(),
            0,
        )
        .predicted
    };
    assert_eq!(predictions(1e14)[4..], predictions(0.5)[4..]);
}

#[test]
fn last_repeats_each_entitys_own_label() {
    let session = session(
        as_is(&[], holdout(1), json!({ "kind": "last" })),
        "t,entity,y\n0,a,1\n1,a,2\n2,a,0\n0,b,6\n2,b,0\n2,c,0\n",
    )
    .unwrap();
    assert_eq!(forecasts(&session, 0).predicted, [2.0, 6.0, 3.0]);
}

#[test]
fn todays_forecast_after_a_rolling_window_comes_from_the_latest_window() {
    let split = with(anchored(2, 1), "anchored", false);
    let spec = json!({ "target": { "column": "y", "form": "level" }, "runs": [{ "split": split, "model": { "kind": "mean" } }] });
    let today = table(
        &session(spec, &numbered(&[("y", &[9.0, -50.0, -50.0, 2.0, 7.0])])).unwrap(),
        Table::Today,
    );
    assert_digits(number(&today[0], "predicted"), 4.5);
}

#[test]
fn todays_forecast_comes_from_everything_known() {
    let spec = json!({ "target": { "column": "y", "form": "level" }, "features": [{ "column": "x" }], "runs": [{ "split": anchored(2, 1), "model": ols() }] });
    let today = table(
        &session(
            spec,
            &numbered(&[("x", &[0.0, 1.0, 2.0, 3.0, 10.0]), ("y", &[9.0, 0.0, 1.0, 2.0, 7.0])]),
        )
        .unwrap(),
        Table::Today,
    );
    // Labels 0, 1, 2, 7 on x = 0 to 3 give the line −0.8 + 2.2·x.
    assert_eq!((today.len(), today[0]["date"].as_str()), (1, "4"));
    assert_digits(number(&today[0], "predicted"), 21.2);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn neighbours_are_those_that_a_full_search_finds(points in prop::collection::vec([0..6_u8, 0..6_u8, 0..6_u8], 150), k in 1..12_usize) {
        let column = |index: usize| points.iter().map(|point| f64::from(point[index])).collect_vec();
        let columns = [0, 1, 2].map(column);
        let labels = (0..150).map(|row| f64::from(row * row % 97)).collect_vec();
        let csv = numbered(&[("a", &columns[0]), ("b", &columns[1]), ("c", &columns[2]), ("y", &labels)]);
        let session = session(as_is(&["a", "b", "c"], holdout(20), json!({ "kind": "knn", "k": k })), &csv).unwrap();
        let scales = session.backtest(0).unwrap().window(0).unwrap().unwrap().train().scales();
        for (tested, got) in (130..).zip(forecasts(&session, 0).predicted) {
            let distance = |row: usize| columns.iter().zip(&scales).map(|(values, scale)| (scale.apply(values[row]) - scale.apply(values[tested])).powi(2)).sum::<f64>();
            // The sort is stable, so ties go to the earlier row.
            let nearest = (0..130).sorted_by(|&a, &b| distance(a).total_cmp(&distance(b))).take(k);
            prop_assert_eq!(got, nearest.map(|row| labels[row]).sum::<f64>() / k as f64);
        }
    }

    #[test]
    fn a_bagged_model_is_the_mean_of_fits_on_the_copied_rows(seed in 0..1000_u32, scheme in 0..4_usize, kind in prop::sample::select(vec!["ols", "ridge", "knn"])) {
        let [x, y] = [0.9, 1.7].map(|rate| (0..41).map(|index| (rate * f64::from(index)).sin()).collect_vec());
        let bootstrap = json!({ "kind": hindsight::resample::Scheme::ALL[scheme] });
        let bagged = json!({ "kind": "bagging", "members": 3, "bootstrap": bootstrap, "model": { "kind": kind } });
        let ensemble = session(with(as_is(&["x"], holdout(1), bagged), "seed", seed), &numbered(&[("x", &x), ("y", &y)])).unwrap();
        let member = |member| {
            let times = counts(inspect::resample(&ensemble.backtest(0).unwrap(), 0, member).unwrap().unwrap().blocks, 40);
            let copied = |values: &[f64]| values.iter().zip(times.iter().chain([&1.0])).flat_map(|(&value, &times)| vec![value; times as usize]).collect_vec();
            let alone = session(as_is(&["x"], holdout(1), json!({ "kind": kind })), &numbered(&[("x", &copied(&x)), ("y", &copied(&y))]));
            forecasts(&alone.unwrap(), 0).predicted[0]
        };
        assert_near(forecasts(&ensemble, 0).predicted[0], (0..3).map(member).sum::<f64>() / 3.0, 1e-10);
    }
}
