//! The student's side of homework: the ID, the count of tries, and the sealed test.

use super::record::{self, Record};
use crate::app::client::work::Job;
use crate::app::client::{Standing, marking};
use crate::app::controls::Segmented;
use crate::app::header::Header;
use crate::app::host::{self, busy};
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::app::uploads::Library;
use crate::classroom::Brief;
use crate::classroom::gradebook::Marked;
use crate::classroom::homework::{self, HandIn, SEALED};
use crate::experiment::Experiment;
use crate::format;
use crate::score::Metric;
use crate::words::counted;
use crate::worker::tasks::Deflate;
use leptos::prelude::*;

#[component]
pub fn SignIn(brief: Brief, student: RwSignal<Option<String>>) -> impl IntoView {
    let typed = RwSignal::new(String::new());
    let begin = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let id = homework::plain_id(&typed.read());
        record::remember_student(Some(&id));
        student.set(Some(id));
    };
    view! {
        <Header title="Homework".into() />
        <main class="page prose" aria-busy="false">
            <h1>{if brief.title.is_empty() { "Homework".into() } else { brief.title }}</h1>
            <p class="task">{brief.task}</p>
            <form class="actions" on:submit=begin>
                <label class="field">
                    <span>"Student ID"</span>
                    <input
                        type="text"
                        required
                        pattern=r".*\S.*"
                        maxlength="100"
                        on:input=move |event| typed.set(event_target_value(&event))
                    />
                </label>
                <button class="primary">"Begin"</button>
            </form>
            <p class="note">
                "Your ID stays in this browser and in the file that you hand \
                 in."
            </p>
        </main>
    }
}

/// The run that is chosen, as a file to hand in.
fn hand_in(lab: Lab, student: &str, record: Record) -> Option<HandIn> {
    let shown = untrack(|| lab.shown())?;
    let brief = lab.draft.brief();
    let work = record.work.get_untracked();
    Some(HandIn {
        homework: brief.title.clone(),
        student: student.into(),
        tried: work.tried.len(),
        sees_signal: false,
        answer: work.answer,
        brief: Some(brief),
        experiment: Experiment {
            runs: vec![shown.run().clone()],
            study: None,
            ..shown.outcome.experiment().clone()
        },
    })
}

fn download(file: &HandIn) {
    host::download_json(&format!("homework-{}.json", file.student), &serde_json::json!(file));
}

#[component]
pub fn Homework(student: String, on_leave: Callback<()>) -> impl IntoView {
    let lab = Lab::get();
    let brief = lab.draft.brief();
    let record = Record::open(&student, &brief, &lab.draft.peek());
    Effect::new(move |_| {
        let outcome = lab.results.outcome.get()?;
        let tried = lab.trials.tried.read();
        let swept = tried
            .done
            .iter()
            .filter_map(|(variant, _)| variant.applied_to(outcome.experiment()).ok());
        let all: Vec<_> = swept.chain([outcome.experiment().clone()]).collect();
        record.change(|work| work.tried.extend(all.iter().flat_map(homework::configurations)));
        Some(())
    });
    let tried = memo(move || record.work.read().tried.len());
    let standing = lab.results.follow(move || {
        let shown = lab.shown()?;
        let tried = tried.get();
        let chance = shown
            .engine()
            .detail(&Deflate { forecasts: shown.result().scored.forecasts.clone(), tried });
        Some(async move { Ok(standing_sentence(&shown, tried, chance.await?)) })
    });
    let is_edited = move || lab.draft.brief().is_broken_by(&lab.draft.get());
    let id = student.clone();
    let ending = match brief.withheld {
        Some(withheld) => {
            view! { <WrittenAnswer student record after=withheld.after /> }.into_any()
        }
        None => view! { <SealedTest student record /> }.into_any(),
    };
    view! {
        <p class="note">
            "Student "{id}". "<button class="link" on:click=move |_| on_leave.run(())>
                "Not you?"
            </button>
        </p>
        <Show when=is_edited>
            <p class="warning">
                "This differs from the assignment as it was set, and marking will say so. Open your instructor's link and file again."
            </p>
        </Show>
        <ResultView of=standing.standing>
            <p class="standing">{move || standing.get().map(|text| text.to_string())}</p>
        </ResultView>
        {ending}
    }
}

fn standing_sentence(shown: &Shown, tried: usize, chance: Option<f64>) -> String {
    let deflated = chance.map(|chance| {
        format!(
            " Run {} has a Sharpe ratio of {} before costs. Deflated for your tries, the \
             confidence that it has any skill is {}.",
            shown.run().label(),
            format::score(Metric::Sharpe, shown.result().scored.card.model.get(Metric::Sharpe)),
            format::chance(chance)
        )
    });
    format!("You have tried {}.{}", counted(tried, "configuration"), deflated.unwrap_or_default())
}

