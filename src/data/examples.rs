//! The real data that ships with the app, in `public/examples`.

use crate::refusal::{Refusal, Result};
use crate::words::{listed, quoted};

#[derive(Debug, PartialEq)]
pub struct Example {
    pub name: &'static str,
    pub label: &'static str,
    pub file: &'static str,
    pub source: &'static str,
    /// What its columns hold.
    pub legend: &'static str,
    pub caveat: &'static str,
    /// Only where the files are at hand. The page fetches them when they are chosen.
    #[cfg(feature = "cli")]
    pub bytes: &'static [u8],
}

macro_rules! example {
    ($name:literal, $file:literal, $label:literal, $source:literal, $legend:literal, $caveat:literal) => {
        Example {
            name: $name,
            label: $label,
            file: $file,
            source: $source,
            legend: $legend,
            caveat: $caveat,
            #[cfg(feature = "cli")]
            bytes: include_bytes!(concat!("../../public/examples/", $file)),
        }
    };
}

pub const EXAMPLES: &[Example] = &[
    example!(
        "fx-panel",
        "fx_panel_monthly.csv",
        "Nine currencies, monthly",
        "European Central Bank reference rates, changed here into monthly returns, trends and \
         volatility.",
        "All in percent: ret is the month's log return, mom3 and mom12 its 3- and 12-month sums \
         (momentum), gap36 the distance from a 36-month mean, and vol3 the yearly volatility.",
        "The returns are spot moves against the euro, so they leave out the interest earned."
    ),
    example!(
        "fx-daily",
        "ecb_fx_daily.csv",
        "Euro exchange rates, daily",
        "European Central Bank reference rates.",
        "Each column is one currency.",
        "Rates are units per euro: a rise means that the other currency fell."
    ),
    example!(
        "treasuries",
        "treasury_panel_monthly.csv",
        "US Treasuries, monthly",
        "Derived from Federal Reserve H.15 and Bureau of Labor Statistics figures. Public domain.",
        "All in percent: excess_ret is a bond's return over the bill's, spread its yield less the \
         bill's, and real_yield its yield less inflation.",
        "Yields are monthly averages, so one month's return resembles the next in a way that \
         nobody could trade. The starting experiment lags its features by a month for that reason."
    ),
    example!(
        "us-macro",
        "us_macro_monthly.csv",
        "US economy, monthly",
        "Federal Reserve Board, BLS, BEA and Census, through FRED-MD (McCracken and Ng). Public \
         domain.",
        "The columns have their FRED codes: output, jobs, prices, housing starts, money and \
         interest rates.",
        "Each figure is dated by the month it describes and was published later. All are as \
         revised by August 2026."
    ),
    example!(
        "uk-vintages",
        "uk_vintages_quarterly.csv",
        "UK economy as first reported",
        "Office for National Statistics (Open Government Licence v3), as held by the Bank of \
         England (© 2026, MIT).",
        "Real GDP, unemployment, consumer prices and earnings, by quarter.",
        "Levels are rebased from one vintage to the next, and each vintage ends a quarter before \
         its date."
    ),
    example!(
        "retail",
        "us_retail_sales_monthly.csv",
        "US retail sales, monthly",
        "US Census Bureau, through FRED (RSXFSN). Public domain.",
        "Retail trade in millions of dollars, not seasonally adjusted.",
        "The figures are as revised by early 2026, and spring 2020 breaks every interval."
    ),
    example!(
        "co2",
        "co2_monthly.csv",
        "Carbon dioxide, monthly",
        "NOAA Global Monitoring Laboratory, Mauna Loa record.",
        "The month's mean concentration, in parts per million.",
        "It rises so steadily that the mean is no rival. The season and the drift are."
    ),
];

impl Example {
    pub fn named(name: &str) -> Result<&'static Self> {
        EXAMPLES.iter().find(|example| example.name == name).ok_or_else(|| {
            let names = listed(EXAMPLES.iter().map(|example| example.name));
            Refusal::new(format!("There is no example {}. Choose one of: {names}.", quoted(name)))
        })
    }
}
