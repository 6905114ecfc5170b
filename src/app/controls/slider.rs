use crate::setting::{Scale, Setting};
use leptos::prelude::*;
use serde_json::Value;
use wasm_bindgen::JsCast;

/// A slider, a number field and a line of help. `on_change` gets whatever was typed, to accept or
/// refuse.
#[component]
pub fn Slider(
    setting: Setting,
    /// `None` leaves the field blank.
    #[prop(into)]
    value: Signal<Option<f64>>,
    #[prop(into)] on_change: Callback<(Value,)>,
    /// The most that makes sense for this data.
    #[prop(into, default = f64::INFINITY.into())]
    most: Signal<f64>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    type Mapping = fn(f64) -> f64;
    let (to_track, from_track, least, step): (Mapping, Mapping, f64, f64) = match setting.scale {
        Scale::Whole => (|value| value, f64::round, setting.least, 1.0),
        Scale::Step(step) => (|value| value, |position| position, setting.least, step),
        Scale::Ratio(least) => (
            f64::log10,
            |position| format!("{:.1e}", 10_f64.powf(position)).parse().unwrap_or(1.0),
            least,
            0.1,
        ),
    };
    let end =
        move || to_track(setting.usual_most.min(most.get()).max(value.get().unwrap_or(least)));
    let slide = move |event| {
        if let Ok(position) = event_target_value(&event).parse() {
            on_change.run((setting.json(from_track(position)),));
        }
    };
    view! {
        <div class=format!("slider {}", setting.key)>
            <span class="name">{setting.label}</span>
            <input
                type="range"
                aria-label=format!("{} slider", setting.label)
                min=to_track(least)
                max=end
                step=step
                style=move || {
                    format!(
                        "--filled:{}%",
                        100.0
                            * (to_track(value.get().unwrap_or(least).max(least)) - to_track(least))
                            / (end() - to_track(least)).max(1e-9),
                    )
                }
                prop:value=move || {
                    end();
                    to_track(value.get().unwrap_or(least).max(least)).to_string()
                }
                on:input=slide
            />
            <NumberField setting value on_change />
            <p class="help">
                <span class="about">{setting.help}</span>
                {children.map(|children| children())}
            </p>
        </div>
    }
}

/// `on_change` gets whatever was typed, to accept or refuse.
#[component]
pub fn NumberField(
    setting: Setting,
    #[prop(into)] value: Signal<Option<f64>>,
    #[prop(into)] on_change: Callback<(Value,)>,
) -> impl IntoView {
    // A number that is refused springs back, so the field always holds what the results are of.
    let entered = Trigger::new();
    let number = move || {
        entered.track();
        value.get().map(|value| value.to_string()).unwrap_or_default()
    };
    let enter = move |event: web_sys::Event| {
        let text = event_target_value(&event);
        entered.notify();
        on_change.run((text.parse().map_or(Value::Null, |number| setting.json(number)),));
    };
    // The browser's own undo changes the number without entering it.
    let follow_undo = move |event: web_sys::Event| {
        let input = event.dyn_ref::<web_sys::InputEvent>();
        if input.is_some_and(|input| input.input_type().starts_with("history")) {
            enter(event);
        }
    };
    view! {
        <input
            type="number"
            aria-label=setting.label
            step=if setting.scale == Scale::Whole { "1" } else { "any" }
            placeholder="auto"
            prop:value=number
            on:change=enter
            on:input=follow_undo
        />
    }
}
