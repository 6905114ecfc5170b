//! Charts. A view describes a [`Plot`], and [`Chart`] draws it, with its legend, hover values and
//! table.

pub mod axis;
mod chart;
mod draw;
mod heat;
mod lettering;
mod picture;
mod plot;
mod sketch;
pub mod thin;

pub use axis::Axis;
pub use chart::{Chart, Key};
pub use heat::heat;
pub use picture::{Drawing, SaveButtons, Stamp};
pub use plot::{Anchor, Ink, Layer, Plot};
pub use sketch::sketch;

/// Space beside every plot area, in pixels. It is the same everywhere, so that time axes line up.
pub const LEFT: f64 = 58.0;
pub const RIGHT: f64 = 14.0;
