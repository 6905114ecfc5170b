//! The triangular factor of a least-squares problem on centred columns, dropping columns as R's
//! `lm` does.

use crate::sample::{Design, LANES, Moments};
use crate::stats::dot;
use itertools::izip;
use wide::f64x4;

/// A column is dropped if the part that earlier ones leave unexplained is below this share of its
/// length.
const NEGLIGIBLE: f64 = 1e-7;
/// Cross-products square the problem's condition, so below this share of a column's variance they
/// are not trusted.
const SMALLEST_PIVOT: f64 = 1e-6;

/// L with L·Lᵀ = XᵀX + penalties over the kept columns, and L⁻¹Xᵀy.
pub struct Factor {
    /// Positions of the kept columns.
    pub kept: Vec<usize>,
    /// L column by column, each with an entry for every position. The label's entries are L⁻¹Xᵀy.
    lower: Vec<[f64; LANES]>,
    /// In one column.
    vectors: usize,
    label: usize,
}

fn is_negligible(unexplained: f64, moments: &Moments, position: usize) -> bool {
    let spread = moments.spread(position);
    unexplained
        <= NEGLIGIBLE * NEGLIGIBLE * (spread.squares + spread.weight * spread.mean * spread.mean)
}

impl Factor {
    fn with_room(moments: &Moments) -> Self {
        let label = moments.means().len() - 1;
        let vectors = moments.vectors();
        Self {
            kept: Vec::with_capacity(label),
            lower: vec![[0.0; LANES]; label * vectors],
            vectors,
            label,
        }
    }

    /// By Cholesky's method. `None` if the columns are too nearly collinear for it.
    #[inline(never)]
    pub fn from_moments(moments: &Moments, penalties: &[f64]) -> Option<Self> {
        let mut factor = Self::with_room(moments);
        for (position, &penalty) in penalties.iter().enumerate() {
            let first = position / LANES;
            let lane = position % LANES;
            let products = moments.products(position);
            let total = products[0][lane] + penalty;
            if penalty == 0.0 && is_negligible(total, moments, position) {
                continue;
            }
            let (earlier, later) = factor.lower.split_at_mut(factor.kept.len() * factor.vectors);
            let column = &mut later[first..factor.vectors];
            for (vector, entries, &products) in izip!(first..factor.vectors, &mut *column, products)
            {
                let mut left = f64x4::from(products);
                let mut start = 0;
                while let Some(&others) = earlier.get(start + vector) {
                    left -= f64x4::from(others) * earlier[start + first][lane];
                    start += factor.vectors;
                }
                *entries = left.to_array();
            }
            let unexplained = column[0][lane] + penalty;
            if unexplained < SMALLEST_PIVOT * total {
                return None;
            }
            if penalty > 0.0 || !is_negligible(unexplained, moments, position) {
                let root = unexplained.sqrt();
                column
                    .iter_mut()
                    .for_each(|entries| *entries = (f64x4::from(*entries) / root).to_array());
                column[0][lane] = root;
                factor.kept.push(position);
            }
        }
        Some(factor)
    }

    /// By QR on the rows themselves: Gram–Schmidt, twice over to keep every digit.
    #[inline(never)]
    pub fn from_rows(design: &Design, moments: &Moments, penalties: &[f64]) -> Self {
        let count = penalties.len();
        let padding = if penalties.iter().any(|&penalty| penalty > 0.0) { count } else { 0 };
        // A penalty is one more row, holding its root.
        let column = |position: usize, values: &[f64]| -> Vec<f64> {
            let centred = values
                .iter()
                .zip(&design.weights)
                .map(|(value, weight)| (value - moments.means()[position]) * weight.sqrt());
            centred
                .chain(
                    (0..padding)
                        .map(|row| if row == position { penalties[row].sqrt() } else { 0.0 }),
                )
                .collect()
        };
        let mut factor = Self::with_room(moments);
        let mut basis = Vec::new();
        for (position, &penalty) in penalties.iter().enumerate() {
            let mut rest = column(position, design.feature(position));
            let row = project_out(&basis, &mut rest);
            let unexplained = dot(&rest, &rest);
            if penalty > 0.0 || !is_negligible(unexplained, moments, position) {
                factor.set_row(position, row.into_iter().chain([unexplained.sqrt()]));
                factor.kept.push(position);
                basis.push(rest.iter().map(|value| value / unexplained.sqrt()).collect());
            }
        }
        factor.set_row(count, project_out(&basis, &mut column(count, &design.labels)));
        factor
    }

    fn set_row(&mut self, position: usize, entries: impl IntoIterator<Item = f64>) {
        let columns = self.lower.chunks_mut(self.vectors);
        columns
            .zip(entries)
            .for_each(|(column, entry)| column.as_flattened_mut()[position] = entry);
    }

    fn entry(&self, position: usize, column: usize) -> f64 {
        self.lower.as_flattened()[column * self.vectors * LANES + position]
    }

    /// L⁻¹·values.
    pub fn forward(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut values: Vec<f64> = values.collect();
        for (index, &position) in self.kept.iter().enumerate() {
            values[index] /= self.entry(position, index);
            let solved = values[index];
            let rest = values.iter_mut().zip(&self.kept).skip(index + 1);
            rest.for_each(|(value, &later)| *value -= self.entry(later, index) * solved);
        }
        values
    }

    /// L⁻ᵀ·values.
    pub fn backward(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (index, &position) in self.kept.iter().enumerate().rev() {
            values[index] /= self.entry(position, index);
            let solved = values[index];
            let rest = values[..index].iter_mut().enumerate();
            rest.for_each(|(earlier, value)| *value -= self.entry(position, earlier) * solved);
        }
        values
    }

    /// One for each kept column.
    pub fn slopes(&self) -> Vec<f64> {
        self.backward((0..self.kept.len()).map(|column| self.entry(self.label, column)).collect())
    }
}

/// Removes from `vector` its part along each unit vector of `basis`, and returns the sizes of those
/// parts.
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
