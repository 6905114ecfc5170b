//! The worker that turns files into a history, and a run into a script.

use super::packed::Packed;
use super::protocol::{Loaded, Parcel, Reply, WRITE_SCRIPT, send, serve};
use crate::bulk::Bytes;
use crate::data::import;
use crate::data::summary::Summary;
use crate::refusal::Refusal;
use crate::script;
use js_sys::Uint8Array;
use wasm_bindgen::JsCast;
use web_sys::FileReaderSync;

pub fn main() {
    serve(|request| {
        if request.task == WRITE_SCRIPT {
            let (kit, language) = request.input.unpack()?;
            return Ok(Packed::new(&Bytes(script::zipped(script::files(kit, language)?))));
        }
        let data = crate::json::read(request.subject.as_bytes()).map_err(|error| Refusal::new(error.to_string()))?;
        let blobs: Vec<Packed> = request.input.unpack()?;
        let open = |index: usize| {
            let buffer =
                FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(blobs[index].0.unchecked_ref()));
            Ok(Uint8Array::new(
                &buffer.map_err(|_| Refusal::new("The browser could not read the file. Open it again."))?.into(),
            )
            .to_vec())
        };
        let mut readings = Vec::new();
        let history = import::load(&data, open, &mut readings, &|share| send(&Reply::Progress(share)));
        Ok(Packed::new(&Loaded {
            readings,
            outcome: history.map(|history| (Summary::of(&history), Parcel::of(history))),
        }))
    });
}
