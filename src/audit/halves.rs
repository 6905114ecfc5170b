//! The probability of backtest overfitting, by Bailey, Borwein, López de Prado and Zhu: how the
//! winner of one half of the dates ranks on the other.

use itertools::Itertools;
use ndarray::Array2;
use wide::f64x2;

const BLOCKS: usize = 16;

pub struct Halves {
    /// The share of winners that fall below the median.
    pub probability: f64,
    /// For an even sample of the halves: the winner's Sharpe ratio per period there and on the
    /// other, and whether it fell.
    pub sample: Vec<([f64; 2], bool)>,
}

/// For each two strategies, the sums of their edges and of their squares.
type Sums = Vec<[f64x2; 2]>;

/// The sums over each subset of these eight blocks, by its bits.
fn subsets(blocks: &[Sums]) -> Vec<Sums> {
    let mut all = vec![vec![[f64x2::ZERO; 2]; blocks[0].len()]];
    for bits in 1..1_usize << blocks.len() {
        let parts = all[bits & (bits - 1)].iter().zip(&blocks[bits.trailing_zeros() as usize]);
        all.push(parts.map(|(rest, own)| [rest[0] + own[0], rest[1] + own[1]]).collect());
    }
    all
}

/// Writes numbers that rise with the Sharpe ratio, and need no root. Returns the highest.
#[inline(never)]
fn merits(early: &Sums, late: &Sums, into: &mut [f64x2]) -> f64 {
    let mut highest = f64x2::splat(f64::NEG_INFINITY);
    for ((early, late), merit) in early.iter().zip(late).zip(into) {
        let sum = early[0] + late[0];
        *merit = sum * sum.abs() / (early[1] + late[1] + f64::MIN_POSITIVE);
        highest = highest.fast_max(*merit);
    }
    highest.to_array().into_iter().fold(f64::NEG_INFINITY, f64::max)
}

/// How many more of `merits` lie above `own` than below it.
#[inline(never)]
fn behind(merits: &[f64], own: f64) -> i64 {
    merits.iter().map(|&other| i64::from(other > own) - i64::from(other < own)).sum()
}

/// `None` for one strategy, or for blocks of less than two dates.
pub fn of(edges: &Array2<f64>) -> Option<Halves> {
    const SAMPLED_EVERY: usize = 29;
    let (count, length) = (edges.nrows(), edges.ncols() / BLOCKS);
    (count > 1 && length > 1).then_some(())?;
    let block = |block: usize| {
        let first = edges.ncols() % BLOCKS + block * length;
        let sums = |row: usize| {
            let own = edges.slice(ndarray::s![row.min(count - 1), first..first + length]);
            [own.sum(), own.dot(&own)]
        };
        let pair = |row: usize| {
            let [a, b] = [sums(row), sums(row + 1)];
            [f64x2::from_array([a[0], b[0]]), f64x2::from_array([a[1], b[1]])]
        };
        (0..count).step_by(2).map(pair).collect_vec()
    };
    let blocks = (0..BLOCKS).map(block).collect_vec();
    let [early, late] = [&blocks[..BLOCKS / 2], &blocks[BLOCKS / 2..]].map(subsets);
    let dates = (length * BLOCKS / 2) as f64;
    let sharpe = |merit: f64| {
        merit.signum() * (merit.abs() * (dates - 1.0) / (dates * (dates - merit.abs()))).sqrt()
    };
    let mut sides = [(); 2].map(|()| vec![f64x2::ZERO; blocks[0].len()]);
    let (mut fallen, mut done, mut sample) = (0, 0, Vec::new());
    // Each division into two halves is met once, with the last block on the second side.
    let divisions = (0..128_usize)
        .cartesian_product(0..256_usize)
        .filter(|(a, b)| a.count_ones() + b.count_ones() == 8);
    for (high, low) in divisions {
        let highest = [
            merits(&early[low], &late[high], &mut sides[0]),
            merits(&early[255 - low], &late[255 - high], &mut sides[1]),
        ];
        for (side, highest) in highest.into_iter().enumerate() {
            let [inside, outside] =
                [side, 1 - side].map(|side| &bytemuck::cast_slice::<_, f64>(&sides[side])[..count]);
            let winner = inside.iter().position(|&merit| merit == highest).unwrap_or(0);
            let place = behind(outside, outside[winner]).signum();
            fallen += 1 + place;
            sample.extend(
                (done % SAMPLED_EVERY == 0)
                    .then(|| ([inside[winner], outside[winner]].map(sharpe), place > 0)),
            );
            done += 1;
        }
    }
    Some(Halves { probability: fallen as f64 / (2 * done) as f64, sample })
}
