//! A formula means what it says, and changes no other model.

use crate::invented::*;
use crate::support::*;
use hindsight::inspect;
use hindsight::propose::Formula;
use hindsight::refusal::Result;
use serde_json::json;

/// `vol3` is a level, so the proposal has its log change.
fn upload() -> Upload {
    let mut dice = Dice::new(1);
    let [ret, carry, market, spare] = [(); 4].map(|()| cells(&dice.noise(400)));
    let file = csv(
        "date,ret,carry,Mkt-RF,vol3,spare",
        &[&days(400, 5), &ret, &carry, &market, &cells(&prices(&dice.noise(400))), &spare],
    );
    let features = json!([{ "column": "carry" }, { "column": "Mkt-RF" }, { "name": "vol3 log-change 3", "column": "vol3", "transform": "log-change", "window": 3 }]);
    Upload::of(&[file]).edited("/features", features)
}

fn parse(upload: &Upload, text: &str) -> Result<Formula> {
    Formula::parse(text, &upload.experiment, &upload.experiment.features, &upload.summary)
}

#[test]
fn terms_are_added_and_taken_out_as_in_r() {
    let upload = upload();
    for (text, names, intercept) in [
        ("ret ~ vol3", vec!["vol3"], true),
        ("ret ~ vol3 log-change 3 + `carry`", vec!["vol3 log-change 3", "carry"], true),
        ("~ . - carry", vec!["Mkt-RF", "vol3 log-change 3"], true),
        ("ret ~ .-Mkt-RF-1", vec!["carry", "vol3 log-change 3"], false),
        ("ret ~ -1 + Mkt-RF", vec!["Mkt-RF"], false),
        ("ret ~ 0 + carry + spare - spare", vec!["carry"], false),
        ("ret ~ 1", vec![], true),
    ] {
        let formula = parse(&upload, text).unwrap();
        assert_eq!(
            (formula.names, formula.intercept),
            (names.into_iter().map(String::from).collect(), intercept),
            "{text}"
        );
    }
    assert_eq!(
        json!(parse(&upload, "ret ~ vol3").unwrap().added),
        json!([{ "column": "vol3", "window": 1, "lag": 0 }])
    );
    let late = upload.edited("/data/published_after", json!({ "spare": 2 }));
    assert_eq!(parse(&late, "ret ~ spare").unwrap().names, ["spare lag 2"]);
    for (text, words) in [
        ("ret ~ carry * spare", "neither a feature"),
        ("price ~ carry", "the target is “ret”"),
        ("carry", "no “~”"),
    ] {
        assert_mentions(&parse(&upload, text).unwrap_err().message, &[words]);
    }
}

#[test]
fn a_new_column_reaches_only_the_formulas_own_model() {
    let select = json!({ "kind": "select", "metric": "rmse", "split": holdout(30), "models": [{ "kind": "ridge" }] });
    let runs = json!([{ "name": "pinned", "split": holdout(50), "model": { "kind": "ols" } }, { "name": "B", "split": holdout(50), "model": select }]);
    let before = upload().edited("/runs", runs);
    let formula = parse(&before, "ret ~ vol3").unwrap();
    let experiment = before
        .experiment
        .changed(|new| {
            formula.add_to(
                new,
                &hindsight::experiment::ModelPath::of_run(1),
                &before.experiment.features,
            )
        })
        .unwrap();
    let (before, after) = (before.session(), Upload { experiment, ..before }.session());
    assert_eq!(forecasts(&before, 0).predicted, forecasts(&after, 0).predicted);
    let track = |session: &hindsight::run::Session| {
        inspect::track(&session.backtest(1).unwrap(), 0).unwrap().scores
    };
    assert_eq!(track(&before), track(&after));
    assert_eq!(
        after.experiment.to_value()["runs"][1]["model"]["models"][1]["features"],
        json!(["vol3"])
    );
}
