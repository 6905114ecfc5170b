//! The mean label of the nearest training rows.

use super::{Context, Learner, Model, Work};
use crate::refusal::{Refusal, Result};
use crate::sample::{FeatureRows, Scale, Train};
use crate::setting::{Kind, Setting, field};
use crate::words::{counted, grouped};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BinaryHeap;
use std::rc::Rc;
use wide::f64x4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Knn {
    pub k: usize,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 5 }
    }
}

impl Knn {
    pub const KIND: Kind = Kind {
        name: "knn",
        label: "Nearest neighbours",
        help: "Finds the most similar training rows and repeats what followed them.",
        choices: &[],
        settings: &[field!(
            Self,
            k,
            Setting::whole("Neighbours", 1, 100_000)
                .usually_up_to(50.0)
                .help("How many similar rows are averaged.")
        )],
    };
}

/// Rows whose distances are computed together.
const LANES: usize = 4;
/// Rows in a box, which is skipped whole if it is too far away.
const BOX: usize = 8 * LANES;

impl Learner for Knn {
    fn fit(&self, train: &Train, _: Context) -> Result<Box<dyn Model>> {
        let scales = train.scales();
        let mut design = train.design();
        design.standardise(&scales);
        let features = (0..scales.len()).map(|position| design.feature(position)).collect_vec();
        let tree = Node::new(&features, &mut (0..design.labels.len() as u32).collect_vec());
        Ok(Box::new(Neighbours {
            k: self.k,
            columns: train.columns().clone(),
            scales,
            tree,
            labels: design.labels,
            weights: design.weights,
        }))
    }

    fn size(&self, work: Work) -> f64 {
        work.rows * (24.0 + 8.0 * work.features)
    }

    fn cost(&self, work: Work) -> f64 {
        let visited = work.rows.min(self.k as f64 * 20.0 * libm::exp2(work.features.min(30.0)));
        work.rows * (60.0 + 20.0 * work.features)
            + work.forecasts * (visited * (0.5 + 0.3 * work.features) + 60.0 * self.k as f64)
    }

    fn check(&self, largest: Work) -> Result<()> {
        let rows = largest.rows as usize;
        if self.k <= rows {
            return Ok(());
        }
        let message = format!(
            "{} neighbours cannot be found among {}. Use fewer, or train on more.",
            grouped(self.k),
            counted(rows, "training row")
        );
        Err(Refusal::new(message).at("/k"))
    }
}

/// A k-d tree.
enum Node {
    /// `points` has a vector for each feature of each group of [`LANES`] rows.
    Box {
        rows: Vec<u32>,
        points: Vec<f64x4>,
    },
    Cut {
        feature: usize,
        at: f64,
        sides: Box<[Node; 2]>,
    },
}

/// The nearest rows so far, as `(distance's bits, row)`, which orders ties by time.
struct Nearest {
    k: usize,
    found: BinaryHeap<(u64, u32)>,
    radius: f64,
}

impl Node {
    fn new(features: &[&[f64]], rows: &mut [u32]) -> Self {
        let extent = |feature: &&[f64]| {
            let values = rows.iter().map(|&row| feature[row as usize]);
            let (low, high) = values
                .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
            high - low
        };
        let widest = if rows.len() > BOX {
            features.iter().map(extent).position_max_by(f64::total_cmp)
        } else {
            None
        };
        let Some(feature) = widest else {
            let vector = |group: &[u32], feature: &[f64]| {
                f64x4::from_array(std::array::from_fn(|lane| {
                    feature[group[lane.min(group.len() - 1)] as usize]
                }))
            };
            let points = rows
                .chunks(LANES)
                .flat_map(|group| features.iter().map(move |feature| vector(group, feature)))
                .collect();
            return Self::Box { rows: rows.to_vec(), points };
        };
        let middle = (rows.len() / 2).next_multiple_of(LANES);
        let value = |row: &u32| features[feature][*row as usize];
        let at = value(rows.select_nth_unstable_by(middle, |a, b| value(a).total_cmp(&value(b))).1);
        let (below, above) = rows.split_at_mut(middle);
        Self::Cut {
            feature,
            at,
            sides: Box::new([Self::new(features, below), Self::new(features, above)]),
        }
    }

    fn search(&self, point: &[f64], nearest: &mut Nearest) {
        match self {
            Self::Cut { feature, at, sides } => {
                let offset = point[*feature] - at;
                sides[usize::from(offset >= 0.0)].search(point, nearest);
                if offset * offset <= nearest.radius {
                    sides[usize::from(offset < 0.0)].search(point, nearest);
                }
            }
            Self::Box { rows, points } => {
                for (index, group) in rows.chunks(LANES).enumerate() {
                    let mut distances = f64x4::ZERO;
                    for (&values, &own) in points[index * point.len()..].iter().zip(point) {
                        distances += (values - own) * (values - own);
                    }
                    if distances.simd_le(f64x4::splat(nearest.radius)).any() {
                        group
                            .iter()
                            .zip(distances.to_array())
                            .for_each(|(&row, distance)| nearest.offer(distance, row));
                    }
                }
            }
        }
    }
}

impl Nearest {
    fn offer(&mut self, distance: f64, row: u32) {
        if distance > self.radius {
            return;
        }
        let candidate = (distance.to_bits(), row);
        if self.found.len() < self.k {
            self.found.push(candidate);
        } else if let Some(mut farthest) =
            self.found.peek_mut().filter(|farthest| candidate < **farthest)
        {
            *farthest = candidate;
        }
        if self.found.len() == self.k {
            self.radius =
                self.found.peek().map_or(f64::INFINITY, |&(bits, _)| f64::from_bits(bits));
        }
    }
}

struct Neighbours {
    k: usize,
    columns: Rc<[usize]>,
    scales: Vec<Scale>,
    tree: Node,
    labels: Vec<f64>,
    weights: Vec<f64>,
}

impl Model for Neighbours {
    fn forecast(&self, rows: &FeatureRows) -> Vec<f64> {
        let mut point = Vec::new();
        let mut room = Vec::new();
        let forecast = |row: &[f64]| {
            point.clear();
            point.extend(
                self.columns
                    .iter()
                    .zip(&self.scales)
                    .map(|(&column, scale)| scale.apply(row[column])),
            );
            room.clear();
            let mut nearest = Nearest {
                k: self.k,
                found: std::mem::take(&mut room).into(),
                radius: f64::INFINITY,
            };
            self.tree.search(&point, &mut nearest);
            room = nearest.found.into_vec();
            room.sort_unstable();
            // A row that a resample drew twice counts as two neighbours.
            let mut sum = 0.0;
            let mut count = 0.0;
            for &(_, neighbour) in &room {
                let copies = self.weights[neighbour as usize].min(self.k as f64 - count);
                sum += copies * self.labels[neighbour as usize];
                count += copies;
            }
            sum / count
        };
        rows.map(forecast)
    }
}
