//! Splits inside a training window.

use crate::model::{Context, Work};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::sample::Train;
use crate::split::{Split, Splits, Splitter};
use crate::time::Periods;

/// They see only the `window`. A shuffle is dealt by the experiment's own seed, so the page can draw it too.
pub fn inner_splits(splitter: &Splitter, window: &Periods, overlap: usize, root: Seed) -> Result<Splits> {
    let inside = |refusal: Refusal| Refusal { message: format!("Inside a training window: {refusal}"), ..refusal };
    Splits::new(splitter, window.clone(), overlap, root.named("inner")).map_err(inside)
}

pub(super) fn splits_of(splitter: &Splitter, train: &Train, context: Context) -> Result<Splits> {
    inner_splits(splitter, train.periods(), train.reach().overlap(), context.root)
        .map_err(|refusal| refusal.at("/split"))
}

/// The split's training and validation rows, if it has both.
pub(super) fn sides<'a>(train: &Train<'a>, split: &Split) -> Option<(Train<'a>, Train<'a>)> {
    Some((train.within(&split.train), train.within(&split.test)))
        .filter(|(earlier, later)| !earlier.is_empty() && !later.is_empty())
}

/// About how many inner splits a window has, and the work of each.
pub(super) fn inner_work(splitter: &Splitter, work: Work) -> (f64, Work) {
    let count = splitter.rough_count(work.periods as usize);
    let forecasts = work.rows / count.max(2.0);
    let new_rows = if splitter.trains_on_later_periods() { work.rows } else { 2.0 * forecasts };
    (count, Work { new_rows, forecasts, ..work.afresh(0.75) })
}
