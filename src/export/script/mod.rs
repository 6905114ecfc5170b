//! A run as a Python or R script with its data. Each language has one template, which refuses what
//! has no counterpart there.

#[cfg(feature = "import")]
mod render;

#[cfg(feature = "import")]
pub use render::{files, zipped};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Language {
    Python,
    R,
}
