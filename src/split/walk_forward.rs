use super::{Cut, Cuts, LONGEST, PURGE, Scheme, TEST, check_room};
use crate::random::Seed;
use crate::refusal::Result;
use crate::setting::{Kind, Setting, field, is_default};
use serde::{Deserialize, Serialize};

/// Test windows that follow each other. With 10 periods, `train` 4, `purge` 1 and `test` 2:
///
/// ```text
/// rolling       anchored
/// ####-TT...    ####-TT...
/// ..####-TT.    ######-TT.
/// ....####-T    ########-T
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WalkForward {
    pub train: usize,
    pub test: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub purge: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub anchored: bool,
}

impl WalkForward {
    pub const KIND: Kind = Kind {
        name: "walk-forward",
        label: "Walk-forward",
        help: "Train on the past, test on what came next, move on.",
        choices: &[],
        settings: &[
            field!(
                Self,
                train,
                Setting::whole("Train", 1, LONGEST).help("Periods that the model learns from.")
            ),
            field!(Self, purge, PURGE),
            field!(Self, test, TEST),
        ],
    };
}

impl Scheme for WalkForward {
    fn purge(&self) -> Option<usize> {
        self.purge
    }

    fn trains_on_later_periods(&self) -> bool {
        false
    }

    fn cuts(&self, periods: usize, purge: usize, _: Seed) -> Result<Cuts> {
        let Self { train, test, anchored, .. } = *self;
        check_room("train", train, purge, periods, "test")?;
        let nth = move |index: usize| {
            let start = train + purge + index * test;
            let end = (start + test).min(periods);
            Cut { window: if anchored { 0 } else { index * test }..end, test: (start..end).into() }
        };
        Ok(Cuts { count: (periods - train - purge).div_ceil(test), nth: Box::new(nth) })
    }
}
