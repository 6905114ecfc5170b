//! Every kind of model that an experiment can name.

use crate::ensemble::{Bagging, Screen};
use crate::model::{Knn, Last, Learner, Mean, Model, Ols, Ridge, Work};
use crate::random::Seed;
use crate::refusal::Result;
use crate::sample::Train;
use crate::setting::{is_default, kinds};
use serde::{Deserialize, Serialize};

kinds! {
    Family as dyn Learner {
        "mean" => Mean(Mean),
        "last" => Last(Last),
        "ols" => Ols(Ols),
        "ridge" => Ridge(Ridge),
        "knn" => Knn(Knn),
        "bagging" => Bagging(Bagging<ModelSpec>),
        "screen" => Screen(Screen<ModelSpec>),
    }
}

impl Family {
    /// Whether models of this kind are made of other models.
    pub fn is_ensemble(kind: &str) -> bool {
        ["bagging", "screen"].contains(&kind)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelSpec {
    #[serde(flatten)]
    pub family: Family,
    /// The names of the features that it may use. Left out, all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub features: Option<Vec<String>>,
}

impl ModelSpec {
    /// The bagging that resamples the whole training window, if there is one.
    pub fn bagging(&self) -> Option<&Bagging<Self>> {
        match &self.family {
            Family::Bagging(bagging) => Some(bagging),
            Family::Screen(screen) => screen.model.bagging(),
            _ => None,
        }
    }

    /// The models directly inside this one that see the same features.
    pub(super) fn members_mut(&mut self) -> Vec<&mut Self> {
        match &mut self.family {
            Family::Bagging(Bagging { model, .. }) | Family::Screen(Screen { model, .. }) => vec![model],
            _ => Vec::new(),
        }
    }

    pub fn narrowed<'a>(&self, train: &Train<'a>) -> Result<Train<'a>> {
        self.features.as_ref().map_or_else(|| Ok(train.clone()), |names| train.with_features(names))
    }
}

impl Learner for ModelSpec {
    fn fit(&self, train: &Train, seed: Seed) -> Result<Box<dyn Model>> {
        self.family.fit(&self.narrowed(train)?, seed)
    }

    fn cost(&self, work: Work) -> f64 {
        self.family
            .cost(Work { features: self.features.as_ref().map_or(work.features, |names| names.len() as f64), ..work })
    }

    fn check(&self, largest: Work) -> Result<()> {
        self.family.check(largest)
    }
}
