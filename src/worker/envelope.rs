//! Turns a message into a JavaScript object and back. The packed bytes and blobs inside it pass
//! through untouched.

use crate::refusal::{Refusal, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

/// A hash of the source, which differs between any two builds.
pub const BUILD: &str = env!("BUILD");

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    build: String,
    message: T,
}

pub fn seal(message: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(&Envelope { build: BUILD.into(), message })
        .expect("messages hold only plain data")
}

/// Refuses a message from another build.
pub fn open<T: DeserializeOwned>(sealed: JsValue) -> Result<T> {
    match serde_wasm_bindgen::from_value(sealed) {
        Ok(Envelope { build, message }) if build == BUILD => Ok(message),
        _ => Err(other_build()),
    }
}

pub(super) fn other_build() -> Refusal {
    Refusal::new(
        "Hindsight has been updated since this page was opened. Reload it: your work is kept.",
    )
}
