//! Puts the experiment on other data.

use super::{Aim, Intake, Refused};
use crate::app::client::Engine;
use crate::app::host::failure;
use crate::app::host::pool::Priority;
use crate::data::source::Data;
use crate::data::summary::Summary;
use crate::experiment::changes::Part;
use crate::experiment::{Experiment, describe, starts};
use crate::propose::carry::Concession;
use crate::propose::{self, Proposal, carry};
use crate::refusal::Result;
use crate::worker::tasks::{FitRuns, Propose, Task};
use leptos::prelude::*;
use std::sync::Arc;

/// Whether both have the same tables of their files, so that a column's name means the same.
fn has_same_tables(old: &Data, new: &Data) -> bool {
    old.files().iter().zip(new.files()).all(|((_, old), (_, new))| {
        old.file != new.file
            || (&old.member, &old.sheet, old.layout) == (&new.member, &new.sheet, new.layout)
    })
}

/// The place of the joined file that `new` no longer has, if there is one.
fn left_out(old: &Data, new: &Data) -> Option<usize> {
    let is_gone = |index: &usize| new.join.get(*index) != old.join.get(*index);
    (0..old.join.len())
        .find(is_gone)
        .filter(|_| new.join.len() < old.join.len())
        .map(|index| index + 1)
}

impl Intake {
    /// Opens `experiment` as a new piece of work.
    pub(super) fn switch_to(self, done: &str, asked: &[Part], experiment: Experiment) {
        self.conceded.update_value(|last| drop(last.take_if(|last| last.got != experiment)));
        self.lab.focus.reset();
        self.lab.draft.open(done, asked, Ok(experiment));
    }

    /// What the current experiment was before the user changed it, if that is known.
    fn began(self) -> Option<Experiment> {
        let current = self.lab.draft.peek();
        let proposed = self.proposed.get_untracked().map(|proposal| proposal.experiment);
        proposed
            .filter(|proposed| proposed.data.files() == current.data.files())
            .or_else(|| starts::of(&current))
    }

    /// The current experiment, with what its data last made it give up.
    fn as_wanted(self) -> Experiment {
        let current = self.lab.draft.peek();
        let conceded =
            self.conceded.get_value().filter(|own| own.got.data.files() == current.data.files());
        conceded.map_or_else(|| Experiment::clone(&current), |own| own.undone(&current))
    }

    /// Turns to the world or example of this `name`, with the runs and settings that the user made.
    pub fn start(self, name: String) {
        self.dismiss();
        self.attempt(move || {
            let name = name.clone();
            async move {
                let current = self.lab.draft.peek();
                let began = self.began();
                let start = starts::start(&name, current.seed)?;
                let mut experiment = carry::onto_start(&self.as_wanted(), began.as_ref(), &start)?;
                if experiment != start {
                    experiment = self.fitted(experiment, &start).await?;
                }
                if began.as_ref() == Some(&current) {
                    self.switch_to("", Part::ALL, experiment);
                } else {
                    self.switch_to(
                        &format!("Turned to “{}”.", describe::source(&start.data)),
                        &[],
                        experiment,
                    );
                }
                Ok(())
            }
        });
    }

    /// Goes back to the experiment that the current data opens with.
    pub fn start_afresh(self) {
        const DONE: &str = "Started afresh. The last experiment is under Recent work.";
        let current = self.lab.draft.peek();
        match starts::of(&current) {
            Some(start) => self.switch_to(DONE, Part::ALL, start),
            None => {
                self.attempt(move || self.adopt(current.data.clone(), Aim::Afresh(DONE.into())))
            }
        }
    }

