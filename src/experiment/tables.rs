//! The result tables, as tidy CSV. The page and the replay command both write them here.

use super::bootstrap::BootstrapStudy;
use super::sheet::{Field, Sheet};
use super::study::Study;
use super::{Backtest, Experiment, Mark, Plan, Session, Tested};
use crate::model::report::{Inference, Report};
use crate::refusal::{Refusal, Result};
use crate::resample::Scheme;
use crate::sample::Forecasts;
use crate::score::{Ledger, Metric, Paired};
use crate::split::Splitter;
use crate::stats::Interval;
use crate::words::{grouped, key_of};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Table {
    Scores,
    Predictions,
    Splits,
    Coefficients,
    Fits,
    Residuals,
    Today,
    Paths,
    Comparisons,
    Trials,
    Bootstrap,
}

impl Table {
    /// The tables that have something to say about `experiment`.
    pub fn offered(experiment: &Experiment) -> Vec<Self> {
        let any = |test: fn(&super::Run) -> bool| experiment.runs.iter().any(test);
        let is_bootstrap = matches!(experiment.study, Some(Study::Bootstrap(_)));
        let optional = [
            (Self::Today, any(|run| matches!(run.split, Splitter::WalkForward(_)))),
            (Self::Paths, any(|run| matches!(run.split, Splitter::Combinatorial(_)))),
            (Self::Comparisons, experiment.runs.len() > 1 || any(|run| !run.leaks.is_empty())),
            (Self::Trials, experiment.study.is_some() && !is_bootstrap),
            (Self::Bootstrap, is_bootstrap),
        ];
        let always = [Self::Scores, Self::Predictions, Self::Splits, Self::Coefficients, Self::Fits, Self::Residuals];
        always.into_iter().chain(optional.into_iter().filter_map(|(table, applies)| applies.then_some(table))).collect()
    }
}

/// A run on its way into a table.
struct Source<'a> {
    backtest: Backtest<'a>,
    plan: Plan,
    marks: String,
    known: Option<&'a Tested>,
}

fn codes(marks: &[Mark]) -> String {
    marks.iter().map(|mark| &mark.code).unique().join(" ")
}

fn ends(interval: Option<Interval>) -> (Option<f64>, Option<f64>) {
    interval.map(|interval| (interval.lower, interval.upper)).unzip()
}

