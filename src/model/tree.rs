//! One weighted regression tree, which serves bagging, forests and boosting too.

use super::{Context, Learner, Model, Work};
use crate::random::Stream;
use crate::refusal::Result;
use crate::sample::{Bins, Rows, Train};
use crate::setting::{Kind, Scale, Setting};
use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use wide::{f32x4, i32x4};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tree {
    pub depth: usize,
    pub min_leaf: usize,
    pub feature_share: f64,
    pub bins: usize,
}

impl Default for Tree {
    fn default() -> Self {
        Self { depth: 6, min_leaf: 5, feature_share: 1.0, bins: 64 }
    }
}

impl Tree {
    pub const DEPTH: Setting =
        Setting::whole("depth", "Depth", 1, 64).usually_up_to(20.0).help("How many questions lead to a forecast.");
    pub const MIN_LEAF: Setting = Setting::whole("min_leaf", "Least leaf", 1, 1_000_000)
        .usually_up_to(50.0)
        .help("The fewest rows that a forecast rests on.");
    pub const KIND: Kind = Kind {
        name: "tree",
        label: "Regression tree",
        help: "Asks yes-or-no questions about the features, and averages the rows that answer alike.",
        choices: &[],
        settings: &[
            Self::DEPTH,
            Self::MIN_LEAF,
            Setting::new("feature_share", "Features", 0.01, 1.0, Scale::Step(0.01))
                .help("The share that each question may choose from. Below 1, bagged trees are a random forest."),
            Setting::whole("bins", "Bins", 2, 1024)
                .usually_up_to(256.0)
                .help("How finely a feature can be cut.")
                .rare(),
        ],
    };
}

impl Learner for Tree {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        let (bins, (labels, weights)) = (train.bins(self.bins), train.labels_and_weights());
        let mut rows = weights.iter().positions(|&weight| weight > 0.0).map(|row| row as u32).collect_vec();
        let packed = pack(&labels, &weights);
        let total = packed.iter().sum();
        let mut grower = Grower {
            settings: self,
            bins: &bins,
            columns: train.columns(),
            labels: &labels,
            weights: &weights,
            packed,
            offered: (0..train.columns().len()).collect(),
            stream: context.seed.stream(),
            nodes: vec![Node::leaf(0.0)],
            spare: Vec::new(),
            aside: vec![0; rows.len()],
        };
        let histogram = grower.can_split(total, 0).then(|| grower.histogram(&rows));
        grower.grow(0, &mut rows, total, histogram, 0);
        Ok(Box::new(Grown(grower.nodes)))
    }

    fn cost(&self, work: Work) -> f64 {
        let leaves = libm::exp2(self.depth as f64).min(work.rows / self.min_leaf as f64).max(1.0);
        let levels = libm::log2(leaves) + 1.0;
        work.rows * (10.0 + levels * (4.0 + 0.5 * work.features))
            + leaves * self.bins as f64 * (work.features + 3.0) * 0.7
            + 5.0 * levels * work.forecasts
    }
}

/// Each row's weighted label, as a whole number, above its weight. One addition then updates a histogram's
/// sum and count together, and a child's histogram is exactly its parent's less its sibling's.
fn pack(labels: &[f64], weights: &[f64]) -> Vec<i64> {
    let weighted = |part: &dyn Fn(f64) -> f64| {
        labels.iter().zip(weights).map(|(&label, weight)| weight * part(label)).sum::<f64>()
    };
    let mean = weighted(&|label| label) / weights.iter().sum::<f64>();
    let scale = crate::stats::defined(f64::from(1 << 30) / weighted(&|label| (label - mean).abs())).unwrap_or(0.0);
    labels
        .iter()
        .zip(weights)
        .map(|(label, &weight)| (i64::from(((label - mean) * scale) as i32) << 32 | 1).wrapping_mul(weight as i64))
        .collect()
}

fn count_of(packed: i64) -> i32 {
    packed as i32
}

fn sum_of(packed: i64) -> i32 {
    (packed >> 32) as i32
}

#[derive(Clone, Copy)]
struct Node {
    column: u32,
    /// Its children lie side by side. 0 in a leaf.
    left: u32,
    /// The threshold, or a leaf's forecast.
    value: f64,
}

impl Node {
    fn leaf(value: f64) -> Self {
        Self { column: 0, left: 0, value }
    }
}

struct Grower<'a> {
    settings: &'a Tree,
    bins: &'a Bins,
    columns: &'a [usize],
    labels: &'a [f64],
    weights: &'a [f64],
    packed: Vec<i64>,
    offered: Vec<usize>,
    stream: Stream,
    nodes: Vec<Node>,
    spare: Vec<Vec<i64>>,
    aside: Vec<u32>,
}

