//! What a run will involve, found before any model is fitted.

use super::backtest::{Backtest, Window};
use super::marks::Mark;
use super::session::Session;
use crate::data::summary::Vintages;
use crate::ensemble::Blend;
use crate::experiment::{Family, ModelSpec};
use crate::format::lower_first;
use crate::model::{Learner, Work};
use crate::refusal::{Refusal, Result};
use crate::score::Scoring;
use crate::words::{counted, grouped, quoted};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub splits: usize,
    /// Splits with no training row or no test row.
    #[serde(with = "crate::bulk")]
    pub skipped: Vec<u32>,
    pub marks: Vec<Mark>,
    /// Short tasks that cover the run. They depend on the experiment alone, never on the workers.
    pub parts: Vec<Part>,
    /// A rough estimate for one worker.
    pub seconds: f64,
    pub forecasts: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub splits: Range<usize>,
    /// For one long split of an average: some of its members, and how many there are.
    pub members: Option<(Range<usize>, usize)>,
}

impl Plan {
    pub fn skips(&self, split: usize) -> bool {
        self.skipped.binary_search(&(split as u32)).is_ok()
    }
}

fn check_forecasts(count: usize) -> Result<()> {
    const MOST_FORECASTS: usize = 10_000_000;
    if count <= MOST_FORECASTS {
        return Ok(());
    }
    let most = grouped(MOST_FORECASTS);
    Err(Refusal::new(format!(
        "This makes more than the limit of {most} forecasts. Use fewer splits or runs."
    )))
}

fn check_memory(bytes: f64) -> Result<()> {
    const MOST_GIGABYTES: f64 = 2.0;
    if bytes <= MOST_GIGABYTES * 1e9 {
        return Ok(());
    }
    Err(Refusal::new(format!(
        "One fitted model would take about {:.1} GB of memory, and the limit is {MOST_GIGABYTES} \
         GB. Use fewer members, or a shorter training window.",
        bytes / 1e9
    )))
}

impl Session {
    /// One for each run.
    pub fn plans(&self) -> Result<Vec<Plan>> {
        let mut forecasts = 0;
        let plan = |run| {
            let plan = self.backtest(run)?.plan()?;
            forecasts += plan.forecasts;
            check_forecasts(forecasts).map(|()| plan).map_err(|refusal| refusal.at("/runs"))
        };
        (0..self.experiment.runs.len()).map(plan).collect()
    }
}