impl Source<'_> {
    /// A row that starts with the run's name and ends with its marks.
    fn row(&self, sheet: &mut Sheet, fields: &[&dyn Field]) {
        sheet.row(&[&[&self.backtest.run.name as &dyn Field], fields, &[&self.marks]].concat());
    }

    fn tested(&self, with_truth: bool) -> Result<Cow<'_, Tested>> {
        let wants_truth = with_truth && self.backtest.session.experiment.data.generate.is_some();
        match self.known.filter(|known| !wants_truth || !known.fresh.is_empty()) {
            Some(known) => Ok(Cow::Borrowed(known)),
            None => self.backtest.test_all(with_truth).map(Cow::Owned),
        }
    }

    fn date_and_entity(&self, forecasts: &Forecasts, row: usize) -> (String, &str) {
        let session = self.backtest.session;
        (
            session.recipe().calendar().iso(forecasts.period[row] as usize),
            &session.history().frame.entities[forecasts.entity[row] as usize],
        )
    }

    fn scores(&self, sheet: &mut Sheet) -> Result<()> {
        let (session, tested) = (self.backtest.session, self.tested(true)?);
        let (card, uncertainty) = (session.scorecard(&tested.claimed), session.uncertainty(&tested.claimed));
        let truth = Ledger::new(&tested.fresh, session.scoring()).scores();
        for metric in Metric::ALL {
            let ((lower, upper), (luck_lower, luck_upper)) =
                (ends(uncertainty.interval.get(metric)), ends(uncertainty.luck.get(metric)));
            let [value, mean, long, truth] =
                [card.model, card.training_mean, card.always_long, truth].map(|scores| scores.get(metric));
            self.row(
                sheet,
                &[&key_of(&metric), &value, &lower, &upper, &luck_lower, &luck_upper, &mean, &long, &truth],
            );
        }
        Ok(())
    }

    fn predictions(&self, sheet: &mut Sheet) -> Result<()> {
        let forecasts = &self.tested(false)?.claimed;
        for row in 0..forecasts.len() {
            let (date, entity) = self.date_and_entity(forecasts, row);
            self.row(
                sheet,
                &[
                    &(forecasts.split[row] as usize + 1),
                    &date,
                    &entity,
                    &forecasts.predicted[row],
                    &forecasts.actual[row],
                ],
            );
        }
        Ok(())
    }

    fn splits(&self, sheet: &mut Sheet) -> Result<()> {
        let calendar = self.backtest.session.recipe().calendar();
        for (index, split) in self.backtest.splits.iter().enumerate().filter(|&(index, _)| !self.plan.skips(index)) {
            for (role, stretch) in split.stretches() {
                self.row(
                    sheet,
                    &[&(index + 1), &role.name(), &calendar.iso(stretch.start), &calendar.iso(stretch.end - 1)],
                );
            }
        }
        Ok(())
    }

    fn reports(&self, mut write: impl FnMut(usize, Report) -> Result<()>) -> Result<()> {
        self.backtest
            .fits(0..self.plan.splits)
            .try_for_each(|fit| fit.and_then(|fit| write(fit.index + 1, fit.report())))
    }

    fn coefficients(&self, sheet: &mut Sheet) -> Result<()> {
        let parts = |inference: Option<Inference>| {
            inference.map_or([f64::NAN; 3], |all| [all.std_error, all.statistic, all.p_value])
        };
        self.reports(|split, report| {
            for term in report.terms {
                let ([error, t, p], [robust_error, robust_t, robust_p]) = (parts(term.classical), parts(term.robust));
                self.row(
                    sheet,
                    &[&split, &term.name, &term.estimate, &error, &t, &p, &robust_error, &robust_t, &robust_p],
                );
            }
            Ok(())
        })
    }

    fn fits(&self, sheet: &mut Sheet) -> Result<()> {
        self.reports(|split, Report { summary: fit, .. }| {
            let size: [&dyn Field; 3] = [&split, &fit.n, &fit.independent_labels];
            let quality: [&dyn Field; 7] =
                [&fit.r2, &fit.adjusted_r2, &fit.sigma, &fit.f_statistic, &fit.f_p_value, &fit.aic, &fit.bic];
            self.row(sheet, &[&size[..], &quality, &[&fit.ljung_box, &fit.ljung_box_p_value, &fit.converged]].concat());
            Ok(())
        })
    }

    fn residuals(&self, sheet: &mut Sheet) -> Result<()> {
        const MOST_ROWS: usize = 5_000_000;
        let rows: usize = self
            .backtest
            .splits
            .iter()
            .map(|split| self.backtest.session.latest().row_count(&split.train))
            .fold(sheet.rows, usize::saturating_add);
        if rows > MOST_ROWS {
            let message = format!(
                "The residuals of all splits make {} rows, and the limit is {}. Use longer test windows.",
                grouped(rows),
                grouped(MOST_ROWS)
            );
            return Err(Refusal::new(message));
        }
        self.reports(|split, Report { rows, .. }| {
            for row in 0..rows.len() {
                let ((date, entity), actual, fitted) =
                    (self.date_and_entity(&rows, row), rows.actual[row], rows.predicted[row]);
                self.row(sheet, &[&split, &date, &entity, &actual, &fitted, &(actual - fitted)]);
            }
            Ok(())
        })
    }

    fn today(&self, sheet: &mut Sheet) -> Result<()> {
        let forecasts = self.backtest.today()?;
        for row in 0..forecasts.len() {
            let (date, entity) = self.date_and_entity(&forecasts, row);
            self.row(sheet, &[&date, &entity, &forecasts.predicted[row]]);
        }
        Ok(())
    }

    fn paths(&self, sheet: &mut Sheet) -> Result<()> {
        for (number, path) in (1_usize..).zip(self.backtest.paths(&self.tested(false)?.claimed)) {
            Metric::ALL
                .iter()
                .for_each(|&metric| self.row(sheet, &[&number, &key_of(&metric), &path.scores.get(metric)]));
        }
        Ok(())
    }

    fn comparison(&self, sheet: &mut Sheet, against: &str, against_marks: &str, paired: &Paired) {
        for metric in Metric::ALL {
            let ([own, other], (lower, upper)) =
                (paired.scores.map(|scores| scores.get(metric)), ends(paired.interval.get(metric)));
            self.row(
                sheet,
                &[
                    &against,
                    &key_of(&metric),
                    &paired.shared_periods,
                    &own,
                    &other,
                    &paired.difference(metric),
                    &lower,
                    &upper,
                    &against_marks,
                ],
            );
        }
    }
}

