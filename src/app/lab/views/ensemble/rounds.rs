//! Boosting, a round at a time.

use super::super::ask_about;
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot};
use crate::app::controls::{Select, Stepper};
use crate::app::lab::views::panel::Panel;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::format::number;
use crate::inspect;
use crate::worker::tasks::InspectRounds;
use itertools::{Itertools, izip};
use leptos::prelude::*;

fn errors(shown: &Shown, rounds: &inspect::Rounds, round: usize) -> Plot {
    let inspect::RoundErrors { training, validation, test: tested, fresh } = &rounds.errors;
    let line = |ink, errors: &crate::bulk::Numbers| {
        Layer::line(ink, errors.0.iter().zip(0..).map(|(&error, round)| [f64::from(round), error]))
            .sized(2.0)
            .picking_x()
    };
    let (outside, name) =
        if shown.tells_truth() { (fresh, "Truth") } else { (tested, "Test rows") };
    let mut layers = vec![
        line(Ink::Train, training).named("Training"),
        line(Ink::Validate, validation).named("Validation"),
        line(Ink::Text, outside).dashed().named(name),
    ];
    layers.extend(
        (!validation.0.is_empty()).then(|| {
            Layer::vertical(Ink::Validate, rounds.kept as f64).dashed().named("Stops here")
        }),
    );
    let lowest = outside.0.iter().position_min_by(|a, b| a.total_cmp(b)).unwrap_or(0);
    let at_lowest = outside.0.get(lowest).map(|&error| [lowest as f64, error]);
    layers.push(Layer::rings(Ink::Text, at_lowest).sized(6.0).named("Lowest"));
    if round > 0 {
        let chosen = Layer::vertical(Ink::Test, round as f64 + 1.0);
        layers.push(chosen.sized(2.0).faded(0.6).named("Chosen round"));
    }
    let stop = if validation.0.is_empty() {
        "Nothing stops it early, so it keeps every round.".into()
    } else {
        format!("Early stopping keeps {} rounds.", rounds.kept)
    };
    let rises =
        training.0.iter().tuple_windows().any(|(before, after)| *after > before * (1.0 + 1e-9));
    let course = if rises {
        "rises in some rounds, whose fits add more error than they remove"
    } else {
        "never rises"
    };
    let summary = format!(
        "Training error {course}. The error on unseen rows ({name}) is lowest at round {lowest}. \
         {stop}"
    );
    Plot::new(
        "Error by round",
        summary,
        Axis::counts("Round"),
        Axis::numbers("Mean squared error"),
        layers,
    )
}

/// The feature along which a round's forecasts change most smoothly, which is the one that it
/// mainly used.
fn telling_feature(rounds: &inspect::Rounds, step: &[f64]) -> Option<usize> {
    let roughness = |values: &[f64]| {
        izip!(values, step)
            .sorted_by(|a, b| a.0.total_cmp(b.0))
            .tuple_windows()
            .map(|(a, b)| (a.1 - b.1).abs())
            .sum::<f64>()
    };
    rounds.features.iter().map(|(_, values)| roughness(&values.0)).position_min_by(f64::total_cmp)
}

fn leftover(rounds: &inspect::Rounds, round: usize, against: &str) -> Option<Plot> {
    let step = &rounds.steps.get(round)?.0;
    let (name, x) = &rounds.features[rounds
        .features
        .iter()
        .position(|(name, _)| name == against)
        .or_else(|| telling_feature(rounds, step))?];
    let left = |row: usize| {
        rounds.labels.0[row]
            - rounds.start
            - rounds.rate * rounds.steps[..round].iter().map(|earlier| earlier.0[row]).sum::<f64>()
    };
    let layers = vec![
        Layer::horizontal(Ink::Muted, 0.0),
        Layer::rings(Ink::Muted, (0..step.len()).map(|row| [x.0[row], left(row)]))
            .sized(2.0)
            .faded(0.6)
            .named("What is left"),
        Layer::dots(Ink::Test, izip!(&x.0, step).map(|(&x, &y)| [x, y]))
            .sized(2.5)
            .named("This round's fit"),
    ];
    let [before, after] = [round, round + 1].map(|done| number(rounds.errors.training.0[done]));
    let summary = format!(
        "It adds {} of its fit, which takes the training error from {before} to {after}.",
        rounds.rate
    );
    Some(Plot::new(
        format!("Round {} fits what is left", round + 1),
        summary,
        Axis::numbers(name),
        Axis::numbers("Residual"),
        layers,
    ))
}

#[component]
pub fn Rounds() -> impl IntoView {
    let lab = Lab::get();
    let against = RwSignal::new(String::new());
    let found = ask_about(lab, move |shown| {
        Some(InspectRounds { run: shown.index, split: lab.split(shown) })
    });
    let count = memo(move || {
        found.get().and_then(|found| Some(found.value.as_ref()?.steps.len())).unwrap_or(1)
    });
    let round = memo(move || lab.focus.member.get().min(count.get() - 1));
    let choices = Signal::derive(move || {
        let names = found
            .get()
            .iter()
            .flat_map(|found| &found.value)
            .flat_map(|rounds| &rounds.features)
            .map(|(name, _)| (name.clone(), name.clone()))
            .collect_vec();
        [vec![(String::new(), "The feature it uses most".to_owned())], names].concat()
    });
    view! {
        <ResultView of=found.standing>
            <Panel of=&[View::Residuals]>
                <div class="actions spread">
                    <Select
                        label="Against"
                        choices
                        value=against
                        on_change=move |name| against.set(name)
                    />
                    <Stepper
                        noun="round"
                        index=round
                        count
                        on_change=move |round| lab.focus.member.set(round)
                    />
                </div>
            </Panel>
            <div class="pair">
                <Panel of=&[View::Residuals]>
                    <Chart plot=Signal::derive(move || leftover(
                        found.get()?.value.as_ref()?,
                        round.get(),
                        &against.read(),
                    )) />
                </Panel>
                <Panel of=&[View::RoundErrors]>
                    <Chart
                        plot=Signal::derive(move || {
                            found
                                .get()
                                .and_then(|found| Some(
                                    errors(&found.shown, found.value.as_ref()?, round.get()),
                                ))
                        })
                        on_pick=Callback::new(move |number: usize| {
                            lab.focus.member.set(number.saturating_sub(1))
                        })
                    />
                </Panel>
            </div>
        </ResultView>
    }
}
