//! Every kind of model that an experiment can name.

use crate::ensemble::select::Rule;
use crate::ensemble::{Average, Bagging, Boosting, Committee, FoldEnsemble, Screen, Select, Stack};
use crate::model::{
    Context, ElasticNet, Knn, Last, Learner, Lineup, Mean, Model, Network, NonNegative, Ols, Ridge, Tree, Work,
};
use crate::refusal::Result;
use crate::sample::Train;
use crate::setting::{is_default, kinds};
use crate::split::{KFold, Splitter};
use serde::{Deserialize, Serialize};

kinds! {
    Family as dyn Learner {
        "mean" => Mean(Mean),
        "last" => Last(Last),
        "ols" => Ols(Ols),
        "ridge" => Ridge(Ridge),
        "elastic-net" => ElasticNet(ElasticNet),
        "non-negative" => NonNegative(NonNegative),
        "knn" => Knn(Knn),
        "tree" => Tree(Tree),
        "network" => Network(Network),
        "committee" => Committee(Committee<ModelSpec>),
        "fold-ensemble" => FoldEnsemble(FoldEnsemble<ModelSpec>),
        "bagging" => Bagging(Bagging<ModelSpec>),
        "average" => Average(Average<ModelSpec>),
        "stack" => Stack(Stack<ModelSpec>),
        "boosting" => Boosting(Boosting<ModelSpec>),
        "screen" => Screen(Screen<ModelSpec>),
        "select" => Select(Select<ModelSpec>),
    }
}

impl Family {
    /// Whether models of this kind are made of other models.
    pub fn is_ensemble(kind: &str) -> bool {
        ["committee", "fold-ensemble", "bagging", "average", "stack", "boosting", "screen", "select"].contains(&kind)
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
    fn narrowed(&self, work: Work) -> Work {
        Work { features: self.features.as_ref().map_or(work.features, |names| names.len() as f64), ..work }
    }

    /// The models directly inside this one that see the same features.
    pub(super) fn members_mut(&mut self) -> &mut [Self] {
        match &mut self.family {
            Family::Bagging(Bagging { model, .. })
            | Family::Committee(Committee { model, .. })
            | Family::FoldEnsemble(FoldEnsemble { model, .. })
            | Family::Screen(Screen { model, .. })
            | Family::Boosting(Boosting { model: Some(model), .. }) => std::slice::from_mut(model),
            Family::Average(Average { models })
            | Family::Stack(Stack { models, .. })
            | Family::Select(Select { models, .. }) => models,
            _ => &mut [],
        }
    }

    /// Every model directly inside this one, with its path from here.
    pub(super) fn inner_models(&self) -> Vec<(String, Self)> {
        let own = serde_json::json!(self);
        let read = |path: String| Some((path.clone(), Self::deserialize(own.pointer(&path)?).ok()?));
        super::settings::members(&own, "").into_iter().filter_map(read).collect()
    }

    /// The names of the features that some model inside it reads.
    pub(super) fn features_in_use(&self, train: &Train) -> Result<Vec<String>> {
        let (train, mut own) = (self.view(train)?, self.clone());
        let mut names = Vec::new();
        for member in own.members_mut() {
            names.extend(member.features_in_use(&train)?);
        }
        if own.members_mut().is_empty() && !matches!(self.family, Family::Mean(_) | Family::Last(_)) {
            names.extend(train.columns().iter().map(|&column| train.name(column).to_owned()));
        }
        Ok(names)
    }

    /// The first single model inside all its ensembles.
    #[must_use]
    pub fn innermost(&self) -> Self {
        let mut own = self.clone();
        match (own.members_mut().first().map(Self::innermost), &self.family) {
            (Some(inner), _) => inner,
            (None, Family::Boosting(_)) => Self { family: Family::Tree(Tree::default()), ..own },
            (None, _) => own,
        }
    }

    /// What is fitted on the whole training window, once any screening is done.
    pub fn outermost(&self) -> &Family {
        if let Family::Screen(screen) = &self.family { screen.model.outermost() } else { &self.family }
    }

    pub fn bagging(&self) -> Option<&Bagging<Self>> {
        if let Family::Bagging(bagging) = self.outermost() { Some(bagging) } else { None }
    }

    pub fn select(&self) -> Option<&Select<Self>> {
        if let Family::Select(select) = &self.family { Some(select) } else { None }
    }

    pub fn early_stopping(&self) -> f64 {
        match self.outermost() {
            Family::Boosting(Boosting { early_stopping, .. }) | Family::Network(Network { early_stopping, .. }) => {
                *early_stopping
            }
            _ => 0.0,
        }
    }

    /// How it cuts its training window, if it does.
    pub fn inner_splitter(&self) -> Option<Splitter> {
        match self.outermost() {
            Family::Stack(stack) => Some(stack.split.clone()),
            Family::Select(select) => select.split.clone().filter(|_| select.rule == Rule::Revalidate),
            Family::FoldEnsemble(ensemble) => {
                Some(Splitter::KFold(KFold { folds: ensemble.folds, purge: None, embargo: 0 }))
            }
            _ => None,
        }
    }
}

impl Learner for ModelSpec {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        self.family.fit(&self.view(train)?, context)
    }

    fn fit_and_recall(&self, train: &Train, context: Context) -> Result<(Box<dyn Model>, Vec<f64>)> {
        self.family.fit_and_recall(&self.view(train)?, context)
    }

    fn size(&self, work: Work) -> f64 {
        self.family.size(self.narrowed(work))
    }

    fn cost(&self, work: Work) -> f64 {
        self.family.cost(self.narrowed(work))
    }

    fn check(&self, largest: Work) -> Result<()> {
        self.family.check(largest)
    }

    fn view<'a>(&self, train: &Train<'a>) -> Result<Train<'a>> {
        self.features.as_ref().map_or_else(|| Ok(train.clone()), |names| train.with_features(names))
    }

    fn lineup<'a>(&'a self, train: &Train<'a>, context: Context<'a>) -> Result<Option<Lineup<'a>>> {
        self.family.lineup(&self.view(train)?, context)
    }
}
