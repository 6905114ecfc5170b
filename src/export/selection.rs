//! The point-in-time workflow, flattened a level at a time.

use super::sheet::row;
use super::source::{RunRows, Source};
use crate::experiment::compose;
use crate::inspect::{self, Validation};
use crate::refusal::Result;
use crate::score::Metric;
use crate::score::deflated::Search;
use crate::words::key_of;
use itertools::Itertools;

fn candidate_names(run: &Source) -> Vec<String> {
    run.backtest.run.model.select().map(|select| compose::names(&select.models)).unwrap_or_default()
}

row! {
    struct ChoiceRow {
        split: usize,
        candidate: usize,
        score: Option<f64>,
        chosen: bool,
        name: String,
    }
}

pub fn choices(run: &Source, rows: &mut RunRows<ChoiceRow>) -> Result<()> {
    let names = candidate_names(run);
    if names.is_empty() {
        return Ok(());
    }
    for (split, choice) in &run.tested(false)?.choices {
        for (index, (&score, name)) in choice.scores.iter().zip(&names).enumerate() {
            rows.push(ChoiceRow {
                split: split + 1,
                candidate: index + 1,
                score,
                chosen: index == choice.chosen,
                name: name.clone(),
            });
        }
    }
    Ok(())
}

row! {
    struct CandidateRow {
        candidate: usize,
        name: String,
        metric: String,
        value: Option<f64>,
    }
}

/// Scores each candidate as if it had been used throughout. The best Sharpe ratio is also deflated.
pub fn candidates(run: &Source, rows: &mut RunRows<CandidateRow>) -> Result<()> {
    let names = candidate_names(run);
    let tracks: Vec<_> =
        (0..names.len()).map(|candidate| inspect::track(&run.backtest, candidate)).try_collect()?;
    let mut push = |index: usize, metric: String, value| {
        rows.push(CandidateRow { candidate: index + 1, name: names[index].clone(), metric, value });
    };
    for (index, track) in tracks.iter().enumerate() {
        for metric in Metric::ALL {
            push(index, key_of(&metric), track.scores.get(metric));
        }
    }
    let accounts = tracks.iter().map(|track| &track.account).collect_vec();
    if let Some((best, search)) = Search::among(&accounts, run.session().scoring().horizon) {
        push(best, "deflated_sharpe".into(), search.deflated());
    }
    Ok(())
}

/// One candidate in one validation. The three numbers count from 1.
struct Cell<'a> {
    split: usize,
    inner_split: usize,
    candidate: usize,
    validation: &'a Validation,
}

/// Calls `write` for each cell, which makes about `rows_each` rows.
fn each_cell<R>(
    run: &Source,
    rows: &mut RunRows<R>,
    rows_each: usize,
    write: impl Fn(&mut RunRows<R>, Cell) -> Result<()>,
) -> Result<()> {
    let candidates = candidate_names(run).len();
    if candidates == 0 {
        return Ok(());
    }
    let choices = &run.tested(false)?.choices;
    rows.sheet.make_room(
        choices.iter().map(|(_, choice)| choice.validations.saturating_mul(candidates * rows_each)),
    )?;
    for (split, choice) in choices {
        for validation in &inspect::validations(&run.backtest, *split, 0..choice.validations)? {
            for candidate in 1..=candidates {
                write(
                    rows,
                    Cell {
                        split: split + 1,
                        inner_split: validation.index + 1,
                        candidate,
                        validation,
                    },
                )?;
            }
        }
    }
    Ok(())
}

row! {
    struct ValidationRow {
        split: usize,
        inner_split: usize,
        candidate: usize,
        train_first: String,
        train_last: String,
        test_first: String,
        test_last: String,
        train_rows: usize,
        score: Option<f64>,
    }
}

pub fn validations(run: &Source, rows: &mut RunRows<ValidationRow>) -> Result<()> {
    each_cell(run, rows, 1, |rows, Cell { split, inner_split, candidate, validation }| {
        rows.push(ValidationRow {
            split,
            inner_split,
            candidate,
            train_first: run.date(validation.train.start),
            train_last: run.date(validation.train.end - 1),
            test_first: run.date(validation.test.start),
            test_last: run.date(validation.test.end - 1),
            train_rows: validation.train_rows,
            score: validation.scores[candidate - 1],
        });
        Ok(())
    })
}

row! {
    struct ValidationPredictionRow {
        split: usize,
        inner_split: usize,
        candidate: usize,
        date: String,
        entity: String,
        predicted: f64,
        actual: f64,
    }
}

pub fn validation_predictions(
    run: &Source,
    rows: &mut RunRows<ValidationPredictionRow>,
) -> Result<()> {
    let entities = run.session().history().frame.entities.len();
    each_cell(run, rows, entities, |rows, Cell { split, inner_split, candidate, validation }| {
        let forecasts = &validation.forecasts[candidate - 1];
        for row in 0..forecasts.len() {
            let (date, entity) = run.date_and_entity(forecasts, row);
            rows.push(ValidationPredictionRow {
                split,
                inner_split,
                candidate,
                date,
                entity,
                predicted: forecasts.predicted[row],
                actual: forecasts.actual[row],
            });
        }
        rows.sheet.make_room(std::iter::empty())
    })
}

row! {
    struct ValidationCoefficientRow {
        split: usize,
        inner_split: usize,
        candidate: usize,
        term: String,
        estimate: Option<f64>,
        std_error: Option<f64>,
        robust_std_error: Option<f64>,
    }
}

pub fn validation_coefficients(
    run: &Source,
    rows: &mut RunRows<ValidationCoefficientRow>,
) -> Result<()> {
    let terms = run.session().recipe().features.len() + 1;
    each_cell(run, rows, terms, |rows, Cell { split, inner_split, candidate, .. }| {
        let report =
            inspect::validation_report(&run.backtest, split - 1, inner_split - 1, candidate - 1)?;
        for term in report.iter().flat_map(|report| &report.terms) {
            rows.push(ValidationCoefficientRow {
                split,
                inner_split,
                candidate,
                term: term.name.clone(),
                estimate: term.estimate,
                std_error: term.classical.map(|test| test.std_error),
                robust_std_error: term.robust.map(|test| test.std_error),
            });
        }
        Ok(())
    })
}

row! {
    struct SnapshotRow {
        split: usize,
        as_of: String,
        date: String,
        entity: String,
        column: String,
        value: f64,
    }
}

/// Lists the columns in use, as each split knew them.
pub fn snapshots(run: &Source, rows: &mut RunRows<SnapshotRow>) -> Result<()> {
    let session = run.session();
    let entities = &session.history().frame.entities;
    let dates = run.splits().map(|(number, split)| (number, split.test.hull().start)).collect_vec();
    let values_a_date = entities.len() * session.experiment.columns().unique().count();
    rows.sheet.make_room(dates.iter().map(|(_, as_of)| as_of.saturating_mul(values_a_date)))?;
    for (split, as_of) in dates {
        let known = inspect::known(session, as_of, !run.backtest.point_in_time)?;
        for row in (0..known.periods.len()).rev() {
            for (column, &value) in
                known.names.iter().zip(known.values.row(row)).filter(|(_, value)| !value.is_nan())
            {
                rows.push(SnapshotRow {
                    split,
                    as_of: run.date(as_of),
                    date: run.date(known.periods[row] as usize),
                    entity: entities[known.entities[row] as usize].clone(),
                    column: column.clone(),
                    value,
                });
            }
        }
    }
    Ok(())
}