    /// Reads `data`, and only then changes the experiment.
    pub(super) async fn adopt(self, data: Data, aim: Aim) -> Result<()> {
        data.check()?;
        let Some(files) = self.library.read(&data).await? else { return Ok(()) };
        let Ok((summary, _)) = &files.loaded.outcome else {
            self.refused.set(Some(Refused { data, files, aim }));
            self.reviewing.set(true);
            return Ok(());
        };
        let current = self.lab.draft.peek();
        let fresh = propose::draft(data.clone(), summary, current.seed);
        match aim {
            Aim::Afresh(done) => {
                let experiment = self.vetted(fresh).await?;
                self.switch_to(&done, Part::ALL, experiment);
            }
            Aim::Keep(done) => {
                let experiment = self.carried(data, summary, fresh).await?;
                self.lab.draft.act(&done, &[], Ok(experiment));
            }
        }
        self.refused.set(None);
        Ok(())
    }

    /// The current experiment on `data`. A proposal that the user has not touched is made again for
    /// other files, columns or dates.
    async fn carried(
        self,
        mut data: Data,
        summary: &Summary,
        fresh: Proposal,
    ) -> Result<Experiment> {
        let mut current = Experiment::clone(&self.lab.draft.peek());
        let read = self.library.read(&current.data).await.ok().flatten();
        let before = read
            .as_ref()
            .and_then(|files| files.loaded.outcome.as_ref().ok())
            .map(|(summary, _)| summary);
        let before = before.filter(|_| has_same_tables(&current.data, &data));
        let is_alike = before.is_some_and(|old| {
            (old.frequency, old.entities > 1) == (summary.frequency, summary.entities > 1)
        }) && data.join.len() == current.data.join.len()
            && current.columns().all(|name| summary.column(name).is_some());
        if !is_alike
            && self.proposed.get_untracked().is_some_and(|proposal| proposal.experiment == current)
        {
            return self.vetted(fresh).await;
        }
        current = self.as_wanted();
        if let Some((file, before)) = left_out(&current.data, &data).zip(before) {
            current = carry::without_file(&current, file, before, summary)?;
            data = current.data.clone();
        }
        if before.is_some_and(|old| old.frequency != summary.frequency) {
            // A few days over a holiday would become as many months.
            data.carry_forward = fresh.experiment.data.carry_forward;
        }
        let target =
            summary.column(&current.target.column).unwrap_or_else(|| propose::likeliest(summary));
        let wanted =
            propose::with_data(&current, propose::assumed(data, summary, target, before), summary)?;
        self.fitted(wanted, &fresh.experiment).await
    }

    /// Gives up only those parts of `wanted` that its data refuses. If that is not enough it stays
    /// whole, so that its refusal appears beside the setting at fault.
    async fn fitted(self, wanted: Experiment, fallback: &Experiment) -> Result<Experiment> {
        let mut trying = wanted.clone();
        loop {
            match self.ask(&trying, &FitRuns {}).await? {
                Ok(Proposal { experiment, .. }) => {
                    self.conceded.set_value(Some(Concession { wanted, got: experiment.clone() }));
                    return Ok(experiment);
                }
                Err(refusal) => match carry::giving_way(&trying, fallback, &refusal) {
                    Some(less) => trying = less,
                    None => return Ok(wanted),
                },
            }
        }
    }

    /// A draft that cannot run is opened as it is, for the same reason.
    async fn vetted(self, draft: Proposal) -> Result<Experiment> {
        let proposal = match self.ask(&draft.experiment, &Propose {}).await? {
            Ok(vetted) => Proposal { notes: [draft.notes, vetted.notes].concat(), ..vetted },
            Err(_) => draft,
        };
        self.proposed.set(Some(proposal.clone()));
        Ok(proposal.experiment)
    }

    /// The inner refusal is the experiment's. The outer one is of a file or a worker that failed.
    async fn ask<T: Task>(self, experiment: &Experiment, task: &T) -> Result<Result<T::Output>> {
        let files = self.library.read(&experiment.data).await?;
        let answer = async {
            Engine::new(Arc::new(experiment.clone()), files)?.ask(Priority::First, task).await
        };
        match answer.await {
            Err(refusal) if untrack(failure::latest).as_ref() == Some(&refusal) => Err(refusal),
            answer => Ok(answer),
        }
    }
}
