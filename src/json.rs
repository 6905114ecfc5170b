//! JSON to types. All of it passes through `Value`, so that the download holds one reader of each
//! type.
//!
//! Messages have no field names, so settings, which leave defaults out, go in them `#[serde(with =
//! "json")]`.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn read<T: DeserializeOwned>(text: &[u8]) -> serde_json::Result<T> {
    serde_json::from_value(serde_json::from_slice(text)?)
}

pub fn serialize<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&serde_json::json!(value).to_string())
}

pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    read(<&str>::deserialize(deserializer)?.as_bytes()).map_err(Error::custom)
}
