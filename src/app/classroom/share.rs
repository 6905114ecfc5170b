//! A link with a task, as text and as a QR code.

use crate::app::controls::{Segmented, Switch};
use crate::app::header::CopyLink;
use crate::app::host::site;
use crate::app::memo::memo;
use crate::app::state::{Lab, address};
use crate::classroom::{Access, STEPS, homework};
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

#[component]
pub fn Share(close: Callback<()>) -> impl IntoView {
    const ACCESS: [Access; 3] = [Access::Open, Access::Locked, Access::Hidden];
    let lab = Lab::get();
    let draft = lab.draft;
    let brief = RwSignal::new(draft.brief());
    let fragment = Signal::derive(move || {
        let brief = brief.get();
        let experiment = draft.get();
        if brief.homework {
            address::fragment(&homework::setting(&experiment), &brief)
        } else {
            address::fragment(&experiment, &brief) + &address::focus(lab)
        }
    });
    let step = move |(step, label): (usize, &'static str)| {
        view! {
            <div class="actions spread" hidden=move || step == 0 && brief.read().homework>
                {label}
                <Segmented
                    label
                    choices=&["Open", "Locked", "Hidden"]
                    value=Signal::derive(move || brief.read().steps[step] as usize)
                    on_change=move |choice: usize| brief.write().steps[step] = ACCESS[choice]
                />
            </div>
        }
    };
    let caveat = move || match (brief.read().homework, draft.get().data.first.file.is_empty()) {
        (true, _) => {
            "Each student's ID and this title set a mystery series, which may or may not hold a \
             signal. To tune it, first choose the world “Mystery series”. A browser keeps no \
             secret from a determined student."
        }
        (false, false) => "The link never holds your data, so hand out the file as well.",
        _ => "",
    };
    let card = NodeRef::<leptos::html::Section>::new();
    Effect::new(move |_| card.get().map(|card| card.scroll_into_view_with_bool(false)));
    view! {
        <section class="card review" aria-label="Link for a class" node_ref=card>
            <header>
                <h2>"Link for a class"</h2>
                <button on:click=move |_| close.run(())>"Close"</button>
            </header>
            <div class="pair">
                <div class="stacked">
                    <label class="field">
                        <span>"Title"</span>
                        <input
                            type="text"
                            maxlength="200"
                            value=draft.brief().title
                            on:input=move |event| brief.write().title = event_target_value(&event)
                        />
                    </label>
                    <label class="field">
                        <span>"Task"</span>
                        <textarea
                            rows="3"
                            maxlength="5000"
                            prop:value=draft.brief().task
                            on:input=move |event| brief.write().task = event_target_value(&event)
                        ></textarea>
                    </label>
                    {STEPS.into_iter().enumerate().map(step).collect_view()}
                    <Switch
                        label="Homework"
                        on=Signal::derive(move || brief.read().homework)
                        on_change=move |on| brief.write().homework = on
                    />
                    <p class="note">{caveat}</p>
                    <SiteAddress />
                </div>
                <Handout fragment />
            </div>
        </section>
    }
}
