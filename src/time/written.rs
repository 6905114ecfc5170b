//! A date as a setting holds it.

use super::{Calendar, Frequency, Moment, Period};
use crate::refusal::{Refusal, Result};
use crate::words::quoted;
use jiff::civil::DateTime;
use std::ops::Range;

impl Calendar {
    /// The periods that share a moment with a date such as `1965`, `1965-01` or `1965-01-31`. In
    /// undated data it is a period's number.
    pub fn periods_in(&self, written: &str) -> Result<Range<Period>> {
        let text = written.trim();
        let (precision, whole) = match text.len() {
            _ if self.frequency() == Frequency::Undated => (Frequency::Undated, text.into()),
            4 => (Frequency::Yearly, format!("{text}-01-01")),
            7 => (Frequency::Monthly, format!("{text}-01")),
            ..=10 => (Frequency::Daily, text.into()),
            _ => (Frequency::Intraday, text.to_owned()),
        };
        let first = match precision {
            Frequency::Undated => whole.parse::<u32>().ok().map(|number| Moment(number.into())),
            // The compact form is refused, since 196501 could be a month or a day.
            _ => whole.parse().ok().filter(|_| whole.contains('-')).map(moment),
        };
        let first = first.ok_or_else(|| {
            Refusal::new(match precision {
                Frequency::Undated => {
                    format!("The data has no dates, and {} is no period's number.", quoted(text))
                }
                _ => {
                    format!("{} is no date. Write it as 1965, 1965-01 or 1965-01-31.", quoted(text))
                }
            })
        })?;
        let last = self.frequency().end(precision.end(first));
        Ok(self.period_of(first)..self.moments().partition_point(|&own| own <= last))
    }
}

fn moment(civil: DateTime) -> Moment {
    Moment(civil.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_millis() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_covers_as_much_as_it_leaves_unsaid() {
        let ends = (0..36).map(|month| Frequency::Monthly.end(Moment::of_month(1964 * 12 + month)));
        let calendar = Calendar::new(Frequency::Monthly, ends.map(Moment::midnight).collect());
        let found =
            ["1965", "1965-02", " 1965-02-01", "1900"].map(|text| calendar.periods_in(text));
        assert_eq!(found, [Ok(12..24), Ok(13..14), Ok(13..14), Ok(0..0)]);
        for text in ["1965-13", "196501", "Jan 1965", "1/2/1965", ""] {
            assert!(calendar.periods_in(text).is_err(), "{text}");
        }
    }
}
