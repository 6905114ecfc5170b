//! The triangular factor of a least-squares problem on centred columns, dropping columns as R's `lm` does.

use crate::sample::{Design, Moments};
use crate::stats::dot;
use itertools::izip;

/// A column is dropped if the part that earlier ones leave unexplained is below this share of its length.
const NEGLIGIBLE: f64 = 1e-7;
/// Cross-products square the problem's condition, so below this share of a column's variance they are not trusted.
const SMALLEST_PIVOT: f64 = 1e-6;

/// L with L·Lᵀ = XᵀX + penalties over the kept columns, and L⁻¹Xᵀy.
pub struct Factor {
    /// Positions of the kept columns.
    pub kept: Vec<usize>,
    /// L, row by row.
    lower: Vec<f64>,
    projected: Vec<f64>,
}

fn is_negligible(unexplained: f64, moments: &Moments, position: usize) -> bool {
    let spread = moments.spread(position);
    unexplained <= NEGLIGIBLE * NEGLIGIBLE * (spread.squares + spread.weight * spread.mean * spread.mean)
}

impl Factor {
    fn with_room(columns: usize) -> Self {
        Self {
            kept: Vec::with_capacity(columns),
            lower: Vec::with_capacity(columns * (columns + 1) / 2),
            projected: Vec::new(),
        }
    }

    /// By Cholesky's method. `None` if the columns are too nearly collinear for it.
    pub fn from_moments(moments: &Moments, penalties: &[f64]) -> Option<Self> {
        let mut factor = Self::with_room(penalties.len());
        for (position, &penalty) in penalties.iter().enumerate() {
            let products = moments.products(position);
            let total = products[position] + penalty;
            if penalty == 0.0 && is_negligible(total, moments, position) {
                continue;
            }
            let row = factor.forward(factor.kept.iter().map(|&earlier| products[earlier]));
            let unexplained = total - dot(&row, &row);
            if unexplained < SMALLEST_PIVOT * total {
                return None;
            }
            if penalty > 0.0 || !is_negligible(unexplained, moments, position) {
                factor.push(position, &row, unexplained);
            }
        }
        let with_label = moments.products(penalties.len());
        factor.projected = factor.forward(factor.kept.iter().map(|&position| with_label[position]));
        Some(factor)
    }

    /// By QR on the rows themselves: Gram–Schmidt, twice over to keep every digit.
    pub fn from_rows(design: &Design, moments: &Moments, penalties: &[f64]) -> Self {
        let count = penalties.len();
        let padding = if penalties.iter().any(|&penalty| penalty > 0.0) { count } else { 0 };
        // A penalty is one more row, holding its root.
        let column = |position: usize, values: &[f64]| -> Vec<f64> {
            let centred = values
                .iter()
                .zip(&design.weights)
                .map(|(value, weight)| (value - moments.means()[position]) * weight.sqrt());
            centred.chain((0..padding).map(|row| if row == position { penalties[row].sqrt() } else { 0.0 })).collect()
        };
        let (mut factor, mut basis) = (Self::with_room(count), Vec::new());
        for (position, &penalty) in penalties.iter().enumerate() {
            let mut rest = column(position, design.feature(position));
            let row = project_out(&basis, &mut rest);
            let unexplained = dot(&rest, &rest);
            if penalty > 0.0 || !is_negligible(unexplained, moments, position) {
                factor.push(position, &row, unexplained);
                basis.push(rest.iter().map(|value| value / unexplained.sqrt()).collect());
            }
        }
        factor.projected = project_out(&basis, &mut column(count, &design.labels));
        factor
    }

    fn push(&mut self, position: usize, row: &[f64], unexplained: f64) {
        self.kept.push(position);
        self.lower.extend(row);
        self.lower.push(unexplained.sqrt());
    }

    fn row(&self, index: usize) -> &[f64] {
        &self.lower[index * (index + 1) / 2..][..=index]
    }

    /// L⁻¹·values.
    pub fn forward(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut solved = Vec::with_capacity(self.kept.len());
        for (index, value) in values.enumerate() {
            let row = self.row(index);
            solved.push((value - dot(row, &solved)) / row[index]);
        }
        solved
    }

    /// L⁻ᵀ·values.
    pub fn backward(&self, mut values: Vec<f64>) -> Vec<f64> {
        for index in (0..values.len()).rev() {
            let row = self.row(index);
            let solved = values[index] / row[index];
            values[index] = solved;
            values[..index].iter_mut().zip(row).for_each(|(value, entry)| *value -= entry * solved);
        }
        values
    }

    /// One for each kept column.
    pub fn slopes(&self) -> Vec<f64> {
        self.backward(self.projected.clone())
    }
}

/// Removes from `vector` its part along each unit vector of `basis`, and returns the sizes of those parts.
fn project_out(basis: &[Vec<f64>], vector: &mut [f64]) -> Vec<f64> {
    let mut sizes = vec![0.0; basis.len()];
    for _ in 0..2 {
        for (size, unit) in izip!(&mut sizes, basis) {
            let along = dot(unit, vector);
            *size += along;
            vector.iter_mut().zip(unit).for_each(|(value, unit)| *value -= along * unit);
        }
    }
    sizes
}
