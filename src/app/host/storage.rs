//! What is kept in this browser.

use crate::json;
use idb::{
    Database, DatabaseEvent, Factory, ObjectStore, ObjectStoreParams, Transaction, TransactionMode,
};
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use std::collections::BTreeMap;
use wasm_bindgen::prelude::*;
use web_sys::{Storage, StorageEvent};

#[derive(Clone, Copy)]
pub enum Store {
    /// Blobs or arrays of bytes, by file name.
    Uploads,
    /// Finished results, which can always be computed again.
    Results,
}

const NAMES: [&str; 2] = ["uploads", "results"];

async fn open(
    store: Store,
    mode: TransactionMode,
) -> Result<(Transaction, ObjectStore), idb::Error> {
    let mut request = Factory::new()?.open("hindsight", Some(1))?;
    request.on_upgrade_needed(|event| {
        drop(NAMES.map(|name| {
            event
                .database()
                .and_then(|database| database.create_object_store(name, ObjectStoreParams::new()))
        }))
    });
    let (database, name): (Database, _) = (request.await?, NAMES[store as usize]);
    let transaction = database.transaction(&[name], mode)?;
    let store = transaction.object_store(name)?;
    // It closes once the transaction is over.
    database.close();
    Ok((transaction, store))
}

/// Empty if the browser forbids storage.
pub async fn all(store: Store) -> Vec<(String, JsValue)> {
    let attempt = async {
        let (_transaction, store) = open(store, TransactionMode::ReadOnly).await?;
        let keys = store.get_all_keys(None, None)?.await?;
        let values = store.get_all(None, None)?.await?;
        Ok(keys
            .into_iter()
            .zip(values)
            .filter_map(|(key, value)| Some((key.as_string()?, value)))
            .collect())
    };
    attempt.await.unwrap_or_else(|_: idb::Error| Vec::new())
}

/// Stores `value`, or with `None` removes what is there. Says whether that worked.
pub async fn write(store: Store, key: &str, value: Option<&JsValue>) -> bool {
    let attempt = async {
        let (transaction, store) = open(store, TransactionMode::ReadWrite).await?;
        let key = JsValue::from(key);
        // A request that fails ends its transaction twice over, which its listeners cannot bear.
        match value {
            Some(value) => drop(store.put(value, Some(&key))?.await?),
            None => store.delete(key)?.await?,
        }
        transaction.await
    };
    attempt.await.is_ok_and(|result| result.is_committed())
}

thread_local! {
    /// Notes that the browser would not store. They last as long as this tab.
    static UNSTORED: RefCell<BTreeMap<String, String>> = RefCell::default();
}

fn note_key(name: &str) -> String {
    format!("hindsight {name}")
}

fn notes() -> Option<Storage> {
    leptos::prelude::window().local_storage().ok()?
}

/// A small note that is needed at once.
pub fn recall<T: DeserializeOwned>(name: &str) -> Option<T> {
    let unstored = UNSTORED.with_borrow(|unstored| unstored.get(name).cloned());
    json::read(unstored.or_else(|| notes()?.get_item(&note_key(name)).ok()?)?.as_bytes()).ok()
}

pub fn remember(name: &str, value: &impl serde::Serialize) {
    let text = serde_json::json!(value).to_string();
    let is_stored = notes().is_some_and(|notes| notes.set_item(&note_key(name), &text).is_ok());
    UNSTORED.with_borrow_mut(|unstored| {
        if is_stored { unstored.remove(name) } else { unstored.insert(name.into(), text) }
    });
}

/// The note of that name, if `event` says that another tab has written it.
pub fn noted<T: DeserializeOwned>(name: &str, event: &StorageEvent) -> Option<T> {
    json::read(event.new_value().filter(|_| event.key() == Some(note_key(name)))?.as_bytes()).ok()
}

/// Asks the browser not to clear this site's storage when it runs short of room. It may decline.
pub fn ask_to_keep() {
    let manager = leptos::prelude::window().navigator().storage();
    if let Some(asking) = (!manager.is_undefined()).then(|| manager.persist().ok()).flatten() {
        leptos::task::spawn_local(async move {
            drop(wasm_bindgen_futures::JsFuture::from(asking).await)
        });
    }
}
