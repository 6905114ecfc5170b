//! Periods to roles. A split is made from periods and the label's span, never from values.

mod combinatorial;
mod holdout;
mod k_fold;
pub mod overlap;
mod shuffled;
pub mod suggest;
mod walk_forward;

pub use combinatorial::Combinatorial;
pub use holdout::Holdout;
pub use k_fold::KFold;
pub use shuffled::Shuffled;
pub use walk_forward::WalkForward;

use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::setting::{Setting, field, kinds};
use crate::time::{Period, Periods};
use crate::words::{counted, grouped};
use std::ops::Range;

kinds! {
    Splitter as dyn Scheme {
        "walk-forward" => WalkForward(WalkForward),
        "holdout" => Holdout(Holdout),
        "k-fold" => KFold(KFold),
        "combinatorial" => Combinatorial(Combinatorial),
        "shuffled" => Shuffled(Shuffled),
    }
}

impl Splitter {
    pub fn has_embargo(&self) -> bool {
        self.kind().settings.iter().any(|setting| setting.key == "embargo")
    }

    /// With the purge that was set on `other`, if both kinds have one.
    #[must_use]
    pub fn with_purge_of(mut self, other: &Self) -> Self {
        match &mut self {
            _ if matches!(other, Self::Shuffled(_)) => {}
            Self::WalkForward(WalkForward { purge, .. })
            | Self::Holdout(Holdout { purge, .. })
            | Self::KFold(KFold { purge, .. })
            | Self::Combinatorial(Combinatorial { purge, .. }) => *purge = other.purge(),
            Self::Shuffled(_) => {}
        }
        self
    }

    /// With the usual purge, if its own is too short for labels that `overlap` so long.
    #[must_use]
    pub fn purged_enough(self, overlap: usize) -> Self {
        match self.short_purge(overlap) {
            Some(_) => self.with_purge_of(&Self::WalkForward(WalkForward::default())),
            None => self,
        }
    }

    /// The purge that was set, if labels that `overlap` for so long would need more.
    pub fn short_purge(&self, overlap: usize) -> Option<usize> {
        self.purge().filter(|&purge| purge < overlap && !matches!(self, Self::Shuffled(_)))
    }

    /// Roughly how many splits it makes of so many `periods`.
    pub fn rough_count(&self, periods: usize) -> f64 {
        match self {
            Self::WalkForward(walk) => (periods.saturating_sub(walk.train) / walk.test + 1) as f64,
            Self::Holdout(_) => 1.0,
            Self::KFold(KFold { folds, .. }) | Self::Shuffled(Shuffled { folds }) => *folds as f64,
            Self::Combinatorial(scheme) => (0..scheme.test_groups)
                .map(|taken| scheme.groups.saturating_sub(taken) as f64 / (taken + 1) as f64)
                .product(),
        }
    }

    /// Roughly the fewest periods that one of its splits trains on, for sizing an inner split.
    pub fn least_training(&self, periods: usize) -> usize {
        match self {
            Self::WalkForward(walk) if walk.train > 0 => walk.train,
            Self::Holdout(holdout) => periods.saturating_sub(holdout.test),
            _ => periods / 2,
        }
    }
}

/// A way to choose test sets among `0..periods`. The purging is done for all of them in [`Splits`].
pub trait Scheme {
    /// The purge that the user set, if any.
    fn purge(&self) -> Option<usize>;

    fn embargo(&self) -> usize {
        0
    }

    /// Whether training may come after the test set.
    fn trains_on_later_periods(&self) -> bool;

    fn cuts(&self, periods: usize, purge: usize, seed: Seed) -> Result<Cuts>;
}

/// A scheme's splits before purging, made on demand because there may be millions.
pub struct Cuts {
    count: usize,
    nth: Box<dyn Fn(usize) -> Cut + Send + Sync>,
}

struct Cut {
    /// The periods that take part in any role.
    window: Range<Period>,
    test: Periods,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Train,
    Purge,
    Embargo,
    Test,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Train, Self::Purge, Self::Embargo, Self::Test];

    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Purge => "purge",
            Self::Embargo => "embargo",
            Self::Test => "test",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Split {
    pub train: Periods,
    pub purge: Periods,
    pub embargo: Periods,
    pub test: Periods,
}

impl Split {
    pub fn periods(&self, role: Role) -> &Periods {
        match role {
            Role::Train => &self.train,
            Role::Purge => &self.purge,
            Role::Embargo => &self.embargo,
            Role::Test => &self.test,
        }
    }

    /// Every unbroken stretch with its role, in order of time.
    pub fn stretches(&self) -> Vec<(Role, Range<Period>)> {
        let of_role = |role| {
            self.periods(role).stretches().iter().map(move |stretch| (role, stretch.clone()))
        };
        let mut all: Vec<_> = Role::ALL.into_iter().flat_map(of_role).collect();
        all.sort_by_key(|(_, stretch)| stretch.start);
        all
    }
}

