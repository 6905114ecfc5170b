//! Columns that complete a date: a year's month or week, a month's day, a day's hour.

use super::date::{self, Written};
use super::hints::{self, Unit};
use super::number::is_missing;
use super::table::Table;
use crate::time::{DAY, Frequency, Moment};
use itertools::Itertools;

const MINUTE: i64 = 60_000;

/// How a column's cells narrow a date down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// `Mar`, `M03`, `Q1` or `W10`.
    Label,
    /// `09:30`.
    Time,
    Count(Unit),
    /// One of so many equal slots of a day.
    Slot(i64),
    /// `930`.
    HourAndMinute,
}

/// Why a column is taken for a part, the best reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ground {
    Spelling,
    Name,
    /// It counts through a whole year, month or day, in order.
    Cycle,
    /// Its numbers could be such a part, and no more.
    Range,
}

pub fn whole(cell: &str) -> Option<i64> {
    cell.strip_suffix(".0").unwrap_or(cell).parse::<i32>().ok().map(i64::from)
}

/// A month, quarter or week that is spelled as one.
pub fn label(cell: &str) -> Option<Written> {
    if let Some(place) = ["I", "II", "III", "IV"].iter().position(|&numeral| numeral == cell) {
        return Some(Written::period(Frequency::Quarterly, 2000, place as i64 + 1));
    }
    // Climate records name three months by their initials, and file them under the middle one.
    if let Some(place) = "DJFMAMJJASONDJ".find(cell).filter(|_| cell.len() == 3) {
        return Some(Written::period(Frequency::Monthly, 2000, place as i64 + 1));
    }
    date::parse(&format!("2000 {cell}"))
        .filter(|written| written.precision > Frequency::Daily && whole(cell).is_none())
}

impl Part {
    /// What `column` can add to a date that is exact to the unit `after`.
    pub fn of(table: &Table, column: usize, after: Unit) -> Option<(Ground, Self)> {
        let cells = table.column(column).filter(|cell| !is_missing(cell)).dedup().take(800);
        let cells = cells.collect_vec();
        let mostly = |test: fn(&str) -> bool| {
            cells.iter().filter(|cell| test(cell)).count() * 3 > cells.len() * 2
        };
        let name = &table.names[column];
        if after == Unit::Year && mostly(|cell| label(cell).is_some()) {
            let ground =
                if hints::is_numbered_thing(name) { Ground::Range } else { Ground::Spelling };
            return Some((ground, Self::Label));
        }
        let is_dotted = || {
            hints::is_time(name)
                && mostly(|cell| {
                    cell.matches('.').count() == 2 && date::is_time(&cell.replace('.', ":"))
                })
        };
        if after == Unit::Day && (mostly(date::is_time) || is_dotted()) {
            return Some((Ground::Spelling, Self::Time));
        }
        mostly(|cell| whole(cell).is_some()).then_some(())?;
        let counts = cells.iter().filter_map(|cell| whole(cell)).collect_vec();
        let (&low, &high) = counts.iter().minmax().into_option()?;
        let is_clock = high > 24 && counts.iter().all(|count| count % 100 < 60 && *count <= 2400);
        let named = match (after, hints::date_unit(name)) {
            (
                Unit::Year,
                Some(unit @ (Unit::Month | Unit::Quarter | Unit::Week | Unit::YearDay)),
            )
            | (Unit::Month, Some(unit @ Unit::Day))
            | (Unit::Hour, Some(unit @ Unit::Minute)) => Some(Self::Count(unit)),
            (Unit::Hour, Some(Unit::Month)) if name == "mm" => Some(Self::Count(Unit::Minute)),
            (Unit::Year, Some(Unit::Day)) if high > 31 => Some(Self::Count(Unit::YearDay)),
            (Unit::Day, Some(Unit::Hour) | None) if is_clock && high >= 100 => {
                hints::is_time(name).then_some(Self::HourAndMinute)
            }
            (Unit::Day, Some(Unit::Hour)) => Some(Self::Slot(24)),
            (_, Some(_)) => return None,
            _ => None,
        };
        if let Some(part) = named {
            return Some((Ground::Name, part));
        }
        let cycles: &[(Self, i64)] = match after {
            Unit::Year if low > 0 => &[
                (Self::Count(Unit::Quarter), 4),
                (Self::Count(Unit::Month), 12),
                (Self::Count(Unit::Week), 53),
                (Self::Count(Unit::YearDay), 366),
            ],
            Unit::Month if low > 0 => &[(Self::Count(Unit::Day), 31)],
            Unit::Day => &[(Self::Slot(24), 24), (Self::Slot(48), 48), (Self::Slot(96), 96)],
            Unit::Hour => &[(Self::Count(Unit::Minute), 59)],
            _ => &[],
        };
        let &(part, length) = cycles.iter().find(|(_, length)| (0..=*length).contains(&high))?;
        let steps = |step| counts.iter().tuple_windows().filter(|&(a, b)| b - a == step).count();
        let goes_round = (0..=1).contains(&low)
            && high - low + 1 >= length - i64::from(length > 50)
            && steps(1).max(steps(-1)) * 3 >= counts.len() * 2
            && !hints::is_numbered_thing(name)
            // Many things come in fours.
            && (length > 4 || name.starts_with("column") || name.starts_with(['q', 'Q', 'k', 'K', 't', 'T', 'p', 'P']));
        Some((if goes_round { Ground::Cycle } else { Ground::Range }, part))
    }

