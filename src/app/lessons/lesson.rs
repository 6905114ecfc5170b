//! A lesson, one step at a time: text on the left, and the lab's views on the right.

use super::blocks::block;
use super::pages::Contents;
use super::progress::Progress;
use crate::app::fields::Problem;
use crate::app::header::{CopyLink, Header, PresentButton};
use crate::app::host::{busy, site};
use crate::app::lab::{self, Stage};
use crate::app::memo::memo;
use crate::app::presentation::Presentation;
use crate::app::state::route::{self, Route};
use crate::app::state::{Lab, address};
use crate::classroom::Brief;
use crate::course::{Block, COURSE, Page, Step};
use leptos::prelude::*;

/// Starts a step's experiment.
pub fn start(page: &Page, step: &Step) -> Lab {
    let (experiment, run) =
        step.setup().and_then(|setup| page.start(setup).ok()).expect("a test starts every step");
    let chosen = experiment.runs[run].name.clone();
    let lab = lab::provide(experiment, Brief::default());
    lab.choose_run(chosen);
    lab
}

/// The ways on from a step's experiment.
#[component]
pub fn Onward() -> impl IntoView {
    let lab = Lab::get();
    let draft = lab.draft;
    view! {
        <button
            class="link"
            hidden=draft.peek().data.generate.is_none()
            on:click=move |_| lab.reseed()
        >
            "Another world"
        </button>
        <a href=move || address::of(lab)>"Open in the lab"</a>
    }
}

fn step_fragment(page: &Page, index: usize) -> String {
    format!("#/lessons/{}/{}", page.slug, index + 1)
}

#[component]
pub fn Lesson(slug: String) -> impl IntoView {
    let Some((number, page)) = COURSE.lesson(&slug) else {
        return view! { <Contents missing=slug /> }.into_any();
    };
    let route = Route::get();
    let resumed = Progress::of(&slug);
    let index = memo(move || {
        let named = route
            .fragment
            .read()
            .split('/')
            .nth(3)
            .and_then(|step| step.parse::<usize>().ok()?.checked_sub(1));
        named.unwrap_or(if resumed.finished { 0 } else { resumed.step }).min(page.steps.len() - 1)
    });
    view! {
        <Header title=page.title.clone()>
            <PresentButton />
            <CopyLink link=Signal::derive(move || site::link_to(
                &step_fragment(page, index.get()),
            )) />
        </Header>
        <main class="lesson" aria-busy=busy::page_is_busy()>
            {move || {
                let index = index.get();
                (route.place.get_untracked() == route::Place::Lesson(page.slug.clone()))
                    .then(|| {
                        // Leaving the lesson changes the address before it ends this view.
                        view! { <StepView page number index /> }
                    })
            }}
        </main>
    }
    .into_any()
}

#[component]
fn StepView(page: &'static Page, number: usize, index: usize) -> impl IntoView {
    let step = &page.steps[index];
    start(page, step);
    Progress::change(&page.slug, |progress| progress.step = index);
    Presentation::get().revealed.set(false);
    window().scroll_to_with_x_and_y(0.0, 0.0);
    let guessing = RwSignal::new(step.guess().is_some());
    let on_answer = move |own: &Block| match own {
        Block::Check(_) => Callback::new(move |()| {
            Progress::change(&page.slug, |progress| progress.finished = true)
        }),
        _ => Callback::new(move |()| guessing.set(false)),
    };
    let blocks = move |blocks: &'static [Block]| {
        blocks.iter().map(|own| block(own, on_answer(own))).collect_view()
    };
    let (before, after) =
        step.blocks.split_at(step.guess().map_or(step.blocks.len(), |(place, _)| place + 1));
    let views = Signal::derive(move || match step.guess().filter(|_| guessing.get()) {
        Some((_, guess)) => guess.meanwhile.clone(),
        None => step.setup().map(|setup| setup.views.clone()).unwrap_or_default(),
    });
    let back = index.checked_sub(1).map(|index| step_fragment(page, index));
    let (next, next_label) = match COURSE.lessons.get(number + 1) {
        _ if index + 1 < page.steps.len() => (step_fragment(page, index + 1), "Next ›"),
        Some(lesson) => (step_fragment(lesson, 0), "Next lesson ›"),
        None => ("#/lessons".into(), "All lessons"),
    };
    let earlier = back.clone();
    let later = Some(next.clone());
    let leave = move |forwards: bool| {
        if let Some(fragment) = if forwards { &later } else { &earlier } {
            let _ = window().location().set_hash(fragment);
        }
    };
    let heading = NodeRef::<leptos::html::H2>::new();
    Effect::new(move |_| heading.get().map(|heading| heading.focus()));
    view! {
        <section class="prose" aria-label="Lesson">
            <p class="note">
                {format!(
                    "Lesson {} of {} · step {} of {}",
                    number + 1,
                    COURSE.lessons.len(),
                    index + 1,
                    page.steps.len(),
                )}
            </p>
            <h1>{page.title.as_str()}</h1>
            <h2 tabindex="-1" node_ref=heading>
                {step.title.as_str()}
            </h2>
            {blocks(before)}
            {move || (!guessing.get()).then(|| blocks(after))}
            <nav class="actions" aria-label="Steps">
                {back
                    .map(|back| {
                        view! {
                            <a class="button" href=back>
                                "‹ Back"
                            </a>
                        }
                    })}
                <a class="button" class:primary=move || !guessing.get() href=next>
                    {next_label}
                </a>
                <span class="actions onward">
                    <Onward />
                </span>
            </nav>
        </section>
        <section class="results guided" aria-label="Results" tabindex="0">
            <Problem at="" />
            <Stage views on_leave=Callback::new(leave) />
            <p class="card note" hidden=move || !guessing.get()>
                "Make your guess, and the result appears here."
            </p>
        </section>
    }
}
