//! The workers and the queue of tasks. Dropping a task's future withdraws it.

use super::assets::{Compiled, Program};
use super::{mishap, now, relay};
use crate::refusal::Result;
use crate::worker::packed::Packed;
use crate::worker::protocol::{Parcel, Reply, Request};
use futures::channel::oneshot;
use leptos::prelude::{set_timeout, window};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;
use wasm_bindgen::prelude::*;
use web_sys::{Event, MessageEvent, Worker};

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
    pub parcel: Option<(String, Parcel)>,
    /// How many workers may hold that data at once.
    pub copies: usize,
    pub on_progress: Option<Rc<dyn Fn(f64)>>,
}

impl Order {
    pub fn for_reader(request: Request, on_progress: Option<Rc<dyn Fn(f64)>>) -> Self {
        Self { program: Program::Reader, priority: Priority::First, request, parcel: None, copies: size(), on_progress }
    }
}

struct Waiting {
    order: Order,
    compiled: Compiled,
    answer: oneshot::Sender<Result<Packed>>,
}

struct Running {
    since: f64,
    answer: oneshot::Sender<Result<Packed>>,
    on_progress: Option<Rc<dyn Fn(f64)>>,
}

struct Seat {
    id: u64,
    program: Program,
    worker: Worker,
    parcel: Option<String>,
    /// The last batch of results that it has been told of.
    told: u64,
    running: Option<Running>,
    _listener: Closure<dyn Fn(Event)>,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

#[derive(Default)]
struct Pool {
    seats: Vec<Seat>,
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
        POOL.with_borrow_mut(|pool| pool.seat_for(&engine).map(drop));
    }
}

pub async fn submit(order: Order) -> Result<Packed> {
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
    let died = "A worker stopped, most likely for lack of memory, and has been replaced. Your work is kept. If it happens again, use less data or a smaller model.";
    answered.await.unwrap_or_else(|_| Err(mishap::report(died)))
}

impl Pool {
    fn dispatch(&mut self) {
        // A busy worker reads no messages. A short task is left to finish, since a new worker must prepare its data again.
        const PATIENCE_MS: f64 = 600.0;
        const DRAG_MS: f64 = 250.0;
        self.seats.retain(|seat| {
            !seat.running.as_ref().is_some_and(|task| task.answer.is_canceled() && now() - task.since > PATIENCE_MS)
        });
        while let Some((place, waiting)) = self.queue.pop_first() {
            if waiting.answer.is_canceled() {
                continue;
            }
            // During a drag, one worker stays free for the next scores.
            let is_reserved = waiting.order.priority > Priority::Forecasts && now() - self.requested[0] < DRAG_MS;
            let most = (size() - usize::from(is_reserved)).min(waiting.order.copies).max(1);
            if self.seats.iter().filter(|seat| seat.running.is_some()).count() >= most {
                self.queue.insert(place, waiting);
                break;
            }
            if let Some(seat) = self.seat_for(&waiting.compiled) {
                seat.start(waiting);
            }
        }
        if self.seats.iter().any(|seat| seat.running.is_some()) && !std::mem::replace(&mut self.watching, true) {
            let look_again = |pool: &mut Self| {
                pool.watching = false;
                pool.dispatch();
            };
            set_timeout(move || POOL.with_borrow_mut(look_again), Duration::from_millis(100));
        }
    }

    /// An idle worker with this program, or a new one. Idle engines wait beside the reader, and keep what they know.
    fn seat_for(&mut self, compiled: &Compiled) -> Option<&mut Seat> {
        if let Some(index) =
            self.seats.iter().position(|seat| seat.running.is_none() && seat.program == compiled.program)
        {
            return self.seats.get_mut(index);
        }
        self.counter += 1;
        let (id, worker) = (self.counter, compiled.start()?);
        let listener = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            event.prevent_default();
            let reply = event.dyn_ref::<MessageEvent>().map(|message| {
                Packed(message.data())
                    .unpack()
                    .unwrap_or_else(|other_edition| Reply::Refused(mishap::report(other_edition.message)))
            });
            POOL.with_borrow_mut(|pool| pool.receive(id, reply));
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        self.seats.push(Seat {
            id,
            program: compiled.program,
            worker,
            parcel: None,
            told: 0,
            running: None,
            _listener: listener,
        });
        self.seats.last_mut()
    }

    /// No `reply` means that the worker died.
    fn receive(&mut self, id: u64, reply: Option<Reply>) {
        let Some(index) = self.seats.iter().position(|seat| seat.id == id) else { return };
        let seat = &mut self.seats[index];
        let outcome = match reply {
            Some(Reply::Progress(share)) => {
                return seat.running.iter().flat_map(|task| &task.on_progress).for_each(|report| report(share));
            }
            Some(Reply::Learned(batch)) => return relay::add(id, batch),
            Some(Reply::Done(output)) => Some(Ok(output)),
            Some(Reply::Refused(refusal)) => Some(Err(refusal)),
            None => None,
        };
        // Wasm memory never shrinks, so ending the reader is how a large file's memory comes back.
        let retires = outcome.is_none() || seat.program == Program::Reader;
        if let Some((task, outcome)) = seat.running.take().zip(outcome) {
            let _ = task.answer.send(outcome);
        }
        if retires {
            self.seats.remove(index);
        }
        self.dispatch();
    }
}

impl Seat {
    fn start(&mut self, Waiting { mut order, answer, .. }: Waiting) {
        if let Some((name, parcel)) = order.parcel.filter(|(name, _)| self.parcel.as_ref() != Some(name)) {
            (self.parcel, order.request.parcel) = (Some(name), Some(parcel));
        }
        if self.program == Program::Engine {
            order.request.known = relay::news_for(self.id, &mut self.told);
        }
        let handed_over = js_sys::Array::new();
        order.request.input.buffers(&handed_over);
        if self.worker.post_message_with_transfer(&Packed::new(&order.request).0, &handed_over).is_ok() {
            self.running = Some(Running { since: now(), answer, on_progress: order.on_progress });
        } else {
            self.parcel = None;
        }
    }
}
