//! The `target` and `features` of an experiment.

use crate::setting::{Setting, field, is_default};
use crate::words::counted;
use serde::{Deserialize, Serialize};

const LONGEST: u32 = 1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub column: String,
    pub form: Form,
    #[serde(default, skip_serializing_if = "is_default")]
    pub horizon: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub delay: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub across: Option<Across>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub actual: Actual,
    /// Whether it is an amount such as sales, and no return. See [`Self::is_quantity`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub quantity: bool,
    /// Periods in a season.
    #[serde(default, skip_serializing_if = "is_default")]
    pub season: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Sum,
    LogChange,
    Change,
    Level,
    AsIs,
}

/// What is done across each date's entities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Across {
    Demean,
    /// Evenly from −0.5 to 0.5.
    Rank,
}

/// The release that forecasts are scored against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Actual {
    #[default]
    Latest,
    First,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// A name that ends in `*` stands for every column that starts that way.
    pub column: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub transform: Transform,
    #[serde(default = "one")]
    pub window: usize,
    #[serde(default)]
    pub lag: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub across: Option<Across>,
    /// The user's word that the column really is known by then, however well it predicts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub known: bool,
}

fn one() -> usize {
    1
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transform {
    #[default]
    Level,
    Change,
    LogChange,
    Sum,
    Mean,
    Sd,
    ZScore,
    /// The value less its mean over the window.
    Gap,
    /// The latest known value at the same point of the season as the label's end.
    Season,
    /// A column of 0 and 1 for each point of the season but the first. `window` numbers them.
    Calendar,
}

impl Target {
    pub const HORIZON: Setting = field!(
        Self,
        horizon,
        Setting::whole("Horizon", 1, LONGEST)
            .usually_up_to(60.0)
            .help("How many periods ahead the label reaches.")
    );
    pub const DELAY: Setting = field!(
        Self,
        delay,
        Setting::whole("Delay", 0, LONGEST)
            .usually_up_to(12.0)
            .help("Further periods until the outcome is published.")
    );

    pub const SEASON: Setting = field!(
        Self,
        season,
        Setting::whole("Season", 1, 10_000)
            .usually_up_to(52.0)
            .help("How many periods pass before the pattern repeats. 1 is no season.")
    );

    /// A quantity is scored in its own units, against the naive forecasts, and is never traded.
    pub fn is_quantity(&self) -> bool {
        self.quantity || self.season.is_some()
    }

    /// The form that its forecasts are given in.
    pub fn scored_form(&self) -> Form {
        match self.form {
            Form::Change | Form::LogChange if self.is_quantity() => Form::Level,
            form => form,
        }
    }

    /// 1 without a season.
    pub fn season(&self) -> usize {
        self.season.unwrap_or(1)
    }

    pub fn new(column: &str, form: Form, horizon: usize) -> Self {
        Self {
            column: column.into(),
            form,
            horizon: Some(horizon),
            delay: None,
            across: None,
            actual: Actual::Latest,
            quantity: false,
            season: None,
        }
    }
}

impl Form {
    pub const ALL: [Self; 5] = [Self::Sum, Self::LogChange, Self::Change, Self::Level, Self::AsIs];

    pub fn label(self) -> &'static str {
        match self {
            Self::Sum => "Sum of its next values",
            Self::LogChange => "Its log change from now",
            Self::Change => "Its change from now",
            Self::Level => "Its later level",
            Self::AsIs => "As it is: already looks ahead",
        }
    }
}

impl Feature {
    pub const WINDOW: Setting = field!(
        Self,
        window,
        Setting::whole("Window", 1, LONGEST)
            .usually_up_to(260.0)
            .help("How many periods the feature covers.")
    );
    pub const LAG: Setting = field!(
        Self,
        lag,
        Setting::whole("Lag", 0, LONGEST)
            .usually_up_to(24.0)
            .help("Use the value from this many periods earlier.")
    );

    /// Named after what it is, such as `ret sum 20`.
    pub fn new(column: &str, transform: Transform, window: usize, lag: usize) -> Self {
        let mut feature = Self {
            name: None,
            column: column.into(),
            transform,
            window,
            lag,
            across: None,
            known: false,
        };
        feature.name = Some(feature.description()).filter(|name| name != column);
        feature
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.column)
    }

    /// Whether it reads `column`, by name or by pattern.
    pub fn reads(&self, column: &str) -> bool {
        crate::words::fits_pattern(column, &self.column)
    }

    /// What it is in plain words, unless the user has named it. A period is called a `noun`.
    pub fn spoken(&self, noun: &str) -> String {
        if self.name() != self.description() {
            return self.name().into();
        }
        let column = match self.column.as_str() {
            "ret" => "Return".into(),
            "*" => "Every column".into(),
            name => name.strip_suffix('*').map_or(name.into(), |start| format!("Every {start}…")),
        };
        let past = if self.window == 1 {
            format!("past {noun}")
        } else {
            format!("past {}", counted(self.window, noun))
        };
        let mut text = match self.transform {
            Transform::Level => column,
            Transform::Season => format!("{column}, same point last season"),
            Transform::Calendar => return self.transform.label().into(),
            Transform::Sum if self.column == "ret" => format!("{column}, {past}"),
            other => format!("{column}: {}, {past}", other.label().to_lowercase()),
        };
        if self.lag > 0 {
            text += &format!(", {} ago", counted(self.lag, noun));
        }
        text + match self.across {
            Some(Across::Demean) => ", less the date's mean",
            Some(Across::Rank) => ", ranked",
            None => "",
        }
    }

    pub fn description(&self) -> String {
        let mut text = self.column.clone();
        if self.transform != Transform::Level {
            text += &format!(" {}", crate::words::key_of(&self.transform));
        }
        if self.transform.has_window() {
            text += &format!(" {}", self.window);
        }
        if self.lag > 0 {
            text += &format!(" lag {}", self.lag);
        }
        text + match self.across {
            Some(Across::Demean) => " demeaned",
            Some(Across::Rank) => " ranked",
            None => "",
        }
    }

    /// How many periods before its own row the feature covers. A change covers the moves within it.
    pub fn memory(&self) -> usize {
        match self.transform {
            Transform::Calendar => 0,
            Transform::Level => self.lag,
            _ => self.lag + self.window - 1,
        }
    }
}

impl Transform {
    pub const ALL: [Self; 10] = [
        Self::Level,
        Self::Change,
        Self::LogChange,
        Self::Sum,
        Self::Mean,
        Self::Sd,
        Self::ZScore,
        Self::Gap,
        Self::Season,
        Self::Calendar,
    ];

    pub fn is_seasonal(self) -> bool {
        matches!(self, Self::Season | Self::Calendar)
    }

    /// Whether the user sets its window.
    pub fn has_window(self) -> bool {
        self != Self::Level && !self.is_seasonal()
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Level => "Level",
            Self::Change => "Change",
            Self::LogChange => "Log change",
            Self::Sum => "Sum",
            Self::Mean => "Mean",
            Self::Sd => "Standard deviation",
            Self::ZScore => "Z-score",
            Self::Gap => "Gap from its mean",
            Self::Season => "Same point last season",
            Self::Calendar => "Place in the calendar",
        }
    }
}
