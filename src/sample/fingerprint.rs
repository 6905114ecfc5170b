//! Names for rows by their content, so that a result is reused exactly when what it saw is
//! unchanged.

use super::Sample;
use crate::time::Periods;
use serde::Serialize;
use std::cell::OnceCell;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    #[must_use]
    pub fn and(self, word: u64) -> Self {
        // SplitMix64's finaliser: each bit of the input moves every bit of the output.
        let mixed = (self.0.rotate_left(23) ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(mixed ^ (mixed >> 31))
    }

    #[must_use]
    pub fn and_bytes(self, bytes: &[u8]) -> Self {
        let word = |chunk: &[u8]| chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        bytes.chunks(8).map(word).fold(self.and(bytes.len() as u64), Self::and)
    }

    pub fn of(settings: &impl Serialize) -> Self {
        Self::default().and_bytes(&serde_json::to_vec(settings).unwrap_or_default())
    }
}

/// For each feature, the label, and last the bare rows: the sum of its rows' fingerprints before
/// each period.
pub(super) struct Prints(Vec<OnceCell<Vec<u64>>>);

impl Prints {
    pub fn new(features: usize) -> Self {
        Self(vec![OnceCell::new(); features + 2])
    }
}

impl Sample {
    /// Of the `columns` in `periods`. `None` for a sample too large for that to pay.
    pub(super) fn fingerprint(
        &self,
        columns: &[usize],
        periods: &Periods,
        with_label: bool,
    ) -> Option<Fingerprint> {
        const MOST_VALUES: usize = 2_000_000;
        let label = self.names.len();
        if self.labels.len() * (label + 1) > MOST_VALUES {
            return None;
        }
        // The last two decide the order in which running sums are added, and so their last bits.
        let is_anchored = self.rows(&(0..periods.hull().start)).is_empty();
        let mut print = Fingerprint::default()
            .and(self.reach.horizon as u64)
            .and(self.reach.delay as u64)
            .and(is_anchored.into());
        for stretch in periods.stretches() {
            // Each column's sum is already well mixed, so it only has to be given its place in the
            // order.
            let add = |all: u64, &column: &usize| {
                let sums = self.prints.0[column].get_or_init(|| self.running_prints(column));
                all.wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    .wrapping_add(sums[stretch.end].wrapping_sub(sums[stretch.start]))
            };
            let mut all = add(columns.iter().fold(0, add), &(label + 1));
            if with_label {
                all = add(all, &label);
            }
            print = print.and((stretch.start as u64) << 32 | stretch.end as u64).and(all);
        }
        let scales = self
            .fixed_scales
            .iter()
            .flat_map(|scales| columns.iter().map(|&column| scales[column]));
        Some(
            scales.fold(print, |print, scale| {
                print.and(scale.mean.to_bits()).and(scale.sd.to_bits())
            }),
        )
    }

    #[inline(never)]
    fn running_prints(&self, column: usize) -> Vec<u64> {
        let named =
            Fingerprint::default().and_bytes(self.names.get(column).map_or(&[], String::as_bytes));
        // Some models read the target's whole past, so each bare row stands for that too.
        let mut pasts = vec![
            (0, Fingerprint::of(&self.past.as_ref().map(|past| past.outlook)));
            self.entity_count
        ];
        let mut with_past = |placed: Fingerprint, row: usize| {
            let Some(past) = self.past_of(row) else { return placed };
            let (next, print) = &mut pasts[self.entities[row] as usize];
            *print =
                past.since(*next).iter().fold(*print, |print, value| print.and(value.to_bits()));
            *next = past.now() + 1;
            placed.and(print.0)
        };
        let mut of_row = |row: usize| {
            let placed =
                named.and(u64::from(self.periods[row]) << 32 | u64::from(self.entities[row]));
            match self.features.get((row, column)) {
                Some(value) => placed.and(value.to_bits()).0,
                None if column == self.names.len() => {
                    placed.and(self.labels[row].to_bits()).and(self.unchanged[row].to_bits()).0
                }
                None => with_past(placed, row).0,
            }
        };
        let add = |sum: &mut u64, period: usize| {
            *sum = self.rows(&(period..period + 1)).map(&mut of_row).fold(*sum, u64::wrapping_add);
            Some(*sum)
        };
        [0].into_iter().chain((0..self.period_count()).scan(0, add)).collect()
    }
}
