//! The different models of an average or a stack: how alike their errors are, and what each is
//! worth.

use crate::app::charts::{Anchor, Axis, Chart, Ink, Layer, Plot, heat};
use crate::app::controls::{DataTable, TableRows};
use crate::app::lab::views::panel::Panel;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::experiment::compose;
use crate::format::{self, number};
use crate::inspect;
use crate::worker::tasks::CompareMembers;
use futures::future::try_join_all;
use itertools::Itertools;
use leptos::prelude::*;

struct Found {
    shown: Shown,
    names: Vec<String>,
    member_errors: inspect::MemberErrors,
}

fn correlations(Found { names, member_errors, .. }: &Found) -> Plot {
    let pairs = (0..names.len())
        .cartesian_product(0..names.len())
        .filter_map(|(a, b)| Some((a, b, member_errors.correlation(a, b)?)))
        .collect_vec();
    let cell = |&(a, b, value): &(usize, usize, f64)| {
        (
            [b as f64 + 1.0, -(a as f64)],
            0.6 * value * value.abs(),
            format!("{} and {}: {}", names[a], names[b], format::fixed(value, 2)),
        )
    };
    let mut layers =
        heat(pairs.iter().map(cell).collect(), [0.96; 2], [(Ink::Test, ""), (Ink::Train, "")]);
    layers.extend(pairs.iter().filter(|_| names.len() <= 8).map(|&(a, b, value)| {
        Layer::text(
            Ink::Text,
            Anchor::Middle,
            [b as f64 + 1.0, -(a as f64)],
            format::fixed(value, 2),
        )
    }));
    let summary = "Models that err on the same rows cannot correct each other. The lower these \
                   are, the more an average gains.";
    let numbers = (1..=names.len()).map(|number| number.to_string()).collect();
    Plot::new(
        "How alike their errors are",
        summary,
        Axis::counts("Model").between(0.5, names.len() as f64 + 0.5),
        Axis::names("Model", numbers),
        layers,
    )
}

fn errors(Found { names, member_errors, .. }: &Found) -> TableRows {
    let row = |(index, name): (usize, String)| {
        vec![name, number(member_errors.mean_squared_error(index))]
    };
    let numbered = names.iter().zip(1..).map(|(name, number)| format!("{number}. {name}"));
    TableRows::new(
        &["Model", "Mean squared error"],
        numbered.chain(["Together".to_owned()]).enumerate().map(row),
    )
    .marking(Some(names.len()))
}

fn gain(Found { names, member_errors, .. }: &Found) -> Option<String> {
    let own = (0..names.len()).map(|index| member_errors.mean_squared_error(index)).collect_vec();
    let against = |rival: f64| {
        crate::stats::defined(1.0 - member_errors.mean_squared_error(names.len()) / rival)
            .map(format::error_gain)
    };
    let typical = against(crate::stats::mean(&own)?)?;
    let best = against(own.iter().copied().fold(f64::INFINITY, f64::min))?;
    Some(format!(
        "On the test rows, together they have {typical} error than the typical member, and {best} \
         than the one that turned out best."
    ))
}

fn weights(Found { shown, names, member_errors }: &Found) -> Option<Plot> {
    let (axis, x) = super::super::split_axis(shown)?;
    let series = |(index, name): (usize, &String)| {
        Layer::series(
            index,
            name,
            member_errors
                .weights
                .iter()
                .map(|(split, weights)| {
                    (*split, [x(*split), weights.get(index).copied().unwrap_or(f64::NAN)])
                })
                .collect(),
        )
    };
    let layers = [Layer::horizontal(Ink::Muted, 0.0)]
        .into_iter()
        .chain(names.iter().enumerate().flat_map(series))
        .collect();
    let summary = if shown.run().has(crate::experiment::Leak::StackInSample) {
        "Each split learns them afresh, from how the models fit the very rows that they trained on."
    } else {
        "Each split learns them afresh, from the forecasts on its inner splits."
    };
    (!member_errors.weights.is_empty()).then(|| {
        Plot::new("The stack's weights over time", summary, axis, Axis::numbers("Weight"), layers)
    })
}

#[component]
pub fn MemberErrors() -> impl IntoView {
    const MOST_TASKS: usize = 200;
    let lab = Lab::get();
    let found = lab.results.follow(move || {
        let shown = lab.shown()?;
        let models = shown.run().model.listed_members()?;
        let names = compose::names(&models[..models.len().min(inspect::MOST_DRAWN)]);
        let count = shown.result().plan.splits;
        let splits = (0..count).collect_vec();
        let parts = try_join_all(splits.chunks(count.div_ceil(MOST_TASKS).max(4)).map(|splits| {
            shown.engine().detail(&CompareMembers { run: shown.index, splits: splits.to_vec() })
        }));
        Some(async move {
            let mut member_errors = inspect::MemberErrors::default();
            for part in parts.await? {
                member_errors.merge(part);
            }
            Ok((member_errors.rows > 0).then_some(Found { shown, names, member_errors }))
        })
    });
    let with = move |draw: fn(&Found) -> Option<Plot>| {
        Signal::derive(move || draw(found.get()?.as_ref().as_ref()?))
    };
    view! {
        <ResultView of=found.standing>
            <Panel of=&[View::Weights]>
                <Chart
                    plot=with(weights)
                    on_pick=Callback::new(move |split| lab.focus.choose_split(split))
                />
            </Panel>
            <Panel of=&[View::Gain]>
                <div class="pair">
                    <Chart plot=with(|found| Some(correlations(found))) />
                    <div>
                        <h3>"What they gain together"</h3>
                        <p class="note">{move || gain(found.get()?.as_ref().as_ref()?)}</p>
                        <DataTable
                            label="Errors of the members"
                            rows=Signal::derive(move || found.get()?.as_ref().as_ref().map(errors))
                        />
                    </div>
                </div>
            </Panel>
        </ResultView>
    }
}
