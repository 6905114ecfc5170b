//! Marks handed-in homework on the workers.

use super::Engine;
use crate::classroom::homework::HandIn;
use crate::classroom::marking::{Marked, Marks};
use crate::refusal::Result;
use crate::worker::tasks::MarkHomework;
use std::sync::Arc;

pub async fn mark(file: HandIn) -> Result<(HandIn, Marks)> {
    let task = MarkHomework { file: serde_json::json!(file).to_string() };
    let marks = Engine::new(Arc::new(file.experiment.clone()), None)?.detail(&task).await?;
    Ok((file, marks))
}

pub async fn mark_named((name, bytes): (String, Vec<u8>)) -> Marked {
    (name, async { mark(HandIn::expected(&bytes)?).await }.await)
}
