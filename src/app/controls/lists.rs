//! Editing a list.

use leptos::prelude::*;

/// Named things, of which one may be `open` for editing. `on_add` is told the new one's index.
#[component]
pub fn Chips(
    label: &'static str,
    add: &'static str,
    names: Signal<Vec<String>>,
    open: RwSignal<Option<usize>>,
    #[prop(into)] on_add: Callback<(usize,)>,
    #[prop(into)] on_remove: Callback<(usize,)>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let chip = move |(index, name): (usize, String)| {
        let remove = move |_| {
            open.set(None);
            on_remove.run((index,));
        };
        view! {
            <li class="chip">
                <button
                    aria-expanded=move || (open.get() == Some(index)).to_string()
                    on:click=move |_| {
                        open.update(|open| *open = Some(index).filter(|_| *open != Some(index)))
                    }
                >
                    {name.clone()}
                </button>
                <button class="remove" aria-label=format!("Remove {name}") on:click=remove>
                    "×"
                </button>
            </li>
        }
    };
    let append = move |_| {
        let index = names.read().len();
        on_add.run((index,));
        open.set(Some(index));
    };
    view! {
        <ul class="chips" aria-label=label>
            {move || names.get().into_iter().enumerate().map(chip).collect_view()}
            <li class="chip">
                <button on:click=append>{add}</button>
            </li>
            {children.map(|children| children())}
        </ul>
    }
}
