use crate::experiment::{Experiment, Study};
use crate::time::Period;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

/// What is chosen. Choosing in one view chooses in all.
#[derive(Clone, Copy, Default)]
pub struct Focus {
    pub split: RwSignal<Option<usize>>,
    pub period: RwSignal<Option<Period>>,
    pub member: RwSignal<usize>,
    pub entity: RwSignal<usize>,
    pub tab: RwSignal<Tab>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tab {
    #[default]
    Forecasts,
    Scores,
    Resamples,
    Ensemble,
    Coefficients,
    PointInTime,
    Data,
}

impl Tab {
    /// The tab in which the experiment's study is drawn, if it is drawn in one.
    pub fn of_study(experiment: &Experiment) -> Option<Self> {
        match experiment.study {
            Some(Study::Bootstrap(_)) => Some(Self::Resamples),
            Some(Study::BiasVariance(_)) => Some(Self::Ensemble),
            _ => None,
        }
    }
}

impl Focus {
    pub fn choose_split(self, split: usize) {
        self.split.set(Some(split));
        self.period.set(None);
    }

    /// For when the data is another.
    pub fn reset(self) {
        self.split.set(None);
        self.period.set(None);
        self.entity.set(0);
    }
}
