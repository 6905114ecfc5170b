//! Networks' loss curves, drawn while they train.

use crate::app::charts::{Axis, Chart, Ink, Layer, Plot};
use crate::app::client::work::Job;
use crate::app::host::now;
use crate::app::state::{Lab, Shown};
use crate::experiment::Family;
use crate::format::number;
use crate::worker::tasks::WatchTraining;
use futures::future::join_all;
use itertools::Itertools;
use leptos::prelude::*;
use std::rc::Rc;

/// How many networks there are to watch: the model itself, or the members of its average.
fn networks(shown: &Shown) -> Option<usize> {
    const MOST: usize = 20;
    let (count, model) = match shown.run().model.outermost() {
        Family::Committee(ensemble) => (ensemble.members, ensemble.model.outermost()),
        Family::Bagging(ensemble) => (ensemble.members, ensemble.model.outermost()),
        Family::FoldEnsemble(ensemble) => (ensemble.folds, ensemble.model.outermost()),
        alone => (1, alone),
    };
    matches!(model, Family::Network(_)).then_some(count.min(MOST))
}

fn plot(curves: &[Vec<f64>], chosen: usize) -> Option<Plot> {
    let line = |(member, curve): (usize, &Vec<f64>)| {
        let line = Layer::line(
            if member == chosen { Ink::Text } else { Ink::Train },
            curve.iter().zip(1..).map(|(&loss, epoch)| [f64::from(epoch), loss]),
        );
        if member == chosen {
            line.named(format!("Member {}", member + 1))
        } else {
            line.sized(1.0).faded(0.45).named("Other members")
        }
    };
    let (low, high) =
        curves.iter().filter_map(|curve| curve.last().copied()).minmax().into_option()?;
    let summary = if curves.len() > 1 {
        format!(
            "Each starts from other weights, and ends elsewhere: from {} to {}.",
            number(low),
            number(high)
        )
    } else {
        format!("It ends at {}.", number(low))
    };
    Some(Plot::new(
        "Loss while training",
        summary,
        Axis::counts("Epoch"),
        Axis::numbers("Training error"),
        curves.iter().enumerate().map(line).collect(),
    ))
}

#[component]
pub fn Losses() -> impl IntoView {
    const REDRAW_MS: f64 = 50.0;
    let lab = Lab::get();
    let curves = RwSignal::new(Vec::<Vec<f64>>::new());
    let turn = StoredValue::new((0_u32, 0.0));
    Job::following(move || {
        let shown = lab.shown()?;
        let count = networks(&shown).unwrap_or(0);
        let split = lab.split(&shown);
        curves.set(vec![Vec::new(); count]);
        turn.write_value().0 += 1;
        let own_turn = turn.get_value().0;
        let watch = |member: usize| {
            // A worker that was superseded goes on reporting until it ends.
            let record = move |loss: f64| {
                let Some((_, drawn)) =
                    turn.try_get_value().filter(|(current, _)| *current == own_turn)
                else {
                    return;
                };
                curves.write_untracked()[member].push(loss);
                if now() - drawn > REDRAW_MS {
                    turn.set_value((own_turn, now()));
                    curves.notify();
                }
            };
            shown
                .engine()
                .watch(&WatchTraining { run: shown.index, split, member }, Rc::new(record))
        };
        let all = join_all((0..count).map(watch));
        Some(async move {
            all.await;
            curves.notify();
        })
    });
    view! {
        <Chart plot=Signal::derive(move || plot(
            &curves.read(),
            lab.focus.member.get().min(curves.read().len().saturating_sub(1)),
        )) />
    }
}
