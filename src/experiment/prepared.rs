//! An experiment joined with its data. The samples outlive edits that only touch the runs.

use super::Experiment;
use crate::data::History;
use crate::model::memo::Memo;
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::sample::{Actual, Cells, Recipe, Sample, Windows};
use crate::score::Scoring;
use crate::time::{Moment, Period};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

pub struct Session {
    pub experiment: Experiment,
    /// It is handed on from one session to the next, since its keys say what each result saw.
    pub memo: Rc<Memo>,
    pub(super) prepared: Rc<Prepared>,
}

/// For each cell, its label as it first could be computed, and how many releases that took.
pub(super) struct FirstReleases {
    pub labels: Vec<f64>,
    pub releases: Vec<usize>,
}

pub(super) struct Prepared {
    pub history: Rc<History>,
    pub recipe: Recipe,
    /// The periods that splitters count.
    pub span: Range<Period>,
    pub scoring: Scoring,
    /// Kept apart from the others, which come and go.
    latest: Rc<Sample>,
    samples: RefCell<BTreeMap<(Source, Flaws), Rc<Sample>>>,
    first_releases: OnceCell<FirstReleases>,
}

/// Which data a sample is computed from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Latest,
    /// The snapshot after this many releases.
    Vintage(usize),
    /// Each row's features as known in its own period, beside the outcome that is scored.
    RealTime,
    /// The latest features beside the outcome that is scored.
    Revised,
    /// Another draw of a generated world, as a model would face it in real use.
    Fresh(usize),
}

/// The deliberate leaks that change a sample.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Flaws {
    pub centred_windows: bool,
    pub scaled_on_all: bool,
}

impl Session {
    /// `files` is what the experiment's files were read as. Generated data needs none.
    pub fn open(experiment: Experiment, files: Option<Rc<History>>, previous: Option<&Self>) -> Result<Self> {
        let memo = previous.map(|old| old.memo.clone()).unwrap_or_default();
        let same_data = previous.filter(|Self { experiment: old, prepared, .. }| {
            old.data == experiment.data
                && if experiment.data.generate.is_some() {
                    old.seed == experiment.seed
                } else {
                    files.as_ref().is_some_and(|files| Rc::ptr_eq(files, &prepared.history))
                }
        });
        let same_rows = same_data
            .filter(|old| old.experiment.target == experiment.target && old.experiment.features == experiment.features);
        if let Some(old) = same_rows {
            return Ok(Self { experiment, memo, prepared: old.prepared.clone() });
        }
        let history = match (same_data, &experiment.data.generate) {
            (Some(old), _) => old.prepared.history.clone(),
            (None, Some(world)) => Rc::new(world.draw(Seed::new(experiment.seed), 0)),
            (None, None) => {
                files.ok_or_else(|| Refusal::new("The experiment's file has not been read.").at("/data"))?
            }
        };
        Ok(Self { prepared: Rc::new(Prepared::new(history, &experiment)?), experiment, memo })
    }

    /// A variant of this experiment on the same files.
    pub fn varied(&self, experiment: Experiment) -> Result<Self> {
        Self::open(experiment, Some(self.prepared.history.clone()), Some(self))
    }

    pub fn history(&self) -> &History {
        &self.prepared.history
    }

    pub fn recipe(&self) -> &Recipe {
        &self.prepared.recipe
    }

    pub fn scoring(&self) -> Scoring {
        Scoring { position: self.experiment.trade.position, ..self.prepared.scoring }
    }

    pub fn seed(&self) -> Seed {
        Seed::new(self.experiment.seed)
    }

    pub(super) fn latest(&self) -> &Sample {
        &self.prepared.latest
    }

    /// The snapshot at the end of `period`.
    pub(super) fn known_in(&self, period: Period) -> Source {
        let recipe = self.recipe();
        let end = recipe.calendar().end(period);
        Source::Vintage(recipe.releases.partition_point(|&release| release <= end))
    }

    pub(super) fn sample(&self, source: Source, flaws: Flaws) -> Result<Rc<Sample>> {
        const MOST_KEPT_VALUES: usize = 20_000_000;
        let Prepared { recipe, latest, samples, .. } = &*self.prepared;
        if (source, flaws) == (Source::Latest, Flaws::default()) {
            return Ok(latest.clone());
        }
        if let Some(sample) = samples.borrow().get(&(source, flaws)) {
            return Ok(sample.clone());
        }
        let mut sample = recipe.sample(&self.cells(source, flaws)?);
        if flaws.scaled_on_all {
            sample.scale_on_all_rows();
        }
        let (sample, mut samples) = (Rc::new(sample), samples.borrow_mut());
        let values_each = latest.row_count(&latest.everything()) * (recipe.features.len() + 4);
        if samples.len() > 2 && samples.len() > MOST_KEPT_VALUES / values_each {
            samples.retain(|(source, _), _| matches!(source, Source::RealTime | Source::Revised));
        }
        samples.insert((source, flaws), sample.clone());
        Ok(sample)
    }

