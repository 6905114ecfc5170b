//! The messages between the page and its workers.

use super::envelope;
use super::packed::Packed;
use crate::data::History;
use crate::data::reading::Reading;
use crate::data::summary::Summary;
use crate::refusal::{Refusal, Result};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

/// The engine's task whose subject is an audit. It gives back the findings.
pub const CHECK: &str = "Check";
/// The reader's task for an input and a language. It gives back a zip.
pub const WRITE_SCRIPT: &str = "WriteScript";
/// The reader's task for a zip. It gives back the names and bytes of the JSON files inside.
pub const UNZIP: &str = "Unzip";

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub task: String,
    pub input: Packed,
    /// As JSON: the experiment for the engine, and its `data` for the reader.
    pub subject: String,
    /// Sent only if the worker does not have it yet.
    pub history: Option<PackedHistory>,
    /// Results that other workers have found, or that were kept from an earlier visit.
    pub known: Vec<Packed>,
    /// For the reader.
    pub files: Vec<File>,
}

/// A `Blob` or a `Uint8Array`.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct File(#[serde(with = "serde_wasm_bindgen::preserve")] pub JsValue);

impl Request {
    pub fn new(task: &str, input: &impl Serialize, subject: String) -> Self {
        Self {
            task: task.into(),
            input: Packed::new(input),
            subject,
            history: None,
            known: Vec::new(),
            files: Vec::new(),
        }
    }
}

/// A history as the page holds it: packed, so that it costs the page's thread nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackedHistory {
    pub frame: Packed,
    pub columns: Vec<Packed>,
}

impl PackedHistory {
    pub fn of(history: History) -> Self {
        Self {
            frame: Packed::for_workers(&history.frame),
            columns: history
                .columns
                .into_iter()
                .map(|column| Packed::for_workers(&column))
                .collect(),
        }
    }

    pub fn unpack(self) -> Result<History> {
        Ok(History {
            frame: self.frame.unpack()?,
            columns: self.columns.into_iter().map(Packed::unpack).collect::<Result<_>>()?,
        })
    }
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Progress(f64),
    /// Results that are worth passing on.
    Learned(Packed),
    Done(Answer),
    Refused(Refusal),
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub output: Packed,
    /// The data that the reader has read.
    pub history: Option<PackedHistory>,
}

impl From<Packed> for Answer {
    fn from(output: Packed) -> Self {
        Self { output, history: None }
    }
}

/// What the reader made of some files. The readings are there even if a file was refused.
#[derive(Debug)]
pub struct Loaded {
    pub readings: Vec<Reading>,
    pub outcome: Result<(Summary, PackedHistory)>,
}

impl Loaded {
    pub fn into_answer(self) -> Answer {
        let history = self.outcome.as_ref().ok().map(|(_, history)| history.clone());
        Answer {
            output: Packed::new(&(self.readings, self.outcome.map(|(summary, _)| summary))),
            history,
        }
    }

    pub fn from_answer(Answer { output, history }: Answer) -> Result<Self> {
        let (readings, summary): (_, Result<Summary>) = output.unpack()?;
        Ok(Self {
            readings,
            outcome: summary
                .map(|summary| (summary, history.expect("a summary comes with its data"))),
        })
    }
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn send(reply: &Reply) {
    let (first, history) = match reply {
        Reply::Learned(batch) => (Some(batch), None),
        Reply::Done(answer) => (Some(&answer.output), answer.history.as_ref()),
        Reply::Progress(_) | Reply::Refused(_) => (None, None),
    };
    let data =
        history.into_iter().flat_map(|history| history.columns.iter().chain([&history.frame]));
    let buffers: js_sys::Array = first.into_iter().chain(data).filter_map(Packed::buffer).collect();
    scope()
        .post_message_with_transfer(&envelope::seal(reply), &buffers)
        .expect("a reply holds only its own bytes");
}

/// Answers each request, for as long as the worker lives.
pub fn serve(mut answer: impl FnMut(Request) -> Result<Answer> + 'static) {
    console_error_panic_hook::set_once();
    let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        send(
            &envelope::open(event.data())
                .and_then(&mut answer)
                .map_or_else(Reply::Refused, Reply::Done),
        );
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}
