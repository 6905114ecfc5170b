//! The worker that computes. It keeps its data and its last session, since the next task usually wants both.

use super::protocol::{Packed, Request, serve};
use super::tasks::perform;
use crate::data::History;
use crate::experiment::{Experiment, Session};
use crate::refusal::Result;
use std::rc::Rc;

pub fn main() {
    let mut engine = Engine::default();
    serve(move |request| engine.answer(request));
}

#[derive(Default)]
pub struct Engine {
    files: Option<Rc<History>>,
    /// With the text that it was opened from.
    session: Option<(String, Session)>,
}

impl Engine {
    pub fn answer(&mut self, request: Request) -> Result<Packed> {
        if let Some(parcel) = request.parcel {
            // The old data goes first, to make room.
            *self = Self::default();
            self.files = Some(Rc::new(parcel.unpack()?));
        }
        let session = match self.session.take() {
            Some((text, session)) if text == request.subject => session,
            other => Session::open(
                Experiment::from_bytes(request.subject.as_bytes())?,
                self.files.clone(),
                other.as_ref().map(|(_, session)| session),
            )?,
        };
        perform(&request.task, request.input, &self.session.insert((request.subject, session)).1)
    }
}
