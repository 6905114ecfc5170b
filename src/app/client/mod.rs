//! Asks the workers for results, and knows whether an answer is still current.

mod auditor;
mod engine;
mod followed;
pub mod marking;
mod outcome;
pub mod resampling;
mod results;
mod standing;
pub mod trials;
pub mod work;

pub use auditor::{Audited, Auditor};
pub use engine::Engine;
pub use followed::Followed;
pub use outcome::{Evidence, Outcome, RunResult};
pub use results::{ByRun, Results, Status};
pub use standing::Standing;
