//! Keeps the experiment, the chosen run and the tab in the address bar, so that reloading keeps
//! them and Back undoes a change.

use super::draft::{Place, new_work};
use super::route::{self, Route};
use super::{Lab, Tab, recent};
use crate::app::client::work::Job;
use crate::app::host;
use crate::classroom::Brief;
use crate::experiment::{Experiment, link, starts};
use crate::refusal::{Refusal, Result};
use crate::words::{from_key, key_of};
use leptos::prelude::*;
use web_sys::History;

/// The brief comes first, so that a link that is cut short cannot lose only its locks.
fn joined(brief: Option<String>, experiment: &Experiment) -> String {
    let brief = brief.map(|code| format!("b={code}&")).unwrap_or_default();
    format!("#/lab?{brief}e={}", link::encode(experiment))
}

pub fn fragment(experiment: &Experiment, brief: &Brief) -> String {
    joined((*brief != Brief::default()).then(|| brief.encode()), experiment)
}

/// This page's own link, with another experiment.
pub fn restarted(experiment: &Experiment) -> String {
    joined(route::code(&route::fragment(), "b"), experiment)
}

/// Changes the address without a step back, and as the start of other work.
pub fn replace(fragment: &str) {
    let _ = window().history().map(|history| {
        history.replace_state_with_url(&wasm_bindgen::JsValue::NULL, "", Some(fragment))
    });
}

/// The link that sets `experiment` as homework.
pub fn homework(experiment: &Experiment, brief: Brief) -> String {
    fragment(experiment, &brief.sealed(experiment))
}

/// The chosen run and tab, to follow a fragment. What a link opens on anyway is left out.
pub fn focus(lab: Lab) -> String {
    let mut text = String::new();
    if lab.run() > 0 {
        text += &format!("&run={}", js_sys::encode_uri_component(&lab.draft.chosen.read()));
    }
    if lab.focus.tab.get() != Tab::of_study(&lab.draft.get()).unwrap_or_default() {
        text += &format!("&tab={}", key_of(&lab.focus.tab.get()));
    }
    text
}

/// The fragment that opens the lab as it is now.
pub fn of(lab: Lab) -> String {
    fragment(&lab.draft.get(), &lab.draft.brief()) + &focus(lab)
}

/// The experiment that `fragment` names, or else the opening one.
pub fn experiment(fragment: &str) -> Result<Experiment> {
    let code = route::code(fragment, "e");
    if fragment.ends_with('&') || (code.is_none() && route::code(fragment, "b").is_some()) {
        return Err(Refusal::new(
            "This link is broken: it has been cut short. Copy all of it again.",
        ));
    }
    code.map_or_else(|| Ok(starts::opening()), |code| link::decode(&code))
}

pub fn current() -> Result<Experiment> {
    experiment(&route::fragment())
}

pub fn brief() -> Result<Brief> {
    route::code(&route::fragment(), "b")
        .map_or_else(|| Ok(Brief::default()), |code| Brief::decode(&code))
}

/// Turns to the run and the tab that `fragment` names.
pub fn follow_focus(lab: Lab, fragment: &str) {
    let experiment = lab.draft.peek();
    lab.draft.chosen.set(experiment.runs[0].name.clone());
    if let Some(name) =
        route::parameter(fragment, "run").and_then(|name| js_sys::decode_uri_component(&name).ok())
    {
        let name = String::from(name);
        // The punctuation of a sentence is forgiven, unless it is a part of the name.
        lab.choose_run(name.trim_end_matches(['.', ',', ';', ':', '!', ')', '>']).into());
        lab.choose_run(name);
    }
    let tab = route::code(fragment, "tab").and_then(|tab| from_key(&tab));
    lab.focus.tab.set(tab.or(Tab::of_study(&experiment)).unwrap_or_default());
}

/// A state of the lab, as the address and the recent work hold it.
#[derive(Clone)]
struct Entry {
    fragment: String,
    place: Place,
    experiment: std::sync::Arc<Experiment>,
}

impl Entry {
    fn of(lab: Lab) -> Self {
        let experiment = lab.draft.get();
        // As it came, since the same brief can be packed in more than one way.
        let fragment = restarted(&experiment) + &focus(lab);
        Self { fragment, place: lab.draft.place(), experiment }
    }

    fn remember(&self, lab: Lab, route: Route) {
        recent::record(
            self.place.work,
            &self.experiment,
            &lab.draft.brief(),
            self.fragment.clone(),
        );
        route.lab.set(self.fragment.clone());
    }

    fn write(&self, as_new_step: bool) {
        let write = if as_new_step {
            History::push_state_with_url
        } else {
            History::replace_state_with_url
        };
        let work = (self.place.work as f64).into();
        let _ = window().history().map(|history| write(&history, &work, "", Some(&self.fragment)));
    }
}

/// Takes up the run, the tab and the piece of work that the address stands for.
fn arrive(lab: Lab, route: Route) -> Entry {
    let fragment = route::fragment();
    follow_focus(lab, &fragment);
    let left_here = window()
        .history()
        .and_then(|history| history.state())
        .ok()
        .and_then(|state| state.as_f64());
    let all = recent::all();
    let listed = all.iter().find(|work| work.fragment == fragment).map(|work| work.id);
    // Work that has gone on since this step keeps its entry. A change from here starts another.
    let is_overtaken = listed.is_none() && all.iter().any(|work| Some(work.id as f64) == left_here);
    let own = left_here.filter(|_| !is_overtaken).map(|work| work as u64);
    lab.draft.resume(listed.or(own).unwrap_or_else(new_work));
    let entry = untrack(|| Entry::of(lab));
    if is_overtaken {
        route.lab.set(entry.fragment.clone());
    } else {
        entry.remember(lab, route);
    }
    entry
}

pub fn keep_in_step(lab: Lab) {
    const REST_MS: u64 = 150;
    let route = Route::get();
    let page = route.place.get_untracked();
    let written = StoredValue::new(arrive(lab, route));
    let resting = StoredValue::new(None::<Entry>);
    let write = move |entry: Entry| {
        entry.write(entry.place.step != written.read_value().place.step);
        entry.remember(lab, route);
        written.set_value(entry);
    };
    Job::following(move || {
        let entry = Entry::of(lab);
        if let Some(last) =
            resting.write_value().take().filter(|last| last.place.step != entry.place.step)
        {
            write(last);
        }
        let last = written.get_value();
        let is_same_step = entry.place.step == last.place.step;
        if is_same_step && entry.fragment == last.fragment {
            return None;
        }
        if !is_same_step || entry.experiment == last.experiment {
            write(entry);
            return None;
        }
        // Browsers limit how often the address may change, so a drag is written once it rests.
        resting.set_value(Some(entry));
        Some(async move {
            host::sleep(REST_MS).await;
            let rested = resting.write_value().take();
            if let Some(entry) = rested {
                write(entry);
            }
        })
    });
    let listener = window_event_listener(leptos::ev::popstate, move |_| {
        resting.set_value(None);
        if route::Place::of(&route::fragment()) != page {
            return;
        }
        let linked = current().map(|mut linked| {
            // In homework the seed is the student's, whatever the link says.
            if lab.draft.brief().homework {
                linked.seed = lab.draft.peek().seed;
            }
            linked
        });
        lab.draft.revisit(linked);
        if lab.draft.refusal.read_untracked().is_none() {
            written.set_value(arrive(lab, route));
        }
    });
    on_cleanup(move || listener.remove());
}
