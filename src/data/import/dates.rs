//! A whole column as dates: bare numbers, day against month, the century, and impossible dates.

use super::date::{self, LATEST_SHORT_YEAR, Order, Written};
use super::date_code::Code;
use super::hints::{self, Unit};
use super::number::{is_missing, unflagged};
use super::parts::{self, Part};
use super::table::Table;
use super::{numbering, ways_out};
use crate::data::reading::Reading;
use crate::data::source::FileChoices;
use crate::refusal::{Refusal, Result};
use crate::time::{Frequency, Moment};
use crate::words::{counted, listed, quoted};
use itertools::Itertools;

pub struct Dates {
    /// For each row, its local time and how far that is ahead of UTC. `None` skips the row.
    pub stamps: Vec<Option<(Moment, i32)>>,
    /// The slowest frequency that the spelling rules out anything faster than.
    pub precision: Frequency,
    /// Whether the times say how far they are from UTC.
    pub have_offsets: bool,
}

/// The way that most of `cells` write dates as bare numbers. Unless the column is `named` as a
/// date, they must also be evenly spaced, or any column of four-digit numbers would be years.
pub fn code_of(cells: &[&str], named: bool) -> Option<Code> {
    let fits = |code: &Code| {
        let moments = cells
            .iter()
            .filter_map(|cell| code.parse(cell)?.local(Order::Month, LATEST_SHORT_YEAR))
            .collect_vec();
        let valid = moments.len() * 10 >= cells.len() * 9 && !moments.is_empty();
        let steady = || {
            let repeats = moments.iter().counts().into_values().collect_vec();
            let in_order = moments
                .iter()
                .tuple_windows()
                .filter(|(a, b)| a <= b)
                .count()
                .abs_diff(moments.len() / 2)
                * 3
                >= moments.len() - 1;
            let days_apart = moments.iter().map(|moment| moment.midnight()).collect_vec();
            let is_long = matches!(code, Code::YearMonthDay | Code::YearMonth);
            repeats.len() > 2
                && *code != Code::Serial
                && (in_order || is_long)
                && (*code != Code::Unix || moments.iter().all(|moment| moment.0 % 60_000 == 0))
                && coverage(days_apart) > 0.8
        };
        valid && (named || steady())
    };
    Code::ALL.into_iter().find(fits)
}

/// The share of periods that have a date, on the calendar that suits `moments` best.
pub fn coverage(mut moments: Vec<Moment>) -> f64 {
    moments.sort_unstable();
    moments.dedup();
    let times = moments.len();
    moments.iter_mut().for_each(|moment| *moment = moment.midnight());
    moments.dedup();
    // Nobody records the hours of one day a month.
    let is_intraday = times > 2 * moments.len();
    let share = |slot: &dyn Fn(Moment) -> i64| {
        let apart =
            moments.iter().tuple_windows().all(|(&earlier, &later)| slot(earlier) < slot(later));
        let slots = moments
            .first()
            .zip(moments.last())
            .map_or(1, |(&first, &last)| slot(last) - slot(first) + 1);
        if apart { moments.len() as f64 / slots as f64 } else { 0.0 }
    };
    let weekday = |moment: Moment| Frequency::Weekly.bucket(moment) * 5 + moment.weekday();
    let on_weekdays =
        if moments.iter().all(|moment| moment.weekday() < 5) { share(&weekday) } else { 0.0 };
    let same_weekday = moments
        .iter()
        .map(|moment| moment.weekday())
        .counts()
        .into_values()
        .any(|count| count * 10 >= moments.len() * 8);
    let same_day = moments
        .iter()
        .map(|moment| moment.civil().day())
        .minmax()
        .into_option()
        .is_some_and(|(low, high)| high - low < 7);
    let calendars = [
        (Frequency::Daily, true),
        (Frequency::Weekly, same_weekday),
        (Frequency::Monthly, same_day),
        (Frequency::Quarterly, same_day),
        (Frequency::Yearly, same_day),
    ];
    calendars
        .into_iter()
        .filter(|&(frequency, fits)| fits && (frequency == Frequency::Daily || !is_intraday))
        .map(|(frequency, _)| share(&|moment| frequency.bucket(moment)))
        .fold(on_weekdays, f64::max)
}

