//! The student's side of homework: the ID, the count of tries, and the sealed test.

use crate::app::client::work::Job;
use crate::app::client::{Standing, marking};
use crate::app::controls::Segmented;
use crate::app::header::Header;
use crate::app::host::{self, busy, storage};
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::classroom::Brief;
use crate::classroom::homework::{self, HandIn, SEALED};
use crate::experiment::Experiment;
use crate::format;
use crate::score::Metric;
use crate::words::counted;
use crate::worker::tasks::Deflate;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const STUDENT: &str = "student";

/// What this browser remembers of one student's work on one homework.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Record {
    tried: BTreeSet<u64>,
    handed_in: Option<HandIn>,
}

pub fn last_student() -> Option<String> {
    storage::recall(STUDENT)
}

#[component]
pub fn SignIn(brief: Brief, student: RwSignal<Option<String>>) -> impl IntoView {
    let typed = RwSignal::new(String::new());
    let begin = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let id = homework::plain_id(&typed.read());
        storage::remember(STUDENT, &id);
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
                "Your ID sets your series. It stays in this browser and in the file that you hand \
                 in."
            </p>
        </main>
    }
}

#[component]
pub fn Homework(student: RwSignal<Option<String>>) -> impl IntoView {
    let lab = Lab::get();
    let id = student.get_untracked().unwrap_or_default();
    let key = StoredValue::new(format!("homework {id} {}", lab.draft.brief().title));
    let record = RwSignal::new(Record::default());
    // Another tab may have added to it.
    let change = move |edit: &dyn Fn(&mut Record)| {
        let mut latest =
            storage::recall(&key.read_value()).unwrap_or_else(|| record.get_untracked());
        edit(&mut latest);
        storage::remember(&key.read_value(), &latest);
        record.set(latest);
    };
    change(&|_| ());
    Effect::new(move |_| {
        let outcome = lab.results.outcome.get()?;
        let swept = lab.trials.tried.with(|tried| {
            tried
                .done
                .iter()
                .filter_map(|(variant, _)| variant.applied_to(outcome.experiment()).ok())
                .collect::<Vec<_>>()
        });
        let tried =
            || swept.iter().chain([outcome.experiment()]).flat_map(homework::configurations);
        change(&|record| record.tried.extend(tried()));
        Some(())
    });
    let deflated = lab.results.follow(move || {
        let shown = lab.shown()?;
        let tried = record.read().tried.len();
        Some(
            shown
                .engine()
                .detail(&Deflate { forecasts: shown.result().scored.forecasts.clone(), tried }),
        )
    });
    let standing = move || {
        let shown = lab.shown()?;
        let chance = (*deflated.get()?)?;
        Some(format!(
            "You have tried {}. Run {} has a Sharpe ratio of {} before costs. Deflated for your \
             tries, the confidence that it has any skill is {}.",
            counted(record.read().tried.len(), "configuration"),
            shown.run().name,
            format::score(Metric::Sharpe, shown.result().scored.card.model.get(Metric::Sharpe)),
            format::chance(chance)
        ))
    };
    let answer = RwSignal::new(None::<bool>);
    let id = StoredValue::new(id);
    let open = move |_| {
        let (shown, sees_signal) = untrack(|| Some((lab.shown()?, answer.get()?)))?;
        let question = format!(
            "The sealed test opens once. Your answer and run {} are then final.",
            shown.run().name
        );
        window().confirm_with_message(&question).ok().filter(|&sure| sure)?;
        let file = HandIn {
            homework: lab.draft.brief().title,
            student: id.get_value(),
            tried: record.read_untracked().tried.len(),
            sees_signal,
            experiment: Experiment {
                runs: vec![shown.run().clone()],
                study: None,
                ..shown.outcome.experiment().clone()
            },
        };
        // A model that cannot take the test must not use it up.
        busy::spawn(async move {
            match marking::mark(file.clone()).await {
                Ok(_) if !key.is_disposed() => change(&|record| {
                    record.handed_in = record.handed_in.take().or(Some(file.clone()))
                }),
                outcome => lab.draft.refusal.set(outcome.err()),
            }
        });
        Some(())
    };
    let handed_in = crate::app::memo::memo(move || record.read().handed_in.clone());
    let sealed = move || match handed_in.get() {
        Some(file) => view! { <Opened file /> }.into_any(),
        None => view! {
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
                    disabled=move || {
                        answer.get().is_none() || !lab.results.standing.read().is_current()
                    }
                    on:click=move |event| open(event).unwrap_or(())
                >
                    "Open the sealed test"
                </button>
            </div>
            <p class="note">
                {format!(
                    "It fits the chosen run's model on your whole series, and tests it on \
                     {SEALED} later periods that you have not seen.",
                )}
            </p>
        }
        .into_any(),
    };
    view! {
        <p class="note">
            "Student "{id.get_value()}". "<button class="link" on:click=move |_| student.set(None)>
                "Not you?"
            </button>
        </p>
        <ResultView of=deflated.standing>
            <p class="standing">{standing}</p>
        </ResultView>
        {sealed}
    }
}

#[component]
fn Opened(file: HandIn) -> impl IntoView {
    let file = StoredValue::new(file);
    let marked = RwSignal::new(None);
    Job::following(move || {
        let marking = marking::mark(file.get_value());
        Some(async move { marked.set(Some(marking.await)) })
    });
    let standing = Signal::derive(move || match marked.get() {
        None => Standing::InProgress,
        Some(marked) => marked.err().map_or(Standing::Current, Standing::Failed),
    });
    let outcome = move || {
        let (file, marks) = marked.get()?.ok()?;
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
    let save = move |_| {
        let file = file.read_value();
        host::download_json(&format!("homework-{}.json", file.student), &serde_json::json!(*file));
    };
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
