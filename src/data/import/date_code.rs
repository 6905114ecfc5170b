//! Dates written as bare numbers.

use super::date::Written;
use crate::time::{Frequency, Moment};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Code {
    Year,
    YearMonthDay,
    YearMonth,
    YearQuarter,
    /// `1871.01` is January and `1871.1` October.
    YearDotMonth,
    MonthDotYear,
    /// `1990.25` is April.
    FractionalYear,
    /// Seconds, or thousandths, millionths or billionths of one, since 1970.
    Unix,
    /// Days since 1900, as a spreadsheet counts them.
    Serial,
}

impl Code {
    pub const ALL: [Self; 9] = [
        Self::Year,
        Self::YearMonthDay,
        Self::YearMonth,
        Self::YearQuarter,
        Self::YearDotMonth,
        Self::MonthDotYear,
        Self::FractionalYear,
        Self::Unix,
        Self::Serial,
    ];

    /// It may be impossible, such as month 13, and still have this code's shape.
    pub fn parse(self, text: &str) -> Option<Written> {
        let value: f64 = text.parse().ok().or_else(|| text.replace(',', ".").parse().ok())?;
        let whole = value.trunc() as i64;
        let fraction = value.fract();
        let year = |year: i64| (1200..2400).contains(&year).then_some(year);
        let integer = || (fraction == 0.0).then_some(whole);
        let rounded = |scaled: f64, within: f64| {
            ((scaled - scaled.round()).abs() < within).then_some(scaled.round() as i64)
        };
        Some(match self {
            Self::Year => Written::period(Frequency::Yearly, year(integer()?)?, 1),
            Self::YearMonthDay => {
                Written::day(year(integer()? / 10_000)?, whole / 100 % 100, whole % 100)
            }
            Self::YearMonth => {
                Written::period(Frequency::Monthly, year(integer()? / 100)?, whole % 100)
            }
            Self::YearQuarter => {
                Written::period(Frequency::Quarterly, year(integer()? / 10)?, whole % 10)
            }
            Self::YearDotMonth => {
                Written::period(Frequency::Monthly, year(whole)?, rounded(fraction * 100.0, 1e-6)?)
            }
            Self::MonthDotYear => Written::period(
                Frequency::Monthly,
                year(rounded(fraction * 10_000.0, 1e-6)?)?,
                (whole <= 12).then_some(whole)?,
            ),
            Self::FractionalYear => Written::period(
                Frequency::Monthly,
                year(whole)?,
                rounded(fraction * 12.0, 0.07)? + 1,
            ),
            Self::Unix => {
                let per_second = [1.0, 1e3, 1e6, 1e9]
                    .into_iter()
                    .find(|unit| (1e8..5e9).contains(&(value / unit)))?;
                Written {
                    has_offset: true,
                    ..Written::at(Moment((value / per_second * 1000.0).round() as i64))
                }
            }
            Self::Serial => (10_000.0..70_000.0).contains(&value).then(|| {
                Written::at(Moment(((value - 25_569.0) * 86_400.0).round() as i64 * 1000))
            })?,
        })
    }
}
