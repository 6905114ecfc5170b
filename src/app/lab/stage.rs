//! Views by name.

use super::views::named;
use crate::app::presentation::Fitted;
use crate::course::View;
use leptos::context::Provider;
use leptos::prelude::*;

/// One under the other, each as tall as it likes.
#[component]
pub fn Views(#[prop(into)] views: Signal<Vec<View>>) -> impl IntoView {
    view! { <For each=move || views.get() key=|view| *view children=named /> }
}

/// A pane that its views fill between them.
#[component]
pub fn Stage(#[prop(into)] views: Signal<Vec<View>>, children: Children) -> impl IntoView {
    view! {
        <section class="results fitted" aria-label="Results" tabindex="0">
            {children()}
            <Provider value=Fitted>
                <Views views />
            </Provider>
        </section>
    }
}
