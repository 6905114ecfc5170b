//! The moments of a window in time that does not grow with its length, when windows follow each
//! other.
//!
//! A window is cut at the roundest period inside it. Its later part is summed forwards from there
//! and its earlier part backwards, and the next window reuses both. Nothing is subtracted, so an
//! outlier that has left the window leaves no trace. The order of additions depends on the window
//! alone, so the result is the same to the last bit whatever was asked before, and on whichever
//! worker.

use super::{LANES, Moments, Sample};
use crate::time::Period;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Default)]
pub(super) struct RunningSums(RefCell<BTreeMap<Vec<usize>, Cursors>>);

#[derive(Default)]
struct Cursors {
    forwards: Cursor,
    backwards: Cursor,
    /// Room for a row's values.
    point: Vec<[f64; LANES]>,
}

/// Sums over growing distances from one period.
#[derive(Default)]
struct Cursor {
    origin: Period,
    saved: Vec<(usize, Moments)>,
}

impl RunningSums {
    /// The moments of `columns` and then the label, over `window`.
    pub fn over(&self, sample: &Sample, columns: &[usize], window: &Range<Period>) -> Moments {
        const MOST_NUMBERS: usize = 500_000;
        let mut by_columns = self.0.borrow_mut();
        if !by_columns.contains_key(columns) {
            if by_columns.keys().map(|key| (key.len() + 4).pow(2)).sum::<usize>() > MOST_NUMBERS {
                by_columns.clear();
            }
            by_columns.insert(columns.to_vec(), Cursors::default());
        }
        let Cursors { forwards, backwards, point } =
            by_columns.get_mut(columns).expect("inserted above");
        let variables = columns.len() + 1;
        point.resize(variables.div_ceil(LANES), [0.0; LANES]);
        let mut add = |moments: &mut Moments, period: Period| {
            for row in sample.rows(&(period..period + 1)) {
                sample.add_row(moments, columns, row, (sample.labels[row], 1.0), point);
            }
        };
        let anchored = sample.rows(&(0..window.start)).is_empty();
        let cut = if anchored { window.start } else { roundest(window) };
        let later = forwards
            .reach(cut, window.end - cut, variables, false, |sums, step| add(sums, cut + step));
        if anchored {
            return later.clone();
        }
        let earlier = backwards.reach(cut, cut - window.start, variables, true, |sums, step| {
            add(sums, cut - 1 - step)
        });
        earlier.clone().merged(later)
    }
}

/// The period in `start + 1 ..= end` that the highest power of two divides.
fn roundest(window: &Range<Period>) -> Period {
    let shift = (window.start ^ window.end).ilog2();
    window.end >> shift << shift
}

impl Cursor {
    /// The sums over the first `distance` steps. Where later distances will be `shrinking`,
    /// sums are saved at halving intervals on the way.
    fn reach(
        &mut self,
        origin: Period,
        distance: usize,
        variables: usize,
        shrinking: bool,
        mut add: impl FnMut(&mut Moments, usize),
    ) -> &Moments {
        self.saved.retain(|&(reached, _)| origin == self.origin && reached <= distance);
        self.origin = origin;
        let (mut reached, mut sums) =
            self.saved.pop().unwrap_or_else(|| (0, Moments::empty(variables)));
        while reached < distance {
            let mut next = distance;
            if shrinking {
                self.saved.push((reached, sums.clone()));
                next = reached + (distance - reached).div_ceil(2);
            }
            (reached..next).for_each(|step| add(&mut sums, step));
            reached = next;
        }
        self.saved.push((reached, sums));
        &self.saved[self.saved.len() - 1].1
    }
}

impl Sample {
    /// `point` is room for the row's values.
    pub(super) fn add_row(
        &self,
        moments: &mut Moments,
        columns: &[usize],
        row: usize,
        (label, weight): (f64, f64),
        point: &mut [[f64; LANES]],
    ) {
        let features = self.features_of(row);
        let values = point.as_flattened_mut();
        values.iter_mut().zip(columns).for_each(|(value, &column)| *value = features[column]);
        values[columns.len()] = label;
        moments.add(point, weight);
    }
}
