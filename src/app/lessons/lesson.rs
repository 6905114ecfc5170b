//! A lesson, one step at a time: text on the left, and the lab's views on the right.

use super::beats::{self, Beat};
use super::blocks::{Answered, block};
use super::checked::Checked;
use super::pages::Contents;
use super::progress::Progress;
use crate::app::classroom::Snippet;
use crate::app::fields::Problem;
use crate::app::header::{CopyLink, Header, PresentButton};
use crate::app::host::{busy, site};
use crate::app::lab::{self, Stage, Taught};
use crate::app::memo::memo;
use crate::app::presentation::{Presentation, SlideBar, SlideText, Turn};
use crate::app::state::route::{self, Route, go_to};
use crate::app::state::{Lab, address};
use crate::classroom::Brief;
use crate::course::{COURSE, Page, Step};
use leptos::prelude::*;

/// Starts a step's experiment.
pub fn start(page: &Page, step: &'static Step) -> Lab {
    let (experiment, run) =
        step.setup().and_then(|setup| page.start(setup).ok()).expect("a test starts every step");
    let chosen = experiment.runs[run].name.clone();
    let lab = lab::provide(experiment, Brief::default());
    lab.choose_run(chosen);
    Checked::provide(lab, step.setup().and_then(|setup| setup.audit.clone()));
    provide_context(Taught(step.setup().map_or(&[], |setup| &setup.beside)));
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
        {match Checked::get() {
            Some(checked) => {
                view! {
                    <a href=move || {
                        checked.auditor.audit.get().map(|audit| audit.fragment())
                    }>"Open this check"</a>
                }
                    .into_any()
            }
            None => view! { <a href=move || address::of(lab)>"Open in the lab"</a> }.into_any(),
        }}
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
        let named = route.fragment.read().split('/').nth(3).and_then(|step| {
            step.trim_end_matches(|letter: char| !letter.is_ascii_digit())
                .parse::<usize>()
                .ok()?
                .checked_sub(1)
        });
        named.unwrap_or(if resumed.finished { 0 } else { resumed.step }).min(page.steps.len() - 1)
    });
    // Turning back enters a step at its last slide.
    let came_back = StoredValue::new(false);
    view! {
        <Header title=page.title.clone()>
            <PresentButton />
            <CopyLink link=Signal::derive(move || site::link_to(
                &step_fragment(page, index.get()),
            )) />
        </Header>
        <main class="lesson guided" aria-busy=busy::page_is_busy()>
            {move || {
                let index = index.get();
                (route.place.get_untracked() == route::Place::Lesson(page.slug.clone()))
                    .then(|| {
                        // Leaving the lesson changes the address before it ends this view.
                        view! { <StepView page number index came_back /> }
                    })
            }}
        </main>
    }
    .into_any()
}

