//! The messages between the page and its workers.

use super::packed::Packed;
use crate::data::History;
use crate::data::reading::Reading;
use crate::data::summary::Summary;
use crate::refusal::{Refusal, Result};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

/// The reader's task for a kit and a language. It gives back a zip.
pub const WRITE_SCRIPT: &str = "WriteScript";

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub task: String,
    pub input: Packed,
    /// As JSON: the experiment for the engine, and its `data` for the reader.
    pub subject: String,
    /// Sent only if the worker does not have it yet.
    pub parcel: Option<Parcel>,
    /// Results that other workers have found, or that were kept from an earlier visit.
    pub known: Vec<Packed>,
}

impl Request {
    pub fn new(task: &str, input: &impl Serialize, subject: String) -> Self {
        Self { task: task.into(), input: Packed::new(input), subject, parcel: None, known: Vec::new() }
    }
}

/// A history as the page holds it: packed, so that it costs the page's thread nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parcel {
    pub frame: Packed,
    pub columns: Vec<Packed>,
}

impl Parcel {
    pub fn of(history: History) -> Self {
        Self {
            frame: Packed::shelved(&history.frame),
            columns: history.columns.into_iter().map(|column| Packed::shelved(&column)).collect(),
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
    Done(Packed),
    Refused(Refusal),
}

/// The reader's answer. The readings are there even if a file was refused.
#[derive(Debug, Serialize, Deserialize)]
pub struct Loaded {
    pub readings: Vec<Reading>,
    pub outcome: Result<(Summary, Parcel)>,
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn send(reply: &Reply) {
    let (packed, buffers) = (Packed::new(reply), js_sys::Array::new());
    packed.buffers(&buffers);
    scope().post_message_with_transfer(&packed.0, &buffers).expect("a reply holds only its own bytes");
}

/// Answers each request, for as long as the worker lives.
pub fn serve(mut answer: impl FnMut(Request) -> Result<Packed> + 'static) {
    let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        send(&Packed(event.data()).unpack().and_then(&mut answer).map_or_else(Reply::Refused, Reply::Done));
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}
