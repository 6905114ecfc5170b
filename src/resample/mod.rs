//! Bootstraps. They draw periods, in blocks.

mod block_length;
mod sampler;
pub mod statistic;

pub use block_length::BlockLengths;
pub use sampler::Sampler;

use crate::refusal::{Refusal, Result};
use crate::setting::{Kind, Setting, field, is_default};
use crate::words::{counted, grouped};
use serde::{Deserialize, Serialize};
use std::ops::{Add, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scheme {
    Iid,
    Moving,
    Circular,
    #[default]
    Stationary,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bootstrap {
    pub kind: Scheme,
    /// Left out, it is estimated from the series.
    #[serde(default, skip_serializing_if = "is_default")]
    pub block: Option<usize>,
}

pub const BLOCK: Setting = field!(
    Bootstrap,
    block,
    Setting::whole("Block", 1, 1_000_000)
        .usually_up_to(100.0)
        .help("Neighbouring periods that are drawn together.")
);

impl Scheme {
    pub const ALL: [Self; 4] = [Self::Iid, Self::Moving, Self::Circular, Self::Stationary];
    pub const KINDS: &[&Kind] = &[
        &Kind {
            name: "iid",
            label: "Single periods (i.i.d.)",
            help: "Draws periods one by one, which destroys their order.",
            choices: &[],
            settings: &[],
        },
        &Kind {
            name: "moving",
            label: "Moving blocks",
            help: "Draws blocks of one length. The two ends are drawn less often.",
            choices: &[],
            settings: &[BLOCK],
        },
        &Kind {
            name: "circular",
            label: "Circular blocks",
            help: "Draws blocks of one length, which wrap round the end.",
            choices: &[],
            settings: &[BLOCK],
        },
        &Kind {
            name: "stationary",
            label: "Stationary blocks",
            help: "Draws blocks of random length, which wrap round the end.",
            choices: &[],
            settings: &[BLOCK],
        },
    ];

    pub fn kind(self) -> &'static Kind {
        Self::KINDS[self as usize]
    }
}

impl Bootstrap {
    /// Refuses a block that does not fit in `periods`.
    pub fn check(self, periods: usize) -> Result<()> {
        let Some(block) = self.block else { return Ok(()) };
        let message = match self.kind {
            Scheme::Iid => "An iid bootstrap draws single periods. Remove “block”, or choose \
                            another kind."
                .to_owned(),
            _ if block <= periods => return Ok(()),
            _ => format!(
                "A block of {} is longer than the {} it is drawn from. Shorten it.",
                grouped(block),
                counted(periods, "period")
            ),
        };
        Err(Refusal::new(message).or_fix("Use the automatic length", "", ()).at("/block"))
    }

    /// A sampler over `periods`. `series` is asked for only if the block length has to be
    /// estimated.
    pub fn sampler(self, periods: usize, series: impl FnOnce() -> Vec<f64>) -> Sampler {
        let block = match (self.kind, self.block) {
            (Scheme::Iid, _) => 1,
            (_, Some(block)) => block,
            (Scheme::Stationary, None) => BlockLengths::of(&series()).stationary.round() as usize,
            (_, None) => BlockLengths::of(&series()).circular.round() as usize,
        };
        Sampler::new(self.kind, periods, block)
    }
}

/// Neighbouring positions. They may run past the last one and wrap round to the first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub start: usize,
    pub length: usize,
}

/// The positions that `blocks` draw among `periods`, laid end to end.
pub fn positions(
    blocks: impl IntoIterator<Item = Block>,
    periods: usize,
) -> impl Iterator<Item = usize> {
    let wrapped =
        move |position: usize| if position < periods { position } else { position - periods };
    blocks.into_iter().flat_map(move |block| (block.start..block.start + block.length).map(wrapped))
}

/// How often each of `periods` is drawn. This is all that a learner sees of a resample.
pub fn counts(blocks: impl IntoIterator<Item = Block>, periods: usize) -> Vec<f64> {
    let mut counts = vec![0.0; periods];
    positions(blocks, periods).for_each(|position| counts[position] += 1.0);
    counts
}

/// Sums over any block in constant time.
pub struct BlockSums<const N: usize, T = f64>(Vec<[T; N]>);

impl<const N: usize, T: Copy + Default + Add<Output = T> + Sub<Output = T>> BlockSums<N, T> {
    pub fn new(terms: &[[T; N]]) -> Self {
        let mut running = Vec::with_capacity(2 * terms.len() + 1);
        let mut total = [T::default(); N];
        running.push(total);
        // Twice over, for blocks that wrap.
        for term in terms.iter().chain(terms) {
            total = std::array::from_fn(|index| total[index] + term[index]);
            running.push(total);
        }
        Self(running)
    }

    #[inline(always)]
    pub fn add(&self, block: Block, total: &mut [T; N]) {
        let before = &self.0[block.start];
        let through = &self.0[block.start + block.length];
        (0..N).for_each(|index| total[index] = total[index] + (through[index] - before[index]));
    }
}

/// The stationary bootstrap's mean block for a test of `series`: the automatic one, and at least
/// the cube root of its length.
pub fn cautious_block(series: &[f64]) -> usize {
    BlockLengths::of(series).stationary.max(libm::cbrt(series.len() as f64)).round() as usize
}
