//! The worker that turns files into a history, and a run into a script.

use super::blob;
use super::packed::Packed;
use super::protocol::{Loaded, PackedHistory, Reply, UNZIP, WRITE_SCRIPT, send, serve};
use crate::bulk::Bytes;
use crate::data::import;
use crate::data::source::Data;
use crate::data::summary::Summary;
use crate::experiment::Experiment;
use crate::export::script;
use crate::refusal::Refusal;
use crate::sample::formula;

pub fn main() {
    serve(|request| {
        if request.task == WRITE_SCRIPT {
            let (input, language) = request.input.unpack()?;
            return Ok(Packed::new(&Bytes(script::zipped(script::files(input, language)?))).into());
        }
        let unreadable = |_| Refusal::new("The browser could not read the file. Open it again.");
        if request.task == UNZIP {
            let zip = blob::read(&request.files[0].0).map_err(unreadable)?;
            return Ok(Packed::new(&import::documents_in(&zip, Experiment::MOST_BYTES + 1)).into());
        }
        let data: Data = crate::json::read(request.subject.as_bytes())
            .map_err(|error| Refusal::new(error.to_string()))?;

        let open = |index: usize| blob::read(&request.files[index].0).map_err(unreadable);
        let mut readings = Vec::new();
        let history =
            import::load(&data, open, &mut readings, &|share| send(&Reply::Progress(share)));
        let history = history.and_then(|history| formula::derived(history, &data.derive));
        let outcome = history.map(|history| (Summary::of(&history), PackedHistory::of(history)));
        Ok(Loaded { readings, outcome }.into_answer())
    });
}
