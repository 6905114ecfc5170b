//! Scores a run's forecasts.

use super::backtest::Backtest;
use super::session::Session;
use crate::sample::Forecasts;
use crate::score::{
    Account, DateSums, Forecaster, Metric, Paired, Scores, Scoring, Uncertainty, coverage,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scorecard {
    pub model: Scores,
    pub training_mean: Scores,
    pub always_long: Scores,
    /// Those of the other baselines, for a quantity.
    pub naive: Vec<(Forecaster, Scores)>,
    /// The share of the intervals that held, if there are any.
    pub coverage: Option<f64>,
}

impl Scorecard {
    pub fn of(forecasts: &Forecasts, scoring: Scoring) -> Self {
        let scores = |forecaster| {
            DateSums::of_rows(forecasts, 0..forecasts.len(), forecaster, scoring).scores()
        };
        Self {
            model: scores(Forecaster::Model),
            training_mean: scores(Forecaster::TrainingMean),
            always_long: scores(Forecaster::AlwaysLong),
            coverage: None,
            naive: scoring
                .baselines(Metric::Mae)
                .filter(|&who| scoring.is_quantity && who != Forecaster::TrainingMean)
                .map(|who| (who, scores(who)))
                .collect(),
        }
    }

    /// Whether the mean is so poor beside the other baselines that it would stretch any axis.
    pub fn mean_is_far_behind(&self) -> bool {
        let worst =
            self.naive.iter().filter_map(|(_, scores)| scores.get(Metric::Mae)).reduce(f64::max);
        worst
            .zip(self.training_mean.get(Metric::Mae))
            .is_some_and(|(worst, mean)| mean > 4.0 * worst)
    }

    pub fn baseline(&self, who: Forecaster) -> Scores {
        match who {
            Forecaster::TrainingMean => self.training_mean,
            Forecaster::AlwaysLong => self.always_long,
            _ => self
                .naive
                .iter()
                .find(|(own, _)| *own == who)
                .map(|&(_, scores)| scores)
                .unwrap_or_default(),
        }
    }
}

impl Session {
    pub fn scorecard(&self, forecasts: &Forecasts) -> Scorecard {
        let coverage = coverage::achieved(forecasts, &self.reaches(forecasts));
        Scorecard { coverage, ..Scorecard::of(forecasts, self.scoring()) }
    }

    pub fn account(
        &self,
        forecasts: &Forecasts,
        rows: impl Iterator<Item = usize>,
        forecaster: Forecaster,
    ) -> Account {
        self.experiment.trade.account(forecasts, rows, forecaster, self.scoring())
    }

    /// How far each forecast's interval reaches. Missing where there is none.
    pub fn reaches(&self, forecasts: &Forecasts) -> Vec<f64> {
        let reach = self.recipe().reach;
        self.experiment.coverage().map_or_else(
            || vec![f64::NAN; forecasts.len()],
            |share| coverage::reaches(forecasts, reach.horizon + reach.delay, share),
        )
    }

    pub fn paired(&self, runs: [&Forecasts; 2]) -> Paired {
        Paired::new(runs, self.scoring(), self.seed().named("intervals"))
    }
}

impl Backtest<'_> {
    pub fn date_sums(&self, forecasts: &Forecasts) -> DateSums {
        let trains_on_later_periods = self.run.split.trains_on_later_periods();
        DateSums::new(forecasts, Scoring { trains_on_later_periods, ..self.session.scoring() })
    }

    pub fn uncertainty(&self, forecasts: &Forecasts) -> Uncertainty {
        self.date_sums(forecasts).uncertainty(self.session.seed().named("intervals"))
    }
}