/// A splitter laid over some periods, which it takes in order as if they were consecutive.
///
/// ```
/// use hindsight::random::Seed;
/// use hindsight::split::{Holdout, Splits, Splitter};
///
/// // Labels overlap for 2 periods, so 2 are purged.
/// let splitter = Splitter::Holdout(Holdout { test: 3, purge: None });
/// let split = Splits::new(&splitter, (0..10).into(), 2, Seed::new(0))?.get(0);
/// assert_eq!([split.train.hull(), split.test.hull()], [0..5, 7..10]);
/// # Ok::<(), hindsight::refusal::Refusal>(())
/// ```
pub struct Splits {
    over: Periods,
    cuts: Cuts,
    purge_before: usize,
    purge_after: usize,
    embargo: usize,
}

impl Splits {
    /// `overlap` is the default purge: the least that keeps training and test labels apart.
    pub fn new(splitter: &Splitter, over: Periods, overlap: usize, seed: Seed) -> Result<Self> {
        let purge = splitter.purge().unwrap_or(overlap);
        let cuts = splitter.cuts(over.len(), purge, seed)?;
        Ok(Self {
            over,
            cuts,
            purge_before: purge,
            purge_after: purge,
            embargo: splitter.embargo(),
        })
    }

    /// The mistake of keeping the training rows just after a test block.
    #[must_use]
    pub fn purged_on_one_side(self) -> Self {
        Self { purge_after: 0, ..self }
    }

    pub fn count(&self) -> usize {
        self.cuts.count
    }

    pub fn purge(&self) -> usize {
        self.purge_before
    }

    pub fn get(&self, index: usize) -> Split {
        let Cut { window, test } = (self.cuts.nth)(index);
        let purged = test.widened(self.purge_before, self.purge_after, window.end);
        let embargoed = purged.widened(0, self.embargo, window.end);
        Split {
            train: self.over.at(&Periods::from(window).without(&embargoed)),
            purge: self.over.at(&purged.without(&test)),
            embargo: self.over.at(&embargoed.without(&purged)),
            test: self.over.at(&test),
        }
    }

    /// A split that tests `period`: the `current` one if it does, or if none does.
    pub fn testing(&self, period: Period, current: usize) -> usize {
        const MOST_SEARCHED: usize = 5000;
        // Only a walk-forward has more, and its test windows are equally long and in order.
        let first = self.get(0).test.hull();
        let near = if self.count() > MOST_SEARCHED {
            period.saturating_sub(first.start) / first.len()
        } else {
            0
        };
        let mut candidates = [current]
            .into_iter()
            .chain(near..near + MOST_SEARCHED)
            .filter(|&index| index < self.count());
        candidates.find(|&index| self.get(index).test.contains(period)).unwrap_or(current)
    }

    pub fn iter(&self) -> impl Iterator<Item = Split> + '_ {
        (0..self.count()).map(|index| self.get(index))
    }
}

const LONGEST: u32 = 10_000_000;
const TEST: Setting =
    Setting::whole("Test", 1, LONGEST).help("Periods forecast by each fitted model.");
pub const PURGE: Setting = field!(
    WalkForward,
    purge,
    Setting::whole("Purge", 0, LONGEST)
        .usually_up_to(60.0)
        .help("Periods left out beside the test set, so that no label is shared.")
);
const EMBARGO: Setting = Setting::whole("Embargo", 0, LONGEST)
    .usually_up_to(300.0)
    .help("More periods left out after the test set, whose features remember it.");
const FOLDS: Setting =
    Setting::whole("Folds", 2, 1000).usually_up_to(20.0).help("Each fold is the test set once.");

/// The `index`th of `blocks` near-equal blocks. The first ones take the remainder.
fn block(periods: usize, blocks: usize, index: usize) -> Range<Period> {
    let start = |index: usize| index * (periods / blocks) + index.min(periods % blocks);
    start(index)..start(index + 1)
}

fn check_blocks(key: &str, blocks: usize, periods: usize) -> Result<()> {
    if blocks <= periods {
        return Ok(());
    }
    let blocks = grouped(blocks);
    let periods = counted(periods, "usable period");
    Err(Refusal::new(format!("{periods} cannot be cut into {blocks} {key}. Use fewer {key}."))
        .at(&format!("/{key}")))
}

/// Refuses a `window` that, with the purge, leaves no period for the `other` role.
fn check_room(key: &str, window: usize, purge: usize, periods: usize, other: &str) -> Result<()> {
    if window + purge < periods {
        return Ok(());
    }
    let purged = if purge > 0 {
        format!(" and a purge of {} leave", grouped(purge))
    } else {
        " leaves".into()
    };
    let problem = format!(
        "A {key} window of {}{purged} nothing to {other} on: the data has {}.",
        grouped(window),
        counted(periods, "usable period")
    );
    Err(match periods.saturating_sub(purge + 1) {
        0 => Refusal::new(format!("{problem} Shorten the purge or the horizon, or use more data."))
            .at("/purge"),
        most => Refusal::new(format!("{problem} Set {key} to {} or less.", grouped(most)))
            .or_fix(format!("Use {}", grouped(most.div_ceil(2))), "", most.div_ceil(2))
            .at(&format!("/{key}")),
    })
}
