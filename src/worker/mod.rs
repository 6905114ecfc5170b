//! The tasks that the page hands out, and the workers that do them.
//!
//! There are two programs. The engine computes. The reader opens files and writes scripts, and is fetched only for that.

pub mod engine;
pub mod protocol;
#[cfg(feature = "import")]
pub mod reader;
pub mod tasks;
