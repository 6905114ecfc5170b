use super::{Cut, Cuts, FOLDS, Scheme, check_blocks};
use crate::random::Seed;
use crate::refusal::Result;
use crate::setting::{Kind, field};
use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

/// Periods dealt at random, with no purge. It exists to be shown wrong. With 9 periods and 3
/// `folds`, perhaps:
///
/// ```text
/// #T##T###T
/// T##T##T##
/// ##T##T#T#
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shuffled {
    pub folds: usize,
}

impl Shuffled {
    pub const KIND: Kind = Kind {
        name: "shuffled",
        label: "Shuffled k-fold (leaks)",
        help: "Deal the periods into folds at random, as if their order meant nothing.",
        choices: &[],
        settings: &[field!(Self, folds, FOLDS)],
    };
}

impl Scheme for Shuffled {
    fn purge(&self) -> Option<usize> {
        Some(0)
    }

    fn trains_on_later_periods(&self) -> bool {
        true
    }

    fn cuts(&self, periods: usize, _: usize, seed: Seed) -> Result<Cuts> {
        check_blocks("folds", self.folds, periods)?;
        let mut folds = (0..periods).map(|period| period % self.folds).collect_vec();
        folds.shuffle(&mut seed.named("deal").stream());
        let nth = move |index| Cut {
            window: 0..periods,
            test: folds.iter().positions(|&fold| fold == index).collect(),
        };
        Ok(Cuts { count: self.folds, nth: Box::new(nth) })
    }
}
