//! The labels and weights of a node's rows, added up in each bin of each feature.

use crate::sample::Bins;
use itertools::izip;
use std::cell::RefCell;
use wide::{f32x4, i32x4};

const LANES: usize = Bins::LANES;

/// Each row's weighted label, as a whole number, above its weight. One addition then updates a
/// histogram's sum and count together, and a child's histogram is exactly its parent's less its
/// sibling's.
#[inline(never)]
pub fn pack(labels: &[f64], weights: &[f64]) -> Vec<i64> {
    let rows = || labels.iter().zip(weights);
    let (sum, count) = rows()
        .fold((0.0, 0.0), |(sum, count), (label, weight)| (sum + weight * label, count + weight));
    let mean = sum / count;
    let size: f64 = rows().map(|(label, weight)| weight * (label - mean).abs()).sum();
    let scale = crate::stats::defined(f64::from(1 << 30) / size).unwrap_or(0.0);
    let pack = |(label, &weight): (&f64, &f64)| {
        (i64::from(((label - mean) * scale) as i32) << 32 | 1)
            .wrapping_mul(i64::from(weight as i32))
    };
    rows().map(pack).collect()
}

pub fn count_of(packed: i64) -> i32 {
    packed as i32
}

fn sum_of(packed: i64) -> i32 {
    (packed >> 32) as i32
}

pub struct Histogram {
    /// By group of features and then by bin. Spare room follows, so that any group can be viewed
    /// at the largest size.
    cells: Vec<[i64; LANES]>,
    bins: usize,
}

thread_local! {
    /// Cells that no histogram uses. Making new ones would take longer than growing a small tree.
    static SPARE: RefCell<Vec<Vec<[i64; LANES]>>> = RefCell::default();
}

impl Drop for Histogram {
    fn drop(&mut self) {
        const MOST_KEPT_CELLS: usize = 32_000;
        if self.cells.len() <= MOST_KEPT_CELLS {
            SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.cells)));
        }
    }
}

impl Histogram {
    pub fn empty(bins: &Bins) -> Self {
        let mut cells = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        let used = bins.groups.len() * bins.count;
        cells.resize(used + Bins::MOST, [0; LANES]);
        cells[..used].fill([0; LANES]);
        Self { cells, bins: bins.count }
    }

    fn used(&self) -> usize {
        self.cells.len() - Bins::MOST
    }

    /// Adds `rows`, whose `packed` labels are in the same order.
    #[inline(never)]
    pub fn add(&mut self, bins: &Bins, rows: &[u32], packed: &[i64]) {
        for (index, group) in bins.groups.iter().enumerate() {
            // With a fixed size and a remainder, the innermost loop checks no bounds.
            let Some(cells) = self.cells[index * self.bins..].first_chunk_mut::<{ Bins::MOST }>()
            else {
                return;
            };
            for (&row, &packed) in rows.iter().zip(packed) {
                let own = group[row as usize];
                (0..LANES)
                    .for_each(|lane| cells[usize::from(own[lane]) % Bins::MOST][lane] += packed);
            }
        }
    }

    pub fn subtract(&mut self, other: &Self) {
        let theirs = other.cells[..other.used()].as_flattened();
        izip!(self.cells.as_flattened_mut(), theirs).for_each(|(own, theirs)| *own -= theirs);
    }

    pub fn of(&self, feature: usize) -> impl Iterator<Item = i64> {
        self.cells[feature / LANES * self.bins..][..self.bins]
            .iter()
            .map(move |cells| cells[feature % LANES])
    }

    /// For each feature, its best gain and the bin where that is. A group's features are scanned at
    /// once.
    #[inline(never)]
    pub fn best_cuts(&self, total: i64, min_leaf: usize, cuts: &mut Vec<(f32, f32)>) {
        let count = f32x4::splat(count_of(total) as f32);
        let mean = f32x4::splat(sum_of(total) as f32) / count;
        let least = f32x4::splat(min_leaf as f32);
        cuts.clear();
        for group in self.cells[..self.used()].chunks_exact(self.bins) {
            let mut counts = i32x4::ZERO;
            let mut sums = i32x4::ZERO;
            let mut bin = f32x4::ZERO;
            let mut best = f32x4::ZERO;
            let mut best_bin = f32x4::ZERO;
            for &cells in group {
                // The low halves are the counts, and the high ones the sums.
                let [a, b, c, d, e, f, g, h]: [i32; 8] = bytemuck::cast(cells);
                (counts, sums) =
                    (counts + i32x4::from([a, c, e, g]), sums + i32x4::from([b, d, f, h]));
                let on_left = counts.round_float();
                let on_right = count - on_left;
                let excess = sums.round_float() - on_left * mean;
                let gain = excess * excess / (on_left * on_right);
                let gain = gain & on_left.simd_ge(least) & on_right.simd_ge(least);
                best_bin = gain.simd_gt(best).select(bin, best_bin);
                (best, bin) = (best.fast_max(gain), bin + f32x4::ONE);
            }
            cuts.extend(best.to_array().into_iter().zip(best_bin.to_array()));
        }
    }
}
