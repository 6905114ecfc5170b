//! Keeps the experiment in the address bar, so that reloading keeps it and Back undoes a change.

use super::Draft;
use super::route::{self, Place, Route};
use crate::app::host::now;
use crate::classroom::Brief;
use crate::experiment::{Experiment, link, starts};
use crate::refusal::Result;
use leptos::prelude::*;
use std::sync::Arc;
use std::time::Duration;
use wasm_bindgen::JsValue;
use web_sys::History;

pub fn fragment(experiment: &Experiment, brief: &Brief) -> String {
    let brief =
        if *brief == Brief::default() { String::new() } else { format!("&b={}", brief.encode()) };
    format!("#/lab?e={}{brief}", link::encode(experiment))
}

/// The experiment that the address names, or else the opening one.
pub fn current() -> Result<Experiment> {
    route::parameter(&route::fragment(), "e")
        .map_or_else(|| Ok(starts::opening()), |code| link::decode(&code))
}

pub fn brief() -> Result<Brief> {
    route::parameter(&route::fragment(), "b")
        .map_or_else(|| Ok(Brief::default()), |code| Brief::decode(&code))
}

pub fn keep_in_step(draft: Draft) {
    const SAME_GESTURE_MS: f64 = 700.0;
    let route = Route::get();
    let brief = draft.brief();
    let place = route.place.get_untracked();
    let write = move |experiment: &Experiment, as_new_step: bool| {
        let write = if as_new_step {
            History::push_state_with_url
        } else {
            History::replace_state_with_url
        };
        // As it came, since the same brief can be packed in more than one way.
        let brief = route::parameter(&route::fragment(), "b")
            .map(|code| format!("&b={code}"))
            .unwrap_or_default();
        let fragment = fragment(experiment, &Brief::default()) + &brief;
        let _ =
            window().history().map(|history| write(&history, &JsValue::NULL, "", Some(&fragment)));
        route.lab.set(fragment);
    };
    route.lab.set(route::fragment());
    let written: StoredValue<Arc<Experiment>> = StoredValue::new(draft.peek());
    // Browsers limit how often the address may change, so a drag is written once it rests.
    let resting: StoredValue<Option<TimeoutHandle>> = StoredValue::new(None);
    let stop_resting =
        move || resting.write_value().take().inspect(|timer| timer.clear()).is_some();
    Effect::new(move |last: Option<(String, f64)>| {
        let experiment = draft.get();
        let changed = draft.last_changed();
        let before = written.get_value();
        if !Arc::ptr_eq(&before, &experiment) {
            written.set_value(experiment.clone());
            let was_resting = stop_resting();
            if !changed.is_empty()
                && last
                    .is_some_and(|(path, when)| path == changed && now() - when < SAME_GESTURE_MS)
            {
                resting.set_value(
                    set_timeout_with_handle(
                        move || write(&experiment, false),
                        Duration::from_millis(150),
                    )
                    .ok(),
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
        if Place::of(&route::fragment()) == place {
            // In homework the seed is the student's, whatever the link says.
            let own = |linked| {
                if brief.homework {
                    Experiment { seed: draft.peek().seed, ..linked }
                } else {
                    linked
                }
            };
            draft.replace(current().map(own));
            written.set_value(draft.peek());
            route.lab.set(route::fragment());
        }
    });
    on_cleanup(move || {
        stop_resting();
        listener.remove();
    });
}
