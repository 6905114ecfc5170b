//! The worker that turns files into a history, and a run into a script.

use super::packed::Packed;
use super::protocol::{Loaded, Parcel, Reply, WRITE_SCRIPT, send, serve};
use crate::bulk::Bytes;
use crate::data::import;
use crate::data::summary::Summary;
use crate::refusal::Refusal;
use crate::script;
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, FileReaderSync};

pub fn main() {
    serve(|request| {
        if request.task == WRITE_SCRIPT {
            let (kit, language) = request.input.unpack()?;
            return Ok(Packed::new(&Bytes(script::zipped(script::files(kit, language)?))));
        }
        let data = crate::json::read(request.subject.as_bytes()).map_err(|error| Refusal::new(error.to_string()))?;
        let blobs: Vec<Packed> = request.input.unpack()?;
        let unreadable = |_| Refusal::new("The browser could not read the file. Open it again.");
        let open = |index: usize| bytes_of(blobs[index].0.unchecked_ref()).map_err(unreadable);
        let mut readings = Vec::new();
        let history = import::load(&data, open, &mut readings, &|share| send(&Reply::Progress(share)));
        Ok(Packed::new(&Loaded {
            readings,
            outcome: history.map(|history| (Summary::of(&history), Parcel::of(history))),
        }))
    });
}

/// A piece at a time, so that the file is never in memory twice.
fn bytes_of(blob: &Blob) -> Result<Vec<u8>, JsValue> {
    const AT_ONCE: usize = 1 << 22;
    let (reader, mut bytes) = (FileReaderSync::new()?, vec![0; blob.size() as usize]);
    for (start, piece) in (0..).step_by(AT_ONCE).zip(bytes.chunks_mut(AT_ONCE)) {
        let slice = blob.slice_with_f64_and_f64(f64::from(start), f64::from(start) + piece.len() as f64)?;
        Uint8Array::new(&reader.read_as_array_buffer(&slice)?.into()).copy_to(piece);
    }
    Ok(bytes)
}
