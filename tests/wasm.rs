//! The engine as the worker runs it: in 32-bit wasm with SIMD, behind the message protocol.
#![cfg(target_arch = "wasm32")]

use hindsight::data::import;
use hindsight::experiment::{Experiment, starts};
use hindsight::export::Table;
use hindsight::refusal::Result;
use hindsight::worker::engine::Engine;
use hindsight::worker::envelope;
use hindsight::worker::protocol::{PackedHistory, Request};
use hindsight::worker::tasks::{Open, Opened, Task, Test, Write};
use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test;

fn ask<T: Task>(
    engine: &mut Engine,
    experiment: &Experiment,
    task: &T,
    history: Option<PackedHistory>,
) -> Result<T::Output> {
    let request =
        Request { history, ..Request::new(T::NAME, task, experiment.to_value().to_string()) };
    engine.answer(envelope::open(envelope::seal(&request))?)?.unpack()
}

#[wasm_bindgen_test]
fn a_packed_history_gives_the_reference_forecasts() {
    let experiment =
        Experiment::from_bytes(include_bytes!("reference/panel/experiment.json")).unwrap();
    let history = import::load(
        &experiment.data,
        |_| Ok(include_bytes!("reference/panel/data.csv").into()),
        &mut Vec::new(),
        &|_| (),
    )
    .unwrap();
    let mut engine = Engine::default();
    let open = Open { with_layout: true, wanted: vec![false; experiment.runs.len()] };
    let plans = ask(&mut engine, &experiment, &open, Some(PackedHistory::of(history)))
        .unwrap()
        .opening
        .unwrap()
        .plans;
    let mut got = Vec::new();
    for (run, part) in plans
        .into_iter()
        .enumerate()
        .flat_map(|(run, plan)| plan.parts.into_iter().map(move |part| (run, part)))
    {
        got.extend(
            ask(&mut engine, &experiment, &Test { run, part, with_truth: false }, None)
                .unwrap()
                .claimed
                .predicted,
        );
    }
    let wanted: Vec<f64> = include_str!("reference/panel/predictions.csv")
        .lines()
        .skip(1)
        .map(|line| line.split(',').nth(4).unwrap().parse().unwrap())
        .collect();
    assert_eq!(got.len(), wanted.len());
    assert!(got.iter().zip(wanted).all(|(got, want)| (got - want).abs() < 1e-8));
}

#[wasm_bindgen_test]
fn a_refusal_crosses_the_protocol_and_the_worker_carries_on() {
    let mut engine = Engine::default();
    let good = starts::opening();
    let bad = good.edited([("/runs/0/split/train", json!(5000))]).unwrap();
    let Opened { layout, opening } =
        ask(&mut engine, &bad, &Open { with_layout: true, wanted: vec![true] }, None).unwrap();
    assert_eq!(layout.unwrap().features, good.features);
    assert_eq!(opening.err().unwrap().path, "/runs/0/split/train");
    assert!(
        ask(&mut engine, &good, &Write { table: Table::Splits, known: Vec::new() }, None)
            .unwrap()
            .0
            .starts_with(b"run,split,role")
    );
}

#[wasm_bindgen_test]
fn a_message_from_another_build_is_refused() {
    let sealed = envelope::seal(&7);
    assert_eq!(envelope::open(sealed.clone()), Ok(7));
    js_sys::Reflect::set(&sealed, &"build".into(), &"another".into()).unwrap();
    assert!(envelope::open::<i32>(sealed).unwrap_err().message.contains("Reload"));
}
