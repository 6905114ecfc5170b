//! A file's frequency, despite a few rows that do not keep to it.

use super::entries::{Entry, moments_of};
use super::numbers::Numbers;
use crate::data::reading::Reading;
use crate::time::{Frequency, Moment};
use crate::words::counted;
use itertools::Itertools;
use std::collections::HashMap;

/// The frequency of `entries`, which are in order. Rows that alone would make a slower file daily
/// are taken out.
#[inline(never)]
pub fn settle(
    entries: &mut Vec<Entry>,
    entities: usize,
    numbers: &mut [Numbers],
    precision: Frequency,
    reading: &mut Reading,
) -> Frequency {
    let whole = Frequency::of(&moments_of(entries, entities)).max(precision);
    if whole != Frequency::Daily {
        return whole;
    }
    let Some(frequency) =
        slower(entries, entities).or_else(|| fold_extra_rows(entries, entities, numbers, reading))
    else {
        return whole;
    };
    drop_partial_rows(entries, entities, frequency, reading);
    frequency
}

/// A download of weeks or months often ends with today's quote, so the last row has no say.
fn slower(entries: &[Entry], entities: usize) -> Option<Frequency> {
    const FEWEST_ROWS: usize = 7;
    let mut moments = moments_of(entries, entities);
    moments.iter_mut().for_each(|own| own.truncate(own.len().saturating_sub(1)));
    moments.iter().any(|own| own.len() >= FEWEST_ROWS).then_some(())?;
    Some(Frequency::of(&moments)).filter(|&frequency| frequency > Frequency::Daily)
}

/// Where the last period has two rows, the newer one stands for it.
fn drop_partial_rows(
    entries: &mut Vec<Entry>,
    entities: usize,
    frequency: Frequency,
    reading: &mut Reading,
) {
    let superseded = |own: &Vec<Moment>| {
        let [before, last] = *own.last_chunk()?;
        (frequency.bucket(before) == frequency.bucket(last)).then_some(before)
    };
    let superseded = moments_of(entries, entities).iter().map(superseded).collect_vec();
    let Some(&example) = superseded.iter().flatten().next() else { return };
    entries.retain(|entry| superseded[entry.entity as usize] != Some(entry.moment));
    let noun = frequency.noun();
    let example = Frequency::Daily.spoken(example);
    let text = format!(
        "The last {noun} has two rows. Kept the later one, and left out that of {example}."
    );
    reading.note_with_undo(text, "Read it as daily", "/spacing", "daily");
}

/// Between weekly or monthly prices there may be rows that hold only a dividend. Each is added to
/// its period's row.
fn fold_extra_rows(
    entries: &mut Vec<Entry>,
    entities: usize,
    numbers: &mut [Numbers],
    reading: &mut Reading,
) -> Option<Frequency> {
    let has_value = |column: &Numbers, entry: &Entry| !column.values[entry.row as usize].is_nan();
    let prices = numbers.iter().find(|column| {
        let filled = entries.iter().filter(|entry| has_value(column, entry)).count();
        filled < entries.len() && filled * 5 >= entries.len() * 2
    })?;
    let (main, extra): (Vec<Entry>, Vec<Entry>) =
        entries.iter().partition(|entry| has_value(prices, entry));
    let frequency = slower(&main, entities)?;
    let period = |entry: &Entry| {
        (entry.entity, entry.variable, entry.release, frequency.bucket(entry.moment))
    };
    let rows: HashMap<_, _> =
        main.iter().map(|entry| (period(entry), entry.row as usize)).collect();
    for (entry, &row) in extra.iter().filter_map(|entry| Some((entry, rows.get(&period(entry))?))) {
        for Numbers { values, .. } in numbers.iter_mut() {
            let both = [values[row], values[entry.row as usize]]
                .into_iter()
                .filter(|value| !value.is_nan());
            values[row] = both.reduce(|own, more| own + more).unwrap_or(f64::NAN);
        }
    }
    *entries = main;
    let count = counted(extra.len(), "row");
    let noun = frequency.noun();
    let text = format!(
        "Added what {count} between the prices hold, such as a dividend, to the row of the same \
         {noun}."
    );
    reading.note_with_undo(text, "Read it as daily", "/spacing", "daily");
    Some(frequency)
}
