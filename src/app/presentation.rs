//! Present mode: slides that fill the screen, and are turned by keys.

use crate::app::host;
use crate::app::memo::memo;
use leptos::prelude::*;

/// Every slide is laid out in at least this many pixels, and then scaled up to the screen.
const SLIDE: [f64; 2] = [1066.0, 600.0];

#[derive(Clone, Copy)]
pub struct Presentation {
    pub on: RwSignal<bool>,
    /// Whether the truth is held back for now.
    pub holds_back: RwSignal<bool>,
    /// How much larger than usual the page is drawn.
    pub scale: Signal<f64>,
}

/// Says that the views inside share a pane of a fixed height.
#[derive(Clone, Copy)]
pub struct Fitted;

impl Fitted {
    pub fn here() -> bool {
        use_context::<Self>().is_some()
    }
}

impl Presentation {
    pub fn provide() -> Self {
        let on = RwSignal::new(false);
        let screen = RwSignal::new(host::window_size());
        window_event_listener(leptos::ev::resize, move |_| screen.set(host::window_size()));
        let scale = memo(move || {
            let [width, height] = screen.get();
            // A phone has no room for a slide, and scrolls instead.
            if on.get() && width > 800.0 { (width / SLIDE[0]).min(height / SLIDE[1]) } else { 1.0 }
        });
        let presentation = Self { on, holds_back: RwSignal::new(false), scale };
        provide_context(presentation);
        presentation
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn toggle(self) {
        self.holds_back.set(false);
        self.on.update(|on| *on = !*on);
    }

    pub fn hides_truth(self) -> bool {
        self.on.get() && self.holds_back.get()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    Forward,
    Back,
    /// Reveals, or hides again.
    Reveal,
}

/// What a key does to the slides. In a field only a clicker's keys count.
fn turn_of(key: &str, is_typing: bool) -> Option<Turn> {
    match key {
        "PageDown" => Some(Turn::Forward),
        "PageUp" => Some(Turn::Back),
        _ if is_typing => None,
        "ArrowRight" | " " => Some(Turn::Forward),
        "ArrowLeft" | "Backspace" => Some(Turn::Back),
        "t" | "T" => Some(Turn::Reveal),
        _ => None,
    }
}

/// The bar under a slide. While it is there, it takes its keys before any control can.
#[component]
pub fn SlideBar(
    #[prop(into)] place: Signal<String>,
    /// The words on the button that reveals, if there is anything to reveal.
    #[prop(into)]
    reveal: Signal<Option<&'static str>>,
    on_turn: Callback<Turn>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let presentation = Presentation::get();
    host::capture_keys(move |event| {
        if event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        if event.key() == "Escape" {
            presentation.toggle();
        } else if let Some(turn) = turn_of(&event.key(), host::is_typing()) {
            event.prevent_default();
            event.stop_propagation();
            // Or letting go of the space bar would press the button that has the focus.
            host::blur();
            on_turn.run(turn);
        }
    });
    view! {
        <div class="actions slide-bar" role="group" aria-label="Slides">
            <button aria-label="Previous slide" on:click=move |_| on_turn.run(Turn::Back)>
                "‹"
            </button>
            <button aria-label="Next slide" on:click=move |_| on_turn.run(Turn::Forward)>
                "›"
            </button>
            <span class="note" aria-live="polite">
                {place}
            </span>
            {children.map(|children| children())}
            <button
                title="Or press T"
                hidden=move || reveal.get().is_none()
                on:click=move |_| on_turn.run(Turn::Reveal)
            >
                {reveal}
            </button>
            <button title="Or press Escape" on:click=move |_| presentation.toggle()>
                "Stop presenting"
            </button>
        </div>
    }
}

/// Text beside a slide's chart. While presenting, its type is as large as lets it all fit.
#[component]
pub fn SlideText(children: Children) -> impl IntoView {
    const LARGEST: u8 = 42;
    const SMALLEST: u8 = 22;
    let presentation = Presentation::get();
    let text = NodeRef::<leptos::html::Div>::new();
    let size = leptos_use::use_element_size(text);
    Effect::new(move |_| {
        size.height.track();
        presentation.scale.track();
        let text = text.get()?;
        let style = web_sys::HtmlElement::style(&text);
        let pane = text.parent_element()?;
        style.remove_property("font-size").ok()?;
        for half_pixels in (SMALLEST..=LARGEST).rev().filter(|_| presentation.on.get()) {
            style.set_property("font-size", &format!("{}px", f64::from(half_pixels) / 2.0)).ok()?;
            if pane.scroll_height() <= pane.client_height() {
                break;
            }
        }
        Some(())
    });
    view! {
        <div class="prose" node_ref=text>
            {children()}
        </div>
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clicker_turns_even_from_a_field_where_the_arrows_do_not() {
        assert_eq!(
            ["PageDown", "ArrowRight", " "].map(|key| turn_of(key, false)),
            [Some(Turn::Forward); 3]
        );
        assert_eq!(
            ["PageUp", "ArrowLeft", "t"].map(|key| turn_of(key, true)),
            [Some(Turn::Back), None, None]
        );
    }
}
