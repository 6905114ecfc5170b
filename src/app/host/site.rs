//! Whole links to this site. A copy that was opened from disk has no address of its own, and must
//! be told one.

use super::storage;
use leptos::prelude::*;

const NOTE: &str = "site";

thread_local! {
    static GIVEN: ArcRwSignal<Option<String>> = ArcRwSignal::new(storage::recall(NOTE).or_else(packaged));
}

fn packaged() -> Option<String> {
    document().query_selector("meta[name=site]").ok()??.get_attribute("content")
}

pub fn is_on_disk() -> bool {
    window().location().protocol().is_ok_and(|protocol| protocol == "file:")
}

/// Where others can open Hindsight, if that is known.
pub fn address() -> Option<String> {
    let whole = if is_on_disk() {
        GIVEN.with(|given| given.get())?
    } else {
        window().location().href().ok()?
    };
    whole.split('#').next().filter(|address| !address.is_empty()).map(String::from)
}

pub fn give(typed: &str) {
    let typed = typed.trim();
    let address = if typed.is_empty() || typed.contains("://") {
        typed.into()
    } else {
        format!("https://{typed}")
    };
    storage::remember(NOTE, &address);
    GIVEN.with(|given| given.set(Some(address)));
}

/// Never with a path on this computer. Without an address, it works beside a copy of the file, or
/// pasted into one.
pub fn link_to(fragment: &str) -> String {
    format!("{}{fragment}", address().as_deref().unwrap_or("hindsight.html"))
}
