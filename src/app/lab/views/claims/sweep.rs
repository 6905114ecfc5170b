//! Claim and truth against one setting.

use super::rows::{claim_name, ink, truth_note};
use crate::app::charts::{Axis, Ink, Layer, Plot};
use crate::app::client::trials::Tried;
use crate::app::controls::Select;
use crate::app::fields::{NumberList, Problem, SettingSlider};
use crate::app::state::{Lab, Shown};
use crate::experiment::settings::{self, Placed};
use crate::experiment::{Study, Sweep, describe};
use crate::format::{self, lower_first};
use crate::setting::Scale;
use crate::split::suggest::Room;
use crate::stats::median;
use crate::study::Claim;
use itertools::Itertools;
use leptos::prelude::*;

/// The settings of the chosen run and those that all runs share.
fn sweepable(lab: Lab) -> Vec<Placed> {
    let own = format!("/runs/{}/", lab.run());
    let is_offered = |placed: &Placed| {
        // Scores are before costs, so a sweep of the cost would be flat.
        placed.path.starts_with(&own)
            || !["/runs", "/study", "/trade"].iter().any(|part| placed.path.starts_with(part))
    };
    settings::numeric(&lab.draft.get().to_value())
        .unwrap_or_default()
        .into_iter()
        .filter(is_offered)
        .collect()
}

fn sweep_over(lab: Lab, placed: &Placed) {
    let Room { periods, overlap, .. } = untrack(|| lab.room());
    let values = Sweep::usual_values(
        &placed.setting,
        untrack(|| lab.draft.setting(&placed.path)).as_f64(),
        periods,
        overlap,
    );
    let worlds = untrack(|| current(lab)).map_or(1, |sweep| sweep.worlds);
    lab.set_study(Some(Study::Sweep(Sweep { setting: placed.path.clone(), values, worlds })));
}

fn current(lab: Lab) -> Option<Sweep> {
    match &lab.draft.get().study {
        Some(Study::Sweep(sweep)) => Some(sweep.clone()),
        _ => None,
    }
}

/// Starts with the purge where labels overlap, since that is the most telling.
pub fn start(lab: Lab) {
    let (all, overlaps) = untrack(|| {
        (sweepable(lab), lab.shown().is_some_and(|shown| shown.layout().reach.overlap() > 0))
    });
    if let Some(placed) =
        all.iter().find(|placed| overlaps && placed.setting.key == "purge").or(all.first())
    {
        sweep_over(lab, placed);
    }
}

#[component]
pub fn SweepControls() -> impl IntoView {
    let lab = Lab::get();
    // The sweep stays with its own run, whichever is chosen.
    let choices = Signal::derive(move || {
        let experiment = lab.draft.get();
        let swept = current(lab)
            .and_then(|sweep| settings::find(&experiment.to_value(), &sweep.setting).ok());
        let offered =
            sweepable(lab).into_iter().chain(swept).unique_by(|placed| placed.path.clone());
        offered
            .map(|placed| (placed.path.clone(), describe::setting(&experiment, &placed)))
            .collect_vec()
    });
    let choose = move |path: String| {
        for placed in untrack(|| sweepable(lab)).iter().filter(|placed| placed.path == path) {
            sweep_over(lab, placed);
        }
    };
    let values = Signal::derive(move || current(lab).map(|sweep| sweep.values).unwrap_or_default());
    let set_values = move |values: Vec<f64>| {
        lab.set_study(untrack(|| current(lab)).map(|sweep| Study::Sweep(Sweep { values, ..sweep })))
    };
    view! {
        <div class="nested">
            <Select
                label="Sweep over"
                choices
                value=Signal::derive(move || {
                    current(lab).map(|sweep| sweep.setting).unwrap_or_default()
                })
                on_change=choose
            />
            <NumberList label="Values" at="/study/values" values on_change=set_values />
            <Problem at="/study/values" />
            <Show when=move || lab.draft.get().data.generate.is_some()>
                <SettingSlider of="/study" setting=Sweep::KIND.settings[0] />
            </Show>
        </div>
    }
}

/// One run's result at one value of the setting.
struct Point<'a> {
    /// Its place among the finished trials.
    trial: usize,
    value: f64,
    claim: &'a Claim,
}