impl Backtest<'_> {
    pub fn plan(&self) -> Result<Plan> {
        const TASK_NANOSECONDS: f64 = 15e6;
        const MOST_TASKS: f64 = 2000.0;
        let features = self.session.recipe().features.len() as f64;
        let mut skipped = Vec::new();
        let mut costs = Vec::new();
        let mut largest = Work::default();
        let mut forecasts = 0;
        for index in 0..self.splits.count() {
            let Some(Window { split, sample, .. }) = self.window(index)? else {
                skipped.push(index as u32);
                costs.push(0.0);
                continue;
            };
            let rows = sample.row_count(&split.train) as f64;
            let tested = self.tests.row_count(&split.test);
            let follows_on =
                index > 0 && !self.point_in_time && !self.run.split.trains_on_later_periods();
            let new_rows = if follows_on { rows.min(4.0 * tested as f64) } else { rows };
            let work = Work {
                rows,
                periods: split.train.len() as f64,
                new_rows,
                features,
                forecasts: tested as f64,
            };
            costs.push(self.learner.cost(work));
            largest = Work {
                rows: largest.rows.max(rows),
                periods: largest.periods.max(work.periods),
                ..work
            };
            forecasts += tested;
            check_forecasts(forecasts).map_err(|refusal| self.refuse("/split", refusal))?;
        }
        if skipped.len() == costs.len() {
            return Err(self.why_nothing_is_left());
        }
        self.learner
            .check(largest)
            .and_then(|()| check_metrics(&self.learner, self.session.scoring()))
            .and_then(|()| check_memory(self.learner.size(largest)))
            .map_err(|refusal| self.refuse("/model", refusal))?;

        let total: f64 = costs.iter().sum();
        let mut parts = Vec::new();
        let mut first = 0;
        let mut load = 0.0;
        let size = TASK_NANOSECONDS.max(total / MOST_TASKS);
        for (index, &cost) in costs.iter().enumerate() {
            load += cost;
            let shares = if cost > 8.0 * size { self.shares(index)? } else { Vec::new() };
            if !shares.is_empty() {
                parts.extend(
                    (first < index)
                        .then_some(Part { splits: first..index, members: None })
                        .into_iter()
                        .chain(shares),
                );
            } else if load >= size || index + 1 == costs.len() {
                parts.push(Part { splits: first..index + 1, members: None });
            } else {
                continue;
            }
            (first, load) = (index + 1, 0.0);
        }
        Ok(Plan {
            splits: costs.len(),
            skipped,
            marks: self.marks(),
            parts,
            seconds: total / 1e9,
            forecasts,
        })
    }

    /// A part for each group of the split's members. None, unless its model is an average.
    #[inline(never)]
    fn shares(&self, split: usize) -> Result<Vec<Part>> {
        // Parts are added up, which is right only before they are turned into other units.
        let window = self.window(split)?.filter(|_| !self.session.recipe().outlook().converts());
        let Some(window) = window else { return Ok(Vec::new()) };
        let lineup = self
            .learner
            .lineup(&window.train(), self.context(&window))
            .map_err(|refusal| self.refuse("/model", refusal))?;
        let count = lineup.map_or(0, |lineup| lineup.count);
        let group = Blend::group_size(count).max(1);
        Ok((0..count)
            .step_by(group)
            .map(|first| Part {
                splits: split..split + 1,
                members: Some((first..count.min(first + group), count)),
            })
            .collect())
    }

    #[inline(never)]
    fn why_nothing_is_left(&self) -> Refusal {
        let history = self.session.history();
        let recipe = self.session.recipe();
        for (index, feature) in
            self.session.experiment.features.iter().enumerate().filter(|_| self.point_in_time)
        {
            let vintages = history
                .column(&feature.column)
                .ok()
                .and_then(|column| Vintages::of(&history.frame, column));
            if let Some(delay) =
                vintages.map(|vintages| vintages.usual_delay).filter(|&delay| delay > feature.lag)
            {
                let column = quoted(&feature.column);
                let late = counted(delay, "period");
                let message = format!(
                    "No split has a row to test: {column} comes out {late} late, and its feature \
                     has lag {}. It needs a lag of {delay}.",
                    feature.lag
                );
                return Refusal::new(message)
                    .or_fix(format!("Use lag {delay}"), "", delay)
                    .at(&format!("/features/{index}/lag"));
            }
        }
        let advice = match recipe.releases.first().filter(|_| self.point_in_time) {
            Some(&first) => format!(
                "The first vintage is from {}, so nothing earlier can be tested.",
                recipe.calendar().frequency().spoken(first)
            ),
            None => {
                format!(
                    "The purge is {}. Shorten it or the embargo, or lengthen the windows.",
                    self.splits.purge()
                )
            }
        };
        let splits = counted(self.splits.count(), "split");
        let periods = counted(self.session.prepared.span.len(), "period");
        self.refuse(
            "/split",
            Refusal::new(format!(
                "None of the {splits} over {periods} has both a training row and a test row. \
                 {advice}"
            )),
        )
    }
}

/// Refuses a `select`, at any depth, that would choose by a score which the target does not have.
fn check_metrics(model: &ModelSpec, scoring: Scoring) -> Result<()> {
    for (pointer, model) in model.walk() {
        let Family::Select(select) = &model.family else { continue };
        if scoring.defines(select.metric) {
            continue;
        }
        let cause =
            if select.metric.needs_signs() { "never changes sign" } else { "is not a level" };
        let score = lower_first(select.metric.label());
        let message = format!(
            "The target {cause}, so it has no {score} to choose by. Choose by another score."
        );
        return Err(Refusal::new(message)
            .or_fix("Choose by squared error", "", "rmse")
            .at("/metric")
            .at(&pointer));
    }
    Ok(())
}

impl Backtest<'_> {
    pub fn marks(&self) -> Vec<Mark> {
        let prepared = &self.session.prepared;
        super::marks::of_run(
            self.run,
            self.index,
            &prepared.recipe,
            prepared.span.len(),
            prepared.target_mark.clone(),
        )
    }
}
