//! Scores a run's forecasts.

use super::backtest::Backtest;
use super::session::Session;
use crate::sample::Forecasts;
use crate::score::{Account, DateSums, Forecaster, Paired, Scores, Scoring, Uncertainty};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scorecard {
    pub model: Scores,
    pub training_mean: Scores,
    pub always_long: Scores,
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
        }
    }
}

impl Session {
    pub fn scorecard(&self, forecasts: &Forecasts) -> Scorecard {
        Scorecard::of(forecasts, self.scoring())
    }

    pub fn account(
        &self,
        forecasts: &Forecasts,
        rows: impl Iterator<Item = usize>,
        forecaster: Forecaster,
    ) -> Account {
        self.experiment.trade.account(forecasts, rows, forecaster, self.scoring())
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
