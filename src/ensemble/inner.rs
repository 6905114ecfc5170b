//! Splits inside a training window.

use crate::model::{Context, Work};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::sample::Train;
use crate::split::{Split, Splits, Splitter};
use crate::time::Periods;

/// Cuts splits that see only the `window`. A shuffle is dealt by the experiment's own seed, so the
/// page can draw it too.
pub fn inner_splits(
    splitter: &Splitter,
    window: &Periods,
    overlap: usize,
    root: Seed,
) -> Result<Splits> {
    let inside = |refusal: Refusal| Refusal {
        message: format!("Inside a training window: {refusal}"),
        ..refusal
    };
    Splits::new(splitter, window.clone(), overlap, root.named("inner")).map_err(inside)
}

pub(super) fn splits_of(splitter: &Splitter, train: &Train, context: Context) -> Result<Splits> {
    inner_splits(splitter, train.periods(), train.reach().overlap(), context.root)
        .map_err(|refusal| refusal.at("/split"))
}

/// The rows on each side of an inner split.
pub(super) struct Sides<'a> {
    pub training: Train<'a>,
    pub validation: Train<'a>,
}

/// Divides `train` by `split`. `None` if either side is empty.
pub(super) fn sides<'a>(train: &Train<'a>, split: &Split) -> Option<Sides<'a>> {
    let training = train.within(&split.train);
    let validation = train.within(&split.test);
    (!training.is_empty() && !validation.is_empty()).then_some(Sides { training, validation })
}

/// About how many inner splits a window has, and the work of each.
pub(super) struct InnerWork {
    pub count: f64,
    pub each: Work,
}

pub(super) fn inner_work(splitter: &Splitter, work: Work) -> InnerWork {
    let count = splitter.rough_count(work.periods as usize);
    let forecasts = work.rows / count.max(2.0);
    let new_rows = if splitter.trains_on_later_periods() { work.rows } else { 2.0 * forecasts };
    InnerWork { count, each: Work { new_rows, forecasts, ..work.afresh(0.75) } }
}
