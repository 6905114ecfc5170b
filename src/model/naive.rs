//! Forecasts that use no feature.

use super::{Context, Learner, Model, Ols, Work};
use crate::refusal::Result;
use crate::sample::{FeatureRows, Train};
use crate::setting::Kind;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mean {}

impl Mean {
    pub const KIND: Kind = Kind {
        name: "mean",
        label: "Training mean",
        help: "Always forecasts the average training label.",
        choices: &[],
        settings: &[],
    };
}

impl Learner for Mean {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        Ols::default().fit(&train.keeping(&[]), context)
    }

    fn cost(&self, work: Work) -> f64 {
        Ols::default().cost(Work { features: 0.0, ..work })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Last {}

impl Last {
    pub const KIND: Kind = Kind {
        name: "last",
        label: "Last label",
        help: "Repeats each entity's last training label.",
        choices: &[],
        settings: &[],
    };
}

impl Learner for Last {
    fn fit(&self, train: &Train, _: Context) -> Result<Box<dyn Model>> {
        Ok(Box::new(LastLabels { by_entity: train.last_labels(), mean: train.mean_label() }))
    }

    fn cost(&self, work: Work) -> f64 {
        20.0 * (work.new_rows + work.forecasts + work.rows / work.periods)
    }
}

struct LastLabels {
    by_entity: BTreeMap<u32, f64>,
    /// For an entity with no training row.
    mean: f64,
}

impl Model for LastLabels {
    fn forecast(&self, rows: &FeatureRows) -> Vec<f64> {
        rows.entities()
            .map(|entity| self.by_entity.get(&entity).copied().unwrap_or(self.mean))
            .collect()
    }
}