    /// The unit that the date is then exact to, if a further part can follow.
    fn leaves(self, table: &Table, column: usize) -> Option<Unit> {
        match self {
            Self::Label => {
                table.column(column).find_map(label).and_then(|written| unit_of(written.precision))
            }
            Self::Count(Unit::Month) => Some(Unit::Month),
            Self::Count(Unit::Day | Unit::YearDay) => Some(Unit::Day),
            Self::Slot(24) => Some(Unit::Hour),
            _ => None,
        }
    }

    /// A year's total among its months stays the year, and is skipped as a longer period.
    pub fn narrow(self, date: Written, cell: &str) -> Option<Written> {
        let in_year =
            |period: Written| Written { year: date.year, short_year: date.short_year, ..period };
        let later = |time: i64| {
            Some(Written { time: (i64::from(date.time) + time).try_into().ok()?, ..date })
        };
        let period = |precision| Some(in_year(Written::period(precision, 0, whole(cell)?)));
        match self {
            _ if date.precision == Frequency::Yearly
                && (hints::is_total(cell) || cell == "M13") =>
            {
                Some(date)
            }
            Self::Label => label(cell).map(in_year),
            Self::Time => {
                let cell = if cell.contains(':') { cell.into() } else { cell.replace('.', ":") };
                let Written { time, offset, has_offset, .. } =
                    date::parse(&format!("2000-01-01 {cell}"))?;
                Some(Written { time, offset, has_offset, ..date })
            }
            Self::Count(Unit::Month) => period(Frequency::Monthly),
            Self::Count(Unit::Quarter) => period(Frequency::Quarterly),
            Self::Count(Unit::Week) => period(Frequency::Weekly),
            Self::Count(Unit::YearDay) => {
                let first = Moment::on(date.year.into(), 1, 1)?;
                let day = whole(cell).filter(|day| (1..=366).contains(day))?;
                Some(Written::at(Moment(first.0 + (day - 1) * DAY)))
                    .filter(|day| day.year == date.year)
            }
            Self::Count(Unit::Day) => {
                Some(Written { day: whole(cell)? as i32, precision: Frequency::Daily, ..date })
            }
            Self::Count(_) => later(whole(cell)? * MINUTE),
            Self::Slot(slots) => later(whole(cell)? * (DAY / slots)),
            Self::HourAndMinute => {
                whole(cell).and_then(|clock| later((clock / 100 * 60 + clock % 100) * MINUTE))
            }
        }
    }
}

fn unit_of(precision: Frequency) -> Option<Unit> {
    match precision {
        Frequency::Yearly => Some(Unit::Year),
        Frequency::Monthly => Some(Unit::Month),
        Frequency::Daily => Some(Unit::Day),
        _ => None,
    }
}

/// The parts among the `offered` columns that follow dates such as `leads`, from the longest unit
/// down. `accepts` sees the parts so far, and each column that could come next.
pub fn chain(
    table: &Table,
    leads: impl Iterator<Item = Written>,
    offered: &[usize],
    accepts: impl Fn(&[(usize, Part)], usize, Ground) -> bool,
) -> Vec<(usize, Part)> {
    let leads = leads.collect_vec();
    let precision = leads.iter().map(|lead| lead.precision).min();
    let mut after = precision.filter(|_| leads.iter().all(|lead| lead.time == 0)).and_then(unit_of);
    let mut parts: Vec<(usize, Part)> = Vec::new();
    while let Some(unit) = after {
        let unused = offered.iter().filter(|&&column| parts.iter().all(|part| part.0 != column));
        let next = unused
            .filter_map(|&column| {
                let (ground, part) = Part::of(table, column, unit)?;
                // A month says more than the quarter beside it.
                let says_more = part.leaves(table, column).is_some();
                Some((ground.max(Ground::Name), !says_more, part, column, ground))
            })
            .sorted()
            .find(|&(.., column, ground)| accepts(&parts, column, ground));
        let Some((_, _, part, column, _)) = next else { break };
        parts.push((column, part));
        after = part.leaves(table, column);
    }
    parts
}
