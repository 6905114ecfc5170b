use super::{Block, Scheme};
use crate::random::Stream;
use rand::RngExt;
use rand::distr::OpenClosed01;

/// Draws resamples of so many periods.
#[derive(Debug)]
pub struct Sampler {
    periods: usize,
    block: usize,
    /// The positions at which a block may start.
    starts: u32,
    lengths: Option<Geometric>,
}

impl Sampler {
    pub fn new(scheme: Scheme, periods: usize, block: usize) -> Self {
        let block = block.min(periods).max(1);
        let starts = if scheme == Scheme::Moving { periods + 1 - block } else { periods };
        let lengths =
            (scheme == Scheme::Stationary && block > 1).then(|| Geometric::new(block, periods));
        Self { periods, block, starts: starts as u32, lengths }
    }

    pub fn block(&self) -> usize {
        self.block
    }

    /// One resample: blocks whose lengths add up to the number of periods.
    pub fn draw(&self, stream: Stream) -> impl Iterator<Item = Block> {
        Draw { sampler: self, stream, left: self.periods }
    }
}

struct Draw<'a> {
    sampler: &'a Sampler,
    stream: Stream,
    left: usize,
}

impl Iterator for Draw<'_> {
    type Item = Block;

    #[inline(always)]
    fn next(&mut self) -> Option<Block> {
        if self.left == 0 {
            return None;
        }
        // Drawn as u32, so that 32-bit and 64-bit machines agree.
        let start = self.stream.random_range(0..self.sampler.starts) as usize;
        let wanted = match &self.sampler.lengths {
            Some(lengths) => lengths.at(self.stream.sample(OpenClosed01)),
            None => self.sampler.block,
        };
        let length = wanted.min(self.left);
        self.left -= length;
        Some(Block { start, length })
    }
}

/// Geometric lengths by inversion. A table spares the logarithm for most draws.
#[derive(Debug)]
struct Geometric {
    per_log: f64,
    /// The length that all chances in each equal slice of 0 to 1 give, or 0 if they differ.
    slices: Vec<u32>,
}

impl Geometric {
    fn new(mean: usize, periods: usize) -> Self {
        const MOST_SLICES: usize = 4096;
        let exact = Self { per_log: 1.0 / libm::log1p(-1.0 / mean as f64), slices: Vec::new() };
        // A power of two, so that scaling a chance to its slice is exact.
        let count = periods.next_power_of_two().min(MOST_SLICES);
        let edges: Vec<usize> =
            (0..=count).map(|edge| exact.at(edge as f64 / count as f64)).collect();
        Self {
            slices: edges
                .windows(2)
                .map(|ends| if ends[0] == ends[1] { ends[0] as u32 } else { 0 })
                .collect(),
            ..exact
        }
    }

    #[inline(always)]
    fn at(&self, chance: f64) -> usize {
        match self.slices.get((chance * self.slices.len() as f64) as i32 as usize) {
            Some(&length @ 1..) => length as usize,
            _ => ((libm::log(chance) * self.per_log) as usize).saturating_add(1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_changes_no_length() {
        let mut stream = crate::random::Seed::new(1).stream();
        for (mean, periods) in [(2, 5), (20, 5000), (700, 900)] {
            let tabled = Geometric::new(mean, periods);
            let exact = Geometric { slices: Vec::new(), ..tabled };
            let chances = (0..20_000).map(|_| stream.sample(OpenClosed01)).chain([0.5, 1.0]);
            chances.for_each(|chance| assert_eq!(tabled.at(chance), exact.at(chance)));
        }
    }
}
