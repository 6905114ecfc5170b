//! The lab's runs, or the candidates of one run's choice, as so many tries.

use super::columns::Shared;
use super::forecasts::{self, Contest};
use super::ledger::{Background, Ledger};
use super::{Audit, Findings, strategies};
use crate::data::History;
use crate::experiment::{Checked, compose};
use crate::inspect::candidate_forecasts;
use crate::model::memo::Memo;
use crate::refusal::{Refusal, Result};
use crate::run::Session;
use crate::sample::Forecasts;
use crate::score::{Bet, Forecaster, Metric};
use crate::words::{counted, quoted};
use crate::{format, judge};
use itertools::Itertools;
use std::rc::Rc;

/// Each try's name and forecasts, and the run that it was validated in.
fn tries(
    session: &Session,
    candidates: Option<&String>,
) -> Result<Vec<(String, Forecasts, usize)>> {
    const MOST_SECONDS: f64 = 120.0;
    let runs = &session.experiment.runs;
    let chosen = candidates
        .map(|name| session.experiment.run_named(name))
        .transpose()
        .map_err(|refusal| refusal.at("/audit/candidates"))?;
    let plans = session.plans()?;
    let seconds: f64 = chosen
        .map_or_else(|| plans.iter().map(|plan| plan.seconds).sum(), |run| plans[run].seconds);
    if seconds > MOST_SECONDS {
        return Err(Refusal::new(format!(
            "Fitting these runs would take about {}. Check fewer or smaller ones.",
            format::duration(seconds)
        )));
    }
    let Some(run) = chosen else {
        let own = |run: usize| {
            Ok((runs[run].name.clone(), session.backtest(run)?.test_all(false)?.claimed, run))
        };
        return (0..runs.len()).map(own).collect();
    };
    let select = runs[run].model.select().ok_or_else(|| {
        Refusal::new(format!("Run {} chooses among no candidates.", quoted(&runs[run].name)))
            .at("/audit/candidates")
    })?;
    let backtest = session.backtest(run)?;
    let own = |(index, name)| {
        Ok((format!("{}. {name}", index + 1), candidate_forecasts(&backtest, index)?, run))
    };
    compose::names(&select.models).into_iter().enumerate().map(own).collect()
}

/// Trades each try as the lab does. Only every `horizon`th date is kept, so that no two labels
/// overlap.
fn ledger<'a>(
    session: &Session,
    tries: &[(String, Forecasts, usize)],
    noun: &'static str,
) -> Result<Ledger<'a>> {
    let (scoring, whole) = (session.scoring(), session.recipe().calendar());
    let bets = |(_, own, _): &(_, Forecasts, _)| {
        session.experiment.trade.bets(own, 0..own.len(), Forecaster::Model, scoring)
    };
    let all = tries.iter().map(bets).collect_vec();
    let mut shared = Shared::new(whole.len());
    for ((name, ..), bets) in tries.iter().zip(&all) {
        let mut profits = vec![f64::NAN; whole.len()];
        bets.iter().for_each(|bet| profits[bet.period as usize] = bet.profit);
        shared.with(name, &profits);
    }
    let periods =
        shared.places.iter().positions(|&place| place).step_by(scoring.horizon).collect_vec();
    let (calendar, dropped) = shared.settle(whole, &periods, 0)?;
    let mut ledger = Ledger::new(calendar, tries.len(), noun, Some("its own mean position".into()));
    ledger.yearly = scoring.annualised(1.0);
    ledger.notes.extend(dropped);
    ledger.notes.extend((scoring.horizon > 1).then(|| {
        format!(
            "Labels overlap, so each is traded once every {}.",
            counted(scoring.horizon, whole.frequency().noun())
        )
    }));
    for ((name, ..), bets) in tries.iter().zip(all) {
        let kept = bets
            .into_iter()
            .filter(|bet| periods.binary_search(&(bet.period as usize)).is_ok())
            .collect_vec();
        let each = |term: &dyn Fn(&Bet) -> f64| {
            kept.iter().map(|bet| term(bet) * scoring.horizon as f64).collect_vec()
        };
        let stake = kept.iter().map(|bet| bet.stake).sum::<f64>() / kept.len() as f64;
        let turnover = crate::stats::mean(&each(&|bet| bet.traded));
        ledger.add(
            name.clone(),
            &each(&|bet| bet.profit),
            &each(&|bet| bet.profit - stake * bet.label),
            turnover,
        );
    }
    Ok(ledger)
}

/// A level cannot be traded, so its runs are compared as forecasts.
pub fn check(audit: &Audit, files: Option<Rc<History>>, memo: Rc<Memo>) -> Result<Findings> {
    let experiment =
        audit.lab.clone().ok_or_else(|| Refusal::new("The audit has no runs to check."))?;
    let mut session = Session::open(Checked::new(experiment)?, files, None)?;
    session.memo = memo;
    let candidates = audit.settings.candidates.as_ref();
    let tries = tries(&session, candidates)?;
    let verdict = |place: usize, metric| {
        judge::verdict(&session.backtest(tries[place].2)?, &tries[place].1, metric)
    };
    let scoring = session.scoring();
    let findings = if scoring.is_level {
        let trains_on_later_periods =
            tries.iter().any(|own| session.experiment.runs[own.2].split.trains_on_later_periods());
        let contest = Contest {
            all: tries
                .iter()
                .map(|(name, forecasts, _)| (name.clone(), forecasts.clone()))
                .collect(),
            calendar: session.recipe().calendar().clone(),
            scoring: crate::score::Scoring { trains_on_later_periods, ..scoring },
            notes: Vec::new(),
        };
        forecasts::judge(contest, audit, |place| verdict(place, None).map(Some))
    } else {
        ledger(&session, &tries, if candidates.is_some() { "candidate" } else { "run" }).and_then(
            |mut ledger| {
                ledger.background = Box::new(|place| Background {
                    verdict: verdict(place, Some(Metric::Sharpe)).ok(),
                    ..Background::default()
                });
                strategies::judge(ledger, audit)
            },
        )
    };
    findings.map_err(|refusal| refusal.at("/audit"))
}
