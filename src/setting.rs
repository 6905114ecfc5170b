//! Descriptions of settings. The page's controls, the limits and the help all come from these.

use crate::refusal::{Refusal, Result};
use serde_json::Value;

/// One choice of `kind`: a world, a splitter, a bootstrap or a model.
#[derive(Debug, PartialEq)]
pub struct Kind {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub choices: &'static [Choice],
    pub settings: &'static [Setting],
}

/// A setting with a few named values.
#[derive(Debug, PartialEq)]
pub struct Choice {
    pub key: &'static str,
    pub label: &'static str,
    /// `(the value as JSON, its label)`, the default first.
    pub options: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    Whole,
    /// A real number, which a slider moves by this step.
    Step(f64),
    /// A positive number, which a slider moves by ratios from this value up.
    Ratio(f64),
}

/// A numeric setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    pub key: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub scale: Scale,
    pub least: f64,
    pub most: f64,
    /// Where the slider ends. Larger values can be typed.
    pub usual_most: f64,
    /// Folded away in the page.
    pub rare: bool,
}

impl Setting {
    pub const fn whole(label: &'static str, least: u32, most: u32) -> Self {
        Self::new(label, least as f64, most as f64, Scale::Whole)
    }

    /// It has no key until [`field!`] ties it to a field.
    pub const fn new(label: &'static str, least: f64, most: f64, scale: Scale) -> Self {
        Self { key: "", label, help: "", scale, least, most, usual_most: most, rare: false }
    }

    pub const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub const fn usually_up_to(self, usual_most: f64) -> Self {
        Self { usual_most, ..self }
    }

    pub const fn rare(self) -> Self {
        Self { rare: true, ..self }
    }

    pub fn check(&self, value: &Value) -> Result<()> {
        let whole = self.scale == Scale::Whole;
        let number = if whole { value.as_u64().map(|count| count as f64) } else { value.as_f64() };
        if value.is_null()
            || number.is_some_and(|number| (self.least..=self.most).contains(&number))
        {
            return Ok(());
        }
        let Self { key, least, most, .. } = self;
        let sort = if whole { "a whole number" } else { "a number" };
        Err(Refusal::new(format!("“{key}” is {value}. It must be {sort} from {least} to {most}.")))
    }

    /// `number` as this setting is written in an experiment.
    pub fn json(&self, number: f64) -> Value {
        if number.fract() == 0.0 && number.abs() < 1e15 {
            (number as i64).into()
        } else {
            number.into()
        }
    }
}

/// Lets `skip_serializing_if` leave defaults out of links and files.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Ties a [`Setting`] to a struct's field, whose name becomes its key. A name that is no field does
/// not compile.
macro_rules! field {
    ($owner:ty, $field:ident, $setting:expr) => {{
        let _ = std::mem::offset_of!($owner, $field);
        $crate::setting::Setting { key: stringify!($field), ..$setting }
    }};
}
pub(crate) use field;

/// An enum with one variant per [`Kind`], tagged by `kind`. Each variant's type has a `KIND`.
macro_rules! kinds {
    ($(#[$doc:meta])* $name:ident $(as $role:ty)? { $($tag:literal => $variant:ident($settings:ty),)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(tag = "kind")]
        pub enum $name {
            $(#[serde(rename = $tag)] $variant($settings),)*
        }

        impl $name {
            pub const KINDS: &'static [&'static $crate::setting::Kind] = &[$(&<$settings>::KIND),*];

            /// The kind of this `name` with its default settings, if it has one for each.
            pub fn usual(name: &str) -> Option<Self> {
                serde_json::from_value(serde_json::json!({ "kind": name })).ok()
            }

            pub fn kind(&self) -> &'static $crate::setting::Kind {
                match self {
                    $(Self::$variant(_) => &<$settings>::KIND,)*
                }
            }
        }

        $crate::setting::kinds!(@deref $name [$($variant)*] $($role)?);
    };
    (@deref $name:ident $variants:tt) => {};
    (@deref $name:ident [$($variant:ident)*] $role:ty) => {
        impl std::ops::Deref for $name {
            type Target = $role;

            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$variant(settings) => settings,)*
                }
            }
        }
    };
}
pub(crate) use kinds;
