//! The edges of the chosen split, which move by pointer, touch and keyboard.

use super::{Ruler, Scene};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::split::{Split, Splitter};
use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;
use std::sync::Arc;

/// An edge lies at `origin + slope × value`, so the value follows from where it is dragged to.
#[derive(Clone, Copy, PartialEq)]
struct Edge {
    origin: f64,
    slope: f64,
    value: usize,
    least: usize,
    /// Beyond this, the chosen split would cease to exist.
    most: usize,
}

impl Edge {
    fn of(key: &str, scene: &Scene, split: &Split, chosen: usize) -> Option<Self> {
        let span = &scene.layout.span;
        let purge = scene.splits.purge();
        let test = split.test.stretches().first()?;
        let edge = |origin: usize, slope: f64, value: usize, most: usize| {
            let least = usize::from(key == "train" || key == "test");
            Some(Self { origin: origin as f64 - 0.5, slope, value, least, most: most.max(least) })
        };
        let first = scene.splits.get(0).test.hull().start;
        let after = span.end.saturating_sub(test.start + 1);
        match (&scene.run.split, key) {
            (Splitter::WalkForward(walk), "train") => {
                let train = if walk.anchored { first - purge - span.start } else { walk.train };
                edge(first - purge - train + chosen * walk.test, 1.0, train, train + after)
            }
            (Splitter::WalkForward(_), "purge") => {
                edge(test.start.checked_sub(purge)?, 1.0, purge, purge + after)
            }
            (Splitter::WalkForward(walk), "test") => edge(
                first,
                chosen as f64 + 1.0,
                walk.test,
                (span.end - first - 1).checked_div(chosen).unwrap_or(span.end - first),
            ),
            (Splitter::Holdout(holdout), "test") => {
                edge(span.end, -1.0, holdout.test, span.len() - purge - 1)
            }
            (Splitter::Shuffled(_), _) => None,
            (_, "purge") if test.start > span.start => {
                edge(test.start, -1.0, purge, test.start - span.start - 1)
            }
            (_, "purge") => edge(test.end, 1.0, purge, span.end.saturating_sub(test.end + 1)),
            (splitter, "embargo") if splitter.has_embargo() && test.end + purge < span.end => {
                edge(test.end + purge, 1.0, scene.run.split.embargo(), span.end - test.end - purge)
            }
            _ => None,
        }
    }
}

#[component]
pub fn Handles(
    scene: Signal<Option<Arc<Scene>>>,
    ruler: Signal<Option<Ruler>>,
    split: Signal<Split>,
    chosen: Signal<usize>,
    holder: NodeRef<Div>,
) -> impl IntoView {
    let lab = Lab::get();
    // Each has a height of its own, because with no purge two edges coincide.
    let handle = move |(key, label, height): (&'static str, &'static str, f64)| {
        let edge = memo(move || Edge::of(key, &*scene.get()?, &split.read(), chosen.get()));
        let x = move || {
            ruler.get().zip(edge.get()).map(|(ruler, edge)| {
                ruler.x(ruler.extent.clamp(edge.origin + edge.slope * edge.value as f64))
            })
        };
        let set = move |value: f64| {
            let edge = edge.get_untracked()?;
            let scene = scene.get_untracked()?;
            lab.focus.split.set(Some(chosen.get_untracked()));
            let value = (value.round() as usize).clamp(edge.least, edge.most.max(edge.value));
            // A click that moves nothing must not fix a purge that follows the horizon.
            if value != edge.value {
                let follows = key == "purge" && value == scene.layout.reach.overlap();
                let pointer = format!("/runs/{}/split/{key}", untrack(|| lab.run()));
                lab.draft.set_setting(&pointer, (!follows).then_some(value));
            }
            Some(())
        };
        // How far from the edge it was grabbed.
        let grip = StoredValue::new(None::<f64>);
        let across = move |event: &PointerEvent| {
            Some(crate::app::host::pointer_in(&*holder.get_untracked()?, event)[0])
        };
        let grab = move |event: PointerEvent| {
            let _ =
                event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
            grip.set_value(across(&event).zip(untrack(x)).map(|(pointer, edge)| pointer - edge));
        };
        let drag = move |event: PointerEvent| {
            let grip = grip.get_value()?;
            let edge = edge.get_untracked()?;
            set((ruler.get_untracked()?.period(across(&event)? - grip) - edge.origin) / edge.slope)
        };
        let press = move |event: KeyboardEvent| {
            let edge = edge.get_untracked()?;
            let change = match event.key().as_str() {
                "ArrowRight" => edge.slope.signum(),
                "ArrowLeft" => -edge.slope.signum(),
                "ArrowUp" => 1.0,
                "ArrowDown" => -1.0,
                "PageUp" => 10.0,
                "PageDown" => -10.0,
                "Home" => f64::MIN,
                "End" => f64::MAX,
                _ => return None,
            };
            event.prevent_default();
            set(edge.value as f64 + change)
        };
        // An anchored window grows, so the setting is the length of its first.
        let grows = move || {
            scene.get().is_some_and(
                |scene| matches!(&scene.run.split, Splitter::WalkForward(walk) if walk.anchored),
            )
        };
        let name = move || if key == "train" && grows() { "First train" } else { label };
        let number = move |part: fn(Edge) -> usize| move || edge.get().map(part);
        view! {
            <div
                class=format!("handle {key}")
                class:flipped=move || {
                    x().zip(ruler.get()).is_some_and(|(x, ruler)| x > ruler.width - 90.0)
                }
                role="slider"
                tabindex="0"
                aria-label=format!("{label} edge")
                aria-valuenow=number(|edge| edge.value)
                aria-valuemin=number(|edge| edge.least)
                aria-valuemax=number(|edge| edge.most.max(edge.value))
                hidden=move || x().is_none()
                style=move || {
                    format!(
                        "left:{}px;top:{}px",
                        x().unwrap_or(0.0),
                        height * ruler.get().map_or(0.0, |ruler| ruler.series),
                    )
                }
                on:pointerdown=grab
                on:mousedown=press_without_selecting
                on:pointermove=move |event| drag(event).unwrap_or(())
                on:lostpointercapture=move |_| grip.set_value(None)
                on:keydown=move |event| press(event).unwrap_or(())
            >
                <span>{name}" "{number(|edge| edge.value)}</span>
            </div>
        }
    };
    [
        ("train", "Train", 0.24),
        ("embargo", "Embargo", 0.24),
        ("purge", "Purge", 0.53),
        ("test", "Test", 0.82),
    ]
    .map(handle)
}

/// Safari would select the text that a drag passes over.
fn press_without_selecting(event: web_sys::MouseEvent) {
    event.prevent_default();
    if let Ok(Some(handle)) = event_target::<web_sys::Element>(&event).closest(".handle") {
        let _ = wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(handle).focus();
    }
}
