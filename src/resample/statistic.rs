//! A statistic of one series, and of its resamples.

use super::{Block, BlockSums};
use crate::stats::{centred, defined, mean};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Statistic {
    #[default]
    Mean,
    /// The mean over the sample standard deviation, per period.
    Sharpe,
    /// At lag 1.
    Autocorrelation,
}

impl Statistic {
    pub const ALL: [Self; 3] = [Self::Mean, Self::Sharpe, Self::Autocorrelation];

    pub fn label(self) -> &'static str {
        match self {
            Self::Mean => "Mean",
            Self::Sharpe => "Sharpe ratio per period",
            Self::Autocorrelation => "Autocorrelation",
        }
    }
}

/// A series made ready so that a resample costs a step per block, not per period.
pub struct Resampled {
    centre: f64,
    deviations: Vec<f64>,
    /// Of each deviation, its square, and its product with the next.
    sums: BlockSums<3>,
}

impl Resampled {
    /// `series` is not empty and has no missing value.
    pub fn new(series: &[f64]) -> Self {
        let deviations = centred(series);
        let next = deviations.iter().cycle().skip(1);
        let terms: Vec<_> =
            deviations.iter().zip(next).map(|(&x, next)| [x, x * x, x * next]).collect();
        Self { centre: mean(series).unwrap_or(0.0), sums: BlockSums::new(&terms), deviations }
    }

    /// The statistic of the series as it is.
    pub fn observed(&self, statistic: Statistic) -> Option<f64> {
        self.of(statistic, [Block { start: 0, length: self.deviations.len() }].into_iter())
    }

    /// The statistic of `blocks` laid end to end.
    #[inline(never)]
    pub fn of(&self, statistic: Statistic, blocks: impl Iterator<Item = Block>) -> Option<f64> {
        let count = self.deviations.len();
        let at = |position: usize| {
            self.deviations[if position < count { position } else { position - count }]
        };
        let mut totals = [0.0; 3];
        let mut first = None;
        let mut last = 0.0;
        let mut joins = 0.0;
        for block in blocks {
            self.sums.add(block, &mut totals);
            if statistic == Statistic::Autocorrelation {
                // A block's last value is followed by the next block, not by its own neighbour.
                let opening = at(block.start);
                let end = block.start + block.length;
                first.get_or_insert(opening);
                joins += last * opening;
                last = at(end - 1);
                joins -= last * at(end);
            }
        }
        let n = count as f64;
        let [sum, squares, products] = totals;
        let shift = sum / n;
        let variation = squares - sum * shift;
        defined(match statistic {
            Statistic::Mean => self.centre + shift,
            _ if variation <= 1e-12 * squares => f64::NAN,
            Statistic::Sharpe => {
                crate::stats::sharpe_ratio(self.centre + shift, variation / (n - 1.0))
            }
            Statistic::Autocorrelation => {
                (products + joins - shift * (2.0 * sum - first? - last) + (n - 1.0) * shift * shift)
                    / variation
            }
        })
    }
}
