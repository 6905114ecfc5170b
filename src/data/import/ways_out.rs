//! What the user can do about rows that cannot be read. A way out says how many rows it keeps. If
//! those are few, the reading is wrong, and another is offered in its place.

use super::entries::Entry;
use super::groups::Groups;
use super::table::Table;
use crate::data::reading::Reading;
use crate::data::source::{FileChoices, Role};
use crate::refusal::Refusal;
use crate::words::{counted, grouped, quoted};
use itertools::Itertools;

pub fn keeping(action: &str, kept: usize, all: usize, noun: &str) -> String {
    let of = if kept == all { "all".into() } else { format!("{} of", grouped(kept)) };
    format!("{action} (keeps {of} {})", counted(all, noun))
}

fn are_few(kept: usize, all: usize) -> bool {
    const SLIPS: usize = 3;
    kept == 0 || (kept * 4 < all * 3 && all - kept > SLIPS)
}

fn or_numbered(refusal: Refusal, all: usize) -> Refusal {
    refusal.or_fix(keeping("Number the rows from the top instead", all, all, "row"), "/date", "")
}

pub fn of_bad_dates(problem: &str, kept: usize, all: usize) -> Refusal {
    if !are_few(kept, all) {
        let skip = keeping("Skip such rows", kept, all, "row");
        return Refusal::new(format!("{problem} Correct it, or skip such rows.")).or_fix(
            skip,
            "/skip_bad_cells",
            true,
        );
    }
    let message = format!(
        "{problem} So it is with {} of {}, too many to skip. Correct them, or choose another \
         column as the date.",
        grouped(all - kept),
        counted(all, "row")
    );
    or_numbered(Refusal::new(message), all)
}

/// `kept` has one entry for each date and entity, and `merged` more rows only repeat those.
pub fn of_conflicts(
    problem: &str,
    kept: &[Entry],
    merged: usize,
    table: &Table,
    choices: &FileChoices,
    reading: &Reading,
) -> Refusal {
    let all = table.len();
    if !are_few(kept.len(), all - merged) {
        let keep = |which| keeping(which, kept.len(), all, "row");
        let message = format!(
            "{problem} Remove one, say which to keep, or name the column that tells them apart."
        );
        return Refusal::new(message).or_fix(keep("Keep the last"), "/duplicates", "last").or_fix(
            keep("Keep the first"),
            "/duplicates",
            "first",
        );
    }
    let mut refusal = Refusal::new(format!(
        "{problem} One row a date would keep only {} of {}, so the dates are incomplete or the \
         rows belong to several series. Name the column that completes the date or tells the rows \
         apart.",
        grouped(kept.len()),
        counted(all, "row")
    ));
    let role = |column: usize| reading.columns[column].role;
    let (others, keys): (Vec<_>, Vec<_>) = (0..table.names.len())
        .partition(|&column| matches!(role(column), Role::Value | Role::Ignored));
    let known = Groups::by(table, &keys);
    let tells_apart = |&column: &usize| {
        Groups::by(table, &[column]).count * 2 <= all
            && known.split_by(table, column).count >= all - merged
    };
    if let Some(column) = others.into_iter().take(20).find(tells_apart) {
        let name = &table.names[column];
        let has_entity = keys.iter().any(|&key| role(key) == Role::Entity);
        let mut roles = choices.roles.clone();
        roles.insert(name.clone(), if has_entity { Role::Variable } else { Role::Entity });
        let label =
            keeping(&format!("Tell them apart by {}", quoted(name)), all - merged, all, "row");
        refusal = refusal.or_fix(label, "/roles", serde_json::json!(roles));
    }
    // Numbering a file that has its newest row first would run time backwards.
    let runs_forward = kept
        .iter()
        .tuple_windows()
        .all(|(a, b)| a.entity != b.entity || a.variable != b.variable || a.row < b.row);
    if runs_forward { or_numbered(refusal, all) } else { refusal }
}
