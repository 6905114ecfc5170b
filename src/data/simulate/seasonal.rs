//! A world of monthly sales, which repeat each year around a level that wanders.

use super::{PERIODS, Path, Process, Randomness, Size, normals};
use crate::setting::{Kind, Scale, Setting, field};
use crate::time::Frequency;
use serde::{Deserialize, Serialize};

/// January to December, for a season of size 1.
const PATTERN: [f64; 12] = [-1.2, -1.4, -0.4, -0.2, 0.4, 0.6, 0.8, 0.5, -0.6, -0.5, 0.2, 1.8];
const FIRST_LEVEL: f64 = 500.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Seasonal {
    periods: usize,
    season: f64,
    noise: f64,
    wander: f64,
    growth: f64,
}

impl Default for Seasonal {
    fn default() -> Self {
        Self { periods: 300, season: 40.0, noise: 8.0, wander: 3.0, growth: 0.5 }
    }
}

const fn units(label: &'static str, most: f64, help: &'static str) -> Setting {
    Setting::new(label, 0.0, most, Scale::Step(0.5)).help(help)
}

impl Seasonal {
    pub const KIND: Kind = Kind {
        name: "seasonal",
        label: "Seasonal sales",
        help: "Monthly sales with a yearly pattern.",
        choices: &[],
        settings: &[
            field!(Self, periods, PERIODS.usually_up_to(1200.0)),
            field!(Self, season, units("Pattern", 100.0, "The size of the yearly pattern.")),
            field!(Self, noise, units("Noise", 50.0, "The size of each month's own surprise.")),
            field!(Self, wander, units("Wander", 20.0, "The size of the level's lasting moves.")),
            field!(Self, growth, units("Growth", 5.0, "What the level gains a month.").rare()),
        ],
    };
}

impl Process for Seasonal {
    fn size(&self) -> Size {
        Size { frequency: Frequency::Monthly, ..Size::series(self.periods, 0, 0.0) }
    }

    fn quantity(&self) -> Option<&'static str> {
        Some("sales")
    }

    /// The state is the level.
    fn extend(&self, path: &mut Path, random: Randomness) {
        let shocks = normals(random.own).zip(normals(random.common));
        for (at, (passing, lasting)) in path.new_positions().zip(shocks) {
            let expected = path.state.last().map_or(FIRST_LEVEL, |level| level + self.growth);
            let surprise = self.wander * lasting + self.noise * passing;
            path.state.push(expected + self.wander * lasting);
            path.returns.push(
                expected
                    + self.season * PATTERN[(path.first + at) % PATTERN.len()]
                    + random.shock_scale * surprise,
            );
        }
    }

    fn predictable(&self) -> String {
        "The pattern and the growth can be predicted, and the level carries on.".into()
    }
}
