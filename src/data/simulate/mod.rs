//! Generated worlds, in which it is known what can be predicted.
//!
//! A world of returns has `ret`, a return in percent, and `price`, which compounds it. Features
//! `x1`, `x2`, … at period t drive the return of period t + 1.

mod futures;
mod mystery;
mod panel;
mod returns;
mod revised;
mod seasonal;
mod signal;

use super::{Column, Frame, History, Revisions};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::setting::{Scale, Setting, kinds};
use crate::time::{DAY, Frequency, Moment};
use crate::words::grouped;
use rand::RngExt;
use rand_distr::StandardNormal;
use std::ops::Range;

pub use futures::{Fork, Past};

kinds! {
    World as dyn Process {
        "random-walk" => RandomWalk(returns::RandomWalk),
        "ar" => Ar(returns::Ar),
        "linear" => Linear(signal::Linear),
        "curved" => Curved(signal::Curved),
        "break" => Break(signal::Break),
        "regimes" => Regimes(signal::Regimes),
        "volatile" => Volatile(returns::Volatile),
        "panel" => Panel(panel::Panel),
        "macro" => Macro(revised::Revised),
        "seasonal" => Seasonal(seasonal::Seasonal),
        "mystery" => Mystery(mystery::Mystery),
    }
}

pub trait Process {
    fn size(&self) -> Size;

    /// Gives `path` a return for each of its new periods. Its features already cover them.
    fn extend(&self, path: &mut Path, random: Randomness);

    /// How many periods late each figure for x1 is published, with those figures. None, if x1 is
    /// known at once.
    fn releases<'a>(&self, _: &'a Path) -> Vec<(usize, &'a [f64])> {
        Vec::new()
    }

    /// How many periods before the last one a return can depend on.
    fn lag(&self) -> usize {
        0
    }

    /// Each period's slope, where chance sets it once for all draws.
    fn slopes(&self, _fate: Seed) -> Vec<f64> {
        Vec::new()
    }

    /// The name of its only column, if it makes a quantity in place of returns.
    fn quantity(&self) -> Option<&'static str> {
        None
    }

    /// The returns' long-run mean.
    fn drift(&self) -> f64 {
        0.0
    }

    /// The periods at which the rule changes, where they are settings.
    fn breaks(&self) -> Vec<usize> {
        Vec::new()
    }

    /// One line on what can be predicted here.
    fn predictable(&self) -> String;

    /// Whether the rule itself differs from one date to another.
    fn changes_over_time(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub struct Size {
    pub periods: usize,
    pub entities: usize,
    pub features: usize,
    /// The features' autocorrelation.
    pub persistence: f64,
    pub frequency: Frequency,
}

impl Size {
    fn series(periods: usize, features: usize, persistence: f64) -> Self {
        Self { periods, entities: 1, features, persistence, frequency: Frequency::Daily }
    }

    pub fn values(self) -> u64 {
        self.periods as u64 * self.entities as u64 * (self.features as u64 + 2)
    }
}

/// One entity's series over a stretch of periods, with all that its future depends on.
#[derive(Clone, Default)]
pub struct Path {
    /// The period that the first values belong to.
    first: usize,
    /// How many periods it has once it is extended.
    length: usize,
    features: Vec<Vec<f64>>,
    returns: Vec<f64>,
    prices: Vec<f64>,
    /// What the process carries from period to period unseen, such as its variance.
    state: Vec<f64>,
}

impl Path {
    /// The positions that have no return yet.
    fn new_positions(&self) -> Range<usize> {
        self.returns.len()..self.length
    }
}

/// Where an entity's randomness comes from.
#[derive(Clone, Copy)]
pub struct Randomness<'a> {
    own: Seed,
    /// Shared by the entities of one draw.
    common: Seed,
    /// Shared by all draws of one world, so that regimes switch on the same dates in each.
    rule_seed: Seed,
    /// What [`Process::slopes`] made of that rule_seed.
    slopes: &'a [f64],
    /// Multiplies every shock to the returns. With 0, what is left is their expected value.
    shock_scale: f64,
}

const PERIODS: Setting =
    Setting::whole("Periods", 10, 100_000).usually_up_to(5000.0).help("How long the series is.");
const FEATURES: Setting = Setting::whole("Features", 0, 1000)
    .usually_up_to(20.0)
    .help("How many columns x1, x2, … there are.");
const PERSISTENCE: Setting = Setting::new("Persistence", 0.0, 0.99, Scale::Step(0.01))
    .help("How much each feature resembles its last value.")
    .rare();
const SIGNAL: Setting = Setting::new("Signal", 0.0, 2.0, Scale::Step(0.01))
    .usually_up_to(1.0)
    .help("The size of the predictable part, where the noise has size 1.");

impl World {
    const MOST_VALUES: u64 = 20_000_000;

    pub fn check(&self) -> Result<()> {
        match self.size().values() {
            ..=Self::MOST_VALUES => Ok(()),
            values => Err(Refusal::new(format!(
                "This world has {} million values, and the limit is {}. Use fewer periods, \
                 markets or features.",
                values / 1_000_000,
                grouped(Self::MOST_VALUES as usize)
            ))),
        }
    }

    /// Draw 0 is the world that the user sees. Later draws are fresh samples of the same process.
    pub fn draw(&self, seed: Seed, draw: usize) -> History {
        self.history(seed, draw, 1.0)
    }

