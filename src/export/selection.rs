//! The point-in-time workflow, flattened a level at a time.

use super::sheet::Sheet;
use super::source::Source;
use crate::experiment::compose;
use crate::inspect::{self, Validation};
use crate::refusal::Result;
use crate::score::Metric;
use crate::score::deflated::Search;
use crate::words::key_of;
use itertools::Itertools;

impl Source<'_> {
    fn candidate_names(&self) -> Vec<String> {
        self.backtest.run.model.select().map(|select| compose::names(&select.models)).unwrap_or_default()
    }

    pub(super) fn choices(&self, sheet: &mut Sheet) -> Result<()> {
        let names = self.candidate_names();
        if names.is_empty() {
            return Ok(());
        }
        for (split, choice) in &self.tested(false)?.choices {
            for (candidate, (score, name)) in choice.scores.iter().zip(&names).enumerate() {
                self.row(sheet, &[&(split + 1), &(candidate + 1), score, &(candidate == choice.chosen), name]);
            }
        }
        Ok(())
    }

    /// Each as if it had been used throughout. The one with the best Sharpe ratio also has that deflated.
    pub(super) fn candidates(&self, sheet: &mut Sheet) -> Result<()> {
        let names = self.candidate_names();
        let tracks: Vec<_> =
            (0..names.len()).map(|candidate| inspect::track(&self.backtest, candidate)).try_collect()?;
        for (number, (track, name)) in (1_usize..).zip(tracks.iter().zip(&names)) {
            Metric::ALL
                .iter()
                .for_each(|&metric| self.row(sheet, &[&number, name, &key_of(&metric), &track.scores.get(metric)]));
        }
        let search = Search::among(
            &tracks.iter().map(|track| &track.account).collect_vec(),
            self.backtest.session.scoring().horizon,
        );
        search.into_iter().for_each(|(best, search)| {
            self.row(sheet, &[&(best + 1), &names[best], &"deflated_sharpe", &search.deflated()])
        });
        Ok(())
    }

    /// Calls `write` with the numbers of the split, the inner split and the candidate. Each makes about `rows` rows.
    fn each_validation(
        &self,
        sheet: &mut Sheet,
        rows: usize,
        write: impl Fn(&mut Sheet, [usize; 3], &Validation) -> Result<()>,
    ) -> Result<()> {
        let candidates = self.candidate_names().len();
        if candidates == 0 {
            return Ok(());
        }
        let choices = &self.tested(false)?.choices;
        sheet.make_room(choices.iter().map(|(_, choice)| choice.validations.saturating_mul(candidates * rows)))?;
        for &(split, ref choice) in choices {
            for validation in inspect::validations(&self.backtest, split, 0..choice.validations)? {
                (1..=candidates).try_for_each(|candidate| {
                    write(sheet, [split + 1, validation.index + 1, candidate], &validation)
                })?;
            }
        }
        Ok(())
    }

    pub(super) fn validations(&self, sheet: &mut Sheet) -> Result<()> {
        let calendar = self.backtest.session.recipe().calendar();
        self.each_validation(
            sheet,
            1,
            |sheet, [split, inner, candidate], Validation { train, test, train_rows, scores, .. }| {
                let [a, b, c, d] =
                    [train.start, train.end - 1, test.start, test.end - 1].map(|period| calendar.iso(period));
                self.row(sheet, &[&split, &inner, &candidate, &a, &b, &c, &d, train_rows, &scores[candidate - 1]]);
                Ok(())
            },
        )
    }

    pub(super) fn validation_predictions(&self, sheet: &mut Sheet) -> Result<()> {
        self.each_validation(
            sheet,
            self.backtest.session.history().frame.entities.len(),
            |sheet, [split, inner, candidate], validation| {
                let forecasts = &validation.forecasts[candidate - 1];
                for row in 0..forecasts.len() {
                    let (date, entity) = self.date_and_entity(forecasts, row);
                    self.row(
                        sheet,
                        &[
                            &split,
                            &inner,
                            &candidate,
                            &date,
                            &entity,
                            &forecasts.predicted[row],
                            &forecasts.actual[row],
                        ],
                    );
                }
                sheet.make_room(std::iter::empty())
            },
        )
    }

    pub(super) fn validation_coefficients(&self, sheet: &mut Sheet) -> Result<()> {
        self.each_validation(
            sheet,
            self.backtest.session.recipe().features.len() + 1,
            |sheet, [split, inner, candidate], _| {
                for term in inspect::validation_report(&self.backtest, split - 1, inner - 1, candidate - 1)?
                    .iter()
                    .flat_map(|report| &report.terms)
                {
                    let [classical, robust] =
                        [term.classical, term.robust].map(|inference| inference.map(|inference| inference.std_error));
                    self.row(sheet, &[&split, &inner, &candidate, &term.name, &term.estimate, &classical, &robust]);
                }
                Ok(())
            },
        )
    }

    /// The columns in use, as each split knew them.
    pub(super) fn snapshots(&self, sheet: &mut Sheet) -> Result<()> {
        let (session, splits) = (self.backtest.session, &self.backtest.splits);
        let (calendar, entities) = (session.recipe().calendar(), &session.history().frame.entities);
        let dates = (0..splits.count())
            .filter(|&split| !self.plan.skips(split))
            .map(|split| (split + 1, splits.get(split).test.hull().start))
            .collect_vec();
        sheet.make_room(
            dates
                .iter()
                .map(|(_, as_of)| as_of.saturating_mul(entities.len() * session.experiment.columns().unique().count())),
        )?;
        for (split, as_of) in dates {
            let known = inspect::known(session, as_of, !self.backtest.point_in_time)?;
            for (row, values) in known.values.chunks(known.names.len()).enumerate().rev() {
                let (date, entity) =
                    (calendar.iso(known.periods[row] as usize), &entities[known.entities[row] as usize]);
                let present = known.names.iter().zip(values).filter(|(_, value)| !value.is_nan());
                present.for_each(|(name, value)| {
                    self.row(sheet, &[&split, &calendar.iso(as_of), &date, entity, name, value])
                });
            }
        }
        Ok(())
    }
}