#[component]
fn StepView(
    page: &'static Page,
    number: usize,
    index: usize,
    came_back: StoredValue<bool>,
) -> impl IntoView {
    let step = &page.steps[index];
    start(page, step);
    Progress::change(&page.slug, |progress| progress.step = index);
    let presentation = Presentation::get();
    presentation.holds_back.set(false);
    window().scroll_to_with_x_and_y(0.0, 0.0);
    let answered = Answered::nothing();
    Effect::new(move || {
        if answered.check.get() {
            Progress::change(&page.slug, |progress| progress.finished = true);
        }
    });
    let beats = StoredValue::new(beats::of(step));
    let last = beats.read_value().len() - 1;
    let beat = RwSignal::new(0);
    let show = move |place: usize| {
        let Beat { is_guessed, is_checked, .. } = beats.read_value()[place];
        answered.guess.set(is_guessed);
        answered.check.set(is_checked);
        beat.set(place);
    };
    show(if std::mem::take(&mut *came_back.write_value()) { last } else { 0 });
    // An answer that is given with the pointer turns the slide too.
    let next_is_answered = move || {
        let next = beats.read_value().get(beat.get() + 1).cloned();
        let own = &beats.read_value()[beat.get()];
        next.is_some_and(|next| {
            (!own.is_guessed && answered.guess.get()) || (next.is_checked && answered.check.get())
        })
    };
    Effect::new(move |_| next_is_answered().then(|| *beat.write() += 1));
    let is_shown = move |place: usize| {
        if presentation.on.get() {
            beats.read_value()[beat.get()].blocks.contains(&place)
        } else {
            answered.guess.get() || step.guess().is_none_or(|(guess, _)| place <= guess)
        }
    };
    let blocks = step.blocks.iter().enumerate().map(|(place, own)| {
        let is_shown = memo(move || is_shown(place));
        move || is_shown.get().then(|| block(own, answered))
    });
    let blocks = blocks.collect_view();
    let views = memo(move || match step.guess().filter(|_| !answered.guess.get()) {
        Some((_, guess)) => guess.meanwhile.clone(),
        None => step.setup().map(|setup| setup.views.clone()).unwrap_or_default(),
    });
    let is_last_step = index + 1 == page.steps.len();
    let asks = move || {
        beats
            .read_value()
            .get(beat.get() + 1)
            .is_some_and(|next| !answered.guess.get() || next.is_checked)
    };
    let has_truth = Lab::get().draft.peek().data.generate.is_some();
    let turn = move |turn: Turn| match turn {
        Turn::Reveal if asks() => show(beat.get() + 1),
        Turn::Reveal => presentation.holds_back.update(|hidden| *hidden = !*hidden),
        Turn::Forward if beat.get() < last => show(beat.get() + 1),
        Turn::Forward if !is_last_step => go_to(&step_fragment(page, index + 1)),
        Turn::Back if beat.get() > 0 => show(beat.get() - 1),
        Turn::Back if index > 0 => {
            came_back.set_value(true);
            go_to(&step_fragment(page, index - 1));
        }
        Turn::Forward | Turn::Back => {}
    };
    let reveal = move || match presentation.holds_back.get() {
        _ if asks() => Some("Show the answer"),
        true => has_truth.then_some("Reveal the truth"),
        false => has_truth.then_some("Hide the truth"),
    };
    let place = format!(
        "Lesson {} of {} · step {} of {}",
        number + 1,
        COURSE.lessons.len(),
        index + 1,
        page.steps.len()
    );
    let place = Signal::stored(place);
    let (next, next_label) = match COURSE.lessons.get(number + 1) {
        _ if !is_last_step => (step_fragment(page, index + 1), "Next ›"),
        Some(lesson) => (step_fragment(lesson, 0), "Next lesson ›"),
        None => ("#/lessons".into(), "All lessons"),
    };
    let next = Signal::stored(next);
    let back = index.checked_sub(1).map(|index| step_fragment(page, index));
    let heading = NodeRef::<leptos::html::H2>::new();
    Effect::new(move |_| heading.get().map(|heading| heading.focus()));
    view! {
        <section class="text" aria-label="Lesson">
            <SlideText>
                <p class="note place">{place}</p>
                <h1>{page.title.as_str()}</h1>
                <h2 tabindex="-1" node_ref=heading>
                    {step.title.as_str()}
                </h2>
                {blocks}
                <nav class="actions" aria-label="Steps">
                    {back
                        .map(|back| {
                            view! {
                                <a class="button" href=back>
                                    "‹ Back"
                                </a>
                            }
                        })}
                    <a class="button" class:primary=answered.guess href=next>
                        {next_label}
                    </a>
                    <span class="actions onward">
                        <Onward />
                    </span>
                </nav>
                <details class="embed">
                    <summary>"Embed this step"</summary>
                    <Snippet
                        fragment=format!("#/embed?lesson={}&step={}", page.slug, index + 1)
                        title=step.title.clone()
                    />
                </details>
            </SlideText>
        </section>
        <Stage views>
            <Problem at="" />
        </Stage>
        <Show when=move || presentation.on.get()>
            <SlideBar
                place
                reveal=Signal::derive(reveal)
                on_turn=Callback::new(move |way| untrack(|| turn(way)))
            >
                <span class="actions onward">
                    <Onward />
                </span>
                <a hidden=move || !is_last_step || beat.get() < last href=next>
                    {next_label}
                </a>
            </SlideBar>
        </Show>
    }
}
