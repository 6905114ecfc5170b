//! Additive Holt–Winters: a level, a trend and a season, each nudged by every new error.

use super::baselines::carried_forward;
use super::{Context, Learner, Model, Work};
use crate::refusal::Result;
use crate::sample::{Past, Train};
use crate::setting::{Choice, Kind, is_default};
use crate::stats::{centred, defined, dot, mean};
use crate::time::Period;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smoothing {
    #[serde(default, skip_serializing_if = "is_default")]
    pub trend: Trend,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trend {
    #[default]
    Linear,
    Damped,
    None,
}

impl Smoothing {
    pub const KIND: Kind = Kind {
        name: "smoothing",
        label: "Exponential smoothing",
        help: "Holt–Winters: follows the level, trend and season of the series itself.",
        choices: &[Choice {
            key: "trend",
            label: "Trend",
            options: &[("\"linear\"", "Linear"), ("\"damped\"", "Damped"), ("\"none\"", "None")],
        }],
        settings: &[],
    };
}

/// The shares of an error that go to the level, the trend and the season, and the share of the
/// trend that lasts a period.
#[derive(Clone, Copy)]
struct Weights {
    level: f64,
    trend: f64,
    season: f64,
    damping: f64,
}

#[derive(Clone)]
struct State {
    level: f64,
    trend: f64,
    seasons: Vec<f64>,
    /// The period of the next value, and its place among `seasons`.
    next: Period,
    place: usize,
}

/// One entity's weights, and its state at the start of training.
struct Fitted {
    weights: Weights,
    start: State,
}

impl Weights {
    /// From a point in the unit cube, every one of which gives the usual stable weights.
    fn at([level, growth, season, damping]: [f64; 4], trend: Trend) -> Self {
        let damping = match trend {
            Trend::Linear => 1.0,
            Trend::Damped => 0.8 + 0.195 * damping,
            Trend::None => 0.0,
        };
        Self { level, trend: growth * level * level, season: season * (1.0 - level), damping }
    }
}

impl State {
    /// The line and the season that fit `values`, the first of which is in the period `next`.
    fn fitting(values: &[f64], season: usize, next: Period, trend: Trend) -> Self {
        let known = |values: &mut dyn Iterator<Item = f64>| {
            mean(&values.filter_map(defined).collect_vec()).unwrap_or(0.0)
        };
        // Each value less the mean of the whole season around it.
        let sums = values.windows(season).map(|window| window.iter().sum::<f64>());
        let middles = sums
            .tuple_windows()
            .map(|(a, b)| if season.is_multiple_of(2) { a.midpoint(b) } else { a });
        let gaps = middles
            .zip(values.iter().skip(season / 2))
            .map(|(sum, value)| value - sum / season as f64)
            .collect_vec();
        let of_place = |place: usize| {
            known(
                &mut gaps
                    .iter()
                    .copied()
                    .skip((place + season - season / 2) % season)
                    .step_by(season),
            )
        };
        let seasons = centred(&(0..season).map(of_place).collect_vec());

        let adjusted =
            values.iter().zip(seasons.iter().cycle()).map(|(value, season)| value - season);
        let (times, adjusted): (Vec<f64>, Vec<f64>) =
            (1..).map(f64::from).zip(adjusted).filter(|(_, value)| !value.is_nan()).unzip();
        let slope = defined(dot(&centred(&times), &adjusted) / dot(&centred(&times), &times));
        let slope = slope.filter(|_| trend != Trend::None).unwrap_or(0.0);
        let early = times.iter().zip(&adjusted).take(season.max(5));
        let level = known(&mut early.map(|(time, value)| value - slope * time));
        Self { level, trend: slope, seasons, next, place: 0 }
    }

    /// Takes in the next value, and gives the error of its forecast. A gap has none.
    fn follow(&mut self, value: f64, weights: Weights) -> f64 {
        self.trend *= weights.damping;
        self.level += self.trend;
        let season = &mut self.seasons[self.place];
        let error = if value.is_nan() { 0.0 } else { value - self.level - *season };
        *season += weights.season * error;
        self.level += weights.level * error;
        self.trend += weights.trend * error;
        self.next += 1;
        self.place = if self.place + 1 == self.seasons.len() { 0 } else { self.place + 1 };
        error
    }

    fn errors(
        &self,
        values: impl Iterator<Item = f64>,
        weights: Weights,
    ) -> impl Iterator<Item = f64> {
        let mut state = self.clone();
        values.map(move |value| state.follow(value, weights))
    }

    /// The trend, the level and each of the seasons, by number.
    fn part(&mut self, index: usize) -> &mut f64 {
        match index {
            0 => &mut self.trend,
            1 => &mut self.level,
            _ => &mut self.seasons[index - 2],
        }
    }

    /// Moves each part in turn to where the errors on `values` are least. They are linear in it.
    fn improve(&mut self, values: &[f64], weights: Weights) {
        let mut errors = self.errors(values.iter().copied(), weights).collect_vec();
        for index in 0..self.seasons.len() + 2 {
            let mut unit =
                Self { level: 0.0, trend: 0.0, seasons: vec![0.0; self.seasons.len()], ..*self };
            *unit.part(index) = 1.0;
            // Zeros, with the same gaps.
            let response =
                unit.errors(values.iter().map(|value| 0.0 * value), weights).collect_vec();
            let step = defined(-dot(&errors, &response) / dot(&response, &response)).unwrap_or(0.0);
            *self.part(index) += step;
            errors.iter_mut().zip(response).for_each(|(error, response)| *error += step * response);
        }
    }

    fn ahead(&self, steps: usize, damping: f64) -> f64 {
        let count = steps as f64;
        let trends = if damping == 1.0 {
            count
        } else {
            damping * (1.0 - libm::pow(damping, count)) / (1.0 - damping)
        };
        self.level
            + trends * self.trend
            + self.seasons[(self.place + steps - 1) % self.seasons.len()]
    }
}

/// The point of the unit cube with the least `loss`, by steps along one axis at a time.
fn least(loss: impl Fn([f64; 4]) -> f64) -> (f64, [f64; 4]) {
    const FINEST_STEP: f64 = 0.002;
    let starts = [0.1, 0.5, 0.9].into_iter().cartesian_product([0.0, 0.3]);
    let starts =
        starts.map(|(level, rest)| [level, rest, rest, 0.9]).map(|point| (loss(point), point));
    let mut best = starts.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are starts");
    let mut step = 0.2;
    while step > FINEST_STEP {
        let before = best.0;
        for (axis, sign) in (0..4).cartesian_product([1.0, -1.0]) {
            let mut point = best.1;
            point[axis] = (point[axis] + sign * step).clamp(0.0, 1.0);
            if point != best.1
                && let own = loss(point)
                && own < best.0
            {
                best = (own, point);
            }
        }
        if best.0.total_cmp(&before).is_eq() {
            step /= 2.0;
        }
    }
    best
}

impl Fitted {
    /// On one entity's training `rows`. It has the least squared error one step ahead.
    fn new(rows: &[(Past, f64)], trend: Trend) -> Self {
        let (first, last) = (rows[0].0.now(), rows[rows.len() - 1].0);
        let mut counts = vec![0.0; last.now() + 1 - first];
        rows.iter().for_each(|(past, weight)| counts[past.now() - first] = *weight);
        // A test block inside the window teaches it nothing.
        let values = last.since(first).iter().zip(&counts);
        let values =
            values.map(|(&value, &count)| if count > 0.0 { value } else { f64::NAN }).collect_vec();
        let season =
            Some(last.outlook.season).filter(|season| 2 * season <= values.len()).unwrap_or(1);
        let from = |studied: usize| {
            let mut start =
                State::fitting(&values[..studied.min(values.len())], season, first, trend);
            let best_weights = |start: &State| {
                let (loss, point) = least(|point| {
                    let errors = start.errors(values.iter().copied(), Weights::at(point, trend));
                    errors.zip(&counts).map(|(error, count)| count * error * error).sum()
                });
                (loss, Weights::at(point, trend))
            };
            let (mut loss, mut weights) = best_weights(&start);
            for _ in 0..2 {
                start.improve(&values, weights);
                (loss, weights) = best_weights(&start);
            }
            (loss, Self { weights, start })
        };
        // A pattern that shifts is best started from its first seasons, and a fixed one from all.
        let [early, whole] = [(3 * season).max(10), values.len()].map(from);
        if early.0 < whole.0 { early.1 } else { whole.1 }
    }

    /// `state` is kept from the entity's row before, so that each value is followed only once.
    fn forecast(&self, past: Past, state: &mut Option<State>) -> f64 {
        if past.now() < self.start.next {
            return past.seasonal_naive();
        }
        state.take_if(|state| state.next > past.now());
        let state = state.get_or_insert_with(|| self.start.clone());
        for &value in past.since(state.next) {
            state.follow(value, self.weights);
        }
        past.label_along(|steps| state.ahead(steps, self.weights.damping))
    }
}

impl Learner for Smoothing {
    fn fit(&self, train: &Train, _: Context) -> Result<Box<dyn Model>> {
        let mut by_entity = BTreeMap::<u32, Vec<_>>::new();
        for (entity, past, weight) in train.pasts()? {
            by_entity.entry(entity).or_default().push((past, weight));
        }
        let fitted: BTreeMap<_, _> = by_entity
            .iter()
            .map(|(&entity, rows)| (entity, Fitted::new(rows, self.trend)))
            .collect();
        carried_forward(train, move |rows| {
            let mut states = BTreeMap::new();
            let forecast = |(entity, past): (u32, Past)| match fitted.get(&entity) {
                Some(own) => own.forecast(past, states.entry(entity).or_default()),
                None => past.seasonal_naive(),
            };
            rows.entities().zip(rows.pasts()).map(forecast).collect()
        })
    }

    fn cost(&self, work: Work) -> f64 {
        6000.0 * work.rows + 50.0 * work.forecasts
    }
}
