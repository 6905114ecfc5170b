//! Marks handed-in homework on the workers.

use super::Engine;
use crate::app::host;
use crate::app::host::pool::{self, Order};
use crate::app::uploads::Library;
use crate::classroom::gradebook::Marked;
use crate::classroom::homework::HandIn;
use crate::refusal::Result;
use crate::worker::protocol::{Request, UNZIP};
use crate::worker::tasks::MarkHomework;
use std::sync::Arc;
use web_sys::Blob;

pub async fn mark(library: Library, hand_in: HandIn) -> Result<Marked> {
    let experiment = hand_in.to_mark();
    let files = library.read(&experiment.data).await?;
    let task = MarkHomework { file: serde_json::json!(hand_in).to_string() };
    let marks = Engine::new(Arc::new(experiment), files)?.detail(&task).await?;
    Ok(Marked { hand_in, marks })
}

/// The names and bytes of the JSON files in a zip.
pub async fn documents_in(zip: Blob) -> Result<Vec<(String, Vec<u8>)>> {
    let request = Request {
        files: vec![host::for_reader(zip).await],
        ..Request::new(UNZIP, &(), String::new())
    };
    pool::submit(Order::for_reader(request, None)).await?.output.unpack()
}
