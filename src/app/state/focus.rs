use crate::time::Period;
use leptos::prelude::*;

/// What is chosen. Choosing in one view chooses in all.
#[derive(Clone, Copy, Default)]
pub struct Focus {
    pub run: RwSignal<usize>,
    pub split: RwSignal<Option<usize>>,
    pub period: RwSignal<Option<Period>>,
    pub member: RwSignal<usize>,
    pub entity: RwSignal<usize>,
    pub tab: RwSignal<Tab>,
}

#[derive(Clone, Copy, Default, PartialEq)]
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
