//! Several markets that share a shock each month.

use super::{
    FEATURES, PERSISTENCE, Path, Process, Randomness, SIGNAL, Size, drive, normals,
    percent_explained,
};
use crate::setting::{Kind, Scale, Setting, field};
use crate::time::Frequency;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Panel {
    periods: usize,
    markets: usize,
    signal: f64,
    common: f64,
    features: usize,
    persistence: f64,
}

impl Default for Panel {
    fn default() -> Self {
        Self { periods: 180, markets: 8, signal: 0.2, common: 0.3, features: 3, persistence: 0.5 }
    }
}

impl Panel {
    pub const KIND: Kind = Kind {
        name: "panel",
        label: "Markets with a common shock",
        help: "A monthly panel in which x1 drives each market's next return.",
        choices: &[],
        settings: &[
            field!(
                Self,
                periods,
                Setting::whole("Months", 10, 12_000)
                    .usually_up_to(600.0)
                    .help("How long the panel is.")
            ),
            field!(
                Self,
                markets,
                Setting::whole("Markets", 2, 2000)
                    .usually_up_to(40.0)
                    .help("How many series there are.")
            ),
            field!(Self, signal, SIGNAL),
            field!(
                Self,
                common,
                Setting::new("Common", 0.0, 1.0, Scale::Step(0.05))
                    .help("The share of the noise that hits all markets at once.")
            ),
            field!(Self, features, FEATURES.rare()),
            field!(Self, persistence, PERSISTENCE),
        ],
    };
}

impl Process for Panel {
    fn size(&self) -> Size {
        Size {
            entities: self.markets,
            frequency: Frequency::Monthly,
            ..Size::series(self.periods, self.features, self.persistence)
        }
    }

    fn extend(&self, path: &mut Path, random: Randomness) {
        let new = path.new_positions();
        let expected = |path: &Path, at: usize| {
            path.features.first().map_or(0.0, |first| self.signal * first[at])
        };
        drive(path, (1.0 - self.common).sqrt(), random, expected);
        for (own, shock) in path.returns[new].iter_mut().zip(normals(random.common)) {
            *own += random.shock_scale * self.common.sqrt() * shock;
        }
    }

    fn predictable(&self) -> String {
        if self.signal == 0.0 || self.features == 0 {
            return "Nothing can be predicted.".into();
        }
        format!("x1 explains {} of each market's next return.", percent_explained(self.signal, 1.0))
    }
}
