//! Each run's error as noise, bias and variance.

use super::super::warnings;
use crate::app::charts::{Anchor, Axis, Chart, Ink, Layer, Plot};
use crate::app::client::Outcome;
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::experiment::Study;
use crate::format::number;
use crate::study::Decomposition;
use crate::worker::tasks::Decompose;
use futures::future::try_join_all;
use leptos::prelude::*;

fn plot(outcome: &Outcome, draws: usize, all: &[Option<Decomposition>]) -> Plot {
    let mut layers = Vec::new();
    for (run, parts) in
        all.iter().enumerate().filter_map(|(run, parts)| Some((run, parts.as_ref()?)))
    {
        let y = -(run as f64);
        let mut start = 0.0;
        let name = outcome.experiment().runs[run].label();
        for (ink, part, size) in [
            (Ink::Muted, "Noise", parts.noise),
            (Ink::Series(2), "Bias²", parts.bias),
            (Ink::Series(1), "Variance", parts.variance),
        ] {
            layers.push(
                Layer::boxes(ink, [[[start, y - 0.4], [start + size, y + 0.02]]])
                    .faded(if part == "Noise" { 0.35 } else { 1.0 })
                    .named(part),
            );
            layers.push(
                Layer::dots(ink, [[start + size / 2.0, y - 0.2]])
                    .faded(0.0)
                    .noted([format!("{part} of {name}: {}", number(size))]),
            );
            start += size;
        }
        let text = format!(
            "{name}: bias² {}, variance {}{}",
            number(parts.bias),
            number(parts.variance),
            warnings(&outcome.runs[run].plan.marks)
        );
        layers.push(Layer::text(Ink::Text, Anchor::Start, [0.0, y + 0.26], text));
    }
    let beyond = if outcome.layout.reach.horizon > 1 {
        " Over several periods, bias also holds what later features bring."
    } else {
        ""
    };
    let summary = format!(
        "The last split's model, fitted on {draws} draws of its training window. Variance is how \
         much its forecasts differ between draws.{beyond}"
    );
    Plot::new(
        "Bias, variance and noise",
        summary,
        Axis::numbers("Mean squared error"),
        Axis::hidden().between(0.5 - all.len() as f64, 0.5),
        layers,
    )
    .tall(50.0 + 40.0 * all.len() as f64)
}

#[component]
pub fn BiasAndVariance() -> impl IntoView {
    let lab = Lab::get();
    let found = lab.results.follow(move || {
        let outcome = lab.results.outcome.get()?;
        let Some(Study::BiasVariance(study)) = outcome.experiment().study.clone() else {
            return None;
        };
        let all = try_join_all(
            (0..outcome.runs.len())
                .map(|run| outcome.engine.detail(&Decompose { run, study: study.clone() })),
        );
        Some(async move { Ok(plot(&outcome, study.draws, &all.await?)) })
    });
    view! {
        <ResultView of=found.standing>
            <Chart plot=Signal::derive(move || found.get().map(|plot| (*plot).clone())) />
        </ResultView>
    }
}
