//! The settings of work beyond single runs.

use crate::resample::statistic::Statistic;
use crate::resample::{BLOCK, Scheme};
use crate::setting::{Kind, Scale, Setting, field, is_default, kinds};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

kinds! {
    Study {
        "worlds" => Worlds(Worlds),
        "sweep" => Sweep(Sweep),
        "bootstrap" => Bootstrap(BootstrapStudy),
        "bias-variance" => BiasVariance(BiasVariance),
    }
}

pub(crate) const MOST_TRIALS: usize = 5000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Worlds {
    pub count: u32,
    /// Apart from the experiment's seed, so that opening one world leaves the others as they are.
    pub first_seed: u32,
}

impl Default for Worlds {
    fn default() -> Self {
        Self { count: 40, first_seed: 1 }
    }
}

impl Worlds {
    pub const KIND: Kind = Kind {
        name: "worlds",
        label: "Many worlds",
        help: "Repeats the experiment with other seeds.",
        choices: &[],
        settings: &[field!(
            Self,
            count,
            Setting::whole("Worlds", 1, MOST_TRIALS as u32)
                .usually_up_to(400.0)
                .help("How many seeds are tried.")
        )],
    };
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sweep {
    /// A JSON pointer to a numeric setting.
    pub setting: String,
    pub values: Vec<f64>,
    #[serde(default = "one_world")]
    pub worlds: u32,
}

fn one_world() -> u32 {
    1
}

impl Sweep {
    /// The place of the one run that it changes. `None` if the setting is shared by all.
    pub fn run(&self) -> Option<usize> {
        run_of(&self.setting)
    }

    /// Nine or so values that show what `setting` does, on data with so many `periods`.
    pub fn usual_values(
        setting: &Setting,
        current: Option<f64>,
        periods: usize,
        overlap: usize,
    ) -> Vec<f64> {
        const STEPS: u32 = 8;
        let most = match (setting.key, current) {
            ("purge", _) => (overlap + overlap / 4).max(4) as f64,
            ("train" | "test", Some(current)) => (2.0 * current).min(0.8 * periods as f64),
            _ if setting.scale == Scale::Whole => {
                setting.usual_most.min(periods as f64 / 2.0).max(current.unwrap_or(0.0))
            }
            _ => setting.usual_most,
        };
        let least = if matches!(setting.key, "train" | "periods") {
            setting.least.max(most / 9.0)
        } else {
            setting.least
        };
        let value = |step| {
            let share = f64::from(step) / f64::from(STEPS);
            let rounded = |value: f64| format!("{value:.1e}").parse().unwrap_or(value);
            match setting.scale {
                Scale::Whole => (least + share * (most - least)).round(),
                Scale::Step(_) => ((least + share * (most - least)) * 1000.0).round() / 1000.0,
                Scale::Ratio(least) => rounded(least * libm::pow(most / least, share)),
            }
        };
        let telling = (setting.key == "purge").then_some(overlap as f64);
        (0..=STEPS)
            .map(value)
            .chain(telling)
            .map(|value| value.clamp(setting.least, setting.most))
            .sorted_by(f64::total_cmp)
            .dedup()
            .collect()
    }

    pub const KIND: Kind = Kind {
        name: "sweep",
        label: "Sweep",
        help: "Repeats the experiment with other values of one setting.",
        choices: &[],
        settings: &[field!(
            Self,
            worlds,
            Setting::whole("Worlds", 1, 1000)
                .usually_up_to(40.0)
                .help("How many seeds each value is tried with.")
        )],
    };
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BootstrapStudy {
    /// In a panel, each date's mean across the entities.
    pub column: String,
    #[serde(default)]
    pub statistic: Statistic,
    /// The one that leads. The other three are set beside it.
    #[serde(default)]
    pub scheme: Scheme,
    #[serde(default, skip_serializing_if = "is_default")]
    pub block: Option<usize>,
    #[serde(default = "usual_resamples")]
    pub resamples: usize,
}

fn usual_resamples() -> usize {
    2000
}

impl BootstrapStudy {
    pub const KIND: Kind = Kind {
        name: "bootstrap",
        label: "Bootstrap of a statistic",
        help: "Resamples one column to see how sure a statistic is.",
        choices: &[],
        settings: &[
            field!(Self, block, BLOCK),
            field!(
                Self,
                resamples,
                Setting::whole("Resamples", 1, 200_000)
                    .usually_up_to(10_000.0)
                    .help("How many times the series is redrawn.")
            ),
        ],
    };

    /// Fresh worlds in which an interval's coverage is measured.
    pub const WORLDS: usize = 200;

    pub const LAGS: usize = 20;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BiasVariance {
    pub draws: usize,
}

impl Default for BiasVariance {
    fn default() -> Self {
        Self { draws: 20 }
    }
}

impl BiasVariance {
    pub const KIND: Kind = Kind {
        name: "bias-variance",
        label: "Bias and variance",
        help: "Fits the last split's model on many draws of its training window.",
        choices: &[],
        settings: &[field!(
            Self,
            draws,
            Setting::whole("Draws", 2, 500)
                .usually_up_to(100.0)
                .help("How many training sets are drawn.")
        )],
    };
}

/// The place of the run that a JSON `pointer` lies in, if it lies in one.
pub fn run_of(pointer: &str) -> Option<usize> {
    pointer.strip_prefix("/runs/")?.split('/').next()?.parse().ok()
}
