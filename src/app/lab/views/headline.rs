//! The finding in a sentence, what is wrong with it, and how far the work has got.

use super::Badges;
use crate::app::client::Status;
use crate::app::fields::{FixButton, MarkCause};
use crate::app::intake::Intake;
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::app::uploads::Library;
use crate::format::{self, lower_first};
use crate::score::Metric;
use crate::words::{counted, listed};
use leptos::prelude::*;

/// The engine's verdict. Until the first is in, the bare score.
fn sentence(lab: Lab) -> Option<String> {
    lab.with_verdict().map(|(_, verdict)| verdict.sentence).or_else(|| {
        let shown = lab.shown()?;
        let name = (shown.outcome.runs.len() > 1).then_some(&shown.run().name);
        Some(crate::judge::claim(
            name,
            shown.metric(),
            shown.result().scored.card.model.get(shown.metric()),
        ))
    })
}

fn on_fresh_data(lab: Lab) -> Option<String> {
    let (shown, evidence) = lab.with_evidence()?;
    let metric = shown.metric();
    let truth = shown.truth(&evidence.truth)?;
    let result = match metric {
        Metric::HitRatio => format!("call {}", format::rounded(metric, truth)),
        Metric::R2 | Metric::R2NoChange => format!("have {}", format::error_gain(truth)),
        _ => format!("score {}", format::rounded(metric, truth)),
    };
    Some(format!(" On fresh data the same models {result}."))
}

#[component]
pub fn Headline(#[prop(optional)] children: Option<Children>) -> impl IntoView {
    let lab = Lab::get();
    let marks = memo(move || {
        lab.shown().map(|shown| shown.result().plan.marks.clone()).unwrap_or_default()
    });
    let cause = |mark| view! { <MarkCause mark /> };
    let ways_out = move || {
        let fixes = lab
            .with_verdict()
            .filter(|_| !lab.results.verdicts.stale.get() && !lab.results.is_behind())?
            .1
            .fixes;
        let buttons = fixes
            .iter()
            .map(|fix| {
                view! {
                    <FixButton fix=fix.clone() />
                    " "
                }
            })
            .collect_view();
        (!fixes.is_empty()).then(|| {
            view! {
                <p class="warning ways">
                    "Was that column really known on the date of its row? "{buttons}
                </p>
            }
        })
    };
    let skipped = move || {
        let skipped = lab.shown()?.result().plan.skipped.clone();
        let text = format!(
            "{} had no training row or no test row: {}.",
            counted(skipped.len(), "split"),
            listed(skipped.iter().map(|split| split + 1))
        );
        (!skipped.is_empty()).then(|| view! { <p class="note">{text}</p> })
    };
    let winners = move || {
        let shown = lab.shown()?;
        let metric = shown.run().model.select()?.metric;
        let [validated, tested] =
            [shown.validated()?, shown.result().scored.card.model.get(metric)?]
                .map(|score| format::score(metric, score));
        Some(view! {
            <p class="note">
                {format!(
                    "By {}, the winners validated at {validated}. Tested on what came next, the \
                     method scores {tested}.",
                    lower_first(metric.label()),
                )}
            </p>
        })
    };
    let refused = move || lab.results.refusal.read().is_some();
    view! {
        <div class="headline">
            <h1
                aria-live="polite"
                class:stale=move || lab.results.is_behind() || lab.results.verdicts.stale.get()
            >
                {move || {
                    sentence(lab)
                        .unwrap_or_else(|| {
                            if refused() { "No result yet" } else { "Working it out…" }.into()
                        })
                }}
                <span class:stale=lab.results.evidence.stale>{move || on_fresh_data(lab)}</span>
                " "
                {move || view! { <Badges marks=marks.get() /> }}
            </h1>
            <div class="causes">
                {move || marks.get().into_iter().map(cause).collect_view()} {ways_out}
                {children.map(|children| children())} {winners} {skipped}
                <Show when=move || refused() && lab.results.outcome.read().is_some()>
                    <p class="warning">
                        "This is the last good result. The "
                        <button class="link" on:click=|_| show_alert()>
                            "message"
                        </button>" says why."
                    </p>
                </Show>
            </div>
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
        _ => results
            .evidence
            .stale
            .get()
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
