use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

/// Milliseconds in a day.
pub const DAY: i64 = 86_400_000;

/// Milliseconds since the start of 1970, without a time zone. In undated data, the period's number.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct Moment(pub i64);

impl Moment {
    /// The start of a day, if there is such a day.
    pub fn on(year: i64, month: i64, day: i64) -> Option<Self> {
        Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?)
            .ok()
            .map(Self::from)
    }

    pub fn civil(self) -> DateTime {
        Offset::UTC.to_datetime(Timestamp::from_millisecond(self.0).unwrap_or(Timestamp::MAX))
    }

    /// Days since 1 January 1970.
    pub fn day(self) -> i64 {
        self.0.div_euclid(DAY)
    }

    /// Months since the start of year 0.
    pub fn month(self) -> i64 {
        let civil = self.civil();
        i64::from(civil.year()) * 12 + i64::from(civil.month()) - 1
    }

    /// The start of a [`Self::month`].
    pub fn of_month(month: i64) -> Self {
        Self::on(month.div_euclid(12), month.rem_euclid(12) + 1, 1).unwrap_or(Self(i64::MAX / 2))
    }

    #[must_use]
    pub fn midnight(self) -> Self {
        Self(self.day() * DAY)
    }

    /// Monday is 0.
    pub fn weekday(self) -> i64 {
        (self.day() + 3).rem_euclid(7)
    }
}

impl From<Date> for Moment {
    fn from(date: Date) -> Self {
        Self(date.duration_since(Date::constant(1970, 1, 1)).as_secs() * 1000)
    }
}
