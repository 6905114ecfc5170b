use super::{Cut, Cuts, EMBARGO, FOLDS, PURGE, Scheme, block, check_blocks};
use crate::random::Seed;
use crate::refusal::Result;
use crate::setting::{Kind, field, is_default};
use serde::{Deserialize, Serialize};

/// Each block is tested once. With 10 periods, 3 `folds`, `purge` 1 and `embargo` 1:
///
/// ```text
/// TTTT-e####
/// ###-TTT-e#
/// ######-TTT
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KFold {
    pub folds: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub purge: Option<usize>,
    #[serde(default)]
    pub embargo: usize,
}

impl KFold {
    pub const KIND: Kind = Kind {
        name: "k-fold",
        label: "Purged k-fold",
        help: "Test each block of time with a model trained on the others.",
        choices: &[],
        settings: &[
            field!(Self, folds, FOLDS),
            field!(Self, purge, PURGE),
            field!(Self, embargo, EMBARGO),
        ],
    };
}

impl Scheme for KFold {
    fn purge(&self) -> Option<usize> {
        self.purge
    }

    fn embargo(&self) -> usize {
        self.embargo
    }

    fn trains_on_later_periods(&self) -> bool {
        true
    }

    fn cuts(&self, periods: usize, _: usize, _: Seed) -> Result<Cuts> {
        let folds = self.folds;
        check_blocks("folds", folds, periods)?;
        let nth =
            move |index| Cut { window: 0..periods, test: block(periods, folds, index).into() };
        Ok(Cuts { count: folds, nth: Box::new(nth) })
    }
}
