//! Several files on one calendar.

use super::timing::{Clock, Known, Timing};
use super::{convert, header};
use crate::data::reading::{Reading, check_shape};
use crate::data::source::{Data, FileChoices};
use crate::data::{Column, Frame, History, Origin, Placing, Revisions};
use crate::refusal::{Refusal, Result};
use crate::time::{Frequency, Moment};
use crate::words::{key_of, listed, quoted};
use itertools::Itertools;

#[inline(never)]
pub fn join(mut files: Vec<History>, data: &Data, readings: &mut [Reading]) -> Result<History> {
    let frequency = common_frequency(&files, data, readings)?;
    name_apart(&mut files, readings);
    if frequency == Frequency::Intraday {
        meet_on_one_clock(&mut files, readings);
    }
    let timing = |(file, (_, choices)): (&History, (String, &FileChoices))| {
        Timing::new(file.frame.calendar.frequency(), file.frame.calendar.moments(), choices.stamps)
    };
    let timings = files.iter().zip(data.files()).map(timing).collect_vec();
    let clock = Clock::new(frequency, timings[0], files[0].frame.calendar.moments());
    let mut sources = Vec::new();
    for (index, (file, &timing)) in files.iter().zip(&timings).enumerate() {
        let first = sources.len();
        sources.extend(
            file.columns
                .iter()
                .map(|column| Source::new(index, &file.frame, column, timing, &clock, data)),
        );
        note_conversions(&sources[first..], &clock, &mut readings[index]);
    }
    if files.len() == 1 && sources.iter().all(|source| source.placing == Placing::OwnDate) {
        return Ok(files.remove(0));
    }
    let panels =
        files.iter().zip(&*readings).filter(|(file, _)| file.frame.is_panel()).collect_vec();
    if let Some(((a, first), (b, second))) =
        panels.iter().tuple_windows().find(|((a, _), (b, _))| {
            !a.frame.entities.iter().any(|name| b.frame.entities.binary_search(name).is_ok())
        })
    {
        let own = listed(a.frame.entities.iter().take(3));
        let theirs = listed(b.frame.entities.iter().take(3));
        return Err(Refusal::new(format!(
            "{} has entities such as {own}, and {} has {theirs}. None match, so spell them the \
             same way.",
            first.file, second.file
        )));
    }
    let mut entities = panels
        .iter()
        .flat_map(|(file, _)| &file.frame.entities)
        .cloned()
        .sorted()
        .dedup()
        .collect_vec();
    entities.resize(entities.len().max(1), String::new());

    let own_dates = |(file, sources): (&History, Vec<&Source>)| {
        (0..file.frame.entities.len())
            .map(|entity| {
                sources
                    .iter()
                    .flat_map(|source| source.dates(entity))
                    .sorted()
                    .dedup()
                    .collect_vec()
            })
            .collect_vec()
    };
    let dates = files
        .iter()
        .map(|file| {
            own_dates((
                file,
                sources.iter().filter(|source| std::ptr::eq(source.frame, &file.frame)).collect(),
            ))
        })
        .collect_vec();
    let mut moments = Vec::new();
    let mut rows = 0;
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
    Ok(History {
        columns: sources.iter().map(|source| source.placed_on(&frame, &clock)).collect(),
        frame,
    })
}

fn common_frequency(files: &[History], data: &Data, readings: &[Reading]) -> Result<Frequency> {
    let own = |file: &History| file.frame.calendar.frequency();
    let has_vintages =
        |file: &&History| file.columns.iter().any(|column| column.vintages().is_some());
    let frequency =
        data.frequency.unwrap_or(own(files.iter().find(has_vintages).unwrap_or(&files[0])));
    let refuse = |message: String| {
        Err(Refusal::new(message).or_fix("Use the usual frequency", "", ()).at("/frequency"))
    };
    for (file, reading) in files.iter().zip(readings).filter(|(file, _)| own(file) != frequency) {
        let name = &reading.file;
        let from = key_of(&own(file));
        let to = key_of(&frequency);
        if own(file) == Frequency::Undated || frequency == Frequency::Undated {
            return Err(Refusal::new(format!(
                "{name} is {from} and cannot become {to}. Give every file a column of dates."
            )));
        } else if has_vintages(&file) {
            return refuse(format!(
                "{name} has vintages, which only hold at its own frequency. It is {from}, not \
                 {to}."
            ));
        } else if files.iter().all(|file| own(file) > frequency) {
            return refuse(format!(
                "{name} is {from}, and no file is {to} or faster. Choose a slower frequency."
            ));
        }
    }
    Ok(frequency)
}

