use crate::format;
use crate::inspect::Layout;
use crate::score::Metric;
use crate::time::{Calendar, Frequency, Moment, Period};
use crate::words::shortened;
use itertools::Itertools;
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use std::ops::Range;
use std::sync::Arc;

/// A range that is finite and not empty. Plotters hangs or panics on any other, so every axis is
/// made from one.
#[derive(Clone, Copy, PartialEq)]
pub struct Extent {
    low: f64,
    high: f64,
}

impl Extent {
    /// Around the finite `values`, with `margin` as a share of their span on each side.
    pub fn of(values: impl Iterator<Item = f64>, margin: f64) -> Self {
        const LARGEST: f64 = 1e150;
        let (low, high) = values
            .filter(|value| value.abs() < LARGEST)
            .minmax()
            .into_option()
            .unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let room = if high - low > (1e-9 * size).max(1.0 / LARGEST) {
            margin * (high - low)
        } else if size > 1e-100 {
            0.1 * size
        } else {
            1.0
        };
        Self { low: low - room, high: high + room }
    }

    pub fn range(self) -> Range<f64> {
        self.low..self.high
    }

    pub fn clamp(self, value: f64) -> f64 {
        value.clamp(self.low, self.high)
    }

    /// From 0 at the low end to 1 at the high.
    pub fn share(self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    pub fn at(self, share: f64) -> f64 {
        self.low + share * (self.high - self.low)
    }
}

#[derive(Clone)]
enum Scale {
    Numbers,
    Counts,
    Shares,
    /// Values are periods.
    Dates(Arc<dyn AsRef<Calendar> + Send + Sync>),
    /// Values are 0, −1, −2 and so on, from the top down.
    Names(Vec<String>),
    Hidden,
}

#[derive(Clone)]
pub struct Axis {
    pub label: String,
    scale: Scale,
    fixed: Option<[f64; 2]>,
}

impl Axis {
    pub fn numbers(label: impl Into<String>) -> Self {
        Self { label: label.into(), scale: Scale::Numbers, fixed: None }
    }

    pub fn counts(label: impl Into<String>) -> Self {
        Self { scale: Scale::Counts, ..Self::numbers(label) }
    }

    pub fn score(metric: Metric) -> Self {
        Self {
            scale: if metric.is_share() { Scale::Shares } else { Scale::Numbers },
            ..Self::numbers(metric.label())
        }
    }

    /// Spans the dates that the chart has.
    pub fn dates<T: AsRef<Calendar> + Send + Sync + 'static>(dated: &Arc<T>) -> Self {
        Self { scale: Scale::Dates(dated.clone()), ..Self::numbers("") }
    }

    pub fn dates_in(layout: &Arc<Layout>, periods: Range<Period>) -> Self {
        Self::dates(layout).between(periods.start as f64 - 0.5, periods.end as f64 - 0.5)
    }

    pub fn names(label: &str, names: Vec<String>) -> Self {
        let count = names.len() as f64;
        Self { scale: Scale::Names(names), ..Self::numbers(label) }.between(0.5 - count, 0.5)
    }

    pub fn hidden() -> Self {
        Self { scale: Scale::Hidden, ..Self::numbers("") }
    }

