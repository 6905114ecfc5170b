//! New columns from formulas, each tried out while it is typed.

use crate::app::charts::sketch;
use crate::app::fields::Problem;
use crate::app::intake::Intake;
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::data::summary::Profile;
use crate::refusal::Result;
use crate::sample::formula::{self, completions};
use crate::words::{counted, quoted};
use crate::worker::tasks::TryFormula;
use leptos::prelude::*;

/// What became of one name and text.
struct Trial {
    of: (String, String),
    column: Result<Profile>,
}

#[component]
pub fn Formulas() -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let (name, text) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let input = NodeRef::<leptos::html::Input>::new();
    let formulas = memo(move || lab.draft.get().data.derive.clone());
    let typed = move || (name.read().trim().to_owned(), text.read().trim().to_owned());
    let trial = lab.results.follow(move || {
        let of = Some(typed()).filter(|(_, text)| !text.is_empty())?;
        let task = TryFormula { name: of.0.clone(), text: of.1.clone() };
        let column = lab.shown()?.engine().with_all_columns().detail(&task);
        Some(async move { Ok(Trial { of, column: column.await }) })
    });
    let current = move || trial.get().filter(|trial| trial.of == typed());
    let is_ready =
        move || current().is_some_and(|trial| trial.column.is_ok() && !trial.of.0.is_empty());
    let set = move |name: String, text: Option<String>| {
        let change = |data: &mut crate::data::source::Data| match text {
            Some(text) => drop(data.derive.insert(name, text)),
            None => drop(data.derive.remove(&name)),
        };
        if lab.draft.peek().data.generate.is_some() {
            lab.draft.update(|experiment| change(&mut experiment.data))
        } else {
            intake.update(change)
        }
    };
    let add = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        if is_ready() {
            let (own, formula) = typed();
            set(own, Some(formula));
            name.set(String::new());
            text.set(String::new());
        }
    };
    let entry = move |(own, formula): (String, String)| {
        let pair = StoredValue::new((own.clone(), formula.clone()));
        let is_used = move || {
            let own = pair.get_value().0;
            lab.draft.get().columns().any(|name| *name == own)
                || formulas.read().values().any(|text| formula::reads(text, &own))
        };
        let edit = move |_| {
            name.set(pair.get_value().0);
            text.set(pair.get_value().1);
        };
        view! {
            <li>
                <button class="link name" title="Change it" on:click=edit>
                    {format!("{own} = {formula}")}
                </button>
                <button
                    class="remove"
                    aria-label=format!("Remove {own}")
                    hidden=is_used
                    on:click=move |_| set(pair.get_value().0, None)
                >
                    "×"
                </button>
            </li>
        }
    };
    let offers = move || {
        let summary = lab.results.summary.get()?;
        let offer = |(word, completed): (String, String)| {
            let take = move |_| {
                text.set(completed.clone());
                let _ = input.get().map(|input| input.focus());
            };
            view! {
                <button type="button" on:click=take>
                    {word}
                </button>
            }
        };
        let names = summary.columns.iter().map(|column| column.name.as_str());
        Some(completions(&text.read(), names).into_iter().map(offer).collect_view())
    };
    let preview = move || {
        Some(match &current()?.column {
            Ok(column) => {
                let hint = name.read().trim().is_empty().then_some(" Give it a name.");
                view! {
                    <p class="note">
                        {sketch(&column.sketch)}<br />
                        {format!("{}, {}.", counted(column.values, "value"), column.range)}{hint}
                    </p>
                }
                .into_any()
            }
            Err(refusal) => view! { <p class="warning">{refusal.message.clone()}</p> }.into_any(),
        })
    };
    let verb = move || match formulas.read().contains_key(&typed().0) {
        true => format!("Change {}", quoted(&typed().0)),
        false => "Add the column".into(),
    };
    view! {
        <ul class="uploads">{move || formulas.get().into_iter().map(entry).collect_view()}</ul>
        <form class="stacked formula" on:submit=add>
            <label class="field">
                <span>"New column"</span>
                <input type="text" size="12" placeholder="its name" bind:value=name />
            </label>
            <input
                type="text"
                aria-label="Its formula"
                placeholder="such as log(x) - lag(y, 1)"
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                node_ref=input
                bind:value=text
            />
            <div class="actions" role="group" aria-label="Completions">
                {offers}
            </div>
            <div role="status">{preview}</div>
            <button type="submit" disabled=move || !is_ready()>
                {verb}
            </button>
        </form>
        <p class="help">
            "Use + - * / ^, comparisons, log, exp, abs and sqrt, and lag, mean, sum and sd with a number of periods, as in lag(x, 1)."
        </p>
        <Problem at="/data/derive" />
    }
}
