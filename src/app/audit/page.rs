//! The page: its welcome, its findings, its report and its exports.

use super::desk::Desk;
use super::findings::{AllFindings, Verdict};
use super::steps::{Steps, mining};
use crate::app::charts::Stamp;
use crate::app::controls::{Menu, menu_item};
use crate::app::dropzone::{self, FileInput};
use crate::app::file_reading::FileReading;
use crate::app::header::{CopyLink, Header};
use crate::app::host::{self, busy, failure, site};
use crate::app::memo::memo;
use crate::audit::Settings;
use crate::experiment::describe::Entry;
use crate::export::{Table, audit_table};
use crate::judge::Finding;
use crate::refusal::{Fix, Refusal};
use crate::words::key_of;
use leptos::prelude::*;

#[component]
pub fn CheckPage() -> impl IntoView {
    let desk = Desk::provide();
    let auditor = desk.auditor;
    let leaks =
        move || auditor.audited.get().is_some_and(|own| own.findings.finding == Finding::Leak);
    provide_context(Stamp(Signal::derive(move || {
        if leaks() { " ⚠ Looks ahead".into() } else { String::new() }
    })));
    let reviewing = RwSignal::new(false);
    let reporting = RwSignal::new(false);
    let has_audit = memo(move || desk.audit().is_some());
    let link = Signal::derive(move || {
        site::link_to(&desk.audit().map_or("#/check".into(), |audit| audit.fragment()))
    });
    let is_unread =
        memo(move || auditor.files.get().is_some_and(|files| files.loaded.outcome.is_err()));
    let results = move || match (has_audit.get(), reporting.get()) {
        (false, _) => view! {
            <Problem />
            <Welcome />
        }
        .into_any(),
        (true, true) => view! { <Report link reporting /> }.into_any(),
        (true, false) => view! {
            <Verdict auditor />
            <Problem />
            <Show when=move || reviewing.get() || is_unread.get()>
                <Review reviewing />
            </Show>
            <AllFindings auditor unfolded=false />
        }
        .into_any(),
    };
    view! {
        <Header title="Check a backtest".into()>
            <Exports reporting />
            <CopyLink link />
        </Header>
        <main
            class="lab check"
            class:wide=move || reporting.get() && has_audit.get()
            aria-busy=busy::page_is_busy()
        >
            <section class="results" aria-label="Results">
                {results}
            </section>
            <section
                class="steps"
                aria-label="Settings"
                hidden=move || reporting.get() && has_audit.get()
            >
                <Steps reviewing />
            </section>
            <FileInput on_open=Callback::new(move |files| desk.open(files)) />
        </main>
    }
}

#[component]
fn Welcome() -> impl IntoView {
    view! {
        <div class="prose welcome">
            <h1>"Is your backtest's skill real?"</h1>
            <p>
                "Drop a CSV or a workbook here. Nothing is fitted: your numbers are judged as they are, and they stay in this browser. It can hold:"
            </p>
            <ul>
                <li>
                    <b>"Returns"</b>
                    " or equity curves, of one strategy or thousands, and perhaps a benchmark."
                </li>
                <li>
                    <b>"Positions"</b>
                    ", with the price or the return of the asset that they trade."
                </li>
                <li>
                    <b>"Forecasts"</b>
                    " of one model or several, with what happened."
                </li>
            </ul>
            <div class="actions">
                <button class="primary" on:click=|_| dropzone::choose_files()>
                    "Choose a file…"
                </button>
                <a class="button" href=mining("random-walk").fragment()>
                    "Try 1,000 rules on a coin toss"
                </a>
            </div>
        </div>
    }
}

