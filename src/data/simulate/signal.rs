//! Worlds in which features drive the next return.

use super::{
    FEATURES, PERIODS, PERSISTENCE, Path, Process, Randomness, SIGNAL, Size, drive,
    percent_explained,
};
use crate::random::Seed;
use crate::setting::{Kind, Scale, Setting, field};
use crate::words::grouped;
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// All features with equal slopes, scaled to variance 1.
fn blend(path: &Path, at: usize) -> f64 {
    path.features.iter().map(|feature| feature[at]).sum::<f64>()
        / (path.features.len().max(1) as f64).sqrt()
}

/// `line`, unless there is no signal for it to describe.
fn if_any(signal: f64, features: usize, line: String) -> String {
    if signal == 0.0 || features == 0 { "Nothing can be predicted.".into() } else { line }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Linear {
    periods: usize,
    signal: f64,
    features: usize,
    persistence: f64,
}

impl Default for Linear {
    fn default() -> Self {
        Self { periods: 1000, signal: 0.3, features: 3, persistence: 0.5 }
    }
}

impl Linear {
    pub const KIND: Kind = Kind {
        name: "linear",
        label: "Linear signal",
        help: "The next return is a sum of the features, plus noise.",
        choices: &[],
        settings: &[
            field!(Self, periods, PERIODS),
            field!(Self, signal, SIGNAL),
            field!(Self, features, FEATURES.rare()),
            field!(Self, persistence, PERSISTENCE),
        ],
    };
}

impl Process for Linear {
    fn size(&self) -> Size {
        Size::series(self.periods, self.features, self.persistence)
    }

    fn extend(&self, path: &mut Path, random: Randomness) {
        drive(path, 1.0, random, |path, at| self.signal * blend(path, at));
    }

    fn predictable(&self) -> String {
        let share = percent_explained(self.signal, 1.0);
        if_any(
            self.signal,
            self.features,
            format!("The features explain {share} of the next return."),
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Curved {
    periods: usize,
    noise: f64,
}

impl Default for Curved {
    fn default() -> Self {
        Self { periods: 1000, noise: 1.0 }
    }
}

impl Curved {
    pub const KIND: Kind = Kind {
        name: "curved",
        label: "Curved signal",
        help: "The next return is 0.5·x1 + sin(2·x2) + 0.5·x3·x4, plus noise.",
        choices: &[],
        settings: &[
            field!(Self, periods, PERIODS),
            field!(
                Self,
                noise,
                Setting::new("Noise", 0.0, 5.0, Scale::Step(0.1))
                    .help("The size of the part that nothing predicts.")
            ),
        ],
    };
}

impl Process for Curved {
    fn size(&self) -> Size {
        Size::series(self.periods, 5, 0.5)
    }

    fn extend(&self, path: &mut Path, random: Randomness) {
        drive(path, self.noise, random, |Path { features: x, .. }, t| {
            0.5 * x[0][t] + libm::sin(2.0 * x[1][t]) + 0.5 * x[2][t] * x[3][t]
        });
    }

    fn predictable(&self) -> String {
        // The three terms have variances of a quarter, a half and a quarter.
        format!(
            "x1 to x4 explain {} of the next return, mostly along curves.",
            percent_explained(1.0, self.noise)
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Break {
    periods: usize,
    signal: f64,
    at: usize,
    factor: f64,
    lasts: usize,
    features: usize,
    persistence: f64,
}

impl Default for Break {
    fn default() -> Self {
        Self {
            periods: 1000,
            signal: 0.5,
            at: 500,
            factor: -1.0,
            lasts: 0,
            features: 5,
            persistence: 0.5,
        }
    }
}

impl Break {
    pub const KIND: Kind = Kind {
        name: "break",
        label: "A signal that breaks",
        help: "A linear signal whose slopes change on one date.",
        choices: &[],
        settings: &[
            field!(Self, periods, PERIODS),
            field!(Self, signal, SIGNAL),
            field!(
                Self,
                at,
                Setting::whole("Break at", 0, 100_000)
                    .usually_up_to(5000.0)
                    .help("The period in which the slopes change.")
            ),
            field!(
                Self,
                factor,
                Setting::new("Afterwards", -2.0, 2.0, Scale::Step(0.1))
                    .help("What the slopes are multiplied by: −1 flips them and 0 ends them.")
            ),
            field!(
                Self,
                lasts,
                Setting::whole("Lasts", 0, 100_000)
                    .usually_up_to(1000.0)
                    .help("Periods until the old slopes return. 0 is never.")
                    .rare()
            ),
            field!(Self, features, FEATURES.rare()),
            field!(Self, persistence, PERSISTENCE),
        ],
    };
}

impl Process for Break {
    fn breaks(&self) -> Vec<usize> {
        let ends =
            [self.at, self.at + self.lasts].into_iter().take(1 + usize::from(self.lasts > 0));
        ends.filter(|&period| self.changes_over_time() && period < self.periods).collect()
    }

    fn size(&self) -> Size {
        Size::series(self.periods, self.features, self.persistence)
    }

    fn extend(&self, path: &mut Path, random: Randomness) {
        let broken = self.at..if self.lasts == 0 { self.periods } else { self.at + self.lasts };
        let slope =
            |period| if broken.contains(&period) { self.factor * self.signal } else { self.signal };
        drive(path, 1.0, random, |path, at| slope(path.first + at) * blend(path, at));
    }

    fn predictable(&self) -> String {
        let change = if self.changes_over_time() {
            format!(", but the rule changes at period {}", grouped(self.at))
        } else {
            String::new()
        };
        if_any(self.signal, self.features, format!("The features predict the next return{change}."))
    }

    fn changes_over_time(&self) -> bool {
        self.factor != 1.0 && self.at < self.periods
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Regimes {
    periods: usize,
    signal: f64,
    spell: usize,
    features: usize,
    persistence: f64,
}

impl Default for Regimes {
    fn default() -> Self {
        Self { periods: 1500, signal: 0.5, spell: 250, features: 2, persistence: 0.5 }
    }
}

impl Regimes {
    pub const KIND: Kind = Kind {
        name: "regimes",
        label: "Switching regimes",
        help: "A linear signal whose slopes flip at random dates.",
        choices: &[],
        settings: &[
            field!(Self, periods, PERIODS),
            field!(Self, signal, SIGNAL),
            field!(
                Self,
                spell,
                Setting::whole("Spell", 1, 100_000)
                    .usually_up_to(1000.0)
                    .help("How many periods a regime lasts on average.")
            ),
            field!(Self, features, FEATURES.rare()),
            field!(Self, persistence, PERSISTENCE),
        ],
    };
}

impl Process for Regimes {
    fn size(&self) -> Size {
        Size::series(self.periods, self.features, self.persistence)
    }

    fn slopes(&self, rule_seed: Seed) -> Vec<f64> {
        let mut stream = rule_seed.stream();
        let mut slope = self.signal;
        let mut next_slope = || {
            if stream.random_ratio(1, self.spell as u32) {
                slope = -slope;
            }
            slope
        };
        (0..self.periods).map(|_| next_slope()).collect()
    }

    fn extend(&self, path: &mut Path, random: Randomness) {
        drive(path, 1.0, random, |path, at| random.slopes[path.first + at] * blend(path, at));
    }

    fn predictable(&self) -> String {
        let line = format!(
            "The features predict the next return, with a sign that flips about every {} periods.",
            grouped(self.spell)
        );
        if_any(self.signal, self.features, line)
    }

    fn changes_over_time(&self) -> bool {
        true
    }
}
