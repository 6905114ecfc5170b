//! What went wrong through no fault of the experiment.

use crate::app::host::failure;
use leptos::prelude::*;

#[component]
pub fn Notice() -> impl IntoView {
    move || {
        let message = failure::latest()?.message;
        Some(view! {
            <div class="problem notice" role="alert">
                <span>{message}</span>
                <button class="link" on:click=|_| failure::try_again()>
                    "Try again"
                </button>
                <button class="link" on:click=|_| failure::dismiss()>
                    "Close"
                </button>
            </div>
        })
    }
}
