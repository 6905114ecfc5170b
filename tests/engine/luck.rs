//! Bands and intervals, measured against what they promise.

use crate::support::*;
use hindsight::score::{Ledger, Metric};
use serde_json::{Value, json};

/// Over 600 worlds a rate of 5% has a standard error of 0.9 points, so this allows three of them.
fn assert_exceeded_once_in_twenty(spec: &Value) {
    const WORLDS: u32 = 600;
    const METRICS: [Metric; 3] = [Metric::HitRatio, Metric::Sharpe, Metric::UncentredCorrelation];
    let mut outside = vec![[0.0; 3]; spec["runs"].as_array().unwrap().len()];
    for session in worlds(spec, WORLDS) {
        for (run, counts) in outside.iter_mut().enumerate() {
            let ledger = Ledger::new(&forecasts(&session, run), session.scoring());
            let (scores, luck) = (ledger.scores(), ledger.luck());
            counts.iter_mut().zip(METRICS).for_each(|(count, metric)| {
                *count += f64::from(!luck.get(metric).unwrap().contains(scores.get(metric).unwrap()))
            });
        }
    }
    println!("outside the band, of {WORLDS}: {outside:?}");
    outside.concat().into_iter().for_each(|count| assert_near(count / f64::from(WORLDS), 0.05, 0.027));
}

#[test]
fn the_band_holds_with_overlapping_labels() {
    let run = |model: Value| json!({ "split": anchored(300, 50), "model": model });
    assert_exceeded_once_in_twenty(&walk(json!([run(json!({ "kind": "knn" })), run(json!({ "kind": "ols" }))])));
}

#[test]
fn the_band_holds_on_a_panel_with_a_common_shock() {
    let world = json!({ "kind": "panel", "signal": 0, "common": 0.7, "persistence": 0.9 });
    let mut spec = next_return(world, json!([{ "split": anchored(60, 6), "model": { "kind": "ols" } }]));
    spec["target"]["horizon"] = json!(3);
    assert_exceeded_once_in_twenty(&spec);
}

#[test]
fn a_real_signal_clears_the_band_and_its_interval_holds_the_truth() {
    let spec = next_return(
        json!({ "kind": "linear", "signal": 0.4 }),
        json!([{ "split": anchored(300, 100), "model": { "kind": "ols" } }]),
    );
    let (mut covered, metric) = (0, Metric::UncentredCorrelation);
    for session in worlds(&spec, 100) {
        let tested = session.backtest(0).unwrap().test_all(true).unwrap();
        let [claim, truth] =
            [&tested.claimed, &tested.fresh].map(|forecasts| session.scorecard(forecasts).model.get(metric).unwrap());
        let doubt = session.uncertainty(&tested.claimed);
        assert!(claim > doubt.luck.get(metric).unwrap().upper);
        covered += usize::from(doubt.interval.get(metric).unwrap().contains(truth));
    }
    assert!((88..=99).contains(&covered), "{covered} of 100");
}

#[test]
fn too_few_independent_labels_get_no_band() {
    let session = session(walk(json!([{ "split": holdout(100), "model": { "kind": "ols" } }])), "").unwrap();
    assert_eq!(session.uncertainty(&forecasts(&session, 0)), Default::default());
}
