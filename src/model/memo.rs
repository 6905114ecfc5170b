//! Results that need not be computed twice, filed under the fingerprint of all that went into them.

use crate::refusal::Result;
use crate::sample::Fingerprint;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Memo {
    results: RefCell<HashMap<Fingerprint, Rc<[f64]>>>,
    size: Cell<usize>,
    /// What was computed since the last [`Self::take_news`].
    news: RefCell<Entries>,
    reuse: Cell<Reuse>,
}

/// Results on their way to other workers and to storage.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entries {
    #[serde(with = "crate::bulk")]
    keys: Vec<u64>,
    #[serde(with = "crate::bulk")]
    lengths: Vec<u32>,
    #[serde(with = "crate::bulk")]
    values: Vec<f64>,
}

/// Counts of fits, each with its forecasts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reuse {
    pub fitted: f64,
    pub reused: f64,
}

impl std::ops::AddAssign for Reuse {
    fn add_assign(&mut self, more: Self) {
        *self = Self { fitted: self.fitted + more.fitted, reused: self.reused + more.reused };
    }
}

impl Entries {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }
}

impl Memo {
    fn count(&self, fitted: usize, reused: usize) {
        let mut reuse = self.reuse.get();
        reuse += Reuse { fitted: fitted as f64, reused: reused as f64 };
        self.reuse.set(reuse);
    }

    /// A result that stands for so many `fits`.
    pub fn recall(&self, key: Option<Fingerprint>, fits: usize) -> Option<Rc<[f64]>> {
        self.results.borrow().get(&key?).cloned().inspect(|_| self.count(0, fits))
    }

    pub fn keep(&self, key: Option<Fingerprint>, result: &[f64]) {
        let Some(key) = key else { return };
        self.insert(key, result);
        let mut news = self.news.borrow_mut();
        news.keys.push(key.0);
        news.lengths.push(result.len() as u32);
        news.values.extend(result);
    }

    /// The result of one fit. Without a `key` it is always computed.
    pub fn remember(
        &self,
        key: Option<Fingerprint>,
        compute: impl FnOnce() -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        if let Some(known) = self.recall(key, 1) {
            return Ok(known.to_vec());
        }
        self.count(1, 0);
        compute().inspect(|result| self.keep(key, result))
    }

    fn insert(&self, key: Fingerprint, result: &[f64]) {
        const MOST_NUMBERS: usize = 4_000_000;
        if self.size.get() > MOST_NUMBERS {
            self.results.take();
            self.news.take();
            self.size.set(0);
        }
        self.size.set(self.size.get() + result.len() + 6);
        self.results.borrow_mut().insert(key, result.into());
    }

    pub fn learn(&self, entries: &Entries) {
        let mut rest = entries.values.as_slice();
        for (&key, &length) in entries.keys.iter().zip(&entries.lengths) {
            let Some(result) = rest.split_off(..length as usize) else { return };
            self.insert(Fingerprint(key), result);
        }
    }

    pub fn take_news(&self) -> Entries {
        self.news.take()
    }

    pub fn take_reuse(&self) -> Reuse {
        self.reuse.take()
    }
}
