//! What is kept in this browser.

use idb::{Database, DatabaseEvent, Factory, ObjectStore, ObjectStoreParams, Transaction, TransactionMode};
use wasm_bindgen::prelude::*;

#[derive(Clone, Copy)]
pub enum Store {
    /// Blobs, by file name.
    Uploads,
    /// Finished results, which can always be computed again.
    Results,
}

const NAMES: [&str; 2] = ["uploads", "results"];

async fn open(store: Store, mode: TransactionMode) -> Result<(Transaction, ObjectStore), idb::Error> {
    let mut request = Factory::new()?.open("hindsight", Some(1))?;
    request.on_upgrade_needed(|event| {
        drop(NAMES.map(|name| {
            event.database().and_then(|database| database.create_object_store(name, ObjectStoreParams::new()))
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
        let (keys, values) = (store.get_all_keys(None, None)?.await?, store.get_all(None, None)?.await?);
        Ok(keys.into_iter().zip(values).filter_map(|(key, value)| Some((key.as_string()?, value))).collect())
    };
    attempt.await.unwrap_or_else(|_: idb::Error| Vec::new())
}

/// Stores `value`, or with `None` removes what is there. Says whether that worked.
pub async fn write(store: Store, key: &str, value: Option<&JsValue>) -> bool {
    let attempt = async {
        let ((transaction, store), key) = (open(store, TransactionMode::ReadWrite).await?, JsValue::from(key));
        match value {
            Some(value) => drop(store.put(value, Some(&key))?),
            None => drop(store.delete(key)?),
        }
        transaction.await
    };
    attempt.await.is_ok_and(|result| result.is_committed())
}

/// A small note that is needed at once. `None` if there is none, or the browser forbids storage.
pub fn recall<T: serde::de::DeserializeOwned>(key: &str) -> Option<T> {
    let text = leptos::prelude::window().local_storage().ok()??.get_item(&format!("hindsight {key}")).ok()??;
    crate::json::read(text.as_bytes()).ok()
}

pub fn remember(key: &str, value: &impl serde::Serialize) {
    if let Ok(Some(notes)) = leptos::prelude::window().local_storage() {
        let _ = notes.set_item(&format!("hindsight {key}"), &serde_json::json!(value).to_string());
    }
}
