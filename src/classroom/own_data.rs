//! Homework on the teacher's own data: the students' copy ends at a cut-off date.

use crate::data::checksum::fingerprint;
use crate::data::source::{Data, Decimal, FileChoices, Role, Separator};
use crate::data::{Column, Frame, History};
use crate::experiment::Experiment;
use crate::refusal::{Refusal, Result};
use crate::run::Session;
use crate::sample::Form;
use crate::time::{Calendar, Frequency, Period};
use crate::words::quoted;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// What the teacher hands out.
#[derive(Clone, Serialize, Deserialize)]
pub struct StudentsCopy {
    #[serde(with = "crate::bulk")]
    pub csv: Vec<u8>,
    /// The teacher's experiment, on that file.
    #[serde(with = "crate::json")]
    pub experiment: Experiment,
    /// How many periods the sealed test has.
    pub sealed: usize,
}

/// How many periods of `calendar` are dated on or before the day `after`.
pub fn periods_until(calendar: &Calendar, after: &str) -> Period {
    calendar.moments().partition_point(|&moment| *Frequency::Daily.iso(moment) <= *after)
}

/// How many usable periods follow the cut-off. Too few on either side are refused.
pub fn sealed_periods(session: &Session, after: &str) -> Result<usize> {
    const FEWEST: usize = 10;
    let recipe = session.recipe();
    if !recipe.releases.is_empty() || recipe.calendar().frequency() == Frequency::Undated {
        return Err(Refusal::new("A cut-off needs data with dates and without vintages."));
    }
    let span = &session.prepared.span;
    let cut = periods_until(recipe.calendar(), after).clamp(span.start, span.end);
    if cut - span.start < FEWEST || span.end - cut < FEWEST {
        return Err(Refusal::new(format!(
            "The cut-off leaves {} usable periods for the students and {} for the sealed test. \
             Each needs at least {FEWEST}.",
            cut - span.start,
            span.end - cut
        )));
    }
    Ok(span.end - cut)
}

/// The history up to the cut-off. A label that already looks ahead ends earlier, since its last
/// values tell of what follows.
pub fn until(session: &Session, after: &str) -> History {
    let History { frame, columns } = session.history();
    let recipe = session.recipe();
    let end = periods_until(&frame.calendar, after);
    let early = |entity| frame.rows(entity).filter(move |&row| frame.period(row) < end);
    let entities =
        (0..frame.entities.len()).filter(|&entity| early(entity).next().is_some()).collect_vec();
    let moments = entities
        .iter()
        .map(|&entity| early(entity).map(|row| frame.moment(row)).collect())
        .collect_vec();
    let names = entities.iter().map(|&entity| frame.entities[entity].clone()).collect();
    let shorten = |column: &Column| {
        let looks_ahead = column.name == recipe.target.column && recipe.target.form == Form::AsIs;
        let end = end.saturating_sub(if looks_ahead { recipe.reach.horizon } else { 0 });
        let value = |row| if frame.period(row) < end { column.values[row] } else { f64::NAN };
        let values = entities.iter().flat_map(|&entity| early(entity)).map(value).collect();
        Column { values, revisions: None, ..column.clone() }
    };
    History {
        frame: Frame::new(frame.calendar.frequency(), names, &moments),
        columns: columns.iter().map(shorten).collect(),
    }
}

/// Writes the students' file, without the columns to `omit` or any made of them, and points the
/// experiment at it.
pub fn students_copy(session: &Session, after: &str, omit: &[String]) -> Result<StudentsCopy> {
    let sealed = sealed_periods(session, after)?;
    let is_omitted = |column: &&Column| {
        column.origin.made_of.iter().chain([&column.name]).any(|name| omit.contains(name))
    };
    let omit = session
        .history()
        .columns
        .iter()
        .filter(is_omitted)
        .map(|column| column.name.clone())
        .collect_vec();
    if let Some(name) = omit.iter().find(|name| session.experiment.uses(name)) {
        return Err(Refusal::new(format!(
            "{} holds values from after the cut-off, so the students cannot have it. Take it out \
             of the experiment.",
            quoted(name)
        )));
    }
    let mut history = until(session, after);
    history.columns.retain(|column| {
        !omit.contains(&column.name) && column.values.iter().any(|value| !value.is_nan())
    });
    let free = |mut name: String| {
        while history.column(&name).is_ok() {
            name.push('_');
        }
        name
    };
    let date = free("date".into());
    let entity = history.frame.is_panel().then(|| free("entity".into()));
    let csv = crate::export::wide_csv(&history, &date, entity.as_deref());
    let own = &session.experiment.data;
    let name = own.example.as_ref().unwrap_or(&own.first.file);
    let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
    // Nothing is left for the reader to guess, so that it gives back these very values.
    let first = FileChoices {
        fingerprint: Some(fingerprint(&csv)),
        separator: Some(Separator::Comma),
        decimal: Some(Decimal::Point),
        date: Some(date),
        entity: Some(entity.unwrap_or_default()),
        vintage: Some(String::new()),
        roles: history.columns.iter().map(|column| (column.name.clone(), Role::Value)).collect(),
        spacing: Some(history.frame.calendar.frequency()),
        keep_sentinels: true,
        keep_stray_dates: true,
        exact_names: true,
        ..FileChoices::named(format!("{stem}-students.csv"))
    };
    // A column that was converted has already waited.
    let delays = history
        .columns
        .iter()
        .map(|column| (column.name.clone(), own.lateness(&column.name, &column.origin)));
    let published_after = delays.filter(|&(_, late)| late > 0).collect();
    let data = Data {
        first,
        published_after,
        carry_forward: own.carry_forward,
        from: own.from.clone(),
        ..Data::default()
    };
    let wanted = Experiment { data, study: None, ..Experiment::clone(&session.experiment) };
    let shorter =
        Session::open(crate::experiment::Checked::new(wanted)?, Some(history.into()), None)?;
    Ok(StudentsCopy { csv, experiment: crate::propose::carry::fitted(&shorter), sealed })
}
