//! What a column is, judged by its values. Every function takes one series in order of time.

mod derivation;
pub mod names;
mod season;

pub use derivation::{Derivation, side_by_side};
pub use season::season;

use crate::stats::{autocorrelations, correlation, median, quantiles};
use crate::time::Moment;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// The longest window that is looked for: a year of trading days.
const LONGEST_WINDOW: usize = 260;
/// Returns one horizon apart correlate by less than this.
pub const LITTLE_MEMORY: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// Always the same, or nearly always.
    Constant,
    /// A counter or a decimal year.
    Clock,
    /// A weekday, a month, or another code with few values.
    Code,
    /// Down and up, as 0 and 1, or as −1 and 1 with perhaps 0 for neither.
    Sign,
    /// It wanders, like a price or a rate.
    Level,
    /// It scatters, like a return or a count.
    Flow,
}

impl Kind {
    /// `values` are present, and dated by `moments`.
    pub fn of(values: &[f64], moments: &[Moment]) -> Self {
        match distinct(values, 3).as_deref() {
            Some([] | [_]) => Self::Constant,
            Some([0.0 | -1.0, 1.0] | [-1.0, 0.0, 1.0]) => Self::Sign,
            _ if is_clock(values, moments) => Self::Clock,
            _ if values.iter().filter(|&&value| value == 0.0).count() * 10 > values.len() * 9 => {
                Self::Constant
            }
            _ if is_code(values) => Self::Code,
            _ if persists(values) => Self::Level,
            _ => Self::Flow,
        }
    }
}

/// The different values in order, if there are at `most` so many.
pub fn distinct(values: &[f64], most: usize) -> Option<Vec<f64>> {
    let mut seen = Vec::new();
    for &value in values.iter().filter(|value| !value.is_nan()) {
        if !seen.contains(&value) {
            seen.push(value);
        }
        (seen.len() <= most).then_some(())?;
    }
    seen.sort_by(f64::total_cmp);
    Some(seen)
}

/// Whether it holds 0 and 1, and nothing else.
pub fn is_two_valued(values: &[f64]) -> bool {
    distinct(values, 2).is_some_and(|both| both == [0.0, 1.0])
}

fn differences(values: &[f64]) -> Vec<f64> {
    values.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// Whether it moves by the same step on each row, or in step with the dates.
fn is_clock(values: &[f64], moments: &[Moment]) -> bool {
    let is_steady = |steps: &[f64]| {
        let usual = median(steps).unwrap_or(0.0);
        steps.iter().filter(|&&step| (step / usual - 1.0).abs() < 0.15).count() * 10
            >= steps.len() * 9
    };
    let steps = differences(values);
    let rates = steps
        .iter()
        .zip(moments.windows(2))
        .map(|(step, pair)| step / (pair[1].0 - pair[0].0) as f64);
    // Rounding makes the steps of a decimal year uneven from day to day.
    let times = moments.iter().map(|moment| moment.0 as f64).collect_vec();
    let is_line = || {
        crate::stats::correlation(values, &times).is_some_and(|fit| fit > 0.999_99)
            && values.iter().all(|year| (1500.0..2200.0).contains(year))
    };
    steps.len() > 2 && (is_steady(&steps) || is_steady(&rates.collect_vec()) || is_line())
}

/// Whether it has a handful of whole values, or whole values that follow each other in a fixed
/// round.
fn is_code(values: &[f64]) -> bool {
    const HANDFUL: usize = 4;
    let codes =
        values.iter().all(|value| value.fract() == 0.0).then(|| distinct(values, 366)).flatten();
    let Some(count) = codes.map(|codes| codes.len()).filter(|count| count * 2 <= values.len())
    else {
        return false;
    };
    let mut likeliest = HashMap::new();
    for ((from, _), times) in
        values.iter().map(|&value| value as i64).dedup().tuple_windows::<(_, _)>().counts()
    {
        likeliest
            .entry(from)
            .and_modify(|most: &mut usize| *most = times.max(*most))
            .or_insert(times);
    }
    let changes = values.iter().dedup().count() - 1;
    count <= HANDFUL || likeliest.values().sum::<usize>() * 10 >= changes * 9
}

/// Whether it wanders like a price, rather than scattering like a return or a count.
pub fn persists(values: &[f64]) -> bool {
    const SHORT: usize = 40;
    // So few values hide their memory, but not that they creep.
    let steps = values.windows(2).map(|pair| (pair[1] / pair[0] - 1.0).abs());
    let creeps = || {
        values.iter().all(|&value| value > 0.0)
            && median(&steps.collect_vec()).is_some_and(|step| step < 0.05)
    };
    // A random walk's sample autocorrelation falls short of 1 by about 5/n, and often by more.
    let least = (0.95 - 15.0 / values.len() as f64).max(0.5);
    // A few bad prices would hide it too.
    let [low, high] = quantiles(values, [0.02, 0.98]).unwrap_or_default();
    let tamed = values.iter().map(|value| value.max(low).min(high)).collect_vec();
    autocorrelations(&tamed, 1).first().is_none_or(|&memory| memory > least)
        || (values.len() < SHORT && creeps())
}

/// The move into each period but the first: a log change where that exists, and else a change.
pub fn changes(values: &[f64]) -> Vec<f64> {
    if values.iter().any(|&value| value <= 0.0) {
        return differences(values);
    }
    values.windows(2).map(|pair| libm::log(pair[1] / pair[0])).collect()
}

/// Whether `labels` take both signs, have no season, and correlate only a `little` with those a
/// `horizon` later.
pub fn behaves_like_a_return(labels: &[f64], horizon: usize, little: f64) -> bool {
    const SEASONS: [usize; 6] = [4, 5, 7, 12, 24, 52];

    let memory = autocorrelations(labels, horizon.max(52));
    let at = |lag: usize| memory.get(lag - 1).copied().unwrap_or(0.0);
    // Overlapping labels measure their own memory poorly.
    let chance = 2.5 * (horizon as f64 / labels.len() as f64).sqrt();
    let has_season =
        SEASONS.into_iter().any(|lag| lag > horizon && at(lag) > chance.max(LITTLE_MEMORY));
    let takes_both_signs =
        labels.iter().any(|&label| label > 0.0) && labels.iter().any(|&label| label < 0.0);
    takes_both_signs
        && !has_season
        && at(horizon).abs() < if horizon > 1 { chance.max(little) } else { little }
}

/// The positions at which a level leaps far beyond its usual steps and comes straight back, as a
/// bad price does.
pub fn spikes(values: &[f64]) -> Vec<usize> {
    const USUAL_STEPS: f64 = 10.0;
    let steps = differences(values);
    let [large] =
        quantiles(&steps.iter().map(|step| step.abs()).collect_vec(), [0.95]).unwrap_or_default();
    let is_spike = |pair: &[f64]| {
        large > 0.0
            && pair[0].abs() > USUAL_STEPS * large
            && (pair[0] + pair[1]).abs() < 0.2 * pair[0].abs()
    };
    steps.windows(2).positions(is_spike).map(|before| before + 1).collect()
}

/// Whether `later` is the same price as `earlier`, taken later in each period, as a close is beside
/// an open or a high. An exact copy of the next value is an outcome instead.
pub fn is_later_quote(later: &[f64], earlier: &[f64]) -> bool {
    let pull = |from: &[f64], to: &[f64]| {
        let gaps = from.iter().zip(to).map(|(from, to)| to - from).collect_vec();
        correlation(&gaps, &differences(from)).unwrap_or(0.0)
    };
    let is_copy =
        later.iter().zip(earlier.iter().skip(1)).filter(|(own, next)| own == next).count() * 10
            > later.len() * 9;
    !is_copy && pull(earlier, later) > 0.4 && pull(later, earlier).abs() < 0.2
}

/// Over how many periods neighbouring values share their moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    /// A shorter horizon is surely too short.
    pub least: usize,
    /// A horizon that is long enough.
    pub ample: usize,
}

