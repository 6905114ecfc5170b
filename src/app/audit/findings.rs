//! What an audit found: its verdict, charts and checks.

use super::charts;
use super::tables::Tables;
use crate::app::charts::{Chart, Plot};
use crate::app::client::{Audited, Auditor};
use crate::app::presentation::Presentation;
use crate::app::result_view::ResultView;
use crate::audit::{Check, Figure};
use crate::course::View;
use leptos::prelude::*;
use std::sync::Arc;

fn chart(
    auditor: Auditor,
    plot: impl Fn(&Arc<Audited>) -> Option<Plot> + Send + Sync + 'static,
) -> AnyView {
    let plot =
        crate::app::memo::memo_unless(Box::new(move || plot(&auditor.audited.get()?)), |_, _| {
            false
        });
    view! {
        <div class="card" hidden=move || plot.read().is_none()>
            <ResultView of=auditor.standing>
                <Chart plot />
            </ResultView>
        </div>
    }
    .into_any()
}

/// One of an audit's views on its own. It is empty where there is no audit.
pub fn named(name: View) -> AnyView {
    let Some(auditor) = Auditor::get() else { return ().into_any() };
    let presentation = Presentation::get();
    match name {
        View::Tries => chart(auditor, charts::tries),
        View::BestByLuck => {
            chart(auditor, move |own| charts::by_luck(own, !presentation.hides_truth()))
        }
        View::Halves => chart(auditor, |own| charts::halves(own)),
        _ => view! { <Checks auditor unfolded=false /> }.into_any(),
    }
}

#[component]
fn Checks(auditor: Auditor, unfolded: bool) -> impl IntoView {
    let line = move |Check { title, passed, value, note, method, .. }: Check| {
        let (sign, said) = match passed {
            Some(true) => ("✓", "Passed"),
            Some(false) => ("✗", "Failed"),
            None => ("·", "Noted"),
        };
        view! {
            <li>
                <details open=unfolded>
                    <summary>
                        <span
                            class=format!("sign {}", said.to_lowercase())
                            role="img"
                            aria-label=said
                        >
                            {sign}
                        </span>
                        <span>{title}<small>{note}</small></span>
                        <b>{value}</b>
                    </summary>
                    <p class="note">{method}</p>
                </details>
            </li>
        }
    };
    view! {
        <div class="card">
            <ResultView of=auditor.standing>
                <h3>"The checks "<small hidden=unfolded>"Each opens to its method"</small></h3>
                <ul class="checks" aria-label="Checks" tabindex="0">
                    {move || {
                        auditor
                            .audited
                            .get()
                            .map(|own| own.findings.checks.iter().cloned().map(line).collect_view())
                    }}
                </ul>
            </ResultView>
        </div>
    }
}

#[component]
pub fn Verdict(auditor: Auditor) -> impl IntoView {
    let words =
        move |part: fn(&Audited) -> String| move || auditor.audited.get().map(|own| part(&own));
    let detail = words(|own| {
        let truth = own.findings.figure(Figure::TrueSharpe).map(|truth| {
            format!(
                " On fresh data from the same world it has {}.",
                Figure::TrueSharpe.write(truth)
            )
        });
        own.findings.detail.clone() + &truth.unwrap_or_default()
    });
    let waiting = move || {
        if auditor.refusal.read().is_some() { "No result yet" } else { "Working it out…" }
    };
    let headline = words(|own| own.findings.headline.clone());
    // The reader's guesses that change values.
    let guesses = move || {
        let files = auditor.files.get()?;
        let all = files
            .loaded
            .readings
            .iter()
            .flat_map(|reading| &reading.notices)
            .filter(|notice| notice.undo.is_some());
        Some(all.map(|notice| view! { <p class="note">{notice.text.clone()}</p> }).collect_view())
    };
    let notes = move || {
        auditor.audited.get().map(|own| {
            own.findings
                .notes
                .iter()
                .map(|note| view! { <p class="note">{note.clone()}</p> })
                .collect_view()
        })
    };
    view! {
        <div class="headline verdict">
            <ResultView of=auditor.standing>
                <h1 aria-live="polite">{move || headline().unwrap_or_else(|| waiting().into())}</h1>
                <p class="detail">{detail}</p>
                {guesses}
                {notes}
            </ResultView>
        </div>
    }
}

/// With `unfolded`, each check shows its method.
#[component]
pub fn AllFindings(auditor: Auditor, unfolded: bool) -> impl IntoView {
    view! {
        <Show when=move || auditor.audited.read().is_some()>
            <h2 class="spoken">"Findings"</h2>
            <div class="pair findings">
                {named(View::Tries)} {named(View::BestByLuck)}
                {chart(auditor, charts::beside_outcomes)} {named(View::Halves)}
                <Checks auditor unfolded />
            </div>
            <ResultView of=auditor.standing>
                <Tables findings=auditor.audited.into() />
            </ResultView>
        </Show>
    }
}
