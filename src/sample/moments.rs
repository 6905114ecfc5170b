use crate::stats::Spread;

/// Weighted means and centred cross-products. Centring keeps the digits that plain sums lose.
#[derive(Clone, Debug)]
pub struct Moments {
    weight: f64,
    means: Vec<f64>,
    /// The lower triangle, row by row.
    products: Vec<f64>,
}

impl Moments {
    pub(super) fn empty(variables: usize) -> Self {
        Self { weight: 0.0, means: vec![0.0; variables], products: vec![0.0; variables * (variables + 1) / 2] }
    }

    /// Adds a point. `values` is left holding its distance from the old means.
    pub(super) fn add(&mut self, values: &mut [f64], weight: f64) {
        let share = weight / (self.weight + weight);
        for (value, mean) in values.iter_mut().zip(&mut self.means) {
            *value -= *mean;
            *mean += *value * share;
        }
        let mut rest = self.products.as_mut_slice();
        for (index, step) in values.iter().enumerate() {
            let (row, later) = rest.split_at_mut(index + 1);
            let scaled = step * (self.weight * share);
            row.iter_mut().zip(&*values).for_each(|(product, other)| *product += scaled * other);
            rest = later;
        }
        self.weight += weight;
    }

    #[must_use]
    pub(super) fn merged(mut self, mut other: Self) -> Self {
        if self.weight == 0.0 {
            return other;
        }
        self.products.iter_mut().zip(&other.products).for_each(|(own, more)| *own += more);
        self.add(&mut other.means, other.weight);
        self
    }

    pub fn weight(&self) -> f64 {
        self.weight
    }

    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// The products of `variable` with each earlier one, and last with itself.
    pub fn products(&self, variable: usize) -> &[f64] {
        &self.products[variable * (variable + 1) / 2..][..=variable]
    }

    pub fn spread(&self, variable: usize) -> Spread {
        Spread { weight: self.weight, mean: self.means[variable], squares: self.products(variable)[variable] }
    }
}
