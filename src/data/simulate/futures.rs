//! The same world's future, drawn again: it keeps its history up to a date, and fresh shocks
//! follow.

use super::{Path, World, rule_seed};
use crate::data::{Frame, History};
use crate::random::Seed;
use crate::time::{Frequency, Moment, Period};

/// The world that the user sees, with all that its future depends on.
pub struct Past {
    seed: Seed,
    paths: Vec<Path>,
    slopes: Vec<f64>,
}

/// Where the futures part from the past, and how much of each is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fork {
    /// The last period that is kept.
    pub at: Period,
    /// How many periods before it each draw repeats, for the features to look back on.
    pub before: usize,
    /// How many fresh periods follow.
    pub after: usize,
    pub draws: usize,
}

impl Fork {
    /// The periods in each draw.
    pub fn length(self) -> usize {
        self.before + 1 + self.after
    }
}

impl World {
    pub fn past(&self, seed: Seed) -> Past {
        Past { seed, paths: self.paths(seed, 0, 1.0), slopes: self.slopes(rule_seed(seed)) }
    }

    /// The draws, laid end to end on one line of numbered periods. A release is dated by its place
    /// within its own draw, so that one snapshot serves the same period of every draw.
    pub fn futures(&self, past: &Past, fork: Fork) -> History {
        let stems: Vec<Path> = past.paths.iter().map(|path| path.stem(fork, self.lag())).collect();
        let shocks = past.seed.named("futures").child(fork.at);
        let mut by_entity = vec![Vec::with_capacity(fork.draws); stems.len()];
        for draw in 0..fork.draws {
            let mut paths = stems.clone();
            self.advance(&mut paths, shocks.child(draw), rule_seed(past.seed), &past.slopes, 1.0);
            by_entity
                .iter_mut()
                .zip(paths)
                .for_each(|(draws, path)| draws.push(path.fitted_to(fork.length())));
        }
        let periods = self.size().periods;
        let release = |position: usize| {
            (fork.at + position < periods + fork.before).then_some(Moment(position as i64))
        };
        let paths: Vec<Path> = by_entity.into_iter().flatten().collect();
        let frame = Frame::numbered(stems.len(), fork.draws * fork.length());
        History { frame, columns: self.columns(&paths, Frequency::Undated, release) }
    }
}

impl Path {
    /// The part of a whole path that a future grows from. It reaches back `lag` periods at least.
    fn stem(&self, fork: Fork, lag: usize) -> Self {
        let kept = fork.at.saturating_sub(fork.before.max(lag))..fork.at + 1;
        let part = |series: &Vec<f64>| series.get(kept.clone()).unwrap_or_default().to_vec();
        Self {
            first: kept.start,
            length: kept.len() + fork.after,
            features: self.features.iter().map(part).collect(),
            returns: part(&self.returns),
            prices: part(&self.prices),
            state: part(&self.state),
        }
    }

    /// Its last so many periods. Those from before the world began are missing.
    fn fitted_to(mut self, length: usize) -> Self {
        let extra = self.length.saturating_sub(length);
        let lacking = length.saturating_sub(self.length);
        let all =
            self.features.iter_mut().chain([&mut self.returns, &mut self.prices, &mut self.state]);
        for series in all.filter(|series| !series.is_empty()) {
            series.splice(..extra, std::iter::repeat_n(f64::NAN, lacking));
        }
        Self { length, ..self }
    }
}
