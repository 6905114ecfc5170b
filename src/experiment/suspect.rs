//! Features that are too good to be true. Some leaks in a user's file show only in their strength.

use super::{Backtest, Experiment, Session};
use crate::data::nature::{self, Derivation};
use crate::data::{Column, History};
use crate::format;
use crate::refusal::{Fix, Result};
use crate::sample::{Feature, Form, Train};
use crate::stats::{centred, correlation, dot, mean};
use itertools::{Itertools, izip};

/// No honest feature correlates this much with a return that is yet to come.
const TOO_GOOD: f64 = 0.3;
/// In standard errors.
const WELL_BEYOND_LUCK: f64 = 4.0;

/// A column that seems to know the outcome.
pub struct Suspect {
    pub column: String,
    /// What gives it away, to follow its name in a sentence.
    pub reason: String,
    /// The places among the experiment's features that read it, each with the lag that is in force.
    features: Vec<(usize, usize)>,
}

impl Suspect {
    /// The experiment with this column one period later.
    pub fn delayed(&self, experiment: &Experiment) -> Experiment {
        let mut later = experiment.clone();
        self.features.iter().for_each(|&(place, lag)| later.features[place].lag = lag + 1);
        later
    }

    pub fn fixes(&self) -> Vec<Fix> {
        let Some(&(place, lag)) = self.features.iter().min_by_key(|(_, lag)| lag) else { return Vec::new() };
        vec![
            Fix::new("Use it a period later", format!("/features/{place}/lag"), lag + 1),
            Fix::new("It is known by then", format!("/features/{place}/known"), true),
        ]
    }
}

/// The usable rows, entity by entity and in order of time.
struct Columns {
    periods: Vec<usize>,
    entities: Vec<usize>,
    labels: Vec<f64>,
    features: Vec<Vec<f64>>,
}

impl Backtest<'_> {
    /// Those among the columns that this run's model may use.
    pub(super) fn suspects(&self) -> Result<Vec<Suspect>> {
        let latest = self.session.latest();
        let seen = self.learner.features_in_use(&Train::new(latest, latest.everything()))?;
        self.session.suspects(|feature| seen.iter().any(|name| name == feature.name()))
    }
}

impl Session {
    /// Among the features that are `wanted`, those from the user's own files that nobody has vouched for.
    pub(super) fn suspects(&self, wanted: impl Fn(&Feature) -> bool) -> Result<Vec<Suspect>> {
        let (history, recipe, data) = (self.history(), self.recipe(), &self.experiment.data);
        let mut doubted = Vec::new();
        for (index, feature) in recipe.features.iter().enumerate().filter(|(_, feature)| wanted(feature)) {
            let column = history.column(&feature.column)?;
            let is_users = data.generate.is_none() && data.example_at(column.origin.file).is_none();
            let is_vouched_for = recipe.features.iter().any(|other| other.known && other.column == column.name);
            if is_users && !is_vouched_for && column.name != recipe.target.column {
                doubted.push((index, column));
            }
        }
        if doubted.is_empty() {
            return Ok(Vec::new());
        }
        let (rows, horizon) = (self.columns(), recipe.reach.horizon);
        let is_return = rows.behaves_like_a_return(horizon);
        let mut suspects: Vec<Suspect> = Vec::new();
        for (index, column) in doubted {
            if suspects.iter().any(|suspect| suspect.column == column.name) {
                continue;
            }
            let reason = if self.holds_the_outcome(history, column, recipe.features[index].lag)? {
                Some("holds the outcome, or part of it".to_owned())
            } else if is_return {
                rows.telling_correlation(index, horizon).map(|found| {
                    format!(
                        "has a correlation of {} with the move that it should not know yet",
                        format::fixed(found, 2)
                    )
                })
            } else {
                None
            };
            suspects.extend(reason.map(|reason| self.suspect(column, reason)));
        }
        Ok(suspects)
    }

    fn suspect(&self, column: &Column, reason: String) -> Suspect {
        let late = self.experiment.data.lateness(column);
        let readers = self.experiment.features.iter().enumerate().filter(|(_, feature)| feature.reads(&column.name));
        let features = readers.map(|(place, feature)| (place, feature.lag.max(late))).collect();
        Suspect { column: column.name.clone(), reason, features }
    }

    /// Whether `column`, read at this `lag`, is made of the very moves that the label covers.
    fn holds_the_outcome(&self, history: &History, column: &Column, lag: usize) -> Result<bool> {
        let target = history.column(&self.recipe().target.column)?;
        if column.origin.bar.is_some() && target.origin.bar.is_some() {
            return Ok(false);
        }
        let [own, outcome] = nature::side_by_side(&history.frame, column, target);
        let lag = lag as isize;
        if self.recipe().target.form != Form::AsIs {
            return Ok(Derivation::of(&own, &outcome).is_some_and(|made| made.last > lag));
        }
        // A label that stands as it is can also be made of the feature's own values.
        let is_made_of_it = Derivation::of(&outcome, &own)
            .is_some_and(|made| !made.is_level && made.first <= -lag && -lag <= made.last);
        Ok(is_made_of_it || Derivation::of(&own, &outcome).is_some_and(|made| made.last >= lag))
    }

    fn columns(&self) -> Columns {
        const MOST_VALUES: usize = 4_000_000;
        let (sample, width) = (self.latest(), self.recipe().features.len());
        let mut rows = Vec::new();
        sample.each_row(|period, entity, numbers| {
            if rows.len() * (width + 2) < MOST_VALUES {
                rows.push((entity, period, numbers.to_vec()));
            }
        });
        rows.sort_by_key(|&(entity, period, _)| (entity, period));
        let column = |place: usize| rows.iter().map(|(_, _, numbers)| numbers[place]).collect();
        Columns {
            periods: rows.iter().map(|&(_, period, _)| period).collect(),
            entities: rows.iter().map(|&(entity, _, _)| entity).collect(),
            labels: column(0),
            features: (2..width + 2).map(column).collect(),
        }
    }
}

impl Columns {
    fn behaves_like_a_return(&self, horizon: usize) -> bool {
        nature::behaves_like_a_return(&self.labels, horizon)
    }

    /// The correlation of the label with a feature, or with the feature's last step, if it is too good to be true.
    /// A level or a long window dilutes what it knows of the next period, and its last step does not.
    fn telling_correlation(&self, feature: usize, horizon: usize) -> Option<f64> {
        let values = &self.features[feature];
        let step = |row: usize| {
            let follows = row > 0 && self.entities[row - 1] == self.entities[row];
            if follows { values[row] - values[row - 1] } else { 0.0 }
        };
        let steps = (0..values.len()).map(step).collect_vec();
        [values, &steps].into_iter().find_map(|values| {
            correlation(values, &self.labels)
                .filter(|found| found.abs() > TOO_GOOD && self.standard_errors(values, horizon) > WELL_BEYOND_LUCK)
        })
    }

    /// How far the covariance with the label is from zero. Dates go in blocks, since their rows are not independent.
    fn standard_errors(&self, values: &[f64], horizon: usize) -> f64 {
        let mut blocks = std::collections::BTreeMap::<usize, f64>::new();
        for (period, value, label) in izip!(&self.periods, centred(values), centred(&self.labels)) {
            *blocks.entry(period / horizon).or_default() += value * label;
        }
        let sums = blocks.into_values().collect_vec();
        let (deviations, count) = (centred(&sums), sums.len() as f64);
        mean(&sums).unwrap_or(0.0).abs() / (dot(&deviations, &deviations) / (count * (count - 1.0))).sqrt()
    }
}
