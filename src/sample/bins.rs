use super::Design;
use itertools::Itertools;

/// A window's features as quantile bins. They are built once, for all the trees that are grown on
/// it.
pub struct Bins {
    /// The most bins that any feature has.
    pub count: usize,
    /// For each group of features, the bins of each row.
    pub groups: Vec<Vec<[u16; Self::LANES]>>,
    /// The lowest and highest value in each feature's bins.
    ranges: Vec<Vec<[f64; 2]>>,
}

impl Bins {
    /// Features in a group.
    pub const LANES: usize = 4;
    pub const MOST: usize = 1024;

    pub(super) fn new(design: &Design, most: usize) -> Self {
        let (features, rows) = design.features.dim();
        let mut groups = vec![vec![[0; Self::LANES]; rows]; features.div_ceil(Self::LANES)];
        let mut ranges = Vec::new();
        for feature in 0..features {
            let values = design.feature(feature);
            let group = &mut groups[feature / Self::LANES];
            let mut sorted =
                values.iter().map(|&value| ordered(value)).zip(0..rows as u32).collect_vec();
            sorted.sort_unstable_by_key(|&(key, _)| key);
            let ties = || sorted.chunk_by(|a, b| a.0 == b.0);
            let each_its_own = ties().nth(most).is_none();
            let mut own = Vec::<[f64; 2]>::new();
            let mut below = 0;
            let mut last = None;
            for tie in ties() {
                // By the middle of a run of equal values, so that a long run gets a bin to itself.
                let quantile = (2 * below + tie.len() as u64) * most as u64 / (2 * rows as u64);
                let value = values[tie[0].1 as usize];
                match own.last_mut() {
                    Some(range) if !each_its_own && last == Some(quantile) => range[1] = value,
                    _ => own.push([value; 2]),
                }
                tie.iter().for_each(|&(_, row)| {
                    group[row as usize][feature % Self::LANES] = own.len() as u16 - 1
                });
                (below, last) = (below + tie.len() as u64, Some(quantile));
            }
            ranges.push(own);
        }
        Self { count: ranges.iter().map(Vec::len).max().unwrap_or(0), groups, ranges }
    }

    /// Halfway between two of a feature's bins.
    pub fn between(&self, feature: usize, lower: usize, upper: usize) -> f64 {
        let below = self.ranges[feature][lower][1];
        let above = self.ranges[feature][upper][0];
        Some(below.midpoint(above)).filter(|&middle| middle < above).unwrap_or(below)
    }
}

/// A whole number that sorts as `value` does, and more quickly. Both zeros get the same.
fn ordered(value: f64) -> i64 {
    let size = value.abs().to_bits() as i64;
    if value < 0.0 { -size } else { size }
}
