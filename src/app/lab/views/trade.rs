//! The forecasts as a trade, and a panel's hits by entity and date.

use super::ask_about;
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot, heat};
use crate::app::controls::Segmented;
use crate::app::fields::SettingSlider;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::format::{self, number};
use crate::inspect::Breakdown;
use crate::score;
use crate::score::{Account, Metric, Position, Trade};
use crate::worker::tasks::BreakDown;
use itertools::Itertools;
use leptos::prelude::*;
use ndarray::Array2;

fn profit(shown: &Shown, breakdown: &Breakdown) -> Option<Plot> {
    let account = &breakdown.account;
    let trade = shown.outcome.experiment().trade;
    let total = account.profit()?;
    let long = breakdown.always_long.profit()?;
    let line = |ink, account: &Account| {
        Layer::line(
            ink,
            account.curve.iter().map(|balance| [balance.period.into(), balance.profit]),
        )
    };
    let falls = Layer::segments(
        Ink::Series(0),
        account.curve.iter().map(|balance| {
            [balance.profit, balance.profit - balance.drawdown]
                .map(|level| [balance.period.into(), level])
        }),
    );
    let mut layers =
        vec![falls.faded(0.14).sized(2.0).named("Drawdown"), Layer::horizontal(Ink::Muted, 0.0)];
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
            .named(if trade.position == Position::Sign {
                "Trading the sign"
            } else {
                "Trading in proportion"
            })
            .picking_x(),
    );
    let costs = if trade.cost > 0.0 {
        format!("after costs of {}", number(account.costs))
    } else {
        "with no costs".into()
    };
    let entities = shown.layout().entities.len();
    let net = if trade.cost > 0.0 { " after costs" } else { "" };
    let whose = if entities > 1 {
        format!("Spread evenly over all {entities} entities, it")
    } else {
        "It".into()
    };
    let summary = format!(
        "{whose} ends at {} {costs}, where always long ends at {}. Sharpe ratio {}{net}, worst \
         drawdown {}, turnover {} a {}.",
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
        trades.get().then(|| BreakDown {
            run: shown.index,
            forecasts: shown.result().scored.forecasts.clone(),
        })
    });
    view! {
        <ResultView of=breakdown.standing>
            <Chart
                plot=Signal::derive(move || {
                    breakdown.get().and_then(|found| profit(&found.shown, &found.value))
                })
                on_pick=Callback::new(move |period| lab.choose_period(period))
            />
        </ResultView>
        <details class="rebuilds" hidden=move || !trades.get()>
            <summary>"Positions and costs"</summary>
            <div class="narrow stacked">
                <Segmented
                    label="Position"
                    choices=&["By sign", "In proportion"]
                    value=Signal::derive(move || lab.draft.get().trade.position as usize)
                    on_change=move |position: usize| {
                        lab.draft
                            .update(|experiment| {
                                experiment.trade.position = [
                                    Position::Sign,
                                    Position::Proportional,
                                ][position];
                            })
                    }
                />
                <SettingSlider
                    of="/trade"
                    setting=Trade::COST
                    automatic=Signal::stored(Some(0.0))
                />
            </div>
        </details>
    }
}

fn hits(shown: &Shown) -> Option<Plot> {
    const MOST_ENTITIES: usize = 30;
    const MOST_COLUMNS: usize = 200;
    let layout = shown.layout();
    let forecasts = &shown.result().scored.forecasts;
    if layout.entities.len() < 2 || !layout.scoring.changes_sign {
        return None;
    }
    let (first, last) =
        forecasts.period.iter().map(|&period| period as usize).minmax().into_option()?;
    let width = (last + 1 - first).div_ceil(MOST_COLUMNS);
    let entities = layout.entities.len().min(MOST_ENTITIES);
    // By entity and column: the hits, and the moves.
    let mut counts = Array2::from_elem((entities, MOST_COLUMNS), (0.0, 0.0));
    for row in 0..forecasts.len() {
        let place =
            (forecasts.entity[row] as usize, (forecasts.period[row] as usize - first) / width);
        if let Some(((hits, all), hit)) =
            counts.get_mut(place).zip(score::hit(forecasts.predicted[row], forecasts.actual[row]))
        {
            *hits += hit;
            *all += 1.0;
        }
    }
    let cell = |((entity, column), &(hits, all)): ((usize, usize), &(f64, f64))| {
        let start = first + column * width;
        let note = || {
            format!(
                "{}, {}: {hits} of {all}",
                layout.entities[entity],
                layout.calendar.spoken(start)
            )
        };
        // Misses are paler too, so that colour is not the only cue.
        let strength = 2.0 * hits / all - 1.0;
        (all > 0.0).then(|| {
            (
                [start as f64 + (width - 1) as f64 / 2.0, -(entity as f64)],
                if strength < 0.0 { strength / 3.0 } else { strength },
                note(),
            )
        })
    };
    let layers = heat(
        counts.indexed_iter().filter_map(cell).collect(),
        [width as f64, 0.88],
        [(Ink::Series(2), "Miss"), (Ink::Validate, "Hit")],
    );
    let summary = "A whole column of one colour is a shock that the entities shared, so it counts \
                   as far fewer than their number.";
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
    view! {
        <Chart
            plot=Signal::derive(move || hits(&lab.shown()?))
            on_pick=Callback::new(move |period| lab.choose_period(period))
        />
    }
}
