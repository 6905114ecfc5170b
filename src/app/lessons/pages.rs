//! The front page, the list of lessons and the teaching guide.

use super::blocks::{Answered, block};
use super::lesson::{Onward, start};
use super::progress::Progress;
use crate::app::classroom::{Handout, SiteAddress};
use crate::app::fields::Problem;
use crate::app::header::Header;
use crate::app::host::busy;
use crate::app::lab::Stage;
use crate::app::state::route::Route;
use crate::app::state::{address, recent};
use crate::app::work_list::WorkList;
use crate::course::{Assignment, Block, COURSE, Page, Step};
use crate::words::quoted;
use leptos::prelude::*;

#[component]
pub fn FrontPage() -> impl IntoView {
    let page = &COURSE.front;
    let step = &COURSE.front.steps[0];
    start(page, step);
    let all: Vec<_> = recent::all().into_iter().take(5).collect();
    let recent = (!all.is_empty()).then(|| {
        view! {
            <h2>"Recent work"</h2>
            <WorkList all />
        }
    });
    view! {
        <Header title=page.title.clone() />
        <main class="lesson front guided" aria-busy=busy::page_is_busy()>
            <section class="text" aria-label="Introduction">
                <div class="prose">
                    <h1>{page.title.as_str()}</h1>
                    <div inner_html=page.summary.as_str()></div>
                    <div class="actions">
                        <a class="button primary" href="#/lessons">
                            "Start the lessons"
                        </a>
                        <a class="button" href=Route::get().lab>
                            "Open the lab"
                        </a>
                        <a class="button" href=Route::get().check>
                            "Check your own backtest"
                        </a>
                    </div>
                    <h2>{step.title.as_str()}</h2>
                    {step.blocks.iter().map(|own| block(own, Answered::nothing())).collect_view()}
                    <span class="actions onward">
                        <Onward />
                    </span>
                    <div class="later">{recent}</div>
                </div>
            </section>
            <Stage views=step.setup().map(|setup| setup.views.clone()).unwrap_or_default()>
                <Problem at="" />
            </Stage>
        </main>
    }
}

#[component]
pub fn Contents(#[prop(optional)] missing: Option<String>) -> impl IntoView {
    let entry = |(index, lesson): (usize, &'static Page)| {
        let standing = match Progress::of(&lesson.slug) {
            Progress { finished: true, .. } => "✓ Done".into(),
            Progress { step: 0, .. } => String::new(),
            Progress { step, .. } => format!("At step {} of {}", step + 1, lesson.steps.len()),
        };
        view! {
            <li class="card">
                <span class="note">{format!("Lesson {}", index + 1)}<b>{standing}</b></span>
                <h2>
                    <a href=format!("#/lessons/{}", lesson.slug)>{lesson.title.as_str()}</a>
                </h2>
                <div inner_html=lesson.summary.as_str()></div>
            </li>
        }
    };
    view! {
        <Header title="Lessons".into() />
        <main class="page" aria-busy="false">
            <h1>"Lessons"</h1>
            {missing
                .map(|slug| {
                    view! {
                        <p class="problem" role="alert">
                            {format!("There is no lesson {}. Choose one below.", quoted(&slug))}
                        </p>
                    }
                })}
            <ol class="contents">{COURSE.lessons.iter().enumerate().map(entry).collect_view()}</ol>
        </main>
    }
}

fn assignment(assignment: &'static Assignment) -> impl IntoView {
    let brief = &assignment.brief;
    let experiment = COURSE.guide.assigned(assignment).ok()?;
    let fragment = if brief.homework {
        address::homework(&experiment, brief.clone())
    } else {
        address::fragment(&experiment, brief)
    };
    Some(view! {
        <section class="card assignment" aria-label=brief.title.as_str()>
            <div>
                <h3>{brief.title.as_str()}</h3>
                <p>{brief.task.as_str()}</p>
            </div>
            <Handout fragment=Signal::stored(fragment) />
        </section>
    })
}

#[component]
pub fn Guide() -> impl IntoView {
    let page = &COURSE.guide;
    let part = |block: &'static Block| match block {
        Block::Text(html) => view! { <div inner_html=html.as_str()></div> }.into_any(),
        Block::Assignment(own) => assignment(own).into_any(),
        _ => ().into_any(),
    };
    let section = |step: &'static Step| {
        view! {
            <h2>{step.title.as_str()}</h2>
            {step.blocks.iter().map(part).collect_view()}
        }
    };
    view! {
        <Header title="Teaching".into() />
        <main class="page prose" aria-busy="false">
            <h1>{page.title.as_str()}</h1>
            <div inner_html=page.summary.as_str()></div>
            <SiteAddress />
            {page.steps.iter().map(section).collect_view()}
        </main>
    }
}
