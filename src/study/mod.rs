//! Work beyond single runs: many worlds, sweeps, the bootstrap, and bias and variance.

mod bias_variance;
mod bootstrap;
mod trials;

pub use bias_variance::{Decomposition, decomposition};
pub use bootstrap::{
    OneDraw, Outline, Resampling, bootstrap_study, covered, last_draw, resampling, true_statistic,
};
pub use trials::{Claim, Variant, trial, variants};
