//! Moments, frequencies, calendars and sets of periods.

mod calendar;
mod frequency;
mod moment;
mod periods;
mod written;

pub use calendar::{Calendar, usual_gap};
pub use frequency::Frequency;
pub use moment::{DAY, Moment};
pub use periods::Periods;

/// A position in a [`Calendar`], counted from 0.
pub type Period = usize;
