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

    /// Measured from zero and not from the means, for a fit without an intercept.
    #[must_use]
    pub fn about_zero(mut self) -> Self {
        let (means, weight) = (vec![0.0; self.means.len()], self.weight);
        let old = std::mem::replace(&mut self.means, means);
        let pairs = (0..old.len()).flat_map(|row| (0..=row).map(move |column| (row, column)));
        self.products
            .iter_mut()
            .zip(pairs)
            .for_each(|(product, (row, column))| *product += weight * old[row] * old[column]);
        self
    }

    /// Of these `variables` alone, in this order.
    #[must_use]
    pub fn of(&self, variables: &[usize]) -> Self {
        let row = |index: usize| {
            variables[..=index]
                .iter()
                .map(move |&other| self.products(other.max(variables[index]))[other.min(variables[index])])
        };
        Self {
            weight: self.weight,
            means: variables.iter().map(|&variable| self.means[variable]).collect(),
            products: (0..variables.len()).flat_map(row).collect(),
        }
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
