//! What was understood of the data, with every guess open to change.

mod columns;

use crate::app::controls::Select;
use crate::app::fields::SettingSlider;
use crate::app::file_reading::{FileReading, frequency_choices};
use crate::app::host;
use crate::app::intake::Intake;
use crate::app::memo::{memo, memo_unless};
use crate::app::state::Lab;
use crate::data::reading::Reading;
use crate::data::source::{Data, FileChoices};
use crate::format::upper_first;
use crate::refusal::Fix;
use crate::time::Frequency;
use crate::words::{counted, from_key, key_of};
use leptos::prelude::*;

/// The preview above the results, just after a file was opened.
#[component]
pub fn Review() -> impl IntoView {
    let intake = Intake::get();
    let refused = move || intake.refused.read().is_some();
    view! {
        <section
            class="card review"
            node_ref=host::shown_section()
            aria-label="How the data was read"
            hidden=move || intake.files().is_none()
        >
            <header>
                <h2>
                    {move || {
                        if refused() {
                            "This file needs a decision"
                        } else {
                            "How the data was read"
                        }
                    }}
                </h2>
                <button class:primary=move || !refused() on:click=move |_| intake.dismiss()>
                    {move || if refused() { "Never mind" } else { "Looks right" }}
                </button>
            </header>
            <Preview />
        </section>
    }
}

#[component]
pub fn DataTab() -> impl IntoView {
    let intake = Intake::get();
    view! {
        <Show
            when=move || !intake.reviewing.get()
            fallback=|| view! { <p class="note">"The reading is open at the top of the page."</p> }
        >
            <Preview />
        </Show>
    }
}

#[component]
fn Preview() -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let files = memo_unless(Box::new(move || intake.files()), |old, new| {
        old.as_ref().map(|files| files.id) == new.as_ref().map(|files| files.id)
    });
    let refusal = move || {
        let refusal = intake.refused.get()?.files.loaded.outcome.as_ref().err()?.clone();
        let button = |fix: Fix| {
            let label = fix.label.clone();
            view! {
                <button class="link" on:click=move |_| intake.apply(&fix)>
                    {label}
                </button>
            }
        };
        let fixes = refusal.fixes.into_iter().map(button).collect_view();
        Some(view! {
            <div class="problem" role="alert">
                <span>{refusal.message}</span>
                {fixes}
            </div>
        })
    };
    let unfolded = RwSignal::new(false);
    let readings = move || {
        let files = files.get()?;
        let data = untrack(|| intake.data());
        let file = |(index, ((_, choices), reading)): (
            usize,
            ((String, &FileChoices), &Reading),
        )| {
            let file = reading.file.clone();
            let leave_out = (index > 0).then(|| view! { <button on:click=move |_| intake.leave_out(index)>"Leave this file out"</button> });
            view! {
                <FileReading
                    choices=choices.clone()
                    reading=reading.clone()
                    unfolded
                    on_change=Callback::new(move |new| {
                        intake.update_file(index, |file| *file = new)
                    })
                    on_table=Callback::new(move |(member, sheet)| {
                        intake.choose_table(index, member, sheet)
                    })
                >
                    <columns::FileDelay index file />
                    {leave_out}
                </FileReading>
            }
        };
        Some(
            data.files()
                .into_iter()
                .zip(&files.loaded.readings)
                .enumerate()
                .map(file)
                .collect_view(),
        )
    };
    let summary =
        memo(move || lab.results.summary.get().filter(|_| intake.refused.read().is_none()));
    let overview = move || {
        let summary = summary.get()?;
        let entities = if summary.entities > 1 {
            format!(" for {} entities", summary.entities)
        } else {
            String::new()
        };
        let text = format!(
            "{} data{entities}: {}, {}.",
            upper_first(&key_of(&summary.frequency)),
            counted(summary.periods, summary.frequency.noun()),
            summary.range
        );
        let own = files
            .get()
            .and_then(|files| {
                files.loaded.readings.iter().filter_map(|reading| reading.frequency).min()
            })
            .filter(|&own| own != Frequency::Undated);
        let frequency = own.map(|own| {
            let choices = frequency_choices(own);
            view! {
                <Select
                    label="Work at"
                    choices
                    value=key_of(&summary.frequency)
                    on_change=move |key: String| {
                        from_key(&key).map_or((), |frequency| intake.work_at(frequency))
                    }
                />
            }
        });
        Some(view! {
            <div class="actions spread">
                <p>{text}</p>
                {frequency}
            </div>
            <columns::Columns summary />
        })
    };
    view! {
        {refusal}
        {readings}
        {overview}
        <Show when=move || summary.read().is_some() && files.read().is_some()>
            <div class="narrow">
                <SettingSlider
                    of="/data"
                    setting=Data::CARRY_FORWARD
                    automatic=Signal::stored(Some(0.0))
                />
            </div>
        </Show>
    }
}
