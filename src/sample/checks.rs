//! Targets and features that the data cannot give.

use super::{Across, Feature, Form, Recipe, Target, Transform};
use crate::data::source::Data;
use crate::data::{Column, History};
use crate::refusal::{Refusal, Result};
use crate::time::{Calendar, Period};
use crate::words::{counted, grouped, quoted};
use std::ops::Range;

pub fn check_target(history: &History, column: &Column, target: &Target) -> Result<()> {
    if target.form == Form::AsIs && target.horizon.is_none() {
        let message = format!(
            "An as-is target needs a horizon: say how many periods ahead {} looks.",
            quoted(&column.name)
        );
        return Err(Refusal::new(message).at("/horizon"));
    }
    if target.form == Form::LogChange {
        check_positive(history, column).map_err(|refusal| refusal.at("/form"))?;
    }
    if target.is_quantity() && target.across.is_some() {
        let message =
            "A quantity is forecast in its own units, so it cannot be ranked or demeaned.";
        return Err(Refusal::new(message).or_fix("Turn it off", "", ()).at("/across"));
    }
    check_across(history, target.across)
}

pub fn check_feature(history: &History, column: &Column, feature: &Feature) -> Result<()> {
    if matches!(feature.transform, Transform::Sd | Transform::ZScore) && feature.window < 2 {
        let message = format!(
            "{} has a window of 1, and a standard deviation needs at least 2 periods.",
            quoted(feature.name())
        );
        return Err(Refusal::new(message).or_fix("Use 12", "", 12).at("/window"));
    }
    if feature.transform == Transform::LogChange {
        check_positive(history, column).map_err(|refusal| refusal.at("/transform"))?;
    }
    check_across(history, feature.across)
}

fn check_across(history: &History, across: Option<Across>) -> Result<()> {
    if across.is_none() || history.frame.is_panel() {
        return Ok(());
    }
    Err(Refusal::new("Demeaning and ranking compare entities, and this data has only one.")
        .or_fix("Turn it off", "", ())
        .at("/across"))
}

fn check_positive(history: &History, column: &Column) -> Result<()> {
    let revised = column
        .vintages()
        .into_iter()
        .flat_map(|all| all.rows.iter().map(|&row| row as usize).zip(&all.values));
    let Some((row, value)) =
        column.values.iter().enumerate().chain(revised).find(|(_, value)| **value <= 0.0)
    else {
        return Ok(());
    };
    let frame = &history.frame;
    let entity = if frame.is_panel() {
        format!(" for {}", quoted(&frame.entities[frame.entity(row)]))
    } else {
        String::new()
    };
    let name = quoted(&column.name);
    let date = frame.calendar.spoken(frame.period(row));
    let value = format!("{value:.5e}").parse().unwrap_or(*value);
    let message = format!(
        "A log change needs positive values, but {name} is {value}{entity} at {date}. Use a plain \
         change instead."
    );
    Err(Refusal::new(message).or_fix("Use the change", "", "change"))
}

pub fn reveals_target(feature: &Feature, least: usize) -> Refusal {
    let column = quoted(&feature.column);
    let lag = feature.lag;
    let message = format!(
        "{column} is the target and already looks ahead, so at lag {lag} it gives the answer \
         away. It needs a lag of at least {least}."
    );
    Refusal::new(message).or_fix(format!("Use lag {least}"), "", least).at("/lag")
}

pub fn check_size(features: usize, cells: usize) -> Result<()> {
    if features <= Recipe::MOST_FEATURES
        && (features as u64 + 2) * cells as u64 <= Recipe::MOST_VALUES
    {
        return Ok(());
    }
    let features = counted(features, "feature");
    let rows = counted(cells, "row");
    let most = grouped(Recipe::MOST_FEATURES);
    let values = grouped(Recipe::MOST_VALUES as usize);
    let message = format!(
        "{features} on {rows} are past the limit of {most} features and {values} values. Use \
         fewer features or a slower frequency."
    );
    Err(Refusal::new(message).at("/features"))
}

/// The periods between the data's `from` and `to`.
pub fn chosen_dates(calendar: &Calendar, data: &Data) -> Result<Range<Period>> {
    let at = |path| move |refusal: Refusal| refusal.or_fix("Remove the date", "", ()).at(path);
    let periods = |date: &Option<String>| {
        date.as_ref().map_or(Ok(0..calendar.len()), |date| calendar.periods_in(date))
    };
    let dates = periods(&data.from).map_err(at("/data/from"))?.start
        ..periods(&data.to).map_err(at("/data/to"))?.end;
    if dates.is_empty() {
        let message = format!(
            "Those dates leave nothing. The data runs from {} to {}.",
            calendar.spoken(0),
            calendar.spoken(calendar.len() - 1)
        );
        return Err(at(if data.from.is_some() && dates.end > 0 {
            "/data/from"
        } else {
            "/data/to"
        })(Refusal::new(message)));
    }
    Ok(dates)
}
