//! What each kind of hindsight would add, beside the honest run.

use crate::app::controls::{DataTable, TableRows};
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::experiment::Leak;
use crate::format;
use crate::score::{Metric, Paired};
use crate::worker::tasks::CostOf;
use futures::future::try_join_all;
use itertools::Itertools;
use leptos::prelude::*;

fn row(leak: Leak, metric: Metric, paired: &Paired) -> Vec<String> {
    [format!("⚠ {}\n{}", leak.label(), leak.help())]
        .into_iter()
        .chain(format::paired(metric, paired))
        .collect()
}

#[component]
pub fn Hindsight() -> impl IntoView {
    let lab = Lab::get();
    let table = lab.results.follow(move || {
        let shown = lab.shown()?;
        let revises = shown.layout().has_vintages && !shown.run().split.trains_on_later_periods();
        let leaks = [
            (Leak::RevisedData, revises),
            (Leak::SelectOnTest, shown.run().model.select().is_some()),
        ]
        .into_iter()
        .filter_map(|(leak, applies)| applies.then_some(leak))
        .collect_vec();
        let costs = try_join_all(leaks.iter().map(|&leak| {
            shown.engine().detail(&CostOf {
                leak,
                run: shown.index,
                forecasts: shown.result().scored.forecasts.clone(),
            })
        }));
        (!leaks.is_empty()).then_some(async move {
            let metric = shown.metric();
            let costs = costs.await?;
            Ok(TableRows::new(
                &[metric.label(), "With the leak", "Honest twin", "Difference", "95% interval"],
                leaks.iter().zip(&costs).map(|(&leak, paired)| row(leak, metric, paired)),
            ))
        })
    });
    view! {
        <ResultView of=table.standing>
            <Show when=move || table.get().is_some()>
                <h3>"The cost of hindsight"</h3>
                <DataTable
                    label="The cost of hindsight"
                    rows=Signal::derive(move || table.get().map(|rows| (*rows).clone()))
                />
            </Show>
        </ResultView>
    }
}
