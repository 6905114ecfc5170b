//! Weeks and months that are numbered otherwise than the calendar's.

use super::date::{LATEST_SHORT_YEAR, Order, Written};
use crate::data::reading::Reading;
use crate::time::Frequency;
use itertools::Itertools;
use std::collections::BTreeMap;

/// American weeks start on Sunday, and have a 53rd in other years than ISO's.
pub fn settle_weeks(cells: &mut Vec<Option<Written>>, reading: &mut Reading) {
    let is_impossible = |week: &Written| {
        week.precision == Frequency::Weekly && week.local(Order::Month, LATEST_SHORT_YEAR).is_none()
    };
    if cells.iter().flatten().any(is_impossible)
        && let Some(moved) =
            cells.iter().map(|week| Some(Some(week.as_ref()?.as_sunday_week()?))).collect()
    {
        reading.note(
            "The weeks are numbered from Sunday, as in the United States. Each is dated by its \
             Monday.",
        );
        *cells = moved;
    }
}

/// The month in which a year starts, if its twelve come in a round.
fn first_month(months: &[i32]) -> Option<i32> {
    let follow = |step: i32| months.iter().tuple_windows().all(|(a, b)| (b - a - step) % 12 == 0);
    [(1, months.first()), (-1, months.last())]
        .into_iter()
        .find(|&(step, _)| follow(step))?
        .1
        .copied()
}

/// A fiscal year lists its months from one other than January. It is named after the calendar year
/// that holds the most of them, or the later of two.
pub fn settle_fiscal_years(cells: &mut [Option<Written>], reading: &mut Reading) {
    let mut years = BTreeMap::<_, Vec<_>>::new();
    for date in cells
        .iter()
        .flatten()
        .filter(|date| date.precision <= Frequency::Monthly && date.precision != Frequency::Weekly)
    {
        let months = years.entry(date.year).or_default();
        if !months.contains(&date.month) && months.len() < 12 {
            months.push(date.month);
        }
    }
    let starts = years
        .values()
        .filter(|months| months.len() == 12)
        .map(|months| first_month(months))
        .collect_vec();
    let Some(start) = starts
        .iter()
        .all_equal_value()
        .ok()
        .copied()
        .flatten()
        .filter(|&start| start > 1 && starts.len() > 1)
    else {
        return;
    };
    for date in cells.iter_mut().flatten().filter(|date| date.precision != Frequency::Yearly) {
        date.year += i32::from(date.month < start) - i32::from(start >= 7);
    }
    let side = if start >= 7 { "ends" } else { "starts" };
    reading.note(format!(
        "Each year's months start at month {start}, so it is a fiscal year. It was taken to be \
         named after the year in which it {side}."
    ));
}
