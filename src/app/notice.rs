//! What went wrong through no fault of the experiment.

use crate::app::host::mishap;
use leptos::prelude::*;

#[component]
pub fn Notice() -> impl IntoView {
    move || {
        let message = mishap::latest()?.message;
        Some(view! {
            <div class="problem notice" role="alert">
                <span>{message}</span>
                <button class="link" on:click=|_| mishap::try_again()>"Try again"</button>
                <button class="link" on:click=|_| mishap::dismiss()>"Close"</button>
            </div>
        })
    }
}
