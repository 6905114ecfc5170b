//! One table for a whole class's files.

use crate::app::controls::{DataTable, TableRows};
use crate::app::host;
use crate::app::intake::Intake;
use crate::app::state::Lab;
use crate::classroom::marking::{self, Marked};
use crate::experiment::changes::Part;
use crate::format;
use crate::score::Metric;
use crate::words::{counted, key_of};
use leptos::prelude::*;

const HEADER: [&str; 11] = [
    "Student",
    "Answer",
    "Truth",
    "Tried",
    "Claimed Sharpe",
    "Deflated",
    "Sealed Sharpe",
    "True Sharpe",
    "Backtest",
    "Flags",
    "Run",
];

fn row((name, outcome): &Marked) -> Vec<String> {
    let (file, marks) = match outcome {
        Ok(marked) => marked,
        Err(refusal) => return vec![format!("{name}\n⚠ {refusal}")],
    };
    let sharpe = |value| format::score(Metric::Sharpe, value);
    let verdict = if file.sees_signal == marks.signal.is_some() { "right" } else { "wrong" };
    vec![
        format!("{}\n{}", file.student, file.homework),
        format!("{}\n{verdict}", if file.sees_signal { "Signal" } else { "None" }),
        marks.signal.as_ref().map_or("None".into(), |feature| format!("Signal in {feature}")),
        file.tried.to_string(),
        sharpe(marks.claimed_sharpe),
        marks.deflated_sharpe.map_or(format::BLANK.into(), format::chance),
        sharpe(marks.sealed_sharpe),
        sharpe(marks.true_sharpe),
        format::upper_first(&key_of(&marks.finding).replace('-', " ")),
        marks.flags.iter().map(|flag| format!("⚠ {flag} ")).collect(),
        "Open".into(),
    ]
}

#[component]
pub fn Marking() -> impl IntoView {
    let draft = Lab::get().draft;
    let intake = Intake::get();
    let marking = intake.marking;
    let open = move |(index, _): (usize, usize)| {
        let outcome = marking.read_untracked().0[index].1.clone();
        draft.open("", Part::ALL, outcome.map(|(file, _)| file.experiment));
    };
    let progress = move || {
        marking.with(|(done, all)| format!("Marked {} of {}", done.len(), counted(*all, "file")))
    };
    let close = move |_| {
        intake.cancel();
        marking.set(Default::default());
    };
    view! {
        <Show when=move || { marking.read().1 > 0 }>
            <section class="card review" aria-label="Marking">
                <header>
                    <h2>{progress}</h2>
                    <div class="actions">
                        <button on:click=move |_| host::download(
                            "marks.csv",
                            &host::blob(&marking::csv(&marking.read().0)),
                        )>"Download marks"</button>
                        <button on:click=close>"Close"</button>
                    </div>
                </header>
                <DataTable
                    label="Marks"
                    rows=Signal::derive(move || Some(
                        TableRows::new(&HEADER, marking.read().0.iter().map(row))
                            .opening(&[HEADER.len() - 1]),
                    ))
                    page_size=100
                    on_open=Callback::new(open)
                />
                <p class="note">
                    "All but the answer and the count of tries is computed afresh, and before \
                     costs. A browser keeps no secret from a determined student."
                </p>
            </section>
        </Show>
    }
}
