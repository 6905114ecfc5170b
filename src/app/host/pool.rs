//! The workers and the queue of tasks. Dropping a task's future withdraws it.

use super::assets::{Compiled, Program};
use super::{failure, fit_cache, now};
use crate::refusal::Result;
use crate::worker::envelope;
use crate::worker::protocol::{Answer, PackedHistory, Reply, Request};
use futures::channel::oneshot;
use leptos::prelude::{set_timeout, window};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, Event, MessageEvent, Worker};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Short steps that others wait for.
    First,
    Forecasts,
    Details,
    Studies,
}

pub struct Order {
    pub program: Program,
    pub priority: Priority,
    pub request: Request,
    /// The data that the task needs, under a name that changes with it.
    pub history: Option<(String, PackedHistory)>,
    /// How many workers may hold that data at once.
    pub copies: usize,
    pub on_progress: Option<Rc<dyn Fn(f64)>>,
}

impl Order {
    pub fn for_reader(request: Request, on_progress: Option<Rc<dyn Fn(f64)>>) -> Self {
        Self {
            program: Program::Reader,
            priority: Priority::First,
            request,
            history: None,
            copies: size(),
            on_progress,
        }
    }
}

struct Waiting {
    order: Order,
    compiled: Compiled,
    answer: oneshot::Sender<Result<Answer>>,
}

struct Running {
    since: f64,
    answer: oneshot::Sender<Result<Answer>>,
    on_progress: Option<Rc<dyn Fn(f64)>>,
}

struct Thread {
    id: u64,
    program: Program,
    worker: Worker,
    history: Option<String>,
    /// The last batch of results that it has been told of.
    told: u64,
    running: Option<Running>,
    _listener: Closure<dyn Fn(Event)>,
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

#[derive(Default)]
struct Pool {
    threads: Vec<Thread>,
    queue: BTreeMap<(Priority, u64), Waiting>,
    counter: u64,
    watching: bool,
    /// When the last two steps of the first priority were asked for.
    requested: [f64; 2],
}

thread_local! {
    static POOL: RefCell<Pool> = RefCell::default();
}

pub fn size() -> usize {
    (window().navigator().hardware_concurrency() as usize).clamp(1, 16)
}

/// A failure is left to the first task, which will try again.
pub async fn start_one() {
    if let Ok(engine) = Program::Engine.load().await {
        POOL.with_borrow_mut(|pool| pool.thread_for(&engine).map(drop));
    }
}

pub async fn submit(order: Order) -> Result<Answer> {
    let compiled = order.program.load().await?;
    let (answer, answered) = oneshot::channel();
    POOL.with_borrow_mut(|pool| {
        if order.priority == Priority::First {
            pool.requested = [pool.requested[1], now()];
        }
        pool.counter += 1;
        pool.queue.insert((order.priority, pool.counter), Waiting { order, compiled, answer });
        pool.dispatch();
    });
    let died = "A worker stopped, most likely for lack of memory, and has been replaced. Your \
                work is kept. If it happens again, use less data or a smaller model.";
    answered.await.unwrap_or_else(|_| Err(failure::report(died)))
}

impl Pool {
    fn dispatch(&mut self) {
        // A busy worker reads no messages. A short task is left to finish, since a new worker must
        // prepare its data again.
        const PATIENCE_MS: f64 = 600.0;
        const DRAG_MS: f64 = 250.0;
        self.threads.retain(|thread| {
            !thread
                .running
                .as_ref()
                .is_some_and(|task| task.answer.is_canceled() && now() - task.since > PATIENCE_MS)
        });
        while let Some((place, waiting)) = self.queue.pop_first() {
            if waiting.answer.is_canceled() {
                continue;
            }
            // During a drag, one worker stays free for the next scores.
            let is_reserved =
                waiting.order.priority > Priority::Forecasts && now() - self.requested[0] < DRAG_MS;
            let most = (size() - usize::from(is_reserved)).min(waiting.order.copies).max(1);
            if self.threads.iter().filter(|thread| thread.running.is_some()).count() >= most {
                self.queue.insert(place, waiting);
                break;
            }
            if let Some(thread) = self.thread_for(&waiting.compiled) {
                thread.start(waiting);
            }
        }
        if self.threads.iter().any(|thread| thread.running.is_some())
            && !std::mem::replace(&mut self.watching, true)
        {
            let look_again = |pool: &mut Self| {
                pool.watching = false;
                pool.dispatch();
            };
            set_timeout(move || POOL.with_borrow_mut(look_again), Duration::from_millis(100));
        }
    }

