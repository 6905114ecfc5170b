//! Worlds in which returns depend only on their own past.

use super::{
    FEATURES, PERIODS, PERSISTENCE, Path, Process, Randomness, Size, autoregress, normals,
};
use crate::setting::{Kind, Scale, Setting, field};
use rand::RngExt;
use rand_distr::StudentT;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RandomWalk {
    periods: usize,
    drift: f64,
}

impl Default for RandomWalk {
    fn default() -> Self {
        Self { periods: 1270, drift: 0.0 }
    }
}

impl RandomWalk {
    pub const KIND: Kind = Kind {
        name: "random-walk",
        label: "Random walk",
        help: "Each return is a fresh coin toss.",
        choices: &[],
        settings: &[
            field!(Self, periods, PERIODS),
            field!(
                Self,
                drift,
                Setting::new("Drift", -0.3, 0.3, Scale::Step(0.01))
                    .help("The average return, in percent a period.")
            ),
        ],
    };
}

impl Process for RandomWalk {
    fn drift(&self) -> f64 {
        self.drift
    }

    fn size(&self) -> Size {
        Size::series(self.periods, 0, 0.0)
    }

    fn extend(&self, path: &mut Path, random: Randomness) {
        let shocks = normals(random.own).take(path.new_positions().len());
        path.returns.extend(shocks.map(|shock| self.drift + random.shock_scale * shock));
    }

    fn predictable(&self) -> String {
        if self.drift == 0.0 {
            "Nothing can be predicted."
        } else {
            "Only the drift can be predicted."
        }
        .into()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ar {
    periods: usize,
    phi: f64,
    size: f64,
    noise: f64,
    features: usize,
    persistence: f64,
}

impl Default for Ar {
    fn default() -> Self {
        Self { periods: 1000, phi: 0.3, size: 1.0, noise: 0.0, features: 0, persistence: 0.5 }
    }
}

impl Ar {
    pub const KIND: Kind = Kind {
        name: "ar",
        label: "Returns with memory (AR)",
        help: "Each return keeps a share of the one before.",
        choices: &[],
        settings: &[
            field!(Self, periods, PERIODS),
            field!(
                Self,
                phi,
                Setting::new("Memory", -0.99, 0.99, Scale::Step(0.01))
                    .help("The share φ of the last return that carries on.")
            ),
            field!(
                Self,
                size,
                Setting::new("Size", 0.0, 2.0, Scale::Step(0.05))
                    .help("The size of the part with memory.")
                    .rare()
            ),
            field!(
                Self,
                noise,
                Setting::new("Noise", 0.0, 2.0, Scale::Step(0.05))
                    .help("Fresh noise added on top.")
                    .rare()
            ),
            field!(
                Self,
                features,
                FEATURES.help("Columns x1, x2, … that have nothing to do with the returns.").rare()
            ),
            field!(Self, persistence, PERSISTENCE),
        ],
    };
}

impl Process for Ar {
    fn size(&self) -> Size {
        Size::series(self.periods, self.features, self.persistence)
    }

    /// The state is the part with memory.
    fn extend(&self, path: &mut Path, random: Randomness) {
        autoregress(&mut path.state, path.length, random.own, self.phi);
        for (at, shock) in path.new_positions().zip(normals(random.common)) {
            let expected =
                self.size * self.phi * at.checked_sub(1).map_or(0.0, |before| path.state[before]);
            let surprise = self.size * path.state[at] + self.noise * shock - expected;
            path.returns.push(expected + random.shock_scale * surprise);
        }
    }

    fn predictable(&self) -> String {
        match self.phi * self.size {
            0.0 => "Nothing can be predicted.",
            0.0.. => "Returns tend to continue, so recent ones predict the next.",
            _ => "Returns tend to reverse, so the last one predicts the next.",
        }
        .into()
    }
}

/// GARCH(1, 1) with Student's t shocks and a long-run variance of 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Volatile {
    periods: usize,
    clustering: f64,
    tails: f64,
}

impl Default for Volatile {
    fn default() -> Self {
        Self { periods: 1500, clustering: 0.98, tails: 5.0 }
    }
}

impl Volatile {
    pub const KIND: Kind = Kind {
        name: "volatile",
        label: "Calm and stormy spells",
        help: "Clustered volatility with fat tails.",
        choices: &[],
        settings: &[
            field!(Self, periods, PERIODS),
            field!(
                Self,
                clustering,
                Setting::new("Clustering", 0.0, 0.99, Scale::Step(0.01))
                    .help("How long a storm lingers.")
            ),
            field!(
                Self,
                tails,
                Setting::new("Tails", 2.5, 100.0, Scale::Step(0.5))
                    .usually_up_to(30.0)
                    .help("Degrees of freedom of the shocks. Fewer give more extreme days.")
            ),
        ],
    };
}

impl Process for Volatile {
    fn size(&self) -> Size {
        Size::series(self.periods, 0, 0.0)
    }

    /// The state is the next period's variance.
    fn extend(&self, path: &mut Path, random: Randomness) {
        const SHARE_FROM_LAST_RETURN: f64 = 0.12;
        let shocks =
            StudentT::new(self.tails).expect("the limits keep the degrees of freedom positive");
        let unit = ((self.tails - 2.0) / self.tails).sqrt();
        for shock in random.own.stream().sample_iter(shocks).take(path.new_positions().len()) {
            let variance = path.state.last().copied().unwrap_or(1.0);
            let value = variance.sqrt() * unit * shock;
            let recent =
                SHARE_FROM_LAST_RETURN * value * value + (1.0 - SHARE_FROM_LAST_RETURN) * variance;
            path.state.push(1.0 - self.clustering + self.clustering * recent);
            path.returns.push(random.shock_scale * value);
        }
    }

    fn predictable(&self) -> String {
        if self.clustering == 0.0 {
            "Nothing can be predicted."
        } else {
            "The size of a move can be predicted, but not its direction."
        }
        .into()
    }
}
