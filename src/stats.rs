//! Descriptive statistics. Whatever is undefined comes back as `None`.

use serde::{Deserialize, Serialize};

pub fn defined(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

pub fn mean(values: &[f64]) -> Option<f64> {
    defined(values.iter().sum::<f64>() / values.len() as f64)
}

/// The values less their mean.
pub fn centred(values: &[f64]) -> Vec<f64> {
    let mean = mean(values).unwrap_or(0.0);
    values.iter().map(|value| value - mean).collect()
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    let shared = left.len().min(right.len());
    ndarray::aview1(&left[..shared]).dot(&ndarray::aview1(&right[..shared]))
}

/// Pearson's, over the pairs in which neither value is missing.
pub fn correlation(left: &[f64], right: &[f64]) -> Option<f64> {
    let (left, right): (Vec<f64>, Vec<f64>) = left
        .iter()
        .zip(right)
        .filter(|(left, right)| left.is_finite() && right.is_finite())
        .unzip();
    let left = centred(&left);
    let right = centred(&right);
    defined(dot(&left, &right) / (dot(&left, &left).sqrt() * dot(&right, &right).sqrt()))
}

/// Σ x[t]·x[t + lag].
pub fn lagged_product(values: &[f64], lag: usize) -> f64 {
    dot(values, values.get(lag..).unwrap_or_default())
}

/// The sample autocorrelations at lags `1..=lags`. Empty for a constant series.
pub fn autocorrelations(values: &[f64], lags: usize) -> Vec<f64> {
    let deviations = centred(values);
    let total = lagged_product(&deviations, 0);
    (1..=lags).map_while(|lag| defined(lagged_product(&deviations, lag) / total)).collect()
}

/// The quantiles at `shares`, interpolated as numpy and R do by default. Missing values are left
/// out.
pub fn quantiles<const N: usize>(values: &[f64], shares: [f64; N]) -> Option<[f64; N]> {
    let mut sorted: Vec<f64> = values.iter().copied().filter_map(defined).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let last = sorted.len().checked_sub(1)?;
    Some(shares.map(|share| {
        let position = share * last as f64;
        let below = sorted[position.floor() as usize];
        let above = sorted[position.ceil() as usize];
        below + (above - below) * position.fract()
    }))
}

pub fn median(values: &[f64]) -> Option<f64> {
    quantiles(values, [0.5]).map(|[median]| median)
}

/// A range that is meant to hold 95% of the cases.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub lower: f64,
    pub upper: f64,
}

impl Interval {
    /// The middle 95% of `draws`, if there are enough for one to lie in each tail.
    pub fn percentile(draws: &[f64]) -> Option<Self> {
        const FEWEST: usize = 40;
        quantiles(draws, [0.025, 0.975])
            .filter(|_| draws.len() >= FEWEST)
            .map(|[lower, upper]| Self { lower, upper })
    }

    pub fn contains(self, value: f64) -> bool {
        (self.lower..=self.upper).contains(&value)
    }
}

/// The lower and upper end of an interval that may be missing.
pub fn ends(interval: Option<Interval>) -> (Option<f64>, Option<f64>) {
    interval.map(|interval| (interval.lower, interval.upper)).unzip()
}

/// The Sharpe ratio of one period, from the profits' mean and sample variance.
pub fn sharpe_ratio(mean: f64, variance: f64) -> f64 {
    mean / variance.sqrt()
}

/// What a Sharpe ratio and its error rest on. Skewness and kurtosis are plain moments.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub mean: f64,
    /// The sample's.
    pub sd: f64,
    pub skewness: f64,
    pub kurtosis: f64,
}

impl Shape {
    #[inline(never)]
    pub fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = ndarray::aview1(values).sum() / count;
        let mut sums = [0.0; 3];
        for deviation in values.iter().map(|value| value - mean) {
            let square = deviation * deviation;
            sums = [sums[0] + square, sums[1] + square * deviation, sums[2] + square * square];
        }
        let [second, third, fourth] = sums.map(|sum| sum / count);
        Self {
            mean,
            sd: (sums[0] / (count - 1.0)).sqrt(),
            skewness: third / (second * second.sqrt()),
            kurtosis: fourth / (second * second),
        }
    }

    /// Of one period.
    pub fn sharpe(self) -> f64 {
        self.mean / self.sd
    }
}

/// A weighted mean and the squared deviations from it. Merging never subtracts, so a constant has
/// no spread at all and a huge value leaves no trace in sums that do not hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spread {
    pub weight: f64,
    pub mean: f64,
    pub squares: f64,
}

impl Spread {
    pub fn of(value: f64, weight: f64) -> Self {
        Self { weight, mean: value, squares: 0.0 }
    }

    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        let weight = self.weight + other.weight;
        let step = other.mean - self.mean;
        let share = other.weight / weight;
        Self {
            weight,
            mean: self.mean + step * share,
            squares: self.squares + other.squares + step * step * self.weight * share,
        }
    }

    pub fn sample_sd(self) -> f64 {
        (self.squares / (self.weight - 1.0)).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate_and_skip_what_is_missing() {
        assert_eq!(
            quantiles(&[4.0, f64::NAN, 1.0, 2.0, 3.0], [0.0, 0.25, 0.5]),
            Some([1.0, 1.75, 2.5])
        );
        assert_eq!(median(&[f64::NAN]), None);
    }

    #[test]
    fn merged_spreads_lose_no_digits_to_a_large_level() {
        let spreads = [1.0, 2.0, 3.0].map(|value| Spread::of(1e12 + value, 1.0));
        assert_eq!(spreads.into_iter().reduce(Spread::merge).unwrap().sample_sd(), 1.0);
    }

    #[test]
    fn a_constant_has_no_correlation() {
        assert_eq!(correlation(&[1.0, 1.0, 1.0], &[1.0, 2.0, 3.0]), None);
    }
}
