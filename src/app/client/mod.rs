//! Asks the workers for results, and knows whether an answer is still current.

mod engine;
pub mod marking;
mod outcome;
pub mod resampling;
mod results;
pub mod trials;
pub mod work;

pub use engine::Engine;
pub use outcome::{Evidence, Outcome, RunResult};
pub use results::{ByRun, Results, Status};