impl Session {
    /// `known` spares refitting the runs whose forecasts the caller has.
    pub fn table(&self, table: Table, known: &[Tested]) -> Result<Vec<u8>> {
        let source = |run| {
            let backtest = self.backtest(run)?;
            let plan = backtest.plan()?;
            Ok(Source { backtest, marks: codes(&plan.marks), plan, known: known.get(run) })
        };
        let sources: Vec<Source> = (0..self.experiment.runs.len()).map(source).collect::<Result<_>>()?;
        let by_run = |columns: &str, write: &dyn Fn(&Source, &mut Sheet) -> Result<()>| {
            let mut sheet = Sheet::new(&format!("run,{columns},marks"));
            sources.iter().try_for_each(|source| write(source, &mut sheet)).map(|()| sheet)
        };
        let sheet = match table {
            Table::Scores => by_run(
                "metric,value,lower,upper,luck_lower,luck_upper,training_mean,always_long,truth",
                &|run, sheet| run.scores(sheet),
            ),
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
            Table::Today => by_run("date,entity,predicted", &|run, sheet| run.today(sheet)),
            Table::Paths => by_run("path,metric,value", &|run, sheet| run.paths(sheet)),
            Table::Comparisons => self.comparisons(&sources),
            Table::Trials => self.trials(),
            Table::Bootstrap => self.bootstraps(),
        };
        sheet.map(Sheet::finish)
    }

    /// Each run against every earlier one, and against its honest twins.
    fn comparisons(&self, sources: &[Source]) -> Result<Sheet> {
        let mut sheet = Sheet::new(
            "run,against,metric,shared_periods,value,against_value,difference,lower,upper,against_marks,marks",
        );
        let tested: Vec<_> = sources.iter().map(|source| source.tested(false)).try_collect()?;
        for (index, source) in sources.iter().enumerate() {
            let (run, own) = (source.backtest.run, &tested[index].claimed);
            for (other, theirs) in sources.iter().zip(&tested).take(index) {
                source.comparison(
                    &mut sheet,
                    &other.backtest.run.name,
                    &other.marks,
                    &self.paired([own, &theirs.claimed]),
                );
            }
            for &leak in &run.leaks {
                let (code, paired) = (key_of(&leak), self.cost_of(leak, index, own)?);
                let remaining = source.marks.split(' ').filter(|&mark| mark != code).join(" ");
                source.comparison(&mut sheet, &format!("{} without {code}", run.name), &remaining, &paired);
            }
        }
        Ok(sheet)
    }

    /// A variant that is refused has one row, with the reason.
    fn trials(&self) -> Result<Sheet> {
        let mut sheet =
            Sheet::new("run,seed,setting,setting_value,metric,value,truth,luck_lower,luck_upper,marks,refusal");
        for variant in self.experiment.study.iter().flat_map(|study| study.variants(&self.experiment)) {
            let (seed, (setting, value)) = (variant.seed as usize, variant.change.clone().unzip());
            let claims = self.trial(&variant).unwrap_or_else(|refusal| {
                sheet.row(&[&"", &seed, &setting, &value, &"", &"", &"", &"", &"", &"", &refusal.message]);
                Vec::new()
            });
            for (claim, metric) in claims.iter().cartesian_product(Metric::ALL) {
                let (name, (lower, upper)) = (&self.experiment.runs[claim.run].name, ends(claim.luck.get(metric)));
                let (claimed, truth) = (claim.claimed.get(metric), claim.truth.get(metric));
                sheet.row(&[
                    name,
                    &seed,
                    &setting,
                    &value,
                    &key_of(&metric),
                    &claimed,
                    &truth,
                    &lower,
                    &upper,
                    &codes(&claim.marks),
                    &"",
                ]);
            }
        }
        Ok(sheet)
    }

    fn bootstraps(&self) -> Result<Sheet> {
        let mut sheet = Sheet::new(
            "column,statistic,scheme,block,observed,lower,upper,autocorrelation,kept_autocorrelation,truth,coverage",
        );
        let Some(Study::Bootstrap(study)) = &self.experiment.study else { return Ok(sheet) };
        let truth = self.true_statistic(study)?;
        for scheme in Scheme::ALL {
            let resampling = self.resampling(study, scheme)?;
            let (outline, (lower, upper)) =
                (resampling.outline(), ends(Interval::percentile(&resampling.draws(0..study.resamples))));
            let covered =
                truth.map(|truth| self.covered(study, scheme, truth, 0..BootstrapStudy::WORLDS)).transpose()?;
            let coverage = covered.map(|covered| covered as f64 / BootstrapStudy::WORLDS as f64);
            let [own, kept] =
                [&outline.autocorrelations, &outline.kept_autocorrelations].map(|all| all.first().copied());
            sheet.row(&[
                &study.column,
                &key_of(&study.statistic),
                &key_of(&scheme),
                &outline.block,
                &outline.observed,
                &lower,
                &upper,
                &own,
                &kept,
                &truth,
                &coverage,
            ]);
        }
        Ok(sheet)
    }
}
