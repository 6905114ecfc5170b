//! Several files on one calendar.

use super::{convert, header};
use crate::data::reading::{Reading, check_shape};
use crate::data::source::Data;
use crate::data::{Column, Frame, History, Revisions};
use crate::refusal::{Refusal, Result};
use crate::time::{Frequency, Moment};
use crate::words::{key_of, listed, quoted};
use itertools::Itertools;
use std::cmp::Ordering;

#[inline(never)]
pub fn join(mut files: Vec<History>, data: &Data, readings: &mut [Reading]) -> Result<History> {
    let frequency = common_frequency(&files, data, readings)?;
    if files.len() == 1 && files[0].frame.calendar.frequency() == frequency {
        return Ok(files.remove(0));
    }
    name_apart(&mut files, readings);
    let panels = files.iter().zip(&*readings).filter(|(file, _)| file.frame.is_panel()).collect_vec();
    if let Some(((a, first), (b, second))) = panels
        .iter()
        .tuple_windows()
        .find(|((a, _), (b, _))| !a.frame.entities.iter().any(|name| b.frame.entities.binary_search(name).is_ok()))
    {
        let (own, theirs) = (listed(a.frame.entities.iter().take(3)), listed(b.frame.entities.iter().take(3)));
        return Err(Refusal::new(format!(
            "{} has entities such as {own}, and {} has {theirs}. None match, so spell them the same way.",
            first.file, second.file
        )));
    }
    let mut entities = panels.iter().flat_map(|(file, _)| &file.frame.entities).cloned().sorted().dedup().collect_vec();
    entities.resize(entities.len().max(1), String::new());

    let sources = files
        .iter()
        .flat_map(|file| file.columns.iter().map(|column| Source::new(&file.frame, column, frequency, data)))
        .collect_vec();
    let own_dates = |(file, sources): (&History, Vec<&Source>)| {
        (0..file.frame.entities.len())
            .map(|entity| sources.iter().flat_map(|source| source.dates(entity)).sorted().dedup().collect_vec())
            .collect_vec()
    };
    let dates = files
        .iter()
        .map(|file| {
            own_dates((file, sources.iter().filter(|source| std::ptr::eq(source.frame, &file.frame)).collect()))
        })
        .collect_vec();
    let (mut moments, mut rows) = (Vec::new(), 0);
    for name in &entities {
        let own = files
            .iter()
            .zip(&dates)
            .filter_map(|(file, dates)| Some(&dates[entity_in(&file.frame, name)?]))
            .flatten()
            .copied()
            .sorted()
            .dedup()
            .collect_vec();
        rows += own.len();
        check_shape(0, sources.len(), rows as u64 * sources.len() as u64)?;
        moments.push(own);
    }
    if rows == 0 {
        return Err(Refusal::new(format!(
            "The data does not cover one whole {}. Choose a faster frequency.",
            frequency.noun()
        ))
        .or_fix("Keep its own", "", ())
        .at("/frequency"));
    }
    let frame = Frame::new(frequency, entities, &moments);
    Ok(History { columns: sources.iter().map(|source| source.placed_on(&frame)).collect(), frame })
}

fn common_frequency(files: &[History], data: &Data, readings: &mut [Reading]) -> Result<Frequency> {
    let own = |file: &History| file.frame.calendar.frequency();
    let has_vintages = |file: &&History| file.columns.iter().any(|column| column.vintages().is_some());
    let frequency = data.frequency.unwrap_or(own(files.iter().find(has_vintages).unwrap_or(&files[0])));
    let refuse =
        |message: String| Err(Refusal::new(message).or_fix("Use the usual frequency", "", ()).at("/frequency"));
    for (file, reading) in files.iter().zip(readings).filter(|(file, _)| own(file) != frequency) {
        let (name, from, to) = (&reading.file, key_of(&own(file)), key_of(&frequency));
        if own(file) == Frequency::Undated || frequency == Frequency::Undated {
            return Err(Refusal::new(format!(
                "{name} is {from} and cannot become {to}. Give every file a column of dates."
            )));
        } else if has_vintages(&file) {
            return refuse(format!(
                "{name} has vintages, which only hold at its own frequency. It is {from}, not {to}."
            ));
        } else if files.iter().all(|file| own(file) > frequency) {
            return refuse(format!("{name} is {from}, and no file is {to} or faster. Choose a slower frequency."));
        }
        reading.note(if own(file) < frequency {
            format!("Converted from {from} to {to}. An unfinished {} is left out.", frequency.noun())
        } else {
            format!(
                "Each {from} value stands from the end of its {}, plus its publication delay, until the next is due.",
                own(file).noun()
            )
        });
    }
    Ok(frequency)
}

