//! One table and one chart for a whole class's files.

use crate::app::charts::{Anchor, Axis, Chart, Ink, Layer, Plot, Stamp};
use crate::app::controls::{DataTable, TableRows};
use crate::app::host;
use crate::app::intake::Intake;
use crate::app::memo::memo_unless;
use crate::app::state::Lab;
use crate::app::uploads::Library;
use crate::classroom::gradebook::{self, Entry, Marked};
use crate::classroom::homework::HandIn;
use crate::experiment::changes::Part;
use crate::format::{self, lower_first};
use crate::score::Metric;
use crate::stats::median;
use crate::words::{counted, key_of};
use itertools::Itertools;
use leptos::context::Provider;
use leptos::prelude::*;
use std::sync::Arc;

fn marked(entries: &[Entry]) -> impl Iterator<Item = &Marked> {
    entries.iter().flat_map(|entry| &entry.outcome)
}

fn row(entry: &Entry) -> Vec<String> {
    let marked = match &entry.outcome {
        Ok(marked) => marked,
        Err(refusal) => return vec![format!("{}\n⚠ {refusal}", entry.file)],
    };
    let Marked { hand_in, marks } = marked;
    let answer = marked.is_right().map(|is_right| {
        format!(
            "{}\n{}",
            if hand_in.sees_signal { "Signal" } else { "None" },
            if is_right { "right" } else { "wrong" }
        )
    });
    let truth = marked.has_signal().map(|_| {
        marks.signal.as_ref().map_or("None".into(), |feature| format!("Signal in {feature}"))
    });
    let score = |value| {
        format!("{}\n{}", format::score(marks.metric, value), lower_first(marks.metric.label()))
    };
    let words = if hand_in.answer.is_empty() {
        hand_in.homework.clone()
    } else {
        format!("{}: {}", hand_in.homework, hand_in.answer)
    };
    vec![
        format!("{}\n{words}", hand_in.student),
        answer.unwrap_or_default(),
        truth.unwrap_or_default(),
        hand_in.tried.to_string(),
        score(marks.claimed),
        marks.deflated_sharpe.map_or(format::BLANK.into(), format::chance),
        score(marks.sealed),
        format::score(Metric::Sharpe, marks.true_sharpe),
        format::upper_first(&key_of(&marks.finding).replace('-', " ")),
        marks.flags.iter().map(|flag| format!("⚠ {flag} ")).collect(),
        if hand_in.withheld().is_some() { "Open on all dates" } else { "Open" }.into(),
    ]
}

fn table(entries: &[Entry]) -> TableRows {
    let has_mystery = marked(entries).any(|marked| marked.has_signal().is_some());
    let [answer, truth, sharpe] =
        if has_mystery { ["Answer", "Truth", "True Sharpe"] } else { [""; 3] };
    let header = [
        "Student", answer, truth, "Tried", "Claimed", "Deflated", "Sealed", sharpe, "Backtest",
        "Flags", "Run",
    ];
    TableRows::new(&header, entries.iter().map(row)).opening(&[header.len() - 1])
}

