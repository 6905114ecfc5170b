//! A macro panel whose main indicator comes out late, and is later revised.

use super::{PERSISTENCE, Path, Process, Randomness, SIGNAL, Size, drive, normals};
use crate::setting::{Choice, Kind, Scale, Setting, field};
use crate::time::Frequency;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Revised {
    periods: usize,
    markets: usize,
    signal: f64,
    second: f64,
    revision: f64,
    follows: Follows,
    lag: usize,
    revised_after: usize,
    persistence: f64,
}

/// Which figure for x1 the returns respond to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Follows {
    Final,
    First,
}

impl Default for Revised {
    fn default() -> Self {
        Self {
            periods: 180,
            markets: 8,
            signal: 0.5,
            second: 0.35,
            revision: 1.0,
            follows: Follows::Final,
            lag: 1,
            revised_after: 3,
            persistence: 0.5,
        }
    }
}

impl Revised {
    pub const KIND: Kind = Kind {
        name: "macro",
        label: "Macro panel with revisions",
        help: "x1 and x2 predict returns. x1 comes out late and rough, and is revised afterwards. \
               x2 is known at once.",
        choices: &[Choice {
            key: "follows",
            label: "Returns follow",
            options: &[(r#""final""#, "The final figure"), (r#""first""#, "The first release")],
        }],
        settings: &[
            field!(
                Self,
                periods,
                Setting::whole("Months", 10, 1200)
                    .usually_up_to(600.0)
                    .help("How long the panel is.")
            ),
            field!(
                Self,
                markets,
                Setting::whole("Markets", 1, 100)
                    .usually_up_to(20.0)
                    .help("How many series there are.")
            ),
            field!(
                Self,
                revision,
                Setting::new("Revisions", 0.0, 5.0, Scale::Step(0.1))
                    .usually_up_to(3.0)
                    .help("The error in a first release, where the final figure has size 1.")
            ),
            field!(Self, signal, SIGNAL.help("The slope on x1.").rare()),
            field!(
                Self,
                second,
                Setting::new("Second", 0.0, 2.0, Scale::Step(0.01))
                    .usually_up_to(1.0)
                    .help("The slope on x2.")
                    .rare()
            ),
            field!(
                Self,
                lag,
                Setting::whole("Late by", 0, 6).help("Months until x1 first comes out.").rare()
            ),
            field!(
                Self,
                revised_after,
                Setting::whole("Final after", 1, 60)
                    .usually_up_to(12.0)
                    .help("Further months until it is revised.")
                    .rare()
            ),
            field!(Self, persistence, PERSISTENCE),
        ],
    };
}

impl Process for Revised {
    fn size(&self) -> Size {
        Size {
            entities: self.markets,
            frequency: Frequency::Monthly,
            ..Size::series(self.periods, 2, self.persistence)
        }
    }

    /// The state is x1's first release.
    fn extend(&self, path: &mut Path, random: Randomness) {
        for (at, error) in path.new_positions().zip(normals(random.own.named("revision"))) {
            path.state.push(path.features[0][at] + self.revision * error);
        }
        drive(path, 1.0, random, |path, at| {
            let driver =
                if self.follows == Follows::First { &path.state } else { &path.features[0] };
            at.checked_sub(self.lag).map_or(0.0, |about| self.signal * driver[about])
                + self.second * path.features[1][at]
        });
    }

    fn releases<'a>(&self, path: &'a Path) -> Vec<(usize, &'a [f64])> {
        vec![(self.lag, &path.state), (self.lag + self.revised_after, &path.features[0])]
    }

    fn lag(&self) -> usize {
        self.lag
    }

    fn predictable(&self) -> String {
        match self.follows {
            Follows::Final => {
                "Returns follow x1's final figure, of which the first release is only a hint."
            }
            Follows::First => {
                "Returns follow x1's first release, so the revised figure predicts them less well."
            }
        }
        .into()
    }
}
