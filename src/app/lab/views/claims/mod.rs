//! What each run claims, beside the truth. One view serves pinned runs, many worlds and sweeps.

mod rows;
mod sweep;

use super::Taught;
use crate::app::charts::Chart;
use crate::app::client::Standing;
use crate::app::client::trials::Trials;
use crate::app::controls::{Select, choices_of};
use crate::app::fields::Problem;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::course::Comparison;
use crate::experiment::{Study, Worlds};
use crate::score::Metric;
use crate::words::{counted, from_key, key_of};
use leptos::prelude::*;

#[component]
pub fn Claims() -> impl IntoView {
    let lab = Lab::get();
    let draft = lab.draft;
    let trials = lab.trials;
    let study = memo(move || {
        draft
            .get()
            .study
            .clone()
            .filter(|study| matches!(study, Study::Worlds(_) | Study::Sweep(_)))
    });
    const ALL: &[Comparison] =
        &[Comparison::Truth, Comparison::Luck, Comparison::Interval, Comparison::Baselines];
    let beside = use_context::<Taught>().map_or(ALL, |taught| taught.0);
    let plot = Signal::derive(move || {
        let shown = lab.shown()?;
        Some(
            match (
                &shown.outcome.experiment().study,
                lab.with_evidence().zip(lab.results.evidence.get()),
            ) {
                (Some(Study::Worlds(_)), _) => rows::worlds(&shown, &trials.tried.read(), beside),
                (Some(Study::Sweep(sweep)), _) => sweep::plot(&shown, sweep, &trials.tried.read()),
                (_, Some(((judged, _), evidence))) => rows::runs(&judged, &evidence.runs, beside),
                (_, None) => rows::runs(&shown, &[], beside),
            },
        )
    });
    let standing = memo(move || {
        if study.read().is_some() {
            trials.standing.get()
        } else if lab.results.evidence.get().is_some()
            || lab.results.evidence.standing.get() != Standing::InProgress
        {
            lab.results.evidence.standing.get()
        } else {
            // The claims alone are drawn until the first intervals are in.
            lab.results.standing.get()
        }
    });
    let open = move |index: usize| {
        let variant =
            trials.tried.read_untracked().done.get(index).map(|(variant, _)| variant.clone());
        if let Some(variant) = variant {
            draft.replace(variant.applied_to(&draft.peek()));
        }
    };
    let worlds =
        move || if let Some(Study::Worlds(worlds)) = study.get() { Some(worlds) } else { None };
    let more_worlds = move |_| {
        let more = Worlds::default();
        lab.set_study(Some(Study::Worlds(
            worlds().map_or(more.clone(), |old| Worlds { count: old.count + more.count, ..old }),
        )));
    };
    let is_sweep = memo(move || matches!(study.get(), Some(Study::Sweep(_))));
    let metrics = Signal::derive(move || {
        let scoring = lab.shown().map(|shown| shown.layout().scoring);
        choices_of(
            Metric::ALL.into_iter().filter(|&metric| {
                metric != Metric::Correlation
                    && scoring.is_some_and(|scoring| scoring.defines(metric))
            }),
            Metric::label,
        )
    });
    let cost = move || {
        let seconds: f64 = lab
            .shown()
            .map_or(0.0, |shown| shown.outcome.runs.iter().map(|run| run.plan.seconds).sum());
        let seconds = 40.0 * 2.0 * seconds / crate::app::host::pool::size() as f64;
        (seconds > 5.0).then(|| format!(" (about {})", crate::format::duration(seconds)))
    };
    view! {
        <section
            class="card"
            aria-label="Claim against truth"
            hidden=move || lab.results.outcome.read().is_none()
        >
            <ResultView of=standing>
                <Chart plot on_pick=Callback::new(open) />
            </ResultView>
            <TrialProgress trials />
            <div class="actions rebuilds">
                <Select
                    label="Score"
                    bare=true
                    choices=metrics
                    value=Signal::derive(move || {
                        lab.shown().map(|shown| key_of(&shown.metric())).unwrap_or_default()
                    })
                    on_change=move |key: String| {
                        draft.update(|experiment| experiment.metric = from_key(&key))
                    }
                />
                <button
                    title="Keep this run, and go on with a copy to compare"
                    on:click=move |_| lab.pin()
                >
                    "Pin run"
                </button>
                <button
                    hidden=move || draft.get().data.generate.is_none() || draft.brief().homework
                    on:click=more_worlds
                >
                    {move || if worlds().is_some() { "Run 40 more" } else { "Run 40 worlds" }}
                    {cost}
                </button>
                <button hidden=is_sweep on:click=move |_| sweep::start(lab)>
                    "Sweep"
                </button>
                <button hidden=move || study.read().is_none() on:click=move |_| lab.set_study(None)>
                    {move || if is_sweep.get() { "End sweep" } else { "One world" }}
                </button>
            </div>
            <Show when=move || is_sweep.get()>
                <div class="stacked rebuilds">
                    <sweep::SweepControls />
                </div>
            </Show>
            <Problem at="/study" />
        </section>
    }
}

#[component]
fn TrialProgress(trials: Trials) -> impl IntoView {
    let state =
        memo(move || trials.tried.with(|tried| (tried.done.len(), tried.wanted, tried.stopped)));
    let refused = move || {
        let tried = trials.tried.read();
        let mut refusals = tried.done.iter().filter_map(|(_, claims)| claims.as_ref().err());
        let first = refusals.next()?;
        Some(view! {
            <p class="note">
                {format!("{} could not run. {first}", counted(refusals.count() + 1, "trial"))}
            </p>
        })
    };
    view! {
        <Show when=move || { state.get().0 < state.get().1 }>
            <div class="actions">
                <progress
                    aria-label="Trials"
                    value=move || state.get().0
                    max=move || state.get().1
                ></progress>
                <span class="note">
                    {move || format!("{} of {}", state.get().0, state.get().1)}
                </span>
                <button on:click=move |_| {
                    if state.get().2 { trials.resume() } else { trials.stop() }
                }>{move || if state.get().2 { "Resume" } else { "Stop" }}</button>
            </div>
        </Show>
        {refused}
    }
}