impl Grower<'_> {
    fn can_split(&self, total: i64, depth: usize) -> bool {
        depth < self.settings.depth
            && count_of(total) as usize >= 2 * self.settings.min_leaf
            && !self.columns.is_empty()
    }

    fn add(&self, rows: &[u32], sign: i64, histogram: &mut [i64]) {
        for &row in rows {
            let packed = sign * self.packed[row as usize];
            self.bins.row(row).iter().for_each(|&cell| histogram[cell as usize] += packed);
        }
    }

    fn histogram(&mut self, rows: &[u32]) -> Vec<i64> {
        let mut histogram = self.spare.pop().unwrap_or_default();
        histogram.clear();
        histogram.resize(self.bins.count * self.bins.lanes, 0);
        self.add(rows, 1, &mut histogram);
        histogram
    }

    /// The feature, and the last bin on its left, that remove the most squared error.
    fn best_cut(&mut self, histogram: &[i64], total: i64) -> Option<(usize, usize)> {
        let wanted = ((self.settings.feature_share * self.columns.len() as f64).round() as usize).max(1);
        let offered = if wanted < self.offered.len() {
            &*self.offered.partial_shuffle(&mut self.stream, wanted).0
        } else {
            &self.offered
        };
        let cuts = best_cuts(histogram, self.bins.lanes, total, self.settings.min_leaf);
        let best = offered
            .iter()
            .copied()
            .filter(|&feature| cuts[feature].0 > 0.0)
            .min_by(|&a, &b| cuts[b].0.total_cmp(&cuts[a].0))?;
        Some((best, cuts[best].1 as usize))
    }

    fn grow(&mut self, node: usize, rows: &mut [u32], total: i64, histogram: Option<Vec<i64>>, depth: usize) {
        let cut = histogram
            .as_ref()
            .filter(|_| {
                !rows.iter().map(|&row| self.packed[row as usize] / self.weights[row as usize] as i64).all_equal()
            })
            .and_then(|histogram| self.best_cut(histogram, total));
        let (mut histogram, (feature, bin)) = match (histogram, cut) {
            (Some(histogram), Some(cut)) => (histogram, cut),
            (unused, _) => {
                self.spare.extend(unused);
                let sum: f64 = rows.iter().map(|&row| self.weights[row as usize] * self.labels[row as usize]).sum();
                self.nodes[node] = Node::leaf(sum / f64::from(count_of(total)));
                return;
            }
        };
        let cell = |bin: usize| bin * self.bins.lanes + feature;
        let left_total: i64 = (0..=bin).map(|bin| histogram[cell(bin)]).sum();
        let next = (bin + 1..self.bins.count).find(|&bin| histogram[cell(bin)] != 0).unwrap_or(bin);
        let (first_child, last_cell) = (self.nodes.len(), cell(bin) as u32);
        self.nodes[node] = Node {
            column: self.columns[feature] as u32,
            left: first_child as u32,
            value: self.bins.between(feature, bin, next),
        };
        self.nodes.extend([Node::leaf(0.0); 2]);

        let (mut kept, mut moved) = (0, 0);
        for index in 0..rows.len() {
            // Written to both sides, which spares a branch that cannot be predicted.
            let (row, is_left) = (rows[index], self.bins.row(rows[index])[feature] <= last_cell);
            (rows[kept], self.aside[moved]) = (row, row);
            (kept, moved) = (kept + usize::from(is_left), moved + usize::from(!is_left));
        }
        rows[kept..].copy_from_slice(&self.aside[..moved]);
        let (left, right) = rows.split_at_mut(kept);
        let mut sides = [(first_child, left, left_total), (first_child + 1, right, total - left_total)];
        sides.sort_by_key(|side| side.1.len());
        let [small, large] = sides;
        let of_small = self.can_split(small.2, depth + 1).then(|| self.histogram(small.1));
        let of_large = if self.can_split(large.2, depth + 1) {
            match &of_small {
                Some(sibling) => histogram.iter_mut().zip(sibling).for_each(|(own, theirs)| *own -= theirs),
                None => self.add(small.1, -1, &mut histogram),
            }
            Some(histogram)
        } else {
            self.spare.push(histogram);
            None
        };
        self.grow(small.0, small.1, small.2, of_small, depth + 1);
        self.grow(large.0, large.1, large.2, of_large, depth + 1);
    }
}

/// For each feature, its best gain and the bin where that is. Several features are scanned at once.
fn best_cuts(histogram: &[i64], lanes: usize, total: i64, min_leaf: usize) -> Vec<(f32, f32)> {
    let count = f32x4::splat(count_of(total) as f32);
    let (mean, least) = (f32x4::splat(sum_of(total) as f32) / count, f32x4::splat(min_leaf as f32));
    let mut cuts = Vec::with_capacity(lanes);
    for group in 0..lanes / Bins::LANES {
        let (mut left, mut bin, mut best, mut best_bin) = ([0; Bins::LANES], f32x4::ZERO, f32x4::ZERO, f32x4::ZERO);
        for cells in histogram.as_chunks::<{ Bins::LANES }>().0.chunks_exact(lanes / Bins::LANES) {
            left = std::array::from_fn(|lane| left[lane] + cells[group][lane]);
            let [on_left, sum] = [left.map(count_of), left.map(sum_of)].map(|lanes| i32x4::from(lanes).round_float());
            let (on_right, excess) = (count - on_left, sum - on_left * mean);
            let gain = excess * excess / (on_left * on_right);
            let is_better = gain.simd_gt(best) & on_left.simd_ge(least) & on_right.simd_ge(least);
            (best, best_bin) = (is_better.select(gain, best), is_better.select(bin, best_bin));
            bin += f32x4::ONE;
        }
        cuts.extend(best.to_array().into_iter().zip(best_bin.to_array()));
    }
    cuts
}

struct Grown(Vec<Node>);

impl Model for Grown {
    fn forecast(&self, rows: &Rows) -> Vec<f64> {
        let descend = |row: &[f64]| {
            let mut node = &self.0[0];
            while node.left != 0 {
                node = &self.0[node.left as usize + usize::from(row[node.column as usize] > node.value)];
            }
            node.value
        };
        rows.map(descend)
    }
}
