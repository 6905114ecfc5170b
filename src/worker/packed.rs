//! A value as bytes that JavaScript holds, so that it can be stored and passed on without being
//! read.

use super::{blob, envelope};
use crate::refusal::Result;
use js_sys::Uint8Array;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

/// A `Uint8Array` or a `Blob`. The bytes do not name their fields, so only the build that wrote
/// them can read them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Packed(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);

fn bytes_of(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("messages hold only plain data")
}

impl Packed {
    pub fn new(value: &impl Serialize) -> Self {
        Self(Uint8Array::from(bytes_of(value).as_slice()).into())
    }

    /// Packs what only workers unpack. If it is large it lies in a blob, which takes none of the
    /// page's memory or time.
    pub fn for_workers(value: &impl Serialize) -> Self {
        const MOST_IN_ARRAY: usize = 1 << 20;
        let bytes = bytes_of(value);
        Self(if bytes.len() > MOST_IN_ARRAY && blob::reaches_workers() {
            blob::of(&bytes).into()
        } else {
            Uint8Array::from(bytes.as_slice()).into()
        })
    }

    pub fn unpack<T: DeserializeOwned>(self) -> Result<T> {
        let bytes = blob::read(&self.0).expect_throw("a worker that cannot read its data ends");
        postcard::from_bytes(&bytes).map_err(|_| envelope::other_build())
    }

    /// Its length in bytes, unless it lies in a blob.
    pub fn size(&self) -> usize {
        self.0.dyn_ref::<Uint8Array>().map_or(0, |array| array.length() as usize)
    }

    /// Its memory, to hand over without a copy.
    pub fn buffer(&self) -> Option<JsValue> {
        self.0.dyn_ref::<Uint8Array>().map(|array| array.buffer().into())
    }
}
