//! Which columns say when each row is. Every column that could is read, with the parts that
//! complete it, and the readings are compared.

use super::date::{LATEST_SHORT_YEAR, Order, Written};
use super::date_code::Code;
use super::groups::Groups;
use super::hints::{self, Unit};
use super::parts::{self, Ground, Part};
use super::roles::{Casting, Content};
use super::{dates, keys};
use crate::data::reading::Reading;
use crate::data::source::{FileChoices, Role};
use crate::time::{Frequency, Moment};
use crate::words::{listed, quoted};
use itertools::Itertools;

/// What a column of dates holds, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    NamedDates,
    Dates,
    NamedCodes,
    Codes,
    /// When a figure came out, or the table was made.
    Releases,
    Counts,
    /// It will be refused. Taking the rows as they come could run time backwards.
    Unreadable,
}

struct Candidate {
    column: usize,
    claim: Claim,
    parts: Vec<(usize, Part)>,
    /// Of the first rows.
    dates: Vec<Option<Written>>,
}

const ROWS_COMPARED: usize = 2000;
/// Dates and their parts stand at the left of a table, unless they are named.
const LEADING: usize = 8;

impl Candidate {
    fn of(casting: &Casting, column: usize) -> Option<Self> {
        let table = casting.table;
        let name = table.names[column].as_str();
        let named = hints::is_date(name);
        let code = |named| dates::code_of(&table.sample(column), named);
        let is_leading = || {
            let is_label = |earlier: usize| {
                casting.contents[earlier] != Content::Numbers
                    || table.sample(earlier).iter().all(|cell| parts::whole(cell).is_some())
            };
            column < 3 && table.names.len() > 1 && (0..column).all(is_label)
        };
        let is_first = (0..column).all(|earlier| {
            casting.contents[earlier] != Content::Numbers || (earlier == 0 && table.counts_rows(0))
        });
        let claim = match casting.contents[column] {
            Content::Dates if hints::is_vintage(name) || hints::is_update(name) => Claim::Releases,
            Content::Dates if named => Claim::NamedDates,
            Content::Dates => Claim::Dates,
            Content::Numbers if named && code(true).is_some() => Claim::NamedCodes,
            Content::Numbers if is_first && table.names.len() > 1 && code(false).is_some() => {
                Claim::Codes
            }
            Content::Numbers
                if is_leading()
                    && code(true) == Some(Code::Year)
                    && !parts_of(casting, column).is_empty() =>
            {
                Claim::Codes
            }
            Content::Numbers
                if named
                    && table.sample(column).iter().all(|cell| parts::whole(cell).is_some()) =>
            {
                Claim::Counts
            }
            Content::Text if named => Claim::Unreadable,
            _ => return None,
        };
        let parts = parts_of(casting, column);
        let dates = dates::written(table, column, &parts, ROWS_COMPARED);
        Some(Self { column, claim, parts, dates })
    }

    fn moments(&self, order: Order) -> impl Iterator<Item = Option<Moment>> {
        self.dates.iter().map(move |date| date.as_ref()?.local(order, LATEST_SHORT_YEAR))
    }

    fn precision(&self) -> Option<Frequency> {
        self.dates.iter().flatten().map(|date| date.precision).next()
    }

    fn distinct(&self) -> usize {
        self.dates
            .iter()
            .flatten()
            .map(|date| (date.year, date.month, date.day, date.time))
            .unique()
            .count()
    }

    /// Whether it is only the year, month or day of `other`.
    fn rounds(&self, other: &Self) -> bool {
        let Some(precision) = self.precision() else { return false };
        let nests = |order| {
            let pairs = self.moments(order).zip(other.moments(order));
            let inside = pairs
                .filter_map(|(own, finer)| own.zip(finer))
                .filter(|&(own, finer)| precision.bucket(own) == precision.bucket(finer));
            inside.count() * 10 >= self.dates.len() * 9
        };
        other.distinct() * 2 > self.distinct() * 3
            && [Order::Month, Order::Day].into_iter().any(nests)
    }

    fn is_regular(&self) -> bool {
        const FEWEST: usize = 5;
        let fills = |order| dates::coverage(self.moments(order).flatten().collect()) > 0.6;
        self.distinct() >= FEWEST && [Order::Month, Order::Day].into_iter().any(fills)
    }
}

