//! Step 3: how time is cut.

use super::dates::DateField;
use super::kinds::kind_choices;
use crate::app::controls::{Segmented, Select};
use crate::app::fields::{MarkCause, Problem, SettingSlider};
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::experiment::SplitPath;
use crate::setting::{Kind, Setting};
use crate::split::suggest::{self};
use crate::split::{PURGE, Splitter};
use leptos::prelude::*;

#[component]
pub fn SplitControls(path: SplitPath) -> impl IntoView {
    let lab = Lab::get();
    let draft = lab.draft;
    let is_inner = matches!(path, SplitPath::Inner(_));
    let pointer = StoredValue::new(path.pointer());
    let path = StoredValue::new(path);
    let splitter = memo(move || draft.get().splitter(&path.read_value()).cloned());
    // It changes only when the kind does, so a slider survives its own drag.
    let kind = memo(move || splitter.get().map(|splitter| splitter.kind()));
    let room = memo(move || if is_inner { lab.training_room() } else { lab.room() });
    let update = move |change: &dyn Fn(&mut Splitter)| {
        draft.update(|experiment| {
            experiment.splitter_mut(&path.get_value()).into_iter().for_each(change)
        });
    };
    // A kind that is chosen again comes back as it was left.
    let left = StoredValue::new(Vec::<Splitter>::new());
    let change = move |name: String| {
        let room = room.get_untracked();
        let Some(old) = splitter.get_untracked() else { return };
        lab.focus.split.set(None);
        let mut known = left
            .get_value()
            .into_iter()
            .rev()
            .chain(suggest::splitters(room.periods, room.overlap));
        if let Some(new) = known.find(|new| new.kind().name == name) {
            let new = room.fitting(&new.with_purge_of(&old));
            left.write_value().push(old);
            update(&|splitter| *splitter = new.clone());
        }
    };
    let anchored = memo(move || match splitter.get() {
        Some(Splitter::WalkForward(walk)) => Some(walk.anchored),
        _ => None,
    });
    let anchor = move |choice: usize| {
        update(&|splitter| {
            if let Splitter::WalkForward(walk) = splitter {
                walk.anchored = choice == 1;
            }
        });
    };
    let slider = move |&setting: &Setting| {
        let of = pointer.get_value();
        let most = Signal::derive(move || room.get().periods as f64);
        if setting.key == "train" {
            // Anchored, a first test date says where training ends.
            let is_dated = memo(
                move || matches!(splitter.get(), Some(Splitter::WalkForward(walk)) if walk.anchored && walk.first_test.is_some()),
            );
            let dated = || {
                view! {
                    <p class="note">
                        "It trains on everything before the first test, which is set under More."
                    </p>
                }
            };
            return view! {
                <Show when=move || !is_dated.get() fallback=dated>
                    <SettingSlider of=of.clone() setting most />
                </Show>
            }
            .into_any();
        }
        if setting.key != PURGE.key {
            return view! { <SettingSlider of setting most /> }.into_any();
        }
        let automatic = Signal::derive(move || Some(room.get().overlap as f64));
        view! {
            <SettingSlider of setting most automatic reset="Follow the horizon" />
            <Warning path=format!("{}/{}", pointer.read_value(), PURGE.key) />
        }
        .into_any()
    };
    let settings = move |kind: &'static Kind| {
        let window = anchored.get_untracked().map(|_| {
            let value = Signal::derive(move || usize::from(anchored.get() == Some(true)));
            view! {
                <Segmented
                    label="Training window"
                    choices=&["Rolling", "Anchored"]
                    value
                    on_change=anchor
                />
                {(!is_inner)
                    .then(|| {
                        view! {
                            <DateField
                                label="First test"
                                path=format!("{}/first_test", pointer.read_value())
                                usual="after Train"
                            />
                        }
                    })}
            }
        });
        view! {
            {kind.settings.iter().map(slider).collect_view()}
            <details>
                <summary>"More"</summary>
                <div class="stacked">
                    <p class="note">{kind.help}</p>
                    {window}
                </div>
            </details>
        }
    };
    let label = if is_inner { "Inner splitter" } else { "Splitter" };
    view! {
        <Select
            label
            bare=true
            choices=kind_choices(Splitter::KINDS.iter().copied())
            value=Signal::derive(move || kind.get().map_or("", |kind| kind.name).to_owned())
            on_change=change
        />
        {move || kind.get().map(settings)}
        <Warning path=pointer.get_value() />
        <Problem at=pointer.get_value() />
    }
}

/// The chosen run's leaks that a change at `path` would fix.
#[component]
fn Warning(path: String) -> impl IntoView {
    let lab = Lab::get();
    let marks = memo(move || {
        let mut marks =
            lab.shown().map(|shown| shown.result().plan.marks.clone()).unwrap_or_default();
        marks.retain(|mark| mark.leaks && mark.fix.as_ref().is_some_and(|fix| fix.path == path));
        marks
    });
    let cause = |mark| view! { <MarkCause mark /> };
    view! {
        <ResultView of=lab
            .results
            .standing>{move || marks.get().into_iter().map(cause).collect_view()}</ResultView>
    }
}
