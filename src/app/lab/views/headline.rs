//! The finding in a sentence, what is wrong with it, and how far the work has got.

use super::Badges;
use crate::app::client::{Standing, Status};
use crate::app::fields::{FixButton, MarkCause};
use crate::app::intake::Intake;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::app::uploads::Library;
use crate::format::{self, lower_first};
use crate::judge;
use crate::refusal::Fix;
use crate::run::Mark;
use crate::score::Metric;
use crate::words::{counted, listed};
use leptos::prelude::*;
use std::sync::Arc;

/// One result in words. All its parts are of the same outcome.
#[derive(Clone, PartialEq)]
struct Statement {
    sentence: String,
    marks: Vec<Mark>,
    fixes: Vec<Fix>,
    notes: Vec<String>,
}

impl Statement {
    /// Of the last outcome that was judged. Until there is one, it gives the bare score.
    fn of(lab: Lab) -> Option<Self> {
        let (shown, verdict) = lab.with_verdict().unzip();
        let shown = shown.or_else(|| lab.shown())?;
        let name = (shown.outcome.runs.len() > 1).then_some(&shown.run().name);
        let claim = || {
            judge::claim(
                &judge::subject(name),
                shown.metric(),
                shown.result().scored.card.model.get(shown.metric()),
            )
        };
        let (sentence, fixes) = verdict
            .map_or_else(|| (claim(), Vec::new()), |verdict| (verdict.sentence, verdict.fixes));
        Some(Self {
            sentence: sentence + &on_fresh_data(lab, &shown).unwrap_or_default(),
            marks: shown.result().plan.marks.clone(),
            fixes,
            notes: [winners(&shown), skipped(&shown)].into_iter().flatten().collect(),
        })
    }
}

fn on_fresh_data(lab: Lab, shown: &Shown) -> Option<String> {
    // The truth comes later than the verdict, and an unchanged run keeps its own.
    let is_same =
        |(known, _): &(Shown, _)| Arc::ptr_eq(&known.result().scored, &shown.result().scored);
    let (_, evidence) = lab.with_evidence().filter(is_same)?;
    let metric = shown.metric();
    let truth = shown.truth(&evidence.truth)?;
    let result = match metric {
        Metric::HitRatio => format!("call {}", format::rounded(metric, truth)),
        Metric::R2 | Metric::R2NoChange => format!("have {}", format::error_gain(truth)),
        _ => format!("score {}", format::rounded(metric, truth)),
    };
    Some(format!(" On fresh data the same models {result}."))
}

fn winners(shown: &Shown) -> Option<String> {
    let metric = shown.run().model.select()?.metric;
    Some(format!(
        "By {}, the winners validated at {}. Tested on what came next, the method scores {}.",
        lower_first(metric.label()),
        format::score(metric, shown.validated()?),
        format::score(metric, shown.result().scored.card.model.get(metric)?)
    ))
}

fn skipped(shown: &Shown) -> Option<String> {
    let skipped = Some(&shown.result().plan.skipped).filter(|skipped| !skipped.is_empty())?;
    Some(format!(
        "{} had no training row or no test row: {}.",
        counted(skipped.len(), "split"),
        listed(skipped.iter().map(|split| split + 1))
    ))
}

#[component]
pub fn Headline(#[prop(optional)] children: Option<Children>) -> impl IntoView {
    let lab = Lab::get();
    let statement = memo(move || Statement::of(lab));
    let marks = memo(move || statement.get().map(|statement| statement.marks).unwrap_or_default());
    let refused = move || lab.results.refusal.read().is_some();
    let sentence = move || match statement.get() {
        Some(statement) => statement.sentence,
        None if refused() => "No result yet".into(),
        None => "Working it out…".into(),
    };
    let ways_out = move || {
        let fixes = Some(statement.get()?.fixes).filter(|fixes| !fixes.is_empty())?;
        let buttons = fixes
            .into_iter()
            .map(|fix| {
                view! {
                    <FixButton fix />
                    " "
                }
            })
            .collect_view();
        Some(view! {
            <p class="warning ways">
                "Was that column really known on the date of its row? "{buttons}
            </p>
        })
    };
    let notes = move || {
        let note = |text| view! { <p class="note">{text}</p> };
        Some(statement.get()?.notes.into_iter().map(note).collect_view())
    };
    let cause = |mark| view! { <MarkCause mark /> };
    view! {
        <div class="headline">
            <ResultView of=lab.results.verdicts.standing>
                <h1 aria-live="polite">
                    {sentence}" "{move || view! { <Badges marks=marks.get() /> }}
                </h1>
                <div class="causes">
                    {move || marks.get().into_iter().map(cause).collect_view()}{ways_out}{notes}
                </div>
            </ResultView>
            {children.map(|children| children())}
            <Show when=move || {
                lab.results.standing.get() == Standing::OutOfDate && statement.read().is_some()
            }>
                <p class="warning">
                    <Show
                        when=refused
                        fallback=|| {
                            "This is an earlier result. The settings in the controls have not been run."
                        }
                    >
                        "This is the last good result. The "
                        <button class="link" on:click=|_| show_alert()>
                            "message"
                        </button>
                        " says why."
                    </Show>
                </p>
            </Show>
            <Progress />
        </div>
    }
}

fn show_alert() {
    document()
        .query_selector("[role=alert]")
        .into_iter()
        .flatten()
        .for_each(|alert| alert.scroll_into_view_with_bool(false));
}

#[component]
fn Progress() -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let reading = Library::get().progress;
    let results = lab.results;
    let state = memo(move || match (reading.get(), results.status.get()) {
        (Some(share), _) => Some((share, "Reading the data".to_owned())),
        (_, Status::Running { done, seconds, so_far }) => {
            let size =
                (seconds > 1.0).then(|| format!(", about {} in all", format::duration(seconds)));
            let so_far = so_far.map(|(metric, score)| {
                format!(". {} so far: {}", metric.label(), format::score(metric, score))
            });
            Some((
                done,
                format!("Fitting{}{}", size.unwrap_or_default(), so_far.unwrap_or_default()),
            ))
        }
        _ => (results.standing.read().is_current()
            && results.evidence.standing.get() == Standing::InProgress)
            .then(|| (1.0, "Checking it against luck and fresh data".into())),
    });
    let cancel = move |_| {
        intake.cancel();
        results.cancel();
    };
    let held = move || {
        let Status::Held { seconds } = results.status.get() else { return None };
        let text = seconds.map_or("Cancelled.".into(), |seconds| {
            format!("This will take about {}.", format::duration(seconds))
        });
        Some(view! {
            <div class="held" role="status">
                {text}
                <button class="primary" on:click=move |_| results.go_ahead(lab.draft.peek())>
                    "Run"
                </button>
            </div>
        })
    };
    view! {
        <Show when=move || state.read().is_some()>
            <div class="progress">
                <progress
                    aria-label="Progress"
                    value=move || state.get().map(|(share, _)| share)
                ></progress>
                <span>{move || state.get().map(|(_, text)| text)}</span>
                <button on:click=cancel>"Cancel"</button>
            </div>
        </Show>
        {held}
    }
}
