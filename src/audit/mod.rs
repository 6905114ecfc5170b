//! Checks a backtest that was made elsewhere. Nothing is fitted: its numbers are judged as they
//! are.
//!
//! Returns (`returns`), positions (`positions`, `rules`) and the lab's runs (`lab`) each become a
//! `ledger` of edges, which `strategies` judges with the tests in `luck` and `halves` and the
//! checks in `accidents`. `forecasts` are scored like a run's.

mod accidents;
mod columns;
mod findings;
mod forecast_checks;
mod forecasts;
mod halves;
mod lab;
mod ledger;
mod luck;
mod positions;
pub mod propose;
mod returns;
mod rules;
mod settings;
mod spec;
mod strategies;

pub use findings::{
    Check, Curves, Details, Figure, Findings, Forecasters, Scored, Strategies, Strategy,
};
pub use settings::{Holds, Settings};
pub use spec::Audit;

use crate::data::History;
use crate::model::memo::Memo;
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use std::rc::Rc;

/// `files` is what the audit's files were read as. `memo` has the forecasts of any runs that the
/// lab has made.
pub fn check(audit: &Audit, files: Option<Rc<History>>, memo: Rc<Memo>) -> Result<Findings> {
    let holds = audit.holds().ok_or_else(|| {
        Refusal::new(
            "Say what the data holds: “returns”, “positions” or “forecasts”, or “rules” to try.",
        )
        .at("/audit")
    })?;
    if holds == Holds::Runs {
        return lab::check(audit, files, memo);
    }
    let history = match &audit.data.generate {
        Some(world) => Rc::new(crate::sample::formula::derived(
            world.draw(Seed::new(audit.seed), 0),
            &audit.data.derive,
        )?),
        None => files.ok_or_else(|| Refusal::new("The file has not been read.").at("/data"))?,
    };
    let findings = match holds {
        Holds::Returns => returns::ledger(&history, &audit.settings)
            .and_then(|ledger| strategies::judge(ledger, audit)),
        Holds::Positions => positions::ledger(&history, &audit.settings)
            .and_then(|ledger| strategies::judge(ledger, audit)),
        Holds::Rules => {
            rules::ledger(&history, audit).and_then(|ledger| strategies::judge(ledger, audit))
        }
        Holds::Forecasts | Holds::Runs => forecasts::check(&history, audit),
    };
    findings.map_err(|refusal| refusal.at("/audit"))
}
