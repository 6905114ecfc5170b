//! A mistyped year, which puts one row far from all the others.

use super::entries::Entry;
use super::table::Table;
use crate::data::reading::Reading;
use crate::stats::median;
use crate::time::DAY;
use itertools::Itertools;

/// At each end. More than that are a stretch of data.
const MOST_STRAYS: usize = 2;
const FEWEST_ROWS: usize = 20;

/// Drops each such row and names it. `entries` are in the order of the file, and `column` holds
/// their dates.
pub fn leave_out(entries: &mut Vec<Entry>, table: &Table, column: usize, reading: &mut Reading) {
    if entries.len() < FEWEST_ROWS {
        return;
    }
    let moments = || entries.iter().map(|entry| entry.moment.0);
    let first = moments().k_smallest(MOST_STRAYS + 1).max().unwrap_or(0);
    let last = moments().k_largest(MOST_STRAYS + 1).min().unwrap_or(0);
    let gaps =
        moments().tuple_windows().map(|(a, b)| (b - a).abs()).filter(|&gap| gap > 0).take(200);
    let usual_gap = median(&gaps.map(|gap| gap as f64).collect_vec()).unwrap_or(0.0) as i64;
    let is_stray = |&index: &usize| {
        let moment = entries[index].moment.0;
        let distance = (first - moment).max(moment - last);
        let interrupts = || {
            let neighbours = index.checked_sub(1).and_then(|before| entries.get(before..index + 2));
            neighbours.is_some_and(|three| {
                (three[2].moment.0 - three[0].moment.0).abs() <= (5 * usual_gap).max(7 * DAY)
            })
        };
        distance > (25 * 365 * DAY).max(100 * usual_gap)
            || (distance > (300 * DAY).max(20 * usual_gap) && interrupts())
    };
    for index in (0..entries.len()).filter(is_stray).collect_vec().into_iter().rev() {
        let place = table.place(entries.remove(index).row as usize, column);
        let text = format!(
            "{place} lies far from every other date, so its row is left out. Correct it if it is \
             mistyped."
        );
        reading.note_with_undo(text, "Keep such rows", "/keep_stray_dates", true);
    }
}
