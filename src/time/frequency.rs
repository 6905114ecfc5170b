use super::{DAY, Moment};
use crate::stats::median;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// How often a series has a period, from fastest to slowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Frequency {
    /// Numbered periods without dates.
    Undated,
    Intraday,
    /// Days, evenly spaced or not.
    Daily,
    /// Monday to Sunday.
    Weekly,
    Monthly,
    Quarterly,
    Yearly,
}

const MONTH_NAMES: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

impl Frequency {
    /// The frequency of dated series, each given as its distinct moments in order.
    #[inline(never)]
    pub fn of(series: &[Vec<Moment>]) -> Self {
        if series.iter().flatten().any(|moment| moment.midnight() != *moment) {
            return Self::Intraday;
        }
        let pairs = || series.iter().flat_map(|moments| moments.iter().copied().tuple_windows());
        let gaps =
            pairs().map(|(earlier, later)| (later.day() - earlier.day()) as f64).collect_vec();
        let typical_gap = median(&gaps).unwrap_or(1.0);
        let fits = |frequency: &Self| {
            let length = frequency.days();
            let apart = |(earlier, later)| frequency.bucket(earlier) < frequency.bucket(later);
            // A short series with holes has no typical gap, but its dates still sit on the grid.
            let on_grid = |(earlier, later): (Moment, Moment)| {
                let steps = frequency.bucket(later) - frequency.bucket(earlier);
                ((later.day() - earlier.day()) as f64 - steps as f64 * length).abs()
                    <= (length / 7.0).min(6.0)
            };
            let regular = (typical_gap / length - 1.0).abs() < 0.15
                || (pairs().all(on_grid) && gaps.iter().any(|gap| *gap < 1.2 * length));
            regular && pairs().all(apart)
        };
        [Self::Yearly, Self::Quarterly, Self::Monthly, Self::Weekly]
            .into_iter()
            .find(fits)
            .unwrap_or(Self::Daily)
    }

    fn days(self) -> f64 {
        self.months().map_or(if self == Self::Weekly { 7.0 } else { 1.0 }, |months| {
            months as f64 * 365.25 / 12.0
        })
    }

    /// A period's length in months, for the frequencies that have every calendar period.
    pub fn months(self) -> Option<i64> {
        match self {
            Self::Monthly => Some(1),
            Self::Quarterly => Some(3),
            Self::Yearly => Some(12),
            _ => None,
        }
    }

    /// A number that the moments of one period share, and that rises by one each period.
    pub fn bucket(self, moment: Moment) -> i64 {
        match (self, self.months()) {
            (_, Some(months)) => moment.month().div_euclid(months),
            (Self::Weekly, _) => (moment.day() + 3).div_euclid(7),
            (Self::Daily, _) => moment.day(),
            _ => moment.0,
        }
    }

    pub fn start(self, bucket: i64) -> Moment {
        match (self, self.months()) {
            (_, Some(months)) => Moment::of_month(bucket * months),
            (Self::Weekly, _) => Moment((bucket * 7 - 3) * DAY),
            (Self::Daily, _) => Moment(bucket * DAY),
            _ => Moment(bucket),
        }
    }

    /// The last instant of the period that holds `moment`.
    pub fn end(self, moment: Moment) -> Moment {
        Moment(self.start(self.bucket(moment) + 1).0 - 1)
    }

    /// As result tables print it.
    pub fn iso(self, moment: Moment) -> String {
        match self {
            Self::Undated => moment.0.to_string(),
            Self::Intraday => moment.civil().to_string(),
            _ => moment.civil().date().to_string(),
        }
    }

    /// As a person would say it.
    pub fn spoken(self, moment: Moment) -> String {
        let civil = moment.civil();
        let year = civil.year();
        let month = MONTH_NAMES[civil.month() as usize - 1];
        match self {
            Self::Undated => format!("period {}", moment.0),
            Self::Intraday => {
                format!("{} {month} {year} {:02}:{:02}", civil.day(), civil.hour(), civil.minute())
            }
            Self::Daily | Self::Weekly => format!("{} {month} {year}", civil.day()),
            Self::Monthly => format!("{month} {year}"),
            Self::Quarterly => format!("{year} Q{}", (civil.month() + 2) / 3),
            Self::Yearly => year.to_string(),
        }
    }

    /// What one period is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Undated | Self::Intraday => "period",
            Self::Daily => "day",
            Self::Weekly => "week",
            Self::Monthly => "month",
            Self::Quarterly => "quarter",
            Self::Yearly => "year",
        }
    }
}
