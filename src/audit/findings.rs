//! What an audit finds, as the page and the tables get it.

use crate::format;
use crate::judge::Finding;
use crate::run::Scorecard;
use crate::score::accuracy::Comparison;
use crate::score::{Metric, Uncertainty};
use crate::time::Calendar;
use crate::words::grouped;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Findings {
    pub finding: Finding,
    /// The verdict in a sentence, and the figures behind it.
    pub headline: String,
    pub detail: String,
    pub best: String,
    /// How many were tried in all.
    pub tried: usize,
    /// What was converted, dropped or assumed.
    pub notes: Vec<String>,
    pub checks: Vec<Check>,
    pub curves: Curves,
    pub details: Details,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Details {
    Strategies(Strategies),
    Forecasts(Forecasters),
}

/// One plain question about the backtest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    /// As tables print it.
    pub key: String,
    pub title: String,
    /// `None` if it only informs.
    pub passed: Option<bool>,
    pub value: String,
    /// The name of the test, or what was found.
    pub note: String,
    pub method: String,
}

impl Check {
    pub(super) fn new(
        key: &str,
        title: &str,
        passed: impl Into<Option<bool>>,
        value: String,
        note: impl Into<String>,
        method: impl Into<String>,
    ) -> Self {
        Self {
            key: key.into(),
            title: title.into(),
            passed: passed.into(),
            value,
            note: note.into(),
            method: method.into(),
        }
    }
}

/// Gains summed over time, at a few hundred of the dates.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Curves {
    /// The dates that were compared.
    pub calendar: Calendar,
    /// What is summed.
    pub label: String,
    pub periods: Vec<usize>,
    pub best: Vec<f32>,
    pub others: Vec<Vec<f32>>,
    /// Whether those are only an even sample of the rest.
    pub is_sample: bool,
}

impl Curves {
    /// `gains` gives those of each of `count` columns on the dates of `calendar`.
    pub(super) fn new<G: AsRef<[f64]>>(
        calendar: Calendar,
        label: String,
        count: usize,
        best: usize,
        gains: impl Fn(usize) -> G,
    ) -> Self {
        const MOST_POINTS: usize = 240;
        const MOST_OTHERS: usize = 100;
        let step = calendar.len().div_ceil(MOST_POINTS);
        let periods = (1..=calendar.len().div_ceil(step))
            .map(|point| (point * step).min(calendar.len()) - 1)
            .collect();
        let curve = |column: usize| {
            let mut total = 0.0;
            let point = |gains: &[f64]| {
                total += gains.iter().sum::<f64>();
                total as f32
            };
            gains(column).as_ref().chunks(step).map(point).collect_vec()
        };
        let others = (0..count)
            .filter(|&column| column != best)
            .step_by(count.div_ceil(MOST_OTHERS))
            .map(curve)
            .collect();
        Self { best: curve(best), others, is_sample: count > MOST_OTHERS, calendar, label, periods }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Strategies {
    pub all: Vec<Strategy>,
    pub figures: Vec<(Figure, f64)>,
    /// The highest yearly Sharpe ratio in each resample without skill.
    #[serde(with = "crate::bulk")]
    pub by_luck: Vec<f64>,
    /// For some halves: the winner's yearly Sharpe ratio there and on the other half, and whether
    /// it fell below the median.
    pub halves: Vec<([f64; 2], bool)>,
}

/// Sharpe ratios are per year. A constant edge has none.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Strategy {
    pub name: String,
    pub sharpe: Option<f64>,
    pub worst_drawdown: f64,
    pub turnover: Option<f64>,
    pub edge_sharpe: Option<f64>,
    pub probabilistic_sharpe: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forecasters {
    pub metric: Metric,
    pub all: Vec<Scored>,
    pub tests: Vec<Comparison>,
    /// The last few hundred outcomes of one entity: the period, the outcome and the best's
    /// forecast.
    pub latest: Vec<[f64; 3]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scored {
    pub name: String,
    pub card: Scorecard,
    pub uncertainty: Uncertainty,
}

/// A number about the best strategy, or about the search. Sharpe ratios are of edges, and per year.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    Tried,
    Periods,
    Block,
    EdgeSharpe,
    /// The same rule's, on fresh draws of a generated world.
    TrueSharpe,
    Hurdle,
    DeflatedSharpe,
    ProbabilisticSharpe,
    SpaP,
    /// The one that decides the verdict.
    LuckP,
    RealityCheckP,
    OverfittingProbability,
    Autocorrelation,
    UnsmoothedSharpe,
    SamePeriodSharpe,
    DelayedSharpe,
    SharpeWithoutBestYear,
    SharpeWithoutBestDays,
    BreakEvenCost,
    PeriodsNeeded,
}

impl Figure {
    pub fn write(self, value: f64) -> String {
        use Figure::*;
        match self {
            Tried | Periods | Block | PeriodsNeeded => grouped(value.ceil() as usize),
            DeflatedSharpe
            | ProbabilisticSharpe
            | OverfittingProbability
            | SpaP
            | LuckP
            | RealityCheckP => format::chance(value),
            BreakEvenCost => format::number(value),
            _ => format::fixed(value, 2),
        }
    }
}

impl Findings {
    pub fn strategies(&self) -> Option<&Strategies> {
        if let Details::Strategies(strategies) = &self.details { Some(strategies) } else { None }
    }

    pub fn forecasters(&self) -> Option<&Forecasters> {
        if let Details::Forecasts(forecasters) = &self.details { Some(forecasters) } else { None }
    }

    pub fn figure(&self, wanted: Figure) -> Option<f64> {
        self.strategies()?
            .figures
            .iter()
            .find(|(figure, _)| *figure == wanted)
            .map(|&(_, value)| value)
    }
}