/// One reading of the column.
#[derive(Clone, Copy)]
struct Convention {
    order: Order,
    latest_short_year: i64,
}

impl Convention {
    /// Two-digit years are taken as one unbroken run, so that 59 … 99, 00 … 24 starts in 1959.
    fn new(cells: &[Option<Written>], order: Order) -> Self {
        let mut seen = [false; 100];
        cells
            .iter()
            .flatten()
            .filter(|written| written.short_year)
            .for_each(|written| seen[written.fields(order).0 as usize % 100] = true);
        let years = seen.iter().positions(|&seen| seen).map(|year| year as i64).collect_vec();
        let last = years
            .iter()
            .circular_tuple_windows()
            .max_by_key(|&(year, next)| (next - year - 1).rem_euclid(100))
            .map_or(0, |(year, _)| *year);
        Self {
            order,
            latest_short_year: LATEST_SHORT_YEAR - (LATEST_SHORT_YEAR - last).rem_euclid(100),
        }
    }

    fn local(self, written: Written) -> Option<Moment> {
        written.local(self.order, self.latest_short_year)
    }
}

#[inline(never)]
fn convention(
    table: &Table,
    column: usize,
    cells: &[Option<Written>],
    choices: &FileChoices,
    reading: &mut Reading,
) -> Result<Convention> {
    let Some((row, sample)) = cells
        .iter()
        .enumerate()
        .find_map(|(row, written)| Some((row, written.filter(|written| written.may_swap)?)))
    else {
        return Ok(Convention::new(cells, Order::Month));
    };
    let judged = |order| {
        let convention = Convention::new(cells, order);
        let moments =
            cells.iter().flatten().filter_map(|&written| convention.local(written)).collect_vec();
        (convention, moments.len(), coverage(moments))
    };
    let [month_first, day_first, year_first] = [Order::Month, Order::Day, Order::Year].map(judged);
    let beats = |a: (Convention, usize, f64), b: (Convention, usize, f64)| {
        a.1 > b.1 || (a.1 == b.1 && a.2 > 0.6 && a.2 > 1.15 * b.2)
    };
    let differing = cells.iter().position(|written| {
        written.is_some_and(|written| written.may_swap && written.day != written.month)
    });
    let chosen = match (choices.day_first, differing) {
        (Some(true), _) => day_first,
        (Some(false), _) => month_first,
        _ if sample.short_year
            && beats(year_first, month_first)
            && beats(year_first, day_first) =>
        {
            year_first
        }
        _ if beats(month_first, day_first) => month_first,
        // Nobody who writes dots puts the month first.
        _ if beats(day_first, month_first) || sample.dotted => day_first,
        (_, None) => month_first,
        (_, Some(row)) => {
            let message = format!(
                "{} could have the day first or the month first, and no other date settles it. \
                 Say which.",
                table.place(row, column)
            );
            return Err(Refusal::new(message).or_fix("Day first", "/day_first", true).or_fix(
                "Month first",
                "/day_first",
                false,
            ));
        }
    };
    reading.day_first = Some(chosen.0.order == Order::Day);
    if let Some((row, moment)) =
        differing.or(Some(row)).and_then(|row| Some((row, chosen.0.local(cells[row]?)?)))
    {
        reading.note(format!(
            "Read {} as {}.",
            quoted(table.cell(row, column)),
            Frequency::Daily.spoken(moment)
        ));
    }
    Ok(chosen.0)
}

/// The year in which a season such as `1990-91` or `1990/1991` ends.
fn later_year(cell: &str) -> Option<i64> {
    let (first, second) = cell.split_once(['-', '/', '–'])?;
    let later = Code::Year.parse(first).map(|first| i64::from(first.year) + 1)?;
    [later, later % 100]
        .contains(&parts::whole(second).filter(|_| second.len() > 1)?)
        .then_some(later)
}

