//! Grows a tree depth first, building the histogram of only the smaller child.

use super::histogram::{Histogram, count_of, pack};
use super::{Node, Tree};
use crate::random::Stream;
use crate::sample::{Bins, Train};
use itertools::Itertools;
use rand::seq::SliceRandom;

/// The tree's nodes, and its forecast of each training row.
pub fn grow(settings: &Tree, train: &Train, stream: Stream) -> (Vec<Node>, Vec<f64>) {
    let bins = train.bins(settings.bins);
    let (labels, weights) = train.labels_and_weights();
    let mut rows = (0..weights.len() as u32).collect_vec();
    let packed = pack(&labels, &weights);
    rows.retain(|&row| weights[row as usize] > 0.0);
    let total = packed.iter().sum();
    let mut grower = Grower {
        settings,
        bins: &bins,
        columns: train.columns(),
        labels,
        weights: &weights,
        packed,
        offered: (0..train.columns().len()).collect(),
        stream,
        nodes: vec![Node::leaf(0.0)],
        aside: vec![0; rows.len()],
        gathered: Vec::with_capacity(rows.len()),
        cuts: Vec::new(),
    };
    let histogram = grower.can_split(total, 0).then(|| grower.histogram(&rows));
    grower.grow(0, &mut rows, total, histogram, 0);
    (grower.nodes, grower.labels)
}

struct Grower<'a> {
    settings: &'a Tree,
    bins: &'a Bins,
    columns: &'a [usize],
    /// A row's label gives way to its forecast once it has reached a leaf.
    labels: Vec<f64>,
    weights: &'a [f64],
    packed: Vec<i64>,
    offered: Vec<usize>,
    stream: Stream,
    nodes: Vec<Node>,
    // Room that the nodes reuse.
    aside: Vec<u32>,
    gathered: Vec<i64>,
    cuts: Vec<(f32, f32)>,
}

impl Grower<'_> {
    fn can_split(&self, total: i64, depth: usize) -> bool {
        depth < self.settings.depth
            && count_of(total) as usize >= 2 * self.settings.min_leaf
            && !self.columns.is_empty()
    }

    fn add(&mut self, rows: &[u32], sign: i64, histogram: &mut Histogram) {
        self.gathered.clear();
        self.gathered.extend(rows.iter().map(|&row| sign * self.packed[row as usize]));
        histogram.add(self.bins, rows, &self.gathered);
    }

    fn histogram(&mut self, rows: &[u32]) -> Histogram {
        let mut histogram = Histogram::empty(self.bins);
        self.add(rows, 1, &mut histogram);
        histogram
    }

    /// The feature, and the last bin on its left, that remove the most squared error.
    fn best_cut(&mut self, histogram: &Histogram, total: i64) -> Option<(usize, usize)> {
        let wanted =
            ((self.settings.feature_share * self.columns.len() as f64).round() as usize).max(1);
        let offered = if wanted < self.offered.len() {
            &*self.offered.partial_shuffle(&mut self.stream, wanted).0
        } else {
            &self.offered
        };
        histogram.best_cuts(total, self.settings.min_leaf, &mut self.cuts);
        let gaining = offered.iter().copied().filter(|&feature| self.cuts[feature].0 > 0.0);
        let best = gaining.min_by(|&a, &b| self.cuts[b].0.total_cmp(&self.cuts[a].0))?;
        Some((best, self.cuts[best].1 as usize))
    }

    #[inline(never)]
    fn leaf(&mut self, rows: &[u32], total: i64) -> Node {
        let sum: f64 =
            rows.iter().map(|&row| self.weights[row as usize] * self.labels[row as usize]).sum();
        let mean = sum / f64::from(count_of(total));
        rows.iter().for_each(|&row| self.labels[row as usize] = mean);
        Node::leaf(mean)
    }

    /// Moves the rows up to `bin` of `feature` to the front, keeping their order, and counts them.
    #[inline(never)]
    fn partition(&mut self, rows: &mut [u32], feature: usize, bin: usize) -> usize {
        let group = self.bins.groups[feature / Bins::LANES].as_slice();
        let aside = self.aside.as_mut_slice();
        let mut kept = 0;
        for index in 0..rows.len() {
            // Written to both sides, which spares a branch that cannot be predicted.
            let row = rows[index];
            (rows[kept], aside[index - kept]) = (row, row);
            kept += usize::from(usize::from(group[row as usize][feature % Bins::LANES]) <= bin);
        }
        let moved = rows.len() - kept;
        rows[kept..].copy_from_slice(&aside[..moved]);
        kept
    }

    fn grow(
        &mut self,
        node: usize,
        rows: &mut [u32],
        total: i64,
        histogram: Option<Histogram>,
        depth: usize,
    ) {
        let per_copy = |&row: &u32| self.packed[row as usize] / self.weights[row as usize] as i64;
        let histogram = histogram.filter(|_| !rows.iter().map(per_copy).all_equal());
        let Some(((feature, bin), mut histogram)) =
            histogram.and_then(|own| Some((self.best_cut(&own, total)?, own)))
        else {
            return self.nodes[node] = self.leaf(rows, total);
        };
        let left_total: i64 = histogram.of(feature).take(bin + 1).sum();
        let next = histogram
            .of(feature)
            .skip(bin + 1)
            .position(|cell| cell != 0)
            .map_or(bin, |gap| bin + 1 + gap);
        let first_child = self.nodes.len();
        let value = self.bins.between(feature, bin, next);
        self.nodes[node] =
            Node { column: self.columns[feature] as u32, left: first_child as u32, value };
        self.nodes.extend([Node::leaf(0.0); 2]);

        let kept = self.partition(rows, feature, bin);
        let (left, right) = rows.split_at_mut(kept);
        let left = (first_child, left, left_total);
        let right = (first_child + 1, right, total - left_total);
        let (small, large) =
            if left.1.len() <= right.1.len() { (left, right) } else { (right, left) };
        let of_small = self.can_split(small.2, depth + 1).then(|| self.histogram(small.1));
        let of_large = self.can_split(large.2, depth + 1).then(|| {
            match &of_small {
                Some(sibling) => histogram.subtract(sibling),
                None => self.add(small.1, -1, &mut histogram),
            }
            histogram
        });
        self.grow(small.0, small.1, small.2, of_small, depth + 1);
        self.grow(large.0, large.1, large.2, of_large, depth + 1);
    }
}
