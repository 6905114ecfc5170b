//! The charts of an audit.

use crate::app::charts::{Anchor, Axis, Ink, Layer, Plot};
use crate::app::client::Audited;
use crate::audit::{Curves, Figure};
use crate::format;
use crate::judge::Finding;
use crate::words::{counted, grouped, shortened};
use itertools::Itertools;
use std::sync::Arc;

const HEIGHT: f64 = 250.0;

pub fn tries(audited: &Arc<Audited>) -> Option<Plot> {
    let findings = &audited.findings;
    let Curves { label, periods, best, others, is_sample, .. } = &findings.curves;
    let line = |ink, curve: &Vec<f32>| {
        Layer::line(
            ink,
            periods.iter().zip(curve).map(|(&period, &gain)| [period as f64, gain.into()]),
        )
    };
    let faint = if others.len() > 12 { 0.14 } else { 0.6 };
    let mut layers =
        others.iter().map(|curve| line(Ink::Muted, curve).sized(1.0).faded(faint)).collect_vec();
    if let Some(first) = layers.first_mut() {
        first.name = if *is_sample { "A sample of the others" } else { "The others" }.into();
    }
    layers.push(Layer::horizontal(Ink::Muted, 0.0));
    layers.push(line(Ink::Train, best).sized(2.5).named(shortened(&findings.best, 40)));
    let title = match (others.is_empty(), findings.finding, findings.strategies()) {
        (true, ..) => "What it gains over time".into(),
        (false, Finding::Luck, Some(_)) if findings.tried >= 10 => {
            format!("The best of {} always looks good", grouped(findings.tried))
        }
        _ => "The best among all the tries".to_owned(),
    };
    Some(
        Plot::new(title, format!("{label}."), Axis::dates(audited), Axis::numbers(""), layers)
            .tall(HEIGHT),
    )
}

/// With `truth`, also what the winner is really worth.
pub fn by_luck(audited: &Audited, truth: bool) -> Option<Plot> {
    const BARS: usize = 32;
    let findings = &audited.findings;
    let strategies = findings.strategies()?;
    let own = findings.figure(Figure::EdgeSharpe)?;
    let (&low, &high) = strategies.by_luck.iter().minmax().into_option()?;
    let width = Some((high - low) / BARS as f64).filter(|&width| width > 0.0)?;
    // The bars have an edge at the real score, so that none straddles it.
    let counts =
        strategies.by_luck.iter().counts_by(|sharpe| ((sharpe - own) / width).floor() as i64);
    let bars = |beyond: bool| {
        let own_side = counts.iter().filter(|(bar, _)| (**bar >= 0) == beyond).sorted();
        Layer::bars(
            Ink::Muted,
            0.9 * width,
            own_side.map(|(&bar, &count)| [own + (bar as f64 + 0.5) * width, count as f64]),
        )
    };
    let top = 1.15 * *counts.values().max()? as f64;
    let marker = |ink, at: f64, height: f64, name: &str| {
        let anchor =
            if at > low.min(at).midpoint(high.max(own)) { Anchor::End } else { Anchor::Start };
        [
            Layer::segments(ink, [[[at, 0.0], [at, height]]]).sized(2.5),
            Layer::text(ink, anchor, [at, height], format!(" {name}: {} ", format::fixed(at, 2)))
                .raised(8.0),
        ]
    };
    let share = format::chance(
        strategies.by_luck.iter().filter(|&&luck| luck >= own).count() as f64
            / strategies.by_luck.len() as f64,
    );
    let mut layers = vec![
        bars(false).faded(0.3).named("Luck does worse"),
        bars(true).faded(0.8).named(format!("Luck does as well: {share}")),
    ];
    layers.extend(marker(Ink::Train, own, top, "The best"));
    layers.extend(
        findings
            .figure(Figure::TrueSharpe)
            .filter(|_| truth)
            .into_iter()
            .flat_map(|truth| marker(Ink::Validate, truth, 0.85 * top, "Its truth")),
    );
    let columns = strategies.all.iter().filter(|own| own.edge_sharpe.is_some()).count();
    let title = if columns > 1 {
        format!("What the best of {} gets by luck", grouped(columns))
    } else {
        "What one try gets by luck".into()
    };
    let more = findings.figure(Figure::Hurdle).filter(|_| findings.tried > columns).map(|hurdle| {
        layers.extend(marker(
            Ink::Muted,
            hurdle,
            0.7 * top,
            &format!("Best of {} by luck", grouped(findings.tried)),
        ));
        " The tries that are not in the file raise the bar."
    });
    let summary = format!(
        "{} resampled histories, with every edge removed.{}",
        grouped(strategies.by_luck.len()),
        more.unwrap_or_default()
    );
    Some(
        Plot::new(
            title,
            summary,
            Axis::numbers("Sharpe ratio of the best"),
            Axis::hidden().between(0.0, 1.12 * top),
            layers,
        )
        .tall(HEIGHT),
    )
}

pub fn halves(audited: &Audited) -> Option<Plot> {
    let findings = &audited.findings;
    let probability = findings.figure(Figure::OverfittingProbability)?;
    let halves = &findings.strategies()?.halves;
    let dots = |ink, fell: bool| {
        Layer::dots(ink, halves.iter().filter(|half| half.1 == fell).map(|half| half.0))
            .sized(2.5)
            .faded(0.55)
    };
    let layers = vec![
        Layer::horizontal(Ink::Muted, 0.0),
        dots(Ink::Train, false).named("Stays in the top half"),
        dots(Ink::Leak, true)
            .named(format!("Falls below the median: {}", format::chance(probability))),
    ];
    let title = "Where winners in one half land in the other";
    let summary = "Each dot picks the best on half the dates, and tests it on the rest.";
    Some(
        Plot::new(
            title,
            summary,
            Axis::numbers("Sharpe ratio where it was picked"),
            Axis::numbers("On the other half"),
            layers,
        )
        .tall(HEIGHT),
    )
}

pub fn beside_outcomes(audited: &Arc<Audited>) -> Option<Plot> {
    let latest = &audited.findings.forecasters()?.latest;
    let line = |ink, which: usize| Layer::line(ink, latest.iter().map(|row| [row[0], row[which]]));
    let layers = vec![
        line(Ink::Muted, 1).named("What happened"),
        line(Ink::Train, 2).named(shortened(&audited.findings.best, 40)),
    ];
    let summary = format!(
        "The last {}. A forecast that turns a step after the outcome only repeats it.",
        counted(latest.len(), "row")
    );
    Some(
        Plot::new("Forecast and outcome", summary, Axis::dates(audited), Axis::numbers(""), layers)
            .tall(HEIGHT),
    )
}
