//! Bytes that the browser keeps, outside the memory of the page and its workers.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsValue;
use web_sys::{Blob, FileReaderSync};

pub fn of(bytes: &[u8]) -> Blob {
    let parts: Array = Array::new();
    // SAFETY: the blob copies the view at once, and nothing allocates in between.
    parts.push(&unsafe { Uint8Array::view(bytes) }.into());
    Blob::new_with_u8_array_sequence(&parts).expect("bytes make a blob")
}

/// Only in a worker. A piece at a time, so that the whole is never in memory twice.
pub fn read(blob: &Blob) -> Result<Vec<u8>, JsValue> {
    const AT_ONCE: usize = 1 << 22;
    let reader = FileReaderSync::new()?;
    let mut bytes = vec![0; blob.size() as usize];
    for (start, piece) in (0..).step_by(AT_ONCE).zip(bytes.chunks_mut(AT_ONCE)) {
        let slice =
            blob.slice_with_f64_and_f64(f64::from(start), f64::from(start) + piece.len() as f64)?;
        Uint8Array::new(&reader.read_as_array_buffer(&slice)?.into()).copy_to(piece);
    }
    Ok(bytes)
}
