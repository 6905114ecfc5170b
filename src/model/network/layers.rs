//! A multi-layer perceptron's arithmetic, in f32 vectors. A step allocates nothing.
//!
//! Matrices lie row by row, with a row for each example and its units along the vectors. Units are
//! padded to whole vectors and rows to whole tiles. The padding stays zero, because no gradient
//! reaches it.

use super::products::{LANES, TILE, multiply, multiply_transposed, transpose};
use crate::random::Stream;
use bytemuck::{cast_slice, cast_slice_mut};
use itertools::izip;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use wide::f32x8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    #[default]
    Relu,
    Tanh,
}

impl Activation {
    fn apply(self, x: f32x8) -> f32x8 {
        if self == Self::Relu {
            return x.fast_max(f32x8::ZERO);
        }
        // Lambert's continued fraction, within 1e-4. Plain arithmetic gives the same bits on every
        // machine.
        let x = x.fast_max(f32x8::splat(-4.97)).fast_min(f32x8::splat(4.97));
        let square = x * x;
        x * (((square + 378.0) * square + 17_325.0) * square + 135_135.0)
            / (((square * 28.0 + 3150.0) * square + 62_370.0) * square + 135_135.0)
    }

    /// A gradient passed back through a unit that gave `output`.
    fn pass_back(self, gradient: f32x8, output: f32x8) -> f32x8 {
        if self == Self::Relu {
            gradient & output.simd_gt(f32x8::ZERO)
        } else {
            gradient * (f32x8::ONE - output * output)
        }
    }
}

/// A hidden layer's place among the parameters: a row of weights for each input, then the biases.
#[derive(Clone, Copy)]
struct Dense {
    start: usize,
    inputs: usize,
    /// Without the padding of the features.
    used: usize,
    /// In vectors.
    width: usize,
}

impl Dense {
    fn size(self) -> usize {
        (self.inputs + 1) * self.width
    }
}

#[derive(Clone)]
pub struct Layers {
    activation: Activation,
    hidden: Vec<Dense>,
    /// The hidden layers, then the output's weights, and its bias in the first lane of the last
    /// vector.
    pub parameters: Vec<f32x8>,
}

/// Room for one batch.
pub struct Batch {
    pub inputs: Vec<f32>,
    pub outputs: Vec<f32>,
    activations: Vec<Vec<f32x8>>,
    deltas: Vec<Vec<f32x8>>,
    transposed: Vec<f32x8>,
    pub gradient: Vec<f32x8>,
}

impl Layers {
    /// With Glorot's uniform weights and no bias. There is at least one hidden layer.
    pub fn new(
        features: usize,
        units: &[usize],
        activation: Activation,
        stream: &mut Stream,
    ) -> Self {
        let mut hidden = Vec::new();
        let mut parameters = Vec::<f32x8>::new();
        let mut fill = |rows: &mut [f32], stride: usize, inputs: usize, outputs: usize| {
            let bound = (6.0 / (inputs + outputs) as f32).sqrt();
            rows.chunks_mut(stride)
                .take(inputs)
                .flat_map(|row| &mut row[..outputs])
                .for_each(|weight| *weight = bound * (2.0 * stream.random::<f32>() - 1.0));
        };
        let mut real = features;
        let mut padded = features.max(1).next_multiple_of(TILE);
        for &count in units {
            let used = if hidden.is_empty() { features.max(1) } else { padded };
            let layer = Dense {
                start: parameters.len(),
                inputs: padded,
                used,
                width: count.div_ceil(LANES),
            };
            parameters.resize(layer.start + layer.size(), f32x8::ZERO);
            fill(cast_slice_mut(&mut parameters[layer.start..]), layer.width * LANES, real, count);
            (real, padded) = (count, layer.width * LANES);
            hidden.push(layer);
        }
        let start = parameters.len();
        parameters.resize(start + padded / LANES + 1, f32x8::ZERO);
        fill(cast_slice_mut(&mut parameters[start..]), 1, real, 1);
        Self { activation, hidden, parameters }
    }

    /// The length of a row of inputs.
    pub fn stride(&self) -> usize {
        self.hidden[0].inputs
    }

    pub fn batch(&self, rows: usize) -> Batch {
        let rows = rows.next_multiple_of(TILE);
        let activations: Vec<_> =
            self.hidden.iter().map(|layer| vec![f32x8::ZERO; rows * layer.width]).collect();
        let gradient = vec![f32x8::ZERO; self.parameters.len()];
        Batch {
            inputs: vec![0.0; rows * self.stride()],
            outputs: vec![0.0; rows],
            deltas: activations.clone(),
            activations,
            transposed: gradient.clone(),
            gradient,
        }
    }

    /// The last hidden layer's index and width, and where the output's weights start.
    fn top(&self) -> (usize, usize, usize) {
        let last = self.hidden[self.hidden.len() - 1];
        (self.hidden.len() - 1, last.width, last.start + last.size())
    }

    /// Sets the first `rows` outputs from as many inputs.
    pub fn forward(&self, batch: &mut Batch, rows: usize) {
        let rows = rows.next_multiple_of(TILE);
        for (index, layer) in self.hidden.iter().enumerate() {
            let (below, own) = batch.activations.split_at_mut(index);
            let inputs = below.last().map_or(batch.inputs.as_slice(), |below| cast_slice(below));
            let out = &mut own[0][..rows * layer.width];
            let (weights, bias) =
                self.parameters[layer.start..][..layer.size()].split_at(layer.inputs * layer.width);
            multiply(
                inputs,
                layer.inputs,
                &weights[..layer.used * layer.width],
                layer.width,
                Some(bias),
                out,
            );
            out.iter_mut().for_each(|unit| *unit = self.activation.apply(*unit));
        }
        let (last, width, start) = self.top();
        let (weights, bias) = self.parameters[start..].split_at(width);
        for (output, row) in
            batch.outputs[..rows].iter_mut().zip(batch.activations[last].chunks_exact(width))
        {
            // Added in one fixed order, which a vector's own sum does not promise.
            let [a, b, c, d, e, f, g, h] = row
                .iter()
                .zip(weights)
                .fold(bias[0], |sum, (&unit, &weight)| sum + unit * weight)
                .to_array();
            *output = ((a + e) + (b + f)) + ((c + g) + (d + h));
        }
    }

