//! The naive forecasts of a series: no change, last season's value, and a straight line.

use super::{Context, Learner, Model, Work};
use crate::refusal::{Refusal, Result};
use crate::sample::{FeatureRows, Past, Train};
use crate::setting::Kind;
use crate::stats::{centred, defined, dot, mean};
use serde::{Deserialize, Serialize};

/// Defines a model without settings, whose `forecast` is made from a row's past and the first
/// training period.
macro_rules! baseline {
    ($model:ident, $name:literal, $label:literal, $help:literal, $needs_season:literal, $forecast:expr) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $model {}

        impl $model {
            pub const KIND: Kind =
                Kind { name: $name, label: $label, help: $help, choices: &[], settings: &[] };
        }

        impl Learner for $model {
            fn fit(&self, train: &Train, _: Context) -> Result<Box<dyn Model>> {
                fit(train, $needs_season, $forecast)
            }

            fn cost(&self, work: Work) -> f64 {
                30.0 * (work.new_rows + work.forecasts)
            }
        }
    };
}

baseline!(NoChange, "no-change", "No change", "Repeats the last known value.", false, |past, _| {
    past.no_change()
});
baseline!(
    SeasonalNaive,
    "seasonal-naive",
    "Seasonal naive",
    "Repeats the value from the same point of the last season.",
    true,
    |past, _| past.seasonal_naive()
);
baseline!(
    Drift,
    "drift",
    "Drift",
    "Continues the line from the start of training to the last known value.",
    false,
    |past, start| past.drift(start)
);

fn fit(
    train: &Train,
    needs_season: bool,
    forecast: fn(Past, usize) -> f64,
) -> Result<Box<dyn Model>> {
    if needs_season && train.pasts()?.next().is_some_and(|(_, past, _)| past.outlook.season == 1) {
        return Err(Refusal::new(
            "The seasonal naive forecast needs a season. Make the target a quantity, and give it \
             one.",
        ));
    }
    let start = train.periods().hull().start;
    carried_forward(train, move |rows| rows.pasts().map(|past| forecast(past, start)).collect())
}

struct CarriedForward<F> {
    forecast: F,
    /// For a row with no past.
    mean: f64,
    /// The intercept and slope that turn its forecasts into the labels it was given.
    line: [f64; 2],
}

/// The model that makes this `forecast` from the rows' pasts. Given what other models have left of
/// the labels, as in boosting, it is scaled to fit that.
pub(super) fn carried_forward(
    train: &Train,
    forecast: impl Fn(&FeatureRows) -> Vec<f64> + 'static,
) -> Result<Box<dyn Model>> {
    drop(train.pasts()?);
    let mut model = CarriedForward { forecast, mean: train.mean_label(), line: [0.0, 1.0] };
    if !train.has_own_labels() {
        let forecasts = model.forecast(train.holdout().rows());
        let deviations = centred(&forecasts);
        let slope = defined(dot(&deviations, &train.labels()) / dot(&deviations, &deviations))
            .unwrap_or(0.0);
        model.line = [model.mean - slope * mean(&forecasts).unwrap_or(0.0), slope];
    }
    Ok(Box::new(model))
}

impl<F: Fn(&FeatureRows) -> Vec<f64>> Model for CarriedForward<F> {
    fn forecast(&self, rows: &FeatureRows) -> Vec<f64> {
        let [intercept, slope] = self.line;
        let scaled = |forecast| defined(intercept + slope * forecast).unwrap_or(self.mean);
        (self.forecast)(rows).into_iter().map(scaled).collect()
    }
}
