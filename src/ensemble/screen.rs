//! Keeps the features that look best, then fits a model on those.

use super::shape::{Ensemble, Parts, Start, parts};
use crate::model::{Context, Learner, Lineup, Model, Work};
use crate::refusal::Result;
use crate::sample::Train;
use crate::setting::{Kind, Setting, field};
use crate::stats::{defined, dot};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Screen<L> {
    #[serde(default = "usually_kept")]
    pub keep: usize,
    pub model: Box<L>,
}

fn usually_kept() -> usize {
    10
}

impl<L> Screen<L> {
    pub const KIND: Kind = Kind {
        name: "screen",
        label: "Feature screening",
        help: "Keeps the features most correlated with the label in the training window.",
        choices: &[],
        settings: &[field!(
            Self,
            keep,
            Setting::whole("Keep", 1, 2000)
                .usually_up_to(30.0)
                .help("How many features pass the screen.")
        )],
    };

    /// The positions of the features most correlated with the label, in their own order. Ties go to
    /// the earlier.
    pub fn passing(&self, train: &Train) -> Vec<usize> {
        let design = train.design();
        let mean_label = train.mean_label();
        let total_weight: f64 = design.weights.iter().sum();
        let deviations = izip!(&design.labels, &design.weights)
            .map(|(label, weight)| (label - mean_label) * weight)
            .collect_vec();
        let strength = |position| {
            // Measured from its first value, a constant feature is exactly zero.
            let values = design.feature(position);
            let shifted = values.iter().map(|value| value - values[0]).collect_vec();
            let weighted = izip!(&shifted, &design.weights)
                .map(|(value, weight)| value * weight)
                .collect_vec();
            let variation =
                dot(&shifted, &weighted) - dot(&shifted, &design.weights).powi(2) / total_weight;
            defined(dot(&shifted, &deviations).powi(2) / variation).unwrap_or(0.0)
        };
        let ranked = (0..train.columns().len())
            .map(strength)
            .enumerate()
            .sorted_by(|a, b| b.1.total_cmp(&a.1));
        ranked.take(self.keep).map(|(position, _)| position).sorted().collect()
    }
}

impl<L: Learner> Learner for Screen<L> {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        self.model
            .fit(&train.keeping(&self.passing(train)), context)
            .map_err(|refusal| refusal.at("/model"))
    }

    fn lineup<'a>(&'a self, train: &Train<'a>, context: Context<'a>) -> Result<Option<Lineup<'a>>> {
        self.model
            .lineup(&train.keeping(&self.passing(train)), context)
            .map_err(|refusal| refusal.at("/model"))
    }

    fn size(&self, work: Work) -> f64 {
        self.model.size(Work { features: work.features.min(self.keep as f64), ..work })
    }

    fn cost(&self, work: Work) -> f64 {
        let kept =
            Work { features: work.features.min(self.keep as f64), new_rows: work.rows, ..work };
        4.0 * work.rows * work.features + self.model.cost(kept)
    }

    fn check(&self, largest: Work) -> Result<()> {
        self.model.check(largest).map_err(|refusal| refusal.at("/model"))
    }
}

impl<L> Ensemble<L> for Screen<L> {
    parts!(model);

    fn around(start: Start<L>) -> Self {
        Self { keep: usually_kept(), model: Box::new(start.model) }
    }
}
