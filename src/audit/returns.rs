//! Strategies that come as returns or equity curves.

use super::Settings;
use super::columns::{self, Form, Shared};
use super::ledger::{Background, Ledger};
use super::positions::Market;
use crate::data::{Column, History};
use crate::format;
use crate::refusal::{Refusal, Result};
use crate::stats::{centred, defined, dot, mean};
use crate::words::{isolated, mentions, quoted};
use itertools::Itertools;

/// One strategy's values in each period of the file.
struct Series {
    name: String,
    values: Vec<f64>,
    form: Form,
}

/// In a panel each entity is a strategy.
fn series_of(history: &History, columns: &[&Column], is_curve: Option<bool>) -> Vec<Series> {
    let frame = &history.frame;
    let series = |(column, (entity, own)): (&&Column, (usize, &String))| {
        let name = match (frame.is_panel(), columns.len()) {
            (false, _) => column.name.clone(),
            (true, 1) => own.clone(),
            (true, _) => format!("{own} {}", column.name),
        };
        let values = columns::by_period(frame, entity, &column.values);
        Series { form: Form::of(&column.name, &values, is_curve), name, values }
    };
    columns.iter().cartesian_product(frame.entities.iter().enumerate()).map(series).collect()
}

/// A column, or one of the entities.
fn take_benchmark(history: &History, name: &String, all: &mut Vec<Series>) -> Result<Series> {
    if let Some(place) =
        all.iter().position(|own| own.name == *name).filter(|_| history.frame.is_panel())
    {
        return Ok(all.remove(place));
    }
    let values = history
        .frame
        .mean_by_period(&history.column(name).map_err(|refusal| refusal.at("/benchmark"))?.values);
    Ok(Series { form: Form::of(name, &values, None), name: name.clone(), values })
}

/// The interest of each period, in the returns' own `scale`, with a note on how it was read.
fn interest(history: &History, name: &str, scale: f64) -> Result<(Vec<f64>, String)> {
    const MOST_A_YEAR: f64 = 0.15;
    let column = history.column(name).map_err(|refusal| refusal.at("/risk_free"))?;
    let values = history.frame.mean_by_period(&column.values);
    let periods = history.frame.calendar.periods_per_year().unwrap_or(1.0);
    let present = values.iter().copied().filter_map(defined).collect_vec();
    let yearly = mean(&present).unwrap_or(0.0) * periods / scale;
    // The reading that takes off the most, of those that could be true.
    let divisors = [1.0, periods, 100.0, 100.0 * periods].into_iter().sorted_by(f64::total_cmp);
    let divisor = divisors
        .into_iter()
        .find(|divisor| yearly / divisor <= MOST_A_YEAR)
        .unwrap_or(100.0 * periods);
    let note = format!(
        "Took {} off the returns as interest, which averages {} a year.",
        quoted(name),
        format::percent(yearly / divisor, 1)
    );
    Ok((values.into_iter().map(|value| value / divisor).collect(), note))
}

/// The typical size of returns that go both ways.
fn size(values: &[f64]) -> Option<f64> {
    let (mut total, mut count, mut falls) = (0.0, 0, 0);
    for &value in values.iter().filter(|value| value.abs() > 0.0) {
        (total, count, falls) = (total + value.abs(), count + 1, falls + usize::from(value < 0.0));
    }
    (falls * 5 >= count && falls * 5 <= count * 4 && count >= 6).then(|| total / count as f64)
}

/// Whether the returns are in percent. Refuses a mix of percent and fractions, between columns or
/// within one.
fn are_percent<'a>(all: impl Iterator<Item = &'a Series>, settings: &Settings) -> Result<bool> {
    const APART: f64 = 30.0;
    let mixed = |problem: String| {
        let message = format!(
            "{problem}, as if one were in percent and the other in fractions. Put them in one \
             unit."
        );
        Err(Refusal::new(message).or_fix("They are in one unit", "/one_unit", true))
    };
    let mut sizes = Vec::new();
    for series in all.filter(|series| series.form == Form::Returns) {
        let parts = series
            .values
            .chunks(series.values.len().div_ceil(6).max(1))
            .filter_map(size)
            .collect_vec();
        let Some((&low, &high)) = parts.iter().minmax().into_option() else { continue };
        if high > APART * low && !settings.one_unit {
            return mixed(format!(
                "Some returns of {} are {:.0} times as large as others",
                quoted(&series.name),
                high / low
            ));
        }
        sizes.push((parts.iter().sum::<f64>() / parts.len() as f64, &series.name));
    }
    sizes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let usual = sizes.get(sizes.len() / 2).map_or(1.0, |size| size.0);
    let gap = sizes.windows(2).position(|pair| {
        pair[1].0 > APART / 2.0 * pair[0].0 && pair[0].0 < 0.15 && pair[1].0 > 0.15
    });
    match gap.filter(|_| !settings.one_unit && sizes[sizes.len() - 1].0 > APART * sizes[0].0) {
        Some(gap) => {
            let [small, large] = [sizes[gap], sizes[gap + 1]];
            mixed(format!(
                "The returns of {} are {:.0} times as large as those of {}",
                quoted(large.1),
                large.0 / small.0,
                quoted(small.1)
            ))
        }
        None => Ok(usual > 0.15),
    }
}

