//! The slides of one step. Forward goes from a question to its answer, and Back retraces that.

use crate::course::{Block, Step};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub struct Beat {
    /// The blocks on show.
    pub blocks: Range<usize>,
    pub is_guessed: bool,
    pub is_checked: bool,
}

pub fn of(step: &Step) -> Vec<Beat> {
    let all = step.blocks.len();
    let check = step.blocks.iter().position(|block| matches!(block, Block::Check(_)));
    let text_ends = check.unwrap_or(all);
    let beat = |blocks, is_guessed, is_checked| Beat { blocks, is_guessed, is_checked };
    let mut beats = match step.guess() {
        Some((guess, _)) => {
            vec![beat(0..guess + 1, false, false), beat(guess..text_ends, true, false)]
        }
        None => vec![beat(0..text_ends, true, false)],
    };
    if let Some(check) = check {
        beats.extend([beat(check..all, true, false), beat(check..all, true, true)]);
    }
    beats
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::course::COURSE;

    #[test]
    fn every_block_is_on_a_slide_and_every_question_is_answered_on_the_next() {
        for step in COURSE.lessons.iter().flat_map(|lesson| &lesson.steps) {
            let beats = of(step);
            for (place, block) in step.blocks.iter().enumerate() {
                let first = beats.iter().position(|beat| beat.blocks.contains(&place)).unwrap();
                match block {
                    Block::Guess(_) => {
                        assert!(!beats[first].is_guessed && beats[first + 1].is_guessed)
                    }
                    Block::Check(_) => {
                        assert!(!beats[first].is_checked && beats[first + 1].is_checked)
                    }
                    _ => {}
                }
            }
        }
    }
}
