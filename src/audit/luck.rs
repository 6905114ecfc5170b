//! What the best of many strategies gets with no skill: Hansen's test of superior predictive
//! ability, and White's Reality Check.

use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::resample::{Block, BlockSums, Sampler, Scheme};
use crate::score::accuracy::Draws;
use crate::stats::Shape;
use crate::words::grouped;
use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis};
use statrs::distribution::{ContinuousCDF, StudentsT};
use wide::f32x4;

/// So many strategies are resampled together, which fills one line of the cache with their sums.
const TILE: usize = 8;

pub struct Luck {
    /// Each resample's highest Sharpe ratio, per period and widened.
    pub best: Vec<f64>,
    /// The share of those that reach the real one.
    pub widened_p: f64,
    pub spa_p: f64,
    pub reality_check_p: f64,
}

pub struct Resampler {
    sampler: Sampler,
    periods: usize,
    resamples: usize,
    seed: Seed,
    /// Multiplies what luck reaches, for doubts that resampling the edges cannot show.
    widening: f64,
}

/// Standardised, so that single precision holds their sums to five digits.
struct Tile {
    /// Of the standardised edges and of their squares less one.
    sums: BlockSums<4, f32x4>,
    /// The Sharpe ratio that each keeps. Hansen leaves a hopeless one its own.
    kept: [f32x4; 2],
    sds: [f32x4; 2],
}

impl Tile {
    /// A short tile repeats its last strategy, which changes no maximum.
    #[inline(never)]
    fn new(edges: ArrayView2<f64>, shapes: &[Shape]) -> Self {
        let periods = edges.ncols() as f64;
        let lanes = |value: &dyn Fn(Shape) -> f64| {
            bytemuck::cast::<[f32; TILE], _>(std::array::from_fn(|lane| {
                value(shapes[lane.min(shapes.len() - 1)]) as f32
            }))
        };
        let mut standardised = vec![[0.0_f32; TILE]; edges.ncols()];
        for lane in 0..TILE {
            let row = lane.min(shapes.len() - 1);
            let (mean, scale) = (shapes[row].mean, shapes[row].sd.recip());
            standardised
                .iter_mut()
                .zip(edges.row(row))
                .for_each(|(date, edge)| date[lane] = ((edge - mean) * scale) as f32);
        }
        let terms = standardised.into_iter().map(|date| {
            let [low, high]: [f32x4; 2] = bytemuck::cast(date);
            [low, high, low * low - 1.0, high * high - 1.0]
        });
        let hopeless = -(2.0 * libm::log(libm::log(periods)) / periods).sqrt();
        Self {
            sums: BlockSums::new(&terms.collect_vec()),
            kept: lanes(&|shape| if shape.sharpe() < hopeless { shape.sharpe() } else { 0.0 }),
            sds: lanes(&|shape| shape.sd),
        }
    }

    /// Raises the resample's highest Sharpe ratios, and its highest means.
    #[inline(never)]
    fn resample(&self, blocks: &[Block], periods: f32, highest: &mut [f32x4; 2]) {
        let mut total = [f32x4::ZERO; 4];
        blocks.iter().for_each(|&block| self.sums.add(block, &mut total));
        for half in 0..2 {
            let mean = total[half] / periods;
            let variance = (total[half + 2] + periods - total[half] * mean) / (periods - 1.0);
            // A resample may miss the few dates on which a strategy did anything.
            let sharpe = (mean + self.kept[half]) / variance.fast_max(f32x4::splat(1e-4)).sqrt();
            *highest = [highest[0].fast_max(sharpe), highest[1].fast_max(mean * self.sds[half])];
        }
    }
}

impl Resampler {
    /// Refuses work that would take more than about a minute.
    pub fn new(edges: &Array2<f64>, block: usize, draws: Draws, widening: f64) -> Result<Self> {
        const MOST_BLOCKS: f64 = 5e9;
        let (periods, Draws { resamples, seed, .. }) = (edges.ncols(), draws);
        let each = (edges.nrows().div_ceil(TILE) + 4) as f64 * (periods / block + 1) as f64;
        if each * resamples as f64 > MOST_BLOCKS {
            let most = grouped((MOST_BLOCKS / each) as usize);
            let message = format!(
                "That would take minutes. With these columns and this block, the limit is {most} \
                 resamples."
            );
            return Err(Refusal::new(message).at("/resamples"));
        }
        // Blocks that are drawn around their own mean lose this share of its variance.
        let lost = ((2 * block - 1) as f64 / periods as f64).min(0.5);
        let widening = widening / (1.0 - lost).sqrt();
        Ok(Self {
            sampler: Sampler::new(Scheme::Stationary, periods, block),
            periods,
            resamples,
            seed,
            widening,
        })
    }

    fn draw(&self, resample: usize) -> impl Iterator<Item = Block> {
        self.sampler.draw(self.seed.child(resample).stream())
    }

    /// All strategies get the same dates. `shapes` are those of the rows of `edges`.
    pub fn luck(&self, edges: &Array2<f64>, shapes: &[Shape]) -> Luck {
        const MOST_HELD: usize = 2_000_000;
        let at_once = (MOST_HELD * self.sampler.block() / self.periods).max(1);
        let mut highest = vec![[f32x4::splat(f32::NEG_INFINITY); 2]; self.resamples];
        for (first, highest) in (0..).step_by(at_once).zip(highest.chunks_mut(at_once)) {
            let drawn = (first..first + highest.len())
                .map(|resample| self.draw(resample).collect_vec())
                .collect_vec();
            for (edges, shapes) in edges.axis_chunks_iter(Axis(0), TILE).zip(shapes.chunks(TILE)) {
                let tile = Tile::new(edges, shapes);
                drawn.iter().zip(&mut *highest).for_each(|(blocks, highest)| {
                    tile.resample(blocks, self.periods as f32, highest)
                });
            }
        }
        let top = |which: usize| {
            highest
                .iter()
                .map(|own| {
                    f64::from(own[which].to_array().into_iter().fold(f32::NEG_INFINITY, f32::max))
                })
                .collect_vec()
        };
        let share_reaching = |draws: &[f64], real: fn(&Shape) -> f64| {
            let real = shapes.iter().map(real).fold(f64::NEG_INFINITY, f64::max);
            draws.iter().filter(|&&draw| draw >= real).count() as f64 / draws.len() as f64
        };
        let best = top(0).into_iter().map(|sharpe| self.widening * sharpe).collect_vec();
        Luck {
            widened_p: share_reaching(&best, |shape| shape.sharpe()),
            spa_p: share_reaching(&top(0), |shape| shape.sharpe()),
            reality_check_p: share_reaching(&top(1), |shape| shape.mean),
            best,
        }
    }

    /// The chance that the best of so many independent `tries` without skill would show a mean as
    /// far above its standard error as `edge` does.
    pub fn chance_among(&self, edge: &[f64], tries: usize) -> f64 {
        let sums = BlockSums::new(&edge.iter().map(|&value| [value]).collect_vec());
        let total = |resample| {
            let mut total = [0.0];
            self.draw(resample).for_each(|block| sums.add(block, &mut total));
            total[0]
        };
        let error = self.widening * Shape::of(&(0..self.resamples).map(total).collect_vec()).sd;
        let degrees = self.periods as f64 / self.sampler.block() as f64 - 1.0;
        let ratio = crate::stats::defined(edge.iter().sum::<f64>() / error);
        let alone =
            StudentsT::new(0.0, 1.0, degrees).ok().zip(ratio).map_or(1.0, |(t, ratio)| t.sf(ratio));
        -libm::expm1(tries as f64 * libm::log1p(-alone))
    }
}
