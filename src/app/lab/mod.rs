//! The lab: four steps on the left, and the views of the result on the right.

mod export;
mod report;
mod slides;
mod stage;
mod steps;
mod undo;
mod views;

pub use stage::Stage;
pub use views::Taught;

use crate::app::classroom::{self, Assignment, EmbedLab, Homework, Marking, Share};
use crate::app::controls::Later;
use crate::app::dropzone;
use crate::app::fields::{Problem, Problems};
use crate::app::header::{CopyLink, Header, PresentButton};
use crate::app::host::{busy, site};
use crate::app::intake::Intake;
use crate::app::memo::memo;
use crate::app::presentation::Presentation;
use crate::app::state::{Lab, Tab, address, route};
use crate::classroom::{Brief, homework};
use crate::experiment::Experiment;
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

/// Hands the lab the files that are opened.
#[component]
pub fn FileInput() -> impl IntoView {
    let intake = Intake::get();
    let on_open = Callback::new(move |files| intake.open(files));
    let on_cancel = Callback::new(move |()| intake.joining.set_value(false));
    view! { <dropzone::FileInput on_open on_cancel /> }
}

#[component]
pub fn LabPage() -> impl IntoView {
    let (experiment, brief) =
        match address::brief().and_then(|brief| Ok((address::current()?, brief))) {
            Ok(linked) => linked,
            Err(refusal) => return view! { <BrokenLink refusal /> }.into_any(),
        };
    if !brief.homework {
        return view! { <Workspace experiment brief /> }.into_any();
    }
    let start = classroom::first_opened(&brief, &experiment);
    let student = RwSignal::new(classroom::last_student());
    let start_link = address::restarted(&start);
    // The next student starts from the assignment, and not from this one's work.
    let leave = Callback::new(move |()| {
        classroom::remember_student(None);
        address::replace(&start_link);
        student.set(None);
    });
    let page = move || {
        let brief = brief.clone();
        let Some(id) = student.get() else {
            return view! { <classroom::SignIn brief student /> }.into_any();
        };
        let experiment = homework::of(address::current().as_ref().unwrap_or(&start), &brief, &id);
        view! {
            <Workspace experiment brief>
                <Homework student=id on_leave=leave />
            </Workspace>
        }
        .into_any()
    };
    page.into_any()
}

/// Nothing of a broken link is opened, since what is missing may be its locks.
#[component]
fn BrokenLink(refusal: Refusal) -> impl IntoView {
    // The whole link may be the same page, which would otherwise not be built again.
    let retry = window_event_listener(leptos::ev::popstate, |_| drop(window().location().reload()));
    on_cleanup(move || retry.remove());
    view! {
        <Header title="Broken link".into() />
        <main class="page prose" aria-busy="false">
            <h1>"This link cannot be opened"</h1>
            <p class="problem" role="alert">
                {refusal.message}
            </p>
            <p>
                <a href=route::own_work()>"Open the lab without it"</a>
            </p>
        </main>
    }
}

/// What opens over the results.
#[derive(Clone, Copy, PartialEq)]
pub enum Sheet {
    Share,
    Embed,
    Report,
}

/// `children` are a student's homework, which stands under the task.
#[component]
fn Workspace(
    experiment: Experiment,
    brief: Brief,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let lab = provide(experiment, brief.clone());
    let presenting = Presentation::get().on;
    let sheet = RwSignal::new(None);
    let intake = Intake::get();
    address::keep_in_step(lab);
    // A new study that is drawn in a tab opens that tab.
    let studied = memo(move || Tab::of_study(&lab.draft.get()));
    Effect::watch(
        move || studied.get(),
        move |tab, _, _| tab.map(|tab| lab.focus.tab.set(tab)),
        false,
    );
    let is_sharing = memo(move || sheet.get() == Some(Sheet::Share));
    let is_reporting = memo(move || sheet.get() == Some(Sheet::Report));
    let assignment = Assignment::new(lab, is_sharing);
    let link = Signal::derive(move || {
        let fragment =
            if is_sharing.get() { assignment.fragment() } else { Some(address::of(lab)) };
        fragment.map(|fragment| site::link_to(&fragment)).unwrap_or_default()
    });
    let title = if brief.title.is_empty() { "Lab".into() } else { brief.title.clone() };
    let close = Callback::new(move |()| sheet.set(None));
    // A card that was left open would share the student's run as the assignment.
    let marking = (!brief.homework).then(|| view! { <Marking on_open=close /> });
    let task =
        (children.is_some() || !(brief.title.is_empty() && brief.task.is_empty())).then(|| {
            view! {
                <section class="card brief" aria-label="Task">
                    <h2>{title.clone()}</h2>
                    <p>{brief.task}</p>
                    {children.map(|children| children())}
                </section>
            }
        });
    // A file that is refused stands above the results, which are not about it.
    let is_refused = memo(move || intake.refused.read().is_some());
    let results = move || {
        if is_reporting.get() {
            return view! {
                <Problem at="" />
                <report::Report link close />
            }
            .into_any();
        }
        view! {
            <Show when=move || intake.reviewing.get() && is_refused.get()>
                <views::Review />
            </Show>
            <views::CheckOffer />
            <views::Question />
            <steps::RunMenu />
            <views::Headline>
                <views::Versus />
            </views::Headline>
            <Problem at="" />
            <views::FirstMoves />
            <Show when=move || intake.reviewing.get() && !is_refused.get()>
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
        .into_any()
    };
    view! {
        <Header title>
            <undo::UndoButton />
            <PresentButton />
            <export::ExportMenu sheet />
            <CopyLink link />
        </Header>
        <main
            class=move || {
                if presenting.get() {
                    "lesson"
                } else if is_reporting.get() {
                    "lab wide"
                } else {
                    "lab"
                }
            }
            aria-busy=busy::page_is_busy()
        >
            <section class="results" aria-label="Results" hidden=presenting>
                {task}
                <Show when=move || is_sharing.get()>
                    <Share assignment close />
                </Show>
                <Show when=move || sheet.get() == Some(Sheet::Embed)>
                    <EmbedLab close />
                </Show>
                {marking}
                {move || (!presenting.get()).then(results)}
            </section>
            <Show when=move || presenting.get()>
                <slides::Slides />
            </Show>
            <Show when=move || !presenting.get() && !is_reporting.get()>
                <section class="steps" id="settings" aria-label="Settings">
                    <Later>
                        <steps::Steps />
                    </Later>
                </section>
            </Show>
            <FileInput />
            <undo::ChangeNotice />
        </main>
    }
}
