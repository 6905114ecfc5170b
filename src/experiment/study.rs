//! Work beyond single runs. Many worlds and sweeps are both a list of trials.

use super::bootstrap::BootstrapStudy;
use super::decomposition::BiasVariance;
use super::{Experiment, Mark, Session, settings};
use crate::ensemble::select::Choice;
use crate::refusal::{Refusal, Result};
use crate::score::{PerMetric, Scores};
use crate::setting::{Kind, Scale, Setting, kinds};
use crate::stats::Interval;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

kinds! {
    Study as dyn Inquiry {
        "worlds" => Worlds(Worlds),
        "sweep" => Sweep(Sweep),
        "bootstrap" => Bootstrap(BootstrapStudy),
        "bias-variance" => BiasVariance(BiasVariance),
    }
}

pub trait Inquiry {
    fn check(&self, experiment: &Experiment) -> Result<()>;

    /// The variants of the experiment to try.
    fn variants(&self, _: &Experiment) -> Vec<Variant> {
        Vec::new()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub seed: u32,
    /// The swept setting's path and value.
    pub change: Option<(String, f64)>,
}

/// One run's result in one variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub run: usize,
    pub claimed: Scores,
    /// Empty for real data.
    pub truth: Scores,
    pub luck: PerMetric<Interval>,
    /// For a `select`, the winners' average validation score.
    pub validated: Option<f64>,
    pub marks: Vec<Mark>,
}

const MOST_TRIALS: usize = 5000;

pub(super) fn needs_generated_data(experiment: &Experiment) -> Result<()> {
    match experiment.data.generate {
        Some(_) => Ok(()),
        None => Err(Refusal::new("Real data has only one history. This study needs generated data.")),
    }
}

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
        settings: &[Setting::whole("count", "Worlds", 1, MOST_TRIALS as u32)
            .usually_up_to(400.0)
            .help("How many seeds are tried.")],
    };
}

impl Inquiry for Worlds {
    fn check(&self, experiment: &Experiment) -> Result<()> {
        needs_generated_data(experiment)
    }

    fn variants(&self, _: &Experiment) -> Vec<Variant> {
        (0..self.count).map(|index| Variant { seed: self.first_seed.wrapping_add(index), change: None }).collect()
    }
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
    /// Nine or so values that show what `setting` does, on data with so many `periods`.
    pub fn usual_values(setting: &Setting, current: Option<f64>, periods: usize, overlap: usize) -> Vec<f64> {
        const STEPS: u32 = 8;
        let most = match (setting.key, current) {
            ("purge", _) => (overlap + overlap / 4).max(4) as f64,
            ("train" | "test", Some(current)) => (2.0 * current).min(0.8 * periods as f64),
            _ if setting.scale == Scale::Whole => {
                setting.usual_most.min(periods as f64 / 2.0).max(current.unwrap_or(0.0))
            }
            _ => setting.usual_most,
        };
        let least =
            if matches!(setting.key, "train" | "periods") { setting.least.max(most / 9.0) } else { setting.least };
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
        settings: &[Setting::whole("worlds", "Worlds", 1, 1000)
            .usually_up_to(40.0)
            .help("How many seeds each value is tried with.")],
    };
}

impl Inquiry for Sweep {
    fn check(&self, experiment: &Experiment) -> Result<()> {
        let setting =
            settings::find(&experiment.to_value(), &self.setting).map_err(|refusal| refusal.at("/setting"))?.setting;
        self.values
            .iter()
            .try_for_each(|&value| setting.check(&setting.json(value)))
            .map_err(|refusal| refusal.at("/values"))?;
        let trials = self.values.len() * self.worlds as usize;
        if !(1..=MOST_TRIALS).contains(&trials) {
            return Err(
                Refusal::new(format!("The sweep has {trials} trials. It needs from 1 to {MOST_TRIALS}.")).at("/values")
            );
        }
        if self.worlds > 1 { needs_generated_data(experiment) } else { Ok(()) }
    }

    fn variants(&self, experiment: &Experiment) -> Vec<Variant> {
        let in_world = |world| {
            let seed = experiment.seed.wrapping_add(world);
            self.values.iter().map(move |&value| Variant { seed, change: Some((self.setting.clone(), value)) })
        };
        (0..self.worlds).flat_map(in_world).collect()
    }
}

impl Variant {
    pub fn applied_to(&self, experiment: &Experiment) -> Result<Experiment> {
        let reseeded = Experiment { seed: self.seed, ..experiment.clone() };
        let Some((path, value)) = &self.change else { return Ok(reseeded) };
        reseeded.edited([(path, settings::find(&experiment.to_value(), path)?.setting.json(*value))])
    }

    /// A change to one run leaves the others out.
    fn concerns(&self, run: usize) -> bool {
        self.change
            .as_ref()
            .is_none_or(|(path, _)| !path.starts_with("/runs/") || path.starts_with(&format!("/runs/{run}/")))
    }
}

impl Session {
    pub fn trial(&self, variant: &Variant) -> Result<Vec<Claim>> {
        // Other worlds would only crowd out what is worth keeping.
        let session = Session { memo: Default::default(), ..self.varied(variant.applied_to(&self.experiment)?)? };
        let claim = |run| {
            let backtest = session.backtest(run)?;
            let marks = backtest.plan()?.marks;
            let tested = backtest.test_all(true)?;
            let [claimed, truth] = [&tested.claimed, &tested.fresh].map(|forecasts| backtest.ledger(forecasts));
            Ok(Claim {
                run,
                claimed: claimed.scores(),
                truth: truth.scores(),
                luck: claimed.luck(),
                validated: Choice::validated(&tested.choices),
                marks,
            })
        };
        (0..self.experiment.runs.len()).filter(|&run| variant.concerns(run)).map(claim).collect()
    }
}
