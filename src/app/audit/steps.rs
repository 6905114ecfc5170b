//! The controls of a check, as four steps.

use super::columns::{Columns, Forms, interest, reference};
use super::desk::Desk;
use crate::app::controls::{NumberField, Select};
use crate::app::dropzone;
use crate::app::memo::memo;
use crate::app::state::address;
use crate::audit::{Audit, Holds, Settings, propose};
use crate::classroom::Brief;
use crate::data::examples::EXAMPLES;
use crate::data::simulate::World;
use crate::data::source::Data;
use crate::experiment::describe;
use crate::format::upper_first;
use crate::setting::Setting;
use crate::words::{counted, key_of, listed, shortened};
use itertools::Itertools;
use leptos::prelude::*;

const HOLDS: [(Holds, &str, &str); 4] = [
    (Holds::Returns, "Returns of strategies", "or their equity curves"),
    (Holds::Positions, "Positions", "with the asset that they trade"),
    (Holds::Forecasts, "Forecasts", "with what happened"),
    (Holds::Rules, "A price", "to try many rules on"),
];

/// Rules on a generated world or an example, by its name.
pub fn mining(name: &str) -> Audit {
    match World::usual(name) {
        Some(world) => {
            let settings = Settings {
                rules: Some(propose::USUAL_RULES),
                asset: Some("price".into()),
                ..Settings::default()
            };
            Audit::new(Data { generate: Some(world), ..Data::default() }, settings)
        }
        None => {
            Audit::new(Data { example: Some(name.into()), ..Data::default() }, Settings::default())
        }
    }
}

fn step(number: usize, title: &'static str, contents: AnyView) -> impl IntoView {
    view! {
        <section class="step" aria-label=title>
            <h2>
                <span class="number">{number}</span>
                {title}
            </h2>
            <div class="stacked">{contents}</div>
        </section>
    }
}

/// `usual` shows while the setting is left out.
fn number(setting: Setting, usual: impl Fn() -> Option<usize> + Send + Sync + 'static) -> AnyView {
    let desk = Desk::get();
    let value = memo(move || {
        let own = serde_json::json!(desk.audit()?.settings)[setting.key].as_f64();
        own.or_else(|| usual().map(|usual| usual as f64))
    });
    view! {
        <label class="field">
            <span>{setting.label}</span>
            <NumberField
                setting
                value
                on_change=move |value| desk.set(&format!("/audit/{}", setting.key), value)
            />
        </label>
        <p class="help">{setting.help}</p>
    }
    .into_any()
}

#[component]
pub fn Steps(reviewing: RwSignal<bool>) -> impl IntoView {
    let desk = Desk::get();
    let holds = memo(move || desk.audit()?.holds());
    let later = move || {
        let holds = holds.get()?;
        let tried = move || Some(desk.auditor.audited.get()?.findings.tried);
        let against = match holds {
            Holds::Returns => [reference(holds, "Benchmark"), interest()].into_any(),
            Holds::Positions | Holds::Rules => [reference(holds, "Asset"), number(Settings::COST, || Some(0)), number(Settings::LAG, || Some(1))].into_any(),
            Holds::Forecasts => [reference(holds, "Outcome"), number(Settings::HORIZON, || Some(1))].into_any(),
            Holds::Runs => view! {
                <p class="note">
                    "Each is set against holding its own mean position, or against the best baseline if the target is a level."
                </p>
            }.into_any(),
        };
        let count = if holds == Holds::Rules {
            number(Settings::RULES, || None)
        } else {
            number(Settings::TRIED, tried)
        };
        Some(view! {
            {step(2, "What does it hold?", view! { <Contents holds /> }.into_any())}
            {step(
                3,
                if holds == Holds::Forecasts {
                    "What did they forecast?"
                } else {
                    "What should it beat?"
                },
                against,
            )}
            {step(4, "How many did you try?", count)}
            <details class="step">
                <summary>"More"</summary>
                <div class="stacked">
                    {matches!(holds, Holds::Returns | Holds::Positions | Holds::Rules)
                        .then(|| view! { <Forms holds /> })} {number(Settings::BLOCK, || None)}
                    {number(
                        Settings::RESAMPLES,
                        || Some(crate::score::accuracy::Draws::USUAL_RESAMPLES),
                    )}
                </div>
            </details>
        })
    };
    view! {
        {step(1, "Your file", view! { <Source reviewing /> }.into_any())}
        {later}
    }
}

