//! An experiment joined with its data. The samples outlive edits that only touch the runs.

use super::marks::Mark;
use crate::data::History;
use crate::data::simulate::{Fork, Past, World};
use crate::experiment::{Checked, Experiment, Leak, Run};
use crate::model::memo::Memo;
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::sample::formula::derived;
use crate::sample::{Actual, Cells, Recipe, Sample, Windows};
use crate::score::Scoring;
use crate::time::{Moment, Period};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

/// An experiment with its data, ready to run.
///
/// ```
/// use hindsight::experiment::{Checked, starts};
/// use hindsight::run::Session;
/// use hindsight::score::Metric;
///
/// let session = Session::open(Checked::new(starts::opening())?, None, None)?;
/// let forecasts = session.backtest(0)?.test_all(false)?.claimed;
/// let hit_ratio = session.scorecard(&forecasts).model.get(Metric::HitRatio).unwrap();
/// // The data is a random walk, so there is nothing to find.
/// assert!((hit_ratio - 0.5).abs() < 0.1);
/// # Ok::<(), hindsight::refusal::Refusal>(())
/// ```
pub struct Session {
    pub experiment: Checked,
    /// It is handed on from one session to the next, since its keys say what each result saw.
    pub memo: Rc<Memo>,
    pub(crate) prepared: Rc<Prepared>,
}

/// For each cell, its label as it first could be computed, and how many releases that took.
pub(crate) struct FirstReleases {
    pub labels: Vec<f64>,
    pub releases: Vec<usize>,
}

pub(crate) struct Prepared {
    pub history: Rc<History>,
    pub recipe: Recipe,
    /// The periods that splitters count.
    pub span: Range<Period>,
    pub scoring: Scoring,
    pub target_mark: Option<Mark>,
    /// Kept apart from the others, which come and go.
    latest: Rc<Sample>,
    samples: RefCell<BTreeMap<(Source, SampleLeaks), Rc<Sample>>>,
    kept_values: Cell<usize>,
    first_releases: OnceCell<FirstReleases>,
    past: OnceCell<Past>,
}

/// Which data a sample is computed from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Latest,
    /// The snapshot after this many releases.
    Vintage(usize),
    /// Each row's features as known in its own period, beside the outcome that is scored.
    RealTime,
    /// The latest features beside the outcome that is scored.
    Revised,
    /// An unrelated draw of a generated world, as a model would face it in real use.
    Fresh(usize),
    /// This world's own future, drawn again and faced in the same way.
    Futures(Fork),
}

/// The deliberate leaks that change a sample.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SampleLeaks {
    pub centred_windows: bool,
    pub scaled_on_all: bool,
}

impl Session {
    /// `files` is what the experiment's files were read as. Generated data needs none.
    pub fn open(
        experiment: Checked,
        files: Option<Rc<History>>,
        previous: Option<&Self>,
    ) -> Result<Self> {
        let memo = previous.map(|old| old.memo.clone()).unwrap_or_default();
        let same_data = previous.filter(|Self { experiment: old, prepared, .. }| {
            old.data == experiment.data
                && if experiment.data.generate.is_some() {
                    old.seed == experiment.seed
                } else {
                    files.as_ref().is_some_and(|files| Rc::ptr_eq(files, &prepared.history))
                }
        });
        let same_rows = same_data.filter(|old| {
            old.experiment.target == experiment.target
                && old.experiment.features == experiment.features
        });
        if let Some(old) = same_rows {
            return Ok(Self { experiment, memo, prepared: old.prepared.clone() });
        }
        let history = match (same_data, &experiment.data.generate) {
            (Some(old), _) => old.prepared.history.clone(),
            (None, Some(world)) => Rc::new(derived(
                world.draw(Seed::new(experiment.seed), 0),
                &experiment.data.derive,
            )?),
            (None, None) => files.ok_or_else(|| {
                Refusal::new("The experiment's file has not been read.").at("/data")
            })?,
        };
        Ok(Self { prepared: Rc::new(Prepared::new(history, &experiment)?), experiment, memo })
    }

