//! Sums over whole dates from which every metric follows, so that any set of dates is scored by
//! addition.

use super::{Forecaster, Metric, Position, Scoring};
use crate::stats::{defined, sharpe_ratio};
use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ScoreSums {
    rows: f64,
    rises: f64,
    rises_hit: f64,
    falls: f64,
    falls_hit: f64,
    squared_error: f64,
    absolute_error: f64,
    /// Absolute errors over their scales and over their outcomes, and the rows that have none.
    scaled_error: f64,
    unscaled_rows: f64,
    relative_error: f64,
    zero_rows: f64,
    baseline_squared_error: f64,
    /// Σ(forecast − b)(label − b), where b is the training mean, and where it is the no-change
    /// forecast.
    beyond_mean: f64,
    beyond_unchanged: f64,
    /// Over the rows that have a no-change forecast.
    comparable_squared_error: f64,
    unchanged_squared_error: f64,
    /// Σpy, Σp², Σy², Σp and Σy.
    raw: [f64; 5],
    /// The same, measured from a point inside the data so that levels lose no digits.
    shifted: [f64; 5],
    dates: f64,
    dates_with_a_move: f64,
    /// Sums over those dates of the shares of hits, of long forecasts and of rises.
    hit_ratios: f64,
    long_shares: f64,
    rise_shares: f64,
    /// The sum over dates of the mean of position times label.
    pub profit: f64,
    squared_profit: f64,
    /// Sums over dates of the mean position and the mean label.
    positions: f64,
    labels: f64,
}

pub const TERMS: usize = size_of::<ScoreSums>() / size_of::<f64>();

#[derive(Clone, Copy)]
pub struct ScoredRow {
    pub predicted: f64,
    pub actual: f64,
    pub baseline: f64,
    pub unchanged: f64,
    pub scale: f64,
}

pub fn sign(value: f64) -> f64 {
    f64::from(i8::from(value > 0.0) - i8::from(value < 0.0))
}

/// Scores a forecast's sign: 1 if it is right, 0 if it is wrong, and a half for a forecast of zero.
/// An outcome of zero has no sign to call.
pub fn hit(predicted: f64, actual: f64) -> Option<f64> {
    (actual != 0.0).then(|| (1.0 + sign(predicted) * sign(actual)) / 2.0)
}

impl ScoreSums {
    /// One date's rows. `origin`, a forecast and an outcome, is the same for all the parts that
    /// will be added together.
    pub fn of_date(
        rows: impl Iterator<Item = ScoredRow>,
        origin: [f64; 2],
        position: Position,
    ) -> Self {
        let mut sum = Self::default();
        for ScoredRow { predicted, actual, baseline, unchanged, scale } in rows {
            let error = actual - predicted;
            let hit = hit(predicted, actual).unwrap_or(0.0);
            let rose = f64::from(actual > 0.0);
            let fell = f64::from(actual < 0.0);
            sum.rows += 1.0;
            sum.rises += rose;
            sum.rises_hit += rose * hit;
            sum.falls += fell;
            sum.falls_hit += fell * hit;
            sum.squared_error += error * error;
            sum.absolute_error += error.abs();
            if scale > 0.0 {
                sum.scaled_error += error.abs() / scale
            } else {
                sum.unscaled_rows += 1.0
            }
            if actual == 0.0 {
                sum.zero_rows += 1.0
            } else {
                sum.relative_error += (error / actual).abs()
            }
            sum.baseline_squared_error += (actual - baseline).powi(2);
            sum.beyond_mean += (predicted - baseline) * (actual - baseline);
            if !unchanged.is_nan() {
                sum.comparable_squared_error += error * error;
                sum.unchanged_squared_error += (actual - unchanged).powi(2);
                sum.beyond_unchanged += (predicted - unchanged) * (actual - unchanged);
            }
            add(
                &mut sum.raw,
                [predicted * actual, predicted * predicted, actual * actual, predicted, actual],
            );
            let p = predicted - origin[0];
            let y = actual - origin[1];
            add(&mut sum.shifted, [p * y, p * p, y * y, p, y]);
            sum.profit += position.of(predicted) * actual;
            sum.positions += position.of(predicted);
        }
        sum.dates = 1.0;
        sum.profit /= sum.rows;
        sum.positions /= sum.rows;
        sum.labels = sum.raw[4] / sum.rows;
        sum.squared_profit = sum.profit * sum.profit;
        if let Some(ratio) = defined(sum.hit_ratio()) {
            sum.dates_with_a_move = 1.0;
            sum.hit_ratios = ratio;
            sum.long_shares = sum.long_share();
            sum.rise_shares = sum.rise_share();
        }
        sum
    }

    fn hit_ratio(&self) -> f64 {
        (self.rises_hit + self.falls_hit) / (self.rises + self.falls)
    }

    fn long_share(&self) -> f64 {
        (self.rises_hit + self.falls - self.falls_hit) / (self.rises + self.falls)
    }

    fn rise_share(&self) -> f64 {
        self.rises / (self.rises + self.falls)
    }

    /// For a given mean profit a date.
    fn sharpe(&self, profit: f64, scoring: Scoring) -> f64 {
        let variance = variation(self.squared_profit, self.profit, self.dates) / (self.dates - 1.0);
        scoring.annualised(sharpe_ratio(profit, variance))
    }

