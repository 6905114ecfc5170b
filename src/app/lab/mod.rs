//! The lab: four steps on the left, and the views of the result on the right.

mod dropzone;
mod export;
mod report;
mod stage;
mod steps;
mod undo;
mod views;

pub use dropzone::{Dropped, Dropzone};
pub use stage::Stage;

use crate::app::classroom::{self, Homework, Marking, Share};
use crate::app::controls::Later;
use crate::app::fields::{Problem, Problems};
use crate::app::header::{CopyLink, Header, PresentButton};
use crate::app::host::{busy, site};
use crate::app::intake::Intake;
use crate::app::memo::memo;
use crate::app::presentation::Presentation;
use crate::app::state::{Lab, Tab, address};
use crate::classroom::Brief;
use crate::course::View;
use crate::experiment::{Experiment, starts};
use crate::refusal::Refusal;
use leptos::prelude::*;

/// Starts computing `experiment`, and gives the views below this component all that they ask for.
pub fn provide(experiment: Experiment, brief: Brief) -> Lab {
    let lab = Lab::provide(experiment, brief);
    Problems::provide(lab);
    Intake::provide(lab);
    let marks = move || {
        lab.shown().map(|shown| views::warnings(&shown.result().plan.marks)).unwrap_or_default()
    };
    provide_context(crate::app::charts::Stamp(Signal::derive(marks)));
    lab
}

#[component]
pub fn LabPage() -> impl IntoView {
    let linked = address::current();
    let brief = address::brief();
    let refusal = linked.clone().err().or(brief.clone().err());
    let experiment = linked.unwrap_or_else(|_| starts::opening());
    let brief = brief.unwrap_or_default();
    if !brief.homework {
        return view! { <Workspace experiment brief refusal student=None /> }.into_any();
    }
    let student = RwSignal::new(classroom::last_student());
    let page = move || match student.get() {
        None => view! { <classroom::SignIn brief=brief.clone() student /> }.into_any(),
        Some(id) => {
            let experiment = crate::classroom::homework::of(
                address::current().as_ref().unwrap_or(&experiment),
                &brief.title,
                &id,
            );
            let brief = brief.clone();
            let refusal = refusal.clone();
            view! { <Workspace experiment brief refusal student=Some(student) /> }.into_any()
        }
    };
    page.into_any()
}

/// What opens over the results.
#[derive(Clone, Copy, PartialEq)]
pub enum Sheet {
    Share,
    Report,
}

#[component]
fn Workspace(
    experiment: Experiment,
    brief: Brief,
    refusal: Option<Refusal>,
    student: Option<RwSignal<Option<String>>>,
) -> impl IntoView {
    let lab = provide(experiment, brief.clone());
    let presentation = Presentation::get();
    let sheet = RwSignal::new(None);
    let intake = Intake::get();
    lab.draft.refusal.set(refusal);
    address::keep_in_step(lab);
    // A new study that is drawn in a tab opens that tab.
    let studied = memo(move || Tab::of_study(&lab.draft.get()));
    Effect::watch(
        move || studied.get(),
        move |tab, _, _| tab.map(|tab| lab.focus.tab.set(tab)),
        false,
    );
    let tour = memo(move || View::tour(&lab.draft.get(), &lab.draft.get().runs[lab.run()]));
    let link = Signal::derive(move || site::link_to(&address::of(lab)));
    let title = if brief.title.is_empty() { "Lab".into() } else { brief.title.clone() };
    let task =
        (student.is_some() || !(brief.title.is_empty() && brief.task.is_empty())).then(|| {
            view! {
                <section class="card brief" aria-label="Task">
                    <h2>{title.clone()}</h2>
                    <p>{brief.task}</p>
                    {student.map(|student| view! { <Homework student /> })}
                </section>
            }
        });
    let close = Callback::new(move |()| sheet.set(None));
    let layout = memo(move || (presentation.on.get(), sheet.get() == Some(Sheet::Report)));
    let results = move || match layout.get() {
        (true, _) => view! {
            <views::Question />
            <views::Headline />
            <Problem at="" />
            <Stage views=tour />
        }
        .into_any(),
        (_, true) => view! {
            <Problem at="" />
            <report::Report tour link close />
        }
        .into_any(),
        _ => view! {
            <views::Question />
            <steps::RunMenu />
            <views::Headline>
                <views::Versus />
            </views::Headline>
            <Problem at="" />
            <Show when=move || intake.reviewing.get()>
                <views::Review />
            </Show>
            <views::Timeline />
            <div class="pair">
                <views::Inspector />
                <views::Claims />
            </div>
            <Later>
                <views::Tabs />
            </Later>
        }
        .into_any(),
    };
    let is_wide = move || layout.get() != (false, false);
    view! {
        <Header title>
            <undo::UndoButton />
            <PresentButton />
            <export::ExportMenu sheet />
            <CopyLink link />
        </Header>
        <main class="lab" class:wide=is_wide aria-busy=busy::page_is_busy()>
            <section class="results" aria-label="Results">
                {task}
                <Show when=move || sheet.get() == Some(Sheet::Share)>
                    <Share close />
                </Show>
                <Marking />
                {results}
            </section>
            <Show when=move || !is_wide()>
                <section class="steps" id="settings" aria-label="Settings">
                    <Later>
                        <steps::Steps />
                    </Later>
                </section>
            </Show>
            <dropzone::FileInput />
            <undo::ChangeNotice />
        </main>
    }
}