/// Says how a file's `sources` came onto the calendar, where not on their own dates.
fn note_conversions(sources: &[Source], clock: &Clock, reading: &mut Reading) {
    let kinds = sources.iter().map(|source| (source.placing, source.timing.frequency));
    for (placing, own) in kinds.unique() {
        let alike = sources
            .iter()
            .filter(|source| (source.placing, source.timing.frequency) == (placing, own))
            .collect_vec();
        let names = listed(alike.iter().map(|source| quoted(&source.column.name)));
        let whose = if alike.len() < sources.len() { format!("{names}: ") } else { String::new() };
        let from = key_of(&own);
        let to = key_of(&clock.frequency);
        match placing {
            Placing::OwnDate => {}
            Placing::Summarised => reading.note(format!(
                "{whose}Converted from {from} to {to}. An unfinished {} is left out.",
                clock.frequency.noun()
            )),
            Placing::Carried if alike[0].timing.may_start_its_period() => reading.note_with_undo(
                format!(
                    "{whose}A date may start the time that its value covers, so each {from} value \
                     stands from the next date, plus its publication delay."
                ),
                "Each date is the end",
                "/stamps",
                "end",
            ),
            Placing::Carried => reading.note(format!(
                "{whose}Each {from} value stands from the end of its {}, plus its publication \
                 delay, until the next is due.",
                own.noun()
            )),
        }
    }
}

/// Times with offsets meet on UTC. Beside a file that has none, a joined file is put as late as it
/// could be.
fn meet_on_one_clock(files: &mut [History], readings: &mut [Reading]) {
    const HOUR: f64 = 3_600_000.0;
    let timed = files
        .iter()
        .positions(|file| file.frame.calendar.frequency() == Frequency::Intraday)
        .collect_vec();
    let offsets = timed.iter().map(|&index| readings[index].utc_offset).collect_vec();
    if offsets.iter().all_equal() {
        return;
    }
    let are_all_known = offsets.iter().all(Option::is_some);
    for (&index, offset) in timed.iter().zip(&offsets) {
        let offset = offset.unwrap_or(0);
        let shift = if are_all_known { -offset } else { (offsets[0].unwrap_or(0) - offset).max(0) };
        files[index].frame.calendar.shift(shift);
        if are_all_known {
            readings[index]
                .note("The files are in different time zones, so all times were converted to UTC.");
        } else if index != timed[0] {
            readings[index].note(format!(
                "Only some of the files give a time zone, so this one's times are taken as late \
                 as they could be: {} hours after they are written.",
                shift as f64 / HOUR
            ));
        }
    }
}

