use crate::stats::Spread;
use wide::f64x4;

/// Weighted means and centred cross-products. Centring keeps the digits that plain sums lose.
#[derive(Clone, Debug)]
pub struct Moments {
    weight: f64,
    variables: usize,
    /// The means, and then each variable's [`Self::products`], all padded to whole vectors.
    sums: Vec<[f64; LANES]>,
}

pub const LANES: usize = 4;

impl Moments {
    pub(super) fn empty(variables: usize) -> Self {
        let mut empty = Self { weight: 0.0, variables, sums: Vec::new() };
        empty.sums = vec![[0.0; LANES]; empty.start(variables)];
        empty
    }

    /// The vectors that hold a value of each variable.
    pub fn vectors(&self) -> usize {
        self.variables.div_ceil(LANES)
    }

    fn start(&self, variable: usize) -> usize {
        let vector = variable / LANES;
        let lane = variable % LANES;
        (variable + 1) * self.vectors()
            - LANES * vector * vector.saturating_sub(1) / 2
            - lane * vector
    }

    /// Adds a point of [`Self::vectors`] vectors, which is left holding its distance from the old
    /// means.
    #[inline(never)]
    pub(super) fn add(&mut self, point: &mut [[f64; LANES]], weight: f64) {
        let share = weight / (self.weight + weight);
        let (means, mut rest) = self.sums.split_at_mut(point.len());
        for (values, means) in point.iter_mut().zip(means) {
            let steps = f64x4::from(*values) - f64x4::from(*means);
            (*values, *means) =
                (steps.to_array(), (f64x4::from(*means) + steps * share).to_array());
        }
        for (variable, step) in point.as_flattened()[..self.variables].iter().enumerate() {
            let others = &point[variable / LANES..];
            let scaled = step * (self.weight * share);
            let (row, later) = rest.split_at_mut(others.len());
            for (products, &others) in row.iter_mut().zip(others) {
                *products = (f64x4::from(*products) + f64x4::from(others) * scaled).to_array();
            }
            rest = later;
        }
        self.weight += weight;
    }

    #[must_use]
    pub(super) fn merged(mut self, other: &Self) -> Self {
        if self.weight == 0.0 {
            return other.clone();
        }
        let (means, products) = other.sums.split_at(self.vectors());
        let own = self.sums[means.len()..].as_flattened_mut();
        own.iter_mut().zip(products.as_flattened()).for_each(|(own, more)| *own += more);
        self.add(&mut means.to_vec(), other.weight);
        self
    }

    fn with(&self, means: &[f64], product: impl Fn(usize, usize) -> f64) -> Self {
        let mut new = Self { weight: self.weight, ..Self::empty(means.len()) };
        new.sums.as_flattened_mut()[..means.len()].copy_from_slice(means);
        for a in 0..means.len() {
            let start = new.start(a) - a / LANES;
            (a..means.len()).for_each(|b| new.sums[start + b / LANES][b % LANES] = product(a, b));
        }
        new
    }

    /// Measured from zero and not from the means, for a fit without an intercept.
    #[must_use]
    pub fn about_zero(&self) -> Self {
        let means = self.means();
        self.with(&vec![0.0; means.len()], |a, b| {
            self.product(a, b) + self.weight * means[a] * means[b]
        })
    }

    /// Of these `variables` alone, in this order.
    #[must_use]
    pub fn of(&self, variables: &[usize]) -> Self {
        let means: Vec<f64> = variables.iter().map(|&variable| self.means()[variable]).collect();
        self.with(&means, |a, b| self.product(variables[a], variables[b]))
    }

    pub fn weight(&self) -> f64 {
        self.weight
    }

    pub fn means(&self) -> &[f64] {
        &self.sums.as_flattened()[..self.variables]
    }

    /// The products of `variable` with itself and each later one, from the vector that holds its
    /// own.
    pub fn products(&self, variable: usize) -> &[[f64; LANES]] {
        &self.sums[self.start(variable)..][..self.vectors() - variable / LANES]
    }

    pub fn product(&self, a: usize, b: usize) -> f64 {
        let first = a.min(b);
        let second = a.max(b);
        self.products(first)[second / LANES - first / LANES][second % LANES]
    }

    pub fn spread(&self, variable: usize) -> Spread {
        Spread {
            weight: self.weight,
            mean: self.means()[variable],
            squares: self.product(variable, variable),
        }
    }
}
