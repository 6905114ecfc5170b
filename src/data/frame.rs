use crate::time::{Calendar, Frequency, Moment, Period};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Which entity and period each row of a history stands for. Rows go by entity, then by
/// period.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub calendar: Calendar,
    /// A single series has one entity, with a blank name.
    pub entities: Vec<String>,
    /// Each entity's first row, then the number of rows.
    #[serde(with = "crate::bulk")]
    starts: Vec<u32>,
    #[serde(with = "crate::bulk")]
    periods: Vec<u32>,
}

impl Frame {
    /// A frame with a row for each of the `moments` of each entity, which are in order.
    pub fn new(frequency: Frequency, entities: Vec<String>, moments: &[Vec<Moment>]) -> Self {
        let calendar = Calendar::new(frequency, moments.concat());
        let mut starts = vec![0];
        let mut periods = Vec::new();
        for own in moments {
            if own == calendar.moments() {
                periods.extend(0..own.len() as u32);
            } else {
                periods.extend(own.iter().map(|&moment| calendar.period_of(moment) as u32).dedup());
            }
            starts.push(periods.len() as u32);
        }
        Self { calendar, entities, starts, periods }
    }

    /// Nameless entities that each have all of so many numbered `periods`.
    pub fn numbered(entities: usize, periods: usize) -> Self {
        Self {
            calendar: Calendar::new(Frequency::Undated, (0..periods as i64).map(Moment).collect()),
            entities: vec![String::new(); entities],
            starts: (0..=entities).map(|entity| (entity * periods) as u32).collect(),
            periods: (0..entities).flat_map(|_| 0..periods as u32).collect(),
        }
    }

    pub fn row_count(&self) -> usize {
        self.periods.len()
    }

    pub fn rows(&self, entity: usize) -> Range<usize> {
        self.starts[entity] as usize..self.starts[entity + 1] as usize
    }

    /// The entity's row for the period that holds `moment`, or else its next row.
    pub fn row_of(&self, entity: usize, moment: Moment) -> usize {
        let rows = self.rows(entity);
        let period = self.calendar.period_of(moment);
        let own = &self.periods[rows.clone()];
        let has_every_period = own.len() == self.calendar.len();
        rows.start
            + if has_every_period {
                period
            } else {
                own.partition_point(|&other| (other as Period) < period)
            }
    }

    pub fn period(&self, row: usize) -> Period {
        self.periods[row] as Period
    }

    pub fn moment(&self, row: usize) -> Moment {
        self.calendar.moments()[self.period(row)]
    }

    pub fn entity(&self, row: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= row) - 1
    }

    /// The rows in which the entity with the most `values` has one.
    pub fn fullest_series(&self, values: &[f64]) -> Vec<usize> {
        let present = |entity: usize| self.rows(entity).filter(|&row| !values[row].is_nan());
        present((0..self.entities.len()).max_by_key(|&entity| present(entity).count()).unwrap_or(0))
            .collect()
    }

    pub fn is_panel(&self) -> bool {
        self.entities.len() > 1
    }

    /// Each period's mean over the entities that have a value. Missing where none has.
    pub fn mean_by_period(&self, values: &[f64]) -> Vec<f64> {
        let mut totals = vec![(0.0, 0.0); self.calendar.len()];
        for (&period, value) in self.periods.iter().zip(values).filter(|(_, value)| !value.is_nan())
        {
            let (sum, count) = &mut totals[period as usize];
            *sum += value;
            *count += 1.0;
        }
        totals.into_iter().map(|(sum, count)| sum / count).collect()
    }
}