/// A name that an earlier file has taken gets its own file's name too.
fn name_apart(files: &mut [History], readings: &mut [Reading]) {
    let mut taken: Vec<String> = Vec::new();
    for (file, reading) in files.iter().zip(readings) {
        let stem = reading
            .file
            .rsplit_once('.')
            .map_or(reading.file.as_str(), |(stem, _)| stem)
            .to_owned();
        let clashes = file
            .columns
            .iter()
            .map(|column| &column.name)
            .filter(|name| taken.contains(name))
            .collect_vec();
        taken.extend(file.columns.iter().map(|column| {
            if clashes.contains(&&column.name) {
                format!("{} {stem}", column.name)
            } else {
                column.name.clone()
            }
        }));
        if !clashes.is_empty() {
            reading.note(format!(
                "Added {} to {}, which an earlier file has too.",
                quoted(&stem),
                listed(clashes)
            ));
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
    file: usize,
    timing: Timing,
    placing: Placing,
    series: Vec<Series>,
}

enum Series {
    Same,
    Summarised(Vec<(Moment, f64)>),
    Carried(Vec<Known>),
}

impl<'a> Source<'a> {
    /// `of_file` is the timing of the `file`th file as a whole.
    fn new(
        file: usize,
        frame: &'a Frame,
        column: &'a Column,
        of_file: Timing,
        clock: &Clock,
        data: &Data,
    ) -> Self {
        let timing = of_file.of_column(frame, column);
        // Vintages have dates of release, and the first file's dates are the calendar.
        let is_settled = column.vintages().is_some()
            || (file == 0 && timing == of_file && timing.frequency == clock.frequency);
        let dates = || {
            frame
                .fullest_series(&column.values)
                .into_iter()
                .map(|row| frame.moment(row))
                .collect_vec()
        };
        let placing = match () {
            () if timing.frequency < clock.frequency => Placing::Summarised,
            () if is_settled || clock.admits(timing, &dates()) => Placing::OwnDate,
            () => Placing::Carried,
        };
        let series = |entity| {
            let present = frame
                .rows(entity)
                .map(|row| (frame.moment(row), column.values[row]))
                .filter(|(_, value)| !value.is_nan());
            let known = || timing.publish(&present.collect_vec(), data.delay_of(&column.name));
            let how = data.convert.get(&column.name).copied().unwrap_or_default();
            match placing {
                Placing::OwnDate => Series::Same,
                Placing::Summarised => {
                    Series::Summarised(convert::summarise(&known(), timing.frequency, clock, how))
                }
                Placing::Carried => Series::Carried(known()),
            }
        };
        Self {
            frame,
            column,
            file,
            timing,
            placing,
            series: (0..frame.entities.len()).map(series).collect(),
        }
    }

    /// The dates that it has rows on. An experiment counts only those of its target's file.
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

    fn placed_on(&self, joined: &Frame, clock: &Clock) -> Column {
        let mut values = vec![f64::NAN; joined.row_count()];
        let mut listed = Vec::new();
        let vintages = self.column.vintages();
        let changes = vintages
            .map(|all| (0..all.rows.len()).into_group_map_by(|&index| all.rows[index] as usize))
            .unwrap_or_default();
        for (entity, own) in joined
            .entities
            .iter()
            .enumerate()
            .filter_map(|(entity, name)| Some((entity, entity_in(self.frame, name)?)))
        {
            match &self.series[own] {
                Series::Same => {
                    for row in self.frame.rows(own).filter(|&row| {
                        !self.column.values[row].is_nan() || changes.contains_key(&row)
                    }) {
                        let place = joined.row_of(entity, self.frame.moment(row));
                        values[place] = self.column.values[row];
                        let revised = vintages
                            .into_iter()
                            .cartesian_product(changes.get(&row).into_iter().flatten());
                        listed.extend(revised.map(|(all, &index)| {
                            (all.releases[index], place as u32, all.values[index])
                        }));
                    }
                }
                Series::Summarised(summaries) => summaries
                    .iter()
                    .for_each(|&(moment, value)| values[joined.row_of(entity, moment)] = value),
                Series::Carried(known) => {
                    for row in joined.rows(entity) {
                        values[row] = convert::standing(
                            known,
                            clock.decision(clock.frequency.bucket(joined.moment(row))),
                        );
                    }
                }
            }
        }
        let revisions = vintages.map(|_| Revisions::new(listed, joined.row_count()));
        Column {
            name: self.column.name.clone(),
            unit: self.column.unit.clone(),
            frequency: self.timing.frequency,
            origin: Origin { file: self.file, placing: self.placing, ..self.column.origin.clone() },
            values,
            revisions,
        }
    }
}
