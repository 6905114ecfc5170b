//! The forecasts as a trade, and a panel's hits by entity and date.

use super::ask_about;
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot, heat};
use crate::app::controls::{Segmented, SettingSlider};
use crate::app::memo::memo;
use crate::app::state::{Lab, Shown};
use crate::format::{self, number};
use crate::inspect::Breakdown;
use crate::score::{Account, Metric, Position, Trade};
use crate::worker::tasks::BreakDown;
use itertools::Itertools;
use leptos::prelude::*;

fn profit(shown: &Shown, breakdown: &Breakdown) -> Option<Plot> {
    let (account, trade) = (&breakdown.account, shown.outcome.experiment().trade);
    let (total, long) = (account.curve.last()?.1, breakdown.always_long.curve.last()?.1);
    let line = |ink, account: &Account| {
        Layer::line(ink, account.curve.iter().map(|&(period, total, _)| [period.into(), total]))
    };
    let falls = Layer::segments(
        Ink::Series(0),
        account.curve.iter().map(|&(period, total, fall)| [[period.into(), total], [period.into(), total - fall]]),
    );
    let mut layers = vec![falls.faded(0.14).sized(2.0).named("Drawdown"), Layer::horizontal(Ink::Muted, 0.0)];
    layers.extend(
        breakdown
            .paths
            .iter()
            .take(30)
            .map(|path| line(Ink::Train, &path.account).sized(1.0).faded(0.6).named("One path")),
    );
    layers.push(line(Ink::Muted, &breakdown.always_long).dashed().named("Always long"));
    layers.push(
        line(Ink::Test, account)
            .sized(2.0)
            .named(if trade.position == Position::Sign { "Trading the sign" } else { "Trading in proportion" })
            .picking_x(),
    );
    let costs =
        if trade.cost > 0.0 { format!("after costs of {}", number(account.costs)) } else { "with no costs".into() };
    let (entities, net) = (shown.layout().entities.len(), if trade.cost > 0.0 { " after costs" } else { "" });
    let whose = if entities > 1 { format!("Spread evenly over all {entities} entities, it") } else { "It".into() };
    let summary = format!(
        "{whose} ends at {} {costs}, where always long ends at {}. Sharpe ratio {}{net}, worst drawdown {}, turnover {} a {}.",
        number(total),
        number(long),
        format::score(Metric::Sharpe, account.sharpe(shown.layout().scoring)),
        number(account.worst_drawdown),
        number(account.turnover),
        shown.layout().calendar.frequency().noun()
    );
    Some(Plot::new(
        "Cumulative profit",
        summary,
        Axis::dates(shown.layout()),
        Axis::numbers("In the target's units"),
        layers,
    ))
}

#[component]
pub fn Profit() -> impl IntoView {
    let lab = Lab::get();
    let trades = memo(move || lab.shown().is_some_and(|shown| shown.layout().scoring.changes_sign));
    let breakdown = ask_about(lab, move |shown| {
        trades.get().then(|| BreakDown { run: shown.index, forecasts: shown.result().scored.forecasts.clone() })
    });
    view! {
        <Chart plot=Signal::derive(move || breakdown.get().and_then(|found| profit(&found.0, &found.1))) stale=breakdown.stale on_pick=Callback::new(move |period| lab.choose_period(period)) />
        <details hidden=move || !trades.get()>
            <summary>"Positions and costs"</summary>
            <div class="narrow stacked">
                <Segmented
                    label="Position"
                    choices=&["By sign", "In proportion"]
                    value=Signal::derive(move || lab.draft.get().trade.position as usize)
                    on_change=move |position: usize| lab.draft.update(|experiment| experiment.trade.position = [Position::Sign, Position::Proportional][position])
                />
                <SettingSlider of="/trade" setting=Trade::COST automatic=Signal::stored(Some(0.0)) />
            </div>
        </details>
    }
}

fn hits(shown: &Shown) -> Option<Plot> {
    const MOST_ENTITIES: usize = 30;
    const MOST_COLUMNS: usize = 200;
    let (layout, forecasts) = (shown.layout(), &shown.result().scored.forecasts);
    if layout.entities.len() < 2 || !layout.scoring.changes_sign {
        return None;
    }
    let (first, last) = forecasts.period.iter().map(|&period| period as usize).minmax().into_option()?;
    let (width, entities) = ((last + 1 - first).div_ceil(MOST_COLUMNS), layout.entities.len().min(MOST_ENTITIES));
    let mut tallies = vec![[0_u32; 2]; entities * MOST_COLUMNS];
    for row in
        (0..forecasts.len()).filter(|&row| (forecasts.entity[row] as usize) < entities && forecasts.actual[row] != 0.0)
    {
        let cell = forecasts.entity[row] as usize * MOST_COLUMNS + (forecasts.period[row] as usize - first) / width;
        tallies[cell][usize::from(forecasts.predicted[row] * forecasts.actual[row] > 0.0)] += 1;
    }
    let cell = |(cell, &[misses, hits]): (usize, &[u32; 2])| {
        let (entity, start, all) = (cell / MOST_COLUMNS, first + cell % MOST_COLUMNS * width, misses + hits);
        let note = || format!("{}, {}: {hits} of {all}", layout.entities[entity], layout.calendar.spoken(start));
        // Misses are paler too, so that colour is not the only cue.
        let strength = 2.0 * f64::from(hits) / f64::from(all) - 1.0;
        (all > 0).then(|| {
            (
                [start as f64 + (width - 1) as f64 / 2.0, -(entity as f64)],
                if strength < 0.0 { strength / 3.0 } else { strength },
                note(),
            )
        })
    };
    let layers = heat(
        tallies.iter().enumerate().filter_map(cell).collect(),
        [width as f64, 0.88],
        [(Ink::Series(2), "Miss"), (Ink::Validate, "Hit")],
    );
    let summary = "A whole column of one colour is a shock that the entities shared, so it counts as far fewer than their number.";
    Some(
        Plot::new(
            "Hits by entity and date",
            summary,
            Axis::dates(layout),
            Axis::names("", layout.entities[..entities].to_vec()),
            layers,
        )
        .tall(40.0 + 15.0 * entities.max(4) as f64),
    )
}

#[component]
pub fn Hits() -> impl IntoView {
    let lab = Lab::get();
    view! { <Chart plot=Signal::derive(move || hits(&lab.shown()?)) on_pick=Callback::new(move |period| lab.choose_period(period)) /> }
}
