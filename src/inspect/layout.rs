//! What the page needs to know of the data to draw any split of it without asking again.

use crate::data::summary::Summary;
use crate::ensemble::inner_splits;
use crate::experiment::Experiment;
use crate::random::Seed;
use crate::refusal::Result;
use crate::run::Session;
use crate::sample::{Feature, Form};
use crate::score::Scoring;
use crate::split::overlap::Reach;
use crate::split::{Split, Splits};
use crate::time::{Calendar, Period};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    pub calendar: Calendar,
    pub entities: Vec<String>,
    /// The periods that splitters count.
    pub span: Range<Period>,
    #[serde(with = "crate::bulk")]
    pub rows_by_period: Vec<u32>,
    pub reach: Reach,
    pub scoring: Scoring,
    /// With patterns spelled out.
    #[serde(with = "crate::json")]
    pub features: Vec<Feature>,
    pub has_vintages: bool,
    /// The target's column for the first few entities, one after the other.
    #[serde(with = "crate::bulk")]
    paths: Vec<f64>,
    pub path_name: String,
    /// Of generated data. A file's comes with its reading.
    pub summary: Option<Summary>,
}

impl AsRef<Calendar> for Layout {
    fn as_ref(&self) -> &Calendar {
        &self.calendar
    }
}

impl Layout {
    /// `None` if the run's windows do not fit these rows.
    pub fn splits(&self, experiment: &Experiment, run: usize) -> Option<Splits> {
        experiment
            .runs
            .get(run)?
            .splits(
                &self.calendar,
                self.span.clone(),
                self.reach.overlap(),
                Seed::new(experiment.seed),
            )
            .ok()
    }

    /// How the run's model cuts the training window of `split`, if it does.
    pub fn inner_splits(
        &self,
        experiment: &Experiment,
        run: usize,
        split: &Split,
    ) -> Option<Splits> {
        inner_splits(
            &experiment.runs.get(run)?.inner_splitter()?,
            &split.train,
            self.reach.overlap(),
            Seed::new(experiment.seed),
        )
        .ok()
    }

    pub fn paths(&self) -> impl Iterator<Item = &[f64]> {
        self.paths.chunks(self.calendar.len())
    }
}

pub fn layout(session: &Session) -> Result<Layout> {
    const MOST_PATHS: usize = 12;
    let history = session.history();
    let recipe = session.recipe();
    let cumulative = recipe.target.form == Form::Sum && !session.scoring().is_level;
    Ok(Layout {
        calendar: recipe.calendar().clone(),
        entities: history.frame.entities.clone(),
        span: session.prepared.span.clone(),
        rows_by_period: session.latest().rows_by_period(),
        reach: recipe.reach,
        scoring: session.scoring(),
        features: recipe.features.clone(),
        has_vintages: !recipe.releases.is_empty(),
        paths: recipe.paths(history.latest(), cumulative, MOST_PATHS)?.concat(),
        path_name: format!(
            "{}{}",
            recipe.target.column,
            if cumulative { " (running total)" } else { "" }
        ),
        summary: session.experiment.data.generate.is_some().then(|| Summary::of(history)),
    })
}
