//! The controls that say which columns a check reads, and as what.

use super::desk::Desk;
use crate::app::controls::{Select, Switch};
use crate::app::memo::memo;
use crate::audit::{Holds, propose};
use crate::words::fits_pattern;
use itertools::Itertools;
use leptos::prelude::*;

/// Which of the file's columns are checked.
#[component]
pub fn Columns() -> impl IntoView {
    const MOST_LISTED: usize = 60;
    let desk = Desk::get();
    let is_chosen = move |name: &str| {
        desk.audit().is_some_and(|audit| {
            let settings = &audit.settings;
            settings.reference().is_none_or(|own| own != name)
                && settings.listed().iter().any(|pattern| fits_pattern(name, pattern))
        })
    };
    let list = move |names: Vec<String>| {
        if !names.is_empty() {
            desk.change(|audit| audit.settings.list(names));
        }
    };
    let switch = move |name: String| {
        let own = StoredValue::new(name.clone());
        let toggle = move |on: bool| {
            let (Some(summary), Some(audit)) =
                (desk.summary.get_untracked(), untrack(|| desk.audit()))
            else {
                return;
            };
            let names = summary.columns.iter().map(|column| column.name.as_str());
            let chosen = names.filter(|&name| {
                if *own.read_value() == name { on } else { untrack(|| is_chosen(name)) }
            });
            list(propose::patterns(&summary, &chosen.collect_vec(), audit.settings.reference()));
        };
        view! {
            <Switch
                label=name
                on=Signal::derive(move || is_chosen(&own.read_value()))
                on_change=toggle
            />
        }
    };
    let names = memo(move || {
        let (summary, audit) = (desk.summary.get()?, desk.audit()?);
        let names = summary.columns.iter().map(|column| column.name.clone());
        Some(
            names
                .filter(|name| Some(name) != audit.settings.reference())
                .take(MOST_LISTED)
                .collect_vec(),
        )
    });
    let typed = move |event| {
        list(
            event_target_value(&event)
                .split(',')
                .map(|name| name.trim().to_owned())
                .filter(|name| !name.is_empty())
                .collect(),
        )
    };
    view! {
        <details>
            <summary>"Choose the columns"</summary>
            <div class="stacked">
                <input
                    type="text"
                    aria-label="Columns"
                    prop:value=move || {
                        desk.audit()
                            .map(|audit| audit.settings.listed().join(", "))
                            .unwrap_or_default()
                    }
                    on:change=typed
                />
                <p class="help">"Names with commas between them, or patterns such as ma_*."</p>
                {move || names.get().into_iter().flatten().map(switch).collect_view()}
            </div>
        </details>
    }
}

/// The benchmark, the asset or the outcome.
pub fn reference(holds: Holds, label: &'static str) -> AnyView {
    const MOST_LISTED: usize = 1000;
    let desk = Desk::get();
    let value = memo(move || {
        desk.audit().and_then(|audit| audit.settings.reference().cloned()).unwrap_or_default()
    });
    let choices = Signal::derive(move || {
        let names = desk
            .summary
            .get()
            .map(|summary| summary.columns.iter().map(|column| column.name.clone()).collect_vec())
            .unwrap_or_default();
        // In a very wide file, a benchmark stands at one end.
        let is_listed = |place: usize| place < MOST_LISTED || place + 20 >= names.len();
        let none = (holds == Holds::Returns).then(|| (String::new(), "Nothing".to_owned()));
        none.into_iter()
            .chain(
                names
                    .iter()
                    .enumerate()
                    .filter(|&(place, _)| is_listed(place))
                    .map(|(_, name)| (name.clone(), name.clone())),
            )
            .collect_vec()
    });
    let choose = move |name: String| {
        let Some(summary) = desk.summary.get_untracked() else { return };
        desk.change(|audit| {
            propose::set_against(
                &summary,
                holds,
                &mut audit.settings,
                Some(name).filter(|name| !name.is_empty()),
            )
        });
    };
    view! { <Select label choices value on_change=choose /> }.into_any()
}

#[component]
pub fn Forms(holds: Holds) -> impl IntoView {
    let desk = Desk::get();
    let choices = [("", "Worked out"), ("false", "Returns"), ("true", "Prices or running totals")]
        .map(|(key, label)| (key.to_owned(), label.to_owned()))
        .to_vec();
    let value = memo(move || {
        desk.audit()
            .and_then(|audit| audit.settings.curves)
            .map(|are| are.to_string())
            .unwrap_or_default()
    });
    let label = if holds == Holds::Returns { "The columns hold" } else { "The asset holds" };
    view! {
        <Select
            label
            choices
            value
            on_change=move |key: String| {
                desk.change(|audit| audit.settings.curves = key.parse().ok())
            }
        />
    }
}

/// Only where a column of interest was found, so that it can be left in.
pub fn interest() -> AnyView {
    let desk = Desk::get();
    let found = memo(move || propose::settings(&*desk.summary.get()?, Holds::Returns).risk_free);
    let on = memo(move || desk.audit().is_some_and(|audit| audit.settings.risk_free.is_some()));
    let set =
        move |on: bool| desk.set("/audit/risk_free", serde_json::json!(found.get().filter(|_| on)));
    view! {
        <Show when=move || found.read().is_some()>
            <Switch label="Take interest off first" on on_change=set />
        </Show>
    }
    .into_any()
}
