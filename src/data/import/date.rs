//! One cell as a date. What only the whole column can settle is left open.

use super::grid::narrowed;
use crate::time::{DAY, Frequency, Moment};
use Token::{Half, Marker, Month, Number, Zone};
use jiff::civil::{DateTime, ISOWeekDate, Time, Weekday};

/// Two-digit years end no later than this, unless the column shows otherwise.
pub const LATEST_SHORT_YEAR: i64 = 2049;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Written {
    pub year: i32,
    pub short_year: bool,
    /// Where they `may_swap`, these are in the order written.
    pub month: i32,
    pub day: i32,
    pub may_swap: bool,
    pub dotted: bool,
    /// Milliseconds into the day, and ahead of UTC.
    pub time: i32,
    pub offset: i32,
    pub has_offset: bool,
    /// `Daily` for a full date; otherwise what the label names.
    pub precision: Frequency,
}

/// Which part of a date comes first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Month,
    Day,
    /// As in `21-03-04`.
    Year,
}

/// A column holds a million of these, so they are kept small. What does not fit is no possible date
/// either way.
fn narrow(number: i64) -> i32 {
    number.try_into().unwrap_or(i32::MAX)
}

impl Written {
    pub fn day(year: i64, month: i64, day: i64) -> Self {
        Self {
            year: narrow(year),
            short_year: false,
            month: narrow(month),
            day: narrow(day),
            may_swap: false,
            dotted: false,
            time: 0,
            offset: 0,
            has_offset: false,
            precision: Frequency::Daily,
        }
    }

    /// The `number`th month, quarter or week of a year, or the year itself.
    pub fn period(precision: Frequency, year: i64, number: i64) -> Self {
        let (month, day) =
            precision.months().map_or((1, number), |months| ((number - 1) * months + 1, 1));
        Self { precision, ..Self::day(year, month, day) }
    }

    pub fn at(moment: Moment) -> Self {
        Self::of(moment.civil())
    }

    fn of(civil: DateTime) -> Self {
        let time = civil.time().duration_since(Time::midnight()).as_millis() as i32;
        Self { time, ..Self::day(civil.year().into(), civil.month().into(), civil.day().into()) }
    }

    /// The ISO week that mostly covers this one, if weeks are counted from Sunday.
    pub fn as_sunday_week(self) -> Option<Self> {
        (self.precision == Frequency::Weekly && (1..=53).contains(&self.day)).then_some(())?;
        let fourth = Moment::on(self.year.into(), 1, 4)?;
        let days = 7 * i64::from(self.day - 1) - (fourth.weekday() + 1) % 7 + 3;
        let wednesday = Moment(fourth.0 + days * DAY).civil().date();
        let week = wednesday.iso_week_date();
        (i32::from(wednesday.year()) == self.year)
            .then(|| Self::period(Frequency::Weekly, week.year().into(), week.week().into()))
    }

    /// `(year, month, day)`, the year as written.
    pub fn fields(self, order: Order) -> (i64, i64, i64) {
        let [year, month, day] = [self.year, self.month, self.day].map(i64::from);
        match order {
            Order::Day if self.may_swap => (year, day, month),
            Order::Year if self.may_swap && self.short_year => (month, day, year),
            _ => (year, month, day),
        }
    }

