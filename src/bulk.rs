//! `#[serde(with = "bulk")]` packs a vector of numbers in one copy, not element by element.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serializer};

/// A vector that is packed that way wherever it stands.
#[derive(Clone, Debug, Default, serde::Serialize, Deserialize)]
pub struct Numbers(#[serde(with = "self")] pub Vec<f64>);

#[derive(serde::Serialize, Deserialize)]
pub struct Bytes(#[serde(with = "self")] pub Vec<u8>);

pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(values))
}

pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    <&[u8]>::deserialize(deserializer).map(bytemuck::pod_collect_to_vec)
}

/// The same for a matrix, with its shape before it.
pub mod matrix {
    use super::Numbers;
    use ndarray::Array2;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(
        matrix: &Array2<f64>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        (matrix.dim(), Numbers(matrix.iter().copied().collect())).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Array2<f64>, D::Error> {
        let (shape, Numbers(values)) = <((usize, usize), Numbers)>::deserialize(deserializer)?;
        Array2::from_shape_vec(shape, values).map_err(Error::custom)
    }
}
