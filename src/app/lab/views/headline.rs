//! The finding in a sentence, what is wrong with it, and how far the work has got.

use super::Badges;
use crate::app::controls::FixButton;
use crate::app::format::{self, lower_first};
use crate::app::memo::memo;
use crate::app::state::intake::Intake;
use crate::app::state::library::Library;
use crate::app::state::{Lab, Shown, Status, Verdict};
use crate::score::Metric;
use crate::words::{counted, listed};
use leptos::prelude::*;

fn rounded(metric: Metric, value: f64) -> String {
    if metric.is_share() { format::percent(value, 0) } else { format::score(metric, value) }
}

fn claim(shown: &Shown) -> String {
    let (metric, subject) = (
        shown.metric(),
        if shown.outcome.runs.len() > 1 { format!("Run {}", shown.run().name) } else { "This backtest".into() },
    );
    let Some(value) = shown.result().scored.card.model.get(metric) else {
        return format!("{subject} has no {}", lower_first(metric.label()));
    };
    let against = |rival| match 1.0 - value {
        ratio @ 2.0.. => format!("{subject} has {} times the squared error of {rival}", format::number(ratio)),
        _ => format!("{subject} has {} squared error than {rival}", format::error_gain(value)),
    };
    match metric {
        Metric::HitRatio => format!("{subject} calls {} of moves", rounded(metric, value)),
        Metric::R2NoChange => against("a no-change forecast"),
        Metric::R2 => against("the training mean"),
        _ => format!("{subject} scores {} on {}", rounded(metric, value), lower_first(metric.label())),
    }
}

fn judgement(shown: &Shown, verdict: &Verdict) -> String {
    let (metric, card) = (shown.metric(), &shown.result().scored.card);
    let Some(value) = card.model.get(metric) else { return ".".into() };
    let luck = match verdict.uncertainty.luck.get(metric) {
        None if verdict.uncertainty.block.is_none() => ", on too few independent labels to tell it from luck".into(),
        None => String::new(),
        Some(band) => {
            let beats_luck = format::beats_luck(metric, value, band);
            match card.always_long.get(metric).filter(|&long| beats_luck && long >= value) {
                Some(long) => format!(", but always being long scores {}", rounded(metric, long)),
                None => format!(", {}", format::against_luck(metric, value, band)),
            }
        }
    };
    let truth = shown.truth(&verdict.truth).map(|truth| match metric {
        Metric::HitRatio => format!(" On fresh data the same models call {}.", rounded(metric, truth)),
        Metric::R2 | Metric::R2NoChange => {
            format!(" On fresh data the same models have {}.", format::error_gain(truth))
        }
        _ => format!(" On fresh data the same models score {}.", rounded(metric, truth)),
    });
    format!("{luck}.{}", truth.unwrap_or_default())
}

#[component]
pub fn Headline(#[prop(optional)] children: Option<Children>) -> impl IntoView {
    let lab = Lab::get();
    let marks = memo(move || lab.shown().map(|shown| shown.result().plan.marks.clone()).unwrap_or_default());
    let judged = move || lab.judged().map(|(shown, verdict)| judgement(&shown, &verdict));
    let cause = |mark: crate::experiment::Mark| view! { <p class=if mark.leaks { "warning" } else { "note" }>{mark.cause}" "<FixButton fix=mark.fix /></p> };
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
        let [validated, tested] = [shown.validated()?, shown.result().scored.card.model.get(metric)?]
            .map(|score| format::score(metric, score));
        Some(
            view! { <p class="note">{format!("By {}, the winners validated at {validated}. Tested on what came next, the method scores {tested}.", lower_first(metric.label()))}</p> },
        )
    };
    let refused = move || lab.results.refusal.read().is_some();
    view! {
        <div class="headline">
            <h1 aria-live="polite" class:stale=move || lab.results.is_behind()>
                {move || lab.shown().map_or(if refused() { "No result yet" } else { "Working it out…" }.into(), |shown| claim(&shown))}
                <span class:stale=lab.results.verdicts.stale>{judged}</span>
                " "{move || view! { <Badges marks=marks.get() /> }}
            </h1>
            <div class="causes">
                {move || marks.get().into_iter().map(cause).collect_view()}
                {children.map(|children| children())}
                {winners}
                {skipped}
                <Show when=move || refused() && lab.results.outcome.read().is_some()>
                    <p class="warning">"This is the last good result. The "<button class="link" on:click=|_| show_alert()>"message"</button>" says why."</p>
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
    let (lab, intake, reading) = (Lab::get(), Intake::get(), Library::get().progress);
    let results = lab.results;
    let state = memo(move || match (reading.get(), results.status.get()) {
        (Some(share), _) => Some((share, "Reading the data".to_owned())),
        (_, Status::Running { done, seconds, so_far }) => {
            let size = (seconds > 1.0).then(|| format!(", about {} in all", format::duration(seconds)));
            let so_far =
                so_far.map(|(metric, score)| format!(". {} so far: {}", metric.label(), format::score(metric, score)));
            Some((done, format!("Fitting{}{}", size.unwrap_or_default(), so_far.unwrap_or_default())))
        }
        _ => results.verdicts.stale.get().then(|| (1.0, "Checking it against luck and fresh data".into())),
    });
    let cancel = move |_| {
        intake.cancel();
        results.cancel();
    };
    let held = move || {
        let Status::Held { seconds } = results.status.get() else { return None };
        let text = seconds
            .map_or("Cancelled.".into(), |seconds| format!("This will take about {}.", format::duration(seconds)));
        Some(
            view! { <div class="held" role="status">{text}<button class="primary" on:click=move |_| results.go_ahead(lab.draft)>"Run"</button></div> },
        )
    };
    view! {
        <Show when=move || state.read().is_some()>
            <div class="progress">
                <progress aria-label="Progress" value=move || state.get().map(|(share, _)| share)></progress>
                <span>{move || state.get().map(|(_, text)| text)}</span>
                <button on:click=cancel>"Cancel"</button>
            </div>
        </Show>
        {held}
    }
}