    /// The same draw, with each return replaced by what could be expected of it a period earlier.
    pub fn without_shocks(&self, seed: Seed, draw: usize) -> History {
        self.history(seed, draw, 0.0)
    }

    fn history(&self, seed: Seed, draw: usize, shock_scale: f64) -> History {
        let frame = frame(self.size());
        let paths = self.paths(seed, draw, shock_scale);
        let release = |position: usize| {
            frame.calendar.moments().get(position).map(|_| frame.calendar.end(position).midnight())
        };
        let columns = self.columns(&paths, frame.calendar.frequency(), release);
        History { frame, columns }
    }

    /// Each entity's whole path in one draw.
    fn paths(&self, seed: Seed, draw: usize, shock_scale: f64) -> Vec<Path> {
        let size = self.size();
        let empty = Path {
            length: size.periods,
            features: vec![Vec::new(); size.features],
            ..Path::default()
        };
        let mut paths = vec![empty; size.entities];
        self.advance(
            &mut paths,
            seed.named("world").child(draw),
            rule_seed(seed),
            &self.slopes(rule_seed(seed)),
            shock_scale,
        );
        paths
    }

    /// Extends each entity's path to its length, with these `shocks`.
    fn advance(
        &self,
        paths: &mut [Path],
        shocks: Seed,
        rule_seed: Seed,
        slopes: &[f64],
        shock_scale: f64,
    ) {
        let persistence = self.size().persistence;
        let common = shocks.named("common");
        for (entity, path) in paths.iter_mut().enumerate() {
            let own = shocks.child(entity);
            for (index, feature) in path.features.iter_mut().enumerate() {
                autoregress(feature, path.length, own.child(index), persistence);
            }
            self.extend(
                path,
                Randomness { own: own.named("returns"), common, rule_seed, slopes, shock_scale },
            );
            let start = path.prices.last().copied().unwrap_or(100.0);
            let mut growth = 0.0;
            for percent in &path.returns[path.prices.len()..] {
                growth += percent / 100.0;
                path.prices.push(start * libm::exp(growth));
            }
        }
    }

    /// The `paths` one after the other. `release` gives the moment of a position in a path, if the
    /// world has it.
    fn columns(
        &self,
        paths: &[Path],
        frequency: Frequency,
        release: impl Fn(usize) -> Option<Moment>,
    ) -> Vec<Column> {
        let joined = |name: String, of: &dyn Fn(&Path) -> &[f64]| {
            Column::plain(name, frequency, paths.iter().map(of).collect::<Vec<_>>().concat())
        };
        if let Some(name) = self.quantity() {
            return vec![joined(name.into(), &|path| &path.returns)];
        }
        let mut columns = vec![
            joined("ret".into(), &|path| &path.returns),
            joined("price".into(), &|path| &path.prices),
        ];
        for index in 0..self.size().features {
            columns.push(joined(format!("x{}", index + 1), &|path| &path.features[index]));
        }
        let mut listed = Vec::new();
        let mut rows = 0;
        for path in paths {
            for (late, figures) in self.releases(path) {
                let published = |(position, &figure): (usize, &f64)| {
                    Some((release(position + late)?, (rows + position) as u32, figure))
                };
                listed.extend(figures.iter().enumerate().filter_map(published));
            }
            rows += path.length;
        }
        if !listed.is_empty() {
            let revisions = Revisions::new(listed, rows);
            columns[2].values = revisions.as_of(Moment(i64::MAX), rows);
            columns[2].revisions = Some(revisions);
        }
        columns
    }
}

fn rule_seed(seed: Seed) -> Seed {
    seed.named("fate")
}

fn frame(size: Size) -> Frame {
    const MONDAY_4_JANUARY_2021: i64 = 18_631;
    let moment = |period: i64| match size.frequency {
        Frequency::Monthly => Moment::of_month(2010 * 12 + period),
        _ => Moment((MONDAY_4_JANUARY_2021 + period / 5 * 7 + period % 5) * DAY),
    };
    let name = |entity| if size.entities == 1 { String::new() } else { format!("Market {entity}") };
    let moments = (0..size.periods as i64).map(moment).collect();
    Frame::new(
        size.frequency,
        (1..=size.entities).map(name).collect(),
        &vec![moments; size.entities],
    )
}

fn normals(seed: Seed) -> impl Iterator<Item = f64> {
    seed.stream().sample_iter(StandardNormal)
}

/// Continues a stationary AR(1) series with variance 1 until it has this `length`.
fn autoregress(series: &mut Vec<f64>, length: usize, seed: Seed, phi: f64) {
    let scale = (1.0 - phi * phi).sqrt();
    for shock in normals(seed).take(length - series.len()) {
        series.push(series.last().map_or(shock, |last| phi * last + scale * shock));
    }
}

/// Adds returns that are `expected` from the position before, plus normal noise.
fn drive(path: &mut Path, noise: f64, random: Randomness, expected: impl Fn(&Path, usize) -> f64) {
    for (position, shock) in path.new_positions().zip(normals(random.own)) {
        let likely = position.checked_sub(1).map_or(0.0, |before| expected(path, before));
        path.returns.push(likely + random.shock_scale * noise * shock);
    }
}

fn percent_explained(signal: f64, noise: f64) -> String {
    let share = 100.0 * signal * signal / (signal * signal + noise * noise);
    format!("{share:.*}%", usize::from(share < 10.0))
}
