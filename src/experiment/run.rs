//! One way to validate and one model, tried on the experiment's rows.

use super::leak::Leak;
use super::model_spec::{Family, ModelSpec};
use crate::random::Seed;
use crate::refusal::Result;
use crate::setting::is_default;
use crate::split::{Splits, Splitter};
use crate::time::Calendar;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Run {
    pub name: String,
    pub split: Splitter,
    pub model: ModelSpec,
    #[serde(default, skip_serializing_if = "is_default")]
    pub leaks: Vec<Leak>,
}

impl Run {
    /// Its name, as it stands in a sentence.
    pub fn label(&self) -> String {
        crate::words::isolated(&self.name).into()
    }

    /// Whether both give the same results, whatever they are called.
    pub fn does_the_same(&self, other: &Self) -> bool {
        self.split == other.split && self.model == other.model && self.leaks == other.leaks
    }

    pub fn has(&self, leak: Leak) -> bool {
        self.leaks.contains(&leak)
    }

    /// Whether today's vintage stands in for the ones that were known at the time.
    pub fn uses_latest_figures(&self) -> bool {
        self.has(Leak::RevisedData) || self.split.trains_on_later_periods()
    }

    /// The same run without `leak`.
    #[must_use]
    pub fn without(&self, leak: Leak) -> Self {
        Self {
            leaks: self.leaks.iter().copied().filter(|&other| other != leak).collect(),
            ..self.clone()
        }
    }

    /// The run's splits over the usable `span`.
    pub(crate) fn splits(
        &self,
        calendar: &Calendar,
        span: std::ops::Range<usize>,
        overlap: usize,
        seed: Seed,
    ) -> Result<Splits> {
        let splits = match &self.split {
            Splitter::WalkForward(walk) => {
                walk.undated(calendar, span, overlap).and_then(|(walk, span)| {
                    Splits::new(&Splitter::WalkForward(walk), span.into(), overlap, seed)
                })
            }
            other => Splits::new(other, span.into(), overlap, seed),
        };
        let splits = splits.map_err(|refusal| refusal.at("/split"))?;
        Ok(if self.has(Leak::PurgeOneSide) { splits.purged_on_one_side() } else { splits })
    }
}

impl Run {
    /// How its model cuts a training window, if it does.
    pub fn inner_splitter(&self) -> Option<Splitter> {
        let in_sample =
            self.has(Leak::StackInSample) && matches!(self.model.outermost(), Family::Stack(_));
        self.model.inner_splitter().filter(|_| !in_sample)
    }
}
