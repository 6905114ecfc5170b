//! One file: what was skipped or assumed, its first lines, and the role of each column.

use crate::app::controls::{Select, choices_of};
use crate::data::reading::{Choice, ColumnReading, Reading};
use crate::data::source::{Decimal, FileChoices, Layout, Role, Separator};
use crate::experiment::settings;
use crate::format::upper_first;
use crate::refusal::Fix;
use crate::time::Frequency;
use crate::words::{from_key, key_of, listed};
use itertools::Itertools;
use leptos::prelude::*;

const ROLES: [(Role, &str); 10] = [
    (Role::Date, "Date"),
    (Role::DatePart, "Part of the date"),
    (Role::Entity, "Entity"),
    (Role::Variable, "Variable"),
    (Role::Vintage, "Vintage"),
    (Role::VintageEnd, "End of the vintage"),
    (Role::LabelEnd, "End of the label"),
    (Role::Cutoff, "Cutoff of the forecast"),
    (Role::Value, "Value"),
    (Role::Ignored, "Ignored"),
];

/// `children` are further buttons.
#[component]
pub fn FileReading(
    choices: FileChoices,
    reading: Reading,
    unfolded: RwSignal<bool>,
    on_change: Callback<FileChoices>,
    /// Told another file of the zip, or another sheet.
    on_table: Callback<(Option<String>, Option<String>)>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    const MOST_LISTED: usize = 200;
    // Two changes may come before the first has been read.
    let latest = StoredValue::new(choices.clone());
    let update = move |change: &dyn Fn(&mut FileChoices)| {
        latest.update_value(change);
        on_change.run(latest.get_value());
    };
    let select = |label: &'static str,
                  choices: Vec<(String, String)>,
                  value: String,
                  set: fn(&mut FileChoices, &str)| {
        view! {
            <Select
                label
                choices
                value
                on_change=move |key: String| update(&|file| set(file, &key))
            />
        }
    };
    let pick = |label: &'static str,
                Choice { all, chosen }: &Choice,
                on_change: Callback<(String,)>| {
        let choices = all.iter().map(|name| (name.clone(), name.clone())).collect_vec();
        (all.len() > 1).then(|| view! { <Select label choices value=chosen.clone() on_change /> })
    };
    let member = choices.member.clone();
    let choose_member = Callback::new(move |(member,)| on_table.run((Some(member), None)));
    let choose_sheet = Callback::new(move |(sheet,)| on_table.run((member.clone(), Some(sheet))));
    let pairs = |pairs: &[(&str, &str)]| {
        pairs.iter().map(|&(key, label)| (key.to_owned(), label.to_owned())).collect_vec()
    };
    let separators =
        [Separator::Comma, Separator::Semicolon, Separator::Tab, Separator::Bar, Separator::Spaces];
    let separators = choices_of(separators, |separator| {
        ["Comma", "Semicolon", "Tab", "Bar", "Spaces"][separator as usize]
    });
    let lines = [("0".to_owned(), "None".to_owned())]
        .into_iter()
        .chain(reading.top.iter().map(|(line, _)| (line.to_string(), format!("Line {line}"))))
        .collect_vec();
    let spacings = frequency_choices(Frequency::Intraday);
    let stamps = pairs(&[
        ("", "Taken cautiously"),
        ("start", "The start of its period"),
        ("end", "The end of its period"),
    ]);
    let guesses = view! {
        {reading
            .separator
            .map(|separator| select(
                "Separator",
                separators,
                key_of(&separator),
                |file, key| file.separator = from_key(key),
            ))}
        {select(
            "Each series is",
            pairs(&[("", "Worked out"), ("columns", "A column"), ("rows", "A row")]),
            key_of(&choices.layout),
            |file, key| file.lay_out(from_key(key)),
        )}
        {reading
            .only_changes
            .map(|only| select(
                "A blank means",
                pairs(&[("true", "Unchanged"), ("false", "Withdrawn")]),
                only.to_string(),
                |file, key| file.only_changes = key.parse().ok(),
            ))}
        {select(
            "Names on",
            lines,
            reading.header.unwrap_or(0).to_string(),
            |file, key| file.header = key.parse().ok(),
        )}
        {reading
            .day_first
            .map(|first| select(
                "Dates",
                pairs(&[("true", "Day first"), ("false", "Month first")]),
                first.to_string(),
                |file, key| file.day_first = key.parse().ok(),
            ))}
        {reading
            .decimal
            .map(|mark| select(
                "Decimals",
                choices_of(
                    [Decimal::Point, Decimal::Comma],
                    |mark| ["1,234.5", "1.234,5"][mark as usize],
                ),
                key_of(&mark),
                |file, key| file.decimal = from_key(key),
            ))}
        {reading
            .frequency
            .filter(|&own| own != Frequency::Undated)
            .map(|own| select(
                "Spacing",
                spacings,
                key_of(&own),
                |file, key| file.spacing = from_key(key),
            ))}
        {reading
            .frequency
            .filter(|&own| own != Frequency::Undated)
            .map(|_| select(
                "Each date is",
                stamps,
                key_of(&choices.stamps),
                |file, key| file.stamps = from_key(key),
            ))}
    };
    let role = |column: &ColumnReading| {
        let own = column.clone();
        let recast = move |key: String| {
            if let Some(role) = from_key(&key) {
                update(&|file| file.recast(&own.name, own.role, role));
            }
        };
        let choices =
            ROLES.iter().map(|(role, label)| (key_of(role), (*label).to_owned())).collect_vec();
        view! {
            <li>
                <b title=column.name.clone()>{column.name.clone()}</b>
                <small>{column.example.clone()}</small>
                <Select
                    label=format!("Role of {}", column.name)
                    bare=true
                    choices
                    value=key_of(&column.role)
                    on_change=recast
                />
            </li>
        }
    };
    let line = |(line, cells): &(usize, Vec<String>)| {
        view! {
            <tr class:marked=Some(*line) == reading.header>
                <th scope="row">{*line}</th>
                {cells.iter().map(|cell| view! { <td>{cell.clone()}</td> }).collect_view()}
            </tr>
        }
    };
    let holders = |&(role, label): &(Role, &str)| {
        let names = listed(
            reading.columns.iter().filter(|column| column.role == role).map(|column| &column.name),
        );
        (!names.is_empty() && role != Role::Value && role != Role::Ignored)
            .then(|| format!("{label}: {names}. "))
    };
    let action = |label: &'static str, change: fn(&mut FileChoices)| {
        view! { <button on:click=move |_| update(&change)>{label}</button> }
    };
    let undo = |fix: Fix| {
        let label = fix.label.clone();
        let apply = move |file: &mut FileChoices| {
            let mut value = serde_json::json!(file);
            settings::set(&mut value, &fix.path, fix.value());
            *file = serde_json::from_value(value).expect("a fix sets a valid value");
        };
        view! {
            <button class="link" on:click=move |_| update(&apply)>
                {label}
            </button>
        }
    };
    let notice = |notice: &crate::data::reading::Notice| {
        view! { <li>{notice.text.clone()}" " {notice.undo.clone().map(undo)}</li> }
    };
    view! {
        <section class="file" aria-label=reading.file.clone()>
            <div class="actions">
                <h3>{reading.file.clone()}</h3>
                <span class="note">{ROLES.iter().filter_map(holders).collect::<String>()}</span>
                {pick("File in the zip", &reading.members, choose_member)}
                {pick("Sheet", &reading.sheets, choose_sheet)}
                {children.map(|children| children())}
                {reading
                    .is_wide
                    .then(|| action(
                        if choices.panel {
                            "Back to one column each"
                        } else {
                            "Make the columns a panel"
                        },
                        |file| file.panel = !file.panel,
                    ))}
                {(choices.layout == Some(Layout::Rows))
                    .then(|| action("Turn it back", |file| file.lay_out(None)))}
                {reading
                    .may_turn
                    .then(|| action(
                        "Turn it round: each row is a series",
                        |file| file.lay_out(Some(Layout::Rows)),
                    ))}
                {choices
                    .keep_sentinels
                    .then(|| action(
                        "Read −99.99 and the like as missing",
                        |file| file.keep_sentinels = false,
                    ))}
                {choices
                    .keep_stray_dates
                    .then(|| action(
                        "Leave out far-off dates",
                        |file| file.keep_stray_dates = false,
                    ))}
            </div>
            <ul class="notices">{reading.notices.iter().map(notice).collect_view()}</ul>
            <details
                hidden=reading.top.is_empty()
                open=unfolded.get_untracked()
                on:toggle=move |event| {
                    unfolded.set(event_target::<web_sys::Element>(&event).has_attribute("open"))
                }
            >
                <summary>"Change how it is read"</summary>
                <div class="actions">{guesses}</div>
                <ul class="roles">
                    {reading.columns.iter().take(MOST_LISTED).map(role).collect_view()}
                </ul>
                <div
                    class="scroll raw"
                    tabindex="0"
                    role="region"
                    aria-label=format!("First lines of {}", reading.file)
                >
                    <table>
                        <tbody>{reading.top.iter().map(line).collect_view()}</tbody>
                    </table>
                </div>
            </details>
        </section>
    }
}

pub fn frequency_choices(fastest: Frequency) -> Vec<(String, String)> {
    use Frequency::{Daily, Intraday, Monthly, Quarterly, Weekly, Yearly};
    let offered = [Intraday, Daily, Weekly, Monthly, Quarterly, Yearly]
        .into_iter()
        .filter(|&frequency| frequency >= fastest);
    offered.map(|frequency| (key_of(&frequency), upper_first(&key_of(&frequency)))).collect()
}
