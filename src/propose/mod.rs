//! An experiment that fits the data that was just opened, and the edits that keep it fitting.

pub mod carry;
mod delays;
mod features;
mod formula;
mod proposal;
pub mod question;
mod target;

pub use delays::{assumed, reassumed, with_data};
pub use features::{can_inform, feature, least_lag, next_feature, proposed, unused_features};
pub use formula::Formula;
pub use proposal::{Proposal, draft, retargeted, vetted, with_target};
pub use target::{as_quantity, as_return, likeliest, movement, target};
