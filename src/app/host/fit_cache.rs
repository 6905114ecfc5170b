//! What the workers have computed, held packed so that it can be passed to other workers and kept
//! over a reload.

use super::storage::{self, Store};
use crate::worker::envelope::{self, BUILD};
use crate::worker::packed::Packed;
use leptos::prelude::set_timeout;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Duration;

#[derive(Default)]
struct FitCache {
    /// With their serial numbers and the workers that they came from.
    batches: VecDeque<(u64, Option<u64>, Packed)>,
    count: u64,
    size: usize,
    is_saving: bool,
}

const KEY: &str = "latest";
const SAVED_BY: &str = "results";

thread_local! {
    static CACHE: RefCell<FitCache> = RefCell::default();
}

impl FitCache {
    fn push(&mut self, from: Option<u64>, batch: Packed) {
        const MOST_BYTES: usize = 4_000_000;
        const MOST_BATCHES: usize = 400;
        (self.count, self.size) = (self.count + 1, self.size + batch.size());
        self.batches.push_back((self.count, from, batch));
        while self.size > MOST_BYTES || self.batches.len() > MOST_BATCHES {
            self.size -= self.batches.pop_front().map_or(0, |(_, _, oldest)| oldest.size());
        }
    }
}

/// What another build saved is computed again.
pub async fn restore() {
    // Making the database is slow, and a first visit should not wait for that.
    if storage::recall::<String>(SAVED_BY).is_none_or(|build| build != BUILD) {
        return;
    }
    let saved =
        storage::all(Store::Results).await.pop().and_then(|(_, saved)| envelope::open(saved).ok());
    let batches: Vec<Packed> = saved.unwrap_or_default();
    CACHE.with_borrow_mut(|cache| batches.into_iter().for_each(|batch| cache.push(None, batch)));
}

pub fn add(worker: u64, batch: Packed) {
    let was_saving = CACHE.with_borrow_mut(|cache| {
        cache.push(Some(worker), batch);
        std::mem::replace(&mut cache.is_saving, true)
    });
    if !was_saving {
        set_timeout(|| leptos::task::spawn_local(save()), Duration::from_millis(800));
    }
}

async fn save() {
    let saved = CACHE.with_borrow_mut(|cache| {
        cache.is_saving = false;
        envelope::seal(&cache.batches.iter().map(|(_, _, batch)| batch.clone()).collect::<Vec<_>>())
    });
    if storage::write(Store::Results, KEY, Some(&saved)).await {
        storage::remember(SAVED_BY, &BUILD);
    }
}

/// What others have found since `worker` was last `told`.
pub fn news_for(worker: u64, told: &mut u64) -> Vec<Packed> {
    CACHE.with_borrow(|cache| {
        let since = std::mem::replace(told, cache.count);
        let unseen = cache
            .batches
            .iter()
            .rev()
            .take_while(|(serial, ..)| *serial > since)
            .filter(|(_, from, _)| *from != Some(worker));
        unseen.map(|(_, _, batch)| batch.clone()).collect()
    })
}
