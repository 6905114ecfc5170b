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

    /// The baselines that are worth drawing. The mean is left out where it would stretch the axis,
    /// and a level unless it is the best.
    pub fn contenders(&self) -> Vec<Forecaster> {
        let error = |who| self.baseline(who).get(Metric::Mae).unwrap_or(f64::NAN);
        let naive = || self.naive.iter().map(|&(who, _)| who);
        let all = || [Forecaster::TrainingMean].into_iter().chain(naive());
        let least = all().map(error).fold(f64::INFINITY, f64::min);
        let is_drawn = |&who: &Forecaster| match who {
            Forecaster::TrainingMean => self.naive.is_empty() || error(who) <= 5.0 * least,
            Forecaster::MeanLevel | Forecaster::MedianLevel => error(who) <= least,
            _ => true,
        };
        all().filter(is_drawn).collect()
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

    pub fn reaches(&self, forecasts: &Forecasts) -> Vec<f64> {
        self.experiment.reaches(forecasts, self.recipe().reach)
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
