//! Keeps the experiment, the chosen run and the tab in the address bar, so that reloading keeps
//! them and Back undoes a change.

use super::draft::{Place, new_work};
use super::route::{self, Route};
use super::{Lab, Tab, recent};
use crate::app::client::work::Job;
use crate::app::host;
use crate::classroom::Brief;
use crate::experiment::changes::Part;
use crate::experiment::{Experiment, link, starts};
use crate::refusal::Result;
use crate::words::{from_key, key_of};
use leptos::prelude::*;
use web_sys::History;

pub fn fragment(experiment: &Experiment, brief: &Brief) -> String {
    let brief =
        if *brief == Brief::default() { String::new() } else { format!("&b={}", brief.encode()) };
    format!("#/lab?e={}{brief}", link::encode(experiment))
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
    route::parameter(fragment, "e")
        .map_or_else(|| Ok(starts::opening()), |code| link::decode(&code))
}

pub fn current() -> Result<Experiment> {
    experiment(&route::fragment())
}

pub fn brief() -> Result<Brief> {
    route::parameter(&route::fragment(), "b")
        .map_or_else(|| Ok(Brief::default()), |code| Brief::decode(&code))
}

/// Turns to the run and the tab that `fragment` names.
pub fn follow_focus(lab: Lab, fragment: &str) {
    let experiment = lab.draft.peek();
    lab.draft.chosen.set(experiment.runs[0].name.clone());
    if let Some(name) =
        route::parameter(fragment, "run").and_then(|name| js_sys::decode_uri_component(&name).ok())
    {
        lab.choose_run(name.into());
    }
    let tab = route::parameter(fragment, "tab").and_then(|tab| from_key(&tab));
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
        let brief = route::parameter(&route::fragment(), "b").map(|code| format!("&b={code}"));
        let fragment =
            fragment(&experiment, &Brief::default()) + &brief.unwrap_or_default() + &focus(lab);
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
    let listed =
        || recent::all().into_iter().find(|work| work.fragment == fragment).map(|work| work.id);
    lab.draft.resume(left_here.map(|work| work as u64).or_else(listed).unwrap_or_else(new_work));
    let entry = untrack(|| Entry::of(lab));
    entry.remember(lab, route);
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
        lab.draft.act("", Part::ALL, linked);
        if lab.draft.refusal.read_untracked().is_none() {
            written.set_value(arrive(lab, route));
        }
    });
    on_cleanup(move || listener.remove());
}
