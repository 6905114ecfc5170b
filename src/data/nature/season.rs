//! Whether a series repeats.

use super::changes;
use crate::stats::{autocorrelations, mean};
use crate::time::{DAY, Frequency, Moment, usual_gap};

/// The periods in its season, of those that its dates suggest. `values` are dated by `moments`.
pub fn season(values: &[f64], moments: &[Moment], frequency: Frequency) -> Option<usize> {
    const FEWEST_SEASONS: usize = 3;
    const LONGEST: usize = 400;
    let candidates = match frequency {
        Frequency::Yearly => vec![],
        Frequency::Quarterly => vec![4],
        Frequency::Monthly => vec![12],
        Frequency::Weekly => vec![52],
        Frequency::Daily => vec![5, 6, 7],
        Frequency::Intraday => vec![(DAY / usual_gap(moments).max(1)) as usize],
        Frequency::Undated => vec![4, 7, 12, 24],
    };
    let fits = |&season: &usize| {
        (2..=LONGEST).contains(&season) && FEWEST_SEASONS * season <= values.len()
    };
    let candidates: Vec<usize> = candidates.into_iter().filter(fits).collect();
    // One crash would hide the pattern, so each change is held to the usual range.
    let changes = changes(values);
    let [low, high] = crate::stats::quantiles(&changes, [0.02, 0.98])?;
    let tamed: Vec<f64> = changes.iter().map(|change| change.max(low).min(high)).collect();
    let memory = autocorrelations(&tamed, *candidates.last()?);
    // A smooth series remembers every lag, and a season stands out from those before it.
    let strength =
        |season: usize| Some(memory.get(season - 1)? - mean(&memory[..season - 1])?.max(0.0));
    let strongest = candidates.iter().filter_map(|&season| strength(season)).fold(0.0, f64::max);
    let least = (3.0 / (values.len() as f64).sqrt()).max(0.25).max(0.8 * strongest);
    candidates.into_iter().find(|&season| strength(season) > Some(least))
}
