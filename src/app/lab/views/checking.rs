//! The ways from the lab to Check a backtest, and the tests of accuracy.

use super::Answer;
use crate::app::audit::tests_table;
use crate::app::controls::DataTable;
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::audit::{Audit, Holds, Settings, propose};
use crate::worker::tasks::TestAccuracy;
use leptos::prelude::*;

/// A link that would leave a class's locks behind is not offered.
fn is_free(lab: Lab) -> bool {
    !lab.draft.brief().restricts()
}

/// Where a file looks like a backtest that was made elsewhere.
#[component]
pub fn CheckOffer() -> impl IntoView {
    let lab = Lab::get();
    let data = crate::app::memo::memo(move || lab.draft.get().data.clone());
    move || {
        let data = Some(data.get()).filter(|data| is_free(lab) && !data.first.file.is_empty())?;
        let summary = lab.results.summary.get().filter(|_| lab.results.files.read().is_some())?;
        let holds = propose::plainly(&summary)?;
        let what = match holds {
            Holds::Forecasts => "forecasts with their outcomes",
            Holds::Positions => "positions with their asset",
            _ => "the returns of strategies",
        };
        Some(view! {
            <section class="card offer" aria-label="Check it instead">
                <div class="actions spread">
                    <p>
                        {format!(
                            "This file looks like {what}. The lab fits a new model to it, and does not judge yours.",
                        )}
                    </p>
                    <a
                        class="button primary"
                        href=Audit::new(data, propose::settings(&summary, holds)).fragment()
                    >
                        "Check it as a backtest"
                    </a>
                </div>
            </section>
        })
    }
}

/// Opens the lab's runs, or the `candidates` of the run in focus, as so many tries.
#[component]
pub fn CheckLink(#[prop(optional)] candidates: bool) -> impl IntoView {
    let lab = Lab::get();
    let link = move || {
        let experiment = lab.draft.get();
        let candidates = candidates.then(|| experiment.runs[lab.run()].name.clone());
        Audit::beside(&experiment, Settings { candidates, ..Settings::default() }).fragment()
    };
    let label = if candidates {
        "Is the best candidate more than luck? Check them all"
    } else {
        "Is the best run more than luck? Check them all"
    };
    is_free(lab).then(|| {
        view! {
            <p class="note screen">
                <a href=link>{label}</a>
            </p>
        }
    })
}

#[component]
pub fn AccuracyTests() -> impl IntoView {
    let lab = Lab::get();
    let found = lab.results.follow(move || {
        let shown = lab.shown()?;
        let forecasts = shown.outcome.runs.iter().map(|run| run.scored.forecasts.clone()).collect();
        let answer = shown.engine().detail(&TestAccuracy { forecasts });
        Some(async move { Ok(Answer { shown, value: answer.await? }) })
    });
    let rows = Signal::derive(move || {
        let found = found.get()?;
        let Answer { shown, value } = &*found;
        let marked = |name: &String| {
            let run = shown.outcome.experiment().run_named(name).ok();
            format!(
                "{name}{}",
                run.map(|run| super::warnings(&shown.outcome.runs[run].plan.marks))
                    .unwrap_or_default()
            )
        };
        let own = value
            .iter()
            .filter(|test| [&test.run, &test.against].contains(&&shown.run().name))
            .cloned();
        let own = own.map(|test| crate::score::accuracy::Comparison {
            run: marked(&test.run),
            against: marked(&test.against),
            ..test
        });
        Some(own.collect::<Vec<_>>()).filter(|tests| !tests.is_empty()).map(tests_table)
    });
    view! {
        <ResultView of=found.standing>
            <Show when=move || rows.read().is_some()>
                <h3>"Tests of squared errors"</h3>
                <DataTable label="Tests" rows />
                <p class="note">
                    "A positive statistic favours the first. Diebold–Mariano asks whether one is more accurate. Clark–West asks only whether the extra features carry information."
                </p>
            </Show>
        </ResultView>
    }
}