impl Overlap {
    /// `None` if the values do not overlap.
    pub fn of(values: &[f64]) -> Option<Self> {
        const MOST_CLASSES: usize = 10;
        let are_classes = distinct(values, MOST_CLASSES)
            .is_some_and(|all| all.iter().all(|class| class.fract() == 0.0));
        if are_classes { Self::by_memory(values) } else { Self::of_sums(values) }
    }

    fn memory(values: &[f64]) -> Vec<f64> {
        autocorrelations(values, (values.len() / 3).min(LONGEST_WINDOW))
    }

    /// A sum over h periods gains one move and loses another each period, so its changes correlate
    /// −0.5 at lag h alone.
    fn of_sums(values: &[f64]) -> Option<Self> {
        let memory = Self::memory(&differences(values));
        let lowest = memory.iter().position_min_by(|a, b| a.total_cmp(b))?;
        let depth = -memory[lowest];
        let stands_alone = memory
            .iter()
            .enumerate()
            .all(|(lag, other)| lag == lowest || other.abs() < 0.6 * depth);
        let is_deep = depth > (3.5 / (values.len() as f64).sqrt()).max(0.35);
        (lowest > 0 && is_deep && stands_alone)
            .then_some(Self { least: lowest + 1, ample: lowest + 1 })
    }

    /// Signs or classes of such sums have lost their sizes, so all that shows is how long they stay
    /// alike.
    pub fn by_memory(values: &[f64]) -> Option<Self> {
        let memory = Self::memory(values);
        let fades_to =
            |level: f64| memory.iter().position(|&own| own < level).unwrap_or(memory.len()) + 1;
        let least = fades_to((3.5 / (values.len() as f64).sqrt()).max(0.2));
        // They fall to a fifth after about two thirds of the overlap.
        (least > 1).then(|| Self { least, ample: fades_to(0.02).clamp(least * 3 / 2, least * 3) })
    }
}

/// For how many rows each value is repeated, if that is regular, as when a monthly figure is filled
/// down a daily file.
pub fn repeats_for(values: &[f64]) -> Option<usize> {
    const FEWEST_RUNS: usize = 8;
    let runs = values.iter().dedup_with_count().map(|(count, _)| count as f64).collect_vec();
    let [short] =
        quantiles(&runs, [0.25]).filter(|&[short]| short >= 3.0 && runs.len() >= FEWEST_RUNS)?;
    let usual =
        runs.iter().filter(|&&run| (0.75 * short..=1.25 * short).contains(&run)).collect_vec();
    let longest = usual.iter().map(|&&run| run as usize).max();
    longest.filter(|_| usual.len() * 5 >= runs.len() * 3)
}
