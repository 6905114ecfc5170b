//! Learners made of learners. They can only narrow or reweight their own `Train`, so no nesting
//! reaches a test row.

pub mod average;
pub mod bagging;
mod blend;
pub mod boosting;
pub mod committee;
pub mod folds;
mod inner;
pub mod screen;
pub mod select;
mod shape;
pub mod stack;

pub use blend::Blend;
pub use inner::inner_splits;
pub use shape::{Ensemble, Parts, Slot, Start, Structure};

use crate::model::{Learner, Work};
use crate::refusal::{Refusal, Result};
use crate::setting::Setting;

const MEMBERS: Setting = Setting::whole("Members", 1, 2000)
    .usually_up_to(200.0)
    .help("How many fitted copies are averaged.");

fn check_listed(models: &[impl Learner], largest: Work) -> Result<()> {
    if models.is_empty() {
        return Err(Refusal::new("“models” is empty. Add at least one.").at(Slot::LIST));
    }
    for (index, model) in models.iter().enumerate() {
        model.check(largest).map_err(|refusal| refusal.at(&Slot::Listed(index).pointer()))?;
    }
    Ok(())
}
