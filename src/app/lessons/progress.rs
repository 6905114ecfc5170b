//! How far each lesson has got, in this browser.

use crate::app::host::storage;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    /// From 0.
    pub step: usize,
    pub finished: bool,
}

impl Progress {
    pub fn of(slug: &str) -> Self {
        storage::recall(&format!("lesson {slug}")).unwrap_or_default()
    }

    pub fn change(slug: &str, edit: impl FnOnce(&mut Self)) {
        let mut progress = Self::of(slug);
        edit(&mut progress);
        storage::remember(&format!("lesson {slug}"), &progress);
    }
}