    /// A variant of this experiment on the same files.
    pub fn varied(&self, experiment: Experiment) -> Result<Self> {
        Self::open(Checked::new(experiment)?, Some(self.prepared.history.clone()), Some(self))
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

    pub(crate) fn latest(&self) -> &Sample {
        &self.prepared.latest
    }

    /// The snapshot at the end of `period`.
    pub(crate) fn known_in(&self, period: Period) -> Source {
        let recipe = self.recipe();
        let end = recipe.calendar().end(period);
        Source::Vintage(recipe.releases.partition_point(|&release| release <= end))
    }

    pub(crate) fn sample(&self, source: Source, sample_leaks: SampleLeaks) -> Result<Rc<Sample>> {
        const MOST_KEPT_VALUES: usize = 20_000_000;
        let Prepared { recipe, latest, samples, kept_values, .. } = &*self.prepared;
        if (source, sample_leaks) == (Source::Latest, SampleLeaks::default()) {
            return Ok(latest.clone());
        }
        if let Some(sample) = samples.borrow().get(&(source, sample_leaks)) {
            return Ok(sample.clone());
        }
        let mut sample = match (source, &self.experiment.data.generate) {
            (Source::Futures(fork), Some(world)) => self.futures(world, fork)?,
            _ => recipe.sample(&self.cells(source, sample_leaks)?),
        };
        if sample_leaks.scaled_on_all {
            sample.scale_on_all_rows();
        }
        let sample = Rc::new(sample);
        let mut samples = samples.borrow_mut();
        kept_values.set(kept_values.get() + sample.size());
        if samples.len() > 2 && kept_values.get() > MOST_KEPT_VALUES {
            samples.retain(|(source, _), _| matches!(source, Source::RealTime | Source::Revised));
            kept_values.set(sample.size());
        }
        samples.insert((source, sample_leaks), sample.clone());
        Ok(sample)
    }

    /// One draw of `world`, with the experiment's formulas.
    pub(crate) fn drawn(&self, world: &World, draw: usize) -> Result<History> {
        derived(world.draw(self.seed(), draw), &self.experiment.data.derive)
    }

    /// The rows from the fork on, in each of its draws.
    fn futures(&self, world: &World, fork: Fork) -> Result<Sample> {
        let Experiment { data, target, features, .. } = &*self.experiment;
        let history = derived(
            world.futures(self.prepared.past.get_or_init(|| world.past(self.seed())), fork),
            &data.derive,
        )?;
        let recipe = Recipe::of_futures(fork.length(), &history, data, target, features)?;
        let mut cells = revised(&recipe, &history, Windows::Trailing)?;
        let decided =
            fork.before..fork.length().saturating_sub(recipe.reach.horizon).max(fork.before + 1);
        for place in decided.clone().filter(|_| !recipe.releases.is_empty()) {
            let known = recipe.cells(history.as_of(Moment(place as i64)), Windows::Trailing)?;
            for draw in 0..fork.draws {
                recipe.copy_known(draw * fork.length() + place, &known, &mut cells);
            }
        }
        Ok(recipe.sample_of(&cells, |period| decided.contains(&(period % fork.length()))))
    }

    /// Up to `wanted` unrelated draws of a generated world, as many as are quick to make. Real data
    /// has none.
    pub(crate) fn fresh_samples(&self, wanted: usize) -> Result<Vec<Rc<Sample>>> {
        const MOST_VALUES: u64 = 1_500_000;
        let Some(world) = &self.experiment.data.generate else { return Ok(Vec::new()) };
        let each = world.size().values() * (1 + self.recipe().releases.len() as u64 / 8);
        (1..=wanted.min((MOST_VALUES / each) as usize).max(1))
            .map(|draw| self.sample(Source::Fresh(draw), SampleLeaks::default()))
            .collect()
    }

    pub(crate) fn cells(&self, source: Source, sample_leaks: SampleLeaks) -> Result<Cells> {
        match (source, &self.experiment.data.generate) {
            (Source::Fresh(draw), Some(world)) => {
                let source = if self.recipe().releases.is_empty() {
                    Source::Latest
                } else {
                    Source::RealTime
                };
                self.cells_of(&self.drawn(world, draw)?, source, sample_leaks)
            }
            _ => self.cells_of(self.history(), source, sample_leaks),
        }
    }

    #[inline(never)]
    fn cells_of(
        &self,
        history: &History,
        source: Source,
        sample_leaks: SampleLeaks,
    ) -> Result<Cells> {
        let recipe = self.recipe();
        let windows =
            if sample_leaks.centred_windows { Windows::Centred } else { Windows::Trailing };
        match source {
            Source::Latest | Source::Fresh(_) | Source::Futures(_) => {
                recipe.cells(history.latest(), windows)
            }
            Source::Vintage(count) => recipe.cells(history.as_of(recipe.release(count)), windows),
            Source::Revised => revised(recipe, history, windows),
            Source::RealTime => {
                let mut cells = self.cells_of(history, Source::Revised, sample_leaks)?;
                let periods: Vec<_> = (0..recipe.calendar().len())
                    .map(|period| (self.known_in(period), period))
                    .collect();
                for alike in periods.chunk_by(|a, b| a.0 == b.0) {
                    let known = self.cells_of(history, alike[0].0, sample_leaks)?;
                    for &(_, period) in alike {
                        recipe.copy_known(period, &known, &mut cells);
                    }
                }
                Ok(cells)
            }
        }
    }

    pub(crate) fn first_releases(&self) -> Result<&FirstReleases> {
        if let Some(known) = self.prepared.first_releases.get() {
            return Ok(known);
        }
        let found = FirstReleases::of(self.recipe(), self.history())?;
        Ok(self.prepared.first_releases.get_or_init(|| found))
    }
}

/// The latest features, beside the outcome that is scored.
fn revised(recipe: &Recipe, history: &History, windows: Windows) -> Result<Cells> {
    let mut cells = recipe.cells(history.latest(), windows)?;
    if recipe.target.actual == Actual::First {
        cells.labels = FirstReleases::of(recipe, history)?.labels;
    }
    Ok(cells)
}

impl FirstReleases {
    fn of(recipe: &Recipe, history: &History) -> Result<Self> {
        let labels = recipe.labels(history.latest())?;
        let mut first = FirstReleases { releases: vec![0; labels.len()], labels };
        let is_revised = history.column(&recipe.target.column)?.vintages().is_some();
        for count in (1..=recipe.releases.len()).rev().filter(|_| is_revised) {
            for (cell, then) in recipe
                .labels(history.as_of(recipe.release(count)))?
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
        let recipe =
            Recipe::new(&history, &experiment.data, &experiment.target, &experiment.features)?;
        let cells = recipe.cells(history.latest(), Windows::Trailing)?;
        let latest = recipe.sample(&cells);
        let [labels, unchanged] = latest.labels_and_last();
        let mut scoring = Scoring::of(labels, unchanged, recipe.calendar(), recipe.reach.horizon);
        if recipe.target.is_quantity() {
            scoring = scoring.of_quantity(recipe.target.season());
        }
        let span = recipe.usable_span(&cells, &latest)?;
        Ok(Self {
            target_mark: super::marks::target_mark(&history, &recipe),
            history,
            recipe,
            span,
            scoring,
            latest: Rc::new(latest),
            samples: RefCell::default(),
            kept_values: Cell::default(),
            first_releases: OnceCell::new(),
            past: OnceCell::new(),
        })
    }
}

impl Run {
    pub(crate) fn sample_leaks(&self) -> SampleLeaks {
        SampleLeaks {
            centred_windows: self.has(Leak::CentredMean),
            scaled_on_all: self.has(Leak::ScaleOnAll),
        }
    }
}