    pub fn score(&self, metric: Metric, scoring: Scoring) -> Option<f64> {
        defined(match metric {
            _ if !scoring.defines(metric) => return None,
            Metric::HitRatio => self.hit_ratio(),
            Metric::HitRatioByDate => self.hit_ratios / self.dates_with_a_move,
            Metric::BalancedAccuracy => {
                (self.rises_hit / self.rises + self.falls_hit / self.falls) / 2.0
            }
            Metric::Sharpe => self.sharpe(self.profit / self.dates, scoring),
            Metric::UncentredCorrelation => self.raw[0] / (self.raw[1].sqrt() * self.raw[2].sqrt()),
            Metric::Correlation => {
                let [py, pp, yy, p, y] = self.shifted;
                (py - p * y / self.rows)
                    / (variation(pp, p, self.rows).sqrt() * variation(yy, y, self.rows).sqrt())
            }
            Metric::R2 => 1.0 - self.squared_error / self.baseline_squared_error,
            Metric::R2NoChange => {
                1.0 - self.comparable_squared_error / self.unchanged_squared_error
            }
            Metric::Rmse => (self.squared_error / self.rows).sqrt(),
            Metric::Mae => self.absolute_error / self.rows,
            Metric::Mase => self.scaled_error / (self.rows - self.unscaled_rows),
            Metric::Mape if self.zero_rows > 0.5 => return None,
            Metric::Mape => self.relative_error / self.rows,
        })
    }

    /// The baseline with the least squared error.
    pub fn closest_baseline(&self, scoring: Scoring) -> Forecaster {
        let relative_error = |baseline: &Forecaster| match baseline {
            Forecaster::NoChange => self.unchanged_squared_error / self.comparable_squared_error,
            Forecaster::Zero => self.raw[2] / self.squared_error,
            _ => self.baseline_squared_error / self.squared_error,
        };
        let errors = scoring
            .baselines(Metric::Rmse)
            .filter_map(|own| Some((own, defined(relative_error(&own))?)));
        errors
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(Forecaster::TrainingMean, |(baseline, _)| baseline)
    }

    /// The score with the mean product of forecast and outcome replaced by the product of their
    /// means: Pesaran and Timmermann's centre for signs, and Clark and West's, against
    /// `baseline`, for squared errors. Pearson's correlation and the absolute error have no
    /// such centre.
    pub fn score_without_skill(
        &self,
        metric: Metric,
        scoring: Scoring,
        baseline: Forecaster,
    ) -> Option<f64> {
        let agreement = |long: f64, rise: f64| long * rise + (1.0 - long) * (1.0 - rise);
        let mut unaided = *self;
        let growth = match baseline {
            Forecaster::NoChange => self.beyond_unchanged / self.comparable_squared_error,
            Forecaster::Zero => self.raw[0] / self.squared_error,
            _ => self.beyond_mean / self.squared_error,
        };
        unaided.squared_error *= 1.0 + 2.0 * growth;
        unaided.comparable_squared_error *= 1.0 + 2.0 * growth;
        unaided.raw[0] = self.raw[3] * self.raw[4] / self.rows;
        defined(match metric {
            Metric::HitRatio => agreement(self.long_share(), self.rise_share()),
            Metric::HitRatioByDate => agreement(
                self.long_shares / self.dates_with_a_move,
                self.rise_shares / self.dates_with_a_move,
            ),
            Metric::BalancedAccuracy => 0.5,
            Metric::Sharpe => {
                self.sharpe(self.positions / self.dates * self.labels / self.dates, scoring)
            }
            Metric::UncentredCorrelation | Metric::R2 | Metric::R2NoChange | Metric::Rmse => {
                unaided.score(metric, scoring)?
            }
            Metric::Correlation | Metric::Mae | Metric::Mase | Metric::Mape => return None,
        })
    }

    /// This part of `whole`, with forecasts and outcomes as large as they are there. A few large
    /// forecasts would shrink their own divisor when left out, and so hide how much hangs on
    /// them.
    pub fn at_scale_of(&self, whole: &Self) -> Self {
        let mut part = *self;
        for squares in [1, 2] {
            part.raw[squares] = whole.raw[squares] * self.rows / whole.rows;
        }
        part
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
    Some(squares - sum * sum / count)
        .filter(|&variation| variation > 1e-12 * squares)
        .unwrap_or(f64::NAN)
}

fn add<const N: usize>(sums: &mut [f64; N], terms: [f64; N]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

impl<'a> std::iter::Sum<&'a Self> for ScoreSums {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        let mut total = [0.0; TERMS];
        parts.for_each(|sums| add(&mut total, sums.terms()));
        Self::from_terms(total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zero_forecast_is_half_a_hit_and_a_zero_outcome_is_not_counted() {
        let calls = [(2.0, 1.0), (-2.0, -1.0), (2.0, -1.0), (0.0, 1.0), (2.0, 0.0)];
        let hits = calls.map(|(predicted, actual)| hit(predicted, actual));
        assert_eq!(hits, [Some(1.0), Some(1.0), Some(0.0), Some(0.5), None]);
    }
}
