//! Features that are too good to be true. Some leaks in a user's file show only in their strength.

use crate::data::Column;
use crate::data::nature::{self, Derivation, names};
use crate::experiment::Experiment;
use crate::format;
use crate::refusal::{Fix, Result};
use crate::run::{Backtest, Session};
use crate::sample::{Feature, Form, Recipe, Transform, Windows};
use crate::stats::{centred, correlation, dot, mean};
use crate::words::counted;
use itertools::{Itertools, izip};
use std::collections::BTreeMap;

/// No honest feature correlates this much with a return that is yet to come.
const TOO_GOOD: f64 = 0.3;
/// Nor this much with several of them added up, where a slow signal honestly does better.
const TOO_GOOD_OVER_SEVERAL: f64 = 0.55;
/// In standard errors.
const WELL_BEYOND_LUCK: f64 = 4.0;

/// A column that seems to know the outcome.
pub struct Suspect {
    pub column: String,
    /// What gives it away, to follow its name in a sentence.
    pub reason: String,
    /// How many periods it seems to see ahead.
    pub lead: usize,
    /// The places among the experiment's features that read it, each with the lag that is in
    /// force.
    features: Vec<(usize, usize)>,
}

impl Suspect {
    /// The experiment with this column later by its lead.
    pub fn delayed(&self, experiment: &Experiment) -> Experiment {
        let mut later = experiment.clone();
        for &(place, lag) in &self.features {
            later.features[place].lag = lag + self.lead;
        }
        later
    }

    /// `wait` is its lead in words.
    pub fn fixes(&self, wait: &str) -> Vec<Fix> {
        let Some(&(place, lag)) = self.features.iter().min_by_key(|(_, lag)| lag) else {
            return Vec::new();
        };
        vec![
            Fix::new(
                format!("Use it {wait} later"),
                format!("/features/{place}/lag"),
                lag + self.lead,
            ),
            Fix::new("It is known by then", format!("/features/{place}/known"), true),
        ]
    }
}

/// Why a column is doubted.
struct Symptom {
    reason: String,
    /// How many periods it seems to see ahead.
    lead: usize,
}

/// Those among the columns that this run's model may use.
pub(crate) fn suspects_of_run(backtest: &Backtest) -> Result<Vec<Suspect>> {
    let all = backtest
        .session
        .recipe()
        .features
        .iter()
        .map(|feature| feature.name().to_owned())
        .collect_vec();
    let seen = backtest.learner.features_in_use(&all);
    suspects(backtest.session, |feature| seen.iter().any(|name| *name == feature.name()))
}

/// Among the features that are `wanted`, those from the user's own files that nobody has vouched
/// for.
pub(crate) fn suspects(
    session: &Session,
    wanted: impl Fn(&Feature) -> bool,
) -> Result<Vec<Suspect>> {
    let recipe = session.recipe();
    let data = &session.experiment.data;
    let mut suspects: Vec<Suspect> = Vec::new();
    for feature in recipe.features.iter().filter(|feature| wanted(feature)) {
        let column = session.history().column(&feature.column)?;
        let is_users = data.generate.is_none() && data.example_at(column.origin.file).is_none();
        let is_settled = column.name == recipe.target.column
            || recipe.features.iter().any(|other| other.known && other.column == column.name)
            || suspects.iter().any(|suspect| suspect.column == column.name);
        if !is_users || is_settled {
            continue;
        }
        let symptom = match is_an_outcome(session, column, feature.lag)? {
            Some(symptom) => Some(symptom),
            None => rows_of(session, feature)?.too_strong(recipe.reach.horizon),
        };
        let Some(Symptom { reason, lead }) = symptom else { continue };
        let readers = session
            .experiment
            .features
            .iter()
            .enumerate()
            .filter(|(_, own)| own.reads(&column.name));
        let features = readers
            .map(|(place, own)| (place, own.lag.max(data.lateness(&column.name, &column.origin))))
            .collect();
        suspects.push(Suspect { column: column.name.clone(), reason, lead, features });
    }
    Ok(suspects)
}

/// Whether `column`, read at this `lag`, is made of the very moves that the label covers.
fn is_an_outcome(session: &Session, column: &Column, lag: usize) -> Result<Option<Symptom>> {
    let history = session.history();
    let recipe = session.recipe();
    let target = history.column(&recipe.target.column)?;
    if column.origin.bar.is_some() && target.origin.bar.is_some() {
        return Ok(None);
    }
    let [own, outcome] = nature::side_by_side(&history.frame, column, target);
    let is_as_is = recipe.target.form == Form::AsIs;
    let lag = lag as isize;
    // A label that stands as it is starts in its own row, and can also be made of the feature's
    // values.
    let lead = Derivation::of(&own, &outcome).map(|made| made.last + isize::from(is_as_is) - lag);
    let reverse = is_as_is.then(|| Derivation::of(&outcome, &own)).flatten();
    let part =
        reverse.filter(|made| !made.is_level && made.last >= -lag).map(|made| 1 - made.first - lag);
    Ok(match lead.max(part).filter(|&lead| lead > 0) {
        Some(lead) => {
            Some(Symptom { reason: "holds the outcome, or part of it".into(), lead: lead as usize })
        }
        None => (lag == 0 && names::suggests_the_future(&column.name))
            .then(|| Symptom { reason: "is named as a later value".into(), lead: 1 }),
    })
}