pub fn ledger<'a>(history: &'a History, settings: &Settings) -> Result<Ledger<'a>> {
    let chosen = columns::matching(history, &settings.returns, settings.benchmark.as_ref())
        .map_err(|refusal| refusal.at("/returns"))?;
    let whole = &history.frame.calendar;
    columns::check_size(chosen.len() * history.frame.entities.len(), whole.len())?;
    let mut all = series_of(history, &chosen, settings.curves);
    let mut benchmark = settings
        .benchmark
        .as_ref()
        .map(|name| take_benchmark(history, name, &mut all))
        .transpose()?;
    // Among many running totals, a few stay positive or look like returns by chance.
    let totals = all.iter().filter(|own| own.form == Form::Total).count();
    let others = all.len() - totals;
    for own in all.iter_mut().filter(|_| totals > 2 * others && settings.curves != Some(false)) {
        own.form = Form::Total;
    }
    let scale = if are_percent(all.iter().chain(&benchmark), settings)? { 100.0 } else { 1.0 };
    let named = |form| {
        all.iter()
            .chain(&benchmark)
            .filter(|own| own.form == form)
            .map(|own| own.name.as_str())
            .collect_vec()
    };
    let mut notes = [Form::Gross, Form::Curve, Form::Total, Form::Compounded]
        .into_iter()
        .filter_map(|form| form.note(&named(form)))
        .collect_vec();
    let (interest, note) =
        settings.risk_free.as_ref().map(|name| interest(history, name, scale)).transpose()?.unzip();
    notes.extend(note);
    let mut shared = Shared::new(whole.len());
    for own in all.iter_mut().chain(&mut benchmark) {
        if own.form != Form::Returns {
            own.values = own.form.returns(&own.values, scale);
        }
        if let Some(interest) = interest.as_ref().filter(|_| !mentions(&own.name, "rf excess xr")) {
            own.values.iter_mut().zip(interest).for_each(|(value, free)| *value -= free);
        }
        shared.with(&own.name, &own.values);
    }
    let periods = shared.places.iter().positions(|&place| place).collect_vec();
    let (calendar, dropped) = shared.settle(whole, &periods, 1)?;
    notes.extend(dropped);
    for own in all.iter_mut().chain(&mut benchmark).filter(|_| periods.len() < whole.len()) {
        own.values = periods.iter().map(|&period| own.values[period]).collect();
    }

    let against = benchmark.as_ref().map(|own| isolated(&own.name).into_owned());
    let mut ledger = Ledger { notes, ..Ledger::new(calendar, all.len(), "strategy", against) };
    let Some(benchmark) = benchmark else {
        all.into_iter().for_each(|own| ledger.add(own.name, &own.values, &own.values, None));
        return Ok(ledger);
    };
    let deviations = centred(&benchmark.values);
    let variation = dot(&deviations, &deviations);
    // Interest barely moves, so it has no slope to speak of, and is simply taken off.
    let is_interest = benchmark.values.iter().all(|&value| value >= 0.0) || variation == 0.0;
    if is_interest {
        ledger.notes.push(format!(
            "{} never falls, so it is taken off each return in full.",
            quoted(&benchmark.name)
        ));
    } else {
        ledger.widening = libm::hypot(1.0, crate::stats::Shape::of(&benchmark.values).sharpe());
    }
    for own in &all {
        let slope = if is_interest { 1.0 } else { dot(&own.values, &deviations) / variation };
        let edge = own
            .values
            .iter()
            .zip(&benchmark.values)
            .map(|(own, theirs)| own - slope * theirs)
            .collect_vec();
        ledger.add(own.name.clone(), &own.values, &edge, None);
    }
    ledger.background = Box::new(move |place| Background {
        timing: Market::timing_of_returns(&all[place].values, &benchmark.values),
        ..Background::default()
    });
    Ok(ledger)
}
