//! The `audit` part of an experiment.

use crate::setting::{Scale, Setting, field, is_default};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Each list has names of columns, or patterns such as `ma_*`.
    #[serde(skip_serializing_if = "is_default")]
    pub returns: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub positions: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub forecasts: Vec<String>,
    /// How many built-in rules to try on the `asset`.
    #[serde(skip_serializing_if = "is_default")]
    pub rules: Option<usize>,
    /// The run whose candidates are checked, in place of the lab's runs.
    #[serde(skip_serializing_if = "is_default")]
    pub candidates: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub benchmark: Option<String>,
    /// Interest, which is taken off the returns and the benchmark.
    #[serde(skip_serializing_if = "is_default")]
    pub risk_free: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub asset: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub actual: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub cost: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub lag: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub horizon: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub tried: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub block: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub resamples: Option<usize>,
    /// Whether the strategies, or the asset, are prices or equity curves. Left out, their values
    /// tell.
    #[serde(skip_serializing_if = "is_default")]
    pub curves: Option<bool>,
    /// Returns of very different sizes are meant, and no mix of percent and fractions.
    #[serde(skip_serializing_if = "is_default")]
    pub one_unit: bool,
}

/// What is checked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Holds {
    Returns,
    Positions,
    Forecasts,
    Rules,
    /// Those of the lab.
    #[cfg_attr(feature = "cli", value(skip))]
    Runs,
}

impl Settings {
    pub const RULES: Setting = field!(
        Self,
        rules,
        Setting::whole("Rules", 1, 10_000)
            .usually_up_to(2000.0)
            .help("How many moving-average and momentum rules to try.")
    );
    pub const COST: Setting = field!(
        Self,
        cost,
        Setting::new("Cost", 0.0, 1e9, Scale::Step(0.001)).usually_up_to(0.5).help(
            "Per unit traded, in the units of the asset's return. For a price, or returns in \
             percent, 0.01 is one basis point."
        )
    );
    pub const LAG: Setting = field!(
        Self,
        lag,
        Setting::whole("Delay", 0, 1000)
            .usually_up_to(5.0)
            .help("How many rows later a position earns its return.")
    );
    pub const HORIZON: Setting = field!(
        Self,
        horizon,
        Setting::whole("Horizon", 1, 10_000)
            .usually_up_to(24.0)
            .help("How many periods before its outcome a forecast was made.")
    );
    pub const TRIED: Setting = field!(
        Self,
        tried,
        Setting::whole("Tried in all", 1, 1_000_000_000)
            .usually_up_to(1000.0)
            .help("Count the ones that you threw away too.")
    );
    pub const BLOCK: Setting = field!(Self, block, crate::resample::BLOCK);
    pub const RESAMPLES: Setting = field!(
        Self,
        resamples,
        Setting::whole("Resamples", 100, 100_000)
            .usually_up_to(10_000.0)
            .help("How many other histories are drawn.")
    );
    pub const NUMBERS: [Setting; 7] = [
        Self::RULES,
        Self::COST,
        Self::LAG,
        Self::HORIZON,
        Self::TRIED,
        Self::BLOCK,
        Self::RESAMPLES,
    ];

    /// The numeric setting at a JSON pointer into the audit.
    pub fn number_at(path: &str) -> Option<Setting> {
        Self::NUMBERS.into_iter().find(|setting| path.strip_prefix("/audit/") == Some(setting.key))
    }

    /// All that it says it holds. More than one is refused.
    pub(super) fn claims(&self) -> impl Iterator<Item = Holds> {
        let all = [
            (Holds::Returns, !self.returns.is_empty()),
            (Holds::Positions, !self.positions.is_empty()),
            (Holds::Forecasts, !self.forecasts.is_empty()),
            (Holds::Rules, self.rules.is_some()),
            (Holds::Runs, self.candidates.is_some()),
        ];
        all.into_iter().filter_map(|(holds, is_given)| is_given.then_some(holds))
    }

    /// The columns that are checked.
    pub fn listed(&self) -> &[String] {
        [&self.returns, &self.positions, &self.forecasts]
            .into_iter()
            .find(|list| !list.is_empty())
            .map_or(&[], |list| list)
    }

    /// Checks these columns in their place.
    pub fn list(&mut self, names: Vec<String>) {
        let mut lists = [&mut self.returns, &mut self.positions, &mut self.forecasts].into_iter();
        if let Some(list) = lists.find(|list| !list.is_empty()) {
            *list = names;
        }
    }

    /// The column that they are set against.
    pub fn reference(&self) -> Option<&String> {
        self.benchmark.as_ref().or(self.asset.as_ref()).or(self.actual.as_ref())
    }

    pub fn lag(&self) -> usize {
        self.lag.unwrap_or(1)
    }
}
