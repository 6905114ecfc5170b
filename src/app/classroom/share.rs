//! The card on which a link for a class is written.

use super::assignment::Assignment;
use super::handout::{Handout, SiteAddress};
use crate::app::controls::{Segmented, Switch};
use crate::app::host;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::classroom::{Access, STEPS};
use crate::words::{counted, listed};
use leptos::prelude::*;

#[component]
pub fn Share(assignment: Assignment, close: Callback<()>) -> impl IntoView {
    const ACCESS: [Access; 3] = [Access::Open, Access::Locked, Access::Hidden];
    let draft = Lab::get().draft;
    let form = assignment.form;
    let fragment = memo(move || assignment.fragment());
    let step = move |(step, label): (usize, &'static str)| {
        view! {
            <div class="actions spread" hidden=move || step == 0 && form.read().brief.homework>
                {label}
                <Segmented
                    label
                    choices=&["Open", "Locked", "Hidden"]
                    value=Signal::derive(move || form.read().brief.steps[step] as usize)
                    on_change=move |choice: usize| form.write().brief.steps[step] = ACCESS[choice]
                />
            </div>
        }
    };
    let caveat = move || match (form.read().brief.homework, draft.get().data.generate.is_some()) {
        (true, true) => {
            "Each student gets a mystery series, which may or may not hold a signal. To tune it, \
             first choose the world “Mystery series”. For homework on your own data, open your \
             file first."
        }
        (false, false) if draft.get().data.example.is_none() => {
            "The link never holds your data, so hand out the file as well."
        }
        _ => "",
    };
    let typed = form.get_untracked().brief;
    view! {
        <section class="card review" aria-label="Link for a class" node_ref=host::shown_section()>
            <header>
                <h2>"Link for a class"</h2>
                <button on:click=move |_| close.run(())>"Close"</button>
            </header>
            <div class="pair">
                <div class="stacked">
                    <label class="field">
                        <span>"Title"</span>
                        <input
                            type="text"
                            maxlength="200"
                            value=typed.title
                            on:input=move |event| {
                                form.write().brief.title = event_target_value(&event);
                            }
                        />
                    </label>
                    <label class="field">
                        <span>"Task"</span>
                        <textarea
                            rows="3"
                            maxlength="5000"
                            prop:value=typed.task
                            on:input=move |event| {
                                form.write().brief.task = event_target_value(&event);
                            }
                        ></textarea>
                    </label>
                    {STEPS.into_iter().enumerate().map(step).collect_view()}
                    <Switch
                        label="Homework"
                        on=Signal::derive(move || form.read().brief.homework)
                        on_change=move |on| form.write().brief.homework = on
                    />
                    <Show when=move || assignment.is_on_own_data()>
                        <CutOff assignment />
                    </Show>
                    <p class="note">{caveat}</p>
                    <SiteAddress />
                </div>
                <Show when=move || fragment.read().is_some()>
                    <Handout fragment=Signal::derive(move || fragment.get().unwrap_or_default()) />
                </Show>
            </div>
        </section>
    }
}

#[component]
fn CutOff(assignment: Assignment) -> impl IntoView {
    let Assignment { form, copy, .. } = assignment;
    let date = move || form.get().cut_off.or_else(|| Some(copy.get()?.withheld.after.clone()));
    let choose = move |event| {
        form.write().cut_off = Some(event_target_value(&event)).filter(|date| !date.is_empty())
    };
    let about = move || {
        let copy = copy.get()?;
        let omitted = (!copy.omitted.is_empty()).then(|| {
            format!(" It also lacks {}, for holding later values.", listed(&copy.omitted))
        });
        Some(format!(
            "Hand out the link and this file, which ends on that date.{} Keep your own: marking \
             tests each student's run on the {} that follow.",
            omitted.unwrap_or_default(),
            counted(copy.file.sealed, "period")
        ))
    };
    let save = move |_| {
        if let Some(copy) = copy.peek() {
            host::download(&copy.file.experiment.data.first.file, &host::blob(&copy.file.csv));
        }
    };
    view! {
        <label class="field">
            <span>"Cut-off date"</span>
            <input type="date" prop:value=move || date().unwrap_or_default() on:change=choose />
        </label>
        <ResultView of=copy.standing>
            <p class="note">{about}</p>
            <button disabled=move || !copy.standing.read().is_current() on:click=save>
                "Download the students' file"
            </button>
        </ResultView>
    }
}
