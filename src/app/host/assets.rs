//! The one place that fetches anything: the workers' programs and the examples.

use super::failure;
use crate::refusal::{Refusal, Result};
use crate::worker::envelope::BUILD;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared, try_join};
use js_sys::{Array, Promise, WebAssembly};
use leptos::prelude::{document, window};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, RequestCache, RequestInit, Response, Url, Worker};

/// `path` is relative, so the site works under any sub-path. The single-file build holds it in an
/// element of that name.
async fn fetch<T: JsCast>(
    path: &str,
    read: fn(&Response) -> Result<Promise, JsValue>,
) -> Result<T> {
    let held = document().get_element_by_id(path).and_then(|element| element.text_content());
    let attempt = async {
        // These files keep their names from one release to the next, so no cache may answer with an
        // older one.
        let address = held.unwrap_or_else(|| format!("{path}?{BUILD}"));
        let options = RequestInit::new();
        options.set_cache(RequestCache::NoCache);
        let response: Response =
            JsFuture::from(window().fetch_with_str_and_init(&address, &options))
                .await?
                .unchecked_into();
        if response.ok() { JsFuture::from(read(&response)?).await } else { Err(JsValue::NULL) }
    };
    attempt.await.map(JsCast::unchecked_into).map_err(|_| {
        failure::report(format!("Could not load {path} from this site. Check the connection."))
    })
}

pub async fn example(file: &str) -> Result<Blob> {
    fetch(&format!("examples/{file}"), Response::blob).await
}

#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Engine,
    Reader,
}

/// A program that is ready to start workers.
#[derive(Clone)]
pub struct Compiled {
    pub program: Program,
    script: String,
    module: JsValue,
}

type Loading = Shared<LocalBoxFuture<'static, Result<Compiled>>>;

thread_local! {
    static LOADED: RefCell<[Option<Loading>; 2]> = RefCell::default();
}

impl Program {
    /// Fetches it once, or again after a failure.
    pub fn load(self) -> Loading {
        LOADED.with_borrow_mut(|loaded| {
            let slot = &mut loaded[self as usize];
            slot.take_if(|loading| loading.peek().is_some_and(Result::is_err));
            slot.get_or_insert_with(|| self.compile().boxed_local().shared()).clone()
        })
    }

    /// Reports a download that was cut short. The next attempt fetches it again.
    pub fn damaged(self) -> Refusal {
        LOADED.with_borrow_mut(|loaded| loaded[self as usize].take());
        failure::report("A part of Hindsight did not download whole. Check the connection.")
    }

    async fn compile(self) -> Result<Compiled> {
        let name = if self == Self::Engine { "engine" } else { "reader" };
        let glue = format!("{name}.js");
        let wasm = format!("{name}_bg.wasm");
        let (glue, wasm): (JsValue, JsValue) =
            try_join(fetch(&glue, Response::array_buffer), fetch(&wasm, Response::array_buffer))
                .await?;
        let attempt = async {
            let compiling = JsFuture::from(WebAssembly::compile(&wasm));
            if self == Self::Engine {
                super::fit_cache::restore().await;
            }
            let module = compiling.await?;
            let options = BlobPropertyBag::new();
            options.set_type("text/javascript");
            let script = Blob::new_with_blob_sequence_and_options(
                &Array::of2(&glue, &concat!(";\n", include_str!("loader.js")).into()),
                &options,
            )?;
            Ok(Compiled {
                program: self,
                script: Url::create_object_url_with_blob(&script)?,
                module,
            })
        };
        // The page itself has compiled, so a program that does not is damaged.
        attempt.await.map_err(|_: JsValue| self.damaged())
    }
}

impl Compiled {
    pub fn start(&self) -> Option<Worker> {
        Worker::new(&self.script).ok().filter(|worker| worker.post_message(&self.module).is_ok())
    }
}
