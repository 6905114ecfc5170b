//! Bytes that the browser keeps, outside the memory of the page and its workers.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, FileReaderSync};

pub fn of(bytes: &[u8]) -> Blob {
    let parts: Array = Array::new();
    // SAFETY: the blob copies the view at once, and nothing allocates in between.
    parts.push(&unsafe { Uint8Array::view(bytes) }.into());
    Blob::new_with_u8_array_sequence(&parts).expect("bytes make a blob")
}

/// In Safari's engine, the workers of a page that was opened from disk cannot read a blob.
pub fn reaches_workers() -> bool {
    let origin = js_sys::Reflect::get(&js_sys::global(), &"origin".into()).ok();
    origin.and_then(|origin| origin.as_string()).is_some_and(|origin| origin.starts_with("http"))
}

/// The bytes of a blob or an array. Only in a worker. A piece at a time, so that the whole is never
/// in memory twice.
pub fn read(held: &JsValue) -> Result<Vec<u8>, JsValue> {
    const AT_ONCE: usize = 1 << 22;
    if let Some(array) = held.dyn_ref::<Uint8Array>() {
        return Ok(array.to_vec());
    }
    let blob: &Blob = held.unchecked_ref();
    let reader = FileReaderSync::new()?;
    let mut bytes = vec![0; blob.size() as usize];
    for (start, piece) in (0..).step_by(AT_ONCE).zip(bytes.chunks_mut(AT_ONCE)) {
        let slice =
            blob.slice_with_f64_and_f64(f64::from(start), f64::from(start) + piece.len() as f64)?;
        Uint8Array::new(&reader.read_as_array_buffer(&slice)?.into()).copy_to(piece);
    }
    Ok(bytes)
}