    /// Up to `wanted` new draws of a generated world, as many as are quick to make. Real data has none.
    pub(super) fn fresh_samples(&self, wanted: usize) -> Result<Vec<Rc<Sample>>> {
        const MOST_VALUES: u64 = 1_500_000;
        let Some(world) = &self.experiment.data.generate else { return Ok(Vec::new()) };
        let each = world.size().values() * (1 + self.recipe().releases.len() as u64 / 8);
        (1..=wanted.min((MOST_VALUES / each) as usize).max(1))
            .map(|draw| self.sample(Source::Fresh(draw), Flaws::default()))
            .collect()
    }

    pub(super) fn cells(&self, source: Source, flaws: Flaws) -> Result<Cells> {
        match (source, &self.experiment.data.generate) {
            (Source::Fresh(draw), Some(world)) => {
                let source = if self.recipe().releases.is_empty() { Source::Latest } else { Source::RealTime };
                self.cells_of(&world.draw(self.seed(), draw), source, flaws)
            }
            _ => self.cells_of(self.history(), source, flaws),
        }
    }

    #[inline(never)]
    fn cells_of(&self, history: &History, source: Source, flaws: Flaws) -> Result<Cells> {
        let (recipe, windows) =
            (self.recipe(), if flaws.centred_windows { Windows::Centred } else { Windows::Trailing });
        match source {
            Source::Latest | Source::Fresh(_) => recipe.cells(history.latest(), windows),
            Source::Vintage(count) => recipe.cells(history.as_of(self.release(count)), windows),
            Source::Revised => {
                let mut cells = recipe.cells(history.latest(), windows)?;
                if recipe.target.actual == Actual::First {
                    cells.labels = self.first_releases_of(history)?.labels;
                }
                Ok(cells)
            }
            Source::RealTime => {
                let mut cells = self.cells_of(history, Source::Revised, flaws)?;
                let periods: Vec<_> =
                    (0..recipe.calendar().len()).map(|period| (self.known_in(period), period)).collect();
                for alike in periods.chunk_by(|a, b| a.0 == b.0) {
                    let known = self.cells_of(history, alike[0].0, flaws)?;
                    alike.iter().for_each(|&(_, period)| recipe.copy_known(period, &known, &mut cells));
                }
                Ok(cells)
            }
        }
    }

    /// The moment by which so many releases had come out.
    fn release(&self, count: usize) -> Moment {
        count.checked_sub(1).map_or(Moment(i64::MIN), |last| self.recipe().releases[last])
    }

    pub(super) fn first_releases(&self) -> Result<&FirstReleases> {
        if let Some(known) = self.prepared.first_releases.get() {
            return Ok(known);
        }
        self.first_releases_of(self.history()).map(|found| self.prepared.first_releases.get_or_init(|| found))
    }

    fn first_releases_of(&self, history: &History) -> Result<FirstReleases> {
        let recipe = self.recipe();
        let labels = recipe.labels(history.latest())?;
        let mut first = FirstReleases { releases: vec![0; labels.len()], labels };
        let is_revised = history.column(&recipe.target.column)?.vintages().is_some();
        for count in (1..=recipe.releases.len()).rev().filter(|_| is_revised) {
            for (cell, then) in recipe
                .labels(history.as_of(self.release(count)))?
                .into_iter()
                .enumerate()
                .filter(|(_, then)| then.is_finite())
            {
                (first.labels[cell], first.releases[cell]) = (then, count);
            }
        }
        Ok(first)
    }
}

impl Prepared {
    #[inline(never)]
    fn new(history: Rc<History>, experiment: &Experiment) -> Result<Self> {
        let recipe = Recipe::new(&history, &experiment.data, &experiment.target, &experiment.features)?;
        let cells = recipe.cells(history.latest(), Windows::Trailing)?;
        let latest = recipe.sample(&cells);
        let (changes_sign, horizon) = (latest.target_changes_sign(), recipe.reach.horizon);
        let scoring = Scoring {
            changes_sign,
            is_level: !changes_sign || latest.target_persists(),
            labels_per_year: recipe.calendar().periods_per_year().map_or(1.0, |periods| periods / horizon as f64),
            horizon,
            position: Default::default(),
        };
        let span = recipe.usable_span(&cells, &latest)?;
        Ok(Self {
            history,
            recipe,
            span,
            scoring,
            latest: Rc::new(latest),
            samples: RefCell::default(),
            first_releases: OnceCell::new(),
        })
    }
}
