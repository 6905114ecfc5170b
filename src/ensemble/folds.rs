//! One learner fitted on each purged fold of the window, or on all but it.

use super::shape::{Ensemble, Parts, Slot, Start, Structure, parts};
use super::{Blend, inner_splits};
use crate::model::{Context, Learner, Lineup, Member, Model, Work};
use crate::refusal::{Refusal, Result};
use crate::sample::Train;
use crate::setting::{Choice, Kind, Setting, field};
use crate::split::{KFold, Splitter};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FoldEnsemble<L> {
    #[serde(default = "usual_folds")]
    pub folds: usize,
    #[serde(default)]
    pub train_on: TrainOn,
    pub model: Box<L>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TrainOn {
    #[default]
    Rest,
    OneFold,
}

fn usual_folds() -> usize {
    5
}

impl<L> FoldEnsemble<L> {
    pub const KIND: Kind = Kind {
        name: "fold-ensemble",
        label: "Fold ensemble",
        help: "Cuts the training window into folds, fits one copy for each, and averages them.",
        choices: &[Choice {
            key: "train_on",
            label: "Train on",
            options: &[(r#""rest""#, "The other folds"), (r#""one-fold""#, "Its own fold")],
        }],
        settings: &[field!(
            Self,
            folds,
            Setting::whole("Folds", 2, 200).usually_up_to(20.0).help("There is a member for each.")
        )],
    };

    fn splitter(&self) -> Splitter {
        Splitter::KFold(KFold { folds: self.folds, purge: None, embargo: 0 })
    }

    /// The share of the window that each member trains on.
    fn share(&self) -> f64 {
        let fold = 1.0 / self.folds as f64;
        if self.train_on == TrainOn::Rest { 1.0 - fold } else { fold }
    }
}

impl<L: Learner> Learner for FoldEnsemble<L> {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        Blend::fit(self, train, context)
    }

    fn lineup<'a>(&'a self, train: &Train<'a>, context: Context<'a>) -> Result<Option<Lineup<'a>>> {
        let overlap = train.reach().overlap();
        let splits = inner_splits(&self.splitter(), train.periods(), overlap, context.root)?;
        let windows = splits.iter().map(|split| {
            train.within(if self.train_on == TrainOn::Rest { &split.train } else { &split.test })
        });
        let windows: Vec<Train> = windows.filter(|window| !window.is_empty()).collect();
        if windows.is_empty() {
            let folds = self.folds;
            let periods = train.periods().len();
            let message = format!(
                "With {folds} folds of {periods} periods, a purge of {overlap} leaves no member a \
                 row to train on. Lengthen the training window."
            );
            return Err(Refusal::new(message).at("/folds"));
        }
        let count = windows.len();
        let member = move |index: usize| Member {
            learner: &*self.model,
            train: windows[index].clone(),
            context: context.child(index),
            path: Slot::Model.pointer(),
        };
        Ok(Some(Lineup { count, member: Box::new(member) }))
    }

    fn size(&self, work: Work) -> f64 {
        self.folds as f64 * self.model.size(work.afresh(self.share()))
    }

    fn cost(&self, work: Work) -> f64 {
        self.folds as f64 * self.model.cost(work.afresh(self.share()))
    }

    fn check(&self, largest: Work) -> Result<()> {
        self.model.check(largest).map_err(|refusal| refusal.at("/model"))
    }
}

impl<L> Ensemble<L> for FoldEnsemble<L> {
    parts!(model);

    fn structure() -> Option<Structure> {
        Some(Structure::Copies)
    }

    fn around(start: Start<L>) -> Self {
        Self { folds: usual_folds(), train_on: TrainOn::Rest, model: Box::new(start.model) }
    }

    fn inner_splitter(&self) -> Option<Splitter> {
        Some(self.splitter())
    }
}
