//! The live figures in a lesson's text, such as `{{claim Shuffled}}`.

use crate::refusal::{Refusal, Result};
use crate::resample::Scheme;
use crate::score::Metric;
use crate::words::from_key;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Figure {
    Number(Quantity),
    /// In words: how the first compares with the second.
    Against(Quantity, Quantity),
    /// In words: how a run's claim compares with luck.
    Luck(String, Option<Metric>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Quantity {
    Score(Statistic, String, Option<Metric>),
    /// In how many worlds the first run beats the second.
    Ahead {
        runs: [String; 2],
        by_truth: bool,
        metric: Option<Metric>,
    },
    Worlds,
    /// The share of a run's intervals that held.
    Held(String),
    Coverage(Scheme),
    Setting(String),
    Audit(crate::audit::Figure),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Statistic {
    Claim,
    Truth,
    Long,
    Validated,
    Typical,
    TypicalTruth,
    TypicalValidated,
    Spread,
}

impl Statistic {
    pub fn is_over_worlds(self) -> bool {
        matches!(self, Self::Typical | Self::TypicalTruth | Self::TypicalValidated | Self::Spread)
    }
}

/// The words that are left may name a metric.
fn metric(rest: &[&str]) -> Option<Option<Metric>> {
    match rest {
        [] => Some(None),
        [name] => from_key(name).map(Some),
        _ => None,
    }
}

impl Quantity {
    fn parse(words: &[&str]) -> Option<Self> {
        Some(match *words {
            ["worlds"] => Self::Worlds,
            ["held", run] => Self::Held(run.into()),
            ["coverage", scheme] => Self::Coverage(from_key(scheme)?),
            ["audit", figure] => Self::Audit(from_key(figure)?),
            ["setting", path] => Self::Setting(path.into()),
            [kind @ ("ahead" | "truly-ahead"), first, second, ref rest @ ..] => Self::Ahead {
                runs: [first.into(), second.into()],
                by_truth: kind != "ahead",
                metric: metric(rest)?,
            },
            [statistic, run, ref rest @ ..] => {
                Self::Score(from_key(statistic)?, run.into(), metric(rest)?)
            }
            _ => return None,
        })
    }

    pub fn is_truth(&self) -> bool {
        matches!(
            self,
            Self::Score(Statistic::Truth | Statistic::TypicalTruth, ..)
                | Self::Ahead { by_truth: true, .. }
                | Self::Audit(crate::audit::Figure::TrueSharpe)
        )
    }
}

impl TryFrom<String> for Figure {
    type Error = Refusal;

    fn try_from(text: String) -> Result<Self> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let figure = match (&words[..], words.iter().position(|&word| word == "vs")) {
            (["luck", run, rest @ ..], None) => {
                metric(rest).map(|metric| Self::Luck((*run).into(), metric))
            }
            (_, None) => Quantity::parse(&words).map(Self::Number),
            (_, Some(at)) => Quantity::parse(&words[..at])
                .zip(Quantity::parse(&words[at + 1..]))
                .map(|(a, b)| Self::Against(a, b)),
        };
        figure.ok_or_else(|| Refusal::new(format!("“{text}” is not a figure.")))
    }
}

pub enum Piece<'a> {
    Html(&'a str),
    Figure(Figure),
}

/// A text block, cut at its figures.
pub fn pieces(html: &str) -> Result<Vec<Piece<'_>>> {
    let piece = |(index, part): (usize, _)| match index % 2 {
        0 => Ok(Piece::Html(part)),
        _ => Figure::try_from(String::from(part)).map(Piece::Figure),
    };
    html.split("{{").flat_map(|part| part.split("}}")).enumerate().map(piece).collect()
}
