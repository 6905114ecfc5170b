//! The usual ways in which a strategy's record deceives, other than by luck.

use super::ledger::{Background, Ledger, Timing};
use super::{Check, Figure};
use crate::format;
use crate::stats::{Shape, autocorrelations, defined};
use crate::time::Frequency;
use crate::words::counted;
use itertools::Itertools;

/// The checks and figures so far.
#[derive(Default)]
pub struct Report {
    pub checks: Vec<Check>,
    pub figures: Vec<(Figure, f64)>,
}

impl Report {
    /// Keeps a figure that is defined, and gives it back as it is written.
    pub fn figure(&mut self, figure: Figure, value: impl Into<Option<f64>>) -> String {
        let Some(value) = value.into().and_then(defined) else { return format::BLANK.into() };
        self.figures.push((figure, value));
        figure.write(value)
    }
}

impl Timing {
    /// Whether its trades call the very next return far too often.
    pub fn foresees(&self) -> bool {
        let (right, trades) = (self.trades_right as f64, self.trades as f64);
        right >= 0.72 * trades && right - trades / 2.0 > 2.0 * trades.sqrt()
    }
}

/// Says what is wrong with the timing, if anything is.
pub fn timing(timing: &Timing, yearly: f64, report: &mut Report) -> Option<String> {
    let same = report
        .figure(Figure::SamePeriodSharpe, timing.same_period_sharpe.map(|sharpe| sharpe * yearly));
    let delayed = report.figure(Figure::DelayedSharpe, timing.delayed_sharpe * yearly);
    let right = format::percent(timing.trades_right as f64 / timing.trades as f64, 0);
    let fault = match timing.lag {
        0 => Some(format!(
            "Each position earns its own period's return, which was over before the position was \
             known. Delayed by a period, its Sharpe ratio is {delayed}."
        )),
        _ => timing.foresees().then(|| {
            format!(
                "{right} of its trades call the very next return, as if the position had seen it. \
                 Delayed by a period, its Sharpe ratio is {delayed}."
            )
        }),
    };
    let note = match (&fault, timing.same_period_sharpe) {
        (Some(_), _) => format!("Delayed by a period, the Sharpe ratio is {delayed}"),
        (None, Some(_)) => format!(
            "The Sharpe ratio with a period's delay. Earning its own row's return would have \
             shown {same}"
        ),
        (None, None) => "The Sharpe ratio with a period's delay".into(),
    };
    report.checks.push(Check::new(
        "timing",
        "Positions do not earn their own period's return",
        fault.is_none(),
        delayed,
        note,
        "A position that is made from today's close can earn only tomorrow's return. This fails \
         with a delay of 0, or if at least 72% of the trades, well beyond chance, go the way of \
         the first return that they earn.",
    ));
    fault
}

/// Says so if the edge next to never falls, as no bet does.
pub fn never_loses(edge: &[f64]) -> Option<String> {
    let moves = edge.iter().filter(|&&edge| edge != 0.0).count();
    let losses = edge.iter().filter(|&&edge| edge < 0.0).count();
    (losses * 20 < moves).then(|| {
        format!(
            "It loses in only {losses} of {}. Is the column interest, a cost or a statistic, and \
             not a return?",
            counted(moves, "period")
        )
    })
}

/// The first autocorrelation, if it is clearly positive.
pub fn smoothing(edge: &[f64], yearly: f64, report: &mut Report) -> Option<f64> {
    let memory = autocorrelations(edge, 1).first().copied().unwrap_or(0.0);
    let is_clear = memory > (2.0 / (edge.len() as f64).sqrt()).max(0.05);
    let unsmoothed = report.figure(
        Figure::UnsmoothedSharpe,
        Shape::of(edge).sharpe()
            * yearly
            * ((1.0 - memory.max(0.0)) / (1.0 + memory.max(0.0))).sqrt(),
    );
    let value = report.figure(Figure::Autocorrelation, memory);
    report.checks.push(Check::new(
        "smoothing",
        "Returns do not look smoothed",
        !is_clear,
        value,
        if is_clear {
            format!("Allowing for that, the Sharpe ratio is {unsmoothed}")
        } else {
            "Autocorrelation".into()
        },
        "Stale or averaged prices carry one period's return into the next, which hides risk. With \
         an autocorrelation ρ, the Sharpe ratio is multiplied by √((1 − ρ) ÷ (1 + ρ)). A smoothed \
         record must also pass on sums over whole blocks.",
    ));
    is_clear.then_some(memory)
}