/// Reads one cell of `column` by itself.
fn lone(table: &Table, column: usize, has_parts: bool) -> impl Fn(&str) -> Option<Written> {
    let code = code_of(&table.sample(column), true);
    let sample = table.sample(column);
    let spans_years =
        !sample.iter().all_equal() && sample.iter().all(|cell| later_year(cell).is_some());
    let may_be_short = has_parts && hints::date_unit(&table.names[column]) == Some(Unit::Year);
    move |text| {
        let short_year = || {
            let year = parts::whole(text).filter(|year| may_be_short && (0..100).contains(year))?;
            Some(Written { short_year: true, ..Written::period(Frequency::Yearly, year, 1) })
        };
        let read = |text| {
            date::parse(text)
                .or_else(|| code.and_then(|code| code.parse(text)))
                .or_else(|| Code::Year.parse(text))
        };
        let without_note = || {
            let footnoted = text.strip_suffix('/').and_then(|text| text.rsplit_once(' '));
            read(footnoted.map(|(date, _)| date).or_else(|| unflagged(text))?)
        };
        if spans_years {
            return later_year(text).map(|year| Written::period(Frequency::Yearly, year, 1));
        }
        read(text).or_else(short_year).or_else(without_note)
    }
}

/// The first few dates in `column`, which parts may complete.
pub fn leads(table: &Table, column: usize) -> impl Iterator<Item = Written> {
    table.sample(column).into_iter().filter_map(lone(table, column, true))
}

/// The dates of the first so many `rows`, put together from `column` and its `parts`.
#[inline(never)]
pub fn written(
    table: &Table,
    column: usize,
    parts: &[(usize, Part)],
    rows: usize,
) -> Vec<Option<Written>> {
    let lone = lone(table, column, !parts.is_empty());
    if parts.is_empty() {
        return table.column(column).take(rows).map(lone).collect();
    }
    let mut lead = None;
    let joined = |row| {
        // A spreadsheet names the year once, above its months.
        lead = Some(table.cell(row, column)).filter(|cell| !cell.is_empty()).map_or(lead, &lone);
        parts
            .iter()
            .try_fold(lead?, |date, &(column, part)| part.narrow(date, table.cell(row, column)))
    };
    (0..table.len().min(rows)).map(joined).collect()
}

/// The user's word is enough to make each of `columns` a part, if its cells allow it.
fn in_order(table: &Table, column: usize, columns: &[usize]) -> Result<Vec<(usize, Part)>> {
    let parts = parts::chain(table, leads(table, column), columns, |_, _, _| true);
    match columns.iter().find(|&&own| parts.iter().all(|part| part.0 != own)) {
        Some(&unused) => Err(Refusal::new(format!(
            "{} cannot complete the date {}. Give that column another role, or write its months \
             as 3, quarters as Q1 and times as 09:30.",
            table.place(0, unused),
            quoted(table.cell(0, column))
        ))),
        None => Ok(parts),
    }
}

/// Each row's date in `column`, if it has one that can be read.
pub fn where_readable(
    table: &Table,
    column: usize,
    parts: &[usize],
    choices: &FileChoices,
) -> Vec<Option<Moment>> {
    let lenient = FileChoices { skip_bad_cells: true, ..choices.clone() };
    let stamps = read(table, column, parts, &lenient, &mut Reading::default())
        .map_or_else(|_| vec![None; table.len()], |dates| dates.stamps);
    stamps.iter().map(|stamp| stamp.map(|(moment, _)| moment)).collect()
}

