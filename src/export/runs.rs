//! The tables with rows for each run.

use super::sheet::{Field, Sheet};
use super::source::{Source, ends};
use crate::experiment::Study;
use crate::model::report::{Inference, Report};
use crate::refusal::Result;
use crate::run::Tested;
use crate::sample::Forecasts;
use crate::score::{Forecaster, Ledger, Metric, Paired};
use crate::words::key_of;
use crate::{inspect, judge, study};
use std::borrow::Cow;

impl Source<'_> {
    /// A row that starts with the run's name and ends with its marks.
    pub(super) fn row(&self, sheet: &mut Sheet, fields: &[&dyn Field]) {
        sheet.row(&[&[&self.backtest.run.name as &dyn Field], fields, &[&self.marks]].concat());
    }

    pub(super) fn tested(&self, with_truth: bool) -> Result<Cow<'_, Tested>> {
        let wants_truth = with_truth && self.backtest.session.experiment.data.generate.is_some();
        match self.known.filter(|known| !wants_truth || !known.fresh.is_empty()) {
            Some(known) => Ok(Cow::Borrowed(known)),
            None => self.backtest.test_all(with_truth).map(Cow::Owned),
        }
    }

    pub(super) fn date_and_entity(&self, forecasts: &Forecasts, row: usize) -> (String, &str) {
        let session = self.backtest.session;
        (
            session.recipe().calendar().iso(forecasts.period[row] as usize),
            &session.history().frame.entities[forecasts.entity[row] as usize],
        )
    }

    pub(super) fn verdict(&self, sheet: &mut Sheet) -> Result<()> {
        let verdict = judge::verdict(&self.backtest, &self.tested(false)?.claimed, None)?;
        let rival = verdict.rival.as_ref().map(key_of);
        self.row(sheet, &[&key_of(&verdict.finding), &key_of(&verdict.metric), &rival, &verdict.sentence]);
        Ok(())
    }

    pub(super) fn scores(&self, sheet: &mut Sheet) -> Result<()> {
        let (session, tested) = (self.backtest.session, self.tested(true)?);
        let (card, uncertainty) = (session.scorecard(&tested.claimed), self.backtest.uncertainty(&tested.claimed));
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

    pub(super) fn predictions(&self, sheet: &mut Sheet) -> Result<()> {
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

    pub(super) fn splits(&self, sheet: &mut Sheet) -> Result<()> {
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

    pub(super) fn reports(&self, mut write: impl FnMut(usize, Report) -> Result<()>) -> Result<()> {
        self.backtest
            .fits(0..self.plan.splits)
            .try_for_each(|fit| fit.and_then(|fit| write(fit.window.index + 1, fit.report())))
    }

    pub(super) fn coefficients(&self, sheet: &mut Sheet) -> Result<()> {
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

    pub(super) fn fits(&self, sheet: &mut Sheet) -> Result<()> {
        self.reports(|split, Report { summary: fit, .. }| {
            let size: [&dyn Field; 3] = [&split, &fit.n, &fit.independent_labels];
            let quality: [&dyn Field; 7] =
                [&fit.r2, &fit.adjusted_r2, &fit.sigma, &fit.f_statistic, &fit.f_p_value, &fit.aic, &fit.bic];
            self.row(sheet, &[&size[..], &quality, &[&fit.ljung_box, &fit.ljung_box_p_value, &fit.converged]].concat());
            Ok(())
        })
    }

    /// For each split.
    pub(super) fn training_rows(&self) -> impl Iterator<Item = usize> {
        self.backtest.splits.iter().map(|split| self.backtest.session.latest().row_count(&split.train))
    }

    pub(super) fn trade(&self, sheet: &mut Sheet) -> Result<()> {
        let (session, forecasts) = (self.backtest.session, &self.tested(false)?.claimed);
        let (account, scoring) = (session.account(forecasts, 0..forecasts.len(), Forecaster::Model), session.scoring());
        let (profit, sharpe) = (account.curve.last().map(|point| point.1), account.sharpe(scoring));
        self.row(
            sheet,
            &[&account.dates, &profit, &account.costs, &account.turnover, &account.worst_drawdown, &sharpe],
        );
        Ok(())
    }

    pub(super) fn decomposition(&self, sheet: &mut Sheet) -> Result<()> {
        let Some(Study::BiasVariance(study)) = &self.backtest.session.experiment.study else { return Ok(()) };
        study::decomposition(&self.backtest, study)?
            .iter()
            .for_each(|parts| self.row(sheet, &[&parts.bias, &parts.variance, &parts.noise]));
        Ok(())
    }

    pub(super) fn residuals(&self, sheet: &mut Sheet) -> Result<()> {
        sheet.make_room(self.training_rows())?;
        self.reports(|split, Report { rows, .. }| {
            for row in 0..rows.len() {
                let ((date, entity), actual, fitted) =
                    (self.date_and_entity(&rows, row), rows.actual[row], rows.predicted[row]);
                self.row(sheet, &[&split, &date, &entity, &actual, &fitted, &(actual - fitted)]);
            }
            Ok(())
        })
    }

    pub(super) fn today(&self, sheet: &mut Sheet) -> Result<()> {
        let (forecasts, choice) = self.backtest.today()?;
        for row in 0..forecasts.len() {
            let (date, entity) = self.date_and_entity(&forecasts, row);
            self.row(
                sheet,
                &[&date, &entity, &forecasts.predicted[row], &choice.as_ref().map(|choice| choice.chosen + 1)],
            );
        }
        Ok(())
    }

    pub(super) fn paths(&self, sheet: &mut Sheet) -> Result<()> {
        for (number, path) in (1_usize..).zip(inspect::paths(&self.backtest, &self.tested(false)?.claimed)) {
            Metric::ALL
                .iter()
                .for_each(|&metric| self.row(sheet, &[&number, &key_of(&metric), &path.scores.get(metric)]));
        }
        Ok(())
    }

    pub(super) fn comparison(&self, sheet: &mut Sheet, against: &str, against_marks: &str, paired: &Paired) {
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
