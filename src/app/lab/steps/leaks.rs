//! The wrong things that a run can do on purpose, each with what it costs.

use crate::app::controls::Switch;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::experiment::{Family, Leak, ModelPath};
use crate::format;
use crate::score::{Metric, Paired};
use crate::worker::tasks::CostOf;
use leptos::prelude::*;

#[component]
pub fn Leaks(run: usize) -> impl IntoView {
    let lab = Lab::get();
    let leaks = memo(move || {
        lab.draft.get().runs.get(run).map(|run| run.leaks.clone()).unwrap_or_default()
    });
    let has_vintages =
        memo(move || lab.results.layout.read().as_ref().is_some_and(|layout| layout.has_vintages));
    let applies = move |leak: Leak| {
        let Some(model) = lab.draft.model(&ModelPath::of_run(run)) else { return false };
        match leak {
            Leak::RevisedData => has_vintages.get(),
            Leak::SelectOnTest => model.select().is_some(),
            Leak::StackInSample => {
                model.walk().iter().any(|(_, inner)| matches!(inner.family, Family::Stack(_)))
            }
            _ => true,
        }
    };
    let entry = move |leak: Leak| {
        let on = memo(move || leaks.read().contains(&leak));
        let toggle = move |on: bool| {
            let chosen: Vec<_> =
                Leak::ALL
                    .into_iter()
                    .filter(|other| {
                        if *other == leak { on } else { leaks.read_untracked().contains(other) }
                    })
                    .collect();
            lab.draft.update(|experiment| experiment.runs[run].leaks = chosen);
        };
        view! {
            <div class="leak" hidden=move || !applies(leak) && !on.get()>
                <Switch label=leak.label() on on_change=toggle />
                <p class="help">{leak.help()}</p>
                <Show when=move || on.get()>
                    <Cost leak run />
                </Show>
            </div>
        }
    };
    view! {
        <details class="step" open=!leaks.read_untracked().is_empty()>
            <summary>
                <h2>"Leak on purpose"</h2>
            </summary>
            {Leak::ALL.map(entry)}
        </details>
    }
}

fn cost_sentence(leak: Leak, metric: Metric, paired: &Paired) -> String {
    let [leaky, honest, gap, doubt] = format::paired(metric, paired);
    if paired.scores[0] == paired.scores[1] {
        return format!("Nothing changes here: {honest} either way. {}", leak.needs());
    }
    if paired.difference(metric).is_none() {
        return format!("{} is not defined for both.", metric.label());
    }
    let interval = paired.interval.get(metric);
    let doubt = interval.map(|_| format!(" ({doubt})")).unwrap_or_default();
    let verdict = if interval.is_some_and(|interval| interval.contains(0.0)) {
        " That could be nil."
    } else {
        ""
    };
    format!(
        "{} {leaky}, against {honest} for the honest twin: {gap}{doubt}.{verdict}",
        metric.label()
    )
}

#[component]
fn Cost(leak: Leak, run: usize) -> impl IntoView {
    let lab = Lab::get();
    let cost = lab.results.follow(move || {
        let shown = lab.shown().filter(|shown| shown.run().has(leak))?;
        let forecasts = shown.result().scored.forecasts.clone();
        let paired = shown.engine().detail(&CostOf { leak, run: shown.index, forecasts });
        Some(async move { Ok(cost_sentence(leak, shown.metric(), &paired.await?)) })
    });
    let text = move || cost.get().map_or("Measuring its cost…".into(), |text| text.to_string());
    let pin_twin = move |_| lab.add_run(lab.draft.peek().runs[run].without(leak));
    view! {
        <ResultView of=cost.standing>
            <p class="warning">
                {text}" "<button class="link" on:click=pin_twin>
                    "Pin the twin"
                </button>
            </p>
        </ResultView>
    }
}