/// The rows that have `feature`, with its column as it stands beside it.
fn rows_of(session: &Session, feature: &Feature) -> Result<Series> {
    const MOST_ROWS: usize = 200_000;
    let named = |name: &str| Feature { name: Some(name.into()), ..feature.clone() };
    let both = [named("feature"), Feature { transform: Transform::Level, ..named("column") }];
    let recipe = Recipe::new(
        session.history(),
        &session.experiment.data,
        &session.experiment.target,
        &both,
    )?;
    let cells = recipe.cells(session.history().latest(), Windows::Trailing)?;
    let mut series = Series::default();
    for (period, entity, cell) in recipe.usable_cells(&cells).take(MOST_ROWS) {
        series.places.push((entity, period));
        series.labels.push(cells.labels[cell]);
        series.feature.push(cells.features[0][cell]);
        series.column.push(cells.features[1][cell]);
    }
    Ok(series)
}

/// Rows, entity by entity and in order of time.
#[derive(Default)]
struct Series {
    /// `(entity, period)`.
    places: Vec<(usize, usize)>,
    labels: Vec<f64>,
    feature: Vec<f64>,
    column: Vec<f64>,
}

impl Series {
    /// A level or a long window dilutes what a column knows, so its last step is tried too. And one
    /// that knows a month's move knows little of each day's, so the labels are also added up.
    fn too_strong(&self, horizon: usize) -> Option<Symptom> {
        const FEWEST_SPANS: usize = 30;

        let step = |row: usize| {
            let before =
                row.checked_sub(1).filter(|&before| self.places[before].0 == self.places[row].0);
            before.map_or(0.0, |before| self.column[row] - self.column[before])
        };
        let steps = (0..self.column.len()).map(step).collect_vec();
        let dates = self
            .places
            .iter()
            .map(|(_, period)| period)
            .minmax()
            .into_option()
            .map(|(first, last)| last - first)?;
        let mut found = Vec::new();
        for count in [1, 3, 5, 10, 20, 60]
            .into_iter()
            .filter(|&count| count == 1 || count * horizon * FEWEST_SPANS <= dates)
        {
            let outcomes = self.added_up(count, horizon);
            let most = if count == 1 { TOO_GOOD } else { TOO_GOOD_OVER_SEVERAL };
            // Growth that is fast for years and then slow is like a return only from one period to
            // the next.
            let whole =
                outcomes.iter().copied().filter(|outcome| outcome.is_finite()).collect_vec();
            if !nature::behaves_like_a_return(&whole, count * horizon, nature::LITTLE_MEMORY) {
                break;
            }
            // What barely moves cannot know one period's return, though it may share a trend with
            // it.
            let may_know = |values: &&Vec<f64>| count * horizon > 1 || !nature::persists(values);
            for values in [&self.feature, &self.column, &steps].into_iter().filter(may_know) {
                let strength =
                    correlation(values, &outcomes).filter(|strength| strength.abs() > most);
                let strength = strength.filter(|_| {
                    self.standard_errors(values, &outcomes, count * horizon) > WELL_BEYOND_LUCK
                });
                found.extend(strength.map(|strength| (strength, count)));
            }
        }
        let (strength, count) = found.into_iter().max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))?;
        let (moves, lead) = match count {
            1 => ("the move that it should not know yet".into(), 1),
            _ => (
                format!("the move over the next {}", counted(count * horizon, "period")),
                count * horizon,
            ),
        };
        Some(Symptom {
            reason: format!("has a correlation of {} with {moves}", format::fixed(strength, 2)),
            lead,
        })
    }

    /// Each row's label and those that follow it without overlap, `count` in all.
    fn added_up(&self, count: usize, horizon: usize) -> Vec<f64> {
        let total = |row: usize| {
            let last = row + (count - 1) * horizon;
            let is_whole = self.places.get(last).is_some_and(|place| place.0 == self.places[row].0);
            if is_whole { self.labels[row..=last].iter().step_by(horizon).sum() } else { f64::NAN }
        };
        (0..self.labels.len()).map(total).collect()
    }

    /// How far their covariance is from zero. Dates go in blocks of `span`, since their rows are
    /// not independent.
    fn standard_errors(&self, values: &[f64], outcomes: &[f64], span: usize) -> f64 {
        let known =
            izip!(&self.places, values, outcomes).filter(|(_, _, outcome)| outcome.is_finite());
        let (periods, values, outcomes): (Vec<usize>, Vec<f64>, Vec<f64>) =
            known.map(|(place, &value, &outcome)| (place.1, value, outcome)).multiunzip();
        let mut blocks = BTreeMap::<usize, f64>::new();
        for (period, value, outcome) in izip!(periods, centred(&values), centred(&outcomes)) {
            *blocks.entry(period / span).or_default() += value * outcome;
        }
        let sums = blocks.into_values().collect_vec();
        let deviations = centred(&sums);
        let count = sums.len() as f64;
        mean(&sums).unwrap_or(0.0).abs()
            / (dot(&deviations, &deviations) / (count * (count - 1.0))).sqrt()
    }
}
