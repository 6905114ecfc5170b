//! Keeps the experiment in the address bar, so that reloading keeps it and Back undoes a change.

use super::Draft;
use crate::app::host::now;
use crate::experiment::{Experiment, link, starts};
use crate::refusal::Result;
use leptos::prelude::*;
use std::sync::Arc;
use std::time::Duration;
use wasm_bindgen::JsValue;

fn fragment(experiment: &Experiment) -> String {
    format!("#/lab?e={}", link::encode(experiment))
}

pub fn link_to(experiment: &Experiment) -> String {
    let here = window().location().href().unwrap_or_default();
    format!("{}{}", here.split('#').next().unwrap_or_default(), fragment(experiment))
}

/// The experiment that the address names, or else the opening one.
pub fn current() -> Result<Experiment> {
    let hash = window().location().hash().unwrap_or_default();
    let code = hash.split(['?', '&']).skip(1).find_map(|pair| pair.strip_prefix("e="));
    code.map_or_else(|| Ok(starts::opening()), link::decode)
}

fn write(experiment: &Experiment, as_new_step: bool) {
    let write =
        if as_new_step { web_sys::History::push_state_with_url } else { web_sys::History::replace_state_with_url };
    let _ = window().history().map(|history| write(&history, &JsValue::NULL, "", Some(&fragment(experiment))));
}

pub fn keep_in_step(draft: Draft) {
    const SAME_GESTURE_MS: f64 = 700.0;
    let written: StoredValue<Arc<Experiment>> = StoredValue::new(draft.peek());
    // Browsers limit how often the address may change, so a drag is written once it rests.
    let resting: StoredValue<Option<TimeoutHandle>> = StoredValue::new(None);
    let stop_resting = move || resting.write_value().take().inspect(|timer| timer.clear()).is_some();
    Effect::new(move |last: Option<(String, f64)>| {
        let (experiment, changed) = (draft.get(), draft.last_changed());
        let before = written.get_value();
        if !Arc::ptr_eq(&before, &experiment) {
            written.set_value(experiment.clone());
            let was_resting = stop_resting();
            if !changed.is_empty() && last.is_some_and(|(path, when)| path == changed && now() - when < SAME_GESTURE_MS)
            {
                resting.set_value(
                    set_timeout_with_handle(move || write(&experiment, false), Duration::from_millis(150)).ok(),
                );
            } else {
                if was_resting {
                    write(&before, false);
                }
                write(&experiment, true);
            }
        }
        (changed, now())
    });
    let listener = window_event_listener(leptos::ev::popstate, move |_| {
        stop_resting();
        draft.replace(current());
        written.set_value(draft.peek());
    });
    on_cleanup(move || listener.remove());
}
