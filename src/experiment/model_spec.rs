//! Every kind of model that an experiment can name.

use crate::ensemble::bagging::Bagging;
use crate::ensemble::boosting::Boosting;
use crate::ensemble::select::Select;
use crate::ensemble::{self, Ensemble, Parts, Slot, Start, Structure};
use crate::model::{self, Context, Fitted, Learner, Lineup, Model, Network, Tree, Work};
use crate::refusal::Result;
use crate::sample::Train;
use crate::setting::{Kind, is_default, kinds};
use crate::split::Splitter;
use serde::{Deserialize, Serialize};

pub const FOREST: &str = "Random forest";

/// A kind of ensemble, with the ways to make one.
pub struct EnsembleKind {
    pub kind: &'static Kind,
    pub structure: fn() -> Option<Structure>,
    pub around: fn(Start<ModelSpec>) -> Family,
    pub to_compare: fn(Start<ModelSpec>) -> Family,
}

/// Makes [`Family`] from the one list of models and ensembles.
macro_rules! families {
    (
        models { $($tag:literal => $model:ident,)* }
        ensembles { $($ensemble_tag:literal => $file:ident::$ensemble:ident,)* }
    ) => {
        kinds! {
            /// A kind of model, with its settings.
            Family as dyn Learner {
                $($tag => $model(model::$model),)*
                $($ensemble_tag => $ensemble(ensemble::$file::$ensemble<ModelSpec>),)*
            }
        }

        impl Family {
            pub const ENSEMBLES: &[EnsembleKind] = &[$(EnsembleKind {
                kind: &<ensemble::$file::$ensemble<ModelSpec>>::KIND,
                structure: <ensemble::$file::$ensemble<ModelSpec>>::structure,
                around: |start| Self::$ensemble(Ensemble::around(start)),
                to_compare: |start| Self::$ensemble(Ensemble::to_compare(start)),
            }),*];

            fn ensemble(&self) -> Option<&dyn Ensemble<ModelSpec>> {
                match self {
                    $(Self::$ensemble(own) => Some(own),)*
                    _ => None,
                }
            }

            fn ensemble_mut(&mut self) -> Option<&mut dyn Ensemble<ModelSpec>> {
                match self {
                    $(Self::$ensemble(own) => Some(own),)*
                    _ => None,
                }
            }
        }
    };
}

families! {
    models {
        "mean" => Mean,
        "last" => Last,
        "ols" => Ols,
        "ridge" => Ridge,
        "elastic-net" => ElasticNet,
        "non-negative" => NonNegative,
        "knn" => Knn,
        "tree" => Tree,
        "network" => Network,
        "no-change" => NoChange,
        "seasonal-naive" => SeasonalNaive,
        "drift" => Drift,
        "smoothing" => Smoothing,
    }
    ensembles {
        "committee" => committee::Committee,
        "fold-ensemble" => folds::FoldEnsemble,
        "bagging" => bagging::Bagging,
        "average" => average::Average,
        "stack" => stack::Stack,
        "boosting" => boosting::Boosting,
        "screen" => screen::Screen,
        "select" => select::Select,
    }
}

impl Family {
    /// The kinds that can stand alone, each with its usual settings. Boosting can, with trees of
    /// its own.
    pub fn standalone() -> impl Iterator<Item = Self> {
        Self::KINDS.iter().filter_map(|kind| Self::usual(kind.name))
    }

    pub fn structure(&self) -> Option<Structure> {
        (Self::ENSEMBLES.iter().find(|ensemble| ensemble.kind.name == self.kind().name)?.structure)(
        )
    }

    pub fn reads_features(&self) -> bool {
        !matches!(self, Self::Mean(_) | Self::Last(_)) && !self.reads_the_past()
    }

    /// Whether it carries the target's own series forward.
    pub fn reads_the_past(&self) -> bool {
        matches!(
            self,
            Self::NoChange(_) | Self::SeasonalNaive(_) | Self::Drift(_) | Self::Smoothing(_)
        )
    }
}

impl From<Family> for ModelSpec {
    fn from(family: Family) -> Self {
        Self { family, features: None }
    }
}

