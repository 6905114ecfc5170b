use super::{Cut, Cuts, PURGE, Scheme, TEST, check_room};
use crate::random::Seed;
use crate::refusal::Result;
use crate::setting::{Kind, field, is_default};
use serde::{Deserialize, Serialize};

/// One split. With 10 periods, `test` 3 and `purge` 2:
///
/// ```text
/// #####--TTT
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Holdout {
    pub test: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub purge: Option<usize>,
}

impl Holdout {
    pub const KIND: Kind = Kind {
        name: "holdout",
        label: "Hold-out",
        help: "Train once, and test on the last stretch.",
        choices: &[],
        settings: &[field!(Self, purge, PURGE), field!(Self, test, TEST)],
    };
}

impl Scheme for Holdout {
    fn purge(&self) -> Option<usize> {
        self.purge
    }

    fn trains_on_later_periods(&self) -> bool {
        false
    }

    fn cuts(&self, periods: usize, purge: usize, _: Seed) -> Result<Cuts> {
        check_room("test", self.test, purge, periods, "train")?;
        let first = periods - self.test;
        Ok(Cuts {
            count: 1,
            nth: Box::new(move |_| Cut { window: 0..periods, test: (first..periods).into() }),
        })
    }
}