    pub fn titled(self, label: &str) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn between(self, low: f64, high: f64) -> Self {
        Self { fixed: Some([low, high]), ..self }
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self.scale, Scale::Hidden)
    }

    pub fn extent(&self, values: impl Iterator<Item = f64>) -> Extent {
        let margin = if matches!(self.scale, Scale::Dates(_)) { 0.005 } else { 0.05 };
        self.fixed
            .map_or_else(|| Extent::of(values, margin), |ends| Extent::of(ends.into_iter(), 0.0))
    }

    pub fn spoken(&self, value: f64) -> String {
        match &self.scale {
            Scale::Dates(dated) => (**dated).as_ref().spoken(value.round() as usize),
            Scale::Shares => format::percent(value, 1),
            Scale::Counts => format!("{} {value:.0}", self.label.to_lowercase()),
            Scale::Numbers | Scale::Names(_) | Scale::Hidden => format::number(value),
        }
    }

    /// Labelled ticks that fit in so many `pixels`, each needing `spacing` of them.
    pub fn ticks(&self, extent: Extent, pixels: f64, spacing: f64) -> Vec<(f64, String)> {
        let most = ((pixels / spacing) as usize).max(2);
        let values = RangedCoordf64::from(extent.range()).key_points(most + 1);
        let step = values
            .iter()
            .tuple_windows()
            .next()
            .map_or((extent.high - extent.low) / 4.0, |(a, b)| b - a);
        let decimals = |step: f64| (-(step * 1.001).log10().floor()).max(0.0) as usize;
        let label = |value: f64| match self.scale {
            Scale::Shares => format::percent(value, decimals(100.0 * step)),
            _ if step < 1e-4 || value.abs() >= 1e6 => {
                format::number(if value.abs() < step / 2.0 { 0.0 } else { value })
            }
            _ => format::fixed(value, decimals(step)),
        };
        match &self.scale {
            Scale::Hidden => Vec::new(),
            Scale::Names(names) => {
                let short = |name: &String| shortened(name, 11);
                names
                    .iter()
                    .zip(0..)
                    .step_by((13.0 * names.len() as f64 / pixels).ceil() as usize)
                    .map(|(name, place)| (-f64::from(place), short(name)))
                    .collect()
            }
            // Labels that lie above each other need less room than those side by side.
            Scale::Dates(dated) => date_ticks(
                (**dated).as_ref(),
                extent,
                pixels * if spacing < 50.0 { 1.3 } else { 1.0 },
            ),
            Scale::Counts => values
                .into_iter()
                .filter(|value| (value - value.round()).abs() < 1e-9)
                .map(|value| (value, format::fixed(value, 0)))
                .collect(),
            _ => values.into_iter().map(|value| (value, label(value))).collect(),
        }
    }
}

/// At the starts of years or months where the range holds several, and otherwise evenly.
fn date_ticks(calendar: &Calendar, extent: Extent, pixels: f64) -> Vec<(f64, String)> {
    let frequency = calendar.frequency();
    let moments = calendar.moments();
    let last = (extent.high as usize).min(moments.len() - 1);
    let first = (extent.low.ceil() as usize).min(last);
    let months = moments[first].month()..=moments[last].month();
    let room = |step: i64| if step < 12 { 85.0 } else { 60.0 };
    let fits = |&step: &i64| {
        step >= frequency.months().unwrap_or(1)
            && (months.end() - months.start()) as f64 / step as f64 <= pixels / room(step)
    };
    let step = [1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24_000]
        .into_iter()
        .find(fits)
        .unwrap_or(60_000);
    let starts = months
        .filter(|month| month % step == 0)
        .map(|month| (calendar.period_of(Moment::of_month(month)), month));
    let named = if step >= 12 { Frequency::Yearly } else { frequency.max(Frequency::Monthly) };
    // The first period gets its month's label only if it lies near that month's start.
    let is_inside = |&(period, month): &(usize, i64)| {
        period > first
            || (period == first && moments[first].day() - Moment::of_month(month).day() < 7)
    };
    let ticks = starts
        .filter(is_inside)
        .map(|(period, month)| (period as f64, named.spoken(Moment::of_month(month))))
        .collect_vec();
    let crowded = ticks
        .iter()
        .tuple_windows()
        .any(|(a, b)| (extent.share(b.0) - extent.share(a.0)) * pixels < 0.6 * room(step));
    if frequency != Frequency::Undated && ticks.len() > 1 && !crowded {
        return ticks;
    }
    let step = (last - first + 1).div_ceil(
        ((pixels / if frequency == Frequency::Intraday { 150.0 } else { 110.0 }) as usize).max(1),
    );
    (first + step / 2..=last)
        .step_by(step)
        .map(|period| (period as f64, calendar.spoken(period)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extent_is_never_empty_or_infinite() {
        for values in [&[][..], &[5.0], &[0.0, 0.0], &[f64::NAN, f64::INFINITY], &[-1e308, 1e308]] {
            let range = Extent::of(values.iter().copied(), 0.05).range();
            assert!(range.start < range.end && (range.end - range.start).is_finite(), "{values:?}");
        }
    }

    #[test]
    fn counts_are_ticked_at_whole_numbers_only() {
        let ticks =
            Axis::counts("Round").ticks(Extent::of([0.0, 2.0].into_iter(), 0.05), 600.0, 50.0);
        assert_eq!(ticks.into_iter().map(|(_, label)| label).collect_vec(), ["0", "1", "2"]);
    }
}
