//! A neural network, trained by Adam on mini-batches.

mod layers;
mod products;

use super::{Context, Learner, Model, Work};
use crate::refusal::{Refusal, Result};
use crate::sample::{EARLY_STOPPING, EarlyStopping, FeatureRows, Scale, Train};
use crate::setting::{self, Choice, Kind, Setting, field};
use itertools::{Itertools, izip};
use layers::{Activation, Batch, Layers};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use wide::f32x8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    pub layers: Vec<usize>,
    activation: Activation,
    rate: f64,
    batch: usize,
    pub epochs: usize,
    decay: f64,
    pub early_stopping: f64,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            layers: vec![16],
            activation: Activation::Relu,
            rate: 0.001,
            batch: 32,
            epochs: 100,
            decay: 0.0,
            early_stopping: 0.0,
        }
    }
}

impl Network {
    pub const KIND: Kind = Kind {
        name: "network",
        label: "Neural network",
        help: "Layers of simple units, trained from random starting weights.",
        choices: &[Choice {
            key: "activation",
            label: "Units",
            options: &[(r#""relu""#, "ReLU"), (r#""tanh""#, "tanh")],
        }],
        settings: &[
            field!(
                Self,
                epochs,
                Setting::whole("Epochs", 1, 20_000)
                    .usually_up_to(500.0)
                    .help("Passes over the training rows.")
            ),
            field!(
                Self,
                rate,
                Setting::new("Rate", 1e-8, 1000.0, setting::Scale::Ratio(1e-4))
                    .usually_up_to(1.0)
                    .help("The size of each learning step.")
            ),
            field!(
                Self,
                batch,
                Setting::whole("Batch", 1, 100_000)
                    .usually_up_to(512.0)
                    .help("Rows in each step.")
                    .rare()
            ),
            field!(
                Self,
                decay,
                Setting::new("Decay", 0.0, 100.0, setting::Scale::Step(0.05))
                    .usually_up_to(5.0)
                    .help("Each step shrinks the weights by this times the rate.")
                    .rare()
            ),
            field!(Self, early_stopping, EARLY_STOPPING.rare()),
        ],
    };

    /// Fits one batch after another, and returns the mean squared error on the way.
    #[inline(never)]
    fn epoch(
        &self,
        layers: &mut Layers,
        examples: &Examples,
        order: &[u32],
        batch: &mut Batch,
        adam: &mut Adam,
    ) -> f64 {
        let stride = layers.stride();
        let mut loss = 0.0;
        for rows in order.chunks(self.batch) {
            izip!(batch.inputs.chunks_exact_mut(stride), rows).for_each(|(into, &row)| {
                into.copy_from_slice(&examples.inputs[row as usize * stride..][..stride])
            });
            layers.forward(batch, rows.len());
            for (output, &row) in batch.outputs.iter_mut().zip(rows) {
                let error = *output - examples.labels[row as usize];
                (loss, *output) = (loss + f64::from(error * error), error / rows.len() as f32);
            }
            layers.backward(batch, rows.len());
            adam.step(&mut layers.parameters, &batch.gradient, self.rate, self.decay);
        }
        loss / order.len() as f64
    }
}

/// Standardised rows.
struct Examples {
    inputs: Vec<f32>,
    labels: Vec<f32>,
}

struct Adam {
    moments: Vec<[f32x8; 2]>,
    /// β₁ and β₂ to the power of the steps so far.
    fading: [f64; 2],
}

impl Adam {
    #[inline(never)]
    fn step(&mut self, parameters: &mut [f32x8], gradient: &[f32x8], rate: f64, decay: f64) {
        self.fading = [self.fading[0] * 0.9, self.fading[1] * 0.999]
            .map(|left| if left < 1e-30 { 0.0 } else { left });
        let size = (rate * (1.0 - self.fading[1]).sqrt() / (1.0 - self.fading[0])) as f32;
        let kept = (1.0 - rate * decay).max(0.0) as f32;
        // Rounds away what would fade into denormal numbers, which many processors handle very
        // slowly.
        let flushed = |value: f32x8| value + 1e-20 - 1e-20;
        for (parameter, &slope, [mean, square]) in izip!(parameters, gradient, &mut self.moments) {
            *mean = flushed(*mean * 0.9 + slope * 0.1);
            *square = *square * 0.999 + slope * slope * 0.001 + 1e-30;
            *parameter = flushed(*parameter * kept - *mean * size / (square.sqrt() + 1e-8));
        }
    }
}

impl Learner for Network {
    fn fit(&self, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        let EarlyStopping { train, validation } = train.stopping_early(self.early_stopping)?;
        let mut stream = context.seed.stream();
        let own = train.holdout();
        let layers = Layers::new(train.columns().len(), &self.layers, self.activation, &mut stream);
        let label = Scale::of(train.label_spread());
        let mut net = Trained {
            columns: train.columns().clone(),
            scales: train.scales(),
            label,
            layers,
            converged: false,
        };
        let examples = Examples {
            inputs: net.inputs(own.rows().features()),
            labels: train.labels().iter().map(|&value| label.apply(value) as f32).collect(),
        };
        let mut order = (0..examples.labels.len() as u32).collect_vec();
        let mut batch = net.layers.batch(self.batch.min(order.len()));
        let mut adam =
            Adam { moments: vec![[f32x8::ZERO; 2]; net.layers.parameters.len()], fading: [1.0; 2] };
        let mut losses = Vec::with_capacity(self.epochs);
        let mut best = None::<(f64, usize, Layers)>;
        for epoch in 0..self.epochs {
            if order.len() > self.batch {
                order.shuffle(&mut stream);
            }
            losses.push(self.epoch(&mut net.layers, &examples, &order, &mut batch, &mut adam));
            (context.on_loss)(losses[epoch] * label.sd * label.sd);
            if !losses[epoch].is_finite() {
                break;
            }
            let error = validation
                .as_ref()
                .map(|later| later.squared_error(&net.forecast(later.holdout().rows())));
            if let Some(error) =
                error.filter(|&error| best.as_ref().is_none_or(|best| error < best.0))
            {
                best = Some((error, epoch, net.layers.clone()));
            }
        }
        self.check_stable(&losses)?;
        let last = losses[losses.len() - 1];
        let earlier = losses[(losses.len() - 1) * 9 / 10];
        net.converged = losses.len() > 10 && earlier - last < 0.01 * earlier;
        if let Some((_, epoch, layers)) = best {
            (net.layers, net.converged) = (layers, epoch + 1 < self.epochs);
        }
        Ok(Box::new(net))
    }

    fn size(&self, work: Work) -> f64 {
        4.0 * self.weights(work)
    }

    fn cost(&self, work: Work) -> f64 {
        self.weights(work)
            * (self.epochs as f64 * work.rows * (0.15 + 0.6 / self.batch as f64)
                + 0.1 * work.forecasts)
    }

    fn check(&self, _: Work) -> Result<()> {
        if (1..=6).contains(&self.layers.len())
            && self.layers.iter().all(|units| (1..=256).contains(units))
        {
            return Ok(());
        }
        let message = format!(
            "“layers” is {:?}. It must list 1 to 6 layers, each of 1 to 256 units.",
            self.layers
        );
        Err(Refusal::new(message).at("/layers"))
    }
}

impl Network {
    /// Roughly, with their padding.
    fn weights(&self, work: Work) -> f64 {
        let sizes = [work.features + 2.0]
            .into_iter()
            .chain(self.layers.iter().map(|&units| units as f64 + 4.0))
            .chain([2.0]);
        sizes.tuple_windows().map(|(below, above)| below * above).sum()
    }

    /// Labels are standardised, so forecasting their mean loses 1.
    fn check_stable(&self, losses: &[f64]) -> Result<()> {
        let last = losses[losses.len() - 1];
        let worst = losses.iter().copied().fold(0.0, f64::max);
        if last < 0.95 || (last.is_finite() && worst < 50.0) {
            return Ok(());
        }
        let reached = if last.is_finite() {
            format!("{worst:.1e} times that of the mean")
        } else {
            "infinity".into()
        };
        let message = format!(
            "The network diverged at rate {}: its error grew to {reached}, and it learned \
             nothing. Lower the rate.",
            self.rate
        );
        Err(Refusal::new(message).or_fix("Use 0.01", "", 0.01).at("/rate"))
    }
}

struct Trained {
    columns: Rc<[usize]>,
    scales: Vec<Scale>,
    label: Scale,
    layers: Layers,
    converged: bool,
}

impl Trained {
    fn inputs<'a>(&self, rows: impl Iterator<Item = &'a [f64]>) -> Vec<f32> {
        let mut inputs = Vec::new();
        for row in rows {
            let end = inputs.len() + self.layers.stride();
            inputs.extend(
                izip!(&*self.columns, &self.scales)
                    .map(|(&column, scale)| scale.apply(row[column]) as f32),
            );
            inputs.resize(end, 0.0);
        }
        inputs
    }
}

impl Model for Trained {
    fn forecast(&self, rows: &FeatureRows) -> Vec<f64> {
        const AT_ONCE: usize = 64;
        let mut batch = self.layers.batch(AT_ONCE.min(rows.len()));
        let mut forecasts = Vec::with_capacity(rows.len());
        for inputs in self.inputs(rows.features()).chunks(AT_ONCE * self.layers.stride()) {
            let count = inputs.len() / self.layers.stride();
            batch.inputs[..inputs.len()].copy_from_slice(inputs);
            self.layers.forward(&mut batch, count);
            forecasts.extend(
                batch.outputs[..count]
                    .iter()
                    .map(|&output| self.label.mean + self.label.sd * f64::from(output)),
            );
        }
        forecasts
    }

    fn converged(&self) -> Option<bool> {
        Some(self.converged)
    }
}
