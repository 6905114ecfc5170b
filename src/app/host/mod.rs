//! The browser's services.

pub mod assets;
pub mod pool;
mod relay;
pub mod storage;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Blob, HtmlAnchorElement, Url};

pub fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

/// Starts the clock that [`measure`] reads.
pub fn mark(name: &str) {
    if let Some(performance) = window().performance() {
        performance.clear_marks_with_mark_name(name);
        let _ = performance.mark(name);
    }
}

pub fn measure(name: &str, since_mark: &str) {
    let _ = window().performance().map(|performance| performance.measure_with_start_mark(name, since_mark));
}

/// Records `compute` now, and `run` once the next frame has the result.
pub fn measure_experiment() {
    measure("compute", "request");
    request_animation_frame(|| measure("run", "request"));
}

pub fn blob(bytes: &[u8]) -> Blob {
    Blob::new_with_u8_array_sequence(&js_sys::Array::of1(&js_sys::Uint8Array::from(bytes))).expect("bytes make a blob")
}

pub fn download(name: &str, contents: &Blob) {
    let (Ok(url), Ok(link)) = (Url::create_object_url_with_blob(contents), document().create_element("a")) else {
        return;
    };
    let link: HtmlAnchorElement = link.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    set_timeout(move || drop(Url::revoke_object_url(&url)), std::time::Duration::from_secs(60));
}

/// Laid out for people to read.
pub fn download_json(name: &str, value: &serde_json::Value) {
    download(name, &blob(format!("{value:#}\n").as_bytes()));
}

pub fn focus_is_on(selector: &str) -> bool {
    document().active_element().is_some_and(|element| element.matches(selector).unwrap_or(false))
}

/// Where the pointer is, in the element's own pixels, which present mode enlarges.
pub fn pointer_in(element: &web_sys::Element, event: &web_sys::MouseEvent) -> [f64; 2] {
    let bounds = element.get_bounding_client_rect();
    let zoom = bounds.width() / f64::from(element.client_width());
    [f64::from(event.client_x()) - bounds.left(), f64::from(event.client_y()) - bounds.top()]
        .map(|length| length / zoom)
}
