use crate::experiment::{Experiment, Run, Study, link};
use crate::refusal::{Refusal, Result};
use crate::setting::is_default;
use serde::{Deserialize, Serialize};

pub const STEPS: [&str; 4] = ["Data", "Target and features", "Validation", "Model"];

/// What a link says beside its experiment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Brief {
    #[serde(skip_serializing_if = "is_default")]
    pub title: String,
    #[serde(skip_serializing_if = "is_default")]
    pub task: String,
    /// In the order of [`STEPS`].
    #[serde(skip_serializing_if = "is_default")]
    pub steps: [Access; 4],
    #[serde(skip_serializing_if = "is_default")]
    pub homework: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    #[default]
    Open,
    Locked,
    Hidden,
}

impl Brief {
    pub fn encode(&self) -> String {
        link::pack(&serde_json::json!(self))
    }

    pub fn decode(text: &str) -> Result<Self> {
        crate::json::read(&link::unpack(text)?).map_err(|error| {
            Refusal::new(format!("The task in this link cannot be read: {error}."))
        })
    }

    pub fn access(&self, step: usize) -> Access {
        if self.homework && step == 0 { Access::Hidden } else { self.steps[step] }
    }

    /// Refuses a change to what is locked, by whichever way it comes: a control, a drag, a fix or a
    /// file.
    pub fn allows(&self, old: &Experiment, new: &Experiment) -> Result<()> {
        let each_run = |same: fn(&Run, &Run) -> bool| {
            new.runs.iter().all(|run| old.runs.iter().any(|was| same(run, was)))
        };
        let kept = [
            old.data.without_fingerprints() == new.data.without_fingerprints()
                && old.seed == new.seed,
            old.target == new.target && old.features == new.features,
            each_run(|run, was| run.split == was.split),
            each_run(|run, was| run.model == was.model && run.leaks == was.leaks),
        ];
        if let Some(step) =
            (0..STEPS.len()).find(|&step| !kept[step] && self.access(step) != Access::Open)
        {
            return Err(Refusal::new(format!("This link locks the step “{}”.", STEPS[step])));
        }
        if self.homework && old.target != new.target {
            return Err(Refusal::new("In homework the target is fixed.").at("/target"));
        }
        let stays_in_one_world = match &new.study {
            Some(Study::Sweep(sweep)) => sweep.worlds == 1 && !sweep.setting.starts_with("/data"),
            study => study.is_none(),
        };
        if self.homework && !stays_in_one_world {
            return Err(Refusal::new(
                "This would draw on other worlds, and in homework you have one history, as in \
                 real life.",
            ));
        }
        Ok(())
    }
}
