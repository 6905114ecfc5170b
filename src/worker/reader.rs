//! The worker that turns files into a history, and a run into a script.

use super::blob;
use super::packed::Packed;
use super::protocol::{Loaded, Parcel, Reply, WRITE_SCRIPT, send, serve};
use crate::bulk::Bytes;
use crate::data::import;
use crate::data::summary::Summary;
use crate::export::script;
use crate::refusal::Refusal;
use wasm_bindgen::JsCast;

pub fn main() {
    serve(|request| {
        if request.task == WRITE_SCRIPT {
            let (kit, language) = request.input.unpack()?;
            return Ok(Packed::new(&Bytes(script::zipped(script::files(kit, language)?))));
        }
        let data = crate::json::read(request.subject.as_bytes()).map_err(|error| Refusal::new(error.to_string()))?;
        let blobs: Vec<Packed> = request.input.unpack()?;
        let unreadable = |_| Refusal::new("The browser could not read the file. Open it again.");
        let open = |index: usize| blob::read(blobs[index].0.unchecked_ref()).map_err(unreadable);
        let mut readings = Vec::new();
        let history = import::load(&data, open, &mut readings, &|share| send(&Reply::Progress(share)));
        Ok(Packed::new(&Loaded {
            readings,
            outcome: history.map(|history| (Summary::of(&history), Parcel::of(history))),
        }))
    });
}
