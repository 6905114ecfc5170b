//! Least squares with no intercept and no negative slope: the usual way to weigh forecasts.

use super::factor::Factor;
use super::{Context, Learner, Linear, Model, Ols, Work};
use crate::refusal::Result;
use crate::sample::{Moments, Train};
use crate::setting::Kind;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NonNegative {}

impl NonNegative {
    pub const KIND: Kind = Kind {
        name: "non-negative",
        label: "Non-negative weights",
        help: "A regression with no intercept and no negative slope.",
        choices: &[],
        settings: &[],
    };
}

impl Learner for NonNegative {
    /// Lawson and Hanson's method: admit the column that would help most, and drop any that then
    /// turn negative.
    fn fit(&self, train: &Train, _: Context) -> Result<Box<dyn Model>> {
        let moments = train.moments().about_zero();
        let count = train.columns().len();
        let product = |a: usize, b: usize| moments.product(a, b);
        let mut weights = vec![0.0; count];
        let mut active = Vec::new();
        let mut useless = Vec::new();
        for _ in 0..4 * count {
            let gain = |column| {
                (product(column, count)
                    - active
                        .iter()
                        .map(|&other| product(column, other) * weights[other])
                        .sum::<f64>())
                    / product(column, column).sqrt()
            };
            let idle =
                (0..count).filter(|column| !active.contains(column) && !useless.contains(column));
            let best = idle
                .map(|column| (gain(column), column))
                .filter(|(gain, _)| *gain > 1e-12 * product(count, count).sqrt())
                .min_by(|a, b| b.0.total_cmp(&a.0));
            let Some((_, column)) = best else { break };
            active.push(column);
            if settle(&moments, &mut active, &mut weights).is_none() {
                useless.extend(active.pop());
            }
        }
        Ok(Box::new(Linear::new(train, &moments, weights.into_iter().enumerate())))
    }

    fn cost(&self, work: Work) -> f64 {
        Ols::default().cost(work) + work.features.powi(4) / 10.0
    }
}

/// Moves the weights to the best fit on the `active` columns. `None` if the newest only repeats the
/// others.
fn settle(moments: &Moments, active: &mut Vec<usize>, weights: &mut [f64]) -> Option<()> {
    loop {
        let variables = active.iter().copied().chain([weights.len()]).collect_vec();
        let goal = Factor::from_moments(&moments.of(&variables), &vec![0.0; active.len()])
            .map(|factor| factor.slopes())
            .filter(|goal| goal.len() == active.len())?;
        let until_zero = active
            .iter()
            .zip(&goal)
            .filter(|(_, goal)| **goal < 0.0)
            .map(|(&column, goal)| (weights[column] / (weights[column] - goal), column));
        let blocked = until_zero.min_by(|a, b| a.0.total_cmp(&b.0));
        let share = blocked.map_or(1.0, |(share, _)| share);
        active
            .iter()
            .zip(&goal)
            .for_each(|(&column, goal)| weights[column] += share * (goal - weights[column]));
        let Some((_, dropped)) = blocked else { return Some(()) };
        weights[dropped] = 0.0;
        active.retain(|&column| column != dropped);
    }
}
