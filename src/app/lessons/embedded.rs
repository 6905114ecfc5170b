//! A lesson's step or a view of the lab on its own, for a frame in another page.

use super::blocks::{Answered, SliderBox, block};
use super::lesson::start;
use crate::app::fields::Problem;
use crate::app::host::{busy, site};
use crate::app::lab::{self, FileInput, Stage};
use crate::app::state::{Lab, address, route};
use crate::classroom::{Access, Brief};
use crate::course::{Block, COURSE, Slider, View};
use crate::refusal::{Refusal, Result};
use crate::words::from_key;
use leptos::prelude::*;

struct Contents {
    title: String,
    views: Vec<View>,
    controls: AnyView,
}

fn of_lesson(slug: &str, fragment: &str) -> Option<Contents> {
    let (_, page) = COURSE.lesson(slug)?;
    let step =
        page.steps.get(route::code(fragment, "step")?.parse::<usize>().ok()?.checked_sub(1)?)?;
    start(page, step);
    let controls =
        step.blocks.iter().filter(|own| matches!(own, Block::Slider(_) | Block::Options(_)));
    let controls = controls.map(|own| block(own, Answered::nothing())).collect_view().into_any();
    Some(Contents { title: step.title.clone(), views: step.setup()?.views.clone(), controls })
}

fn contents(fragment: &str) -> Result<Contents> {
    let unknown =
        || Refusal::new("This frame's address names no step or view. Copy its code again.");
    if let Some(slug) = route::code(fragment, "lesson") {
        return of_lesson(&slug, fragment).ok_or_else(unknown);
    }
    let view = route::code(fragment, "view").and_then(|key| from_key(&key)).ok_or_else(unknown)?;
    let experiment = address::experiment(fragment)?;
    let mut brief = Brief::default();
    if experiment.data.generate.is_none() {
        // The frame does not name its data, so no other file may stand in.
        brief.steps[0] = Access::Locked;
    }
    address::follow_focus(lab::provide(experiment, brief), fragment);
    let slider = route::parameter(fragment, "control").map(|setting| Slider {
        setting,
        also: Vec::new(),
        least: None,
        most: None,
    });
    let controls = slider.map(|slider| view! { <SliderBox slider /> }).into_any();
    Ok(Contents { title: "Hindsight".into(), views: vec![view], controls })
}

#[component]
pub fn Embedded(fragment: String) -> impl IntoView {
    let Contents { title, views, controls } = match contents(&fragment) {
        Ok(contents) => contents,
        Err(refusal) => {
            return view! {
                <main aria-busy="false">
                    <p class="problem" role="alert">
                        {refusal.message}
                    </p>
                </main>
            }
            .into_any();
        }
    };
    document().set_title(&title);
    let lab = Lab::get();
    let unlocked =
        move || address::fragment(&lab.draft.get(), &Brief::default()) + &address::focus(lab);
    view! {
        <main
            class="embedded"
            class:guided=fragment.contains("lesson=")
            aria-busy=busy::page_is_busy()
        >
            <Stage views>
                <Problem at="" />
            </Stage>
            <div class="prose">
                {controls} <a class="note" target="_blank" href=move || site::link_to(&unlocked())>
                    "Open in Hindsight"
                </a>
            </div>
            <FileInput />
        </main>
    }
    .into_any()
}
