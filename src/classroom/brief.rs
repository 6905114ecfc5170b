use crate::data::checksum::fingerprint;
use crate::data::source::Data;
use crate::experiment::{Experiment, Run, Study, link};
use crate::refusal::{Refusal, Result};
use crate::score::Metric;
use crate::setting::is_default;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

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
    /// For homework on the teacher's own data.
    #[serde(skip_serializing_if = "is_default")]
    pub withheld: Option<Withheld>,
    /// What the homework was when it was set.
    #[serde(skip_serializing_if = "is_default")]
    pub seal: Option<Seal>,
}

/// The later part of the teacher's data, which the students' file lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Withheld {
    /// The last day that the students have, in ISO form.
    pub after: String,
    /// The teacher's files, which marking needs.
    pub data: Data,
    /// The score that the class is compared by.
    pub metric: Metric,
}

/// Fingerprints by which an edited link or hand-in is told from the homework that was set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seal {
    /// Of the whole experiment that it starts from.
    pub start: String,
    /// For each of its runs, of all that a student may not change.
    pub fixed: Vec<String>,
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
        link::pack(&json!(self))
    }

    pub fn decode(text: &str) -> Result<Self> {
        crate::json::read(&link::unpack(text)?).map_err(|error| {
            Refusal::new(format!("The task in this link cannot be read: {error}."))
        })
    }

    pub fn access(&self, step: usize) -> Access {
        if self.homework && step == 0 { Access::Hidden } else { self.steps[step] }
    }

    /// Whether it keeps anything from the student.
    pub fn restricts(&self) -> bool {
        self.homework || self.steps != [Access::Open; 4]
    }

    /// This brief as homework that starts from `experiment`.
    #[must_use]
    pub fn sealed(self, experiment: &Experiment) -> Self {
        let fixed =
            experiment.runs.iter().map(|run| self.fixed(experiment, run)).unique().collect();
        let seal = Seal { start: fingerprint(json!(experiment).to_string().as_bytes()), fixed };
        Self { homework: true, seal: Some(seal), ..self }
    }

    /// Whether `experiment` differs from the homework in something that a student may not change.
    pub fn is_broken_by(&self, experiment: &Experiment) -> bool {
        let Some(seal) = &self.seal else { return false };
        experiment.runs.iter().any(|run| !seal.fixed.contains(&self.fixed(experiment, run)))
    }

    /// Links hold these, so they must stay the same in every release.
    fn fixed(&self, experiment: &Experiment, run: &Run) -> String {
        let is_locked = |step| self.access(step) != Access::Open;
        let parts = json!([
            experiment.data,
            experiment.target,
            self.withheld,
            is_locked(1).then_some(&experiment.features),
            is_locked(2).then_some(&run.split),
            is_locked(3).then_some((&run.model, &run.leaks)),
        ]);
        fingerprint(parts.to_string().as_bytes())
    }

    /// Refuses a change to what is locked, by whichever way it comes: a control, a drag, a fix or a
    /// file.
    pub fn allows(&self, old: &Experiment, new: &Experiment) -> Result<()> {
        let each_run = |same: fn(&Run, &Run) -> bool| {
            let has_all = |some: &[Run], others: &[Run]| {
                some.iter().all(|run| others.iter().any(|other| same(run, other)))
            };
            // A locked run that was removed could not be made again.
            has_all(&new.runs, &old.runs) && has_all(&old.runs, &new.runs)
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
