//! Tells one drag, or one held key, from the next.

use super::now;
use leptos::prelude::*;
use std::cell::Cell;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

thread_local! {
    static COUNT: Cell<u64> = const { Cell::new(0) };
    static IS_PRESSED: Cell<bool> = const { Cell::new(false) };
}

/// Listens for as long as the page lives, and before any control hears of the same event.
pub fn listen() {
    let listener = Closure::<dyn Fn(Event)>::new(|event: Event| {
        let kind = event.type_();
        // A slider reports a change at each step of a held key.
        let is_entry = kind == "change"
            && !event_target::<Element>(&event).matches("[type=range]").unwrap_or(false);
        if kind == "pointerdown" || is_entry {
            COUNT.set(COUNT.get() + 1);
        }
        if kind != "change" {
            IS_PRESSED.set(kind == "pointerdown");
        }
    })
    .into_js_value();
    for kind in ["pointerdown", "pointerup", "pointercancel", "change"] {
        let _ = window().add_event_listener_with_callback_and_bool(
            kind,
            listener.unchecked_ref(),
            true,
        );
    }
}

/// A moment of the user's moving one control.
#[derive(Clone)]
pub struct Gesture {
    control: String,
    count: u64,
    is_pressed: bool,
    time: f64,
}

impl Gesture {
    pub fn on(control: &str) -> Self {
        Self {
            control: control.into(),
            count: COUNT.get(),
            is_pressed: IS_PRESSED.get(),
            time: now(),
        }
    }

    /// A drag goes on however slow it is, and keys for as long as they follow quickly.
    pub fn continues(&self, earlier: &Self) -> bool {
        const PAUSE_MS: f64 = 700.0;
        self.control == earlier.control
            && self.count == earlier.count
            && (self.is_pressed || self.time - earlier.time < PAUSE_MS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_drag_is_one_gesture_and_slow_keys_are_not() {
        let at =
            |time, count, is_pressed| Gesture { control: "/seed".into(), count, is_pressed, time };
        assert!(at(5000.0, 1, true).continues(&at(0.0, 1, true)));
        assert!(at(100.0, 1, false).continues(&at(0.0, 1, false)));
        assert!(!at(5000.0, 1, false).continues(&at(0.0, 1, false)));
        assert!(!at(100.0, 2, true).continues(&at(0.0, 1, true)));
    }
}
