//! The result tables, as tidy CSV. The page and the replay command both write them here.

use super::sheet::Sheet;
use super::source::{Source, by_run};
use super::{ensembles, fits, forecasts, selection, studies};
use crate::experiment::{Experiment, Family, Run, Study};
use crate::refusal::{Refusal, Result};
use crate::run::{Session, Tested};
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
    Weights,
    OutOfBag,
    Resamples,
    Trials,
    Bootstrap,
    Draws,
    BiasVariance,
    Tests,
    Subperiods,
    // The rest belong to audits.
    Audit,
    Strategies,
    Checks,
}

impl Table {
    /// The tables that have something to say about `experiment`.
    pub fn offered(experiment: &Experiment) -> Vec<Self> {
        let any = |test: fn(&Run) -> bool| experiment.runs.iter().any(test);
        let selects = any(|run| run.model.select().is_some());
        let walks = any(|run| matches!(run.split, Splitter::WalkForward(_)));
        let optional = [
            (Self::Trade, !experiment.target.is_quantity()),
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
            (Self::Draws, matches!(experiment.study, Some(Study::Bootstrap(_)))),
            (Self::Weights, any(|run| matches!(run.model.outermost(), Family::Stack(_)))),
            (
                Self::OutOfBag,
                any(|run| {
                    matches!(run.model.outermost(), Family::Bagging(_) | Family::FoldEnsemble(_))
                }),
            ),
            (Self::Resamples, any(|run| run.model.bagging().is_some())),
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
            Self::Tests,
            Self::Subperiods,
        ];
        always
            .into_iter()
            .chain(optional.into_iter().filter_map(|(table, applies)| applies.then_some(table)))
            .collect()
    }
}

/// Writes one table as CSV. `known` spares refitting the runs whose forecasts the caller has.
pub fn table(session: &Session, table: Table, known: &[Tested]) -> Result<Vec<u8>> {
    let runs = &Source::all(session, known)?;
    let sheet = match table {
        Table::Verdict => by_run(runs, forecasts::verdict),
        Table::Scores => by_run(runs, forecasts::scores),
        Table::Predictions => by_run(runs, forecasts::predictions),
        Table::Splits => by_run(runs, fits::splits),
        Table::Coefficients => by_run(runs, fits::coefficients),
        Table::Fits => by_run(runs, fits::fits),
        Table::Residuals => by_run(runs, fits::residuals),
        Table::Subperiods => by_run(runs, forecasts::subperiods),
        Table::Today => by_run(runs, forecasts::today),
        Table::Trade => by_run(runs, forecasts::trade),
        Table::Choices => by_run(runs, selection::choices),
        Table::Candidates => by_run(runs, selection::candidates),
        Table::Validations => by_run(runs, selection::validations),
        Table::ValidationPredictions => by_run(runs, selection::validation_predictions),
        Table::ValidationCoefficients => by_run(runs, selection::validation_coefficients),
        Table::Snapshots => by_run(runs, selection::snapshots),
        Table::Paths => by_run(runs, forecasts::paths),
        Table::Comparisons | Table::Tests => {
            let tested = runs.iter().map(|run| run.tested(false)).collect::<Result<Vec<_>>>()?;
            let claimed: Vec<_> = tested.iter().map(|tested| &tested.claimed).collect();
            let marks =
                |name: &str| session.experiment.run_named(name).map_or("", |run| &runs[run].marks);
            match table {
                Table::Tests => {
                    Ok(forecasts::tests(&crate::inspect::accuracy_tests(session, &claimed), marks))
                }
                _ => by_run(runs, |run, rows| forecasts::comparisons(run, runs, &claimed, rows)),
            }
        }
        Table::Audit | Table::Strategies | Table::Checks => Err(Refusal::new(
            "Only an audit has that table. To check this experiment's runs, add “\"audit\": {}” \
             to it.",
        )),
        Table::Weights => by_run(runs, ensembles::weights),
        Table::OutOfBag => by_run(runs, ensembles::out_of_bag),
        Table::Resamples => by_run(runs, ensembles::resamples),
        Table::Draws => studies::draws(session),
        Table::Trials => Ok(studies::trials(session)),
        Table::Bootstrap => studies::bootstraps(session),
        Table::BiasVariance => by_run(runs, studies::bias_variance),
    };
    sheet.map(Sheet::finish)
}
