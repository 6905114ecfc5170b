//! A whole class's marks as one table.

use super::homework::{self, HandIn, plain_id};
use super::marking::{DIFFERS, Marks};
use crate::export::{Row, Sheet, row};
use crate::refusal::Result;
use crate::words::key_of;
use itertools::Itertools;

/// A file, and what came of it. One that cannot be marked costs only its own row.
#[derive(Clone)]
pub struct Entry {
    pub file: String,
    pub outcome: Result<Marked>,
}

#[derive(Clone)]
pub struct Marked {
    pub hand_in: HandIn,
    pub marks: Marks,
}

impl Marked {
    /// Whether the student's answer about a mystery series is right.
    pub fn is_right(&self) -> Option<bool> {
        self.has_signal().map(|has| has == self.hand_in.sees_signal)
    }

    pub fn has_signal(&self) -> Option<bool> {
        self.hand_in.withheld().is_none().then_some(self.marks.signal.is_some())
    }
}

/// Adds the flags that only show beside the other files of the same title: a student who handed in
/// twice, and contents other than those that most of the class has.
pub fn cross_checked(mut entries: Vec<Entry>) -> Vec<Entry> {
    let student = |file: &HandIn| (file.homework.clone(), plain_id(&file.student));
    let contents = |file: &HandIn| {
        (file.homework.clone(), homework::identity(&file.brief(), &file.experiment))
    };
    let files = || entries.iter().flat_map(|entry| &entry.outcome).map(|marked| &marked.hand_in);
    let by_student = files().map(student).counts();
    // A file that breaks its own seal has no say in what the assignment was.
    let whole = files().filter(|file| !file.brief().is_broken_by(&file.experiment));
    let by_contents = whole.map(contents).counts();
    for Marked { hand_in, marks } in entries.iter_mut().flat_map(|entry| &mut entry.outcome) {
        if by_student[&student(hand_in)] > 1 {
            marks.flags.push("handed in more than once".into());
        }
        let own = contents(hand_in);
        let alike = by_contents.get(&own).copied().unwrap_or(0);
        let is_outvoted = by_contents
            .iter()
            .any(|(other, &count)| other.0 == own.0 && *other != own && count >= alike);
        if is_outvoted && !marks.flags.iter().any(|flag| flag == DIFFERS) {
            marks.flags.push(DIFFERS.into());
        }
    }
    entries
}

row! {
    #[derive(Default)]
    struct MarkRow {
        file: String,
        homework: String,
        student: String,
        tried: Option<usize>,
        sees_signal: Option<bool>,
        has_signal: Option<bool>,
        right: Option<bool>,
        signal: Option<String>,
        claimed_sharpe: Option<f64>,
        deflated_sharpe: Option<f64>,
        sealed_sharpe: Option<f64>,
        sealed_hit_ratio: Option<f64>,
        true_sharpe: Option<f64>,
        flags: String,
        finding: String,
        metric: String,
        claimed: Option<f64>,
        sealed: Option<f64>,
        answer: String,
    }
}

impl MarkRow {
    fn of(file: String, marked: Marked) -> Self {
        let has_signal = marked.has_signal();
        let right = marked.is_right();
        let Marked { hand_in, marks } = marked;
        Self {
            file,
            homework: hand_in.homework,
            student: hand_in.student,
            tried: Some(hand_in.tried),
            sees_signal: has_signal.map(|_| hand_in.sees_signal),
            has_signal,
            right,
            signal: marks.signal,
            claimed_sharpe: marks.claimed_sharpe,
            deflated_sharpe: marks.deflated_sharpe,
            sealed_sharpe: marks.sealed_sharpe,
            sealed_hit_ratio: marks.sealed_hit_ratio,
            true_sharpe: marks.true_sharpe,
            flags: marks.flags.join("; "),
            finding: key_of(&marks.finding),
            metric: key_of(&marks.metric),
            claimed: marks.claimed,
            sealed: marks.sealed,
            answer: hand_in.answer,
        }
    }
}

pub fn csv(entries: &[Entry]) -> Vec<u8> {
    let mut sheet = Sheet::new(MarkRow::COLUMNS);
    for Entry { file, outcome } in entries.iter().cloned() {
        sheet.push(&match outcome {
            Ok(marked) => MarkRow::of(file, marked),
            Err(refusal) => MarkRow { file, flags: refusal.message, ..MarkRow::default() },
        });
    }
    sheet.finish()
}
