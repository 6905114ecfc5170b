//! An audit as links and files hold it: an experiment with `audit` in place of its target and runs.

use super::{Holds, Settings};
use crate::data::source::{Data, FileChoices};
use crate::experiment::describe::{self, Entry};
use crate::experiment::{Experiment, link, settings};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::score::accuracy::Draws;
use crate::words::{key_of, listed};
use serde::Deserialize;
use serde_json::{Value, json};

/// ```
/// use hindsight::audit::{self, Audit};
/// use hindsight::judge::Finding;
///
/// let mined = Audit::from_bytes(br#"{
///     "version": 1, "seed": 1,
///     "data": { "generate": { "kind": "random-walk" } },
///     "audit": { "rules": 200, "asset": "price" }
/// }"#)?;
/// assert_eq!(audit::check(&mined, None, Default::default())?.finding, Finding::Luck);
/// # Ok::<(), hindsight::refusal::Refusal>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Audit {
    pub seed: u32,
    pub data: Data,
    pub settings: Settings,
    /// The lab's experiment, if its runs are what is checked. It has the same seed and data.
    pub lab: Option<Experiment>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    seed: u32,
    data: Data,
    audit: Settings,
}

impl Audit {
    pub fn new(data: Data, settings: Settings) -> Self {
        Self { seed: 1, data, settings, lab: None }
    }

    /// On the data of `experiment`. Unless the `settings` name other things, they are about its
    /// runs.
    pub fn beside(experiment: &Experiment, settings: Settings) -> Self {
        let is_of_runs = settings.claims().all(|holds| holds == Holds::Runs);
        let lab = is_of_runs.then(|| Experiment { study: None, ..experiment.clone() });
        let whole = Data { from: None, to: None, ..experiment.data.clone() };
        let data = if is_of_runs { experiment.data.clone() } else { whole };
        Self { seed: experiment.seed, data, settings, lab }
    }

    /// Whether an experiment file or link with these contents is an audit.
    pub fn is_in(bytes: &[u8]) -> bool {
        Experiment::json_of(bytes).is_ok_and(|value| value.get("audit").is_some())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_value(Experiment::json_of(bytes)?)
    }

    pub fn from_value(mut value: Value) -> Result<Self> {
        for setting in &Settings::NUMBERS {
            settings::check_at(&value, &format!("/audit/{}", setting.key), setting)?;
        }
        let mut lab = None;
        if let Some(whole) = value.as_object_mut().filter(|whole| whole.contains_key("runs")) {
            let mut own = whole.clone();
            own.remove("audit");
            lab = Some(Experiment::from_value(own.into())?);
            whole.retain(|key, _| ["version", "seed", "data", "audit"].contains(&key.as_str()));
        }
        let Written { seed, data, audit: settings, .. } = Experiment::read_as(value)?;
        Experiment::check_data(&data)?;
        if lab.is_none() && (data.from.is_some() || data.to.is_some()) {
            return Err(Refusal::new(
                "A check uses every date of its file. Remove “from” and “to”.",
            )
            .at("/data"));
        }
        let audit = Self { seed, data, settings, lab };
        audit.check().map_err(|refusal| refusal.at("/audit"))?;
        Ok(audit)
    }

    fn check(&self) -> Result<()> {
        let settings = &self.settings;
        if settings.claims().count() > 1
            || (self.holds() == Some(Holds::Runs)) != self.lab.is_some()
        {
            return Err(Refusal::new(
                "An audit checks one of “returns”, “positions”, “forecasts”, “rules” and an \
                 experiment's “runs”.",
            ));
        }
        let Some(holds) = self.holds() else { return Ok(()) };
        let trades = matches!(holds, Holds::Positions | Holds::Rules);
        let given = [
            ("benchmark", settings.benchmark.is_some(), holds == Holds::Returns),
            ("risk_free", settings.risk_free.is_some(), holds == Holds::Returns),
            ("asset", settings.asset.is_some(), trades),
            ("cost", settings.cost > 0.0, trades),
            ("lag", settings.lag.is_some(), trades),
            ("actual", settings.actual.is_some(), holds == Holds::Forecasts),
            ("horizon", settings.horizon.is_some(), holds == Holds::Forecasts),
        ];
        match given.into_iter().find(|&(_, is_given, applies)| is_given && !applies) {
            Some((key, ..)) => {
                let message = format!("“{key}” means nothing for {}. Remove it.", key_of(&holds));
                Err(Refusal::new(message).at(&format!("/{key}")))
            }
            None => Ok(()),
        }
    }

    pub fn to_value(&self) -> Value {
        let mut value = self
            .lab
            .as_ref()
            .map_or(json!({ "version": Experiment::VERSION }), Experiment::to_value);
        (value["seed"], value["data"], value["audit"]) =
            (json!(self.seed), json!(self.data), json!(self.settings));
        value
    }

    /// Sets the value at a JSON pointer, as a control or a fix does.
    pub fn edited(&self, pointer: &str, new: Value) -> Result<Self> {
        let mut value = self.to_value();
        settings::set(&mut value, pointer, new);
        Self::from_value(value)
    }

    /// Reads its `index`th file with other `choices`. Another layout has other columns, so what the
    /// file holds is then worked out again.
    pub fn read_as(&mut self, index: usize, choices: FileChoices) {
        let Some(own) = self.data.file_mut(index) else { return };
        if (own.layout, own.panel, own.header) != (choices.layout, choices.panel, choices.header) {
            self.settings = Settings::default();
        }
        *own = choices;
    }

    /// Its settings in words, for a report.
    pub fn described(&self) -> Vec<Entry> {
        let settings = &self.settings;
        let written = json!(settings);
        let numbers = Settings::NUMBERS
            .iter()
            .filter_map(|own| Some((own.label, written[own.key].as_f64()?.to_string())));
        let checked = self.holds().map(|holds| {
            format!(
                "{} {}",
                key_of(&holds),
                listed(settings.listed().iter().chain(&settings.candidates))
            )
        });
        let all = [
            ("Data", Some(describe::data_in_full(&self.data))),
            ("Checked", checked),
            ("Against", settings.reference().cloned()),
            ("Interest", settings.risk_free.clone()),
            ("Seed", Some(self.seed.to_string())),
        ];
        let all =
            all.into_iter().filter_map(|(heading, text)| Some((heading, text?))).chain(numbers);
        all.map(|(heading, text)| Entry { heading: heading.into(), text }).collect()
    }

    /// Its address, from the `#` on.
    pub fn fragment(&self) -> String {
        format!("#/check?e={}", link::pack(&self.to_value()))
    }

    /// `None` until that has been said.
    pub fn holds(&self) -> Option<Holds> {
        self.settings.claims().next().or(self.lab.as_ref().map(|_| Holds::Runs))
    }

    pub(super) fn draws(&self) -> Draws {
        Draws {
            block: self.settings.block,
            resamples: self.settings.resamples.unwrap_or(Draws::USUAL_RESAMPLES),
            seed: Seed::new(self.seed).named("audit"),
        }
    }
}
