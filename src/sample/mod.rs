//! Targets and features, made from a snapshot, and the only views of them that models get.

mod bins;
mod checks;
mod design;
mod fingerprint;
mod forecasts;
mod grid;
mod holdout;
mod moments;
mod recipe;
mod rows;
mod running;
mod series;
mod spec;
mod train;

pub use bins::Bins;
pub use design::{Design, Scale};
pub use fingerprint::Fingerprint;
pub use forecasts::Forecasts;
pub use holdout::{FeatureRows, Holdout};
pub use moments::{LANES, Moments};
pub use recipe::{Cells, Recipe, Windows};
pub use rows::Sample;
pub use spec::{Across, Actual, Feature, Form, Target, Transform};
pub use train::{EARLY_STOPPING, EarlyStopping, Train};
