//! Step 1: where the data comes from.

use super::kinds::{KindSettings, kind_choices};
use crate::app::controls::{Segmented, Select};
use crate::app::dropzone::pasted_file;
use crate::app::fields::Problem;
use crate::app::host;
use crate::app::intake::Intake;
use crate::app::memo::memo;
use crate::app::state::route::Route;
use crate::app::state::{Lab, recent};
use crate::app::uploads::{Library, Upload};
use crate::app::work_list::WorkList;
use crate::data::examples::EXAMPLES;
use crate::data::simulate::World;
use crate::refusal::Refusal;
use crate::words::{counted, key_of};
use leptos::prelude::*;

const GENERATE: usize = 0;
const EXAMPLE: usize = 1;
const FILE: usize = 2;

#[component]
pub fn DataStep() -> impl IntoView {
    let intake = Intake::get();
    let source = memo(move || {
        let data = intake.data();
        if data.generate.is_some() {
            GENERATE
        } else if data.example.is_some() {
            EXAMPLE
        } else {
            FILE
        }
    });
    // Looking at another tab changes nothing until something is chosen there.
    let looking = RwSignal::new(None);
    Effect::new(move || {
        source.track();
        looking.set(None);
    });
    let tab = memo(move || looking.get().unwrap_or(source.get()));
    view! {
        <Segmented
            label="Source"
            choices=&["Generate", "Examples", "My file"]
            value=tab
            on_change=move |tab| looking.set(Some(tab))
        />
        {move || match tab.get() {
            GENERATE => view! { <Generate /> }.into_any(),
            EXAMPLE => view! { <Examples /> }.into_any(),
            _ => view! { <Uploads /> }.into_any(),
        }}
        <Show when=move || source.get() != GENERATE && tab.get() != GENERATE>
            <SeedField />
            <p class="help">
                "It sets the models' random draws, such as a network's starting weights."
            </p>
        </Show>
        <Problem at="/data" />
    }
}

#[component]
pub fn RecentWork() -> impl IntoView {
    let draft = Lab::get().draft;
    let intake = Intake::get();
    let route = Route::get();
    let is_open = RwSignal::new(false);
    let toggle =
        move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    let list = move || {
        route.lab.track();
        let mut all = recent::all();
        all.retain(|work| work.id != draft.place().work);
        view! { <WorkList all /> }
    };
    view! {
        <details class="step" hidden=draft.brief().homework on:toggle=toggle>
            <summary>
                <h2>"Recent work"</h2>
            </summary>
            <Show when=move || {
                is_open.get()
            }>
                {list}
                <button on:click=move |_| intake.start_afresh()>"Start afresh on this data"</button>
            </Show>
        </details>
    }
}

#[component]
fn SeedField() -> impl IntoView {
    let lab = Lab::get();
    let draft = lab.draft;
    let seed = move || {
        // A seed that was refused springs back.
        draft.refusal.track();
        draft.get().seed.to_string()
    };
    let enter = move |event| match event_target_value(&event).parse() {
        Ok(seed) => draft.update(|experiment| experiment.seed = seed),
        Err(_) => {
            let message = format!("The seed must be a whole number from 0 to {}.", u32::MAX);
            draft.refusal.set(Some(Refusal::new(message).at("/seed")));
        }
    };
    view! {
        <div class="row">
            <label class="field">
                <span>"Seed"</span>
                <input type="number" prop:value=seed on:change=enter />
            </label>
            <button on:click=move |_| lab.reseed()>"New"</button>
        </div>
        <Problem at="/seed" />
    }
}

#[component]
fn Generate() -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let kind = memo(move || lab.draft.get().data.generate.as_ref().map(World::kind));
    let settings = move |kind| {
        view! {
            <details>
                <summary>"About this world, and its settings"</summary>
                <div class="stacked">
                    <p class="note">
                        {move || {
                            lab.draft
                                .get()
                                .data
                                .generate
                                .as_ref()
                                .map(|world| {
                                    format!("{} {}", world.kind().help, world.predictable())
                                })
                        }}
                    </p>
                    <KindSettings path="/data/generate".into() kind />
                    <SeedField />
                </div>
            </details>
        }
    };
    view! {
        <Select
            label="World"
            bare=true
            choices=kind_choices(World::KINDS.iter().copied())
            value=Signal::derive(move || {
                kind.get().map_or("Choose a world…", |kind| kind.name).to_owned()
            })
            on_change=move |name: String| intake.start(name)
        />
        {move || kind.get().map(settings)}
    }
}

