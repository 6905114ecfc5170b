//! Whether a result answers what the controls say now.

use crate::refusal::Refusal;

/// From the best to the worst.
#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    Current,
    /// A newer one is on its way.
    InProgress,
    /// The settings have moved on, and were refused, cancelled or held back.
    OutOfDate,
    Failed(Refusal),
}

impl Standing {
    pub fn is_current(&self) -> bool {
        *self == Self::Current
    }

    /// The standing of something that is made from both.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (failed @ Self::Failed(_), _) | (_, failed @ Self::Failed(_)) => failed,
            (Self::OutOfDate, _) | (_, Self::OutOfDate) => Self::OutOfDate,
            (Self::Current, Self::Current) => Self::Current,
            _ => Self::InProgress,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_as_good_as_its_worst_part() {
        let all = [
            Standing::Current,
            Standing::InProgress,
            Standing::OutOfDate,
            Standing::Failed(Refusal::new("no")),
        ];
        for first in 0..all.len() {
            for second in 0..all.len() {
                assert_eq!(all[first].clone().and(all[second].clone()), all[first.max(second)]);
            }
        }
    }
}
