//! A world that keeps to itself whether it holds a signal.

use super::{
    FEATURES, PERIODS, PERSISTENCE, Path, Process, Randomness, SIGNAL, Size, drive,
    percent_explained, rule_seed,
};
use crate::random::Seed;
use crate::setting::{Kind, field};
use rand::RngExt;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mystery {
    pub periods: usize,
    signal: f64,
    features: usize,
    persistence: f64,
}

impl Default for Mystery {
    fn default() -> Self {
        Self { periods: 1000, signal: 0.15, features: 8, persistence: 0.5 }
    }
}

impl Mystery {
    pub const KIND: Kind = Kind {
        name: "mystery",
        label: "Mystery series",
        help: "The seed decides, as a coin would, whether there is a signal.",
        choices: &[],
        settings: &[
            field!(Self, periods, PERIODS),
            field!(Self, signal, SIGNAL),
            field!(Self, features, FEATURES.rare()),
            field!(Self, persistence, PERSISTENCE),
        ],
    };

    /// Which feature drives the returns, and its slope.
    fn driver(&self, rule_seed: Seed) -> Option<(usize, f64)> {
        let mut coin = rule_seed.stream();
        let holds = coin.random() && self.features > 0 && self.signal > 0.0;
        holds.then(|| {
            (
                coin.random_range(0..self.features as u32) as usize,
                if coin.random() { self.signal } else { -self.signal },
            )
        })
    }

    /// The name of the feature that predicts, if one does.
    pub fn secret(&self, seed: Seed) -> Option<String> {
        self.driver(rule_seed(seed)).map(|(feature, _)| format!("x{}", feature + 1))
    }
}

impl Process for Mystery {
    fn size(&self) -> Size {
        Size::series(self.periods, self.features, self.persistence)
    }

    fn extend(&self, path: &mut Path, random: Randomness) {
        let driver = self.driver(random.rule_seed);
        drive(path, 1.0, random, |path, at| {
            driver.map_or(0.0, |(feature, slope)| slope * path.features[feature][at])
        });
    }

    fn predictable(&self) -> String {
        format!(
            "Either one feature explains {} of the next return, or nothing does.",
            percent_explained(self.signal, 1.0)
        )
    }
}
