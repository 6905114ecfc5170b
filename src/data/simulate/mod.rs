//! Generated worlds, in which it is known what can be predicted.
//!
//! Every world has `ret`, a return in percent, and `price`, which compounds it. Features `x1`, `x2`, …
//! at period t drive the return of period t + 1.

mod mystery;
mod panel;
mod returns;
mod revised;
mod signal;

use super::{Column, Frame, History, Revisions};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::setting::{Scale, Setting, kinds};
use crate::time::{DAY, Frequency, Moment};
use crate::words::grouped;
use rand::RngExt;
use rand_distr::StandardNormal;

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
        "mystery" => Mystery(mystery::Mystery),
    }
}

pub trait Process {
    fn size(&self) -> Size;

    /// One entity's returns, given its features.
    fn returns(&self, features: &[Vec<f64>], luck: Luck) -> Vec<f64>;

    /// Each figure that is published for x1, with how many periods late it comes. None, if x1 is known at once.
    fn releases(&self, _features: &[Vec<f64>], _: Luck) -> Vec<(usize, Vec<f64>)> {
        Vec::new()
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

/// Where an entity's randomness comes from.
#[derive(Clone, Copy)]
pub struct Luck {
    own: Seed,
    /// Shared by the entities of one draw.
    common: Seed,
    /// Shared by all draws of one world, so that regimes switch on the same dates in each.
    fate: Seed,
    /// Multiplies every shock to the returns. With 0, what is left is their expected value.
    loudness: f64,
}

const PERIODS: Setting =
    Setting::whole("periods", "Periods", 10, 100_000).usually_up_to(5000.0).help("How long the series is.");
const FEATURES: Setting =
    Setting::whole("features", "Features", 0, 1000).usually_up_to(20.0).help("How many columns x1, x2, … there are.");
const PERSISTENCE: Setting = Setting::new("persistence", "Persistence", 0.0, 0.99, Scale::Step(0.01))
    .help("How much each feature resembles its last value.")
    .rare();
const SIGNAL: Setting = Setting::new("signal", "Signal", 0.0, 2.0, Scale::Step(0.01))
    .usually_up_to(1.0)
    .help("The size of the predictable part, where the noise has size 1.");

impl World {
    const MOST_VALUES: u64 = 20_000_000;

    pub fn check(&self) -> Result<()> {
        match self.size().values() {
            ..=Self::MOST_VALUES => Ok(()),
            values => Err(Refusal::new(format!(
                "This world has {} million values, and the limit is {}. Use fewer periods, markets or features.",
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

    fn history(&self, seed: Seed, draw: usize, loudness: f64) -> History {
        let (size, mut listed) = (self.size(), Vec::new());
        let frame = frame(size);
        let shocks = seed.named("world").child(draw);
        let mut columns = vec![Vec::new(); size.features + 2];
        for entity in 0..size.entities {
            let own = shocks.child(entity);
            let features: Vec<Vec<f64>> = (0..size.features)
                .map(|index| autoregressive(own.child(index), size.periods, size.persistence))
                .collect();
            let luck = Luck { own: own.named("returns"), common: shocks.named("common"), fate: fate(seed), loudness };
            for (late, values) in self.releases(&features, luck) {
                let releases = (late..size.periods).map(|period| frame.calendar.end(period).midnight());
                listed.extend(itertools::izip!(releases, frame.rows(entity).map(|row| row as u32), values));
            }
            let returns = self.returns(&features, luck);
            let prices = compounded(&returns);
            for (column, values) in columns.iter_mut().zip([returns, prices].into_iter().chain(features)) {
                column.extend(values);
            }
        }
        let names = ["ret".to_owned(), "price".to_owned()].into_iter().chain((1..).map(|index| format!("x{index}")));
        let mut columns: Vec<_> =
            names.zip(columns).map(|(name, values)| Column::plain(name, size.frequency, values)).collect();
        if !listed.is_empty() {
            let revisions = Revisions::new(listed, frame.row_count());
            (columns[2].values, columns[2].revisions) =
                (revisions.as_of(Moment(i64::MAX), frame.row_count()), Some(revisions));
        }
        History { frame, columns }
    }
}

fn fate(seed: Seed) -> Seed {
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
    Frame::new(size.frequency, (1..=size.entities).map(name).collect(), &vec![moments; size.entities])
}

fn compounded(returns: &[f64]) -> Vec<f64> {
    let grow = |total: &mut f64, percent: &f64| {
        *total += percent / 100.0;
        Some(100.0 * libm::exp(*total))
    };
    returns.iter().scan(0.0, grow).collect()
}

fn normals(seed: Seed) -> impl Iterator<Item = f64> {
    seed.stream().sample_iter(StandardNormal)
}

/// A stationary AR(1) path with variance 1.
fn autoregressive(seed: Seed, periods: usize, phi: f64) -> Vec<f64> {
    let scale = (1.0 - phi * phi).sqrt();
    let step = |last: &mut Option<f64>, shock: f64| {
        *last = Some(last.map_or(shock, |last| phi * last + scale * shock));
        *last
    };
    normals(seed).scan(None, step).take(periods).collect()
}

/// Returns that are `expected` from the period before, plus normal noise.
fn driven(periods: usize, noise: f64, luck: Luck, expected: impl Fn(usize) -> f64) -> Vec<f64> {
    let with_noise =
        |(period, shock): (usize, f64)| period.checked_sub(1).map_or(0.0, &expected) + luck.loudness * noise * shock;
    (0..periods).zip(normals(luck.own)).map(with_noise).collect()
}

fn percent_explained(signal: f64, noise: f64) -> String {
    let share = 100.0 * signal * signal / (signal * signal + noise * noise);
    format!("{share:.*}%", usize::from(share < 10.0))
}
