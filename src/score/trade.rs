//! Forecasts as positions, with costs.

use super::sums::sign;
use super::{Forecaster, Scoring};
use crate::sample::Forecasts;
use crate::setting::{Scale, Setting, field};
use crate::stats::{Shape, defined, mean};
use itertools::{EitherOrBoth, Itertools};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trade {
    pub position: Position,
    /// Per unit traded, in the target's units.
    pub cost: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Position {
    #[default]
    Sign,
    Proportional,
}

impl Position {
    pub(super) fn of(self, forecast: f64) -> f64 {
        if self == Self::Sign { sign(forecast) } else { forecast }
    }
}

/// What trading a run's forecasts would have done, after costs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// For up to a few thousand dates, the last among them.
    pub curve: Vec<Balance>,
    pub dates: usize,
    pub costs: f64,
    /// Units traded on an average date, where the average position is one unit.
    pub turnover: f64,
    pub worst_drawdown: f64,
    /// Of one date's profit, not annualised.
    pub sharpe_per_label: Option<f64>,
    pub skewness: f64,
    pub kurtosis: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Balance {
    pub period: u32,
    pub profit: f64,
    /// The profit less its highest so far.
    pub drawdown: f64,
}

/// One date's position, summed over its entities.
#[derive(Clone, Copy)]
pub struct Bet {
    pub period: u32,
    /// After costs.
    pub profit: f64,
    pub traded: f64,
    pub stake: f64,
    /// The entities' mean.
    pub label: f64,
}

impl Account {
    pub fn profit(&self) -> Option<f64> {
        self.curve.last().map(|balance| balance.profit)
    }
    /// Per year.
    pub fn sharpe(&self, scoring: Scoring) -> Option<f64> {
        self.sharpe_per_label
            .map(|sharpe| scoring.annualised(sharpe))
            .filter(|_| scoring.changes_sign)
    }
}

impl Trade {
    pub const COST: Setting = field!(
        Self,
        cost,
        Setting::new("Cost", 0.0, 1e9, Scale::Step(0.001)).usually_up_to(0.5).help(
            "Paid per unit traded, in the target's units: for returns in percent, 0.01 is one \
             basis point."
        )
    );

    /// Each date opens a position with one horizon's share of the capital, split evenly among its
    /// entities. It replaces the one opened a horizon earlier, so only their difference is
    /// traded.
    pub fn bets(
        self,
        forecasts: &Forecasts,
        rows: impl Iterator<Item = usize>,
        forecaster: Forecaster,
        scoring: Scoring,
    ) -> Vec<Bet> {
        let place = |row: usize| (forecasts.period[row], forecasts.entity[row]);
        let rows = rows.sorted_by_key(|&row| place(row)).collect_vec();
        let raw = |row: usize| self.position.of(forecaster.outcome(forecasts, row).predicted);
        let typical = mean(&rows.iter().map(|&row| raw(row).abs()).collect_vec())
            .filter(|&size| size > 0.0 && self.position == Position::Proportional);
        let dates = rows.chunk_by(|&a, &b| place(a).0 == place(b).0).collect_vec();
        let stake = |row: usize, date: &[usize]| {
            raw(row) / typical.unwrap_or(1.0) / (date.len() * scoring.horizon) as f64
        };
        let holdings = |date| {
            let each = <[usize]>::iter(date).map(move |&row| (place(row).1, stake(row, date)));
            each.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) })
        };
        let bet = |(index, &date): (usize, &&[usize])| {
            let closed =
                index.checked_sub(scoring.horizon).map_or(&[][..], |earlier| dates[earlier]);
            let changes =
                holdings(dates[index]).merge_join_by(holdings(closed), |a, b| a.0.cmp(&b.0));
            let traded: f64 = changes
                .map(|pair: EitherOrBoth<_>| pair.or_default())
                .map(|(new, old)| (new.1 - old.1).abs())
                .sum();
            let total =
                |term: &dyn Fn(usize) -> f64| date.iter().map(|&row| term(row)).sum::<f64>();
            Bet {
                period: place(date[0]).0,
                profit: total(&|row| stake(row, date) * forecasts.actual[row]) - self.cost * traded,
                traded,
                stake: total(&|row| stake(row, date)),
                label: total(&|row| forecasts.actual[row]) / date.len() as f64,
            }
        };
        dates.iter().enumerate().map(bet).collect()
    }

    pub fn account(
        self,
        forecasts: &Forecasts,
        rows: impl Iterator<Item = usize>,
        forecaster: Forecaster,
        scoring: Scoring,
    ) -> Account {
        const MOST_POINTS: usize = 3000;
        let bets = self.bets(forecasts, rows, forecaster, scoring);
        let profits = bets.iter().map(|bet| bet.profit).collect_vec();
        let shape = Shape::of(&profits);
        let mut account = Account {
            dates: bets.len(),
            sharpe_per_label: defined(shape.sharpe()),
            skewness: shape.skewness,
            kurtosis: shape.kurtosis,
            ..Account::default()
        };
        for (index, (bet, (profit, drawdown))) in bets.iter().zip(running(&profits)).enumerate() {
            account.costs += self.cost * bet.traded;
            account.turnover += bet.traded / bets.len() as f64;
            account.worst_drawdown = account.worst_drawdown.max(-drawdown);
            if (bets.len() - 1 - index).is_multiple_of(bets.len().div_ceil(MOST_POINTS)) {
                account.curve.push(Balance { period: bet.period, profit, drawdown });
            }
        }
        account
    }
}

/// The sum of `profits` so far, and that less its highest, from a start at zero.
pub fn running(profits: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    profits.iter().scan((0.0, 0.0), |(total, peak), profit| {
        *total += profit;
        *peak = if *total > *peak { *total } else { *peak };
        Some((*total, *total - *peak))
    })
}