/// On the teacher's data only the teacher has the sealed dates, so a student may hand in again.
#[component]
fn WrittenAnswer(student: String, record: Record, after: String) -> impl IntoView {
    let lab = Lab::get();
    let is_ready = move || {
        lab.results.standing.read().is_current() && !record.work.read().answer.trim().is_empty()
    };
    let write = move |event| record.change(|work| work.answer = event_target_value(&event));
    let save = move |_| hand_in(lab, &student, record).iter().for_each(download);
    view! {
        <label class="field">
            <span>"Your answer"</span>
            <textarea
                rows="3"
                maxlength="2000"
                prop:value=record.work.get_untracked().answer
                on:input=write
            ></textarea>
        </label>
        <div class="actions">
            <button class="primary" disabled=move || !is_ready() on:click=save>
                "Download the file to hand in"
            </button>
            <span class="note">
                {format!(
                    "It holds your answer and the chosen run. Your instructor will test that run on the dates after {after}.",
                )}
            </span>
        </div>
    }
}

#[component]
fn SealedTest(student: String, record: Record) -> impl IntoView {
    let lab = Lab::get();
    let library = Library::get();
    let student = StoredValue::new(student);
    let answer = RwSignal::new(None::<bool>);
    let open = move || {
        let file = HandIn {
            sees_signal: answer.get_untracked()?,
            ..hand_in(lab, &student.read_value(), record)?
        };
        let run = file.experiment.runs[0].label();
        let question =
            format!("The sealed test opens once. Your answer and run {run} are then final.");
        window().confirm_with_message(&question).ok().filter(|&sure| sure)?;
        // A model that cannot take the test must not use it up.
        busy::spawn(async move {
            match marking::mark(library, file.clone()).await {
                Ok(_) => {
                    record.change(|work| work.handed_in = work.handed_in.take().or(Some(file)))
                }
                Err(refusal) => lab.draft.refusal.set(Some(refusal)),
            }
        });
        Some(())
    };
    let handed_in = memo(move || record.work.read().handed_in.clone());
    let note = move || {
        format!(
            "It fits the chosen run's model on your whole series, and tests it on {SEALED} later \
             periods that you have not seen."
        )
    };
    let is_ready = move || answer.get().is_some() && lab.results.standing.read().is_current();
    view! {
        {move || handed_in.get().map(|file| view! { <Opened file /> })}
        <Show when=move || handed_in.read().is_none()>
            <div class="actions">
                "My series holds"
                <Segmented
                    label="Your answer"
                    choices=&["No signal", "A signal"]
                    value=Signal::derive(move || answer.get().map_or(2, usize::from))
                    on_change=move |choice: usize| answer.set(Some(choice == 1))
                />
                <button
                    class="primary"
                    disabled=move || !is_ready()
                    on:click=move |_| open().unwrap_or(())
                >
                    "Open the sealed test"
                </button>
            </div>
            <p class="note">{note}</p>
        </Show>
    }
}

#[component]
fn Opened(file: HandIn) -> impl IntoView {
    let file = StoredValue::new(file);
    let library = Library::get();
    let marked = RwSignal::new(None);
    Job::following(move || {
        let marking = marking::mark(library, file.get_value());
        Some(async move { marked.set(Some(marking.await)) })
    });
    let standing = Signal::derive(move || match marked.get() {
        None => Standing::InProgress,
        Some(marked) => marked.err().map_or(Standing::Current, Standing::Failed),
    });
    let outcome = move || {
        let Marked { hand_in: file, marks } = marked.get()?.ok()?;
        Some(format!(
            "You answered “{}” after {}. In the sealed test your model had a Sharpe ratio of {} \
             and called {} of moves. Its backtest had claimed a Sharpe ratio of {}.",
            if file.sees_signal { "a signal" } else { "no signal" },
            counted(file.tried, "configuration"),
            format::score(Metric::Sharpe, marks.sealed_sharpe),
            format::score(Metric::HitRatio, marks.sealed_hit_ratio),
            format::score(Metric::Sharpe, marks.claimed_sharpe),
        ))
    };
    let save = move |_| download(&file.read_value());
    view! {
        <ResultView of=standing>
            <p role="status">
                <b>{outcome}</b>
            </p>
        </ResultView>
        <div class="actions">
            <button class="primary" on:click=save>
                "Download the file to hand in"
            </button>
        </div>
    }
}