#[component]
fn Source(reviewing: RwSignal<bool>) -> impl IntoView {
    let desk = Desk::get();
    let name = move || {
        desk.audit().map(|audit| view! { <b class="source">{describe::source(&audit.data)}</b> })
    };
    let extent = move || {
        let summary = desk.summary.get()?;
        let text = format!(
            "{}, {}, {}. ",
            upper_first(&key_of(&summary.frequency)),
            summary.range,
            counted(summary.columns.len(), "column")
        );
        Some(view! {
            <p class="note">
                {text}<button class="link" on:click=move |_| reviewing.set(true)>
                    "Check the reading"
                </button>
            </p>
        })
    };
    let world = move || {
        let world = desk.audit()?.data.generate.clone()?;
        let reseed = move |_| desk.change(|audit| audit.seed = audit.seed.wrapping_add(1));
        Some(view! {
            <p class="note">
                {world.predictable()}" "<button class="link" on:click=reseed>
                    "Another world"
                </button>
            </p>
        })
    };
    let worlds = ["random-walk", "ar", "volatile"]
        .into_iter()
        .filter_map(World::usual)
        .map(|world| (world.kind().name, world.kind().label));
    let examples = EXAMPLES
        .iter()
        .filter(|example| example.name.starts_with("fx"))
        .map(|example| (example.name, example.label));
    let choices = worlds
        .chain(examples)
        .map(|(name, label)| (name.to_owned(), label.to_owned()))
        .collect_vec();
    view! {
        {name}
        {extent}
        {world}
        <button on:click=|_| dropzone::choose_files()>"Open a file…"</button>
        <Select
            label="Mine rules on"
            bare=true
            acts=true
            choices
            value="Or try many rules on…".to_owned()
            on_change=move |name: String| desk.turn_to(Ok(mining(&name)))
        />
    }
}

#[component]
fn Contents(holds: Holds) -> impl IntoView {
    let desk = Desk::get();
    let of_lab = move || {
        let audit = desk.audit()?;
        let experiment = crate::experiment::Experiment { seed: audit.seed, ..audit.lab.clone()? };
        let what = match &audit.settings.candidates {
            Some(run) => format!("The candidates of run {}. ", crate::words::isolated(run)),
            None => format!("The lab's {}. ", counted(experiment.runs.len(), "run")),
        };
        Some(view! {
            <p>
                {what}
                <a href=address::fragment(&experiment, &Brief::default())>"Open in the lab"</a>
            </p>
        })
    };
    let option = move |(own, title, help): (Holds, &'static str, &'static str)| {
        let choose = move |_| {
            let Some(summary) = desk.summary.get_untracked().filter(|_| own != holds) else {
                return;
            };
            desk.change(|audit| {
                audit.settings = Settings {
                    tried: audit.settings.tried.filter(|_| own != Holds::Rules),
                    ..propose::settings(&summary, own)
                }
            });
        };
        let note = move || {
            let names = desk
                .audit()
                .map(|audit| listed(audit.settings.listed()))
                .filter(|names| own == holds && !names.is_empty());
            names.map_or(help.into(), |names| {
                if names == "*" { "Every other column".into() } else { shortened(&names, 80) }
            })
        };
        let is_offered = move || own == holds || desk.summary.read().is_some();
        view! {
            <button
                class="option"
                aria-pressed=(own == holds).to_string()
                hidden=move || !is_offered()
                on:click=choose
            >
                {title}
                <small>{note}</small>
            </button>
        }
    };
    view! {
        {of_lab}
        {(holds != Holds::Runs).then(|| HOLDS.map(option))}
        {(!matches!(holds, Holds::Runs | Holds::Rules)).then(Columns)}
    }
}
