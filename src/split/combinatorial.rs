use super::{Cut, Cuts, EMBARGO, PURGE, Scheme, block, check_blocks};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::setting::{Kind, Setting, field, is_default};
use crate::time::Period;
use crate::words::grouped;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Every choice of test blocks. With 9 periods, 3 `groups`, 2 `test_groups` and `purge` 1:
///
/// ```text
/// TTTTTT-##
/// TTT-#-TTT
/// ##-TTTTTT
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Combinatorial {
    pub groups: usize,
    pub test_groups: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub purge: Option<usize>,
    #[serde(default)]
    pub embargo: usize,
}

impl Combinatorial {
    const MOST_SPLITS: usize = 5000;
    pub const KIND: Kind = Kind {
        name: "combinatorial",
        label: "Combinatorial",
        help: "Test every choice of blocks, which gives several whole backtests.",
        choices: &[],
        settings: &[
            field!(
                Self,
                groups,
                Setting::whole("Groups", 2, 100)
                    .usually_up_to(12.0)
                    .help("Blocks that time is cut into.")
            ),
            field!(
                Self,
                test_groups,
                Setting::whole("Tested", 1, 99).usually_up_to(5.0).help("Blocks in each test set.")
            ),
            field!(Self, purge, PURGE),
            field!(Self, embargo, EMBARGO),
        ],
    };

    fn choices(&self) -> impl Iterator<Item = Vec<usize>> {
        (0..self.groups).combinations(self.test_groups)
    }

    /// The backtest paths. Each covers every block once, as `(split, the block's positions)`:
    /// path p takes a block from the p-th split that tests it.
    pub fn paths(&self, periods: usize) -> Vec<Vec<(usize, Range<Period>)>> {
        let mut testers = vec![Vec::new(); self.groups];
        for (split, choice) in self.choices().take(Self::MOST_SPLITS).enumerate() {
            choice.into_iter().for_each(|group| testers[group].push(split));
        }
        let count = testers.iter().map(Vec::len).min().unwrap_or(0);
        let piece =
            |path: usize, group: usize| (testers[group][path], block(periods, self.groups, group));
        (0..count).map(|path| (0..self.groups).map(|group| piece(path, group)).collect()).collect()
    }
}

impl Scheme for Combinatorial {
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
        let Self { groups, test_groups, .. } = *self;
        check_blocks("groups", groups, periods)?;
        let refuse = |problem: String| {
            let message = format!(
                "Testing {test_groups} of {groups} groups {problem}. Test fewer groups at a time."
            );
            Err(Refusal::new(message).at("/test_groups"))
        };
        if test_groups >= groups {
            return refuse("leaves none to train on".into());
        }
        let choices = self.choices().take(Self::MOST_SPLITS + 1).collect_vec();
        if choices.len() > Self::MOST_SPLITS {
            return refuse(format!(
                "gives more than the limit of {} splits",
                grouped(Self::MOST_SPLITS)
            ));
        }
        let count = choices.len();
        let nth = move |index: usize| Cut {
            window: 0..periods,
            test: choices[index].iter().map(|&group| block(periods, groups, group)).collect(),
        };
        Ok(Cuts { count, nth: Box::new(nth) })
    }
}
