//! Random experiments with extreme settings on extreme data. Each is refused in words or gives
//! sound results.

use crate::support::*;
use hindsight::data::simulate::World;
use hindsight::experiment::{Family, Leak, settings};
use hindsight::export::{self, Table};
use hindsight::inspect;
use hindsight::random::{Seed, Stream};
use hindsight::refusal::Result;
use hindsight::resample::Scheme;
use hindsight::run::Session;
use hindsight::sample::{Form, Transform};
use hindsight::score::Metric;
use hindsight::setting::{Kind, Scale, Setting};
use hindsight::split::Splitter;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

struct Dice(Stream);

impl Dice {
    fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among.choose(&mut self.0).unwrap().clone()
    }

    fn sometimes(&mut self, value: impl serde::Serialize) -> Value {
        if self.0.random_bool(0.15) { json!(value) } else { Value::Null }
    }

    fn value(&mut self, setting: &Setting) -> Value {
        let most = if setting.key == "periods" { 300.0 } else { setting.usual_most.min(12.0) };
        let usual = self.0.random_range(setting.least..=most.max(setting.least));
        let value = match self.0.random_range(0..25) {
            0 => setting.most,
            1 => setting.usual_most,
            2..6 => setting.least,
            _ => usual,
        };
        setting.json(if setting.scale == Scale::Whole { value.round() } else { value })
    }

    fn kind(&mut self, kinds: &[&Kind]) -> Value {
        let kind = self.pick(kinds);
        let mut node = json!({ "kind": kind.name });
        for setting in kind.settings {
            node[setting.key] = self.value(setting);
        }
        for choice in kind.choices {
            node[choice.key] = self.pick(choice.options).0.parse().unwrap();
        }
        node
    }

    fn model(&mut self, depth: usize) -> Value {
        let kinds: Vec<_> = Family::KINDS
            .iter()
            .copied()
            .filter(|kind| {
                depth > 0 || Family::ENSEMBLES.iter().all(|ensemble| ensemble.kind != *kind)
            })
            .collect();
        let mut model = self.kind(&kinds);
        let kind = model["kind"].as_str().unwrap().to_owned();
        match &*kind {
            "committee" | "fold-ensemble" | "bagging" | "screen" => {
                model["model"] = self.model(depth - 1)
            }
            "average" | "stack" | "select" => {
                model["models"] = json!([self.model(depth - 1), self.model(0)])
            }
            "network" => model["layers"] = self.pick(&[json!([1]), json!([9, 3]), json!([256])]),
            _ => {}
        }
        match &*kind {
            "bagging" => model["bootstrap"] = self.kind(Scheme::KINDS),
            "stack" => model["split"] = self.kind(Splitter::KINDS),
            "select" => {
                (model["split"], model["metric"]) =
                    (self.kind(Splitter::KINDS), json!(self.pick(&Metric::ALL)));
                model["rule"] = json!(self.pick(&["revalidate", "revalidate", "record"]));
            }
            _ => {}
        }
        model
    }

    /// A panel with gaps, whose columns may be huge, tiny, constant or nearly so.
    fn file(&mut self) -> String {
        let shapes = [
            (1.0, 0.0),
            (1.0, 0.0),
            (1e300, 0.0),
            (1e150, 0.0),
            (1e-300, 0.0),
            (0.0, 3.0),
            (0.0, 0.0),
            (1e-6, 1e9),
        ];
        let shapes = [(); 3].map(|()| self.pick(&shapes));
        let entities = self.pick(&[1, 3]);
        let mut csv = "date,entity,ret,price,x1\n".to_owned();
        for (month, entity) in itertools::iproduct!(0..self.pick(&[2, 30, 90]), 0..entities) {
            let cells = shapes.map(|(size, level)| {
                let value: f64 = level + size * self.0.random_range(-1.0..1.0);
                if self.0.random_bool(0.03) { String::new() } else { format!("{value:e}") }
            });
            csv += &format!(
                "{}-{:02},E{entity},{}\n",
                2000 + month / 12,
                month % 12 + 1,
                cells.join(",")
            );
        }
        csv
    }

    fn experiment(&mut self) -> Value {
        let feature = |dice: &mut Self, name: &str| {
            let column = dice.pick(&["ret", "ret", "price", "x1"]);
            let transform = dice.pick(&Transform::ALL);
            let window = dice.pick(&[2, 2, 3, 12]);
            let lag = dice.pick(&[0, 0, 1, 5]);
            json!({ "name": name, "column": column, "transform": transform, "window": window, "lag": lag })
        };
        let features: Vec<_> = ["a", "b", "c"][..self.0.random_range(0..4)]
            .iter()
            .map(|name| feature(self, name))
            .collect();
        let leaks = if self.0.random_bool(0.3) { vec![self.pick(&Leak::ALL)] } else { Vec::new() };
        let world = self.kind(World::KINDS);
        let across = self.pick(&["rank", "demean"]);
        let target = json!({
            "column": self.pick(&["ret", "ret", "price"]), "form": self.pick(&Form::ALL), "across": self.sometimes(across),
            "horizon": self.pick(&[1, 1, 2, 7]), "delay": self.sometimes(2), "actual": self.pick(&["first", "latest"]),
        });
        let statistic = self.pick(&["mean", "sharpe", "autocorrelation"]);
        let block = self.pick(&[1, 3, 500]);
        let study = json!({ "kind": "bootstrap", "column": "ret", "statistic": statistic, "block": self.sometimes(block), "resamples": 50 });
        let is_generated = self.0.random_bool(0.5);
        json!({
            "seed": self.pick(&[0, 1, u32::MAX]),
            "data": { "generate": is_generated.then_some(world) },
            "target": target,
            "features": features,
            "runs": [{ "split": self.kind(Splitter::KINDS), "model": self.model(2), "leaks": leaks }],
            "trade": { "position": self.pick(&["sign", "proportional"]), "cost": self.pick(&[0.0, 1e9]) },
            "study": (!is_generated).then_some(study),
        })
    }
}

