//! The one error type: what is wrong, where, and the ways out.

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub type Result<T, E = Refusal> = std::result::Result<T, E>;

/// Input that Hindsight will not compute on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub message: String,
    /// The setting at fault, as a JSON pointer into the experiment. The page shows the message
    /// there.
    pub path: String,
    pub fixes: Vec<Fix>,
}

/// A change of one setting that the page offers as a button.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub label: String,
    pub path: String,
    /// The new value as JSON text. `null` removes the setting.
    pub json: String,
}

impl Fix {
    pub fn value(&self) -> Value {
        serde_json::from_slice(self.json.as_bytes()).unwrap_or_default()
    }

    pub fn new(label: impl Into<String>, path: impl Into<String>, value: impl Into<Value>) -> Self {
        Self { label: label.into(), path: path.into(), json: value.into().to_string() }
    }
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), path: String::new(), fixes: Vec::new() }
    }

    /// Places the refusal and its fixes under `parent`. Each layer adds the part of the path it
    /// knows.
    #[must_use]
    pub fn at(mut self, parent: &str) -> Self {
        self.path.insert_str(0, parent);
        for fix in &mut self.fixes {
            fix.path.insert_str(0, parent);
        }
        self
    }

    #[must_use]
    pub fn or_fix(mut self, label: impl Into<String>, path: &str, value: impl Into<Value>) -> Self {
        self.fixes.push(Fix::new(label, path, value));
        self
    }
}