    /// Sets the gradient, once the first `rows` outputs have been replaced by the loss's slope in
    /// each.
    #[inline(never)]
    pub fn backward(&self, batch: &mut Batch, rows: usize) {
        let padded = rows.next_multiple_of(TILE);
        let (last, width, start) = self.top();
        batch.outputs[rows..padded].fill(0.0);
        let weights = &self.parameters[start..][..width];
        let (of_weights, of_bias) = batch.gradient[start..].split_at_mut(width);
        of_weights.fill(f32x8::ZERO);
        cast_slice_mut::<_, f32>(of_bias)[0] = batch.outputs[..rows].iter().sum();
        for (&slope, units, deltas) in izip!(
            &batch.outputs[..padded],
            batch.activations[last].chunks_exact(width),
            batch.deltas[last].chunks_exact_mut(width)
        ) {
            for (&unit, delta, &weight, sum) in izip!(units, deltas, weights, &mut *of_weights) {
                *sum += unit * slope;
                *delta = self.activation.pass_back(weight * slope, unit);
            }
        }
        for (index, layer) in self.hidden.iter().enumerate().rev() {
            let (lower, own) = batch.deltas.split_at_mut(index);
            let deltas = &own[0][..padded * layer.width];
            let below = index.checked_sub(1).map(|below| &batch.activations[below]);
            let (of_weights, of_bias) = batch.gradient[layer.start..][..layer.size()]
                .split_at_mut(layer.inputs * layer.width);
            multiply_transposed(
                below.map_or(batch.inputs.as_slice(), |below| cast_slice(below)),
                deltas,
                layer.width,
                of_weights,
            );
            of_bias.iter_mut().enumerate().for_each(|(column, sum)| {
                *sum =
                    deltas.chunks_exact(layer.width).fold(f32x8::ZERO, |sum, row| sum + row[column])
            });
            let (Some(below), Some(lower)) = (below, lower.last_mut()) else { break };
            let transposed = &mut batch.transposed[..layer.inputs * layer.width];
            let width = layer.inputs / LANES;
            transpose(
                cast_slice(&self.parameters[layer.start..][..transposed.len()]),
                layer.width,
                cast_slice_mut(transposed),
            );
            multiply(cast_slice(deltas), layer.width * LANES, transposed, width, None, lower);
            lower[..padded * width]
                .iter_mut()
                .zip(below)
                .for_each(|(delta, &unit)| *delta = self.activation.pass_back(*delta, unit));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    #[test]
    fn gradients_match_finite_differences() {
        for (activation, units) in [
            (Activation::Tanh, vec![11, 5]),
            (Activation::Relu, vec![9]),
            (Activation::Relu, vec![6, 10, 3]),
        ] {
            let mut stream = Seed::new(2).stream();
            let mut layers = Layers::new(3, &units, activation, &mut stream);
            // Biases and padding too, so that no unit sits on the corner of its ReLU.
            cast_slice_mut::<_, f32>(&mut layers.parameters)
                .iter_mut()
                .for_each(|weight| *weight += 0.2 * (stream.random::<f32>() - 0.5));
            let mut batch = layers.batch(7);
            batch
                .inputs
                .chunks_mut(layers.stride())
                .for_each(|row| row[..3].fill_with(|| 2.0 * stream.random::<f32>() - 1.0));
            let mut loss = |layers: &Layers| {
                layers.forward(&mut batch, 7);
                batch
                    .outputs
                    .iter_mut()
                    .zip(0_u8..)
                    .for_each(|(output, label)| *output -= f32::from(label) / 7.0);
                layers.backward(&mut batch, 7);
                (
                    batch.outputs[..7]
                        .iter()
                        .map(|&error| f64::from(error).powi(2) / 2.0)
                        .sum::<f64>(),
                    batch.gradient.clone(),
                )
            };
            let (here, gradient) = loss(&layers);
            for (index, &want) in cast_slice::<_, f32>(&gradient)
                .iter()
                .enumerate()
                .take((gradient.len() - 1) * LANES + 1)
            {
                let [up, down] = [2e-4, -2e-4].map(|step| {
                    let mut moved = layers.clone();
                    cast_slice_mut::<_, f32>(&mut moved.parameters)[index] += step;
                    loss(&moved).0
                });
                // A step may cross the corner of a ReLU on one side, and then only the other side's
                // slope holds.
                let slopes = [up - here, here - down].map(|rise| (rise / 2e-4) as f32);
                let matches = |got: &f32| (got - want).abs() < 0.005 + 0.005 * want.abs();
                assert!(
                    slopes.iter().any(matches),
                    "{activation:?} parameter {index}: {slopes:?} against {want}"
                );
            }
        }
    }

    #[test]
    fn the_fast_tanh_is_tanh() {
        for x in (-800_i16..800).map(|step| f32::from(step) / 100.0) {
            assert!(
                (Activation::Tanh.apply(f32x8::splat(x)).to_array()[0] - x.tanh()).abs() < 1.1e-4
            );
        }
    }
}
