//! A button that opens a list of actions.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

pub fn menu_item(label: impl Into<String>, act: impl Fn() + 'static) -> AnyView {
    let act: Box<dyn Fn()> = Box::new(act);
    view! {
        <button role="menuitem" on:click=move |_| act()>
            {label.into()}
        </button>
    }
    .into_any()
}

/// `children` are made by [`menu_item`], each time that it opens.
#[component]
pub fn Menu(label: &'static str, children: ChildrenFn) -> impl IntoView {
    let open = RwSignal::new(false);
    let menu = NodeRef::<Div>::new();
    let outside = window_event_listener(leptos::ev::pointerdown, move |event| {
        let target = event.target().and_then(|target| target.dyn_into::<web_sys::Node>().ok());
        if menu.get_untracked().is_some_and(|menu| !menu.contains(target.as_ref())) {
            open.set(false);
        }
    });
    on_cleanup(move || outside.remove());
    let on_key = move |event: leptos::ev::KeyboardEvent| {
        let menu = menu.get_untracked()?;
        let active = document().active_element()?;
        let next = match event.key().as_str() {
            "ArrowDown" => active
                .next_element_sibling()
                .filter(|next| next.tag_name() == "BUTTON")
                .or(menu.query_selector("[role=menuitem]").ok()?),
            "ArrowUp" => active
                .previous_element_sibling()
                .or(menu.query_selector("[role=menuitem]:last-child").ok()?),
            "Escape" => menu.first_element_child().inspect(|_| open.set(false)),
            _ => None,
        };
        next?
            .unchecked_into::<web_sys::HtmlElement>()
            .focus()
            .ok()
            .inspect(|()| event.prevent_default())
    };
    view! {
        <div class="menu" node_ref=menu on:keydown=move |event| on_key(event).unwrap_or(())>
            <button
                class="opens"
                aria-haspopup="menu"
                aria-expanded=move || open.get().to_string()
                on:click=move |_| open.set(!open.get())
            >
                {label}
            </button>
            <Show when=move || open.get()>
                <div role="menu" aria-label=label on:click=move |_| open.set(false)>
                    {children()}
                </div>
            </Show>
        </div>
    }
}
