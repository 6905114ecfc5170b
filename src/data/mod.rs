//! Series and their vintages. `import` and `simulate` each produce a [`History`].

pub mod checksum;
pub mod examples;
mod frame;
mod history;
#[cfg(feature = "import")]
pub mod import;
pub mod nature;
pub mod reading;
pub mod simulate;
pub mod source;
pub mod summary;

pub use frame::Frame;
pub use history::{BarPart, Column, History, Origin, Placing, Revisions, Snapshot};
