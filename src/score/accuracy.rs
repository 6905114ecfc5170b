//! Whether one forecast's squared errors are smaller than another's by more than chance.

use crate::random::Seed;
use crate::resample::{BlockSums, Sampler, Scheme, cautious_block};
use crate::sample::Forecasts;
use crate::stats::{centred, defined, dot, lagged_product, mean};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Test {
    DieboldMariano,
    ClarkWest,
    ConfidenceSet,
}

impl Test {
    pub fn label(self) -> &'static str {
        ["Diebold–Mariano", "Clark–West", "Confidence set"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub run: String,
    /// Blank for the confidence set.
    pub against: String,
    pub test: Test,
    /// Positive where it favours `run`.
    pub statistic: Option<f64>,
    pub p_value: Option<f64>,
}

/// One forecaster's rows, in order of date and entity.
pub struct Errors {
    pub name: String,
    /// A row's period and entity, its error, and its squared error. Paths that share a row are
    /// averaged.
    rows: Vec<((u32, u32), [f64; 2])>,
}

impl Errors {
    /// `predicted` has a forecast for each row of `forecasts`.
    pub fn new(name: &str, forecasts: &Forecasts, predicted: &[f64]) -> Self {
        let place = |row: usize| (forecasts.period[row], forecasts.entity[row]);
        let order = (0..forecasts.len()).sorted_by_key(|&row| place(row)).collect_vec();
        let averaged = |rows: &[usize]| {
            let errors = rows.iter().map(|&row| forecasts.actual[row] - predicted[row]);
            let sums =
                errors.fold([0.0; 2], |sums, error| [sums[0] + error, sums[1] + error * error]);
            (place(rows[0]), sums.map(|sum| sum / rows.len() as f64))
        };
        Self {
            name: name.into(),
            rows: order.chunk_by(|&a, &b| place(a) == place(b)).map(averaged).collect(),
        }
    }

    /// Each shared date's mean of `term`, which gets this one's error and its square, then the
    /// other's.
    pub fn beside(&self, other: &Self, term: fn([f64; 2], [f64; 2]) -> f64) -> Vec<(u32, f64)> {
        let pairs = self.rows.iter().merge_join_by(&other.rows, |a, b| a.0.cmp(&b.0));
        let terms = pairs
            .filter_map(|pair| pair.both())
            .map(|(own, theirs)| (own.0.0, term(own.1, theirs.1)));
        let terms = terms.collect_vec();
        let date = |rows: &[(u32, f64)]| {
            (rows[0].0, rows.iter().map(|row| row.1).sum::<f64>() / rows.len() as f64)
        };
        terms.chunk_by(|a, b| a.0 == b.0).map(date).collect()
    }

    /// How much less squared error it has than `other` on each shared date.
    pub fn gains(&self, other: &Self) -> Vec<(u32, f64)> {
        self.beside(other, |own, theirs| theirs[1] - own[1])
    }

    fn compared(&self, other: &Self, test: Test, result: Option<(f64, f64)>) -> Comparison {
        let (statistic, p_value) = result.unzip();
        Comparison { run: self.name.clone(), against: other.name.clone(), test, statistic, p_value }
    }

    /// With Harvey, Leybourne and Newbold's correction.
    pub fn diebold_mariano(&self, other: &Self, horizon: usize) -> Comparison {
        let gains = values(self.gains(other));
        let (n, h) = (gains.len() as f64, horizon as f64);
        let result = || {
            let statistic = defined(
                t_ratio(&gains, horizon)? * ((n + 1.0 - 2.0 * h + h * (h - 1.0) / n) / n).sqrt(),
            )?;
            Some((statistic, 2.0 * StudentsT::new(0.0, 1.0, n - 1.0).ok()?.sf(statistic.abs())))
        };
        self.compared(other, Test::DieboldMariano, result())
    }

