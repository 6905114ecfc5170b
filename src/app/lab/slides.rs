//! The lab as slides: the finding and a few words, beside one view at a time.

use super::stage::Stage;
use super::views::Headline;
use crate::app::fields::Problem;
use crate::app::memo::memo;
use crate::app::presentation::{Presentation, SlideBar, SlideText, Turn};
use crate::app::state::Lab;
use crate::course::View;
use leptos::prelude::*;

#[component]
pub fn Slides() -> impl IntoView {
    let lab = Lab::get();
    let holds_back = Presentation::get().holds_back;
    let slides = memo(move || {
        let mut slides = View::slides(&lab.draft.get(), &lab.draft.get().runs[lab.run()]);
        let trades = lab.results.layout.get().is_none_or(|layout| layout.scoring.changes_sign);
        slides.retain(|slide| trades || slide.view != View::Profit);
        slides
    });
    let wanted = RwSignal::new(0_usize);
    let index = memo(move || wanted.get().min(slides.read().len() - 1));
    let slide = memo(move || slides.read()[index.get()]);
    let has_truth =
        memo(move || lab.draft.get().data.generate.is_some() && !lab.draft.brief().homework);
    holds_back.set(true);
    // The claim is the question, and its truth the answer.
    let turn = move |turn: Turn| {
        let asks = has_truth.get() && slide.get().view == View::Claims;
        match turn {
            Turn::Reveal => holds_back.set(!holds_back.get()),
            Turn::Forward if asks && holds_back.get() => holds_back.set(false),
            Turn::Back if asks && !holds_back.get() => holds_back.set(true),
            Turn::Forward => wanted.set((index.get() + 1).min(slides.read().len() - 1)),
            Turn::Back => wanted.set(index.get().saturating_sub(1)),
        }
    };
    let place = move || format!("Slide {} of {}", index.get() + 1, slides.read().len());
    let reveal = move || {
        has_truth
            .get()
            .then(|| if holds_back.get() { "Reveal the truth" } else { "Hide the truth" })
    };
    view! {
        <section class="text" aria-label="Finding">
            <SlideText>
                <Headline />
                <h2>{move || slide.get().title}</h2>
                <p>{move || slide.get().text}</p>
            </SlideText>
        </section>
        <Stage views=Signal::derive(move || vec![slide.get().view])>
            <Problem at="" />
        </Stage>
        <SlideBar
            place=Signal::derive(place)
            reveal=Signal::derive(reveal)
            on_turn=Callback::new(move |way| untrack(|| turn(way)))
        />
    }
}