#[component]
fn Problem() -> impl IntoView {
    let desk = Desk::get();
    move || {
        let Refusal { message, path, fixes } =
            desk.refusal.get().filter(|refusal| failure::latest().as_ref() != Some(refusal))?;
        let button = |fix: Fix| {
            let label = fix.label.clone();
            view! {
                <button class="link" on:click=move |_| desk.set(&fix.path, fix.value())>
                    {label}
                </button>
            }
        };
        let open = path.ends_with("/file").then(|| {
            view! {
                <button class="link" on:click=|_| dropzone::choose_files()>
                    "Open the file…"
                </button>
            }
        });
        let alert = NodeRef::<leptos::html::Div>::new();
        Effect::new(move |_| alert.get().map(|alert| host::bring_into_view(&alert)));
        Some(view! {
            <div class="problem" role="alert" node_ref=alert>
                <span>{message}</span>
                {open}
                {fixes.into_iter().map(button).collect_view()}
            </div>
        })
    }
}

#[component]
fn Review(reviewing: RwSignal<bool>) -> impl IntoView {
    let desk = Desk::get();
    let unfolded = RwSignal::new(false);
    let readings = move || {
        let (files, audit) = (desk.auditor.files.get()?, untrack(|| desk.audit())?);
        let all = audit.data.files().into_iter().zip(&files.loaded.readings).enumerate().map(
            |(index, ((_, choices), reading))| {
                let on_change =
                    Callback::new(move |new| desk.change(|audit| audit.read_as(index, new)));
                let on_table = Callback::new(move |(member, sheet)| {
                    desk.change(|audit| {
                        audit.data =
                            audit.data.clone().with_table(index, member, sheet, std::iter::empty());
                        audit.settings = Settings::default();
                    });
                });
                view! {
                    <FileReading
                        choices=choices.clone()
                        reading=reading.clone()
                        unfolded
                        on_change
                        on_table
                    />
                }
            },
        );
        Some(all.collect_view())
    };
    view! {
        <section
            class="card review"
            aria-label="How the data was read"
            node_ref=host::shown_section()
        >
            <header>
                <h2>"How the data was read"</h2>
                <button hidden=move || !reviewing.get() on:click=move |_| reviewing.set(false)>
                    "Looks right"
                </button>
            </header>
            {readings}
        </section>
    }
}

#[component]
fn Report(link: Signal<String>, reporting: RwSignal<bool>) -> impl IntoView {
    let auditor = Desk::get().auditor;
    let entry = |Entry { heading, text }| {
        view! {
            <dt>{heading}</dt>
            <dd>{text}</dd>
        }
    };
    view! {
        <div class="actions screen">
            <button
                class="primary"
                disabled=move || !auditor.standing.read().is_current()
                on:click=|_| drop(window().print())
            >
                "Print"
            </button>
            <button on:click=move |_| reporting.set(false)>"Back to the check"</button>
        </div>
        <Problem />
        <article class="report" aria-label="Report">
            <Verdict auditor />
            <dl class="card">
                {move || {
                    auditor
                        .audited
                        .get()
                        .map(|own| own.audit.described().into_iter().map(entry).collect_view())
                }}
            </dl>
            <AllFindings auditor unfolded=true />
            <a class="note" href=link>
                "Open this check in Hindsight"
            </a>
        </article>
    }
}

/// Only a current result can be downloaded.
#[component]
fn Exports(reporting: RwSignal<bool>) -> impl IntoView {
    let desk = Desk::get();
    let of_findings = move || {
        let audited =
            desk.auditor.audited.get().filter(|_| desk.auditor.standing.read().is_current())?;
        let item = |table: Table| {
            let (audited, name) = (audited.clone(), key_of(&table));
            let save = move || {
                audit_table(&audited.findings, table).into_iter().for_each(|csv| {
                    host::download(&format!("{}.csv", key_of(&table)), &host::blob(&csv))
                })
            };
            menu_item(format!("Download {name}"), save)
        };
        Some((
            menu_item("Printable report", move || reporting.set(true)),
            Table::of_audit(&audited.findings).map(item),
        ))
    };
    let save = move || {
        desk.audit().map(|audit| {
            menu_item("Save experiment", move || {
                host::download_json("audit.json", &audit.to_value())
            })
        })
    };
    view! {
        <Menu label="Export">
            {of_findings} {save} {menu_item("Open experiment…", dropzone::choose_files)}
        </Menu>
    }
}
