//! The ways to take an experiment away.

use super::Sheet;
use crate::app::controls::{Menu, menu_item};
use crate::app::host::pool::{self, Order, Priority};
use crate::app::host::{self, busy, download};
use crate::app::intake::Intake;
use crate::app::state::Lab;
use crate::bulk::Bytes;
use crate::export::Table;
use crate::export::script::Language;
use crate::refusal::Refusal;
use crate::run::Tested;
use crate::words::key_of;
use crate::worker::protocol::{Request, WRITE_SCRIPT};
use crate::worker::tasks::{PrepareScript, Write};
use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture};
use leptos::prelude::*;

async fn save_script(lab: Lab, language: Language) -> Result<(), Refusal> {
    let outcome = lab.results.current().await?;
    let run = untrack(|| lab.run());
    let input = outcome.engine.ask(Priority::Forecasts, &PrepareScript { run }).await?;
    let request = Request::new(WRITE_SCRIPT, &(input, language), String::new());
    let Bytes(zip) = pool::submit(Order::for_reader(request, None)).await?.output.unpack()?;
    download(&format!("backtest-{}.zip", key_of(&language).to_lowercase()), &host::blob(&zip));
    Ok(())
}

async fn save_table(lab: Lab, table: Table) -> Result<(), Refusal> {
    let outcome = lab.results.current().await?;
    let evidence = lab
        .results
        .evidence
        .peek()
        .filter(|evidence| std::sync::Arc::ptr_eq(&evidence.outcome, &outcome));
    let fresh = |run: usize| {
        evidence.as_ref().map(|evidence| (*evidence.runs[run].fresh).clone()).unwrap_or_default()
    };
    let known = outcome.runs.iter().enumerate().map(|(run, result)| Tested {
        claimed: (*result.scored.forecasts).clone(),
        fresh: fresh(run),
        choices: result.scored.choices.clone(),
        ..Tested::default()
    });
    let Bytes(csv) =
        outcome.engine.ask(Priority::Forecasts, &Write { table, known: known.collect() }).await?;
    download(&format!("{}.csv", key_of(&table)), &host::blob(&csv));
    Ok(())
}

#[component]
pub fn ExportMenu(sheet: RwSignal<Option<Sheet>>) -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let saving = StoredValue::new(Vec::<AbortHandle>::new());
    on_cleanup(move || saving.read_value().iter().for_each(AbortHandle::abort));
    let start = move |save: LocalBoxFuture<'static, Result<(), Refusal>>| {
        let handle = busy::spawn(save.map(move |saved| {
            saved.unwrap_or_else(|refusal| lab.draft.refusal.set(Some(refusal)))
        }));
        saving.write_value().push(handle);
    };
    let table_item = move |table: Table| {
        menu_item(format!("Download {}", key_of(&table)), move || {
            start(save_table(lab, table).boxed_local())
        })
    };
    let script_item = move |language: Language| {
        menu_item(format!("{} script", key_of(&language)), move || {
            start(save_script(lab, language).boxed_local())
        })
    };
    // These tables hold the truth.
    let brief = lab.draft.brief();
    let hides_truth = brief.homework && brief.withheld.is_none();
    let is_offered =
        move |table: &Table| !(hides_truth && matches!(table, Table::Scores | Table::Trials));
    // A link or a file without the brief would open without its locks.
    let is_free = !brief.restricts();
    let book = intake.gradebook;
    let has_marks = move || is_free && !book.pile.read().files.is_empty();
    let shows = move |label: &str, own: Sheet| menu_item(label, move || sheet.set(Some(own)));
    let save = move || host::download_json("experiment.json", &lab.draft.peek().to_value());
    view! {
        <Menu label="Export">
            {is_free
                .then(|| [
                    shows("Link for a class…", Sheet::Share),
                    shows("Embed a view…", Sheet::Embed),
                ])} {shows("Printable report", Sheet::Report)}
            {has_marks()
                .then(|| menu_item(
                    "Marked homework",
                    move || book.change(|pile| pile.is_open = true),
                ))} {[Language::Python, Language::R].map(script_item)}
            {move || {
                Table::offered(&lab.draft.get())
                    .into_iter()
                    .filter(is_offered)
                    .map(table_item)
                    .collect_view()
            }} {(!hides_truth).then(|| menu_item("Save experiment", save))}
            {menu_item("Open experiment…", move || intake.choose_files(false))}
        </Menu>
    }
}
