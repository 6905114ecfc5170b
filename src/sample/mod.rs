//! Targets and features, made from a snapshot, and the only views of them that models get.

mod bins;
mod checks;
mod design;
mod fingerprint;
mod forecasts;
pub mod formula;
mod grid;
mod holdout;
mod moments;
mod past;
mod recipe;
mod rows;
mod running;
mod seasons;
mod series;
mod spec;
mod train;

pub use bins::Bins;
pub use design::{Design, Scale};
pub use fingerprint::Fingerprint;
pub use forecasts::{Forecasts, Naive};
pub use holdout::{FeatureRows, Holdout};
pub use moments::{LANES, Moments};
pub use past::{Outlook, Past};
pub use recipe::{Cells, Recipe, Windows};
pub use rows::Sample;
pub use spec::{Across, Actual, Feature, Form, Target, Transform};
pub use train::{EARLY_STOPPING, EarlyStopping, Train};
