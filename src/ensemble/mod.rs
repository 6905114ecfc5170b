//! Learners made of learners. They can only narrow or reweight their own `Train`, so no nesting reaches a test row.

mod average;
pub mod bagging;
mod blend;
mod boosting;
mod committee;
mod folds;
mod inner;
mod screen;
pub mod select;
mod stack;

pub use average::Average;
pub use bagging::Bagging;
pub use blend::Blend;
pub use boosting::Boosting;
pub use committee::Committee;
pub use folds::FoldEnsemble;
pub use inner::inner_splits;
pub use screen::Screen;
pub use select::Select;
pub use stack::Stack;

use crate::model::{Learner, Work};
use crate::refusal::{Refusal, Result};
use crate::setting::Setting;

const MEMBERS: Setting =
    Setting::whole("members", "Members", 1, 2000).usually_up_to(200.0).help("How many fitted copies are averaged.");

fn listed_path(index: usize) -> String {
    format!("/models/{index}")
}

fn check_listed(models: &[impl Learner], largest: Work) -> Result<()> {
    if models.is_empty() {
        return Err(Refusal::new("“models” is empty. Add at least one.").at("/models"));
    }
    models
        .iter()
        .enumerate()
        .try_for_each(|(index, model)| model.check(largest).map_err(|refusal| refusal.at(&listed_path(index))))
}
