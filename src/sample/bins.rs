use super::Design;
use itertools::Itertools;

/// A window's features as quantile bins. They are built once, for all the trees that are grown on it.
pub struct Bins {
    /// The most bins that any feature has.
    pub count: usize,
    /// The number of features, rounded up to whole vectors.
    pub lanes: usize,
    features: usize,
    /// For each row and feature, its place in a histogram: `bin × lanes + feature`.
    cells: Vec<u32>,
    /// The lowest and highest value in each feature's bins.
    ranges: Vec<Vec<[f64; 2]>>,
}

impl Bins {
    pub const LANES: usize = 4;

    pub(super) fn new(design: &Design, most: usize) -> Self {
        let (features, rows) = design.features.dim();
        let lanes = features.next_multiple_of(Self::LANES);
        let (mut cells, mut ranges) = (vec![0; rows * features], Vec::new());
        for feature in 0..features {
            let sorted = design
                .feature(feature)
                .iter()
                .copied()
                .zip(0..rows)
                .sorted_unstable_by(|a, b| a.0.total_cmp(&b.0))
                .collect_vec();
            let ties = || sorted.chunk_by(|a, b| a.0 == b.0);
            let (each_its_own, mut own, mut below, mut last) =
                (ties().count() <= most, Vec::<[f64; 2]>::new(), 0, None);
            for tie in ties() {
                // By the middle of a run of equal values, so that a long run gets a bin to itself.
                let quantile = (2 * below + tie.len() as u64) * most as u64 / (2 * rows as u64);
                match own.last_mut() {
                    Some(range) if !each_its_own && last == Some(quantile) => range[1] = tie[0].0,
                    _ => own.push([tie[0].0; 2]),
                }
                tie.iter()
                    .for_each(|&(_, row)| cells[row * features + feature] = ((own.len() - 1) * lanes + feature) as u32);
                (below, last) = (below + tie.len() as u64, Some(quantile));
            }
            ranges.push(own);
        }
        Self { count: ranges.iter().map(Vec::len).max().unwrap_or(0), lanes, features, cells, ranges }
    }

    pub fn row(&self, row: u32) -> &[u32] {
        &self.cells[row as usize * self.features..][..self.features]
    }

    /// Halfway between two of a feature's bins.
    pub fn between(&self, feature: usize, lower: usize, upper: usize) -> f64 {
        let (below, above) = (self.ranges[feature][lower][1], self.ranges[feature][upper][0]);
        Some(below.midpoint(above)).filter(|&middle| middle < above).unwrap_or(below)
    }
}