#[component]
fn Examples() -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let choices: Vec<_> = EXAMPLES
        .iter()
        .map(|example| (example.name.to_owned(), example.label.to_owned()))
        .collect();
    let example = memo(move || lab.draft.get().data.example_at(0));
    view! {
        <Select
            label="Example"
            bare=true
            choices
            value=Signal::derive(move || {
                example.get().map_or("Choose an example…", |example| example.name).to_owned()
            })
            on_change=move |name: String| intake.start(name)
        />
        {move || {
            example
                .get()
                .map(|example| {
                    view! {
                        <Extent />
                        <p class="note">{example.legend}" "{example.caveat}</p>
                        <p class="help">"Source: "{example.source}</p>
                    }
                })
        }}
    }
}

/// How much data there is, and the way to its preview.
#[component]
fn Extent() -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    move || {
        let summary = lab.results.summary.get().filter(|_| lab.results.files.read().is_some())?;
        let series = if summary.entities > 1 {
            format!(", {} entities", summary.entities)
        } else {
            String::new()
        };
        let text = format!(
            "{} {}, {}{series}. ",
            crate::format::upper_first(&key_of(&summary.frequency)),
            summary.range,
            counted(summary.columns.len(), "column")
        );
        Some(view! {
            <p class="note">
                {text}<button class="link" on:click=move |_| intake.reviewing.set(true)>
                    "Check the reading"
                </button>
            </p>
        })
    }
}

#[component]
fn Uploads() -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let library = Library::get();
    let pasted = RwSignal::new(String::new());
    let data = memo(move || lab.draft.get().data.clone());
    let has_files = memo(move || data.read().generate.is_none());
    let entry = move |upload: Upload| {
        // Reading the data is what takes the fingerprints.
        lab.results.files.track();
        let used = data.get().files().iter().any(|(_, choices)| upload.is_meant_by(choices));
        let Upload { name, kept, .. } = upload.clone();
        let upload = StoredValue::new(upload);
        let save =
            move |_| host::download(&upload.read_value().name, &upload.read_value().contents);
        view! {
            <li class:current=used>
                <button
                    class="link name"
                    title=name.clone()
                    disabled=used
                    on:click=move |_| intake.choose(upload.get_value(), false)
                >
                    {name.clone()}
                </button>
                <button
                    class="link"
                    hidden=used || !has_files.get()
                    aria-label=format!("Join {name}")
                    on:click=move |_| intake.choose(upload.get_value(), true)
                >
                    "Join"
                </button>
                <button class="link" aria-label=format!("Save {name}") on:click=save>
                    "Save"
                </button>
                <button
                    class="remove"
                    aria-label=format!("Remove {name}")
                    on:click=move |_| intake.remove(upload.get_value())
                >
                    "×"
                </button>
                <Show when=move || !kept>
                    <small>
                        "The browser would not store it, so it lasts until this tab closes."
                    </small>
                </Show>
            </li>
        }
    };
    view! {
        <div class="row">
            <button class="wide" on:click=move |_| intake.choose_files(false)>
                "Open files…"
            </button>
            <button
                class="wide"
                hidden=move || !has_files.get()
                on:click=move |_| intake.choose_files(true)
            >
                "Join another…"
            </button>
        </div>
        <p class="help">
            "Or drop them on the page: CSV, Excel, a zip, or a saved experiment. Files opened \
             together are joined on their dates."
        </p>
        <ul class="uploads">
            {move || library.store.uploads.get().into_iter().map(entry).collect_view()}
        </ul>
        <Extent />
        <details>
            <summary>"Paste from a spreadsheet"</summary>
            <textarea
                rows="4"
                aria-label="Pasted table"
                on:input=move |event| pasted.set(event_target_value(&event))
            ></textarea>
            <button
                disabled=move || pasted.read().trim().is_empty()
                on:click=move |_| intake.open(pasted_file(&pasted.read()))
            >
                "Read it"
            </button>
        </details>
    }
}
