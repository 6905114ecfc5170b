//! What the workers have computed, held packed so that it can be passed to other workers and kept over a reload.

use super::storage::{self, Store};
use crate::worker::protocol::{Learned, Packed};
use leptos::prelude::set_timeout;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Duration;

#[derive(Default)]
struct Relay {
    /// With their serial numbers and the workers that they came from.
    batches: VecDeque<(u64, Option<u64>, Learned)>,
    count: u64,
    size: usize,
    edition: String,
    is_saving: bool,
}

/// Results hold only for the build of the engine that made them.
#[derive(Serialize, Deserialize)]
struct Saved {
    edition: String,
    batches: Vec<Learned>,
}

const KEY: &str = "latest";

thread_local! {
    static RELAY: RefCell<Relay> = RefCell::default();
}

impl Relay {
    fn push(&mut self, from: Option<u64>, learned: Learned) {
        const MOST_NUMBERS: usize = 500_000;
        const MOST_BATCHES: usize = 400;
        (self.count, self.size) = (self.count + 1, self.size + learned.size);
        self.batches.push_back((self.count, from, learned));
        while self.size > MOST_NUMBERS || self.batches.len() > MOST_BATCHES {
            self.size -= self.batches.pop_front().map_or(0, |(_, _, oldest)| oldest.size);
        }
    }
}

pub async fn restore(edition: String) {
    let saved = storage::all(Store::Results).await.pop().and_then(|(_, saved)| Packed(saved).unpack::<Saved>().ok());
    RELAY.with_borrow_mut(|relay| {
        saved
            .into_iter()
            .filter(|saved| saved.edition == edition)
            .flat_map(|saved| saved.batches)
            .for_each(|learned| relay.push(None, learned));
        relay.edition = edition;
    });
}

pub fn add(worker: u64, learned: Learned) {
    let was_saving = RELAY.with_borrow_mut(|relay| {
        relay.push(Some(worker), learned);
        std::mem::replace(&mut relay.is_saving, true)
    });
    if !was_saving {
        set_timeout(|| leptos::task::spawn_local(save()), Duration::from_millis(800));
    }
}

async fn save() {
    let saved = RELAY.with_borrow_mut(|relay| {
        relay.is_saving = false;
        Packed::new(&Saved {
            edition: relay.edition.clone(),
            batches: relay.batches.iter().map(|(_, _, learned)| learned.clone()).collect(),
        })
    });
    storage::write(Store::Results, KEY, Some(&saved.0)).await;
}

/// What others have found since `worker` was last `told`.
pub fn news_for(worker: u64, told: &mut u64) -> Vec<Packed> {
    RELAY.with_borrow(|relay| {
        let since = std::mem::replace(told, relay.count);
        let unseen = relay
            .batches
            .iter()
            .rev()
            .take_while(|(serial, ..)| *serial > since)
            .filter(|(_, from, _)| *from != Some(worker));
        unseen.map(|(_, _, learned)| learned.entries.clone()).collect()
    })
}