    /// Against a `smaller` model that this one contains. It gives back the error that estimating
    /// useless slopes costs.
    pub fn clark_west(&self, smaller: &Self, horizon: usize) -> Comparison {
        let gains = self.beside(smaller, |own, theirs| 2.0 * (theirs[1] - own[0] * theirs[0]));
        let result = t_ratio(&values(gains), horizon).map(|z| (z, Normal::standard().sf(z)));
        self.compared(smaller, Test::ClarkWest, result)
    }
}

fn values(dated: Vec<(u32, f64)>) -> Vec<f64> {
    dated.into_iter().map(|(_, value)| value).collect()
}

/// The mean over its standard error, where terms up to `horizon` − 1 apart may be correlated.
fn t_ratio(terms: &[f64], horizon: usize) -> Option<f64> {
    (terms.len() > horizon).then_some(())?;
    let deviations = centred(terms);
    let products = (0..horizon).map(|lag| lagged_product(&deviations, lag)).collect_vec();
    let long_run = |weight: &dyn Fn(usize) -> f64| {
        2.0 * products.iter().enumerate().map(|(lag, product)| weight(lag) * product).sum::<f64>()
            - products[0]
    };
    let variance = Some(long_run(&|_| 1.0))
        .filter(|&flat| flat > 0.0)
        .unwrap_or_else(|| long_run(&|lag| 1.0 - lag as f64 / horizon as f64));
    defined(mean(terms)? * terms.len() as f64 / variance.sqrt())
}

/// How the stationary bootstrap draws.
#[derive(Clone, Copy)]
pub struct Draws {
    /// Left out, it is estimated.
    pub block: Option<usize>,
    pub resamples: usize,
    pub seed: Seed,
}

impl Draws {
    pub const USUAL_RESAMPLES: usize = 1000;
}

/// Hansen, Lunde and Nason's model confidence set, by the range statistic, on the dates that `all`
/// share. Those whose p-value is above 5% cannot be told from the best. It holds for a horizon of
/// one only.
pub fn confidence_set(all: &[&Errors], draws: Draws) -> Vec<Comparison> {
    const FEWEST_DATES: usize = 12;
    let losses = all.iter().map(|own| own.beside(own, |own, _| own[1])).collect_vec();
    let is_shared =
        |date: &u32| losses.iter().all(|own| own.binary_search_by_key(date, |loss| loss.0).is_ok());
    let Some(first) = losses.first().filter(|_| all.len() > 1) else { return Vec::new() };
    let shared = first.iter().map(|loss| loss.0).filter(is_shared).collect_vec();
    if shared.len() < FEWEST_DATES {
        return Vec::new();
    }
    let on_shared = |own: &Vec<(u32, f64)>| {
        own.iter()
            .filter(|loss| shared.binary_search(&loss.0).is_ok())
            .map(|loss| loss.1)
            .collect_vec()
    };
    let losses = losses.iter().map(on_shared).collect_vec();
    let gap = losses[0].iter().zip(&losses[losses.len() - 1]).map(|(a, b)| a - b).collect_vec();
    let sampler = Sampler::new(
        Scheme::Stationary,
        shared.len(),
        draws.block.unwrap_or_else(|| cautious_block(&gap)),
    );
    let totals = losses.iter().map(|own| own.iter().sum::<f64>()).collect_vec();
    let resampled = |own: &Vec<f64>| {
        let sums = BlockSums::new(&centred(own).into_iter().map(|loss| [loss]).collect_vec());
        let total = |index| {
            let mut total = [0.0];
            sampler
                .draw(draws.seed.child(index).stream())
                .for_each(|block| sums.add(block, &mut total));
            total[0]
        };
        (0..draws.resamples).map(total).collect_vec()
    };
    let drawn = losses.iter().map(resampled).collect_vec();
    let p_values = eliminate(&totals, &drawn);
    let row = |(own, p_value): (&&Errors, f64)| Comparison {
        run: own.name.clone(),
        against: String::new(),
        test: Test::ConfidenceSet,
        statistic: None,
        p_value: Some(p_value),
    };
    all.iter().zip(p_values).map(row).collect()
}

/// Each forecaster's p-value, from its total loss and that total's deviations over the resamples.
fn eliminate(totals: &[f64], drawn: &[Vec<f64>]) -> Vec<f64> {
    let (count, resamples) = (totals.len(), drawn[0].len());
    let gaps =
        |a: usize, b: usize| drawn[a].iter().zip(&drawn[b]).map(|(a, b)| a - b).collect_vec();
    let scales = ndarray::Array2::from_shape_fn((count, count), |(a, b)| {
        let gaps = gaps(a, b);
        defined((resamples as f64 / dot(&gaps, &gaps)).sqrt()).unwrap_or(0.0)
    });
    // The order does not depend on the draws, so each pair's are needed only once.
    let mut left = (0..count).collect_vec();
    let mut dropped = Vec::new();
    while left.len() > 1 {
        let pairs = left.iter().enumerate().cartesian_product(&left);
        let statistics =
            pairs.map(|((place, &a), &b)| (place, (totals[a] - totals[b]) * scales[[a, b]]));
        let (place, statistic) = statistics.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        dropped.push((left.remove(place), statistic));
    }
    let mut ranges = vec![0.0_f64; resamples];
    let mut p_values = vec![1.0; count];
    for &(own, statistic) in dropped.iter().rev() {
        for &other in &left {
            for (range, gap) in ranges.iter_mut().zip(gaps(own, other)) {
                *range = range.max(gap.abs() * scales[[own, other]]);
            }
        }
        p_values[own] =
            ranges.iter().filter(|&&range| range >= statistic).count() as f64 / resamples as f64;
        left.push(own);
    }
    let mut highest = 0.0_f64;
    for (own, _) in dropped {
        highest = highest.max(p_values[own]);
        p_values[own] = highest;
    }
    p_values
}