/// The user's own parts, and the free columns that plainly continue the date in `column`.
fn parts_of(casting: &Casting, column: usize) -> Vec<(usize, Part)> {
    let table = casting.table;
    let chosen = casting.with(Role::DatePart);
    let free = casting.free(|other, name, content| {
        let is_marked =
            hints::date_unit(name).is_some() || matches!(content, Content::Times | Content::Text);
        other != column && content != Content::Empty && (other < LEADING || is_marked)
    });
    let accepts = |earlier: &[(usize, Part)], part: usize, ground| {
        let parts_rows = || {
            let known = earlier.iter().map(|part| part.0).chain([column]).collect_vec();
            let known = Groups::by(table, &known);
            known.split_by(table, part).count * 2 >= known.count * 3
        };
        // The hour of each day's peak is a value. Only an hour that parts rows is their time.
        let is_hour = matches!(hints::date_unit(&table.names[part]), Some(Unit::Hour) | None);
        chosen.contains(&part)
            || match ground {
                Ground::Spelling => true,
                Ground::Name => !is_hour || parts_rows(),
                // Time runs through a part faster than through the date. Entities may come either
                // way.
                Ground::Cycle => {
                    parts_rows()
                        && table.column(part).dedup().count() > table.column(column).dedup().count()
                }
                Ground::Range => false,
            }
    };
    parts::chain(table, dates::leads(table, column), &[chosen.clone(), free].concat(), accepts)
}

fn likeliest(casting: &Casting) -> Option<Candidate> {
    let table = casting.table;
    let free = casting.free(|_, _, _| true).into_iter();
    let mut all =
        free.filter_map(|column| Candidate::of(casting, column)).take(LEADING).collect_vec();
    let is_dates = |candidate: &&Candidate| candidate.claim < Claim::Releases;
    let varies = |candidate: &Candidate| {
        candidate.distinct() > 1 || !table.column(candidate.column).all_equal()
    };
    let best = all.iter().position_min_by_key(|own| {
        let says_less = all.iter().filter(is_dates).any(|other| {
            other.column != own.column && (own.rounds(other) || (!varies(own) && varies(other)))
        });
        let is_calendar =
            matches!(own.claim, Claim::NamedDates | Claim::NamedCodes) || own.is_regular();
        let is_year = hints::date_unit(&table.names[own.column]) == Some(Unit::Year);
        // Of `2021-03` and `2021-03-31`, the fuller is the date.
        (
            !is_dates(own),
            says_less,
            is_dates(own) && !is_calendar,
            own.claim,
            own.claim == Claim::Counts && !is_year,
            own.precision(),
            own.column,
        )
    })?;
    Some(all.swap_remove(best))
}

/// Years that run in order, many rows each, with nothing to tell those rows apart.
fn is_repeated_year(casting: &Casting, candidate: &Candidate, choices: &FileChoices) -> bool {
    let table = casting.table;
    if candidate.precision() != Some(Frequency::Yearly)
        || !table.column(candidate.column).is_sorted()
    {
        return false;
    }
    let mut trial = casting.clone();
    trial.cast([candidate.column], Role::Date);
    keys::cast(&mut trial, choices);
    keys::told_apart(&trial) * 3 <= table.len()
}

pub fn cast(casting: &mut Casting, choices: &FileChoices, reading: &mut Reading) {
    let names = &casting.table.names;
    if casting.with(Role::Date).is_empty() && choices.date.is_none() {
        let Some(best) = likeliest(casting) else { return };
        if best.parts.is_empty() && is_repeated_year(casting, &best, choices) {
            let name = quoted(&names[best.column]);
            reading.note(format!(
                "{name} repeats on many rows, and nothing gives their month or day, so it is no \
                 date."
            ));
            return casting.cast([best.column], Role::Ignored);
        }
        casting.cast([best.column], Role::Date);
    }
    let Some(&date) = casting.with(Role::Date).first() else { return };
    let parts = parts_of(casting, date);
    let guessed = parts.iter().filter(|&&(column, part)| {
        matches!(part, Part::Count(_) | Part::Slot(_))
            && casting.roles[column].is_none()
            && hints::date_unit(&names[column]).is_none()
    });
    let guessed = guessed.map(|part| &names[part.0]).collect_vec();
    if let Some(&last) = guessed.last() {
        let text = format!(
            "Took {} to complete the date, since it counts through a whole year, month or day.",
            listed(guessed.iter().map(|name| quoted(name)))
        );
        reading.note_with_undo(text, "It numbers entities", "/entity", last.as_str());
    }
    casting.cast(parts.into_iter().map(|part| part.0), Role::DatePart);
}