pub fn plot(shown: &Shown, sweep: &Sweep, tried: &Tried) -> Plot {
    let metric = shown.metric();
    let experiment = shown.outcome.experiment();
    let setting =
        settings::find(&experiment.to_value(), &sweep.setting).ok().map(|placed| placed.setting);
    let by_ratio = setting.is_some_and(|setting| matches!(setting.scale, Scale::Ratio(_)))
        && sweep.values.iter().all(|&value| value > 0.0);
    let label = setting.map_or("", |setting| setting.label);
    let x = |value: f64| if by_ratio { value.log10() } else { value };
    let runs =
        (0..experiment.runs.len()).filter(|&run| tried.claims(run).next().is_some()).collect_vec();
    let mut layers = Vec::new();
    for &run in &runs {
        let trials = tried
            .claims(run)
            .filter_map(|(place, variant, claim)| {
                Some(Point { trial: place, value: variant.change.as_ref()?.1, claim })
            })
            .sorted_by(|a, b| a.value.total_cmp(&b.value))
            .collect_vec();
        let typical = |part: &dyn Fn(&Claim) -> Option<f64>| {
            let at_value = |alike: &[Point]| {
                [
                    x(alike[0].value),
                    median(&alike.iter().filter_map(|trial| part(trial.claim)).collect_vec())
                        .unwrap_or(f64::NAN),
                ]
            };
            trials.chunk_by(|a, b| a.value == b.value).map(at_value).collect_vec()
        };
        let (line_ink, name) = if runs.len() > 1 {
            (Ink::Series(run), format!("{} ", experiment.runs[run].label()))
        } else {
            (Ink::Muted, String::new())
        };
        if run == shown.index || runs.len() == 1 {
            let [lower, upper] = [
                typical(&|claim| Some(claim.luck.get(metric)?.lower)),
                typical(&|claim| Some(claim.luck.get(metric)?.upper)),
            ];
            layers.insert(
                0,
                Layer::segments(Ink::Muted, lower.into_iter().zip(upper).map(<[_; 2]>::from))
                    .sized(12.0)
                    .faded(0.16)
                    .named("What luck gives"),
            );
        }
        layers.push(
            Layer::line(line_ink, typical(&|claim| claim.claimed.get(metric)))
                .named(if runs.len() > 1 { format!("{name}claim") } else { String::new() }),
        );
        let truths = typical(&|claim| shown.truth(&claim.truth))
            .into_iter()
            .filter(|point| !point[1].is_nan());
        layers.push(
            Layer::line(if runs.len() > 1 { line_ink } else { Ink::Text }, truths)
                .dashed()
                .named(format::upper_first(&format!("{name}truth"))),
        );
        for shade in [Ink::Train, Ink::Leak] {
            let own = trials
                .iter()
                .filter(|trial| ink(&trial.claim.marks) == shade)
                .filter_map(|&Point { trial, value, claim }| {
                    Some((trial, value, claim.claimed.get(metric)?))
                })
                .collect_vec();
            let notes = own.iter().map(|&(_, value, score)| {
                format!("{name}{label} {value}: {}", format::score(metric, score))
            });
            let dots = Layer::dots(shade, own.iter().map(|&(_, value, score)| [x(value), score]))
                .named(claim_name(shade));
            layers.push(
                dots.noted(notes)
                    .picking(own.iter().map(|&(trial, ..)| trial))
                    .faded(if sweep.worlds > 1 { 0.4 } else { 1.0 }),
            );
        }
    }
    let axis = match setting.map(|setting| setting.scale) {
        Some(Scale::Whole) => Axis::counts(label),
        _ if by_ratio => Axis::numbers(format!("{label}, as a power of ten")),
        _ => Axis::numbers(label),
    };
    let moves_dates = sweep.setting.ends_with("/split/train") && !sweep.setting.contains("/model");
    let moves = if moves_dates { " A longer window is tested on fewer, later dates." } else { "" };
    let whose = sweep
        .run()
        .filter(|_| experiment.runs.len() > 1)
        .map(|run| format!(" of run {}", experiment.runs[run].label()));
    let title = format!(
        "Claimed {}{}, by {}",
        lower_first(metric.label()),
        whose.unwrap_or_default(),
        label.to_lowercase()
    );
    Plot::new(title, format!("{}{moves}", truth_note(shown)), axis, Axis::score(metric), layers)
        .tall(210.0)
        .hinting("Choose a dot to take its value.")
}
