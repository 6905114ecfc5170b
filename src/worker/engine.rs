//! The worker that computes. It keeps its data and its last session, since the next task usually
//! wants both.

use super::packed::Packed;
use super::protocol::{CHECK, Reply, Request, send, serve};
use super::tasks::perform;
use crate::audit::{self, Audit};
use crate::data::History;
use crate::experiment::Checked;
use crate::model::memo::Memo;
use crate::refusal::Result;
use crate::run::Session;
use std::rc::Rc;

pub fn main() {
    let mut engine = Engine::default();
    serve(move |request| {
        let answer = engine.answer(request);
        let news = engine.memo.take_news();
        if !news.is_empty() {
            send(&Reply::Learned(Packed::new(&news)));
        }
        answer.map(Into::into)
    });
}

#[derive(Default)]
pub struct Engine {
    files: Option<Rc<History>>,
    memo: Rc<Memo>,
    /// With the text that it was opened from.
    session: Option<(String, Session)>,
}

impl Engine {
    pub fn answer(&mut self, request: Request) -> Result<Packed> {
        if let Some(history) = request.history {
            // The old data goes first, to make room.
            (self.files, self.session) = (None, None);
            self.files = Some(Rc::new(history.unpack()?));
        }
        for entries in request.known.into_iter().flat_map(Packed::unpack) {
            self.memo.learn(&entries);
        }
        if request.task == CHECK {
            let audit = Audit::from_bytes(request.subject.as_bytes())?;
            return Ok(Packed::new(&audit::check(&audit, self.files.clone(), self.memo.clone())?));
        }
        let mut session = match self.session.take() {
            Some((text, session)) if text == request.subject => session,
            other => Session::open(
                Checked::from_bytes(request.subject.as_bytes())?,
                self.files.clone(),
                other.as_ref().map(|(_, session)| session),
            )?,
        };
        session.memo = self.memo.clone();
        perform(&request.task, request.input, &self.session.insert((request.subject, session)).1)
    }
}
