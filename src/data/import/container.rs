//! What kind of file this is: text, a workbook, or a zip that holds one.

use super::grid::Grid;
use super::{Progress, text, workbook};
use crate::data::reading::{Choice, MOST_BYTES, Reading, check_size};
use crate::data::source::FileChoices;
use crate::refusal::{Refusal, Result};
use crate::words::{listed, quoted};
use std::io::{Cursor, Read};
use zip::ZipArchive;

const ZIP: &[u8] = b"PK\x03\x04";
const OLD_WORKBOOK: &[u8] = b"\xd0\xcf\x11\xe0";

pub fn open(
    bytes: Vec<u8>,
    choices: &FileChoices,
    reading: &mut Reading,
    progress: Progress,
) -> Result<Grid> {
    check_size("The file", bytes.len() as u64)?;
    if bytes.starts_with(b"%PDF") {
        return Err(Refusal::new(
            "This is a PDF, which holds pages and no data. Download the figures as CSV or Excel, \
             or paste them.",
        ));
    }
    if bytes.starts_with(OLD_WORKBOOK) {
        return workbook::grid(&bytes, choices, reading, progress);
    }
    if !bytes.starts_with(ZIP) {
        return text::grid(bytes, choices, reading, progress);
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes.as_slice())).map_err(damaged)?;
    let members = members(&mut archive)?;
    if members.iter().any(|(name, _)| name.starts_with("xl/workbook") || name == "content.xml") {
        check_size(
            "Unpacked, the workbook",
            members.iter().map(|&(_, size)| size).fold(0, u64::saturating_add),
        )?;
        return workbook::grid(&bytes, choices, reading, progress);
    }
    if !reading.members.all.is_empty() {
        return Err(Refusal::new(
            "This zip holds another zip. Unpack it, and open the file inside.",
        ));
    }
    let (name, size) = choose(members, choices, reading)?;
    check_size(&format!("Unpacked, {}", quoted(&name)), size)?;
    let mut unpacked = Vec::with_capacity(size as usize);
    // The size that a zip states may be false.
    archive
        .by_name(&name)
        .map_err(damaged)?
        .take(MOST_BYTES + 1)
        .read_to_end(&mut unpacked)
        .map_err(damaged)?;
    drop(bytes);
    open(unpacked, choices, reading, progress)
}

fn damaged(error: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!(
        "This zip or workbook cannot be opened ({error}). Download it again, or save the table as \
         CSV."
    ))
}

fn members(archive: &mut ZipArchive<Cursor<&[u8]>>) -> Result<Vec<(String, u64)>> {
    let count = archive.len();
    let member = |index| {
        let member = archive.by_index_raw(index)?;
        Ok((member.name()?.into_owned(), member.size()))
    };
    (0..count).map(member).collect::<zip::result::ZipResult<_>>().map_err(damaged)
}

/// The largest table, because publishers pack notes and metadata beside the data.
fn choose(
    mut members: Vec<(String, u64)>,
    choices: &FileChoices,
    reading: &mut Reading,
) -> Result<(String, u64)> {
    const TABLES: [&str; 9] = ["csv", "tsv", "txt", "dat", "xlsx", "xlsm", "xlsb", "xls", "ods"];
    let ending = |name: &str| name.rsplit('.').next().unwrap_or_default().to_lowercase();
    members.retain(|(name, _)| {
        !name.starts_with("__MACOSX") && TABLES.contains(&ending(name).as_str())
    });
    reading.members = Choice {
        all: members.iter().map(|(name, _)| name.clone()).collect(),
        chosen: String::new(),
    };
    let is_note =
        |name: &str| crate::words::mentions(name, "readme metadata notes license licence");
    let chosen = match &choices.member {
        Some(wanted) => members.into_iter().find(|(name, _)| name == wanted).ok_or_else(|| {
            Refusal::new(format!(
                "The zip has no {}. It holds: {}.",
                quoted(wanted),
                listed(&reading.members.all)
            ))
            .at("/member")
        }),
        None => members
            .into_iter()
            .max_by_key(|(name, size)| (!is_note(name), *size))
            .ok_or_else(|| Refusal::new("This zip holds no CSV, text file or workbook.")),
    }?;
    reading.members.chosen.clone_from(&chosen.0);
    if reading.members.all.len() > 1 && choices.member.is_none() {
        reading.note(format!(
            "The zip holds {} tables. Read {}.",
            reading.members.all.len(),
            quoted(&chosen.0)
        ));
    }
    Ok(chosen)
}

/// Unpacks the JSON files in a zip, each up to so many bytes. Anything else has none.
pub fn documents_in(bytes: &[u8], most_bytes: usize) -> Vec<(String, Vec<u8>)> {
    const MOST_FILES: usize = 2000;
    const MOST_IN_ALL: usize = 50_000_000;
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return Vec::new() };
    let names = members(&mut archive).unwrap_or_default().into_iter().map(|(name, _)| name);
    let mut documents = Vec::new();
    let mut room = MOST_IN_ALL;
    for name in names.filter(|name| name.to_lowercase().ends_with(".json")).take(MOST_FILES) {
        let mut contents = Vec::new();
        // One that is damaged is listed with what could be read, and so gets a row that says so.
        if let Ok(member) = archive.by_name(&name) {
            let _ = member.take(most_bytes.min(room) as u64).read_to_end(&mut contents);
        }
        room -= contents.len();
        documents.push((name, contents));
    }
    documents
}