/// A model as an experiment names it: its kind and settings, and the features that it may use.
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
        Work {
            features: self.features.as_ref().map_or(work.features, |names| names.len() as f64),
            ..work
        }
    }

    /// The models and the splitter directly inside it. A single model has none.
    pub fn parts(&self) -> Parts<&Self, &Vec<Self>, &Splitter> {
        self.family.ensemble().map(Ensemble::parts).unwrap_or_default()
    }

    pub fn parts_mut(&mut self) -> Parts<&mut Self, &mut Vec<Self>, &mut Splitter> {
        self.family.ensemble_mut().map(Ensemble::parts_mut).unwrap_or_default()
    }

    /// This model and all inside it, the outer ones first, each with its JSON pointer from here.
    pub fn walk(&self) -> Vec<(String, &Self)> {
        let mut all = vec![(String::new(), self)];
        for (slot, child) in self.parts().children() {
            all.extend(
                child.walk().into_iter().map(|(pointer, model)| (slot.pointer() + &pointer, model)),
            );
        }
        all
    }

    /// Lists the features, among those `given`, that some model inside it reads.
    pub fn features_in_use<'a>(&'a self, given: &'a [String]) -> Vec<&'a String> {
        let visible = self.features.as_deref().unwrap_or(given);
        if self.parts().members().next().is_none() && self.family.reads_features() {
            return visible.iter().collect();
        }
        self.parts().members().flat_map(|member| member.features_in_use(visible)).collect()
    }

    /// The first single model inside all its ensembles.
    #[must_use]
    pub fn innermost(&self) -> Self {
        match (self.parts().members().next(), &self.family) {
            (Some(member), _) => member.innermost(),
            (None, Family::Boosting(_)) => {
                Self { family: Family::Tree(Tree::default()), ..self.clone() }
            }
            (None, _) => self.clone(),
        }
    }

    /// How it cuts its training window, if it does.
    pub fn inner_splitter(&self) -> Option<Splitter> {
        self.outermost().ensemble()?.inner_splitter()
    }

    /// What is fitted on the whole training window, once any screening is done.
    pub fn outermost(&self) -> &Family {
        if let Family::Screen(screen) = &self.family {
            screen.model.outermost()
        } else {
            &self.family
        }
    }

    /// The different models whose forecasts it combines, if it does.
    pub fn listed_members(&self) -> Option<&Vec<Self>> {
        let family = self.outermost();
        family.ensemble()?.parts().models.filter(|_| family.structure() == Some(Structure::Listed))
    }

    pub fn bagging(&self) -> Option<&Bagging<Self>> {
        if let Family::Bagging(bagging) = self.outermost() { Some(bagging) } else { None }
    }

    /// The choice that it makes at each date, after any screening.
    pub fn select(&self) -> Option<&Select<Self>> {
        if let Family::Select(select) = self.outermost() { Some(select) } else { None }
    }

    /// Narrows `train` to the features that reach [`Self::outermost`].
    pub fn screened<'a>(&self, train: &Train<'a>) -> Result<Train<'a>> {
        let train = self.view(train)?;
        let Family::Screen(screen) = &self.family else { return Ok(train) };
        screen
            .model
            .screened(&train.keeping(&screen.passing(&train)))
            .map_err(|refusal| refusal.at("/model"))
    }

    /// The JSON pointer from here to [`Self::outermost`].
    pub fn outermost_pointer(&self) -> String {
        let Family::Screen(screen) = &self.family else { return String::new() };
        Slot::Model.pointer() + &screen.model.outermost_pointer()
    }

    /// Whether it is bagged trees that each choose among some of the features.
    pub fn is_forest(&self) -> bool {
        let Family::Bagging(bagging) = &self.family else { return false };
        matches!(&bagging.model.family, Family::Tree(tree) if tree.feature_share < 1.0)
    }

    pub fn label(&self) -> &'static str {
        if self.is_forest() { FOREST } else { self.family.kind().label }
    }

    /// Whether any model inside it carries the target's own series forward.
    pub fn reads_the_past(&self) -> bool {
        self.walk().iter().any(|(_, model)| model.family.reads_the_past())
    }

    /// The first bagging anywhere inside it.
    pub fn any_bagging(&self) -> Option<&Bagging<Self>> {
        self.walk().into_iter().find_map(|(_, model)| model.bagging())
    }

    pub fn early_stopping(&self) -> f64 {
        match self.outermost() {
            Family::Boosting(Boosting { early_stopping, .. })
            | Family::Network(Network { early_stopping, .. }) => *early_stopping,
            _ => 0.0,
        }
    }
}

impl Learner for ModelSpec {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        self.family.fit(&self.view(train)?, context)
    }

    fn fit_with_fitted_values(&self, train: &Train, context: Context) -> Result<Fitted> {
        self.family.fit_with_fitted_values(&self.view(train)?, context)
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
