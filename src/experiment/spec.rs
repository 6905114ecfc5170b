use super::run::Run;
use super::settings;
use super::study::{MOST_TRIALS, Study, Sweep};
use crate::data::source::Data;
use crate::refusal::{Refusal, Result};
use crate::sample::{Feature, Forecasts, Form, Target};
use crate::score::{Metric, Trade, coverage};
use crate::setting::is_default;
use crate::split::Splitter;
use crate::split::overlap::Reach;
use crate::words::{grouped, listed, quoted};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What links, files, the replay command and the page all share.
///
/// ```
/// use hindsight::experiment::{link, starts};
///
/// let longer = starts::opening().changed(|experiment| experiment.target.horizon = Some(60))?;
/// assert_eq!(link::decode(&link::encode(&longer))?, longer);
///
/// let refusal = longer.changed(|experiment| experiment.target.horizon = Some(0)).unwrap_err();
/// assert_eq!(refusal.path, "/target/horizon");
/// # Ok::<(), hindsight::refusal::Refusal>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    pub version: u32,
    #[serde(default)]
    pub seed: u32,
    pub data: Data,
    pub target: Target,
    #[serde(default)]
    pub features: Vec<Feature>,
    pub runs: Vec<Run>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub trade: Trade,
    /// The score to lead with. Left out, it suits the target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub metric: Option<Metric>,
    /// The share of outcomes that a forecast's interval should hold. See [`Self::coverage`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub coverage: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub study: Option<Study>,
}

impl Experiment {
    pub const VERSION: u32 = 1;
    pub const MOST_BYTES: usize = 1_000_000;
    pub const MOST_RUNS: usize = 24;

    /// `None` if the forecasts have no intervals. A quantity's always have.
    pub fn coverage(&self) -> Option<f64> {
        self.coverage.or(self.target.is_quantity().then_some(0.9))
    }

    /// How far each forecast's interval reaches. Missing where there is none.
    pub fn reaches(&self, forecasts: &Forecasts, reach: Reach) -> Vec<f64> {
        self.coverage().map_or_else(
            || vec![f64::NAN; forecasts.len()],
            |share| coverage::reaches(forecasts, reach.horizon + reach.delay, share),
        )
    }

    /// Reads an experiment file, as any editor may have saved it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_value(Self::json_of(bytes)?)
    }

    pub fn json_of(bytes: &[u8]) -> Result<Value> {
        if bytes.len() > Self::MOST_BYTES {
            let size = grouped(bytes.len());
            let most = grouped(Self::MOST_BYTES);
            return Err(Refusal::new(format!(
                "The experiment has {size} bytes, and the limit is {most}."
            )));
        }
        let text = String::from_utf8_lossy(bytes);
        serde_json::from_slice(text.trim_start_matches('\u{feff}').as_bytes())
            .map_err(|error| Refusal::new(format!("The experiment is not valid JSON: {error}.")))
    }

    pub fn from_value(value: Value) -> Result<Self> {
        let experiment = Self::read(value)?;
        experiment.check().map(|()| experiment)
    }

    /// Holds each setting to its own limits, but does not yet check that they fit together.
    pub(super) fn read(value: Value) -> Result<Self> {
        Self::read_as(value)
    }

    /// The same for any document that is laid out like an experiment.
    pub(crate) fn read_as<T: serde::de::DeserializeOwned>(value: Value) -> Result<T> {
        if value["version"] != Self::VERSION {
            return Err(Refusal::new(match &value["version"] {
                Value::Null => format!(
                    "This is not a Hindsight experiment: it has no “version”, which should be {}.",
                    Self::VERSION
                ),
                other => format!(
                    "The experiment has version {other}, and this Hindsight reads version {}. \
                     Open it in a newer one.",
                    Self::VERSION
                ),
            }));
        }
        settings::check(&value)?;
        serde_json::from_value(value.clone()).map_err(|error| settings::unreadable(&value, &error))
    }

    pub(crate) fn check_data(data: &Data) -> Result<()> {
        data.check().map_err(|refusal| refusal.at("/data"))?;
        data.generate
            .iter()
            .try_for_each(|world| world.check().map_err(|refusal| refusal.at("/data/generate")))
    }

    pub(super) fn check(&self) -> Result<()> {
        Self::check_data(&self.data)?;
        if !(1..=Self::MOST_RUNS).contains(&self.runs.len()) {
            let message = format!(
                "The experiment has {} runs. It needs from 1 to {}.",
                self.runs.len(),
                Self::MOST_RUNS
            );
            return Err(Refusal::new(message).at("/runs"));
        }
        if let Some(name) = self.runs.iter().map(|run| &run.name).duplicates().next() {
            return Err(Refusal::new(format!("Two runs are called {}. Rename one.", quoted(name)))
                .at("/runs"));
        }
        for (index, run) in self.runs.iter().enumerate() {
            if let Splitter::WalkForward(walk) = &run.split {
                walk.check().map_err(|refusal| refusal.at(&format!("/runs/{index}/split")))?;
            }
        }
        self.study
            .iter()
            .try_for_each(|study| self.check_study(study).map_err(|refusal| refusal.at("/study")))
    }

    fn check_study(&self, study: &Study) -> Result<()> {
        let needs_generated_data = match study {
            Study::Worlds(_) | Study::BiasVariance(_) => true,
            Study::Sweep(sweep) => {
                self.check_sweep(sweep)?;
                sweep.worlds > 1
            }
            Study::Bootstrap(_) => false,
        };
        if needs_generated_data && self.data.generate.is_none() {
            return Err(Refusal::new(
                "Real data has only one history. This study needs generated data.",
            ));
        }
        let adds_returns = matches!(
            (self.target.column.as_str(), self.target.form, self.target.across),
            ("ret", Form::Sum | Form::Level, None) | ("price", Form::LogChange, None)
        );
        if matches!(study, Study::BiasVariance(_)) && !adds_returns {
            return Err(Refusal::new(
                "The noise is known only for returns. Forecast the sum of “ret”.",
            ));
        }
        Ok(())
    }

    fn check_sweep(&self, sweep: &Sweep) -> Result<()> {
        let setting = settings::find(&self.to_value(), &sweep.setting)
            .map_err(|refusal| refusal.at("/setting"))?
            .setting;
        for &value in &sweep.values {
            setting.check(&setting.json(value)).map_err(|refusal| refusal.at("/values"))?;
        }
        let trials = sweep.values.len() * sweep.worlds as usize;
        if !(1..=MOST_TRIALS).contains(&trials) {
            let message =
                format!("The sweep has {trials} trials. It needs from 1 to {MOST_TRIALS}.");
            return Err(Refusal::new(message).at("/values"));
        }
        Ok(())
    }

    pub fn run_named(&self, name: &str) -> Result<usize> {
        let unknown = || {
            Refusal::new(format!(
                "There is no run {}. The runs are {}.",
                quoted(name),
                listed(self.runs.iter().map(|run| &run.name))
            ))
        };
        self.runs.iter().position(|run| run.name == name).ok_or_else(unknown)
    }

    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("every key in an experiment is text")
    }

    /// Whether the target, a feature or the study reads `column`.
    pub fn uses(&self, column: &str) -> bool {
        self.columns().any(|name| name == column)
            || self.features.iter().any(|feature| feature.reads(column))
    }

    pub fn columns(&self) -> impl Iterator<Item = &String> {
        let studied = if let Some(Study::Bootstrap(study)) = &self.study {
            Some(&study.column)
        } else {
            None
        };
        self.features
            .iter()
            .map(|feature| &feature.column)
            .chain([&self.target.column])
            .chain(studied)
    }
}
