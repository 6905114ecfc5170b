//! The bar at the top: the ways to take an experiment away.

use super::dropzone::choose_files;
use crate::app::host::pool::Priority;
use crate::app::host::{self, download};
use crate::app::state::intake::Intake;
use crate::app::state::{Lab, address, work};
use crate::experiment::Tested;
use crate::experiment::tables::Table;
use crate::refusal::Refusal;
use crate::words::key_of;
use crate::worker::tasks::Write;
use leptos::html::Div;
use leptos::prelude::*;
use std::time::Duration;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

#[component]
pub fn Header() -> impl IntoView {
    view! {
        <header class="top">
            <a class="brand" href="#/lab"><img src="logo.svg" alt="" width="28" height="20" />"Hindsight"</a>
            <span class="note promise">"Your data never leaves this browser"</span>
            <ExportMenu />
            <CopyLink />
        </header>
    }
}

#[component]
fn CopyLink() -> impl IntoView {
    let (draft, copied) = (Lab::get().draft, RwSignal::new(false));
    let copy = move |_| {
        let (link, clipboard) = (address::link_to(&draft.peek()), window().navigator().clipboard());
        work::spawn(async move {
            if clipboard.is_undefined() || JsFuture::from(clipboard.write_text(&link)).await.is_err() {
                return drop(window().prompt_with_message_and_default("Copy this link:", &link));
            }
            copied.set(true);
            set_timeout(move || copied.set(false), Duration::from_millis(1500));
        });
    };
    view! { <button class="primary copy" aria-live="polite" on:click=copy>{move || if copied.get() { "Copied" } else { "Copy link" }}</button> }
}

/// Writes `table` for the experiment that the controls show, once that has been computed.
async fn save_table(lab: Lab, table: Table) -> Result<(), Refusal> {
    let outcome = lab.results.settled().await.ok_or_else(|| Refusal::new("There is no result to download yet."))?;
    let verdicts = lab.results.verdicts.peek().filter(|verdicts| std::sync::Arc::ptr_eq(&verdicts.0, &outcome));
    let fresh = |run: usize| verdicts.as_ref().map(|verdicts| (*verdicts.1[run].fresh).clone()).unwrap_or_default();
    let known = outcome.runs.iter().enumerate().map(|(run, result)| Tested {
        claimed: (*result.scored.forecasts).clone(),
        fresh: fresh(run),
        choices: result.scored.choices.clone(),
        ..Tested::default()
    });
    let csv = outcome.engine.ask(Priority::Forecasts, &Write { table, known: known.collect() }).await?;
    download(&format!("{}.csv", key_of(&table)), &host::blob(&csv));
    Ok(())
}

#[component]
fn ExportMenu() -> impl IntoView {
    let (lab, intake, open, menu) = (Lab::get(), Intake::get(), RwSignal::new(false), NodeRef::<Div>::new());
    let outside = window_event_listener(leptos::ev::pointerdown, move |event| {
        let target = event.target().and_then(|target| target.dyn_into::<web_sys::Node>().ok());
        if menu.get_untracked().is_some_and(|menu| !menu.contains(target.as_ref())) {
            open.set(false);
        }
    });
    on_cleanup(move || outside.remove());
    let on_key = move |event: leptos::ev::KeyboardEvent| {
        let (menu, active) = (menu.get_untracked()?, document().active_element()?);
        let next = match event.key().as_str() {
            "ArrowDown" => active
                .next_element_sibling()
                .filter(|next| next.tag_name() == "BUTTON")
                .or(menu.query_selector("[role=menuitem]").ok()?),
            "ArrowUp" => {
                active.previous_element_sibling().or(menu.query_selector("[role=menuitem]:last-child").ok()?)
            }
            "Escape" => menu.first_element_child().inspect(|_| open.set(false)),
            _ => None,
        };
        next?.unchecked_into::<web_sys::HtmlElement>().focus().ok().inspect(|()| event.prevent_default())
    };
    let item = move |label: String, act: Box<dyn Fn() + Send + Sync>| {
        let click = move |_| {
            open.set(false);
            act();
        };
        view! { <button role="menuitem" on:click=click>{label}</button> }
    };
    let table_item = move |table: Table| {
        let save =
            async move || save_table(lab, table).await.unwrap_or_else(|refusal| lab.draft.refusal.set(Some(refusal)));
        item(format!("Download {}", key_of(&table)), Box::new(move || drop(work::spawn(async move { save().await }))))
    };
    let save =
        move || download("experiment.json", &host::blob(format!("{:#}\n", lab.draft.peek().to_value()).as_bytes()));
    view! {
        <div class="menu" node_ref=menu on:keydown=move |event| on_key(event).unwrap_or(())>
            <button class="opens" aria-haspopup="menu" aria-expanded=move || open.get().to_string() on:click=move |_| open.set(!open.get())>"Export"</button>
            <Show when=move || open.get()>
                <div role="menu" aria-label="Export">
                    {move || Table::offered(&lab.draft.get()).into_iter().map(table_item).collect_view()}
                    {item("Save experiment".into(), Box::new(save))}
                    {item("Open experiment…".into(), Box::new(move || choose_files(intake, false)))}
                </div>
            </Show>
        </div>
    }
}