/// Says so if the gain comes from one year or a few dates.
pub fn concentration(ledger: &Ledger, edge: &[f64], report: &mut Report) -> Option<String> {
    const MOST_SHARE: f64 = 0.75;
    const FEWEST_YEARS: usize = 3;
    let gain: f64 = edge.iter().sum();
    (gain > 0.0).then_some(())?;
    let calendar = &ledger.calendar;
    let mut check = |key, title: String, figure, what: String, left_out: &[usize]| {
        let share = left_out.iter().map(|&date| edge[date]).sum::<f64>() / gain;
        let rest =
            edge.iter().enumerate().filter(|(date, _)| left_out.binary_search(date).is_err());
        let sharpe = Shape::of(&rest.map(|(_, &edge)| edge).collect_vec()).sharpe() * ledger.yearly;
        let part = if share >= 1.0 { "all".into() } else { format::percent(share, 0) };
        let value = report.figure(figure, sharpe);
        let method = "The figure is the Sharpe ratio of the edge on the remaining dates. This \
                      fails if what is left out holds three quarters of the gain.";
        report.checks.push(Check::new(
            key,
            &title,
            share < MOST_SHARE,
            value,
            format!("{what} {part} of the gain"),
            method,
        ));
        (share >= MOST_SHARE).then(|| format!("{what} {part} of its gain."))
    };
    let year = |&date: &usize| Frequency::Yearly.bucket(calendar.moments()[date]);
    let dates = (0..edge.len()).collect_vec();
    let years = dates.chunk_by(|a, b| year(a) == year(b)).collect_vec();
    let total = |dates: &[usize]| dates.iter().map(|&date| edge[date]).sum::<f64>();
    let has_years = years.len() >= FEWEST_YEARS
        && calendar.frequency() != Frequency::Undated
        && calendar.frequency() != Frequency::Yearly;
    let by_year = years
        .iter()
        .max_by(|a, b| total(a).total_cmp(&total(b)))
        .filter(|_| has_years)
        .and_then(|best| {
            let what = format!("{} gives", Frequency::Yearly.spoken(calendar.moments()[best[0]]));
            check(
                "best-year",
                "Holds without its best year".into(),
                Figure::SharpeWithoutBestYear,
                what,
                best,
            )
        });
    let count = (edge.len() / 50).clamp(1, 5);
    let best = dates
        .iter()
        .copied()
        .k_largest_by(count, |&a, &b| edge[a].total_cmp(&edge[b]))
        .sorted()
        .collect_vec();
    let few = counted(count, calendar.frequency().noun());
    let what = format!("{few} give{}", if count == 1 { "s" } else { "" });
    let by_dates = check(
        "best-days",
        format!("Holds without its best {few}"),
        Figure::SharpeWithoutBestDays,
        what,
        &best,
    );
    by_dates.or(by_year)
}

pub fn cost(background: &Background, paid: f64, report: &mut Report) {
    let Some(even) = background.break_even_cost else { return };
    let value = report.figure(Figure::BreakEvenCost, even.max(0.0));
    report.checks.push(Check::new(
        "cost",
        "Survives its costs",
        (paid > 0.0 || even <= 0.0).then_some(even > paid),
        value,
        if even > 0.0 {
            "The cost at which it breaks even"
        } else {
            "It has no edge even without costs"
        },
        "The mean edge before costs, divided by the units traded in an average period. It is in \
         the units of the asset's return, so for a price 0.01 is one basis point. Compare it with \
         what a trade really costs you.",
    ));
}
