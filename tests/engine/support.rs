use hindsight::audit::{self, Audit, Findings};
use hindsight::classroom::homework::HandIn;
use hindsight::classroom::marking::Marks;
use hindsight::data::reading::Reading;
use hindsight::data::source::Data;
use hindsight::data::{History, import};
use hindsight::experiment::{Checked, Experiment};
use hindsight::export::{self, Table, values_csv};
use hindsight::refusal::Result;
use hindsight::run::Session;
use hindsight::sample::{Forecasts, formula};
use hindsight::score::Scoring;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

pub type Row = HashMap<String, String>;

/// For undated returns, one period ahead.
pub fn scoring_of_returns() -> Scoring {
    Scoring {
        changes_sign: true,
        is_level: false,
        is_quantity: false,
        has_season: false,
        persists: false,
        trains_on_later_periods: false,
        labels_per_year: 1.0,
        horizon: 1,
        position: Default::default(),
    }
}

pub fn path(relative: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), relative].iter().collect()
}

pub fn bytes(relative: &str) -> Vec<u8> {
    std::fs::read(path(relative)).unwrap()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_near(got: f64, want: f64, within: f64) {
    assert!((got - want).abs() <= within, "{got} is not within {within} of {want}");
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{message:?} does not mention {part:?}");
    }
}

pub fn rows(csv: &[u8]) -> Vec<Row> {
    csv::Reader::from_reader(csv).deserialize().map(Result::unwrap).collect()
}

pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("{column} is not a number in {row:?}"))
}

pub fn load(data: &Data, files: &[&[u8]]) -> Result<(History, Vec<Reading>)> {
    let mut readings = Vec::new();
    import::load(data, |index| Ok(files[index].to_vec()), &mut readings, &|_| ())
        .and_then(|history| formula::derived(history, &data.derive))
        .map(|history| (history, readings))
}

/// `choices` is the `data` of an experiment, less the first file's name.
pub fn read_with(files: &[&[u8]], mut choices: Value) -> Result<(History, Vec<Reading>)> {
    choices["file"] = json!("data.csv");
    load(&serde_json::from_value(choices).unwrap(), files)
}

/// The values as `hindsight read` prints them, without the header.
pub fn lines(history: &History) -> Vec<String> {
    String::from_utf8(values_csv(history, None))
        .unwrap()
        .lines()
        .skip(1)
        .map(String::from)
        .collect()
}

/// Fills in the version, a file's name and the runs' names.
pub fn experiment(mut spec: Value) -> Result<Experiment> {
    spec["version"] = json!(1);
    if spec["data"]["generate"].is_null() && spec["data"]["example"].is_null() {
        spec["data"] = json!(spec["data"].as_object().cloned().unwrap_or_default());
        spec["data"].as_object_mut().unwrap().retain(|_, value| !value.is_null());
        spec["data"]["file"] = json!("data.csv");
    }
    for (index, run) in spec["runs"].as_array_mut().unwrap().iter_mut().enumerate() {
        run.as_object_mut().unwrap().entry("name").or_insert(json!(format!("run {index}")));
    }
    Experiment::from_value(spec)
}

pub fn open(experiment: Experiment, file: &[u8]) -> Result<Session> {
    let file = experiment.data.example_at(0).map_or(file, |example| example.bytes);
    let files =
        experiment.data.generate.is_none().then(|| load(&experiment.data, &[file])).transpose()?;
    Session::open(Checked::new(experiment)?, files.map(|(history, _)| Rc::new(history)), None)
}

pub fn audited(audit: &Audit, file: &[u8]) -> Result<Findings> {
    let file = audit.data.example_at(0).map_or(file, |example| example.bytes);
    let files = audit.data.generate.is_none().then(|| load(&audit.data, &[file])).transpose()?;
    audit::check(audit, files.map(|(history, _)| Rc::new(history)), Rc::default())
}

pub fn session(spec: Value, csv: &str) -> Result<Session> {
    open(experiment(spec)?, csv.as_bytes())
}

pub fn table(session: &Session, table: Table) -> Vec<Row> {
    rows(&export::table(session, table, &[]).unwrap())
}

pub fn forecasts(session: &Session, run: usize) -> Forecasts {
    session.backtest(run).unwrap().test_all(false).unwrap().claimed
}

/// Why an experiment cannot run.
#[track_caller]
pub fn refusal(spec: Value, csv: &str) -> hindsight::refusal::Refusal {
    session(spec, csv)
        .and_then(|session| export::table(&session, Table::Predictions, &[]))
        .expect_err("it should be refused")
}

/// A CSV of numbered periods. NaN is left blank.
pub fn numbered(columns: &[(&str, &[f64])]) -> String {
    let header: String = columns.iter().map(|(name, _)| format!(",{name}")).collect();
    let row = |index: usize| {
        let cells: String = columns
            .iter()
            .map(|(_, values)| format!(",{}", values[index]).replace("NaN", ""))
            .collect();
        format!("{index}{cells}\n")
    };
    format!("t{header}\n{}", (0..columns[0].1.len()).map(row).collect::<String>())
}

/// An experiment whose label is `y` as it stands.
pub fn as_is(features: &[&str], split: Value, model: Value) -> Value {
    let features: Vec<_> = features.iter().map(|column| json!({ "column": column })).collect();
    json!({ "target": { "column": "y", "form": "as-is", "horizon": 1 }, "features": features, "runs": [{ "split": split, "model": model }] })
}

pub fn holdout(test: usize) -> Value {
    json!({ "kind": "holdout", "test": test })
}

pub fn anchored(train: usize, test: usize) -> Value {
    json!({ "kind": "walk-forward", "train": train, "test": test, "anchored": true })
}

pub fn with(mut base: Value, key: &str, value: impl Into<Value>) -> Value {
    base[key] = value.into();
    base
}

/// A random walk: the next 20 returns from four trailing sums, over 1,000 usable periods.
pub fn walk(runs: Value) -> Value {
    let features = [20, 60, 120, 250].map(
        |window| json!({ "name": format!("sum {window}"), "column": "ret", "transform": "sum", "window": window }),
    );
    json!({
        "data": { "generate": { "kind": "random-walk", "periods": 1269 } },
        "target": { "column": "ret", "form": "sum", "horizon": 20 },
        "features": features,
        "runs": runs,
    })
}

/// The next return of a generated `world` from all its features.
pub fn next_return(world: Value, runs: Value) -> Value {
    json!({ "data": { "generate": world }, "target": { "column": "ret", "form": "sum" }, "features": [{ "column": "x*" }], "runs": runs })
}

/// The experiment under each of the first `count` seeds.
pub fn worlds(spec: &Value, count: u32) -> impl Iterator<Item = Session> {
    (1..=count).map(|seed| session(with(spec.clone(), "seed", seed), "").unwrap())
}

/// The marks of homework on a generated series or an example.
pub fn marks(file: &HandIn) -> Marks {
    file.mark(&open(file.to_mark(), b"").unwrap()).unwrap()
}