#[inline(never)]
pub fn read(
    table: &Table,
    column: usize,
    parts: &[usize],
    choices: &FileChoices,
    reading: &mut Reading,
) -> Result<Dates> {
    let mut cells = written(table, column, &in_order(table, column, parts)?, usize::MAX);
    numbering::settle_weeks(&mut cells, reading);
    if !parts.is_empty() && leads(table, column).all(|lead| lead.precision == Frequency::Yearly) {
        numbering::settle_fiscal_years(&mut cells, reading);
    }
    let mostly = |count: usize| count * 2 > table.len();
    if !mostly(cells.iter().flatten().count())
        && mostly(table.column(column).filter_map(parts::whole).count())
    {
        let stamps =
            table.column(column).map(|cell| Some((Moment(parts::whole(cell)?), 0))).collect();
        return checked(
            Dates { stamps, precision: Frequency::Undated, have_offsets: false },
            &[],
            table,
            column,
            parts,
            choices,
            reading,
        );
    }
    let convention = convention(table, column, &cells, choices, reading)?;
    let runs = cells.iter().flatten().map(|written| written.precision).dedup_with_count();
    let counts = runs
        .sorted_by_key(|&(_, precision)| precision)
        .coalesce(|a, b| if a.1 == b.1 { Ok((a.0 + b.0, a.1)) } else { Err((a, b)) })
        .collect_vec();
    let precision = counts
        .iter()
        .max_by_key(|&&(count, _)| count)
        .map_or(Frequency::Daily, |&(_, precision)| precision);
    // Publishers list yearly and quarterly averages among the months. A single odd label is a slip
    // instead.
    let is_summary = |written: &Written| {
        written.precision > precision
            && counts.iter().any(|&(count, own)| own == written.precision && count > 1)
    };
    let summaries =
        cells.iter().positions(|written| written.as_ref().is_some_and(is_summary)).collect_vec();
    if let Some(&first) = summaries.first() {
        reading.note(format!(
            "Skipped {} for longer periods, such as {}.",
            counted(summaries.len(), "row"),
            quoted(table.cell(first, column))
        ));
    }
    let stamp = |written: &Option<Written>| {
        let written = written.filter(|written| written.precision == precision)?;
        Some((convention.local(written)?, written.offset))
    };
    if cells.iter().flatten().any(|written| written.short_year) {
        reading.note(format!(
            "The years have two digits. The latest was taken as {}.",
            convention.latest_short_year
        ));
    }
    checked(
        Dates {
            stamps: cells.iter().map(stamp).collect(),
            precision,
            have_offsets: cells.iter().flatten().all(|written| written.has_offset),
        },
        &summaries,
        table,
        column,
        parts,
        choices,
        reading,
    )
}

/// Refuses the first row without a date, other than those `excused`.
#[inline(never)]
fn checked(
    dates: Dates,
    excused: &[usize],
    table: &Table,
    column: usize,
    parts: &[usize],
    choices: &FileChoices,
    reading: &mut Reading,
) -> Result<Dates> {
    let bad = dates
        .stamps
        .iter()
        .positions(Option::is_none)
        .filter(|row| excused.binary_search(row).is_err())
        .collect_vec();
    let Some(&row) = bad.first() else { return Ok(dates) };
    if choices.skip_bad_cells {
        let text = format!(
            "Skipped {} without a readable date, on line {}.",
            counted(bad.len(), "row"),
            listed(bad.iter().map(|&row| table.line(row)))
        );
        reading.note_with_undo(text, "Stop at them", "/skip_bad_cells", ());
        return Ok(dates);
    }
    let with =
        parts.iter().map(|&part| format!(" with {}", quoted(table.cell(row, part)))).join("");
    let problem = match table.cell(row, column) {
        cell if is_missing(cell) => {
            format!(
                "Line {} has values but no date in column {}.",
                table.line(row),
                quoted(&table.names[column])
            )
        }
        _ if bad.len() == table.len() => {
            format!(
                "{}{with} is not a date that can be read. Write dates as 2021-03-31.",
                table.place(row, column)
            )
        }
        _ => format!(
            "{}{with} is not a possible date, read like the others.",
            table.place(row, column)
        ),
    };
    Err(ways_out::of_bad_dates(&problem, table.len() - bad.len(), table.len()))
}
