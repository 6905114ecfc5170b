//! `#[serde(with = "bulk")]` sends a vector of numbers as one typed array, not element by element.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serializer};
use serde_bytes::ByteBuf;

/// A vector that is sent that way wherever it stands.
#[derive(Clone, Debug, Default, serde::Serialize, Deserialize)]
pub struct Numbers(#[serde(with = "self")] pub Vec<f64>);

pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(values))
}

pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    ByteBuf::deserialize(deserializer).map(|bytes| bytemuck::pod_collect_to_vec(&bytes))
}
