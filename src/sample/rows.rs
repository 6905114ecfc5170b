use super::fingerprint::Prints;
use super::past::OwnPast;
use super::running::RunningSums;
use super::{Cells, Past, Scale, Train};
use crate::split::overlap::Reach;
use crate::time::{Period, Periods};
use ndarray::Array2;
use std::ops::Range;
use std::rc::Rc;

/// The usable rows, by period and then by entity. Models never see one whole: they get a [`Train`].
pub struct Sample {
    pub(super) features: Array2<f64>,
    pub(super) labels: Vec<f64>,
    pub(super) unchanged: Vec<f64>,
    pub(super) entities: Vec<u32>,
    pub(super) entity_count: usize,
    pub(super) periods: Vec<u32>,
    pub(super) names: Vec<String>,
    pub(super) all_columns: Rc<[usize]>,
    pub(super) reach: Reach,
    /// Each period's first row, then the number of rows.
    starts: Vec<u32>,
    pub(super) sums: RunningSums,
    pub(super) prints: Prints,
    /// `None` if the labels are not in the units of a series, as ranks are not.
    pub(super) past: Option<OwnPast>,
    /// Set only by the deliberate leak of scaling on all rows.
    pub(super) fixed_scales: Option<Vec<Scale>>,
}

impl Sample {
    /// The `(period, entity, cell)` of `rows` are in order.
    pub(super) fn gather(
        cells: &Cells,
        rows: &[(Period, usize, usize)],
        names: Vec<String>,
        period_count: usize,
        reach: Reach,
    ) -> Self {
        let mut starts = vec![0; period_count + 1];
        rows.iter().for_each(|&(period, _, _)| starts[period + 1] += 1);
        (0..period_count).for_each(|period| starts[period + 1] += starts[period]);
        let pick = |values: &[f64]| rows.iter().map(|&(_, _, cell)| values[cell]).collect();
        Self {
            features: Array2::from_shape_fn((rows.len(), names.len()), |(row, column)| {
                cells.features[column][rows[row].2]
            }),
            labels: pick(&cells.labels),
            unchanged: pick(&cells.unchanged),
            entities: rows.iter().map(|&(_, entity, _)| entity as u32).collect(),
            entity_count: rows.iter().map(|&(_, entity, _)| entity + 1).max().unwrap_or(0),
            periods: rows.iter().map(|&(period, _, _)| period as u32).collect(),
            prints: Prints::new(names.len()),
            all_columns: (0..names.len()).collect(),
            names,
            reach,
            starts,
            sums: RunningSums::default(),
            fixed_scales: None,
            past: None,
        }
    }

    /// From the first period with a row to the last.
    pub fn span(&self) -> Option<Range<Period>> {
        Some(*self.periods.first()? as Period..*self.periods.last()? as Period + 1)
    }

    pub fn period_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Roughly how many numbers it holds.
    pub fn size(&self) -> usize {
        self.labels.len() * (self.names.len() + 4)
            + self.starts.len()
            + self.past.as_ref().map_or(0, |past| past.known.len())
    }

    pub fn everything(&self) -> Periods {
        self.span().unwrap_or_default().into()
    }

    pub(super) fn rows(&self, periods: &Range<Period>) -> Range<usize> {
        self.starts[periods.start] as usize..self.starts[periods.end] as usize
    }

    pub(super) fn features_of(&self, row: usize) -> &[f64] {
        &self.features.as_slice().unwrap_or_default()[row * self.names.len()..][..self.names.len()]
    }

    pub(super) fn past_of(&self, row: usize) -> Option<Past<'_>> {
        Some(self.past.as_ref()?.at(self.periods[row] as Period, self.entities[row] as usize))
    }

    pub fn row_count(&self, periods: &Periods) -> usize {
        periods.stretches().iter().map(|stretch| self.rows(stretch).len()).sum()
    }

    /// Each row's period and entity, and then its label, its no-change forecast and its features,
    /// and its past.
    pub fn each_row(&self, mut take: impl FnMut(Period, usize, &[f64], Option<Past>)) {
        for (row, features) in self.features.rows().into_iter().enumerate() {
            let numbers: Vec<f64> =
                [self.labels[row], self.unchanged[row]].iter().chain(features).copied().collect();
            take(
                self.periods[row] as Period,
                self.entities[row] as usize,
                &numbers,
                self.past_of(row),
            );
        }
    }

    pub fn rows_by_period(&self) -> Vec<u32> {
        self.starts.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    /// Each row's label, and the last label that was known at the time.
    pub fn labels_and_last(&self) -> [&[f64]; 2] {
        [&self.labels, &self.unchanged]
    }

    /// A deliberate leak: every model now standardises with what all rows say, test rows included.
    pub fn scale_on_all_rows(&mut self) {
        self.fixed_scales = Some(Train::new(self, self.everything()).scales());
    }
}
