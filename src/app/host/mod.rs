//! The browser's services.

pub mod assets;
pub mod busy;
pub mod failure;
mod fit_cache;
pub mod gesture;
pub mod pool;
pub mod site;
pub mod storage;

pub use crate::worker::blob::of as blob;

use crate::data::checksum::Checksum;
use crate::worker::protocol::File;
use leptos::prelude::*;
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, HtmlAnchorElement, KeyboardEvent, Response, Url};

pub fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

pub async fn sleep(milliseconds: u64) {
    let (wake, woken) = futures::channel::oneshot::channel();
    set_timeout(
        move || wake.send(()).unwrap_or(()),
        std::time::Duration::from_millis(milliseconds),
    );
    woken.await.unwrap_or(());
}

/// Starts the clock that [`measure`] reads.
pub fn mark(name: &str) {
    if let Some(performance) = window().performance() {
        performance.clear_marks_with_mark_name(name);
        let _ = performance.mark(name);
    }
}

pub fn measure(name: &str, since_mark: &str) {
    let _ = window()
        .performance()
        .map(|performance| performance.measure_with_start_mark(name, since_mark));
}

/// Records `compute` now, and `run` once the next frame has the result.
pub fn measure_experiment() {
    measure("compute", "request");
    request_animation_frame(|| measure("run", "request"));
}

/// Streamed, so that a large file never blocks the page.
pub async fn copy(blob: &Blob) -> Result<Blob, JsValue> {
    let response = Response::new_with_opt_readable_stream(Some(&blob.stream()))?;
    JsFuture::from(response.blob()?).await.map(JsCast::unchecked_into)
}

/// As many of them as there are.
pub async fn bytes(blob: &Blob, start: usize, count: usize) -> Result<Vec<u8>, JsValue> {
    let part = blob.slice_with_f64_and_f64(start as f64, (start + count) as f64)?;
    Ok(whole(&part).await?.to_vec())
}

pub async fn whole(blob: &Blob) -> Result<js_sys::Uint8Array, JsValue> {
    Ok(js_sys::Uint8Array::new(&JsFuture::from(blob.array_buffer()).await?))
}

/// In the form that a worker can read.
pub async fn for_reader(blob: Blob) -> File {
    if crate::worker::blob::reaches_workers() {
        return File(blob.into());
    }
    // If the page cannot read it, nor can the reader, which then says so.
    File(whole(&blob).await.map_or_else(|_| blob.into(), Into::into))
}

/// Takes the fingerprint a piece at a time, so that a large file never blocks the page.
pub async fn fingerprint(blob: &Blob) -> Result<String, JsValue> {
    const AT_ONCE: usize = 1 << 22;
    let mut checksum = Checksum::default();
    for start in (0..blob.size() as usize).step_by(AT_ONCE) {
        checksum.add(&bytes(blob, start, AT_ONCE).await?);
    }
    Ok(checksum.fingerprint())
}

pub fn download(name: &str, contents: &Blob) {
    let (Ok(url), Ok(link)) =
        (Url::create_object_url_with_blob(contents), document().create_element("a"))
    else {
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

pub fn focus_on(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        let _ = element.unchecked_into::<web_sys::HtmlElement>().focus();
    }
}

pub fn focus_is_on(selector: &str) -> bool {
    document().active_element().is_some_and(|element| element.matches(selector).unwrap_or(false))
}

/// The text that was pasted onto the page, unless it went into a field.
pub fn pasted(event: &web_sys::ClipboardEvent) -> Option<String> {
    event.clipboard_data().filter(|_| !is_typing())?.get_data("text/plain").ok()
}

/// Where the pointer is, in the element's own pixels, which present mode enlarges.
pub fn pointer_in(element: &web_sys::Element, event: &web_sys::MouseEvent) -> [f64; 2] {
    let bounds = element.get_bounding_client_rect();
    let zoom = bounds.width() / f64::from(element.client_width());
    [f64::from(event.client_x()) - bounds.left(), f64::from(event.client_y()) - bounds.top()]
        .map(|length| length / zoom)
}

/// Brings the control with this accessible name into view, and gives it the focus.
pub fn focus_control(label: &str) {
    let Ok(named) =
        leptos::prelude::document().query_selector_all(":is(select, ul, span)[aria-label]")
    else {
        return;
    };
    let mut elements = (0..named.length())
        .filter_map(|index| named.item(index)?.dyn_into::<web_sys::HtmlElement>().ok());
    let Some(element) =
        elements.find(|element| element.get_attribute("aria-label").as_deref() == Some(label))
    else {
        return;
    };
    let button =
        element.query_selector("button").ok().flatten().and_then(|button| button.dyn_into().ok());
    let _ = button.unwrap_or(element).focus();
}

/// Scrolls until the top of `element` is on the screen, unless it already is.
pub fn bring_into_view(element: &web_sys::Element) {
    const ROOM: f64 = 160.0;
    let height = window_size()[1];
    if !(0.0..height - ROOM).contains(&element.get_bounding_client_rect().top()) {
        element.scroll_into_view();
    }
}

/// Whether a key or a paste goes into a field.
pub fn is_typing() -> bool {
    focus_is_on("textarea, input:not([type=range], [type=checkbox])")
}

/// Opens a `select`. Where the browser cannot do so on request, the space bar still does.
pub fn open_menu(select: &web_sys::Element) {
    if let Ok(show) = js_sys::Reflect::get(select, &"showPicker".into())
        .and_then(JsCast::dyn_into::<js_sys::Function>)
    {
        let _ = show.call0(select);
    }
}

pub fn window_size() -> [f64; 2] {
    [window().inner_width(), window().inner_height()]
        .map(|length| length.ok().and_then(|length| length.as_f64()).unwrap_or(0.0))
}

pub fn blur() {
    if let Some(focused) = document()
        .active_element()
        .and_then(|element| element.dyn_into::<web_sys::HtmlElement>().ok())
    {
        let _ = focused.blur();
    }
}

/// Hears each key before any control does, for as long as the calling component lives.
pub fn capture_keys(listen: impl Fn(KeyboardEvent) + 'static) {
    let listener = Closure::<dyn Fn(KeyboardEvent)>::new(listen).into_js_value();
    let _ = window().add_event_listener_with_callback_and_bool(
        "keydown",
        listener.unchecked_ref(),
        true,
    );
    on_cleanup(move || {
        drop(window().remove_event_listener_with_callback_and_bool(
            "keydown",
            listener.unchecked_ref(),
            true,
        ))
    });
}

/// A reference for a section that is brought into view when it appears.
pub fn shown_section() -> NodeRef<leptos::html::Section> {
    let section = NodeRef::<leptos::html::Section>::new();
    Effect::new(move |_| section.get().map(|section| bring_into_view(&section)));
    section
}
