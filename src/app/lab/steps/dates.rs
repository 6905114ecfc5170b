//! Settings that are dates.

use crate::app::fields::Problem;
use crate::app::state::Lab;
use leptos::prelude::*;

/// The date at `path` in the experiment. Left blank, it is what the `usual` words say.
#[component]
pub fn DateField(
    label: &'static str,
    #[prop(into)] path: String,
    usual: &'static str,
) -> impl IntoView {
    let draft = Lab::get().draft;
    let path = StoredValue::new(path);
    let value = move || draft.setting(&path.read_value()).as_str().unwrap_or_default().to_owned();
    let enter = move |event| {
        let text = event_target_value(&event);
        draft.set_setting(&path.get_value(), Some(text.trim()).filter(|text| !text.is_empty()));
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <input
                type="text"
                size="12"
                placeholder=usual
                title="Such as 1965, 1965-01 or 1965-01-31"
                prop:value=value
                on:change=enter
            />
        </label>
        <Problem at=path.get_value() />
    }
}

#[component]
pub fn Dates() -> impl IntoView {
    view! {
        <DateField label="From" path="/data/from" usual="the start" />
        <DateField label="To" path="/data/to" usual="the end" />
        <p class="help">
            "Such as 1965 or 1965-01. Features may look before From. No run sees anything after To."
        </p>
    }
}
