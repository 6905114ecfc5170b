//! Settings for a splitter that fit the periods at hand.

use super::{Combinatorial, Holdout, KFold, Shuffled, Splits, Splitter, WalkForward};
use crate::random::Seed;

/// Where a splitter or a model stands: on the whole data, or in a training window.
#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    pub periods: usize,
    /// The default purge.
    pub overlap: usize,
    /// Whether it is a panel whose target takes both signs.
    pub is_signed_panel: bool,
}

impl Room {
    /// Gives `splitter` as it is if it fits here, and else one of its kind that does.
    pub fn fitting(self, splitter: &Splitter) -> Splitter {
        if Splits::new(splitter, (0..self.periods).into(), self.overlap, Seed::new(0)).is_ok() {
            return splitter.clone();
        }
        if let Splitter::WalkForward(walk) = splitter {
            let WalkForward { train, test, .. } =
                walk_forward(self.periods, walk.purge.unwrap_or(self.overlap));
            return Splitter::WalkForward(WalkForward {
                train,
                test: test.min(walk.test),
                first_test: None,
                ..walk.clone()
            });
        }
        let mut usual = splitters(self.periods, self.overlap).into_iter();
        usual.find(|usual| usual.kind() == splitter.kind()).expect("every kind has a suggestion")
    }

    /// An anchored walk-forward over the second half of the window.
    pub fn inner_walk(self, test: usize) -> Splitter {
        let train = round_down(self.periods.saturating_sub(self.overlap) / 2);
        Splitter::WalkForward(WalkForward {
            train,
            test: round_down(test),
            anchored: true,
            ..WalkForward::default()
        })
    }
}

/// About ten splits, after training on two fifths of the `periods`.
pub fn walk_forward(periods: usize, overlap: usize) -> WalkForward {
    let train = round_down(periods.saturating_sub(overlap) * 2 / 5);
    let test = round_down(periods.saturating_sub(train + overlap).div_ceil(10));
    WalkForward { train, test, ..WalkForward::default() }
}

/// One splitter of each kind, over so many `periods`.
pub fn splitters(periods: usize, overlap: usize) -> [Splitter; Splitter::KINDS.len()] {
    [
        Splitter::WalkForward(walk_forward(periods, overlap)),
        Splitter::Holdout(Holdout { test: round_down(periods / 4), purge: None }),
        Splitter::KFold(KFold { folds: 5, purge: None, embargo: 0 }),
        Splitter::Combinatorial(Combinatorial {
            groups: 6,
            test_groups: 2,
            purge: None,
            embargo: 0,
        }),
        Splitter::Shuffled(Shuffled { folds: 5 }),
    ]
}

/// To two significant digits, and at least 1.
fn round_down(number: usize) -> usize {
    let unit = 10_usize.pow(number.max(10).ilog10() - 1);
    (number / unit * unit).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_are_round_numbers() {
        assert_eq!([0, 7, 99, 1234].map(round_down), [1, 7, 99, 1200]);
        assert_eq!(
            walk_forward(1019, 19),
            WalkForward { train: 400, test: 60, ..WalkForward::default() }
        );
    }

    #[test]
    fn every_kind_has_a_suggestion() {
        assert_eq!(splitters(100, 0).map(|splitter| splitter.kind()), Splitter::KINDS);
    }
}
