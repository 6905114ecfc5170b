//! A finished experiment, and the slower judgements of its runs.

use super::Engine;
use crate::app::host::pool::{self, Priority};
use crate::ensemble::select::Choice;
use crate::experiment::{Experiment, Run};
use crate::inspect::Layout;
use crate::judge::Verdict;
use crate::model::memo::Reuse;
use crate::refusal::Result;
use crate::run::{Part, Plan, Scorecard, Tested};
use crate::sample::Forecasts;
use crate::score::{Metric, Scores, Uncertainty};
use crate::worker::tasks::{EstimateUncertainty, Judge, Score, Test};
use futures::FutureExt;
use futures::stream::{self, Stream, StreamExt};
use std::sync::{Arc, OnceLock};

/// A finished experiment.
pub struct Outcome {
    pub engine: Engine,
    pub layout: Arc<Layout>,
    pub runs: Vec<RunResult>,
    /// Of a quick bootstrap study.
    pub draws: Option<Vec<f64>>,
}

pub struct RunResult {
    pub plan: Plan,
    /// What sets it apart from the other runs.
    pub description: String,
    pub scored: Arc<Scored>,
}

/// It is handed on to the next outcome if the run has not changed.
pub struct Scored {
    pub forecasts: Arc<Forecasts>,
    pub card: Scorecard,
    /// By split, if the model is a `select`.
    pub choices: Vec<(usize, Choice)>,
    pub reuse: Reuse,
    evidence: OnceLock<Evidence>,
}

/// How sure a run's scores are, and what they truly are.
#[derive(Clone)]
pub struct Evidence {
    pub uncertainty: Uncertainty,
    /// Empty for real data.
    pub truth: Scores,
    pub fresh: Arc<Forecasts>,
}

impl Scored {
    pub(super) fn new(
        forecasts: Arc<Forecasts>,
        card: Scorecard,
        choices: Vec<(usize, Choice)>,
        reuse: Reuse,
    ) -> Arc<Self> {
        Arc::new(Self { forecasts, card, choices, reuse, evidence: OnceLock::new() })
    }
}

impl Outcome {
    pub fn experiment(&self) -> &Experiment {
        &self.engine.experiment
    }

    pub fn metric(&self) -> Metric {
        self.layout.scoring.or_lead(self.experiment().metric)
    }

    pub(super) fn scored(&self, wanted: &Run) -> Option<Arc<Scored>> {
        let is_same = |run: &Run| run.does_the_same(wanted);
        self.experiment().runs.iter().position(is_same).map(|index| self.runs[index].scored.clone())
    }

    /// By `metric`, or by the experiment's own.
    pub fn verdict(
        &self,
        run: usize,
        metric: Option<Metric>,
    ) -> impl Future<Output = Result<Verdict>> + use<> {
        self.engine.ask(
            Priority::Forecasts,
            &Judge { run, forecasts: self.runs[run].scored.forecasts.clone(), metric },
        )
    }

    pub(super) async fn evidence(&self, run: usize) -> Result<Evidence> {
        let RunResult { plan, scored, .. } = &self.runs[run];
        if let Some(known) = scored.evidence.get() {
            return Ok(known.clone());
        }
        let truth = async {
            let mut tested = Tested::default();
            let mut parts = parts(&self.engine, run, plan, true);
            while let Some((part, more)) = parts.next().await {
                tested.absorb(part, more?);
            }
            let fresh = Arc::new(tested.fresh);
            Ok((self.engine.detail(&Score { forecasts: fresh.clone() }).await?.model, fresh))
        };
        let (uncertainty, (truth, fresh)) = futures::future::try_join(
            self.engine.detail(&EstimateUncertainty { run, forecasts: scored.forecasts.clone() }),
            truth,
        )
        .await?;
        Ok(scored.evidence.get_or_init(|| Evidence { uncertainty, truth, fresh }).clone())
    }
}

/// A run's forecasts, or its models' forecasts of fresh data, part by part and in order.
pub(super) fn parts<'a>(
    engine: &'a Engine,
    run: usize,
    plan: &'a Plan,
    with_truth: bool,
) -> impl Stream<Item = (&'a Part, Result<Tested>)> + Unpin + 'a {
    let priority = if with_truth { Priority::Details } else { Priority::Forecasts };
    let wanted =
        plan.parts.iter().filter(move |_| !with_truth || engine.experiment.data.generate.is_some());
    let test = move |part: &'a Part| {
        engine
            .ask(priority, &Test { run, part: part.clone(), with_truth })
            .map(move |tested| (part, tested))
    };
    stream::iter(wanted).map(test).buffered(4 * pool::size())
}