    /// By the clock on the wall. `None` if there is no such date.
    pub fn local(self, order: Order, latest_short_year: i64) -> Option<Moment> {
        let (year, month, day) = self.fields(order);
        let year = if self.short_year {
            latest_short_year - (latest_short_year - year).rem_euclid(100)
        } else {
            year
        };
        let start = match self.precision {
            Frequency::Weekly => {
                ISOWeekDate::new(year.try_into().ok()?, day.try_into().ok()?, Weekday::Monday)
                    .ok()?
                    .date()
                    .into()
            }
            _ => Moment::on(year, month, day)?,
        };
        let time = i64::from(self.time);
        ((0..=DAY).contains(&time) && (1..9999).contains(&year)).then_some(Moment(start.0 + time))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    /// The value and how many digits it has.
    Number(i64, usize),
    Month(i64),
    /// `Q`, `M` or `W`.
    Marker(Frequency),
    /// `AM` or `PM`, as hours to add.
    Half(i64),
    /// A named time zone, as hours ahead of UTC.
    Zone(i64),
}

const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février fevrier febrero febbraio februari fevereiro",
    "march märz mrz maerz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday montag dienstag \
                        mittwoch donnerstag freitag samstag sonntag";
const FILLERS: &str =
    "t to st nd rd th of de at z utc gmt uhr x y yr fy mo di mi do fr sa so 年 月 日 년 월 일";

/// `Some(None)` for a word that may stand in a date and says nothing.
fn word(text: &str) -> Option<Option<Token>> {
    if text == "T" {
        return Some(None);
    }
    let text = text.to_lowercase();
    let starts = |names: &str| {
        text.chars().count() >= 3 && names.split(' ').any(|name| name.starts_with(&text))
    };
    Some(Some(match text.as_str() {
        "q" | "qtr" | "quarter" | "quartal" => Marker(Frequency::Quarterly),
        "m" => Marker(Frequency::Monthly),
        "w" | "kw" | "week" => Marker(Frequency::Weekly),
        "am" => Half(0),
        "pm" => Half(12),
        "cest" => Zone(2),
        "cet" | "bst" => Zone(1),
        "edt" => Zone(-4),
        "est" | "cdt" => Zone(-5),
        "cst" => Zone(-6),
        "pdt" => Zone(-7),
        "pst" => Zone(-8),
        _ => match MONTHS.iter().position(|names| starts(names)) {
            Some(index) => Month(index as i64 + 1),
            None => {
                return (starts(WEEKDAYS) || FILLERS.split(' ').any(|filler| filler == text))
                    .then_some(None);
            }
        },
    }))
}

/// A few tokens, each with the mark just before it, held without allocating.
struct Tokens {
    tokens: [Token; Self::MOST],
    marks: [char; Self::MOST],
    count: usize,
}

impl Tokens {
    const MOST: usize = 14;

    fn of(text: &str) -> Option<Self> {
        let mut all = Self { tokens: [Half(0); Self::MOST], marks: [' '; Self::MOST], count: 0 };
        let mut rest = text;
        let mut mark = ' ';
        while let Some(first) = rest.chars().next() {
            let (length, token) = if first.is_ascii_digit() {
                let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
                let value = (digits < 15).then(|| {
                    rest.bytes()
                        .take(digits)
                        .fold(0, |value, digit| value * 10 + i64::from(digit - b'0'))
                })?;
                (digits, Some(Number(value, digits)))
            } else if first.is_alphabetic() {
                let length =
                    rest.find(|letter: char| !letter.is_alphabetic()).unwrap_or(rest.len());
                mark = ' ';
                (length, word(&rest[..length])?)
            } else {
                mark = match first {
                    '-' | '–' | '−' | '‑' => '-',
                    '/' | '.' | ',' | ':' | '+' | '_' | '\'' | '’' => first,
                    _ => (first.is_whitespace() && first != '\t').then_some(' ')?,
                };
                (first.len_utf8(), None)
            };
            if let Some(token) = token {
                (*all.tokens.get_mut(all.count)?, all.marks[all.count]) =
                    (token, std::mem::replace(&mut mark, ' '));
                all.count += 1;
            }
            rest = &rest[length..];
        }
        Some(all)
    }

