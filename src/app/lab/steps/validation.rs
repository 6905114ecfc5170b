//! Step 3: how time is cut.

use super::{kind_at, kind_choices};
use crate::app::controls::{FixButton, Problem, Segmented, Select, SettingSlider};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::experiment::compose::Room;
use crate::experiment::propose;
use crate::setting::{Kind, Setting};
use crate::split::Splitter;
use leptos::prelude::*;

#[component]
pub fn SplitControls(path: String, run: usize) -> impl IntoView {
    let (lab, kind) = (Lab::get(), kind_at(&path, Splitter::KINDS));
    let (draft, path) = (lab.draft, StoredValue::new(path));
    let at = move |key: &str| format!("{}/{key}", path.read_value());
    let room = memo(move || lab.room(&path.read_value()));
    let change = move |name: String| {
        let Room { periods, overlap, .. } = room.get_untracked();
        lab.focus.split.set(None);
        draft.set(&path.get_value(), propose::splitter(&name, periods, overlap));
    };
    let slider = move |&setting: &Setting| {
        let (of, most) = (path.get_value(), Signal::derive(move || room.get().periods as f64));
        if setting.key != "purge" {
            return view! { <SettingSlider of setting most /> }.into_any();
        }
        let automatic = Signal::derive(move || Some(room.get().overlap as f64));
        view! { <SettingSlider of setting most automatic reset="Follow the horizon" /><Warning run path=at("purge") /> }
            .into_any()
    };
    let settings = move |kind: &'static Kind| {
        let window = (kind.name == "walk-forward").then(|| {
            let anchored = Signal::derive(move || usize::from(draft.at(&at("anchored")) == true));
            view! { <Segmented label="Training window" choices=&["Rolling", "Anchored"] value=anchored on_change=move |choice: usize| draft.set(&at("anchored"), choice == 1) /> }
        });
        view! { <p class="note">{kind.help}</p>{window}{kind.settings.iter().map(slider).collect_view()} }
    };
    let label = if path.read_value().contains("/model") { "Inner splitter" } else { "Splitter" };
    view! {
        <Select label bare=true choices=kind_choices(Splitter::KINDS) value=Signal::derive(move || draft.text_at(&at("kind"))) on_change=change />
        {move || kind.get().map(settings)}
        <Warning run path=path.get_value() />
        <Problem at=path.get_value() />
    }
}

/// The run's leaks that a change at `path` would fix.
#[component]
fn Warning(run: usize, path: String) -> impl IntoView {
    let outcome = Lab::get().results.outcome;
    let marks = memo(move || {
        let marks =
            outcome.get().and_then(|outcome| Some(outcome.runs.get(run)?.plan.marks.clone())).unwrap_or_default();
        marks
            .into_iter()
            .filter(|mark| mark.leaks && mark.fix.as_ref().is_some_and(|fix| fix.path == path))
            .collect::<Vec<_>>()
    });
    move || {
        marks
            .get()
            .into_iter()
            .map(|mark| view! { <p class="warning">{mark.cause}" "{mark.fix.map(|fix| view! { <FixButton fix /> })}</p> })
            .collect_view()
    }
}
