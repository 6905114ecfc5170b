//! Uploads, kept in this browser by file name.

use idb::{Database, DatabaseEvent, Factory, ObjectStore, ObjectStoreParams, Transaction, TransactionMode};
use wasm_bindgen::prelude::*;
use web_sys::Blob;

const STORE: &str = "uploads";

async fn open(mode: TransactionMode) -> Result<(Transaction, ObjectStore), idb::Error> {
    let mut request = Factory::new()?.open("hindsight", Some(1))?;
    request.on_upgrade_needed(|event| {
        drop(event.database().and_then(|database| database.create_object_store(STORE, ObjectStoreParams::new())))
    });
    let database: Database = request.await?;
    let transaction = database.transaction(&[STORE], mode)?;
    let store = transaction.object_store(STORE)?;
    // It closes once the transaction is over.
    database.close();
    Ok((transaction, store))
}

/// Empty if the browser forbids storage.
pub async fn all() -> Vec<(String, Blob)> {
    let attempt = async {
        let (_transaction, store) = open(TransactionMode::ReadOnly).await?;
        let (names, blobs) = (store.get_all_keys(None, None)?.await?, store.get_all(None, None)?.await?);
        Ok(names
            .into_iter()
            .zip(blobs)
            .filter_map(|(name, blob)| Some((name.as_string()?, blob.dyn_into().ok()?)))
            .collect())
    };
    attempt.await.unwrap_or_else(|_: idb::Error| Vec::new())
}

/// Stores `contents`, or with `None` removes the file. Says whether that worked.
pub async fn write(name: &str, contents: Option<&Blob>) -> bool {
    let attempt = async {
        let ((transaction, store), key) = (open(TransactionMode::ReadWrite).await?, JsValue::from(name));
        match contents {
            Some(blob) => drop(store.put(blob, Some(&key))?),
            None => drop(store.delete(key)?),
        }
        transaction.await
    };
    attempt.await.is_ok_and(|result| result.is_committed())
}