/// A name that an earlier file has taken gets its own file's name too.
fn name_apart(files: &mut [History], readings: &mut [Reading]) {
    let mut taken: Vec<String> = Vec::new();
    for (file, reading) in files.iter().zip(readings) {
        let stem = reading.file.rsplit_once('.').map_or(reading.file.as_str(), |(stem, _)| stem).to_owned();
        let clashes = file.columns.iter().map(|column| &column.name).filter(|name| taken.contains(name)).collect_vec();
        taken.extend(file.columns.iter().map(|column| {
            if clashes.contains(&&column.name) { format!("{} {stem}", column.name) } else { column.name.clone() }
        }));
        if !clashes.is_empty() {
            reading.note(format!("Added {} to {}, which an earlier file has too.", quoted(&stem), listed(clashes)));
        }
    }
    files
        .iter_mut()
        .flat_map(|file| &mut file.columns)
        .zip(header::distinct(taken))
        .for_each(|(column, name)| column.name = name);
}

/// A file without entities applies to all.
fn entity_in(frame: &Frame, name: &String) -> Option<usize> {
    if frame.is_panel() { frame.entities.binary_search(name).ok() } else { Some(0) }
}

/// A column on its way to the common calendar, with a series for each of its file's entities.
struct Source<'a> {
    frame: &'a Frame,
    column: &'a Column,
    series: Vec<Series>,
}

enum Series {
    Same,
    Summarised(Vec<(Moment, f64)>),
    Carried(Vec<convert::Known>),
}

impl<'a> Source<'a> {
    fn new(frame: &'a Frame, column: &'a Column, frequency: Frequency, data: &Data) -> Self {
        let series = |entity| {
            let present = frame
                .rows(entity)
                .map(|row| (frame.moment(row), column.values[row]))
                .filter(|(_, value)| !value.is_nan());
            let known = || convert::publish(&present.collect_vec(), column.frequency, data.delay_of(&column.name));
            match column.frequency.cmp(&frequency) {
                Ordering::Equal => Series::Same,
                Ordering::Less => Series::Summarised(convert::summarise(
                    &known(),
                    column.frequency,
                    frequency,
                    data.convert.get(&column.name).copied().unwrap_or_default(),
                )),
                Ordering::Greater => Series::Carried(known()),
            }
        };
        Self { frame, column, series: (0..frame.entities.len()).map(series).collect() }
    }

    /// The dates that it adds to the calendar.
    fn dates(&self, entity: usize) -> Vec<Moment> {
        match &self.series[entity] {
            Series::Same => self
                .frame
                .rows(entity)
                .filter(|&row| !self.column.values[row].is_nan() || self.column.revisions.is_some())
                .map(|row| self.frame.moment(row))
                .collect(),
            Series::Summarised(values) => values.iter().map(|&(moment, _)| moment).collect(),
            Series::Carried(_) => Vec::new(),
        }
    }

    fn placed_on(&self, joined: &Frame) -> Column {
        let (mut values, mut listed) = (vec![f64::NAN; joined.row_count()], Vec::new());
        let vintages = self.column.vintages();
        let changes = vintages
            .map(|all| (0..all.rows.len()).into_group_map_by(|&index| all.rows[index] as usize))
            .unwrap_or_default();
        for (entity, own) in
            joined.entities.iter().enumerate().filter_map(|(entity, name)| Some((entity, entity_in(self.frame, name)?)))
        {
            match &self.series[own] {
                Series::Same => {
                    for row in self
                        .frame
                        .rows(own)
                        .filter(|&row| !self.column.values[row].is_nan() || changes.contains_key(&row))
                    {
                        let place = joined.row_of(entity, self.frame.moment(row));
                        values[place] = self.column.values[row];
                        let revised = vintages.into_iter().cartesian_product(changes.get(&row).into_iter().flatten());
                        listed.extend(
                            revised.map(|(all, &index)| (all.releases[index], place as u32, all.values[index])),
                        );
                    }
                }
                Series::Summarised(summaries) => {
                    summaries.iter().for_each(|&(moment, value)| values[joined.row_of(entity, moment)] = value)
                }
                Series::Carried(known) => joined
                    .rows(entity)
                    .for_each(|row| values[row] = convert::standing(known, joined.calendar.end(joined.period(row)))),
            }
        }
        let revisions = vintages.map(|_| Revisions::new(listed, joined.row_count()));
        Column {
            name: self.column.name.clone(),
            unit: self.column.unit.clone(),
            frequency: self.column.frequency,
            on_sundays: self.column.on_sundays,
            values,
            revisions,
        }
    }
}
