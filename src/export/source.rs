//! A run on its way into a table.

use super::sheet::{Field, Row, Sheet};
use crate::refusal::Result;
use crate::run::{Backtest, Mark, Plan, Session, Tested};
use crate::sample::Forecasts;
use crate::split::Split;
use itertools::Itertools;
use std::borrow::Cow;
use std::marker::PhantomData;

pub struct Source<'a> {
    pub backtest: Backtest<'a>,
    pub plan: Plan,
    pub marks: String,
    known: Option<&'a Tested>,
}

/// Takes one run's rows, and puts its name before each and its marks after.
pub struct RunRows<'a, R> {
    source: &'a Source<'a>,
    pub sheet: &'a mut Sheet,
    kind: PhantomData<R>,
}

impl<R: Row> RunRows<'_, R> {
    pub fn push(&mut self, row: R) {
        let name: &dyn Field = &self.source.backtest.run.name;
        self.sheet
            .push_fields([name].into_iter().chain(row.fields()).chain([&self.source.marks as _]));
    }
}

/// Makes a table from the rows that `write` gives for each run.
pub fn by_run<R: Row>(
    sources: &[Source],
    write: impl Fn(&Source, &mut RunRows<R>) -> Result<()>,
) -> Result<Sheet> {
    let mut sheet = Sheet::new(&[&["run"], R::COLUMNS, &["marks"]].concat());
    for source in sources {
        write(source, &mut RunRows { source, sheet: &mut sheet, kind: PhantomData })?;
    }
    Ok(sheet)
}

pub fn codes(marks: &[Mark]) -> String {
    marks.iter().map(|mark| &mark.code).unique().join(" ")
}

impl<'a> Source<'a> {
    /// One for each run. `known` spares refitting the runs whose forecasts the caller has.
    pub fn all(session: &'a Session, known: &'a [Tested]) -> Result<Vec<Self>> {
        let source = |(run, plan): (usize, Plan)| {
            Ok(Self {
                backtest: session.backtest(run)?,
                marks: codes(&plan.marks),
                plan,
                known: known.get(run),
            })
        };
        session.plans()?.into_iter().enumerate().map(source).collect()
    }

    pub fn session(&self) -> &'a Session {
        self.backtest.session
    }

    pub fn tested(&self, with_truth: bool) -> Result<Cow<'_, Tested>> {
        let wants_truth = with_truth && self.session().experiment.data.generate.is_some();
        match self.known.filter(|known| !wants_truth || !known.fresh.is_empty()) {
            Some(known) => Ok(Cow::Borrowed(known)),
            None => self.backtest.test_all(with_truth).map(Cow::Owned),
        }
    }

    /// The splits that are not skipped, each with its number, counted from 1.
    pub fn splits(&self) -> impl Iterator<Item = (usize, Split)> {
        (1..).zip(self.backtest.splits.iter()).filter(|(number, _)| !self.plan.skips(number - 1))
    }

    pub fn date(&self, period: usize) -> String {
        self.session().recipe().calendar().iso(period)
    }

    pub fn date_and_entity(&self, forecasts: &Forecasts, row: usize) -> (String, String) {
        let entity = &self.session().history().frame.entities[forecasts.entity[row] as usize];
        (self.date(forecasts.period[row] as usize), entity.clone())
    }
}
