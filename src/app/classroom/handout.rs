//! A link as text and as a QR code.

use crate::app::header::CopyLink;
use crate::app::host::site;
use crate::app::memo::memo;
use itertools::Itertools;
use leptos::prelude::*;
use qrcodegen::{QrCode, QrCodeEcc};

#[component]
pub fn Handout(fragment: Signal<String>) -> impl IntoView {
    const QUIET_ZONE: i32 = 4;
    let link = memo(move || site::link_to(&fragment.read()));
    let enlarged = RwSignal::new(false);
    let code = move || {
        if site::address().is_none() {
            return view! { <p class="note">"A QR code needs the site's address."</p> }.into_any();
        }
        let Ok(code) = QrCode::encode_text(&link.read(), QrCodeEcc::Low) else {
            let text = "This link is too long for a QR code. Copy it instead.";
            return view! { <p class="note">{text}</p> }.into_any();
        };
        let dark = (0..code.size())
            .cartesian_product(0..code.size())
            .filter(|&(x, y)| code.get_module(x, y));
        let side = code.size() + 2 * QUIET_ZONE;
        let modules = dark.map(|(x, y)| format!("M{x} {y}h1v1h-1z")).join("");
        view! {
            <button
                class="qr"
                title="Enlarge"
                aria-label="QR code of the link"
                aria-pressed=move || enlarged.get().to_string()
                on:click=move |_| enlarged.set(!enlarged.get())
            >
                <svg
                    viewBox=format!("-{QUIET_ZONE} -{QUIET_ZONE} {side} {side}")
                    shape-rendering="crispEdges"
                >
                    <path d=modules />
                </svg>
            </button>
        }
        .into_any()
    };
    view! {
        <div class="stacked handout">
            {code} <div class="actions">
                <CopyLink link />
                <a href=fragment target="_blank">
                    "Open as a student"
                </a>
            </div>
        </div>
    }
}

/// Only in a copy that was opened from disk.
#[component]
pub fn SiteAddress() -> impl IntoView {
    site::is_on_disk().then(|| view! {
        <label class="field">
            <span>"Site"</span>
            <input
                type="text"
                placeholder="https://example.edu/hindsight.html"
                prop:value=move || site::address().unwrap_or_default()
                on:change=move |event| site::give(&event_target_value(&event))
            />
        </label>
        <p class="note">
            "Where your class opens Hindsight. Without it, they open their own copy of this file \
             and paste the link onto the page."
        </p>
    })
}
