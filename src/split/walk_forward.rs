use super::{Cut, Cuts, LONGEST, PURGE, Scheme, TEST, check_room};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::setting::{Kind, Setting, field, is_default};
use crate::time::{Calendar, Period};
use crate::words::{counted, quoted};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Test windows that follow each other. With 10 periods, `train` 4, `purge` 1 and `test` 2:
///
/// ```text
/// rolling       anchored
/// ####-TT...    ####-TT...
/// ..####-TT.    ######-TT.
/// ....####-T    ########-T
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WalkForward {
    /// Anchored, and with a `first_test`, it may be left out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub train: usize,
    pub test: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub purge: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub anchored: bool,
    /// The date of the first test decision.
    #[serde(default, skip_serializing_if = "is_default")]
    pub first_test: Option<String>,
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

    pub fn check(&self) -> Result<()> {
        if self.train > 0 || (self.anchored && self.first_test.is_some()) {
            return Ok(());
        }
        Err(Refusal::new(
            "“train” needs a number, unless the walk is anchored and has a first test date.",
        )
        .at("/train"))
    }

    /// The same walk without a date, and the part of `span` over which that begins its tests at
    /// `first_test`.
    pub fn undated(
        &self,
        calendar: &Calendar,
        span: Range<Period>,
        overlap: usize,
    ) -> Result<(Self, Range<Period>)> {
        let Some(date) = &self.first_test else { return Ok((self.clone(), span)) };
        let here = |refusal: Refusal| refusal.or_fix("Remove the date", "", ()).at("/first_test");
        let first = calendar.periods_in(date).map_err(here)?.start;
        let room = first.saturating_sub(span.start + self.purge.unwrap_or(overlap));
        if room == 0 || first >= span.end {
            return Err(here(Refusal::new(format!(
                "A first test at {} leaves nothing to {} on: the usable rows run from {} to {}.",
                quoted(date),
                if room == 0 { "train" } else { "test" },
                calendar.spoken(span.start),
                calendar.spoken(span.end - 1)
            ))));
        }
        let train = if self.anchored { room } else { self.train };
        if train > room {
            let message = format!(
                "There are only {} to train on before {}. Shorten the window, or test later.",
                counted(room, "period"),
                quoted(date)
            );
            return Err(Refusal::new(message).or_fix(format!("Use {room}"), "", room).at("/train"));
        }
        Ok((Self { train, first_test: None, ..self.clone() }, span.start + room - train..span.end))
    }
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
        if self.first_test.is_some() {
            let refusal = Refusal::new("Only a run's own split can begin its tests at a date.");
            return Err(refusal.or_fix("Remove the date", "", ()).at("/first_test"));
        }
        self.check()?;
        check_room("train", train, purge, periods, "test")?;
        let nth = move |index: usize| {
            let start = train + purge + index * test;
            let end = (start + test).min(periods);
            Cut { window: if anchored { 0 } else { index * test }..end, test: (start..end).into() }
        };
        Ok(Cuts { count: (periods - train - purge).div_ceil(test), nth: Box::new(nth) })
    }
}