    /// An idle worker with this program, or a new one. Idle engines wait beside the reader, and
    /// keep what they know.
    fn thread_for(&mut self, compiled: &Compiled) -> Option<&mut Thread> {
        if let Some(index) = self
            .threads
            .iter()
            .position(|thread| thread.running.is_none() && thread.program == compiled.program)
        {
            return self.threads.get_mut(index);
        }
        self.counter += 1;
        let id = self.counter;
        let worker = compiled.start()?;
        let program = compiled.program;
        let listener = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            event.prevent_default();
            let reply = event.dyn_ref::<MessageEvent>().map(|message| {
                envelope::open(message.data()).unwrap_or_else(|other_build| {
                    Reply::Refused(failure::report(other_build.message))
                })
            });
            // The worker's script is the one piece that is not checked before it runs.
            if event
                .dyn_ref::<ErrorEvent>()
                .is_some_and(|error| error.message().contains("SyntaxError"))
            {
                let damaged = Reply::Refused(program.damaged());
                return POOL.with_borrow_mut(|pool| {
                    pool.receive(id, Some(damaged));
                    pool.threads.retain(|thread| thread.id != id);
                });
            }
            POOL.with_borrow_mut(|pool| pool.receive(id, reply));
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        self.threads.push(Thread {
            id,
            program: compiled.program,
            worker,
            history: None,
            told: 0,
            running: None,
            _listener: listener,
        });
        self.threads.last_mut()
    }

    /// No `reply` means that the worker died.
    fn receive(&mut self, id: u64, reply: Option<Reply>) {
        let Some(index) = self.threads.iter().position(|thread| thread.id == id) else { return };
        let thread = &mut self.threads[index];
        let outcome = match reply {
            Some(Reply::Progress(share)) => {
                return thread
                    .running
                    .iter()
                    .flat_map(|task| &task.on_progress)
                    .for_each(|report| report(share));
            }
            Some(Reply::Learned(batch)) => return fit_cache::add(id, batch),
            Some(Reply::Done(output)) => Some(Ok(output)),
            Some(Reply::Refused(refusal)) => Some(Err(refusal)),
            None => None,
        };
        // Wasm memory never shrinks, so ending the reader is how a large file's memory comes back.
        let retires = outcome.is_none() || thread.program == Program::Reader;
        if let Some((task, outcome)) = thread.running.take().zip(outcome) {
            let _ = task.answer.send(outcome);
        }
        if retires {
            self.threads.remove(index);
        }
        self.dispatch();
    }
}

impl Thread {
    fn start(&mut self, Waiting { mut order, answer, .. }: Waiting) {
        if let Some((name, history)) =
            order.history.filter(|(name, _)| self.history.as_ref() != Some(name))
        {
            (self.history, order.request.history) = (Some(name), Some(history));
        }
        if self.program == Program::Engine {
            order.request.known = fit_cache::news_for(self.id, &mut self.told);
        }
        let handed_over: js_sys::Array = order.request.input.buffer().into_iter().collect();
        if self
            .worker
            .post_message_with_transfer(&envelope::seal(&order.request), &handed_over)
            .is_ok()
        {
            self.running = Some(Running { since: now(), answer, on_progress: order.on_progress });
        } else {
            self.history = None;
        }
    }
}
