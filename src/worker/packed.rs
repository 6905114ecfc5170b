//! A value as bytes in a JavaScript array, which can be held, stored and passed on without being read.

use super::blob;
use crate::refusal::{Refusal, Result};
use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

/// Differs between any two builds. The bytes say nothing of their types, so only the same build may read them.
pub const EDITION: &str = env!("EDITION");

/// `[edition, bytes, ...]`, and after those whatever was packed already. It may also stand for a blob.
#[derive(Clone, Debug)]
pub struct Packed(pub JsValue);

thread_local! {
    /// The array that is being written or read.
    static OPEN: RefCell<Array> = RefCell::default();
}

impl Packed {
    pub fn new(value: &impl Serialize) -> Self {
        Self::written(&|| postcard::to_allocvec(value), usize::MAX)
    }

    /// For what only workers unpack. If it is large it lies in a blob, which takes none of the page's memory or time.
    pub fn shelved(value: &impl Serialize) -> Self {
        Self::written(&|| postcard::to_allocvec(value), 1 << 20)
    }

    fn written(write: &dyn Fn() -> postcard::Result<Vec<u8>>, most_in_array: usize) -> Self {
        OPEN.set(Array::of2(&EDITION.into(), &JsValue::NULL));
        let (bytes, parts) = (write().expect("messages hold only plain data"), OPEN.take());
        parts.set(
            1,
            if bytes.len() > most_in_array {
                blob::of(&bytes).into()
            } else {
                Uint8Array::from(bytes.as_slice()).into()
            },
        );
        Self(parts.into())
    }

    pub fn unpack<T: DeserializeOwned>(self) -> Result<T> {
        let value = self.open().and_then(|bytes| postcard::from_bytes(&bytes).ok());
        OPEN.take();
        value.ok_or_else(|| {
            Refusal::new("Hindsight has been updated since this page was opened. Reload it: your work is kept.")
        })
    }

    fn open(self) -> Option<Vec<u8>> {
        let parts = self.0.dyn_into::<Array>().ok().filter(|parts| parts.get(0) == EDITION)?;
        let bytes = match parts.get(1).dyn_into::<Uint8Array>() {
            Ok(array) => array.to_vec(),
            Err(shelved) => blob::read(shelved.dyn_ref()?).expect_throw("a worker that cannot read its data ends"),
        };
        OPEN.set(parts);
        Some(bytes)
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.0.unchecked_ref::<Array>().get(1).unchecked_into::<Uint8Array>().length() as usize
    }

    /// All its buffers, to hand them over without a copy.
    pub fn buffers(&self, into: &Array) {
        let Some(parts) = self.0.dyn_ref::<Array>() else { return };
        if let Some(bytes) = parts.get(1).dyn_ref::<Uint8Array>() {
            into.push(&bytes.buffer());
        }
        parts.iter().skip(2).for_each(|inner| Self(inner).buffers(into));
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(OPEN.with_borrow(|parts| parts.push(&self.0) - 1))
    }
}

impl<'de> Deserialize<'de> for Packed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u32::deserialize(deserializer).map(|index| Self(OPEN.with_borrow(|parts| parts.get(index))))
    }
}
