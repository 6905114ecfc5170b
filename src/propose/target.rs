//! Which column is forecast, and in what form.

use crate::data::nature::{Kind, names};
use crate::data::summary::{Profile, Summary};
use crate::sample::{Form, Target, Transform};

/// A column that was made to be a label, and else the main series.
pub fn likeliest(summary: &Summary) -> &Profile {
    let main = &summary.columns[summary.main];
    let rank = |column: &&Profile| {
        let is_label = column.is_named_an_outcome() && !column.is_level();
        let has_end_dates = column.origin.longest_label.is_some();
        // A sum that nothing explains was passed over as the main series only because it may have
        // been made from it.
        let is_rival = column.overlap.is_some() && column.derivation.is_none() && !main.is_level();
        (
            column.unfitness(main.values),
            !has_end_dates,
            !is_label,
            column.name != main.name && !is_rival,
            column.preferences(),
        )
    };
    summary.columns.iter().min_by_key(rank).expect("a reading has a column")
}

/// How a level is turned into moves. A price is never forecast or used as it stands.
pub fn movement(column: &Profile) -> Option<Transform> {
    let is_rate =
        column.unit == "%" || (column.origin.bar.is_none() && names::suggests_a_rate(&column.name));
    column.is_level().then_some(if column.positive && !is_rate {
        Transform::LogChange
    } else {
        Transform::Change
    })
}

/// Whether it is an amount such as sales, which nobody trades.
pub fn is_quantity(column: &Profile) -> bool {
    let name = &column.origin.heading;
    let is_traded =
        column.origin.bar.is_some() || names::is_a_markets(name) || names::suggests_a_return(name);
    let is_count = column.kind == Kind::Flow && column.positive && column.overlap.is_none();
    let is_plain = !column.is_outcome()
        && column.derivation.is_none_or(|made| made.periods() == 1)
        && column.repeats_for.is_none();
    let is_named = names::suggests_a_quantity(name)
        && (column.positive || !column.like_a_return)
        && !names::suggests_a_price(name);
    !is_traded
        && is_plain
        && (matches!(column.kind, Kind::Level | Kind::Flow)
            || (is_named && column.kind == Kind::Code))
        && (column.season.is_some() || is_count || is_named)
}

pub fn target(column: &Profile) -> Target {
    if is_quantity(column) { as_quantity(column) } else { as_return(column) }
}

/// One with a season is fitted as a level, which last season's level helps to forecast.
pub fn as_quantity(column: &Profile) -> Target {
    let form = match movement(column).filter(|_| column.season.is_none()) {
        Some(Transform::LogChange) => Form::LogChange,
        Some(_) => Form::Change,
        None => Form::Level,
    };
    Target { form, horizon: Some(1), quantity: true, season: column.season, ..as_return(column) }
}

pub fn as_return(column: &Profile) -> Target {
    let overlap = column.overlap.map(|overlap| overlap.ample);
    let (form, horizon) = match (column.origin.longest_label, column.derivation) {
        (Some(longest), _) => (Form::AsIs, longest),
        (_, Some(made)) if made.last > 0 => (Form::AsIs, made.periods().max(made.last as usize)),
        _ if column.is_named_an_outcome() => (Form::AsIs, overlap.unwrap_or(1)),
        // A sum of the past is mostly known a period ahead, so it is forecast for when none of it
        // is.
        (_, Some(made)) if made.periods() > 1 => (Form::Level, made.periods()),
        _ => match (overlap, movement(column)) {
            (Some(periods), _) => (Form::AsIs, periods),
            (_, Some(Transform::LogChange)) => (Form::LogChange, 1),
            (_, Some(_)) => (Form::Change, 1),
            _ if column.kind == Kind::Sign => (Form::Level, 1),
            _ => (Form::Sum, 1),
        },
    };
    let delay = column.vintages.as_ref().map(|vintages| vintages.usual_delay);
    Target { delay, ..Target::new(&column.name, form, horizon) }
}
