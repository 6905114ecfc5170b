//! A few things to try in the experiment that the lab opens with.

use crate::app::intake::Intake;
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::classroom::Brief;
use crate::experiment::{Study, starts};
use crate::split::{Shuffled, Splitter, WalkForward};
use leptos::prelude::*;

#[component]
pub fn FirstMoves() -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let draft = lab.draft;
    let opening = starts::opening();
    let honest = opening.runs[0].split.clone();
    let is_opening = memo(move || {
        let experiment = draft.get();
        draft.brief() == Brief::default()
            && experiment.data == opening.data
            && experiment.runs.len() == 1
    });
    let unpurged = Splitter::WalkForward(WalkForward {
        train: 300,
        test: 5,
        purge: Some(0),
        ..WalkForward::default()
    });
    let moves = [
        ("Shuffle the days", Splitter::Shuffled(Shuffled { folds: 5 })),
        ("Drop the purge", unpurged),
        ("Test it honestly", honest),
    ];
    let button = move |(label, split): (&'static str, Splitter)| {
        let own = split.clone();
        let is_made = move || (draft.get().runs[0].split == own).to_string();
        let make = move |_| draft.update(|experiment| experiment.runs[0].split = split.clone());
        view! {
            <button aria-pressed=is_made on:click=make>
                {label}
            </button>
        }
    };
    view! {
        <div
            class="actions moves"
            role="group"
            aria-label="First moves"
            hidden=move || !is_opening.get()
        >
            <span class="note">"Nothing can predict this series. Try:"</span>
            {moves.map(button)}
            <button on:click=move |_| {
                lab.set_study(Some(Study::Worlds(Default::default())))
            }>"Repeat it in 40 worlds"</button>
            <button on:click=move |_| intake.choose_files(false)>"Use my own file"</button>
        </div>
    }
}
