//! The verdict on a run.

mod suspect;
mod verdict;

pub use suspect::Suspect;
pub(crate) use suspect::suspects;
pub use verdict::{Case, Finding, Verdict, claim, judge, subject, verdict};
