//! New columns from formulas. Each is worked out along one entity and in one snapshot, and nothing
//! in it can reach forwards.

mod complete;
mod evaluate;
mod parse;

pub use complete::completions;

use super::grid::{Grid, counted_periods};
use crate::data::{Column, History, Origin, Placing, Revisions, Snapshot};
use crate::refusal::{Refusal, Result};
use crate::words::quoted;
use itertools::Itertools;
use std::collections::BTreeMap;

const FUNCTIONS: [&str; 8] = ["log", "exp", "abs", "sqrt", "lag", "mean", "sum", "sd"];
const MOST_FORMULAS: usize = 100;

/// `history` with a column for each of the `formulas`, which may use each other.
pub fn derived(mut history: History, formulas: &BTreeMap<String, String>) -> Result<History> {
    if formulas.len() > MOST_FORMULAS {
        let message =
            format!("There are {} formulas, and the limit is {MOST_FORMULAS}.", formulas.len());
        return Err(Refusal::new(message).at("/data/derive"));
    }
    let mut waiting = formulas.iter().collect_vec();
    while !waiting.is_empty() {
        let is_ready =
            |(_, text): &(_, &String)| waiting.iter().all(|(name, _)| !reads(text, name));
        let ready = waiting.iter().position(is_ready);
        let (name, text) = waiting.remove(ready.unwrap_or(0));
        let made = match ready {
            None if history.column(name).is_err() => Err(Refusal::new("It depends on itself.")),
            _ => column(&history, name, text),
        };
        history.columns.push(made.map_err(|refusal| {
            let path = format!("/data/derive/{}", name.replace('~', "~0").replace('/', "~1"));
            Refusal::new(format!("The formula for {}: {refusal}", quoted(name)))
                .or_fix("Remove it", "", ())
                .at(&path)
        })?);
    }
    Ok(history)
}

/// Whether the formula `text` names `column`.
pub fn reads(text: &str, column: &str) -> bool {
    parse::parse(text).is_ok_and(|term| term.columns().iter().any(|&(name, _)| name == column))
}

/// The column that one formula makes.
pub fn column(history: &History, name: &str, text: &str) -> Result<Column> {
    let term = parse::parse(text)?;
    let input = |(name, place)| {
        history.column(name).map_err(|refusal| {
            let hint = if text.contains('`') {
                ""
            } else {
                " A name with spaces or signs goes between `backticks`."
            };
            parse::refusal(text, place, &(refusal.message + hint))
        })
    };
    let inputs: Vec<&Column> = term.columns().into_iter().map(input).try_collect()?;
    let fastest = inputs.iter().min_by_key(|input| {
        (input.origin.placing != Placing::OwnDate, input.frequency, input.origin.file)
    });
    let fastest = *fastest.ok_or_else(|| Refusal::new("A formula needs at least one column."))?;
    let uses_itself =
        |input: &&Column| input.name == name || input.origin.made_of.iter().any(|own| own == name);
    if history.column(name).is_ok_and(|old| old.origin.is_formula())
        && inputs.iter().any(uses_itself)
    {
        return Err(Refusal::new("It depends on itself."));
    }
    if history.column(name).is_ok_and(|old| !old.origin.is_formula()) {
        return Err(Refusal::new(format!(
            "There already is a column {}. Choose another name.",
            quoted(name)
        )));
    }

    let frame = &history.frame;
    let deciding = [fastest].into_iter().chain(inputs.iter().copied()).collect_vec();
    let grid = Grid::new(frame, &counted_periods(frame, &deciding), 0, 0);
    let values_in = |snapshot: Snapshot| {
        Ok::<_, Refusal>(grid.rows(frame, &evaluate::cells(&term, text, &grid, snapshot)?))
    };
    let values = values_in(history.latest())?;
    if values.iter().all(|value| value.is_nan()) {
        return Err(Refusal::new(
            "It never has a value. Look for a logarithm of a negative number, a division by zero, \
             or a window that is longer than the data.",
        ));
    }

    let releases = inputs
        .iter()
        .filter_map(|input| input.vintages())
        .flat_map(|own| own.releases.iter().dedup());
    let mut changes = Vec::new();
    let mut known = vec![f64::NAN; values.len()];
    for &release in releases.sorted().dedup() {
        let then = values_in(history.as_of(release))?;
        let changed = (0..then.len()).filter(|&row| then[row].to_bits() != known[row].to_bits());
        changes.extend(changed.map(|row| (release, row as u32, then[row])));
        known = then;
    }

    let waits_for = inputs.iter().flat_map(|input| {
        let own = (input.origin.placing == Placing::OwnDate).then_some(&input.name);
        input.origin.waits_for.iter().chain(own).cloned()
    });
    let origin = Origin {
        file: fastest.origin.file,
        heading: name.into(),
        placing: fastest.origin.placing,
        longest_label: inputs.iter().filter_map(|input| input.origin.longest_label).max(),
        made_of: inputs
            .iter()
            .flat_map(|input| input.origin.made_of.iter().chain([&input.name]))
            .unique()
            .cloned()
            .collect(),
        waits_for: waits_for.unique().collect(),
        ..Origin::default()
    };
    let revisions = (!changes.is_empty()).then(|| Revisions::new(changes, values.len()));
    Ok(Column { origin, revisions, ..Column::plain(name, fastest.frequency, values) })
}