    /// Removes the time of day, and returns it with its offset.
    fn take_time(&mut self) -> Option<(i64, Option<i64>)> {
        let is_hour = |index: &usize| {
            matches!(self.tokens[*index], Number(_, 1..=2)) && self.marks[index + 1] == ':'
        };
        let Some(start) = (0..self.count.saturating_sub(1)).find(is_hour) else {
            return Some((0, None));
        };
        let end = std::mem::replace(&mut self.count, start);
        let mut units = [3_600_000, 60_000, 1000].into_iter();
        let mut time = 0;
        let mut offset = None;
        let mut sign = 0;
        for index in start..end {
            match (self.marks[index], self.tokens[index]) {
                (':', Number(minutes, _)) if sign != 0 => {
                    offset = Some(offset? + sign * minutes * 60_000)
                }
                (mark, Number(value, 1..=2)) if mark == ':' || (index == start && mark != ',') => {
                    time += if value > 60 { 2 * DAY } else { value * units.next()? }
                }
                ('.' | ',', Number(fraction, digits)) if units.len() == 0 => {
                    time += fraction * 1000 / 10_i64.pow(digits as u32)
                }
                (mark @ ('+' | '-'), Number(value, digits @ 1..=4)) => {
                    sign = if mark == '+' { 1 } else { -1 };
                    offset = Some(
                        sign * 60_000
                            * if digits > 2 { value / 100 * 60 + value % 100 } else { value * 60 },
                    );
                }
                (_, Half(hours)) => time = time % (DAY / 2) + hours * 3_600_000,
                (_, Zone(hours)) => offset = Some(hours * 3_600_000),
                (' ', year @ Number(_, 4)) => {
                    self.tokens[self.count] = year;
                    self.count += 1;
                }
                _ => return None,
            }
        }
        Some((time, offset))
    }
}

/// Whether the cell is a time of day and nothing else.
pub fn is_time(text: &str) -> bool {
    Tokens::of(text)
        .is_some_and(|mut all| all.count > 0 && all.take_time().is_some() && all.count == 0)
}

/// A date that is spelled as one. Bare numbers such as `202103` are not: only their column can
/// tell.
pub fn parse(text: &str) -> Option<Written> {
    // The commonest spelling has a quicker reader. Whatever that refuses is looked at again.
    if let [_, _, _, _, b'-', _, _, b'-', _, _]
    | [_, _, _, _, b'-', _, _, b'-', _, _, _, _, _, b':', _, _, b':', b'0'..=b'5', _] =
        text.as_bytes()
        && let Ok(civil) = text.parse()
    {
        return Some(Written::of(civil));
    }
    spelled(text)
}

#[inline(never)]
fn spelled(text: &str) -> Option<Written> {
    use Frequency::{Monthly, Quarterly, Yearly};
    let text = narrowed(text);
    // The World Bank labels a year `1960 [YR1960]`. Other brackets, and `1/`, are footnotes.
    let bracketed = text.strip_suffix(']').and_then(|text| text.split_once('['));
    let footnoted = text.strip_suffix('/').and_then(|text| text.rsplit_once(' '));
    let text = match bracketed.or(footnoted) {
        Some((_, label)) if label.starts_with("YR") => label,
        Some((date, _)) => date.trim_end(),
        None => &text,
    };
    let mut all =
        Tokens::of(text).filter(|_| text.len() < 64 && !text.starts_with(['-', '+', '−']))?;
    let (mut time, offset) = all.take_time()?;
    let is_decimal = matches!(all.marks[1], '.' | ',') && !text.contains(char::is_alphabetic);
    let short = |digits: usize, written: Written| Written { short_year: digits == 2, ..written };
    let compact = |digits: i64| Written::day(digits / 10_000, digits / 100 % 100, digits % 100);
    let written = match all.tokens[..all.count] {
        // A comma between numbers parts cells, not a date, and so does the space in `1990 1.5`.
        [Number(..), Number(..), Number(..)] if all.marks[1..3] == [' ', '.'] => return None,
        [Number(..), Number(..), ..] if all.marks[1] == ',' => return None,
        [Number(year, 4), Number(month, 1..=2) | Month(month), Number(day, 1..=2)] => {
            Written::day(year, month, day)
        }
        [Number(first, 1..=2), Number(second, 1..=2), Number(year, digits @ (2 | 4))] => Written {
            may_swap: true,
            dotted: all.marks[1] == '.',
            ..short(digits, Written::day(year, first, second))
        },
        [Number(day, 1..=2), Month(month), Number(year, digits @ (2 | 4))]
        | [Month(month), Number(day, 1..=2), Number(year, digits @ (2 | 4))] => {
            short(digits, Written::day(year, month, day))
        }
        [Number(year, 4), Number(month, 1..=2)] | [Number(month, 1..=2), Number(year, 4)]
            if !is_decimal =>
        {
            Written::period(Monthly, year, month)
        }
        // Three months together stand at the last.
        [Month(_), Month(month), Number(year, 4)] => Written::period(Monthly, year, month),
        [Month(month), Number(year, digits @ (2 | 4))]
        | [Number(year, digits @ (2 | 4)), Month(month)] => {
            short(digits, Written::period(Monthly, year, month))
        }
        [Number(year, digits @ (2 | 4)), Marker(precision), Number(number, 1..=2)]
        | [Marker(precision), Number(number, 1..=2), Number(year, digits @ (2 | 4))] => {
            short(digits, Written::period(precision, year, number))
        }
        [Number(number, 1), Marker(Quarterly), Number(year, digits @ (2 | 4))] => {
            short(digits, Written::period(Quarterly, year, number))
        }
        [Number(year, 4), Number(number, 1), Marker(Quarterly)] => {
            Written::period(Quarterly, year, number)
        }
        [Number(year @ 1500..2200, 4)]
            if text.starts_with(char::is_alphabetic) || text.ends_with('年') =>
        {
            Written::period(Yearly, year, 1)
        }
        [Number(digits, 8)] if text.contains(':') => compact(digits),
        [Number(digits, 8), Number(clock, 6)] if !is_decimal => {
            time = (clock / 10_000 * 3600 + clock / 100 % 100 * 60 + clock % 100) * 1000;
            compact(digits)
        }
        _ => return None,
    };
    Some(Written {
        time: narrow(time),
        offset: narrow(offset.unwrap_or(0)),
        has_offset: offset.is_some(),
        ..written
    })
}
