//! The result tables, as tidy CSV. The page and the replay command both write them here.

use super::sheet::Sheet;
use super::source::{Source, codes};
use super::studies::{bootstraps, comparisons, trials};
use crate::experiment::{Experiment, Run, Study};
use crate::refusal::Result;
use crate::run::{Plan, Session, Tested};
use crate::split::Splitter;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Table {
    Verdict,
    Scores,
    Predictions,
    Splits,
    Coefficients,
    Fits,
    Residuals,
    Today,
    Trade,
    Choices,
    Candidates,
    Validations,
    ValidationPredictions,
    ValidationCoefficients,
    Snapshots,
    Paths,
    Comparisons,
    Trials,
    Bootstrap,
    BiasVariance,
}

impl Table {
    /// The tables that have something to say about `experiment`.
    pub fn offered(experiment: &Experiment) -> Vec<Self> {
        let any = |test: fn(&Run) -> bool| experiment.runs.iter().any(test);
        let (selects, walks) =
            (any(|run| run.model.select().is_some()), any(|run| matches!(run.split, Splitter::WalkForward(_))));
        let optional = [
            (Self::Today, walks),
            (Self::Choices, selects),
            (Self::Candidates, selects),
            (Self::Validations, selects),
            (Self::ValidationPredictions, selects),
            (Self::ValidationCoefficients, selects),
            (Self::Snapshots, any(|run| !run.split.trains_on_later_periods())),
            (Self::Paths, any(|run| matches!(run.split, Splitter::Combinatorial(_)))),
            (Self::Comparisons, experiment.runs.len() > 1 || any(|run| !run.leaks.is_empty())),
            (Self::Trials, matches!(experiment.study, Some(Study::Worlds(_) | Study::Sweep(_)))),
            (Self::Bootstrap, matches!(experiment.study, Some(Study::Bootstrap(_)))),
            (Self::BiasVariance, matches!(experiment.study, Some(Study::BiasVariance(_)))),
        ];
        let always = [
            Self::Verdict,
            Self::Scores,
            Self::Predictions,
            Self::Splits,
            Self::Coefficients,
            Self::Fits,
            Self::Residuals,
            Self::Trade,
        ];
        always.into_iter().chain(optional.into_iter().filter_map(|(table, applies)| applies.then_some(table))).collect()
    }
}

/// `known` spares refitting the runs whose forecasts the caller has.
pub fn table(session: &Session, table: Table, known: &[Tested]) -> Result<Vec<u8>> {
    let source = |(run, plan): (usize, Plan)| {
        Ok(Source { backtest: session.backtest(run)?, marks: codes(&plan.marks), plan, known: known.get(run) })
    };
    let sources: Vec<Source> = session.plans()?.into_iter().enumerate().map(source).collect::<Result<_>>()?;
    let by_run = |columns: &str, write: &dyn Fn(&Source, &mut Sheet) -> Result<()>| {
        let mut sheet = Sheet::new(&format!("run,{columns},marks"));
        sources.iter().try_for_each(|source| write(source, &mut sheet)).map(|()| sheet)
    };
    let sheet = match table {
        Table::Verdict => by_run("finding,metric,rival,sentence", &|run, sheet| run.verdict(sheet)),
        Table::Scores => {
            by_run("metric,value,lower,upper,luck_lower,luck_upper,training_mean,always_long,truth", &|run, sheet| {
                run.scores(sheet)
            })
        }
        Table::Predictions => by_run("split,date,entity,predicted,actual", &|run, sheet| run.predictions(sheet)),
        Table::Splits => by_run("split,role,first,last", &|run, sheet| run.splits(sheet)),
        Table::Coefficients => by_run(
            "split,term,estimate,std_error,statistic,p_value,robust_std_error,robust_statistic,robust_p_value",
            &|run, sheet| run.coefficients(sheet),
        ),
        Table::Fits => by_run(
            "split,n,independent_labels,r2,adjusted_r2,sigma,f_statistic,f_p_value,aic,bic,ljung_box,ljung_box_p_value,converged",
            &|run, sheet| run.fits(sheet),
        ),
        Table::Residuals => by_run("split,date,entity,actual,fitted,residual", &|run, sheet| run.residuals(sheet)),
        Table::Today => by_run("date,entity,predicted,candidate", &|run, sheet| run.today(sheet)),
        Table::Trade => by_run("dates,profit,costs,turnover,worst_drawdown,sharpe", &|run, sheet| run.trade(sheet)),
        Table::Choices => by_run("split,candidate,score,chosen,name", &|run, sheet| run.choices(sheet)),
        Table::Candidates => by_run("candidate,name,metric,value", &|run, sheet| run.candidates(sheet)),
        Table::Validations => by_run(
            "split,inner_split,candidate,train_first,train_last,test_first,test_last,train_rows,score",
            &|run, sheet| run.validations(sheet),
        ),
        Table::ValidationPredictions => {
            by_run("split,inner_split,candidate,date,entity,predicted,actual", &|run, sheet| {
                run.validation_predictions(sheet)
            })
        }
        Table::ValidationCoefficients => {
            by_run("split,inner_split,candidate,term,estimate,std_error,robust_std_error", &|run, sheet| {
                run.validation_coefficients(sheet)
            })
        }
        Table::Snapshots => by_run("split,as_of,date,entity,column,value", &|run, sheet| run.snapshots(sheet)),
        Table::BiasVariance => by_run("squared_bias,variance,noise", &|run, sheet| run.decomposition(sheet)),
        Table::Paths => by_run("path,metric,value", &|run, sheet| run.paths(sheet)),
        Table::Comparisons => comparisons(session, &sources),
        Table::Trials => trials(session),
        Table::Bootstrap => bootstraps(session),
    };
    sheet.map(Sheet::finish)
}
