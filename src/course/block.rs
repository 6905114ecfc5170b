//! What a step is made of.

use super::{Comparison, Figure, View};
use crate::classroom::Brief;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Block {
    /// HTML, with its figures still in double braces.
    Text(String),
    Step(Box<Setup>),
    Guess(Guess),
    Slider(Slider),
    Options(Options),
    Check(Check),
    Assignment(Box<Assignment>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    pub experiment: String,
    #[serde(default)]
    pub set: Map<String, Value>,
    pub run: Option<String>,
    /// A check of its runs, or of rules on its data.
    pub audit: Option<crate::audit::Settings>,
    pub views: Vec<View>,
    /// What its chart of claims shows beside them.
    #[serde(default = "truth_and_luck")]
    pub beside: Vec<Comparison>,
}

fn truth_and_luck() -> Vec<Comparison> {
    vec![Comparison::Truth, Comparison::Luck]
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guess {
    pub ask: String,
    pub figure: Figure,
    pub from: f64,
    pub to: f64,
    /// The views that do not give the answer away.
    #[serde(default, rename = "while")]
    pub meanwhile: Vec<View>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slider {
    pub setting: String,
    #[serde(default)]
    pub also: Vec<String>,
    pub least: Option<f64>,
    pub most: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    pub label: String,
    pub options: Vec<Alternative>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alternative {
    pub label: String,
    pub set: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub ask: String,
    pub answers: Vec<Answer>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub text: String,
    #[serde(default)]
    pub right: bool,
    pub why: String,
}

/// A ready link for a class.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Assignment {
    /// Left out, the mystery series.
    pub experiment: Option<String>,
    pub brief: Brief,
}

impl Slider {
    pub fn changes(&self, value: &Value) -> impl Iterator<Item = (&str, Value)> {
        [&self.setting].into_iter().chain(&self.also).map(|path| (path.as_str(), value.clone()))
    }
}
