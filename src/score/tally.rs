//! Sums over whole dates from which every metric follows, so that any set of dates is scored by addition.

use super::{Metric, Position, Scoring};
use crate::stats::defined;
use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    rows: f64,
    rises: f64,
    rises_hit: f64,
    falls: f64,
    falls_hit: f64,
    squared_error: f64,
    absolute_error: f64,
    baseline_squared_error: f64,
    baseline_absolute_error: f64,
    /// Over the rows that have a no-change forecast.
    comparable_squared_error: f64,
    unchanged_squared_error: f64,
    /// Σpy, Σp² and Σy².
    raw: [f64; 3],
    /// The same, then Σp and Σy, measured from a point inside the data so that levels lose no digits.
    shifted: [f64; 5],
    dates: f64,
    dates_with_a_move: f64,
    hit_ratios: f64,
    /// The sum over dates of the mean of position times label.
    pub profit: f64,
    squared_profit: f64,
}

pub const TERMS: usize = size_of::<Tally>() / size_of::<f64>();

#[derive(Clone, Copy)]
pub struct Outcome {
    pub predicted: f64,
    pub actual: f64,
    pub baseline: f64,
    pub unchanged: f64,
}

pub fn sign(value: f64) -> f64 {
    f64::from(i8::from(value > 0.0) - i8::from(value < 0.0))
}

impl Tally {
    /// One date's rows. `origin`, a forecast and an outcome, is the same for all the tallies that will be added together.
    pub fn of_date(rows: impl Iterator<Item = Outcome>, origin: [f64; 2], position: Position) -> Self {
        let mut sum = Self::default();
        for Outcome { predicted, actual, baseline, unchanged } in rows {
            let (error, hit) = (actual - predicted, (1.0 + sign(predicted) * sign(actual)) / 2.0);
            let (rose, fell) = (f64::from(actual > 0.0), f64::from(actual < 0.0));
            sum.rows += 1.0;
            sum.rises += rose;
            sum.rises_hit += rose * hit;
            sum.falls += fell;
            sum.falls_hit += fell * hit;
            sum.squared_error += error * error;
            sum.absolute_error += error.abs();
            sum.baseline_squared_error += (actual - baseline).powi(2);
            sum.baseline_absolute_error += (actual - baseline).abs();
            if !unchanged.is_nan() {
                sum.comparable_squared_error += error * error;
                sum.unchanged_squared_error += (actual - unchanged).powi(2);
            }
            add(&mut sum.raw, [predicted * actual, predicted * predicted, actual * actual]);
            let (p, y) = (predicted - origin[0], actual - origin[1]);
            add(&mut sum.shifted, [p * y, p * p, y * y, p, y]);
            sum.profit += position.of(predicted) * actual;
        }
        sum.dates = 1.0;
        sum.profit /= sum.rows;
        sum.squared_profit = sum.profit * sum.profit;
        if let Some(ratio) = defined(sum.hit_ratio()) {
            (sum.dates_with_a_move, sum.hit_ratios) = (1.0, ratio);
        }
        sum
    }

    fn hit_ratio(&self) -> f64 {
        (self.rises_hit + self.falls_hit) / (self.rises + self.falls)
    }

    pub fn score(&self, metric: Metric, scoring: Scoring) -> Option<f64> {
        defined(match metric {
            _ if !scoring.defines(metric) => return None,
            Metric::HitRatio => self.hit_ratio(),
            Metric::HitRatioByDate => self.hit_ratios / self.dates_with_a_move,
            Metric::BalancedAccuracy => (self.rises_hit / self.rises + self.falls_hit / self.falls) / 2.0,
            Metric::Sharpe => {
                let variance = variation(self.squared_profit, self.profit, self.dates) / (self.dates - 1.0);
                self.profit / self.dates / variance.sqrt() * scoring.labels_per_year.sqrt()
            }
            Metric::UncentredCorrelation => self.raw[0] / (self.raw[1].sqrt() * self.raw[2].sqrt()),
            Metric::Correlation => {
                let [py, pp, yy, p, y] = self.shifted;
                (py - p * y / self.rows) / (variation(pp, p, self.rows).sqrt() * variation(yy, y, self.rows).sqrt())
            }
            Metric::R2 => 1.0 - self.squared_error / self.baseline_squared_error,
            Metric::R2NoChange => 1.0 - self.comparable_squared_error / self.unchanged_squared_error,
            Metric::Rmse => (self.squared_error / self.rows).sqrt(),
            Metric::Mae => self.absolute_error / self.rows,
        })
    }

    /// What no skill scores on these dates. Pearson's correlation has no such point: its bias depends on the model.
    pub fn no_skill(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Correlation => None,
            Metric::Rmse => defined((self.baseline_squared_error / self.rows).sqrt()),
            Metric::Mae => defined(self.baseline_absolute_error / self.rows),
            _ => Some(if metric.is_share() { 0.5 } else { 0.0 }),
        }
    }

    /// How far these dates, which are part of `whole`, score from no skill.
    pub fn edge(&self, metric: Metric, scoring: Scoring, whole: &Self) -> Option<f64> {
        let mut part = *self;
        // A few large forecasts would shrink their own divisor when left out, and so hide how much hangs on them.
        part.raw[1..].iter_mut().zip(&whole.raw[1..]).for_each(|(own, all)| *own = all * self.rows / whole.rows);
        Some(part.score(metric, scoring)? - self.no_skill(metric)?)
    }

    pub fn terms(self) -> [f64; TERMS] {
        bytemuck::cast(self)
    }

    pub fn from_terms(terms: [f64; TERMS]) -> Self {
        bytemuck::cast(terms)
    }
}

/// Squared deviations from the mean. NaN where they are no more than rounding.
fn variation(squares: f64, sum: f64, count: f64) -> f64 {
    Some(squares - sum * sum / count).filter(|&variation| variation > 1e-12 * squares).unwrap_or(f64::NAN)
}

fn add<const N: usize>(sums: &mut [f64; N], terms: [f64; N]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

impl<'a> std::iter::Sum<&'a Self> for Tally {
    fn sum<I: Iterator<Item = &'a Self>>(tallies: I) -> Self {
        let mut total = [0.0; TERMS];
        tallies.for_each(|tally| add(&mut total, tally.terms()));
        Self::from_terms(total)
    }
}