fn is_quick(session: &Session) -> Result<bool> {
    Ok(session.plans()?[0].seconds < 0.002)
}

/// Whether it was small enough to run.
fn drive(dice: &mut Dice, spec: Value, csv: &str) -> Result<bool> {
    let experiment = experiment(spec)?;
    if experiment.data.generate.as_ref().is_some_and(|world| world.size().values() > 5000) {
        return Ok(false);
    }
    let session = open(experiment.clone(), csv.as_bytes())?;
    inspect::layout(&session)?;
    if !is_quick(&session)? {
        return Ok(false);
    }
    let backtest = session.backtest(0)?;
    let split = dice.pick(&[0, 1]);
    let tested = backtest.test_all(false)?;
    assert!(
        !tested.claimed.is_empty()
            && tested.claimed.predicted.iter().all(|forecast| forecast.is_finite())
    );
    let scores = session.scorecard(&tested.claimed).model;
    let mut shares = Metric::ALL
        .into_iter()
        .filter(|metric| metric.is_share())
        .filter_map(|metric| scores.get(metric));
    assert!(shares.all(|share| (0.0..=1.0).contains(&share)));

    // A view may be refused on its own, and the others are still asked for.
    let _ = (
        inspect::breakdown(&backtest, &tested.claimed),
        inspect::members(&backtest, split),
        inspect::rounds(&backtest, split),
        inspect::member_errors(&backtest, &[split]),
    );
    let _ = (
        inspect::resample(&backtest, split, 1),
        inspect::known(&session, 5, false),
        inspect::releases(&session, "x1", 0),
        export::script_input(&session, 0),
    );
    let _ = export::table(&session, dice.pick(&Table::offered(&experiment)), &[]);

    // After an edit, what is reused gives the same as a fresh start.
    let placed = dice.pick(&settings::numeric(&experiment.to_value())?);
    let edited =
        experiment.edited([(&placed.path, placed.setting.json(placed.setting.least + 1.0))])?;
    let reused = session.varied(edited.clone())?;
    let fresh = open(edited, csv.as_bytes())?;
    if is_quick(&fresh)? {
        assert_eq!(
            export::table(&reused, Table::Predictions, &[]),
            export::table(&fresh, Table::Predictions, &[])
        );
    }
    Ok(true)
}

/// Set `RANDOM_CASES` for a longer run.
#[test]
fn random_experiments_run_or_are_refused() {
    let cases = std::env::var("RANDOM_CASES").map_or(1500, |cases| cases.parse().unwrap());
    let mut ran = 0;
    let mut faults = Vec::new();
    for seed in 0..cases {
        let mut dice = Dice(Seed::new(seed).stream());
        let spec = dice.experiment();
        let csv = dice.file();
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            drive(&mut dice, spec.clone(), &csv)
        })) {
            Ok(Ok(was_run)) => ran += u32::from(was_run),
            Ok(Err(refusal))
                if !refusal.message.contains("NaN")
                    && !refusal.message.contains("cannot be read") => {}
            other => faults.push(format!("seed {seed}: {:?} in {spec}", other.ok())),
        }
    }
    assert!(
        faults.is_empty(),
        "{} faults, such as\n{}",
        faults.len(),
        faults[..faults.len().min(8)].join("\n")
    );
    assert!(ran > cases / 10, "only {ran} of {cases} ran");
}
