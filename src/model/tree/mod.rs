//! One weighted regression tree, which serves bagging, forests and boosting too.

mod grow;
mod histogram;

use super::{Context, Fitted, Learner, Model, Work};
use crate::refusal::Result;
use crate::sample::{Bins, FeatureRows, Train};
use crate::setting::{Kind, Scale, Setting, field};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tree {
    pub depth: usize,
    pub min_leaf: usize,
    pub feature_share: f64,
    pub bins: usize,
}

impl Default for Tree {
    fn default() -> Self {
        Self { depth: 6, min_leaf: 5, feature_share: 1.0, bins: 64 }
    }
}

impl Tree {
    pub const DEPTH: Setting = Setting::whole("Depth", 1, 64)
        .usually_up_to(20.0)
        .help("How many questions lead to a forecast.");
    pub const MIN_LEAF: Setting = Setting::whole("Least leaf", 1, 1_000_000)
        .usually_up_to(50.0)
        .help("The fewest rows that a forecast rests on.");
    pub const KIND: Kind = Kind {
        name: "tree",
        label: "Regression tree",
        help: "Asks yes-or-no questions about the features, and averages the rows that answer \
               alike.",
        choices: &[],
        settings: &[
            field!(Self, depth, Self::DEPTH),
            field!(Self, min_leaf, Self::MIN_LEAF),
            field!(
                Self,
                feature_share,
                Setting::new("Features", 0.01, 1.0, Scale::Step(0.01)).help(
                    "The share that each question may choose from. Below 1, bagged trees are a \
                     random forest."
                )
            ),
            field!(
                Self,
                bins,
                Setting::whole("Bins", 2, Bins::MOST as u32)
                    .usually_up_to(256.0)
                    .help("How finely a feature can be cut.")
                    .rare()
            ),
        ],
    };

    fn leaves(&self, work: Work) -> f64 {
        libm::exp2(self.depth as f64).min(work.rows / self.min_leaf as f64).max(1.0)
    }
}

impl Learner for Tree {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        self.fit_with_fitted_values(train, context).map(|fitted| fitted.model)
    }

    fn fit_with_fitted_values(&self, train: &Train, context: Context) -> Result<Fitted> {
        let (nodes, fitted) = grow::grow(self, train, context.seed.stream());
        Ok(Fitted { model: Box::new(Grown(nodes)), values: fitted })
    }

    fn size(&self, work: Work) -> f64 {
        (2 * size_of::<Node>()) as f64 * self.leaves(work)
    }

    fn cost(&self, work: Work) -> f64 {
        let leaves = self.leaves(work);
        let levels = libm::log2(leaves) + 1.0;
        work.rows * (10.0 + levels * (4.0 + 0.5 * work.features))
            + leaves * self.bins as f64 * (work.features + 3.0) * 0.7
            + 5.0 * levels * work.forecasts
    }
}

#[derive(Clone, Copy)]
struct Node {
    column: u32,
    /// Its children lie side by side. 0 in a leaf.
    left: u32,
    /// The threshold, or a leaf's forecast.
    value: f64,
}

impl Node {
    fn leaf(value: f64) -> Self {
        Self { column: 0, left: 0, value }
    }
}

struct Grown(Vec<Node>);

impl Model for Grown {
    fn forecast(&self, rows: &FeatureRows) -> Vec<f64> {
        let descend = |row: &[f64]| {
            let mut node = &self.0[0];
            while node.left != 0 {
                node = &self.0
                    [node.left as usize + usize::from(row[node.column as usize] > node.value)];
            }
            node.value
        };
        rows.map(descend)
    }
}
