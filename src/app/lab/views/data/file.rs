//! One file: what was skipped or assumed, its first lines, and the role of each column.

use super::columns::FileDelay;
use super::{ReadingSelect, fix_button, frequency_choices};
use crate::app::controls::{Select, choices_of};
use crate::app::state::intake::Intake;
use crate::data::reading::{Choice, ColumnReading, Reading};
use crate::data::source::{Decimal, FileChoices, Role, Separator};
use crate::experiment::settings::step;
use crate::time::Frequency;
use crate::words::{key_of, listed};
use itertools::Itertools;
use leptos::prelude::*;
use serde_json::{Value, json};

const ROLES: [(Role, &str); 9] = [
    (Role::Date, "Date"),
    (Role::DatePart, "Part of the date"),
    (Role::Entity, "Entity"),
    (Role::Variable, "Variable"),
    (Role::Vintage, "Vintage"),
    (Role::VintageEnd, "End of the vintage"),
    (Role::LabelEnd, "End of the label"),
    (Role::Value, "Value"),
    (Role::Ignored, "Ignored"),
];

/// The changes that give `column` this role. Of the roles that only one column has, the old holder loses it.
fn recast(path: &str, column: &ColumnReading, role: &str) -> Vec<(String, Value)> {
    let (old, single) = (key_of(&column.role), ["date", "entity", "vintage"]);
    let mut changes = vec![(
        format!("{path}/roles{}", step(&column.name)),
        if single.contains(&role) { Value::Null } else { json!(role) },
    )];
    if single.contains(&old.as_str()) {
        changes.push((format!("{path}/{old}"), Value::Null));
    }
    if single.contains(&role) {
        changes.push((format!("{path}/{role}"), json!(column.name)));
    }
    changes
}

#[component]
pub fn FileReading(
    index: usize,
    path: String,
    choices: FileChoices,
    reading: Reading,
    unfolded: RwSignal<bool>,
) -> impl IntoView {
    const MOST_LISTED: usize = 200;
    let intake = Intake::get();
    let select = |label: &'static str, key: &str, choices: Vec<(String, String)>, value: String| view! { <ReadingSelect label path=format!("{path}/{key}") choices value /> };
    let pick = |label: &'static str, Choice { all, chosen }: &Choice, on_change: Callback<(String,)>| {
        let choices = all.iter().map(|name| (name.clone(), name.clone())).collect_vec();
        (all.len() > 1).then(|| view! { <Select label choices value=chosen.clone() on_change /> })
    };
    let member = choices.member.clone();
    let choose_member = Callback::new(move |(member,)| intake.choose_table(index, Some(member), None));
    let choose_sheet = Callback::new(move |(sheet,)| intake.choose_table(index, member.clone(), Some(sheet)));
    let pairs =
        |pairs: &[(&str, &str)]| pairs.iter().map(|&(key, label)| (key.to_owned(), label.to_owned())).collect_vec();
    let separators = [Separator::Comma, Separator::Semicolon, Separator::Tab, Separator::Bar, Separator::Spaces];
    let separators =
        choices_of(separators, |separator| ["Comma", "Semicolon", "Tab", "Bar", "Spaces"][separator as usize]);
    let lines = [("0".to_owned(), "None".to_owned())]
        .into_iter()
        .chain(reading.top.iter().map(|(line, _)| (line.to_string(), format!("Line {line}"))))
        .collect_vec();
    let spacings = frequency_choices(Frequency::Intraday);
    let stamps =
        pairs(&[("", "Taken cautiously"), ("start", "The start of its period"), ("end", "The end of its period")]);
    let guesses = view! {
        {reading.separator.map(|separator| select("Separator", "separator", separators, key_of(&separator)))}
        {select("Names on", "header", lines, reading.header.unwrap_or(0).to_string())}
        {reading.day_first.map(|first| select("Dates", "day_first", pairs(&[("true", "Day first"), ("false", "Month first")]), first.to_string()))}
        {reading.decimal.map(|mark| select("Decimals", "decimal", choices_of([Decimal::Point, Decimal::Comma], |mark| ["1,234.5", "1.234,5"][mark as usize]), key_of(&mark)))}
        {reading.frequency.filter(|&own| own != Frequency::Undated).map(|own| select("Spacing", "spacing", spacings, key_of(&own)))}
        {reading.frequency.filter(|&own| own != Frequency::Undated).map(|_| select("Each date is", "stamps", stamps, choices.stamps.as_ref().map(key_of).unwrap_or_default()))}
    };
    let role = |column: &ColumnReading| {
        let (path, own) = (path.clone(), column.clone());
        let choices = ROLES.iter().map(|(role, label)| (key_of(role), (*label).to_owned())).collect_vec();
        view! {
            <li>
                <b title=column.name.clone()>{column.name.clone()}</b>
                <small>{column.example.clone()}</small>
                <Select label=format!("Role of {}", column.name) bare=true choices value=key_of(&column.role) on_change=move |role: String| intake.edit(recast(&path, &own, &role)) />
            </li>
        }
    };
    let line = |(line, cells): &(usize, Vec<String>)| {
        view! { <tr class:marked=Some(*line) == reading.header><th scope="row">{*line}</th>{cells.iter().map(|cell| view! { <td>{cell.clone()}</td> }).collect_view()}</tr> }
    };
    let holders = |&(role, label): &(Role, &str)| {
        let names = listed(reading.columns.iter().filter(|column| column.role == role).map(|column| &column.name));
        (!names.is_empty() && role != Role::Value && role != Role::Ignored).then(|| format!("{label}: {names}. "))
    };
    let action = |label: &'static str, key: &str, value: Value| {
        let change = (format!("{path}{key}"), value);
        view! { <button on:click=move |_| intake.edit(vec![change.clone()])>{label}</button> }
    };
    let notice = |notice: &crate::data::reading::Notice| view! { <li>{notice.text.clone()}" "{notice.undo.clone().map(|fix| fix_button(intake, &path, fix))}</li> };
    view! {
        <section class="file" aria-label=reading.file.clone()>
            <div class="actions">
                <h3>{reading.file.clone()}</h3>
                <span class="note">{ROLES.iter().filter_map(holders).collect::<String>()}</span>
                {pick("File in the zip", &reading.members, choose_member)}
                {pick("Sheet", &reading.sheets, choose_sheet)}
                <FileDelay index file=reading.file.clone() />
                {reading.is_wide.then(|| action(if choices.panel { "Back to one column each" } else { "Make the columns a panel" }, "/panel", json!(!choices.panel)))}
                {choices.keep_sentinels.then(|| action("Read −99.99 and the like as missing", "/keep_sentinels", Value::Null))}
                {choices.keep_stray_dates.then(|| action("Leave out far-off dates", "/keep_stray_dates", Value::Null))}
                {path.contains("/join/").then(|| action("Leave this file out", "", Value::Null))}
            </div>
            <ul class="notices">{reading.notices.iter().map(notice).collect_view()}</ul>
            <details hidden=reading.top.is_empty() open=unfolded.get_untracked() on:toggle=move |event| unfolded.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
                <summary>"Change how it is read"</summary>
                <div class="actions">{guesses}</div>
                <ul class="roles">{reading.columns.iter().take(MOST_LISTED).map(role).collect_view()}</ul>
                <div class="scroll raw" tabindex="0" role="region" aria-label=format!("First lines of {}", reading.file)>
                    <table><tbody>{reading.top.iter().map(line).collect_view()}</tbody></table>
                </div>
            </details>
        </section>
    }
}