/// Each student's claim against their sealed score, for the homework that was handed in last.
fn class_chart(entries: &[Entry]) -> Option<Plot> {
    const MOST_NAMED: usize = 12;
    let last = marked(entries).last()?;
    let metric = last.marks.metric;
    let is_alike =
        |own: &&Marked| own.hand_in.homework == last.hand_in.homework && own.marks.metric == metric;
    let placed = marked(entries)
        .filter(is_alike)
        .filter_map(|own| Some((own, [own.marks.claimed?, own.marks.sealed?])))
        .collect_vec();
    let (low, high) = placed.iter().flat_map(|(_, point)| *point).minmax().into_option()?;
    let mut layers = vec![
        Layer::segments(Ink::Muted, [[[low, low], [high, high]]])
            .dashed()
            .named("Sealed score equals claim"),
    ];
    for (ink, name, is_flagged) in [(Ink::Train, "Student", false), (Ink::Leak, "Flagged", true)] {
        let own =
            placed.iter().filter(|(own, _)| own.marks.flags.is_empty() != is_flagged).collect_vec();
        let note = |(own, [claimed, sealed]): &&(&Marked, [f64; 2])| {
            format!(
                "{} claimed {} and scored {}",
                own.hand_in.student,
                format::score(metric, *claimed),
                format::score(metric, *sealed)
            )
        };
        let points = own.iter().map(|(_, point)| *point);
        let dots = if is_flagged { Layer::rings(ink, points) } else { Layer::dots(ink, points) };
        layers.push(dots.sized(5.0).named(name).noted(own.iter().map(note)));
    }
    for (own, point) in placed.iter().filter(|_| placed.len() <= MOST_NAMED) {
        layers.push(
            Layer::text(Ink::Muted, Anchor::Middle, *point, &own.hand_in.student)
                .raised(13.0)
                .optional(),
        );
    }
    let [claimed, sealed] =
        [0, 1].map(|axis| median(&placed.iter().map(|(_, point)| point[axis]).collect_vec()));
    let short =
        placed.iter().filter(|(_, [claimed, sealed])| metric.beats(*claimed, *sealed)).count();
    let summary = format!(
        "The typical claim is {}, and the typical sealed score {}. {short} of {} did worse than \
         they claimed.",
        format::score(metric, claimed),
        format::score(metric, sealed),
        placed.len()
    );
    let axis =
        |word: &str| Axis::score(metric).titled(&format!("{word} {}", lower_first(metric.label())));
    Some(
        Plot::new(
            "The class: claimed against sealed",
            summary,
            axis("Claimed"),
            axis("Sealed"),
            layers,
        )
        .tall(300.0),
    )
}

fn opened(hand_in: &HandIn) -> String {
    let whole = hand_in
        .withheld()
        .map(|_| " It now runs on the sealed dates too, so its score is not the claim.");
    format!("Opened the run of {}.{}", hand_in.student, whole.unwrap_or_default())
}

#[component]
pub fn Marking(on_open: Callback<()>) -> impl IntoView {
    let draft = Lab::get().draft;
    let book = Intake::get().gradebook;
    book.mark(Library::get());
    let entries = memo_unless(
        Box::new(move || Arc::new(gradebook::cross_checked(book.entries.get()))),
        |_, _| false,
    );
    let open = move |(index, _): (usize, usize)| {
        let outcome = entries.get_untracked()[index].outcome.clone();
        let done = outcome.as_ref().map(|marked| opened(&marked.hand_in)).unwrap_or_default();
        on_open.run(());
        draft.open(&done, Part::ALL, outcome.map(|marked| marked.hand_in.to_mark()));
    };
    let progress = move || {
        format!(
            "Marked {} of {}",
            marked(&entries.read()).count(),
            counted(book.pile.read().files.len(), "file")
        )
    };
    let save = move |_| host::download("marks.csv", &host::blob(&gradebook::csv(&entries.read())));
    let clear = move |_| {
        let pile = book.pile.get_untracked();
        book.change(|pile| *pile = Default::default());
        draft.did("Cleared the marks.".into(), move || book.change(|now| now.clone_from(&pile)));
    };
    let card = NodeRef::<leptos::html::Section>::new();
    Effect::new(move |_| {
        book.pile.track();
        card.get().map(|card| host::bring_into_view(&card))
    });
    view! {
        <Show when=move || book.pile.read().is_open>
            <section class="card review" aria-label="Marking" node_ref=card>
                <header>
                    <h2>{progress}</h2>
                    <div class="actions">
                        <button
                            disabled=move || entries.read().len() != book.pile.read().files.len()
                            on:click=save
                        >
                            "Download marks"
                        </button>
                        <button on:click=clear>"Clear"</button>
                        <button on:click=move |_| {
                            book.change(|pile| pile.is_open = false)
                        }>"Close"</button>
                    </div>
                </header>
                <Provider value=Stamp(Signal::stored(String::new()))>
                    <Chart plot=Signal::derive(move || class_chart(&entries.read())) />
                </Provider>
                <DataTable
                    label="Marks"
                    rows=Signal::derive(move || Some(table(&entries.read())))
                    page_size=100
                    on_open=Callback::new(open)
                />
                <p class="note">
                    "All but the answer and the count of tries is computed afresh, and before costs. Drop more files to add them."
                </p>
            </section>
        </Show>
    }
}
